"""What each backend writes, read back through real `dot`, a PDF reader and an XML parser."""

import base64
import html
import io
import json
import re
import subprocess
import sys
import unicodedata
import xml.etree.ElementTree as ET
import zlib

import matplotlib
import numpy as np
import pytest
import wcwidth
from matplotlib import font_manager, pyplot
from matplotlib.figure import Figure
from matplotlib.text import Annotation, Text
from PIL import Image
from scipy.ndimage import binary_dilation
from sklearn.datasets import load_iris

import treeviz
from support import (
    SKY,
    WATERMELON,
    chain,
    dot,
    fitted,
    job_of,
    needs_dot,
    overlapping,
    pdf_lines,
    random_tree,
    run,
)
from treeviz import TreevizError, TreevizWarning
from treeviz.plugins import CellRuler, PixelBudget, Ruler, wrap_line
from treeviz.testing import AWKWARD_LABELS, check_backend
from treeviz_backends.matplotlib.quick_text import QuickText

LONG = "".join(f"word{i:02d} " for i in range(43))[:300]
LABELS = (*AWKWARD_LABELS, LONG, "x" * 300, "$", "$$", "$5_$", 'screen 6"', "C:\\", "R&D <5")
FORMATS = ["txt", "dot", "svg", "html", "png", "pdf"]


def svg_text(svg):
    return "\n".join(
        "".join(e.itertext()) for e in ET.fromstring(svg).iter() if e.tag.endswith("}text")
    )


def pdf_text(pdf):
    return "\n".join(text for text, _, _ in pdf_lines(pdf)[0])


def squeezed(text):
    return re.sub(r"[\s\u200e│]", "", unicodedata.normalize("NFKC", text))


READERS = {
    "ascii": lambda source: treeviz.render(source, width=2000, direction="right"),
    "svg": lambda source: svg_text(treeviz.render(source, "svg")),
    "matplotlib svg": lambda source: svg_text(treeviz.render(source, "svg", backend="matplotlib")),
    "matplotlib pdf": lambda source: pdf_text(treeviz.render(source, "pdf")),
    "dot": lambda source: svg_text(dot(treeviz.render(source, "dot"), "-Tsvg")),
    "unpinned dot": lambda source: svg_text(
        dot(treeviz.render(source, "dot", pinned=False), "-Tsvg")
    ),
}


@pytest.mark.parametrize(
    "reader", [pytest.param(r, marks=needs_dot) if "dot" in r else r for r in READERS]
)
def test_labels_come_out_as_typed(reader):
    shown = squeezed(READERS[reader]({"root": {label: {label: {"on": label}} for label in LABELS}}))
    for label in LABELS:
        forms = {squeezed(label), squeezed(label)[::-1]} if label == "مرحبا" else {squeezed(label)}
        assert sum(map(shown.count, forms)) >= 3, label


def unpacked(page):
    data = re.search(r'id="data"[^>]*>([^<]*)', page)[1]
    return html.unescape(zlib.decompress(base64.b64decode(data)).decode(errors="ignore"))


@pytest.mark.parametrize(
    "backend", ["ascii", "matplotlib", pytest.param("graphviz", marks=needs_dot), "svg", "html"]
)
def test_built_in_backends_pass_the_plugin_check(backend):
    check_backend(backend, {"ascii": str, "svg": svg_text, "html": unpacked}.get(backend))


@pytest.mark.parametrize("format", ["txt", "dot", "svg"])
def test_control_characters_are_made_visible(format):
    output = treeviz.render({"a\x1b[2J": {"b\t\x00": "c\x9b\u202e\ud800"}}, format, title="\x07")
    assert not re.search("[\x00-\x08\x1b\x9b\u202e\ud800]", output)
    assert "x1b[2J" in output and "u202e" in output and "x07" in output


@pytest.mark.parametrize("seed", range(25))
def test_text_is_never_too_wide_and_loses_no_node(seed):
    words = ["a", "好瓜好瓜", "👨‍👩‍👧 ok", "हिन्दी", "two\nlines", "long words " * 6]
    tree = treeviz.load(random_tree(seed, words=words))
    for width in (2, 11, 24, 60, 400):
        text = treeviz.render(
            tree, width=width, label=lambda node: f"@{node.text}", title="a title that is long " * 3
        )
        assert max(map(wcwidth.wcswidth, text.splitlines())) <= width
        assert text.count("@") == tree.n_nodes


