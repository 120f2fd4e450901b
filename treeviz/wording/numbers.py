"""Numbers as people read them: short, but never so short that they mislead."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from treeviz.model.cuts import LIGHTGBM_ZERO, boundary
from treeviz.model.parts import LT, Precision
from treeviz.util.columns import Array, Coded

if TYPE_CHECKING:
    from treeviz.model.tree import Tree

DIGITS = 4
_ALL_DIGITS = 17
_TYPED_DIGITS = 6  # a float32 keeps any decimal this short


def _whole_digits(values: Array) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        whole = np.floor(np.log10(np.abs(values) + 0.5)) + 1
    return np.where(whole <= 15, whole, 0).astype(np.intp)


def formatted(values: Array, digits: Array | int = DIGITS, signed: bool = False) -> list[str]:
    """Significant digits, but the whole part is never rounded away."""
    arguments = np.empty((len(values), 2), object)
    arguments[:, 0], arguments[:, 1] = np.maximum(digits, _whole_digits(values)), values + 0.0
    template = "%+.*g\n" if signed else "%.*g\n"
    return (template * len(values) % tuple(arguments.ravel().tolist())).split("\n")[:-1]


def short(value: float, digits: int = DIGITS, signed: bool = False) -> str:
    return formatted(np.array([value], float), digits, signed)[0]


def exact(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def percents(shares: Array) -> Array:
    """Whole percentages that say 0 or 100 only when they mean it."""
    rounded = np.clip(np.rint(np.nan_to_num(shares) * 100), 1, 99)
    return np.where(shares >= 1 - 1e-12, 100, np.where(shares > 0, rounded, 0)).astype(np.intp)


def exact_thresholds(op: Array, threshold: Array, precision: Precision) -> list[float]:
    """For rules. A float32 model's short decimal stays: the model cannot tell them apart."""
    edges = boundary(op, threshold, precision)
    if precision == "float32":
        with np.errstate(over="ignore"):
            typed = np.array(formatted(edges, _TYPED_DIGITS), float)
            same = (typed.astype(np.float32) == edges.astype(np.float32)) & (np.abs(typed) < 1e7)
        edges = np.where(same, typed, edges)
    exact_edges: list[float] = np.where(np.abs(edges) <= LIGHTGBM_ZERO, 0, edges).tolist()
    return exact_edges


def shown_thresholds(tree: Tree, edges: Array, nearest: Array | None) -> Coded[str]:
    """Thresholds for the given edges, with the digits that it takes to stay true.

    `nearest` holds, for each edge, the closest shown values on its low and its high side.
    """
    op, threshold = tree.branches.op[edges], tree.branches.threshold[edges]
    values, codes = np.unique(threshold, return_inverse=True)
    values[np.abs(values) <= LIGHTGBM_ZERO] = 0
    digits = np.maximum(DIGITS, _whole_digits(values) + 1)  # 2019.5 is not 2020
    if tree.inputs.hand_made:
        typed = np.array(formatted(values, _TYPED_DIGITS), float) == values
        digits[typed] = np.maximum(digits[typed], _TYPED_DIGITS)
    texts = np.array(formatted(values, digits), object)
    shown = texts.astype(float)
    while True:
        false = _repeats_on_a_path(tree, edges, threshold, shown[codes])
        if nearest is not None:
            false |= ~_separates(op, shown[codes], nearest)
        longer = np.unique(codes[false & (digits[codes] < _ALL_DIGITS)])
        if not len(longer):
            break
        digits[longer] += 1
        texts[longer] = formatted(values[longer], digits[longer])
        shown[longer] = texts[longer].astype(float)
    result: Coded[str] = Coded(codes, texts.tolist())
    if nearest is not None:  # only rounding to float32 can have put a value on the other side
        wrong = np.flatnonzero(~_separates(op, shown[codes], nearest))
        true = boundary(op[wrong], threshold[wrong], tree.inputs.precision)
        result = result.put(wrong, Coded.of(map(_between, op[wrong], true, nearest[wrong])))
    return result


def _between(op: Array, edge: float, nearest: Array) -> str:
    texts = (short(edge, digits) for digits in range(DIGITS, _ALL_DIGITS))
    return next((t for t in texts if _separates(op, np.array(float(t)), nearest)), exact(edge))


def _separates(op: Array, shown: Array, nearest: Array) -> Array:
    low, high = nearest.T
    apart: Array = np.where(
        op >= LT, (low < shown) & (shown <= high), (low <= shown) & (shown < high)
    )
    return apart


def _repeats_on_a_path(tree: Tree, edges: Array, threshold: Array, shown: Array) -> Array:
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


def shown_value(value: float, thresholds: list[float]) -> str:
    """A row's value, long enough to stay on its own side of the thresholds shown beside it."""
    if not math.isfinite(value):
        return str(value)
    for digits in range(
        _TYPED_DIGITS if float(short(value, _TYPED_DIGITS)) == value else DIGITS, _ALL_DIGITS
    ):
        text = short(value, digits)
        if all(np.sign(float(text) - bound) == np.sign(value - bound) for bound in thresholds):
            return text
    return exact(value)
