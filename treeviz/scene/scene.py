"""A flat list of things to paint, in order.

Lengths are in points. The origin is at the top left, and y runs downwards. Each item is a batch of
like shapes, held as columns; those within one batch may be painted in any order.
"""

from collections.abc import Callable, Sequence
from enum import Enum, IntEnum, auto
from typing import NamedTuple, TypeAlias

from treeviz.scene.outlines import Outline
from treeviz.util.columns import Array, Coded

BASELINE = 0.35  # ems from the middle of a line of text down to its baseline


class Paint(NamedTuple):
    fill: str | None = None
    stroke: str | None = None
    width: float = 0  # of the stroke, which has butt ends and mitred joins
    dashes: tuple[float, ...] = ()  # lengths on and off, in stroke widths


class Paths(NamedTuple):
    """Straight-sided paths with the same number of points each. One that is filled is closed."""

    points: Array  # for each path and point, x and y
    paint: Paint
    starts: tuple[int, ...] = (0,)  # the points at which the pen is put down afresh
    caps_line: float = 0  # the width of a line that ends at the first point, if one does
    joins: Array | None = None  # for each path, the groups that it leads from and to
    group: None = None


class Rectangles(NamedTuple):
    x: Array
    y: Array
    width: Array
    height: Array
    paint: Coded[Paint]
    group: Array | None = None
    outline: Outline = Outline.SQUARE


class Dots(NamedTuple):
    x: Array  # of the centre
    y: Array
    radius: float
    paint: Coded[Paint]
    group: Array | None = None


class TextRole(Enum):
    HEADING = auto()  # it names its group
    BODY = auto()
    MARK = auto()  # it belongs to a chart in its group
    LABEL = auto()  # it stands apart from the rest of its group
    CAPTION = auto()


class Flush(IntEnum):
    """Which end of a line must stay where it is, if the painter's font has other widths."""

    LEFT = -1
    NEITHER = 0
    RIGHT = 1


class Texts(NamedTuple):
    """Single lines of one size."""

    text: Coded[str]
    color: Coded[str]
    x: Array  # of the line's middle
    baseline: Array
    width: Array  # as it was measured
    size: float
    role: TextRole
    group: Array | None = None
    flush: Flush = Flush.NEITHER

    @property
    def anchor(self) -> Array:
        """The x of each line's flush end, or of its middle."""
        anchor: Array = self.x + int(self.flush) * self.width / 2
        return anchor


Item: TypeAlias = Paths | Rectangles | Dots | Texts


class Groups(NamedTuple):
    """What shapes belong together. An item's `group` column holds positions in these."""

    centres: Array
    names: Callable[[], Sequence[str]]
    tooltips: Callable[[], Sequence[str]]


class Scene(NamedTuple):
    """Groups never overlap, so a run of items that have groups may be painted group by group."""

    width: float
    height: float
    background: str
    font_size: float  # of most of the text; it also sets the size of corners and teeth
    title: str
    description: str
    items: Sequence[Item]
    groups: Groups


def filled(colors: Coded[str]) -> Coded[Paint]:
    return colors.merged().map(Paint)
