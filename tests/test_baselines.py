"""Pictures and text against their baselines. `UPDATE_BASELINES=1` rewrites those that differ."""

import os
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

import pictures
import treeviz
from browser import CHROMIUM
from pictures import CASES, difference
from support import SAVED

BASELINES = Path(__file__).with_name("baselines")
UPDATING = bool(os.environ.get("UPDATE_BASELINES"))
TOLERANCE = 12


@pytest.fixture(scope="module")
def svg():
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH or in $CHROMIUM")
    with pictures.svg_painter() as paint:
        yield paint


def assert_looks_the_same(image, name, scratch):
    path = BASELINES / name
    change = difference(image, Image.open(path)) if path.exists() else 255
    if UPDATING and change > TOLERANCE:
        path.parent.mkdir(exist_ok=True)
        image.convert("RGB").save(path, optimize=True)
        return
    image.save(scratch / path.name)
    assert change <= TOLERANCE, f"compare {path} with {scratch / path.name}"


def assert_reads_the_same(text, name):
    path = BASELINES / name
    if UPDATING:
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")
    assert text == path.read_text("utf-8")


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("painter", ["png", "axes", "pdf"])
def test_matplotlib_pictures(painter, case, tmp_path):
    assert_looks_the_same(getattr(pictures, painter)(case), f"{painter}/{case}.png", tmp_path)


@pytest.mark.parametrize("case", CASES)
def test_svg_pictures(case, svg, tmp_path):
    assert_looks_the_same(svg(case), f"svg/{case}.png", tmp_path)


def test_the_comparison_sees_one_short_pale_line():
    image = Image.open(BASELINES / "png" / "default.png")
    marked = image.copy()
    ImageDraw.Draw(marked).line([(3, 3), (3, 8)], "#98a2ae")
    assert difference(image, marked) > TOLERANCE


@pytest.mark.parametrize("case", sorted(CASES.keys() - {"regions"}))
def test_text_and_dot(case):
    source, options = CASES[case]
    if "view" not in options:
        assert_reads_the_same(treeviz.render(source, "dot", **options), f"dot/{case}.dot")
    options = {name: options[name] for name in options.keys() - {"size", "connectors", "compact"}}
    if options.get("direction") == "right":
        options.pop("layout", None)
    assert_reads_the_same(treeviz.render(source, width=100, **options), f"text/{case}.txt")


def test_unpinned_dot():
    text = treeviz.render(pictures.CLASSES, "dot", pinned=False, title="Plans")
    assert_reads_the_same(text, "dot/unpinned.dot")


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.json")), ids=lambda path: path.stem)
def test_the_words_for_every_kind_of_model(path):
    tree = treeviz.load(path)
    parts = [treeviz.render(tree, direction="right", width=100)]
    row = {"age": 44, "pay": None, "city": "Lima", "tenure": 9}
    for words in (tree.rules, lambda: tree.explain(row if tree.inputs.named else [44])):
        try:
            parts.append(f"{words()}\n")
        except treeviz.TreevizError as error:
            parts.append(f"Error: {error}\n")
    assert_reads_the_same("\n".join(parts), f"words/{path.stem}.txt")
