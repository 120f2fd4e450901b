"""Each library's comparison, with its rounding, restated as an exact test of a float64."""

import math

import numpy as np

from treeviz.model.branches import Comparison, ties_go_high
from treeviz.model.schema import Precision
from treeviz.util.columns import Array

LIGHTGBM_ZERO = float(np.float32(1e-35))  # LightGBM reads magnitudes up to this as zero


def cuts(comparison: Array, threshold: Array, precision: Precision) -> Array:
    """The largest float64 that falls on the low side of each comparison."""
    with np.errstate(over="ignore", invalid="ignore"):
        cut = np.where(ties_go_high(comparison), np.nextafter(threshold, -np.inf), threshold)
        if precision is Precision.FLOAT32:
            return last_as_float32(cut)
    if precision is Precision.LIGHTGBM:
        edge = np.where(cut >= 0, LIGHTGBM_ZERO, np.nextafter(-LIGHTGBM_ZERO, -1))
        return np.where(np.abs(cut) <= LIGHTGBM_ZERO, edge, cut)
    return cut


def read_as(number: float, precision: Precision) -> tuple[float, float]:
    """The least and the most float64 that a model takes for this number."""
    sides = np.array([Comparison.BELOW, Comparison.AT_MOST])
    under, top = cuts(sides, np.full(2, number), precision).tolist()
    return math.nextafter(under, math.inf), top


def last_as_float32(cut: Array) -> Array:
    """The largest float64 that is at most `cut` once rounded to float32."""
    nearest = cut.astype(np.float32)
    low = np.where(nearest > cut, np.nextafter(nearest, np.float32(-np.inf)), nearest)
    middle = (low.astype(np.float64) + np.nextafter(low, np.float32(np.inf))) / 2
    edge = np.where(middle.astype(np.float32) <= low, middle, np.nextafter(middle, -np.inf))
    return np.where(np.isfinite(middle), edge, low)


def boundaries(comparison: Array, threshold: Array, precision: Precision) -> Array:
    """The thresholds for which the comparisons, made in float64, are the model's own."""
    cut = cuts(comparison, threshold, precision)
    with np.errstate(over="ignore"):
        exact = np.where(ties_go_high(comparison), np.nextafter(cut, np.inf), cut)
    return np.where(np.isinf(threshold), threshold, exact)
