"""What a sheet paints, gathered by kind so that its Scene has few items. Lengths are in ems."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from treeviz.scene.scene import (
    BASELINE,
    Dots,
    Flush,
    Item,
    Paint,
    Paths,
    Rectangles,
    TextRole,
    Texts,
    filled,
)
from treeviz.util.columns import Coded

_DOT = 0.3


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    color: str


class Spot(NamedTuple):
    x: float
    y: float
    color: str


class Line(NamedTuple):
    x: float  # of its middle
    y: float
    width: float
    text: str
    color: str


class Marks:
    def __init__(self) -> None:
        self.under: list[Box] = []
        self.bars: list[Box] = []
        self.pointed: dict[str, list[list[tuple[float, float]]]] = {}  # outlines, by colour
        self.dots: list[Spot] = []
        self.words: dict[Flush, list[Line]] = {}

    def items(self, em: float) -> Iterator[Item]:
        for boxes in filter(None, (self.under, self.bars)):
            *columns, colors = zip(*boxes)
            x, y, width, height = np.array(columns) * em
            yield Rectangles(x, y, width, height, filled(Coded.of(colors)))
        for color, outlines in self.pointed.items():
            yield Paths(np.array(outlines) * em, Paint(color))
        if self.dots:
            *columns, colors = zip(*self.dots)
            x, y = np.array(columns) * em
            yield Dots(x, y, _DOT * em, filled(Coded.of(colors)))
        for flush, lines in self.words.items():
            *columns, texts, colors = zip(*lines)
            x, y, width = np.array(columns) * em
            yield Texts(
                Coded.of(texts),
                Coded.of(colors),
                x,
                y + BASELINE * em,
                width,
                em,
                TextRole.BODY,
                flush=flush,
            )
