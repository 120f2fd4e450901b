"""Text on a slide. A node's words go inside its box, so that they move with it."""

from collections.abc import Mapping, Sequence
from itertools import groupby, repeat
from typing import Any, NamedTuple

import numpy as np
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.util import Pt

from treeviz.plugins import Flush, TextRole, Texts, channels
from treeviz_backends.pptx.paints import set_fill

_PITCH, _ABOVE_BASELINE = 1.25, 1.0  # in ems: a line's height, and its part above the baseline
_CORNER_INSET = 1 - 0.5**0.5  # of its radius: what a round corner takes from a box's text
_ALIGNMENTS = {
    Flush.LEFT: PP_ALIGN.LEFT,
    Flush.NEITHER: PP_ALIGN.CENTER,
    Flush.RIGHT: PP_ALIGN.RIGHT,
}


class _Line(NamedTuple):
    baseline: float
    x: float
    width: float
    text: str
    color: str
    item: Texts


class Writer:
    def __init__(self, shapes: Any, font: str) -> None:
        self.shapes, self.font = shapes, font

    def write(self, items: Sequence[Texts], boxes: Mapping[int, Any], background: str) -> None:
        inside: dict[int, list[_Line]] = {}
        labels: dict[int, list[_Line]] = {}
        for item in items:
            columns = item.baseline, item.x, item.width, item.text, item.color
            lines = map(_Line, *(column.tolist() for column in columns), repeat(item))
            if item.group is None or item.role is TextRole.MARK:
                for line in lines:
                    self._in_own_box([line])
            else:
                for line, group in zip(lines, item.group.tolist()):
                    (labels if item.role is TextRole.LABEL else inside).setdefault(
                        group, []
                    ).append(line)
        for own in labels.values():  # a connector runs on behind its label
            set_fill(self._in_own_box(own).fill, background)
        for group, own in inside.items():
            rises = np.diff(np.unique([round(line.baseline, 1) for line in own]))
            if np.allclose(rises, _PITCH * own[0].item.size, atol=0.2):
                self._into(boxes[group], own)
            else:  # a heading of several lines, with details beside its middle
                for line in own:
                    self._in_own_box([line])

    def _in_own_box(self, lines: Sequence[_Line]) -> Any:
        size, width = lines[0].item.size, max(line.width for line in lines)
        left, top = lines[0].x - width / 2, lines[0].baseline - _ABOVE_BASELINE * size
        box = self.shapes.add_textbox(Pt(left), Pt(top), Pt(width), Pt(len(lines) * _PITCH * size))
        self._into(box, lines)
        return box

    def _into(self, shape: Any, lines: Sequence[_Line]) -> None:
        frame, item = shape.text_frame, lines[0].item
        left = min(line.x - line.width / 2 for line in lines) - shape.left.pt
        right = shape.left.pt + shape.width.pt - max(line.x + line.width / 2 for line in lines)
        top = min(line.baseline for line in lines) - _ABOVE_BASELINE * item.size - shape.top.pt
        top -= sum(shape.adjustments) * min(shape.width.pt, shape.height.pt) * _CORNER_INSET
        # Equal margins would only make a wider font wrap.
        frame.margin_left, frame.margin_right = Pt(max(left - right, 0)), Pt(max(right - left, 0))
        frame.margin_top, frame.margin_bottom = Pt(top), 0
        frame.word_wrap, frame.auto_size = False, MSO_AUTO_SIZE.NONE
        frame.vertical_anchor = MSO_ANCHOR.TOP
        ordered = sorted(lines, key=lambda line: (round(line.baseline, 1), line.x))
        for rank, (_, row) in enumerate(groupby(ordered, lambda line: round(line.baseline, 1))):
            paragraph = frame.add_paragraph() if rank else frame.paragraphs[0]
            paragraph.alignment = _ALIGNMENTS[item.flush]
            paragraph.line_spacing = Pt(_PITCH * item.size)
            for place, line in enumerate(row):
                run = paragraph.add_run()
                run.text = " " * bool(place) + line.text
                run.font.name, run.font.size = self.font, Pt(item.size)
                run.font.color.rgb = RGBColor(*channels(line.color))
