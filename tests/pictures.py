"""The pictures that are held to baselines, each way of painting them, and how they are compared."""

import io
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib
import numpy as np
import pymupdf
from matplotlib import pyplot
from noto_cjk_sans_jp_regular import FONT_PATH
from PIL import Image
from scipy.ndimage import uniform_filter

import treeviz
from browser import chromium
from support import SAVED, SKY, WATERMELON

DPI = 96
CLASSES, NUMBERS = SAVED / "classifier.json", SAVED / "regressor.json"
MODEL = SAVED.with_name("version-2") / "booster.json"
WITH_DATA = {"data": SAVED / "rows.csv"}
AGREEING = {"a": {1: {"b": {1: "x", 2: "x"}}, 2: {"c": {1: "x", 2: "y"}}}}
WIDE = {"k": {number: f"leaf {number}" for number in range(30)}}

CASES = {
    "default": (CLASSES, {"title": "Which plan?"}),
    "dark": (SAVED / "xgboost.json", {"theme": "dark"}),
    "print": (CLASSES, {"theme": "print", "align_leaves": True}),
    "classic": (SKY, {"theme": "classic"}),
    "classic-right": (SKY, {"theme": "classic", "direction": "right", "max_depth": 1}),
    "right": (CLASSES, {"direction": "right", "layout": "tidy"}),
    "regression": (NUMBERS, {"connectors": "straight", "layout": "tidy"}),
    "folded": (CLASSES, {"max_depth": 1}),
    "merged": (AGREEING, {"merge": True}),
    "wide": (WIDE, {"max_nodes": 6}),
    "row": (CLASSES, {"row": {"age": 50, "pay": 31.5}}),
    "histograms": (CLASSES, {**WITH_DATA, "target": "plan", "row": 3, "max_depth": 2}),
    "scatter": (NUMBERS, {**WITH_DATA, "target": "spend", "max_depth": 1}),
    "categories": (SAVED / "records.json", {**WITH_DATA, "row": 0}),
    "compact": (CLASSES, {"compact": True, "max_nodes": 5}),
    "one-line": (CLASSES, {"size": (8, 1), "legend": False}),
    "why": (MODEL, {"view": "why", "row": {"age": 50, "pay": None}}),
    "overview": (MODEL, {"view": "overview"}),
    "segments": (CLASSES, {"view": "segments", **WITH_DATA, "target": "plan"}),
    "regions": (CLASSES, {"view": "regions", **WITH_DATA, "target": "plan", "row": 3}),
    "chinese": (WATERMELON, {"max_depth": 2}),
}


def _case(name):
    """The source and its options. Installed fonts would come before the bundled CJK font."""
    source, options = CASES[name]
    return source, {**options, "font": str(FONT_PATH)} if name == "chinese" else options


def png(name):
    source, options = _case(name)
    return Image.open(io.BytesIO(treeviz.render(source, "png", dpi=DPI, **options)))


def axes(name):
    (source, options), buffer = _case(name), io.BytesIO()
    with matplotlib.rc_context(matplotlib.rcParamsDefault | {"backend": "agg"}):
        figure = treeviz.plot(source, **options).figure
        figure.savefig(buffer, dpi=DPI)
    pyplot.close(figure)
    return Image.open(buffer)


def pdf(name):
    source, options = _case(name)
    page = pymupdf.open(stream=treeviz.render(source, "pdf", **options))[0]
    return Image.open(io.BytesIO(page.get_pixmap(dpi=DPI).tobytes()))


@contextmanager
def svg_painter():
    """Chromium, with no fonts but the bundled ones."""
    fonts = Path(matplotlib.get_data_path(), "fonts", "ttf"), Path(str(FONT_PATH)).parent
    with TemporaryDirectory() as folder:
        config = Path(folder, "fonts.conf")
        folders = "".join(f"<dir>{path}</dir>" for path in fonts)
        config.write_text(f"<fontconfig>{folders}<cachedir>{folder}</cachedir></fontconfig>")
        with chromium(FONTCONFIG_FILE=str(config)) as browser:
            page = browser.new_page(viewport={"width": 1600, "height": 1200})

            def svg(name):
                source, options = CASES[name]
                page.set_content(f"<body style=margin:0>{treeviz.render(source, 'svg', **options)}")
                return Image.open(io.BytesIO(page.locator("svg").screenshot()))

            yield svg


def difference(first, second):
    """The greatest change in the mean colour of any 5 x 5 patch, out of 255.

    Smoothing varies a little everywhere between library versions, and a lost line or arrowhead
    changes one place a lot. A mean over the whole picture could not tell those apart.
    """
    if first.size != second.size:
        return 255
    change = np.asarray(first.convert("RGB"), float) - np.asarray(second.convert("RGB"), float)
    return np.abs(uniform_filter(change, (5, 5, 1))).max()
