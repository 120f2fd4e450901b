"""Each library's comparison, restated as one exact float64 test: `value <= cut`."""

import numpy as np

from treeviz.model.parts import LT, Precision
from treeviz.util.columns import Array

LIGHTGBM_ZERO = float(np.float32(1e-35))  # LightGBM reads magnitudes up to this as zero


def cuts(op: Array, threshold: Array, precision: Precision) -> Array:
    """The largest float64 that falls on the low side of each comparison."""
    with np.errstate(over="ignore", invalid="ignore"):
        cut = np.where(op >= LT, np.nextafter(threshold, -np.inf), threshold)
        if precision == "float32":
            return _before_rounding(cut)
    if precision == "lightgbm":
        edge = np.where(cut >= 0, LIGHTGBM_ZERO, np.nextafter(-LIGHTGBM_ZERO, -1))
        return np.where(np.abs(cut) <= LIGHTGBM_ZERO, edge, cut)
    return cut


def _before_rounding(cut: Array) -> Array:
    """The largest float64 that is at most `cut` once rounded to float32."""
    nearest = cut.astype(np.float32)
    low = np.where(nearest > cut, np.nextafter(nearest, np.float32(-np.inf)), nearest)
    middle = (low.astype(np.float64) + np.nextafter(low, np.float32(np.inf))) / 2
    edge = np.where(middle.astype(np.float32) <= low, middle, np.nextafter(middle, -np.inf))
    return np.where(np.isfinite(middle), edge, low)


def boundary(op: Array, threshold: Array, precision: Precision) -> Array:
    """The float64 for which the comparison, read literally, is the model's own."""
    cut = cuts(op, threshold, precision)
    return np.where(op >= LT, np.nextafter(cut, np.inf), cut)