def test_chinese_lines_up_in_the_top_down_drawing():
    assert treeviz.render({"纹理": {"清晰": "好瓜", "模糊": "no"}}).splitlines() == [
        "    ┌──────┐",
        "    │ 纹理 │",
        "    └───┬──┘",
        "    ┌───┴────┐",
        "  清晰     模糊",
        "╭───┴──╮  ╭──┴─╮",
        "│ 好瓜 │  │ no │",
        "╰──────╯  ╰────╯",
    ]


def test_a_deep_chain_in_text_and_dot():
    tree = treeviz.load(chain(10_000))
    lines = treeviz.render(tree, width=80).splitlines()
    assert len(lines) == 20_001 and max(map(len, lines)) <= 80 and lines[-1].endswith("on → end")
    assert treeviz.render(tree, "dot").count(" -> ") == 20_000


def test_ascii_charset_and_colour():
    model, _ = fitted(load_iris, 3)
    for width in (40, 200):
        assert treeviz.render(
            model, charset="ascii", width=width, max_depth=2, row=[5, 3, 5, 2]
        ).isascii()
        colored = treeviz.render(model, color=True, width=width)
        assert "\x1b[" in colored
        assert re.sub(r"\x1b\[[\d;]*m", "", colored) == treeviz.render(model, width=width)


def test_cell_widths_agree_with_wcwidth():
    lines = [f"a{chr(code)}" for code in range(32, 0x10000) if chr(code).isprintable()]
    assert CellRuler().widths(lines).tolist() == [max(wcwidth.wcswidth(line), 0) for line in lines]


@pytest.mark.parametrize("split_words", [True, False])
def test_narrow_text_wraps_as_wcwidth_would_wrap_it(split_words):
    rng = np.random.default_rng(0)
    words = ["≤", "-2.031", "well-known", "(n=12,", "é" * 15, "→", "", "x"]
    for _ in range(200):
        line, width = " ".join(rng.choice(words, rng.integers(1, 12))), int(rng.integers(3, 30))
        expected = wcwidth.wrap(line, width, break_long_words=split_words) or [""]
        assert wrap_line(line, width, split_words) == expected


def test_the_built_in_widths_are_dejavus():
    from treeviz_backends.fonts.ruler import FontRuler

    characters = [*map(chr, range(32, 127)), *"≤≥≈…"]
    np.testing.assert_allclose(
        Ruler().widths(characters), FontRuler(None).widths(characters), atol=0.006
    )


@needs_dot
def test_plain_dot_keeps_our_positions():
    source = treeviz.render(SKY, "dot")
    assert source == treeviz.render(SKY, "dot")
    drawn = json.loads(dot(source, "-Tjson0"))
    assert [node["label"] for node in drawn["objects"]] == ["sky", "go", "wind", "go", "stay"]
    theirs = np.array([node["pos"].split(",") for node in drawn["objects"]], float)
    ours = np.array(re.findall(r'^\t\d+ \[.* pos="([\d.]+),([\d.]+)"', source, re.M), float)
    assert np.ptp(theirs - ours, axis=0).max() < 0.11
    assert "pos=" not in treeviz.render(SKY, "dot", pinned=False)


@needs_dot
def test_dot_takes_a_huge_label_and_renders_chinese():
    assert b"<svg" in dot(treeviz.render({"f": {"a": "x" * 40_000}}, "dot"), "-Tsvg")
    assert "好瓜" in pdf_text(treeviz.render(WATERMELON, "pdf", backend="graphviz"))


def test_without_dot_on_the_path(tmp_path):
    assert (
        run(
            "draw", WATERMELON, "-o", tmp_path / "a.png", "-o", tmp_path / "a.dot", PATH=""
        ).returncode
        == 0
    )
    assert Image.open(tmp_path / "a.png").width > 300
    failed = run("draw", WATERMELON, "-o", tmp_path / "b.png", "--backend", "graphviz", PATH="")
    assert "apt install graphviz" in failed.err and not (tmp_path / "b.png").exists()
    assert "writes dot only" in run("backends", PATH="").out


