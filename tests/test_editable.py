"""PPTX in LibreOffice, TikZ in LaTeX and EPS in Ghostscript, each held to the PNG."""

import io
import shutil
import subprocess
from collections import Counter

import numpy as np
import pymupdf
import pytest
from PIL import Image
from pptx import Presentation
from pptx.oxml.ns import qn
from scipy.ndimage import uniform_filter

import treeviz
from pictures import CASES
from support import SKY, WATERMELON, job_of, run
from treeviz import TreevizError
from treeviz.plugins import Paths, Rectangles, Texts
from treeviz.testing import AWKWARD_LABELS, check_backend

DPI = 216
LATIN = [label for label in AWKWARD_LABELS if label.isascii()]
LATIN += [r"\input{secret}", "50% ~a^b_c", "}{", "a--b", "^^5crelax", "!`?`", "<<,,>>"]
PICTURES = {
    name: CASES[name]
    for name in ("default", "dark", "classic", "right", "row", "histograms", "scatter", "why")
} | {
    "awkward": ({"a_b": dict.fromkeys(LATIN, "x^~%")}, {}),
    "indented": (CASES["default"][0], {"size": (1.9, None)}),
}
DOCUMENT = r"""\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,tikz}
\begin{document}\hoffset-1in\voffset-1in\setbox0\hbox{\input{picture}}
\pdfpagewidth\wd0\pdfpageheight\ht0\shipout\box0\end{document}"""


def call(program, *arguments, cwd):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    done = subprocess.run([program, *arguments], cwd=cwd, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-1000:]


def slide_of(source, **options):
    return Presentation(io.BytesIO(treeviz.render(source, "pptx", **options))).slides[0]


def squeezed(text):
    return "".join(text.split())


def difference_from_the_png(theirs, source, options):
    """In the mean colour of each patch, 10 points square."""
    ours = Image.open(io.BytesIO(treeviz.render(source, "png", dpi=DPI, **options)))
    assert theirs.size == pytest.approx(ours.size, abs=4)
    box = 0, 0, *map(min, ours.size, theirs.size)
    one, other = (np.asarray(each.convert("RGB").crop(box), float) for each in (ours, theirs))
    return np.abs(uniform_filter(one - other, (30, 30, 1)))


def assert_matches_the_png(page, name):
    """The fonts differ, so the pictures are compared blurred, then each item by its place."""
    source, options = PICTURES[name]
    theirs = Image.open(io.BytesIO(page.get_pixmap(dpi=DPI).tobytes()))
    assert difference_from_the_png(theirs, source, options).mean() < 6
    if "view" in options:
        return
    paths = page.get_drawings()
    drawn = np.array([tuple(path["rect"]) for path in paths])
    lines = [path["items"][-1] for path in paths if not path["fill"]]
    ends = np.array([tuple(line[-1]) for line in lines if line[0] == "l"])
    for item in job_of(source, **options).scene().items:
        if isinstance(item, Rectangles) and item.group is not None:
            for box in np.column_stack([item.x, item.y, item.x + item.width, item.y + item.height]):
                assert np.abs(drawn - box).max(axis=1).min() < 1.5
        elif isinstance(item, Paths) and item.joins is not None:
            for end in item.points[:, -1]:
                assert np.abs(ends - end).max(axis=1).min() < 8  # an arrowhead's length
        elif isinstance(item, Texts):
            for text, x, width, y in zip(item.text.tolist(), item.x, item.width, item.baseline):
                reach = 0.7 * width + item.size
                near = pymupdf.Rect(x - reach, y - 0.6 * item.size, x + reach, y)
                # A sign from another font is read out of order.
                assert Counter(squeezed(text)) <= Counter(page.get_textbox(near))


def test_libreoffice_shows_each_slide_as_the_png(tmp_path):
    for name, (source, options) in PICTURES.items():
        treeviz.save(source, tmp_path / f"{name}.pptx", **options)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    slides = [f"{name}.pptx" for name in PICTURES]
    call("soffice", profile, "--headless", "--convert-to", "pdf", *slides, cwd=tmp_path)
    for name in PICTURES:
        [page] = pymupdf.open(tmp_path / f"{name}.pdf")
        assert_matches_the_png(page, name)


