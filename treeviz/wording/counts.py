"""The words for how many rows stand behind a node."""

from typing import TypeAlias

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.rows import RoutedRows
from treeviz.model.outcomes import SupportKind
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded, objects
from treeviz.util.text import clean
from treeviz.wording.numbers import formatted, percents

Phrases: TypeAlias = tuple[str, ...]  # set on one line with commas, or one under another

_CLASSES_TOLD = 4
_SUPPORT_NAMES = {
    SupportKind.SAMPLES: "n",
    SupportKind.COVER: "cover",
    SupportKind.WEIGHT: "weight",
}
_SUPPORT_MEANINGS = {
    SupportKind.SAMPLES: "training samples",
    SupportKind.COVER: "sum of hessians, not a count",
    SupportKind.WEIGHT: "total weight of training rows",
}


def support_amounts(tree: TreeData, nodes: Array) -> Coded[str]:
    """Such as `n=54`; empty if the tree has no counts."""
    outcomes = tree.outcomes
    if outcomes.support is None:
        return Coded.filled("", len(nodes))
    amounts, codes = np.unique(outcomes.support[nodes], return_inverse=True)
    name = _SUPPORT_NAMES[outcomes.support_kind]
    return Coded(codes, [f"{name}={amount}" for amount in formatted(amounts)])


def support_phrases(tree: TreeData, nodes: Array) -> Coded[Phrases]:
    """The amount, and the share of the largest class if that is not all of it."""
    amounts, shares = support_amounts(tree, nodes), tree.outcomes.shares
    if shares is None or tree.outcomes.support is None:
        return amounts.map(lambda amount: (amount,) if amount else ())
    purity = Coded(percents(shares[nodes].max(axis=1, initial=0)), range(101))
    return amounts.pair(purity).map(
        lambda both: both[:1] if both[1] == 100 else (both[0], f"{both[1]}%")
    )


def support_notes(tree: TreeData, with_shares: bool) -> list[str]:
    outcomes = tree.outcomes
    if outcomes.support is None:
        return []
    notes = [f"{_SUPPORT_NAMES[outcomes.support_kind]}: {_SUPPORT_MEANINGS[outcomes.support_kind]}"]
    if with_shares:
        notes.append(f"%: {'weighted ' * outcomes.weighted}share of the class shown")
    return notes


def data_phrases(data: RoutedRows, nodes: Array, scored: Array) -> Coded[Phrases]:
    """`n=12`, and where `scored` how well the tree does on those rows."""
    amounts = Coded.distinct(data.totals(nodes)).map(lambda count: f"n={count}")
    means = data.mean_scores(nodes)
    at = np.flatnonzero(scored & ~np.isnan(means))
    if data.target and data.target.classes:
        scores = [f"{percent}% right" for percent in percents(means[at]).tolist()]
    else:
        scores = [f"MAE {error}" for error in formatted(np.round(means[at], 12), 3)]
    marks = Coded.filled("", len(nodes)).put(at, Coded.of(scores))
    return amounts.pair(marks).map(lambda both: both if both[1] else both[:1])


def full_counts(facts: Facts, nodes: Array) -> Array:
    """Such as `n=54: versicolor 91%, virginica 9%`."""
    tree, data = facts.tree, facts.data
    if data:
        texts = data_phrases(data, nodes, np.ones(len(nodes), bool)).map(", ".join).array()
        shares = data.class_counts(nodes)
    else:
        texts = support_amounts(tree, nodes).array()
        shares = None if tree.outcomes.shares is None else tree.outcomes.shares[nodes]
    if shares is None:
        return texts
    shares = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
    names = objects(list(map(clean, facts.class_labels)))
    numbers = objects([f" {percent}%" for percent in range(101)])
    largest_first = np.argsort(-shares, axis=1, kind="stable")[:, :_CLASSES_TOLD]
    for rank, chosen in enumerate(largest_first.T):
        share = shares[np.arange(len(nodes)), chosen]
        at = np.flatnonzero(share > 0)
        texts[at] += ((", " if rank else ": ") + names)[chosen[at]] + numbers[percents(share[at])]
    return texts
