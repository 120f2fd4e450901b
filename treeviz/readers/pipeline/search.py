"""Finding the raw value at which a pipeline's steps cross a threshold.

Take a scaler `(x - 30) / 7` and a cut of 0.5. Inverting gives 33.5, but the scaler rounds, so the
float just above 33.5 may come out as 0.5 too and belong on the low side. The search finds that
last float by trying values, and so is exact for any step that never decreases.

Floats sort as their bits do when those are read as integers, called ranks here. With 4 parts to a
round, and ranks from 0 to 64 of which those up to 37 are low, it goes:

    range 0 to 64     tries 16, 32, 48     keeps 32 to 48
    range 32 to 48    tries 36, 40, 44     keeps 36 to 40
    range 36 to 40    tries 37, 38, 39     keeps 37 to 38, so the answer is 37

The real range has about 2^63 ranks, and a round tries thousands, so a few rounds are enough.
"""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from treeviz.util.columns import Array

# The first of these that the steps take bounds the search; a power transform overflows early.
_SEARCH_LIMITS = (1e37, 1e18, 1e9, 1e6, *(10.0**power for power in range(4, -13, -1)))
_NARROW = 1e6  # under this bound, real values may lie outside the search
_PROBES = 4096  # values sent through the steps in one round
_RANKS: dict[type, type] = {np.float64: np.int64, np.float32: np.int32}


def last_at_most(forward: Callable[[Array], Array], cuts: Array, kind: type = np.float64) -> Array:
    """For each cut, the largest float that the rising function `forward` keeps at or under it.

    `forward` is given values for the cuts in turn, so it may treat each cut's in its own way.
    """

    def floats(ranks: Array) -> Array:
        values: Array = np.abs(ranks).astype(_RANKS[kind]).view(kind)
        return np.where(ranks < 0, -values, values)

    (bottom, least), (top, most) = (
        _end(forward, np.full(len(cuts), sign, kind)) for sign in (-1, 1)
    )
    is_outside = (np.abs(cuts) < _SEARCH_LIMITS[1]) & ((most <= cuts) | (least > cuts))
    if is_outside.any() and floats(np.array([min(bottom, top)]))[0] < _NARROW:
        raise ValueError("the steps overflow before they reach the cut")
    low, high = np.full(len(cuts), -bottom), np.full(len(cuts), top)
    parts, each = max(8, _PROBES // len(cuts)), np.arange(len(cuts))
    while (low + 1 < high).any():
        # Each end is divided first, since their difference may overflow.
        stride = np.maximum(high // parts - low // parts - 1, 1)
        ranks = np.minimum(low + stride * np.arange(parts + 1)[:, None], high)
        ranks[-1] = high
        tried = ranks[1:-1]
        is_low = forward(floats(tried).ravel()).reshape(tried.shape) <= cuts
        n_low = np.logical_and.accumulate(is_low & (tried < high)).sum(axis=0)
        low, high = ranks[n_low, each], ranks[n_low + 1, each]
    return np.where(
        most <= cuts, np.inf, np.where(least > cuts, -np.inf, floats(low).astype(float))
    )


def _end(forward: Callable[[Array], Array], signs: Array) -> tuple[np.int64, Array]:
    """The size, as a rank, of the furthest value that the steps take, and what they make of it."""
    for limit in _SEARCH_LIMITS:
        size: Array = np.array([limit], signs.dtype)
        with suppress(ValueError):
            results = forward(signs * size).astype(float)
            if not np.isnan(results).any():
                return np.int64(size.view(_RANKS[size.dtype.type])[0]), results
    raise ValueError("the steps take no number")
