"""A map with no units. Its places run from 0 at the bottom left to 1 at the top right."""

from collections.abc import Sequence
from typing import NamedTuple

from treeviz.scene.captions import Key
from treeviz.scene.themes import Theme
from treeviz.util.columns import Array, Coded
from treeviz.views.sheet.parts import Tick


class Scale(NamedTuple):
    name: str
    ticks: Sequence[Tick]


class Area(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float
    color: str
    text: str


class Stroke(NamedTuple):
    """A level or upright line."""

    start: tuple[float, float]
    stop: tuple[float, float]
    text: str = ""


class Map(NamedTuple):
    title: str
    subtitles: Sequence[str]
    across: Scale
    up: Scale
    areas: Sequence[Area]
    cuts: Sequence[Stroke]  # the most important first
    steps: Sequence[Stroke]  # a regression's predictions, over one feature
    points: Array
    point_colors: Coded[str]
    is_on_top: Array  # for each point
    row: tuple[float, float] | None
    legend: Sequence[Key]
    theme: Theme
