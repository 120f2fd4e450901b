"""The left/right arrays that model libraries keep, turned into a Tree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from treeviz.model.branches import Branches, Comparison, opposites
from treeviz.model.origin import Origin
from treeviz.model.outcomes import Outcomes
from treeviz.model.schema import Feature, Inputs
from treeviz.model.shape import Shape
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded
from treeviz.util.errors import SourceError
from treeviz.util.limits import check_size

_NO_TREE = "the model's nodes do not form a tree"


class CategorySplit(NamedTuple):
    left: tuple[int, ...]
    right: tuple[int, ...]
    unseen_left: bool

    @staticmethod
    def of(chosen: Iterable[int], count: int, *, left: bool, unseen_left: bool) -> "CategorySplit":
        """`chosen` go to one side, and the rest of the `count` categories to the other."""
        inside = set(chosen)
        sides = [
            tuple(c for c in range(count) if (c in inside) == side) for side in (left, not left)
        ]
        return CategorySplit(sides[0], sides[1], unseen_left)


@dataclass(frozen=True, eq=False)
class BinarySplits:
    """One row for each node, in the library's order. Leaves have a negative `left`.

    Several trees lie one after another, and each numbers its own nodes from 0.
    """

    left: Array
    right: Array
    feature: Array
    threshold: Array
    missing_left: Array | None  # None if the model takes no missing values
    learned_missing: Array | bool
    comparison: Array | Comparison = Comparison.AT_MOST  # that sends a row left
    categories: dict[int, CategorySplit] = field(default_factory=dict)
    root: Array | int = 0
    sizes: Sequence[int] = ()  # of the trees, if there are several
    doubt: Array | None = None


def binary_tree(
    splits: BinarySplits,
    outcomes: Outcomes,
    features: dict[int, Feature],
    inputs: Inputs,
    origin: Origin,
) -> TreeData:
    """`features` need only hold the tested features that are more than a plain number."""
    rows, ids, shape = _preorder(splits)
    n_nodes, edges = len(rows), np.flatnonzero(shape.parent >= 0)
    above, is_left = rows[shape.parent[edges]], shape.parent[edges] == edges - 1

    def per_edge(column: Array | int) -> Array:
        return np.broadcast_to(column, splits.left.shape)[above]

    branches, to_left = Branches.blank(n_nodes), per_edge(splits.comparison)
    branches.comparison[edges] = np.where(is_left, to_left, opposites(to_left))
    branches.threshold[edges] = per_edge(splits.threshold)
    if splits.doubt is not None:
        branches = replace(branches, doubt=splits.doubt[rows[shape.parent.clip(0)]])
    if splits.missing_left is not None:
        taking = per_edge(splits.missing_left).astype(bool) == is_left
        branches.takes_missing[edges] = taking
        branches.learned_missing[edges] = taking & per_edge(splits.learned_missing)
    if splits.categories:
        at = np.flatnonzero(np.isin(above, list(splits.categories)))
        edges, sides = edges[at], [(splits.categories[above[i]], is_left[i]) for i in at]
        members = Coded.of([split.left if left else split.right for split, left in sides])
        branches.comparison[edges], branches.threshold[edges] = Comparison.NONE, 0
        branches.takes_other[edges] = [split.unseen_left == left for split, left in sides]
        branches = replace(branches, members=branches.members.put(edges, members))
    if np.isnan(branches.threshold).any():
        raise SourceError("the model has a threshold that is no number")

    tested = splits.feature[rows[~shape.is_leaf]]
    linear = [f for leaf in outcomes.linear.values() for f in leaf.features]
    used = np.unique(np.concatenate([tested, np.array(linear, np.intp)]))
    if len(used) and used[0] < 0:
        raise SourceError("the model tests a feature that it does not have")
    feature = np.full(n_nodes, -1)
    feature[~shape.is_leaf] = np.searchsorted(used, tested)
    described = tuple(features.get(f) or Feature(inputs.names[f], f) for f in used.tolist())
    return TreeData(
        shape, ids, feature, branches, _reordered(outcomes, rows, used), described, inputs, origin
    )


def _preorder(splits: BinarySplits) -> tuple[Array, Array, Shape]:
    """The nodes that the roots lead to: their rows, their own numbers, and their shape.

    It works a level at a time, on all the trees together.
    """
    n_stored, sizes = len(splits.left), np.array(splits.sizes or [len(splits.left)])
    check_size(n_stored, n_trees=len(sizes))
    starts, limit = np.cumsum(sizes) - sizes, np.repeat(sizes, sizes)
    is_fork, offset = splits.left >= 0, np.repeat(starts, sizes)
    is_stray = (splits.right < 0) | (np.maximum(splits.left, splits.right) >= limit)
    if not sizes.all():
        raise SourceError(_NO_TREE)
    left, right, roots = splits.left + offset, splits.right + offset, starts + splits.root

    levels, level, n_nodes = [], roots, len(roots)
    while len(forks := level[is_fork[level]]):
        level = np.concatenate([left[forks], right[forks]])
        levels.append((forks, level[: len(forks)], level[len(forks) :]))
        n_nodes += len(level)
        if n_nodes > n_stored or is_stray[forks].any():
            raise SourceError(_NO_TREE)
        check_size(n_nodes, len(levels), len(sizes))

    size, position = np.ones(n_stored, np.intp), np.zeros(n_stored, np.intp)
    for forks, lefts, rights in reversed(levels):
        size[forks] += size[lefts] + size[rights]
    rows, parent = np.zeros(n_nodes, np.intp), np.full(n_nodes, -1)
    position[roots] = np.cumsum(size[roots]) - size[roots]
    rows[position[roots]] = roots
    for forks, lefts, rights in levels:
        at = position[forks]
        for children, places in ((lefts, at + 1), (rights, at + 1 + size[lefts])):
            position[children], rows[places], parent[places] = places, children, at
    if np.bincount(rows).max() > 1:
        raise SourceError(_NO_TREE)
    return rows, rows - offset[rows], Shape(parent, size[rows])


def _reordered(outcomes: Outcomes, rows: Array, used: Array) -> Outcomes:
    position = dict(zip(rows.tolist(), range(len(rows)))) if outcomes.linear else {}
    return replace(
        outcomes,
        values=outcomes.values[rows],
        shares=None if outcomes.shares is None else outcomes.shares[rows],
        support=None if outcomes.support is None else outcomes.support[rows].astype(float),
        weight=None if outcomes.weight is None else outcomes.weight[rows],
        impurity=None if outcomes.impurity is None else outcomes.impurity[rows],
        cut_off=None if outcomes.cut_off is None else outcomes.cut_off[rows],
        notes={name: column[rows] for name, column in outcomes.notes.items()},
        linear={
            position[node]: replace(
                leaf, features=tuple(np.searchsorted(used, leaf.features).tolist())
            )
            for node, leaf in outcomes.linear.items()
        },
    )
