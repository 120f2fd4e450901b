"""A Scene's shapes as the operators of a PDF page."""

from collections.abc import Callable
from functools import cache

import numpy as np

from treeviz.plugins import (
    Array,
    Coded,
    Dots,
    Outline,
    Paint,
    Paths,
    Rectangles,
    Scene,
    Texts,
    channels,
    outline_path,
)
from treeviz_backends.text_tables import assembled, joined, numerals

PLACES = 2
_BEZIER_CIRCLE = 0.5523  # how far the control points of a quarter circle lie from its ends


def color(name: str) -> str:
    return " ".join(f"{channel / 255:.4f}" for channel in channels(name))


def page(scene: Scene, words: Callable[[Texts], str]) -> str:
    """With y downwards, as in the Scene."""
    width, height = round(scene.width, PLACES), round(scene.height, PLACES)
    ground = f"1 0 0 -1 0 {height} cm {color(scene.background)} rg 0 0 {width} {height} re f\n"
    return ground + "".join(
        words(item) if isinstance(item, Texts) else _shapes(item, scene.font_size)
        for item in scene.items
    )


def _shapes(item: Paths | Rectangles | Dots, em: float) -> str:
    if isinstance(item, Paths):
        return _paths(item)
    pens, strokes = item.paint.map(_pen).array(), item.paint.map(_stroke).array()
    x, y = numerals(np.array([item.x, item.y]), PLACES)
    if isinstance(item, Dots):
        outlines: Array | str = _circle(item.radius)
    else:
        sizes = zip(item.width.round(PLACES).tolist(), item.height.round(PLACES).tolist())
        outlines = Coded.of(sizes).map(lambda size: _outline(item.outline, *size, em)).array()
    return joined(
        assembled(len(x), "q 1 0 0 1 ", x, " ", y, " cm ", pens, outlines, strokes, " Q\n")
    )


def _pen(paint: Paint) -> str:
    fill = f"{color(paint.fill)} rg " if paint.fill else ""
    if not paint.stroke:
        return fill
    dashes = " ".join(f"{length * paint.width:.2f}" for length in paint.dashes)
    return f"{fill}{color(paint.stroke)} RG {paint.width:.2f} w [{dashes}] 0 d "


def _stroke(paint: Paint) -> str:
    """The operator that paints the path before it."""
    if paint.stroke and paint.width:
        return " b" if paint.fill else " S"
    return " f" if paint.fill else " n"


def _paths(item: Paths) -> str:
    columns: list[Array | str] = []
    for at, (x, y) in enumerate(numerals(item.points, PLACES).transpose(1, 2, 0)):
        columns += [x, " ", y, " m " if at in item.starts else " l "]
    table = assembled(len(item.points), *columns, _stroke(item.paint) + "\n")
    return _pen(item.paint) + joined(table)


def _outline(kind: Outline, width: float, height: float, em: float) -> str:
    if kind is Outline.SQUARE:
        return f"0 0 {width} {height} re"
    points, curved = outline_path(kind, width, height, em)
    if not curved:
        return _closed(points[0], points[1:], "l")
    return _closed(points[0], as_cubic(points[:-1:2], points[1::2], points[2::2]), "c")


def as_cubic(start: Array, control: Array, end: Array) -> Array:
    """The operands of `c` for a quadratic curve, or a row of them for each of several."""
    return np.hstack([(start + 2 * control) / 3, (end + 2 * control) / 3, end])


@cache
def _circle(radius: float) -> str:
    quarter = radius * np.array([1 + _BEZIER_CIRCLE * 1j, _BEZIER_CIRCLE + 1j, 1j])
    quarters = quarter * 1j ** np.arange(4)[:, None]
    return _closed(np.array([radius, 0]), quarters.view(float), "c")


def _closed(start: Array, steps: Array, operator: str) -> str:
    step: str = "%.2f " * steps.shape[1] + operator + " "
    return ("%.2f %.2f m " + step * len(steps) + "h") % (*start.tolist(), *steps.ravel().tolist())
