"""Places for labels on a map, clear of each other and hiding few points. Lengths are in ems."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from treeviz.util.columns import Array

HALF_HEIGHT = 0.58
_CELL = 0.25  # points are counted on a grid this fine


class Spot(NamedTuple):
    x: float
    y: float
    half_width: float
    n_hidden: int = 0


class Labeller:
    def __init__(self, points: Array, width: float, height: float) -> None:
        self._taken: dict[int, list[Spot]] = defaultdict(list)  # by each em of height that it bars
        columns, rows = int(width / _CELL) + 4, int(height / _CELL) + 4
        cells = (points / _CELL).astype(np.intp) + 1
        counts = np.bincount(cells[:, 0] * rows + cells[:, 1], minlength=columns * rows)
        self._running = counts.reshape(columns, rows).cumsum(axis=0).cumsum(axis=1)

    def _hidden(self, x: float, y: float, half_width: float) -> int:
        """With a cell to spare on each side, for a point's own size."""
        left, right = max(int((x - half_width) / _CELL) - 1, 0), int((x + half_width) / _CELL) + 2
        top, bottom = max(int((y - HALF_HEIGHT) / _CELL) - 1, 0), int((y + HALF_HEIGHT) / _CELL) + 2
        upto = self._running.item
        return int(upto(right, bottom) - upto(left, bottom) - upto(right, top) + upto(left, top))

    def place(self, middles: Iterable[tuple[float, float]], half_width: float) -> Spot | None:
        """At the first of those that hide least. None if each would touch another label."""
        best = None
        for x, y in middles:
            hidden = self._hidden(x, y, half_width)
            if (best is None or hidden < best.n_hidden) and self._is_free(x, y, half_width):
                best = Spot(x, y, half_width, hidden)
                if not hidden:
                    break
        if best:
            self.take(best)
        return best

    def take(self, spot: Spot) -> None:
        for level in range(int(spot.y - 2 * HALF_HEIGHT), int(spot.y + 2 * HALF_HEIGHT) + 1):
            self._taken[level].append(spot)

    def _is_free(self, x: float, y: float, half_width: float) -> bool:
        for other_x, other_y, other_half, _ in self._taken[int(y)]:
            if abs(x - other_x) < half_width + other_half and abs(y - other_y) < 2 * HALF_HEIGHT:
                return False
        return True
