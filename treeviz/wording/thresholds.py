"""Thresholds with as few digits as keep them true."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from treeviz.analysis.edges import Gaps
from treeviz.model.branches import ties_go_high
from treeviz.model.cuts import LIGHTGBM_ZERO, boundaries
from treeviz.model.schema import Precision
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded
from treeviz.wording.numbers import (
    ALL_DIGITS,
    DIGITS,
    TYPED_DIGITS,
    exact,
    formatted,
    short,
    whole_digits,
)


class ShownThresholds(NamedTuple):
    text: Coded[str]
    value: Array  # what a reader takes each text to be


def shown_thresholds(tree: TreeData, edges: Array, gaps: Gaps | None) -> ShownThresholds:
    """For pictures: short, but distinct along each path, and true for the rows that are shown."""
    comparison, threshold = tree.branches.comparison[edges], tree.branches.threshold[edges]
    values, codes = np.unique(threshold, return_inverse=True)
    values[np.abs(values) <= LIGHTGBM_ZERO] = 0
    digits = np.maximum(DIGITS, whole_digits(values) + 1)  # 2019.5 is not 2020
    if tree.inputs.hand_made:
        typed = np.array(formatted(values, TYPED_DIGITS), float) == values
        digits[typed] = np.maximum(digits[typed], TYPED_DIGITS)
    texts = np.array(formatted(values, digits), object)
    shown = texts.astype(float)
    while True:
        misleads = _repeats_on_a_path(tree, edges, threshold, shown[codes])
        if gaps is not None:
            misleads |= ~_separates(comparison, shown[codes], gaps)
        longer = np.unique(codes[misleads & (digits[codes] < ALL_DIGITS)])
        if not len(longer):
            break
        digits[longer] += 1
        texts[longer] = formatted(values[longer], digits[longer])
        shown[longer] = texts[longer].astype(float)
    text, value = Coded[str](codes, texts.tolist()), shown[codes]
    if gaps is not None:  # only rounding to float32 can have put a value on the other side
        wrong = np.flatnonzero(~_separates(comparison, value, gaps))
        exact_cuts = boundaries(comparison[wrong], threshold[wrong], tree.inputs.precision)
        mended = [
            _shortest_in_gap(cut, comparison[at], gaps.take(at))
            for at, cut in zip(wrong.tolist(), exact_cuts.tolist())
        ]
        text, value[wrong] = text.put(wrong, Coded.of(mended)), np.array(mended, float)
    return ShownThresholds(text, value)


def cut_texts(tree: TreeData, edges: Array, texts: Iterable[str]) -> Callable[[float], str]:
    """From the exact cuts that predicates hold, to the texts given for the same edges."""
    known = dict(zip(_boundaries(tree, edges).tolist(), texts))
    return lambda cut: known.get(cut) or exact(cut)


def exact_cut_texts(tree: TreeData, edges: Array) -> Callable[[float], str]:
    """For rules. A float32 model's short decimal stays: the model cannot tell them apart."""
    cuts = _boundaries(tree, edges)
    if tree.inputs.precision is Precision.FLOAT32:
        with np.errstate(over="ignore"):
            typed = np.array(formatted(cuts, TYPED_DIGITS), float)
            same = (typed.astype(np.float32) == cuts.astype(np.float32)) & (np.abs(typed) < 1e7)
        cuts = np.where(same, typed, cuts)
    cuts = np.where(np.abs(cuts) <= LIGHTGBM_ZERO, 0, cuts)
    return cut_texts(tree, edges, Coded.distinct(cuts).map(exact).tolist())


def _boundaries(tree: TreeData, edges: Array) -> Array:
    branches = tree.branches
    return boundaries(branches.comparison[edges], branches.threshold[edges], tree.inputs.precision)


def _shortest_in_gap(cut: float, comparison: Array, gap: Gaps) -> str:
    texts = (short(cut, digits) for digits in range(DIGITS, ALL_DIGITS))
    return next((t for t in texts if _separates(comparison, np.array(float(t)), gap)), exact(cut))


def _separates(comparison: Array, shown: Array, gaps: Gaps) -> Array:
    below, above = gaps
    apart: Array = np.where(
        ties_go_high(comparison),
        (below < shown) & (shown <= above),
        (below <= shown) & (shown < above),
    )
    return apart


def _repeats_on_a_path(tree: TreeData, edges: Array, threshold: Array, shown: Array) -> Array:
    """Edges whose rounded threshold looks like another for their feature, on the same path."""
    splits = tree.shape.parent[edges]
    order = np.argsort(shown, kind="stable")
    order = order[np.argsort(tree.feature[splits[order]].astype(np.int32), kind="stable")]
    upper, lower = order[:-1], order[1:]
    clash = (
        (shown[upper] == shown[lower])
        & (threshold[upper] != threshold[lower])
        & (tree.feature[splits[upper]] == tree.feature[splits[lower]])
        & (splits[lower] < tree.shape.end[splits[upper]])
    )
    repeats = np.zeros(len(edges), bool)
    repeats[upper[clash]] = repeats[lower[clash]] = True
    return repeats
