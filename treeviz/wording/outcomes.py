"""The words for what a node predicts."""

from __future__ import annotations

import numpy as np

from treeviz.model.outcomes import OutcomeKind
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded
from treeviz.util.text import clean, visible
from treeviz.wording.numbers import formatted, short


def prediction_texts(tree: TreeData, nodes: Array, values: Array | None = None) -> Coded[str]:
    outcomes = tree.outcomes
    values = outcomes.values[nodes] if values is None else values
    columns = []
    for output, column in enumerate(values.T):
        if outcomes.is_class:
            columns.append(Coded(column, outcomes.labels[output]).compacted().map(visible))
        else:
            numbers, codes = np.unique(column, return_inverse=True)
            columns.append(
                Coded(codes, formatted(numbers, signed=outcomes.kind is OutcomeKind.CONTRIBUTION))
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
    if outcomes.kind is not OutcomeKind.CONTRIBUTION:
        return f"one {noun} for each output" if several else noun
    if several:
        each = (
            f"of {', '.join(map(clean, origin.classes))}" if origin.classes else "for each output"
        )
        return f"contributions to the raw scores {each}"
    if len(origin.classes) == 2 and origin.class_index is None:
        return f"contribution to the raw score of class {clean(origin.classes[1])}"
    return "contribution to the raw score"
