"""The room that a picture may take. Lengths are in points."""

import math
from typing import NamedTuple

_SMALL_SIDE, _SLIDE_WIDTH, LONGEST_SIDE = 5 * 72, 10 * 72, 200 * 72


class Page(NamedTuple):
    """A fixed canvas, which the picture is fitted to. An endless side ends with the picture."""

    width: float
    height: float
    largest_text: float = 18.0  # so that a stump does not fill a slide with one word
    part_of: "Page | None" = None  # a larger page, whose reader this one has

    @property
    def least_text(self) -> float:
        """Rather than go under this, a picture shows less. A small figure is read from close by."""
        whole = self.part_of or self
        return 6.0 if min(whole.width, whole.height) < _SMALL_SIDE else 8.0

    @property
    def easy_text(self) -> float:
        """Rather than go under this, a picture sheds its details. A slide is read from afar."""
        width, height, *_ = self.part_of or self
        return 11.0 if _SLIDE_WIDTH <= width < math.inf and _SMALL_SIDE <= height < width else 8.0

    @property
    def is_narrow(self) -> bool:
        return self.width < _SMALL_SIDE

    @property
    def is_open(self) -> bool:
        return math.isinf(self.width + self.height)

    @property
    def bounds(self) -> tuple[float, float]:
        return min(self.width, LONGEST_SIDE), min(self.height, LONGEST_SIDE)

    def __str__(self) -> str:
        return " x ".join(f"{side / 72:.3g}" for side in self.bounds) + " inches"


class CanvasLimit(NamedTuple):
    """The most that a canvas may grow to. A larger picture shows less, and gives `reason`."""

    area: float
    side: float
    reason: str

    def allows(self, width: float, height: float) -> bool:
        return width * height <= self.area and max(width, height) <= self.side
