"""The counts at a tree's leaves, summed up to its root."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from treeviz.model.outcomes import Outcomes
from treeviz.model.shape import Shape
from treeviz.util.columns import Array
from treeviz.util.errors import SourceError


class Tally(NamedTuple):
    """The training rows at one leaf."""

    total: float | None
    class_counts: Sequence[float] | None


def with_tallies(
    outcomes: Outcomes, shape: Shape, leaves: Array, tallies: Sequence[Tally | None]
) -> Outcomes:
    """Each split gets the prediction that its leaves make, unless some of them are cut off."""
    given = list(filter(None, tallies))
    per_class = [tally.class_counts for tally in given if tally.class_counts is not None]
    if len(given) < len(tallies) or 0 < len(per_class) < len(given):
        raise SourceError("give the same kind of count for every leaf, or for none")
    n_classes = len(outcomes.classes[0]) if outcomes.is_class else 0
    if any(len(counts) != n_classes for counts in per_class):
        raise SourceError("class_counts needs a number for each of the builder's classes")
    is_partial = np.zeros(shape.n_nodes, bool)
    if outcomes.cut_off is not None:
        is_partial = shape.subtree_sums(outcomes.cut_off) > 0

    def summed(at_leaves: Array) -> Array:
        column = np.zeros((shape.n_nodes, *at_leaves.shape[1:]))
        column[leaves] = at_leaves
        column = shape.subtree_sums(column)
        column[is_partial] = 0
        return column

    counts = np.array([t.total if t.class_counts is None else sum(t.class_counts) for t in given])
    support, own, shares = summed(counts), outcomes.values[leaves, 0], None
    some = np.fmax(support, np.finfo(float).tiny)
    if not outcomes.is_class:
        typical = np.where(is_partial, np.nan, summed(own * counts) / some)
    elif per_class:
        shares = summed(np.array(per_class, float)) / some[:, None]
        typical = np.where(is_partial, -1, shares.argmax(axis=1))
    else:
        votes = own[:, None] == np.arange(n_classes)
        typical = np.where(is_partial, -1, summed(votes * counts[:, None]).argmax(axis=1))
    values = np.where(shape.is_leaf[:, None], outcomes.values, typical[:, None])
    support = np.where(is_partial, np.nan, support)
    return replace(outcomes, values=values, shares=shares, support=support)
