"""Thresholds for pictures, with as few digits as keep them true."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from treeviz.analysis.edges import Gaps
from treeviz.model.branches import Comparison, comparisons_for, take_low, ties_go_high
from treeviz.model.cuts import LIGHTGBM_ZERO, boundaries
from treeviz.model.decimals import shortest_between
from treeviz.model.schema import Precision
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded, renumbered
from treeviz.wording.dates import dates_near
from treeviz.wording.numbers import (
    ALL_DIGITS,
    DIGITS,
    digits_down_to,
    exact,
    formatted,
    has_digits,
    short,
    whole_digits,
)
from treeviz.wording.voice import UNICODE_VOICE, NumberFormat, Voice

_SHORT, _TYPED = 5, 10  # digits that are shown whole, for a model and for a hand-made tree
_SHARE_OF_SPREAD = 1 / 500  # the last digit's worth, so that the error is under a thousandth
_MOSTLY = 0.7


class ShownThresholds(NamedTuple):
    text: Coded[str]
    value: Array  # what a reader takes each text to be
    comparison: Array  # the model's own, unless it would be false of a row right on the number


class _Decimals(NamedTuple):
    """A tree's distinct thresholds, cleared of floating-point noise."""

    values: Array
    digits: Array
    codes: Array  # for each node


_decimals: WeakKeyDictionary[TreeData, _Decimals] = WeakKeyDictionary()


def feature_format(tree: TreeData, position: int, voice: Voice) -> NumberFormat | None:
    feature = tree.features[position]
    return None if feature.time_unit else voice.format_for(feature.name, tree.shown_names[position])


def shown_thresholds(
    tree: TreeData, edges: Array, gaps: Gaps | None, voice: Voice = UNICODE_VOICE
) -> ShownThresholds:
    shown = _true_thresholds(tree, edges, gaps, voice.precision)
    return shown._replace(text=in_own_formats(tree, edges, shown.text, shown.value, gaps, voice))


def in_own_formats(
    tree: TreeData, edges: Array, text: Coded[str], value: Array, gaps: Gaps | None, voice: Voice
) -> Coded[str]:
    """Marked as rough where the format hides the gap to a shown row or another threshold."""
    for position in tree.tested if voice.formats else ():
        if format := feature_format(tree, position, voice):
            at = np.flatnonzero(tree.edge_feature[edges] == position)
            own = Coded.distinct(value[at]).map(format)
            words, times = own.array(), Counter(own.values)
            is_rough = own.map(times.__getitem__).array(np.intp) > 1
            for nearest in gaps.take(at) if gaps else ():
                is_rough |= (Coded.distinct(nearest).map(format).array() == words) & (
                    nearest != value[at]
                )
            words[is_rough] = voice.about + words[is_rough]
            text = text.put(at, Coded.of(words))
    return text


def _true_thresholds(
    tree: TreeData, edges: Array, gaps: Gaps | None, precision: int | None
) -> ShownThresholds:
    """Short, but distinct along each path, and true for the rows that are shown."""
    if tree not in _decimals:
        _decimals[tree] = _tree_decimals(tree)
    comparison, threshold = tree.branches.comparison[edges], tree.branches.threshold[edges]
    whole = _decimals[tree]
    used, codes = renumbered(whole.codes[edges], len(whole.values))
    values, digits = whole.values[used], whole.digits[used]
    if precision:
        digits = np.maximum(precision, whole_digits(values))
    texts = np.array(formatted(values, digits), object)
    shown = texts.astype(float)
    while True:
        misleads = _repeats_on_a_path(tree, edges, np.unique(shown, return_inverse=True)[1][codes])
        if gaps is not None:
            misleads |= ~separates(comparison, shown[codes], gaps)
        longer = np.unique(codes[misleads & (shown != values)[codes]])
        if not len(longer):
            break
        digits[longer] += 1
        texts[longer] = formatted(values[longer], digits[longer])
        shown[longer] = texts[longer].astype(float)
    text, value = Coded[str](codes, texts.tolist()), shown[codes]
    # Behind a scaler, the real cut may be a hair off a whole number, which many rows hold.
    other = comparisons_for(take_low(comparison), ~ties_go_high(comparison))
    is_whole = ((shown == values) & (shown == np.rint(shown)) & np.isfinite(shown))[codes]
    turns = is_whole & ((value > tree.edge_cuts[edges]) != ties_go_high(comparison))
    if gaps is None:
        return ShownThresholds(text, value, np.where(turns, other, comparison))

    # A shown row may lie on the short decimal, or between it and the model's real cut.
    is_date = np.array([bool(f.time_unit) for f in tree.features])[tree.edge_feature[edges]]
    misleads = ~separates(comparison, value, gaps)
    turns = (turns | misleads) & separates(other, value, gaps) & ~is_date
    mending = np.flatnonzero((misleads & ~turns) | is_date)
    exact_cuts = boundaries(comparison[mending], threshold[mending], tree.inputs.precision)
    mended = []
    for at, cut in zip(mending.tolist(), exact_cuts.tolist()):
        unit = tree.features[tree.edge_feature[edges[at]]].time_unit
        tries = (
            dates_near(cut, unit, Comparison(comparison[at]).ties_go_high)
            if unit
            else _decimals_near(cut)
        )
        options = list(tries)
        fitting = (
            each for each in options if separates(comparison[at], np.array(each[1]), gaps.take(at))
        )
        words, value[at] = next(fitting, options[-1])
        mended.append(words)
    return ShownThresholds(
        text.put(mending, Coded.of(mended)), value, np.where(turns, other, comparison)
    )


