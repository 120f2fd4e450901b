"""The words for how many rows stand behind a node."""

from typing import TypeAlias

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.folding import FoldedTree, node_scores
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


def support_phrases(tree: TreeData, nodes: Array, shown: Array | None = None) -> Coded[Phrases]:
    """The amount, and the share of the class that is `shown` if that is not all of it."""
    outcomes, amounts = tree.outcomes, support_amounts(tree, nodes)
    if outcomes.row_shares is None or outcomes.support is None:
        return amounts.map(lambda amount: (amount,) if amount else ())
    classes = outcomes.values[nodes, 0] if shown is None else shown.astype(np.intp)
    share = outcomes.row_shares[nodes, classes]
    texts = percents(share).map(lambda text: text + " weighted" * outcomes.only_weighted)
    pure = np.flatnonzero(share >= 1 - 1e-12)
    texts = texts.put(pure, Coded.filled("", len(pure)))
    return amounts.pair(texts).map(lambda both: both if both[1] else both[:1])


def support_notes(tree: TreeData, with_shares: bool) -> list[str]:
    outcomes = tree.outcomes
    if outcomes.support is None:
        return []
    notes = [f"{_SUPPORT_NAMES[outcomes.support_kind]}: {_SUPPORT_MEANINGS[outcomes.support_kind]}"]
    if with_shares:
        notes.append(f"%: {'weighted ' * outcomes.only_weighted}share of the class shown")
    return notes


def data_phrases(data: RoutedRows, nodes: Array, means: Array) -> Coded[Phrases]:
    """`n=12`, and the accuracy or error of each node that has one in `means`."""
    amounts = Coded.distinct(data.totals(nodes)).map(lambda count: f"n={count}")
    at = np.flatnonzero(~np.isnan(means))
    if data.target and data.target.classes:
        scores = percents(means[at]).map(lambda percent: f"{percent} right").tolist()
    else:
        scores = [f"MAE {error}" for error in formatted(np.round(means[at], 12), 3)]
    marks = Coded.filled("", len(nodes)).put(at, Coded.of(scores))
    return amounts.pair(marks).map(lambda both: both if both[1] else both[:1])


def full_counts(facts: Facts, folded: FoldedTree, shown: Array) -> Array:
    """Such as `n=54: versicolor 91%, virginica 9%`."""
    tree, data, nodes = facts.tree, facts.data, folded.nodes
    if data:
        texts = data_phrases(data, nodes, node_scores(data, folded, shown)).map(", ".join).array()
        shares = data.class_counts(nodes)
    else:
        texts = support_amounts(tree, nodes).array()
        shares = None if tree.outcomes.row_shares is None else tree.outcomes.row_shares[nodes]
    if shares is None:
        return texts
    shares = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
    names = objects(list(map(clean, facts.class_labels)))
    opening = ", weighted: " if tree.outcomes.only_weighted and not data else ": "
    largest_first = np.argsort(-shares, axis=1, kind="stable")[:, :_CLASSES_TOLD]
    for rank, chosen in enumerate(largest_first.T):
        share = shares[np.arange(len(nodes)), chosen]
        at = np.flatnonzero(share > 0)
        texts[at] += ((", " if rank else opening) + names + " ")[chosen[at]] + percents(
            share[at]
        ).array()
    return texts