def test_plot_uses_annotations_and_leaves_global_state_alone():
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "savefig.bbox": "tight"}):
        before, figures = dict(matplotlib.rcParams), pyplot.get_fignums()
        pdf = treeviz.render(SKY, "pdf")
        treeviz.render(SKY, "png")
        axes = Figure().add_subplot()
        assert treeviz.plot(SKY, axes) is axes
        assert (dict(matplotlib.rcParams), pyplot.get_fignums()) == (before, figures)
    assert pdf == treeviz.render(SKY, "pdf")
    nodes = [text.get_text() for text in axes.texts if isinstance(text, Annotation)]
    assert nodes == ["sky", "go", "wind", "go", "stay"]


def test_text_follows_when_the_axes_are_resized():
    figure = Figure((9, 6))
    axes = treeviz.plot(fitted(load_iris, 4)[0], figure.add_subplot())
    for size in ((9, 6), (5, 3)):
        figure.set_size_inches(size)
        figure.savefig(io.BytesIO(), format="png")
        assert not len(overlapping(np.array([t.get_window_extent().bounds for t in axes.texts]), 1))


def test_plot_without_axes_makes_a_figure():
    axes = treeviz.plot(WATERMELON)
    assert axes.figure.number in pyplot.get_fignums()
    pyplot.close(axes.figure)


@pytest.mark.parametrize(
    "label", ["versicolor gy", "好瓜 한국어 かな", "مرحبا بالعالم", "हिन्दी परीक्षा"]
)
def test_png_and_annotations_give_the_same_picture(label):
    if label.startswith("ह") and not any(
        "Devanagari" in path for path in font_manager.findSystemFonts()
    ):
        pytest.skip("no Devanagari font is installed")
    source = {label: {label: label, "b": "c"}}
    stamped = Image.open(io.BytesIO(treeviz.render(source, "png", dpi=400))).convert("L")
    axes, buffer = treeviz.plot(source), io.BytesIO()
    axes.figure.savefig(buffer, dpi=400)
    pyplot.close(axes.figure)
    annotated = Image.open(buffer).convert("L")
    size = min(stamped.width, annotated.width), min(stamped.height, annotated.height)
    # Only text is this dark.
    a, b = (np.asarray(image.crop((0, 0, *size))) < 70 for image in (stamped, annotated))
    for mine, theirs in ((a, b), (b, a)):
        assert mine.sum() > 2000
        assert (mine & ~binary_dilation(theirs, iterations=5)).sum() < 0.01 * mine.sum()


def test_strips_of_a_png_join_without_a_seam(monkeypatch):
    model, data = fitted(load_iris, 3)
    options = {"data": data.data, "target": data.target, "row": 70, "title": "Iris", "max_depth": 2}
    whole = np.asarray(Image.open(io.BytesIO(treeviz.render(model, "png", **options))), int)
    monkeypatch.setattr("treeviz_backends.matplotlib.raster._MOST_STRIP_PIXELS", 9_000)
    image = Image.open(io.BytesIO(treeviz.render(model, "png", **options)))
    assert image.mode == "RGB" and image.info["dpi"] == pytest.approx((150, 150), abs=0.1)
    assert np.abs(np.asarray(image, int) - whole).max() <= 8


def test_cjk_needs_no_set_up_and_other_gaps_warn_once(recwarn):
    assert "漢字かな한글" in pdf_text(treeviz.render({"漢字かな한글": {"a": "b"}}, "pdf"))
    assert not [w for w in recwarn if issubclass(w.category, UserWarning)]
    with pytest.warns(TreevizWarning, match=r"U\+10FFFD.*install") as caught:
        pdf = treeviz.render({"a\U0010fffd": {"\U0010fffd": "b"}}, "pdf")
    assert len(caught) == 1 and "a[U+10FFFD]" in pdf_text(pdf)


def test_han_letterforms_follow_the_script_beside_them():
    from treeviz_backends.fonts.ruler import FontRuler

    for texts, language in ((["😀", "骨"], "zh-Hans"), (["骨", "かな"], "ja"), (["a"], None)):
        ruler = FontRuler(None)
        for text in texts:
            ruler.spell([text])
        assert ruler.language == language


def test_matplotlibs_font_list_is_left_alone():
    program = (
        "import sys, treeviz; from matplotlib.font_manager import fontManager as fonts\n"
        "from noto_cjk_sans_jp_regular import FONT_PATH\n"
        "before = list(fonts.ttflist)\n"
        "treeviz.render(sys.argv[1], 'png'); treeviz.plot(sys.argv[1]).figure.canvas.draw()\n"
        "treeviz.render(sys.argv[1], 'pdf', font=str(FONT_PATH))\n"
        "assert fonts.ttflist == before"
    )
    subprocess.run(
        [sys.executable, "-W", "error::UserWarning", "-c", program, WATERMELON], check=True
    )


