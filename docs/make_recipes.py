"""Runs the code in recipes.md, and keeps the pictures that it makes."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

DOCS = Path(__file__).resolve().parent
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.S | re.M)


def run_examples(page: Path) -> None:
    """In the current folder, with this Python's own `treeviz` command."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    namespace: dict[str, object] = {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(code, namespace)
        else:
            for line in code.splitlines():
                subprocess.run(line, shell=True, check=True, env=os.environ | {"PATH": path})


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(folder):
        run_examples(DOCS / "recipes.md")
        for picture in Path().glob("*.png"):
            shutil.copy(picture, DOCS / "recipes")
