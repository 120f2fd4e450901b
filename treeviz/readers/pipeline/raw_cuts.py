"""Cuts on an encoded column, in the units of the raw one."""

from typing import NamedTuple

import numpy as np

from treeviz.model.cuts import last_as_float32
from treeviz.model.decimals import Window, is_no_accident, short_decimals, window_around
from treeviz.model.schema import Precision
from treeviz.readers.pipeline.search import last_at_most
from treeviz.readers.pipeline.stages import Stage
from treeviz.util.columns import Array

_UP = np.float32(np.inf)


class RawCuts(NamedTuple):
    cut: Array  # the last float64 on the low side
    float32_cut: Array  # the same for a float32 column, which the steps work on in float32
    short: Array  # the shortest decimal that the model cannot tell from the cut
    short_goes_high: Array


def raw_cuts(
    forward: Stage,
    cuts: Array,
    window: Window,
    thresholds: Array,
    is_a_value: Array,
    feature: Array,
) -> RawCuts:
    """Where `is_a_value`, the threshold is some training value after the steps.

    `feature` numbers each cut's column, and `forward` takes values for the cuts in turn.
    """
    limits = np.concatenate([cuts, np.nextafter(window.low, -np.inf), window.high])
    cut, low, high = last_at_most(forward, limits).reshape(3, -1)
    # Bins and quantiles have flat stretches, whose width is real and not rounding.
    above, low = np.nextafter(cut, np.inf), np.nextafter(low, np.inf)
    raw = Window(
        np.where(_is_flat(forward, low, cut), cut, np.minimum(low, cut)),
        np.where(_is_flat(forward, above, high), above, np.maximum(high, above)),
    )
    last_low = last_at_most(forward, cuts, np.float32)
    float32_cut = last_as_float32(last_low)
    is_sure, basis = is_no_accident(cut, raw, feature), cut

    def anywhere(holds: Array) -> Array:
        """For each cut, whether this holds for some cut of its feature."""
        return np.bincount(feature, holds)[feature] > 0

    narrow = anywhere(is_a_value) & anywhere(~is_sure)
    if narrow.any():
        # Such a feature came from float32 if each threshold is just what the steps make of one.
        finite = np.isfinite(last_low)
        first_high = np.nextafter(np.where(finite, last_low, 1).astype(np.float32), _UP)
        differs = forward(first_high).astype(np.float32) != thresholds
        narrow &= anywhere(finite) & ~anywhere(finite & differs)
        around = window_around(float32_cut, Precision.FLOAT32)
        is_sure = np.where(narrow, is_no_accident(float32_cut, around, feature, company=1), is_sure)
        basis = np.where(narrow, np.where(is_sure, float32_cut, np.minimum(float32_cut, cut)), cut)
        wider = np.minimum(around.low, basis - (around.high - around.low) / 2)
        raw = Window(np.where(narrow, wider, raw.low), np.where(narrow, around.high, raw.high))
    short = short_decimals(basis, raw, is_a_value, is_sure)
    return RawCuts(cut, float32_cut, short, short > basis)


def _is_flat(forward: Stage, start: Array, stop: Array) -> Array:
    finite = np.isfinite(start) & np.isfinite(stop)
    ends = forward(np.where(finite, [start, stop], 1).ravel()).reshape(2, -1)
    flat: Array = ~finite | (ends[0] == ends[1])
    return flat
