"""The shortest comparison that a model cannot tell from its own."""

from typing import NamedTuple

import numpy as np

from treeviz.model.branches import comparisons_for, take_low, ties_go_high
from treeviz.model.cuts import LIGHTGBM_ZERO, last_as_float32
from treeviz.model.schema import Precision
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array

_MOST_PLACES = 22  # larger powers of ten are not exact as floats
# A decimal this many times coarser than its window is no coincidence, alone or in company.
_SURE_ALONE, _SURE_TOGETHER, _COMPANY = 500, 8, 3


class Window(NamedTuple):
    """Around each cut, the values that the model treats as it does those right beside the cut."""

    low: Array
    high: Array


def window_around(cut: Array, precision: Precision) -> Window:
    with np.errstate(over="ignore", invalid="ignore"):
        if precision is Precision.FLOAT32:
            last_low = cut.astype(np.float32)
            before = np.nextafter(last_low, np.float32(-np.inf)).astype(float)
            first_high = np.nextafter(last_low, np.float32(np.inf)).astype(float)
            return Window(
                np.nextafter(last_as_float32(before), np.inf), last_as_float32(first_high)
            )
        noise = 2 * np.spacing(np.abs(cut))
        if precision is Precision.LIGHTGBM:
            noise = np.where(np.abs(cut) <= 2 * LIGHTGBM_ZERO, 2 * LIGHTGBM_ZERO, noise)
        return Window(cut - noise, cut + noise)


def shortest_between(low: Array, high: Array, otherwise: Array) -> tuple[Array, Array]:
    """The decimal with the fewest digits in each range, and the value of its last digit."""
    found, step = np.array(otherwise, float), np.zeros(len(otherwise))
    with np.errstate(all="ignore"):
        middle = low / 2 + high / 2
        # The finest place that is coarser than the range holds at most one decimal in it.
        # Decimals just outside the range round into it, which matters if it is a few floats wide.
        coarse = np.ceil(np.log10(high - low + 2 * np.spacing(np.abs(middle))))
        for place in (coarse - 1, coarse):
            scale = 10.0 ** np.abs(place)
            rounded = np.where(
                place < 0, np.rint(middle * scale) / scale, np.rint(middle / scale) * scale
            )
            fits = (low <= rounded) & (rounded <= high) & (np.abs(place) <= _MOST_PLACES)
            found[fits], step[fits] = rounded[fits], 10.0 ** place[fits]
        for _ in range(3):  # count its trailing zeros, as far as matters
            ratio = found / (step * 10)
            step = np.where(np.abs(ratio - np.rint(ratio)) < 1e-4, step * 10, step)
    is_zero = (low <= 0) & (high >= 0)
    return np.where(is_zero, 0, found), np.where(is_zero, np.inf, step)


def is_no_accident(cut: Array, window: Window, feature: Array, company: int = _COMPANY) -> Array:
    """Whether a decimal just above each cut is too short to be there by chance."""
    decimal, step = shortest_between(np.nextafter(cut, np.inf), window.high, cut)
    with np.errstate(all="ignore"):
        coarseness = np.where(decimal > cut, step / (window.high - cut), 0)
    first_of_cut = np.unique(np.column_stack([feature, cut]), axis=0, return_index=True)[1]
    n_cuts = np.bincount(feature[first_of_cut])[feature]
    n_long = np.bincount(feature, (coarseness < _SURE_TOGETHER) & np.isfinite(cut))[feature]
    sure: Array = (coarseness >= _SURE_ALONE) | ((n_long == 0) & (n_cuts >= company))
    return sure


def short_decimals(cut: Array, window: Window, is_a_value: Array, is_sure: Array) -> Array:
    """Where `is_a_value`, as in XGBoost, a training value lies just above the cut.

    A decimal above such a cut is right if it is that very value, and may be wrong if it is only
    near it. So it is used only where `is_sure`, and otherwise one below the cut is.
    """
    first_high = np.nextafter(cut, np.inf)
    low = np.where(is_a_value & is_sure, first_high, window.low)
    high = np.where(is_a_value & ~is_sure, first_high, window.high)
    return shortest_between(low, high, cut)[0]


def short_limits(tree: TreeData, edges: Array) -> tuple[Array, Array]:
    """For each edge, a comparison and a threshold that send every real value as the model does."""
    branches, precision = tree.branches, tree.inputs.precision
    comparison, threshold = branches.comparison[edges], branches.threshold[edges]
    if branches.short_comparison is not None and branches.short_threshold is not None:
        return branches.short_comparison[edges], branches.short_threshold[edges]
    if tree.inputs.hand_made or not len(edges):
        return comparison, threshold
    cut, is_a_value = tree.edge_cuts[edges], ties_go_high(comparison)
    window, is_sure = window_around(cut, precision), is_a_value
    if precision is Precision.FLOAT32 and is_a_value.any():
        # Rules say that values are compared as float32, so a chance decimal does no harm here.
        is_sure = is_no_accident(cut, window, tree.edge_feature[edges], company=1)
    decimal = np.where(
        np.isinf(threshold), threshold, short_decimals(cut, window, is_a_value, is_sure)
    )
    return comparisons_for(take_low(comparison), decimal > cut), decimal
