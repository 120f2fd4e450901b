"""What a model's splits are spent on, and which of its trees move its score most."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from treeviz.analysis.contributions import Explainer, why_no_contributions
from treeviz.analysis.shapley.groves import node_shares
from treeviz.model.combination import Pooling
from treeviz.model.ensemble import EnsembleData
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array


class FeatureUse(NamedTuple):
    name: str  # as it is shown
    column: str
    share: float  # of the variance that the splits explain, or else of the splits
    n_splits: int
    thresholds: Array


class TreeUse(NamedTuple):
    number: int
    spread: float  # the standard deviation of what it adds, over its training rows
    n_leaves: int
    first_feature: str


class Overview(NamedTuple):
    model: EnsembleData
    features: list[FeatureUse]  # the largest share first
    trees: list[TreeUse]  # those of the largest spread
    typical: Array | None  # the scores' means over the training rows
    by_variance: bool


def overview_of(model: EnsembleData, n_trees: int) -> Overview:
    forest, weights = model.forest, np.array(model.combination.weights or [1] * model.count)
    is_weighable = forest and forest.outcomes.cover is not None and not forest.outcomes.linear
    if forest is None or not is_weighable or model.combination.refusal or not model.is_finite:
        return Overview(model, _ranked(_counted(model, weights)), [], None, by_variance=False)

    shape, explained = forest.shape, _explained(model, forest)
    if model.combination.pooling is Pooling.MEDIAN:
        explained *= (weights / weights.sum())[shape.tree_number] ** 2
    spreads = np.sqrt(np.add.reduceat(explained, shape.roots))
    largest = np.argsort(-spreads, kind="stable")[: min(n_trees, np.count_nonzero(spreads > 0))]
    trees = [
        TreeUse(
            number,
            spreads[number],
            shape.leaf_count[root],
            forest.shown_names[forest.feature[root]],
        )
        for number, root in zip(largest.tolist(), shape.roots[largest].tolist())
    ]
    typical = None if why_no_contributions(model) else Explainer(model).base
    features = _ranked(_uses(forest, weights, explained))
    return Overview(model, features, trees, typical, by_variance=True)


def _explained(model: EnsembleData, forest: TreeData) -> Array:
    """For each split, how much of the variance of its tree's scores lies between its branches."""
    shape, shares = forest.shape, node_shares(forest)
    edges, found = np.flatnonzero(shape.parent >= 0), np.zeros(shape.n_nodes)
    for scores in model.node_scores / model.combination.divisor:
        # Measuring from one of the tree's own leaves keeps the running sums small.
        scores = scores - scores[shape.end[shape.roots] - 1][shape.tree_number]
        totals = shape.subtree_sums(np.where(shape.is_leaf, scores, 0) * shares)
        means = totals / np.maximum(shares, 1e-9)
        moves = shares[edges] * (means[edges] - means[shape.parent[edges]]) ** 2
        found += np.bincount(shape.parent[edges], moves, shape.n_nodes)
    return found


def _counted(model: EnsembleData, weights: Array) -> Iterator[FeatureUse]:
    first = 0
    for forest in model.forests():
        own = weights[first : (first := first + len(forest.shape.roots))]
        yield from _uses(forest, own, np.ones(forest.n_nodes))


def _uses(forest: TreeData, tree_weights: Array, worth: Array) -> Iterator[FeatureUse]:
    """The trees that early stopping left out do not count."""
    shape, branches = forest.shape, forest.branches
    splits = np.flatnonzero(~shape.is_leaf & (tree_weights != 0)[shape.tree_number])
    splits = splits[np.argsort(forest.feature[splits], kind="stable")]
    stated = branches.threshold if branches.short_threshold is None else branches.short_threshold
    positions, firsts = np.unique(forest.feature[splits], return_index=True)
    for position, own in zip(positions.tolist(), np.split(splits, firsts[1:])):
        thresholds = stated[own[branches.compares[own + 1]] + 1]
        feature = forest.features[position]
        column = feature.subject
        name = column if feature.statistic else forest.shown_names[position]
        yield FeatureUse(
            name, column, worth[own].sum(), len(own), thresholds[np.isfinite(thresholds)]
        )


def _ranked(uses: Iterable[FeatureUse]) -> list[FeatureUse]:
    """One for each name, with its share of the whole."""
    by_name: dict[str, list[FeatureUse]] = {}
    for use in uses:
        by_name.setdefault(use.column, []).append(use)
    total = sum(use.share for own in by_name.values() for use in own) or 1
    merged = (
        FeatureUse(
            own[0].name,
            column,
            sum(use.share for use in own) / total,
            sum(use.n_splits for use in own),
            np.concatenate([use.thresholds for use in own]),
        )
        for column, own in by_name.items()
    )
    return sorted(merged, key=lambda use: -use.share)
