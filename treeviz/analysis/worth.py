"""What each split is worth keeping, by weakest-link pruning (Breiman and others, 1984)."""

from heapq import heappop, heappush

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.figures import MOST_CLASSES
from treeviz.model.outcomes import OutcomeKind
from treeviz.model.shape import Shape
from treeviz.util.columns import Array

_CANDIDATES = 2_000  # of the largest gains; no picture that is folded to be read shows more
_TIE_BREAK = 1e-3  # the weight of impurity beside error


def split_worth(facts: Facts, n_rows: Array) -> Array | None:
    """For each split, the error that it saves for each box, together with its best descendants.

    None if there are no rows to judge by.
    """
    tree, losses = facts.tree, _losses(facts, n_rows)
    if losses is None:
        return None
    shape = tree.shape
    gains = (
        np.nan_to_num(losses - np.bincount(shape.parent[1:], losses[1:], shape.n_nodes))
        * ~shape.is_leaf
    )
    worth = gains / np.maximum(shape.n_children, 1)
    is_large = np.zeros(shape.n_nodes, np.intp)
    is_large[np.argpartition(-worth, min(_CANDIDATES, shape.n_nodes - 1))[:_CANDIDATES]] = 1
    splits = np.flatnonzero((shape.subtree_sums(is_large) > 0) & ~shape.is_leaf)
    worth[splits] = _best_ratios(splits, shape, gains)
    return worth


def _best_ratios(splits: Array, shape: Shape, gains: Array) -> list[float]:
    """From the bottom up, a split takes in each group below it that would raise its own ratio."""
    below: dict[int, list[tuple[float, float, int]]] = {}  # heaps of -ratio, gain and boxes
    ratios = []
    columns = (
        own[::-1].tolist()
        for own in (splits, shape.parent[splits], gains[splits], shape.n_children[splits])
    )
    for split, parent, gain, boxes in zip(*columns):
        groups = below.pop(split, [])
        while groups and -groups[0][0] > gain / boxes:
            _, more, further = heappop(groups)
            gain, boxes = gain + more, boxes + further
        ratios.append(gain / boxes)
        heappush(groups, (-gain / boxes, gain, boxes))
        fewer, below[parent] = sorted((groups, below.get(parent, [])), key=len)
        for group in fewer:
            heappush(below[parent], group)
    return ratios[::-1]


def _losses(facts: Facts, n_rows: Array) -> Array | None:
    """At each node, the error of giving all its rows what the node would show if it were folded."""
    tree, data, outcomes = facts.tree, facts.data, facts.tree.outcomes
    if (data is None and outcomes.cover is None) or outcomes.kind is OutcomeKind.LEAF_ID:
        return None
    shape, everyone = tree.shape, np.arange(tree.n_nodes)
    target = data.target if data and outcomes.kind.is_prediction else None
    # Without a target, the rows at a leaf are taken to be like those that it was trained on.
    mass = np.fmax(n_rows if data or outcomes.cover is None else outcomes.cover, 0) * shape.is_leaf
    if outcomes.is_class:
        if len(outcomes.classes[0]) > MOST_CLASSES:
            return None
        own = outcomes.values[:, :1] == np.arange(len(outcomes.classes[0]))
        shares = own if outcomes.row_shares is None or outcomes.shares is None else outcomes.shares
        counts = data.class_counts(everyone) if data and target else None
        counts = shape.subtree_sums(shares * mass[:, None]) if counts is None else counts
        total, shown = counts.sum(axis=1), outcomes.values[:, 0]
        right = np.where(shown < 0, counts.max(axis=1), counts[everyone, shown])
        impurity = total - (counts**2).sum(axis=1) / np.maximum(total, 1e-300)
        return np.asarray(total - right + _TIE_BREAK * impurity)

    values = np.where(
        shape.is_leaf[:, None], np.nan_to_num(outcomes.values - outcomes.values[-1]), 0
    )
    if data and target:
        answers = target.values - outcomes.values[-1, 0]
        count = data.totals(everyone, ~np.isnan(answers))
        sums = data.totals(everyone, np.nan_to_num(answers))
        shown = outcomes.values[:, 0] - outcomes.values[-1, 0]
        shown = np.where(np.isnan(shown), sums / np.maximum(count, 1), shown)
        # The rows' own squares are the same however they are grouped, so they are left out.
        return np.asarray(count * shown**2 - 2 * shown * sums)
    sums = shape.subtree_sums(values * mass[:, None])
    return np.asarray(-(sums**2).sum(axis=1) / np.maximum(shape.subtree_sums(mass), 1e-9))
