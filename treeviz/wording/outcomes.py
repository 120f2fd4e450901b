"""The words for what a node predicts, how much supports it, and where its tree belongs."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from treeviz.model.parts import Origin
from treeviz.util.columns import Array, Coded
from treeviz.util.text import clean, visible
from treeviz.wording.numbers import formatted, percents, short

if TYPE_CHECKING:
    from treeviz.model.tree import Tree

_SUPPORT = {
    "samples": "n: training samples",
    "cover": "cover: sum of hessians, not a count",
    "weight": "weight: total weight of training rows",
}


def prediction_texts(tree: Tree, nodes: Array, values: Array | None = None) -> Coded[str]:
    outcomes = tree.outcomes
    values = outcomes.values[nodes] if values is None else values
    columns = []
    for output, column in enumerate(values.T):
        if outcomes.kind == "class":
            columns.append(Coded(column, outcomes.labels[output]).take(slice(None)).map(visible))
        else:
            numbers, codes = np.unique(column, return_inverse=True)
            columns.append(Coded(codes, formatted(numbers, signed=outcomes.kind == "contribution")))
    texts = columns[0]
    for more in columns[1:]:
        texts = texts.pair(more).map(", ".join)
    linear = (
        [i for i, node in enumerate(nodes.tolist()) if node in outcomes.linear]
        if outcomes.linear
        else []
    )
    return texts.put(linear, Coded.of(_formula(tree, int(nodes[i])) for i in linear))


def _formula(tree: Tree, node: int) -> str:
    leaf = tree.outcomes.linear[node]
    terms = (
        f" {short(weight, signed=True)}*{clean(tree.features[feature].name)}"
        for feature, weight in zip(leaf.features, leaf.weights)
    )
    return short(leaf.constant, signed=True) + "".join(terms)


def support_texts(tree: Tree, nodes: Array) -> Coded[str]:
    outcomes = tree.outcomes
    if outcomes.support is None:
        return Coded.filled("", len(nodes))
    amounts, codes = np.unique(outcomes.support[nodes], return_inverse=True)
    name = "n" if outcomes.support_kind == "samples" else outcomes.support_kind
    texts: Coded[str] = Coded(codes, [f"{name}={amount}" for amount in formatted(amounts)])
    if outcomes.shares is None:
        return texts
    purity = Coded(percents(outcomes.shares[nodes].max(axis=1, initial=0)), range(101))
    return texts.pair(purity).map(
        lambda both: both[0] if both[1] == 100 else "{}, {}%".format(*both)
    )


def support_notes(tree: Tree, texts: Coded[str]) -> list[str]:
    if tree.outcomes.support is None:
        return []
    notes = [_SUPPORT[tree.outcomes.support_kind]]
    if any(text.endswith("%") for text in texts.values):
        notes.append(f"%: {'weighted ' * tree.outcomes.weighted}share of the class shown")
    return notes


def meaning(tree: Tree) -> str:
    """What a leaf's number is."""
    outcomes, origin = tree.outcomes, tree.origin
    several = outcomes.values.shape[1] > 1
    if outcomes.kind == "path length":
        return "path length (short is anomalous)"
    if outcomes.kind != "contribution":
        return "one prediction for each output" if several else "prediction"
    if several:
        each = (
            f"of {', '.join(map(clean, origin.classes))}" if origin.classes else "for each output"
        )
        return f"contributions to the raw scores {each}"
    if len(origin.classes) == 2 and origin.class_index is None:
        return f"contribution to the raw score of class {clean(origin.classes[1])}"
    return "contribution to the raw score"


def place(origin: Origin) -> str:
    """Such as `tree 37 of 100, round 12, class 1`; empty for a tree that stands alone."""
    if origin.count == 1 and origin.round is None:
        return ""
    parts = [f"tree {origin.index} of {origin.count}"]
    if origin.round is not None:
        parts.append(f"round {origin.round}")
    if origin.class_index is not None:
        parts.append(f"class {clean(origin.classes[origin.class_index])}")
    if origin.output is not None:
        parts.append(f"output {origin.output}")
    return ", ".join(map(clean, parts))


def caveat(origin: Origin) -> str:
    if not place(origin):
        return ""
    return (
        f"{clean(origin.source)}, {place(origin)}: this tree's output, not the model's prediction"
    )


def feature_notes(tree: Tree) -> list[str]:
    """What a reader must know to follow the tests."""
    groups: dict[str, list[str]] = {}
    for feature in map(tree.features.__getitem__, tree.tested):
        if feature.made_by:
            groups.setdefault(f"Made by {feature.made_by}", []).append(feature.name)
        if feature.missing_values:
            markers = " or ".join(map(short, feature.missing_values))
            groups.setdefault(f"{markers} counts as missing in", []).append(feature.name)
        if feature.coding == "hash" and any(label.startswith("#") for label in feature.labels):
            groups.setdefault("Give data to name the hashed categories of", []).append(feature.name)
    return [
        clean(f"{lead}: {', '.join(names[:5])}{' and others' * (len(names) > 5)}")
        for lead, names in groups.items()
    ]
