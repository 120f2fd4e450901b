"""The room that a picture may take. Lengths are in points."""

from typing import NamedTuple


class Page(NamedTuple):
    """A fixed canvas, which the picture is fitted to."""

    width: float
    height: float
    largest_text: float = 18.0  # so that a stump does not fill a slide with one word


class CanvasLimit(NamedTuple):
    """The most that a canvas may grow to. A larger picture shows less, and gives `reason`."""

    area: float
    side: float
    reason: str

    def allows(self, width: float, height: float) -> bool:
        return width * height <= self.area and max(width, height) <= self.side