def test_a_chosen_font():
    assert b"DejaVuSerif" in treeviz.render(SKY, "pdf", font="DejaVu Serif")
    with pytest.raises(TreevizError, match="not installed"):
        treeviz.render(SKY, "png", font="No Such Font")


def test_a_png_too_large_to_open_is_folded_or_refused():
    budget = PixelBudget(None)
    placed = job_of(chain(3_000)).layout(room=budget.limit)
    dpi = budget.dpi_for(placed.width, placed.height)
    assert placed.width * placed.height * (dpi / 72) ** 2 < 89_478_485
    assert "small enough to open" in placed.diagram.subtitles[0]
    with pytest.raises(TreevizError, match=r"limit of 89,000,000 pixels.*SVG"):
        treeviz.render(SKY, "png", size=(100, 100), dpi=1000)


def test_an_older_matplotlib_that_is_already_loaded_asks_for_a_restart(monkeypatch):
    monkeypatch.setattr(matplotlib, "__version__", "3.10.0")
    monkeypatch.setattr(matplotlib, "__version_info__", (3, 10, 0))
    with pytest.raises(TreevizError, match=r"3\.10\.0 is loaded.*restart"):
        treeviz.render(SKY, "png")
    assert "stay" in treeviz.render(SKY, "svg")


def test_text_formats_never_import_matplotlib():
    program = (
        "import sys, treeviz\n"
        "for format in ('txt', 'dot', 'svg', 'html'): treeviz.render(sys.argv[1], format)\n"
        "assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program, WATERMELON], check=True)


@pytest.mark.parametrize(
    ("format", "options", "message"),
    [
        ("txt", {"dpi": 300}, "dpi does not apply to txt output; it is for png"),
        ("png", {"width": 80}, "width does not apply"),
        ("png", {"max_dept": 2}, "did you mean 'max_depth'"),
        ("png", {"theme": "neon"}, "choose from default, dark"),
        ("png", {"font_size": "big"}, "must be a number"),
        ("png", {"max_nodes": 0}, "at least 1"),
        ("png", {"size": "huge"}, "size must be"),
        ("png", {"backend": "ascii"}, "writes txt, not png"),
        ("png", {"target": "y"}, "needs data"),
        ("png", {"root": 99}, "no node 99"),
        ("png", {"class_colors": {"go": "blurple"}}, "not a colour"),
        ("jpg", {}, "no backend writes 'jpg'"),
    ],
)
def test_bad_options(format, options, message):
    with pytest.raises(TreevizError, match=message):
        treeviz.render(SKY, format, **options)


def test_twelve_long_leaves_do_not_collide():
    pdf = treeviz.render({"dept": {f"d{i}": f"send to review queue {i}" for i in range(12)}}, "pdf")
    boxes = np.array([box for _, _, box in pdf_lines(pdf)[0]])
    boxes[:, 2:] -= boxes[:, :2]
    assert len(boxes) == 25 and not len(overlapping(boxes))


def _drawn(axes):
    axes.figure.canvas.draw()
    return np.asarray(axes.figure.canvas.buffer_rgba())[..., :3].astype(int)


def test_quick_text_lies_where_matplotlib_would_draw_it(monkeypatch):
    axes = treeviz.plot(SKY, title="Yes, Type 好瓜", font_size=20, legend=False)
    quick = _drawn(axes)
    monkeypatch.setattr(QuickText, "draw", Text.draw)
    usual = _drawn(axes)
    pyplot.close(axes.figure)
    assert (quick != usual).any()
    for mine, theirs in ((quick, usual), (usual, quick)):
        near_ink = binary_dilation(theirs.max(axis=2) < 190, iterations=2)
        assert not ((mine.max(axis=2) < 130) & ~near_ink).any()


@pytest.mark.parametrize(
    "change",
    [{"fontweight": "bold"}, {"rotation": 20}, {"text": "new"}, {"bbox": {}}, {"visible": False}],
)
def test_restyled_text_is_drawn_by_matplotlib(change, monkeypatch):
    axes = treeviz.plot(SKY)
    for text in axes.texts:
        text.set(**change)
    restyled = _drawn(axes)
    monkeypatch.setattr(QuickText, "draw", Text.draw)
    assert (restyled == _drawn(axes)).all()
    pyplot.close(axes.figure)
