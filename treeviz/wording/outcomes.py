"""The words for what a node predicts."""

from __future__ import annotations

import numpy as np

from treeviz.model.outcomes import OutcomeKind
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded
from treeviz.util.text import clean, visible
from treeviz.wording.numbers import DIGITS, digits_to_differ, formatted, short

_SMALL_TREE = 64  # leaves
_MOST_DIGITS = 10  # past this, leaves differ only by rounding


def prediction_texts(tree: TreeData, nodes: Array, values: Array | None = None) -> Coded[str]:
    outcomes = tree.outcomes
    if not len(nodes):
        return Coded(nodes, [])
    values = outcomes.values[nodes] if values is None else values
    columns = []
    for output, column in enumerate(values.T):
        if outcomes.is_class:
            columns.append(Coded(column, outcomes.labels[output]).compacted().map(visible))
        else:
            numbers, codes = np.unique(column, return_inverse=True)
            digits = _digits(tree, output, numbers)
            columns.append(
                Coded(
                    codes,
                    formatted(numbers, digits, signed=outcomes.kind is OutcomeKind.CONTRIBUTION),
                )
            )
    texts = columns[0]
    for more in columns[1:]:
        texts = texts.pair(more).map(", ".join)
    linear = (
        [i for i, node in enumerate(nodes.tolist()) if node in outcomes.linear]
        if outcomes.linear
        else []
    )
    return texts.put(linear, Coded.of(_formula(tree, int(nodes[i])) for i in linear))


def _digits(tree: TreeData, output: int, numbers: Array) -> Array:
    """More than usual for a leaf that would read the same as its neighbour, though it differs.

    In a small tree, every leaf is a neighbour. In a large one, the leaves beside it are.
    """
    leaves = tree.outcomes.values[tree.shape.is_leaf, output]
    leaves = np.sort(leaves) if len(leaves) <= _SMALL_TREE else leaves
    needed = digits_to_differ(leaves[1:], leaves[:-1])
    close = np.flatnonzero((needed > DIGITS) & (needed <= _MOST_DIGITS))
    alike = np.equal(*(np.array(formatted(leaves[at]), object) for at in (close, close + 1)))
    digits = np.full(len(numbers), DIGITS)
    for side in (close[alike], close[alike] + 1):
        at = np.searchsorted(numbers, leaves[side]).clip(max=len(numbers) - 1)
        found = numbers[at] == leaves[side]
        np.maximum.at(digits, at[found], needed[close[alike]][found])
    return digits


def _formula(tree: TreeData, node: int) -> str:
    leaf = tree.outcomes.linear[node]
    terms = (
        f" {short(weight, signed=True)}*{clean(tree.features[feature].name)}"
        for feature, weight in zip(leaf.features, leaf.weights)
    )
    return short(leaf.constant, signed=True) + "".join(terms)


def meaning(tree: TreeData, noun: str = "prediction") -> str:
    """What a leaf's number is. `noun` is the word for a class or a value."""
    outcomes, origin = tree.outcomes, tree.origin
    several = outcomes.n_outputs > 1
    if outcomes.kind is OutcomeKind.PATH_LENGTH:
        return "path length (short is anomalous)"
    if outcomes.kind is OutcomeKind.LEAF_ID:
        return "leaf's number (the tree groups rows, and predicts nothing)"
    if outcomes.kind is not OutcomeKind.CONTRIBUTION:
        return f"one {noun} for each output" if several else noun
    if several:
        each = f"of {', '.join(map(clean, origin.labels))}" if origin.classes else "for each output"
        return f"contributions to the raw scores {each}"
    what = "base score plus contribution" if origin.includes_base_score else "contribution"
    if len(origin.classes) == 2 and origin.class_index is None:
        return f"{what} to the raw score of class {clean(origin.labels[1])}"
    return f"{what} to the raw score"