@pytest.mark.parametrize("name", PICTURES)
def test_latex_sets_each_picture_as_the_png_in_the_documents_font(name, tmp_path):
    source, options = PICTURES[name]
    treeviz.save(source, tmp_path / "picture.tex", **options)
    (tmp_path / "paper.tex").write_text(DOCUMENT)
    call("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex", cwd=tmp_path)
    [page] = pymupdf.open(tmp_path / "paper.pdf")
    assert_matches_the_png(page, name)
    assert all("+LM" in font[3] for font in page.get_fonts())


@pytest.mark.parametrize("name", ["default", "histograms", "chinese"])
def test_ghostscript_shows_eps_as_the_png(name, tmp_path):
    source, options = CASES[name]
    treeviz.save(source, tmp_path / "tree.eps", **options)
    flags = f"-q -dSAFER -dEPSCrop -sDEVICE=png16m -r{DPI} -o tree.png tree.eps"
    call("gs", "-dTextAlphaBits=4", "-dGraphicsAlphaBits=4", *flags.split(), cwd=tmp_path)
    assert difference_from_the_png(Image.open(tmp_path / "tree.png"), source, options).max() < 40


def ends_of(connector):
    """Where PowerPoint puts them, after the flips and the turn."""
    frame = connector._element.spPr.xfrm
    size = np.array([connector.width.pt, connector.height.pt])
    half = size / 2 * np.where([frame.flipH, frame.flipV], -1, 1)
    half = np.array([-half[1], half[0]]) if frame.rot else half
    middle = [connector.left.pt, connector.top.pt] + size / 2
    return middle - half, middle + half


@pytest.mark.parametrize("options", [{}, {"direction": "right"}, {"connectors": "straight"}])
def test_every_connector_ends_where_it_is_attached(options):
    shapes = {shape.shape_id: shape for shape in slide_of(WATERMELON, **options).shapes}
    reached = []
    for connector in (each for each in shapes.values() if each._element.tag == qn("p:cxnSp")):
        for tag, point in zip(("a:stCxn", "a:endCxn"), ends_of(connector)):
            [hold] = connector._element.iter(qn(tag))
            box, side = shapes[int(hold.get("id"))], int(hold.get("idx"))
            across, down = [(0.5, 0), (0, 0.5), (0.5, 1), (1, 0.5)][side]
            site = box.left.pt + across * box.width.pt, box.top.pt + down * box.height.pt
            assert point == pytest.approx(site, abs=0.6)
        reached += [box.name] * (box.name != "fork")
    assert len(set(reached)) == len(reached) == treeviz.load(WATERMELON).n_nodes - 1


def test_a_nodes_words_are_in_its_own_box():
    words = [shape.text for shape in slide_of(SKY).shapes if shape.name.startswith("node")]
    assert sorted(words) == ["go", "go", "sky", "stay", "wind"]


def test_both_pass_the_plugin_check():
    def words(deck):
        shapes = Presentation(io.BytesIO(deck)).slides[0].shapes
        return " ".join(shape.text for shape in shapes if shape.has_text_frame)

    check_backend("pptx", words)
    check_backend("tikz")


def test_the_command_writes_all_three_and_they_repeat_exactly(tmp_path):
    for format in ("pptx", "tex", "eps"):
        assert run("draw", WATERMELON, "-o", tmp_path / f"tree.{format}").returncode == 0
        treeviz.save(WATERMELON, tmp_path / f"again.{format}")
        assert len({path.read_bytes() for path in tmp_path.glob(f"*.{format}")}) == 1


def test_a_slide_larger_than_powerpoint_allows_is_refused():
    with pytest.raises(TreevizError, match="56 inches"):
        treeviz.render(SKY, "pptx", size=(60, 10))
