"""The API as editors, type checkers and `help` see it."""

import inspect
import pydoc
import re

import pytest
from mypy import api as mypy

import treeviz
from support import ROOT

PROGRAM = """
import numpy as np
import treeviz

tree = treeviz.load({}, feature_names=np.array(["a"]))
text: str = treeviz.render(tree, format="svg", theme="dark", size=(8, 5), label=lambda n: n.text)
image: bytes = treeviz.render(tree, "png", dpi=96, class_names={0: "no"})
treeviz.save(tree, "t.png", max_dept=2)  # wrong
treeviz.render(tree, theme="neon")  # wrong
treeviz.show(tree, width="wide")  # wrong
treeviz.plot(tree, label=lambda node: node.txet)  # wrong
tree.rules()[0].conditions[0].tset  # wrong
"""


def test_mypy_checks_the_options(tmp_path, monkeypatch):
    monkeypatch.setenv("MYPYPATH", str(ROOT))
    monkeypatch.chdir(tmp_path)
    report = mypy.run(["--follow-imports=silent", "-c", PROGRAM])[0]
    wrong = {n for n, line in enumerate(PROGRAM.split("\n"), 1) if line.endswith("# wrong")}
    assert set(map(int, re.findall(r"<string>:(\d+): error", report))) == wrong, report


@pytest.mark.parametrize("function", ["render", "save", "show", "plot"])
def test_help_lists_the_options(function):
    function = getattr(treeviz, function)
    assert {"source", "index", "max_depth", "target"} <= set(inspect.signature(function).parameters)
    assert "max_depth: Fold the splits at this depth." in pydoc.render_doc(function)
