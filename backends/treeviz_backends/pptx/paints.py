"""Fills and strokes of shapes."""

from typing import Any

from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_LINE
from pptx.oxml.ns import qn
from pptx.util import Pt

from treeviz.plugins import Paint, channels


def set_fill(fill: Any, color: str) -> None:
    fill.solid()
    fill.fore_color.rgb = RGBColor(*channels(color))


def set_paint(shape: Any, paint: Paint) -> None:
    if paint.fill:
        set_fill(shape.fill, paint.fill)
    else:
        shape.fill.background()
    set_stroke(shape, paint)


def set_stroke(shape: Any, paint: Paint) -> None:
    shape._element.remove(shape._element.find(qn("p:style")))  # the theme's shadow and white text
    if not paint.stroke:
        shape.line.fill.background()
        return
    set_fill(shape.line.fill, paint.stroke)
    shape.line.width = Pt(paint.width)
    if paint.dashes:
        shape.line.dash_style = MSO_LINE.DASH
