"""A sheet's words and marks, with no units. A plot runs from 0 at its left to 1 at its right."""

from collections.abc import Sequence
from typing import NamedTuple

from treeviz.scene.captions import Key
from treeviz.scene.themes import Theme


class Words(NamedTuple):
    text: str = ""
    ink: str | None = None  # None for the theme's own
    phrases: Sequence[str] = ()  # in place of `text`: long, and best broken only between these


class Bar(NamedTuple):
    start: float
    stop: float
    color: str
    height: float | None = None  # given, it stands on the floor and has this share of the room
    is_pointed: bool = False  # at `stop`


class Plot(NamedTuple):
    bars: Sequence[Bar] = ()
    dot: float | None = None
    thread: float | None = None  # a thin line here leads on to the next row
    has_floor: bool = False
    words: str = ""  # in place of marks
    whisker: tuple[float, float] | None = None
    gauge: float | None = None  # a line over the bars, through the whole row


class Tick(NamedTuple):
    at: float
    text: str


class GridColumn(NamedTuple):
    heading: str = ""
    flush_right: bool = False
    plot_width: float = 0  # in ems, when room is no object; 0 for a column of words
    ticks: Sequence[Tick] = ()  # the most wanted first
    is_optional: bool = False  # it goes before the rest is squeezed


class Row(NamedTuple):
    cells: Sequence[Words | Plot]
    is_total: bool = False


class Grid(NamedTuple):
    columns: Sequence[GridColumn]
    rows: Sequence[Row]


class Sheet(NamedTuple):
    title: str
    subtitles: Sequence[str]
    grids: Sequence[Grid]
    legend: Sequence[Key]
    theme: Theme
