"""Cuts on an encoded column, in the units of the raw one."""

from typing import NamedTuple

import numpy as np

from treeviz.model.cuts import last_as_float32
from treeviz.model.decimals import Window, is_no_accident, short_decimals, window_around
from treeviz.model.schema import Precision
from treeviz.readers.pipeline.search import last_at_most
from treeviz.readers.pipeline.stages import Stage
from treeviz.util.columns import Array


class RawCuts(NamedTuple):
    cut: Array  # the last float64 on the low side
    float32_cut: Array  # the same for a float32 column, which the steps work on in float32
    short: Array  # the shortest decimal that the model cannot tell from the cut
    short_goes_high: Array


def raw_cuts(
    forward: Stage, cuts: Array, window: Window, thresholds: Array, is_a_value: Array
) -> RawCuts:
    """Where `is_a_value`, the threshold is some training value after the steps."""
    limits = np.concatenate([cuts, np.nextafter(window.low, -np.inf), window.high])
    cut, low, high = last_at_most(forward, limits).reshape(3, -1)
    # Bins and quantiles have flat stretches, whose width is real and not rounding.
    above, low = np.nextafter(cut, np.inf), np.nextafter(low, np.inf)
    raw = Window(
        np.where(_is_flat(forward, low, cut), cut, np.minimum(low, cut)),
        np.where(_is_flat(forward, above, high), above, np.maximum(high, above)),
    )
    last_low = last_at_most(forward, cuts, np.float32)
    float32_cut, one_feature = last_as_float32(last_low), np.zeros(len(cuts), np.intp)
    is_sure, basis = is_no_accident(cut, raw, one_feature), cut
    if is_a_value.any() and not is_sure.all() and _came_from_float32(forward, last_low, thresholds):
        raw = window_around(float32_cut, Precision.FLOAT32)
        is_sure = is_no_accident(float32_cut, raw, one_feature, company=1)
        basis = np.where(is_sure, float32_cut, np.minimum(float32_cut, cut))
        raw = Window(np.minimum(raw.low, basis - (raw.high - raw.low) / 2), raw.high)
    short = short_decimals(basis, raw, is_a_value, is_sure)
    return RawCuts(cut, float32_cut, short, short > basis)


def _came_from_float32(forward: Stage, last_low: Array, thresholds: Array) -> bool:
    """Whether each threshold is exactly what the steps make of some float32."""
    finite = np.isfinite(last_low)
    first_high = np.nextafter(last_low[finite].astype(np.float32), np.float32(np.inf))
    return bool(
        finite.any() and (forward(first_high).astype(np.float32) == thresholds[finite]).all()
    )


def _is_flat(forward: Stage, start: Array, stop: Array) -> Array:
    finite = np.isfinite(start) & np.isfinite(stop)
    ends = forward(np.where(finite, [start, stop], 1).ravel()).reshape(2, -1)
    flat: Array = ~finite | (ends[0] == ends[1])
    return flat
