"""Every painter takes a Scene that has nothing to do with trees, and keeps its order."""

import io

import numpy as np
import pymupdf
import pytest
from PIL import Image

from treeviz.plugins import Coded, Dots, Paint, Paths, Rectangles, Scene, TextRole, Texts
from treeviz.scene.scene import Groups
from treeviz_backends.fonts.ruler import FontRuler
from treeviz_backends.matplotlib.raster import png
from treeviz_backends.pdf import pdf
from treeviz_backends.svg import document


def one(*values):
    return [np.array([float(value)]) for value in values]


ITEMS = [
    Texts(Coded.of(["MMM"]), Coded.of(["#000000"]), *one(30, 50, 52), 20, TextRole.BODY),
    Rectangles(*one(0, 0, 60, 60), Coded.of([Paint("#ff0000")])),
    Dots(*one(60, 20), 10, Coded.of([Paint("#00ff00")])),
    Paths(np.array([[(60, 20), (100, 20)]], float), Paint(stroke="#0000ff", width=6)),
    Paths(np.array([[(70, 40), (100, 40), (100, 60)]], float), Paint("#ff00ff")),
]
SCENE = Scene(100, 60, "#ffff00", 10, "Shapes", "", ITEMS, Groups(np.zeros((0, 2)), list, list))


def rasterised(data, kind):
    return pymupdf.open(stream=data, filetype=kind)[0].get_pixmap().tobytes()


PAINTERS = {
    "png": lambda: png(SCENE, FontRuler(None), 72),
    "pdf": lambda: rasterised(pdf(SCENE, FontRuler(None)), "pdf"),
    "svg": lambda: rasterised("".join(document(SCENE)).encode(), "svg"),
}


@pytest.mark.parametrize("painter", PAINTERS)
def test_items_are_painted_in_order(painter):
    image = Image.open(io.BytesIO(PAINTERS[painter]())).convert("RGB").resize((100, 60))
    spots = {(55, 20): "00ff00", (65, 20): "0000ff", (95, 45): "ff00ff", (75, 55): "ffff00"}
    assert {spot: bytes(image.getpixel(spot)).hex() for spot in spots} == spots
    assert image.crop((5, 35, 55, 55)).getcolors() == [(1000, (255, 0, 0))]
