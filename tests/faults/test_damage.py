"""The caller's files, settings and process are left as they were."""

import gc
import io
import json
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import pymupdf
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from matplotlib.font_manager import fontManager
from PIL import Image

import treeviz
from support import SKY, WATERMELON, run

COMMAND = [sys.executable, "-m", "treeviz"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals and /dev")
needs_ghostscript = pytest.mark.skipif(not shutil.which("gs"), reason="it is not installed")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sky.json").write_text(json.dumps(SKY))
    return tmp_path


@posix_only
def test_standard_output_by_name_is_appended_to(folder):
    (folder / "log.txt").write_text("earlier\n")
    with (folder / "log.txt").open("a") as log:
        arguments = ["draw", "sky.json", "--format", "txt", "-o", "/dev/stdout"]
        subprocess.run([*COMMAND, *arguments], stdout=log, cwd=folder, check=True)
    text = (folder / "log.txt").read_text()
    assert text.startswith("earlier\n") and "strong" in text


def test_a_source_on_standard_input_is_not_overwritten(folder):
    with (folder / "sky.json").open() as source:
        arguments = ["draw", "-", "--format", "svg", "-o", "sky.json"]
        done = subprocess.run([*COMMAND, *arguments], stdin=source, cwd=folder, capture_output=True)
    assert done.returncode == 1 and json.loads((folder / "sky.json").read_text()) == SKY


@posix_only
def test_termination_leaves_no_temporary_file(folder):
    arguments = ["classify", "sky.json", "-", "-o", "out.csv"]
    with subprocess.Popen([*COMMAND, *arguments], stdin=subprocess.PIPE, cwd=folder) as process:
        while not list(folder.glob(".treeviz-*")):
            process.stdin.write(b"sky,wind\n" + b"sun,weak\n" * 50_000)
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 128 + signal.SIGTERM
    assert [path.name for path in folder.iterdir()] == ["sky.json"]


def test_pdfs_from_several_threads_are_alike_and_keep_the_settings():
    expected = treeviz.render(WATERMELON, "pdf", title="سلام")
    with matplotlib.rc_context({"lines.linewidth": 7}), ThreadPoolExecutor(4) as pool:
        found = set(pool.map(lambda _: treeviz.render(WATERMELON, "pdf", title="سلام"), range(24)))
        assert found == {expected} and matplotlib.rcParams["lines.linewidth"] == 7


def test_a_chinese_picture_keeps_the_font_list_and_the_collector(monkeypatch):
    before = list(fontManager.ttflist)
    monkeypatch.setattr(gc, "disable", pytest.fail)
    for format in ("png", "pdf", "svg"):
        treeviz.render(WATERMELON, format)
    assert fontManager.ttflist == before


def block_font(path):
    """A CFF font without "CJK" in its name, whose one glyph is a solid block."""
    pen = T2CharStringPen(1000, None)
    pen.moveTo((0, 0))
    for corner in ((1000, 0), (1000, 800), (0, 800)):
        pen.lineTo(corner)
    pen.closePath()
    glyphs = {".notdef": T2CharStringPen(1000, None).getCharString(), "block": pen.getCharString()}
    font = FontBuilder(1000, isTTF=False)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord("瓜"): "block"})
    font.setupCFF("Block", {}, glyphs, {})
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Block", "styleName": "Regular", "psName": "Block"})
    font.setupOS2()
    font.setupPost()
    font.save(path)
    return str(path)


def in_mupdf(pdf):
    return pymupdf.open(stream=pdf)[0].get_pixmap(dpi=144).tobytes()


def in_ghostscript(pdf):
    arguments = ["gs", "-q", "-sDEVICE=png16m", "-r144", "-o", "-", "-"]
    return subprocess.run(arguments, input=pdf, capture_output=True, check=True).stdout


@pytest.mark.filterwarnings("ignore::treeviz.TreevizWarning")
@pytest.mark.parametrize(
    "viewer", [in_mupdf, pytest.param(in_ghostscript, marks=needs_ghostscript)]
)
@pytest.mark.parametrize("own_font", [False, True])
def test_every_kind_of_font_shows_in_a_pdf(viewer, own_font, tmp_path):
    font = block_font(tmp_path / "block.otf") if own_font else None
    pdf = treeviz.render({"瓜": {"𝒜": "x"}}, "pdf", font=font)
    image = Image.open(io.BytesIO(viewer(pdf))).convert("L")
    [box] = pymupdf.open(stream=pdf)[0].search_for("瓜")
    ink = (np.asarray(image.crop(tuple(box * 2))) < 128).mean()
    assert ink > (0.6 if own_font else 0.05)


@pytest.mark.parametrize(
    ("encoding", "is_marked"), [("gbk", True), ("utf-8-sig", True), ("utf-8", False)]
)
def test_a_table_from_a_spreadsheet_goes_back_with_a_mark(tmp_path, encoding, is_marked):
    (tmp_path / "tree.json").write_text(json.dumps({"纹理": {"清晰": "好瓜", "模糊": "坏瓜"}}))
    (tmp_path / "in.csv").write_text("纹理\n" + "清晰\n模糊\n" * 9, encoding=encoding)
    run("classify", "tree.json", "in.csv", "-o", "out.csv", cwd=tmp_path)
    text = (tmp_path / "out.csv").read_text("utf-8")
    assert text.startswith("\ufeff" * is_marked + "纹理,prediction\n清晰,好瓜")


def test_verbatim_lifts_the_guard_against_formulas(tmp_path):
    (tmp_path / "tree.json").write_text(json.dumps({"test": {"a": "+ve"}}))
    arguments = "classify", tmp_path / "tree.json", "-"
    assert run(*arguments, stdin="test\na\n").out.splitlines()[1] == "a,'+ve"
    assert run(*arguments, "--verbatim", stdin="test\na\n").out.splitlines()[1] == "a,+ve"
