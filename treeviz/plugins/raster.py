"""How large and how sharp an image may be, so that viewers can still open it."""

from typing import NamedTuple

from treeviz.scene.canvas import CanvasLimit
from treeviz.util.errors import OutputError
from treeviz.util.limits import MAX_PIXELS, MAX_PIXELS_A_SIDE

_DPI, _LEAST_DPI = 150.0, 96.0
_REASON = "to keep the image small enough to open (SVG, PDF and HTML show all)"


class PixelBudget(NamedTuple):
    """Give `limit` as a Job's `room`, and then ask for the dpi of the picture that results."""

    asked_dpi: float | None
    longest_side: int = MAX_PIXELS_A_SIDE

    @property
    def limit(self) -> CanvasLimit:
        return self._limit_at(self.asked_dpi or _LEAST_DPI)

    def dpi_for(self, width: float, height: float) -> float:
        for dpi in [self.asked_dpi] if self.asked_dpi else [_DPI, _LEAST_DPI]:
            if self._limit_at(dpi).allows(width, height):
                return dpi
        raise OutputError(
            f"the image would pass the limit of {MAX_PIXELS:,} pixels or {self.longest_side:,} "
            "a side; lower dpi, or write SVG, PDF, HTML or text"
        )

    def _limit_at(self, dpi: float) -> CanvasLimit:
        # Each side is rounded up to whole pixels, which can add a row and a column.
        pixel, pixels = 72 / dpi, MAX_PIXELS - 2 * self.longest_side
        return CanvasLimit(pixels * pixel**2, (self.longest_side - 1) * pixel, _REASON)