def _decimals_near(cut: float) -> Iterator[tuple[str, float]]:
    texts = (short(cut, digits) for digits in range(DIGITS, ALL_DIGITS))
    return ((text, float(text)) for text in chain(texts, [exact(cut)]))


def _tree_decimals(tree: TreeData) -> _Decimals:
    branches, edges = tree.branches, np.flatnonzero(tree.branches.compares)
    stated = branches.threshold if branches.short_threshold is None else branches.short_threshold
    values, codes = np.unique(stated[edges], return_inverse=True)
    if tree.inputs.hand_made:
        digits = np.where(has_digits(values, _TYPED), _TYPED, DIGITS)
    else:
        values, digits = _without_float32_noise(values, tree)
    digits = np.maximum(digits, whole_digits(values) + 1)  # 2019.5 is not 2020

    feature, finite = tree.edge_feature[edges], np.where(np.isinf(values), np.nan, values)[codes]
    least, most = np.full((2, len(tree.features)), np.nan)
    np.fmin.at(least, feature, finite)
    np.fmax.at(most, feature, finite)
    finest = np.full(len(values), np.nan)
    np.fmin.at(finest, codes, np.where(most > least, most - least, np.nan)[feature])
    digits = np.maximum(digits, digits_down_to(values, finest * _SHARE_OF_SPREAD))
    of_node = np.zeros(tree.n_nodes, np.intp)
    of_node[edges] = codes
    return _Decimals(values, np.minimum(digits, ALL_DIGITS - 2), of_node)


def _without_float32_noise(values: Array, tree: TreeData) -> tuple[Array, Array]:
    """Halfway between 119.92 and 119.96 as float32 is 119.93999863, and means 119.94."""
    values = np.where(np.abs(values) <= LIGHTGBM_ZERO, 0, values)
    size = np.where(np.isinf(values), 0, np.abs(values))
    noise = size * np.finfo(np.float32).eps * (tree.branches.short_threshold is None)
    decimals = shortest_between(values - noise, values + noise, values)[0]
    # Many a float32 has six or seven digits by chance. Those count if most of the tree's do.
    is_half = has_digits(2 * decimals, 7) & has_digits(decimals, 8) & ~has_digits(decimals, 7)
    is_half |= has_digits(2 * decimals, 6) & has_digits(decimals, 7)
    is_half &= not ties_go_high(tree.branches.comparison).any()  # XGBoost cuts at values
    is_typed = has_digits(decimals, _SHORT + 1) | is_half
    is_typed &= is_typed.sum() >= _MOSTLY * len(values)
    is_short = is_typed | has_digits(decimals, _SHORT)
    takes_decimal = is_short | (tree.inputs.precision is Precision.FLOAT32)
    return np.where(takes_decimal, decimals, values), np.where(is_short, _TYPED, DIGITS)


def separates(comparison: Array, shown: Array, gaps: Gaps) -> Array:
    below, above = gaps
    apart: Array = np.where(
        ties_go_high(comparison),
        (below < shown) & (shown <= above),
        (below <= shown) & (shown < above),
    )
    return apart


def _repeats_on_a_path(tree: TreeData, edges: Array, look: Array) -> Array:
    """Edges whose rounded threshold has the `look` of another for their feature, on one path."""
    splits, threshold = tree.shape.parent[edges], tree.branches.threshold[edges]
    group = look * len(tree.features) + tree.feature[splits]
    # With no two keys alike, the quick sort keeps the edges of a group in their order.
    order = np.argsort(group * len(edges) + np.arange(len(edges)))
    upper, lower = order[:-1], order[1:]
    alike = np.flatnonzero(group[upper] == group[lower])
    upper, lower = upper[alike], lower[alike]
    clash = (threshold[upper] != threshold[lower]) & (splits[lower] < tree.shape.end[splits[upper]])
    repeats = np.zeros(len(edges), bool)
    repeats[upper[clash]] = repeats[lower[clash]] = True
    return repeats
