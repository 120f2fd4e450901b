"""The manual's examples run, and its generated pages are current."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib import pyplot

from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.S | re.M)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    namespace = {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(code, namespace)
        else:
            for line in code.splitlines():
                subprocess.run(line, shell=True, check=True)
    pyplot.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_generated_pages_are_current(tmp_path):
    docs = ROOT / "docs"
    maker = runpy.run_path(str(docs / "make_options.py"))
    assert maker["page"]() == (docs / "options.md").read_text("utf-8")
    assert maker["keywords"]() == (ROOT / "treeviz" / "api" / "keywords.py").read_text("utf-8")
    runpy.run_path(str(ROOT / "examples" / "gallery.py"))["main"](tmp_path)
    assert (tmp_path / "gallery.md").read_text("utf-8") == (docs / "gallery.md").read_text("utf-8")
    assert {"dot-before.png", *os.listdir(tmp_path / "gallery")} == {*os.listdir(docs / "gallery")}
    plugin = (ROOT / "examples" / "mermaid" / "treeviz_mermaid.py").read_text("utf-8")
    assert plugin in (docs / "plugins.md").read_text("utf-8")


def test_ci_runs_the_readmes_test_command():
    [command] = re.findall(r"^python3 .*pytest.*$", (ROOT / "README.md").read_text("utf-8"), re.M)
    assert command in (ROOT / ".ci" / "run").read_text()
