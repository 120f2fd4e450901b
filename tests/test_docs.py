"""The manual's examples run, and its generated pages are current."""

import os
import re
import runpy
import shutil

import pytest
from click.testing import CliRunner
from matplotlib import pyplot

from support import ROOT
from treeviz.cli.draw import draw

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]
RECIPES = runpy.run_path(str(ROOT / "docs" / "make_recipes.py"))
BLOCK = RECIPES["BLOCK"]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    RECIPES["run_examples"](page)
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
    reference = runpy.run_path(str(docs / "make_reference.py"))["page"]()
    assert reference == (docs / "reference.md").read_text("utf-8")
    plugin = (ROOT / "examples" / "mermaid" / "treeviz_mermaid.py").read_text("utf-8")
    assert plugin in (docs / "plugins.md").read_text("utf-8")


def test_ci_runs_the_readmes_test_command():
    [command] = re.findall(r"^python3 .*pytest.*$", (ROOT / "README.md").read_text("utf-8"), re.M)
    assert command in (ROOT / ".ci" / "run").read_text()


def test_help_puts_each_option_under_a_fitting_heading():
    text = CliRunner().invoke(draw, ["--help"]).output
    sections = dict(re.findall(r"^(\w[\w ]*):\n((?:  .*\n)+)", text, re.M))
    assert "--max-depth" in sections["What to show"]
    assert re.findall(r"^  (?:-\w, )?--([\w-]+)", sections["Options"], re.M) == [
        *("output", "format", "backend", "help")
    ]
