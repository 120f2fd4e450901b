"""Prints pip constraints that hold each dependency at its lowest declared version."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
for requirement in project["project"]["dependencies"]:
    print(requirement.replace(">=", "=="))
print("pyarrow<21")  # later ones need numpy 2, but do not tell pip
