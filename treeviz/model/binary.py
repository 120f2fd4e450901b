"""The left/right arrays that model libraries keep, turned into a Tree."""

from collections.abc import Iterable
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
    """One row for each node, in the library's order. Leaves have a negative `left`."""

    left: Array
    right: Array
    feature: Array
    threshold: Array
    missing_left: Array | None  # None if the model takes no missing values
    learned_missing: Array | bool
    comparison: Array | Comparison = Comparison.AT_MOST  # that sends a row left
    categories: dict[int, CategorySplit] = field(default_factory=dict)
    root: int = 0


def binary_tree(
    splits: BinarySplits,
    outcomes: Outcomes,
    features: dict[int, Feature],
    inputs: Inputs,
    origin: Origin,
) -> TreeData:
    """`features` need only hold the tested features that are more than a plain number."""
    ids, shape = _preorder(splits)
    n_nodes, above = len(ids), ids[shape.parent[1:]]
    is_left = splits.left[above] == ids[1:]

    def per_edge(column: Array | int) -> Array:
        return np.broadcast_to(column, splits.left.shape)[above]

    branches, to_left = Branches.blank(n_nodes), per_edge(splits.comparison)
    branches.comparison[1:] = np.where(is_left, to_left, opposites(to_left))
    branches.threshold[1:] = per_edge(splits.threshold)
    if splits.missing_left is not None:
        taking = per_edge(splits.missing_left).astype(bool) == is_left
        branches.takes_missing[1:] = taking
        branches.learned_missing[1:] = taking & per_edge(splits.learned_missing)
    if splits.categories:
        edges = np.flatnonzero(np.isin(above, list(splits.categories))) + 1
        sides = [(splits.categories[above[edge - 1]], is_left[edge - 1]) for edge in edges]
        members = Coded.of([split.left if left else split.right for split, left in sides])
        branches.comparison[edges], branches.threshold[edges] = Comparison.NONE, 0
        branches.takes_other[edges] = [split.unseen_left == left for split, left in sides]
        branches = replace(branches, members=branches.members.put(edges, members))
    if np.isnan(branches.threshold).any():
        raise SourceError("the model has a threshold that is no number")

    tested = splits.feature[ids[~shape.is_leaf]]
    linear = [f for leaf in outcomes.linear.values() for f in leaf.features]
    used = np.unique(np.concatenate([tested, np.array(linear, np.intp)]))
    if len(used) and used[0] < 0:
        raise SourceError("the model tests a feature that it does not have")
    feature = np.full(n_nodes, -1)
    feature[~shape.is_leaf] = np.searchsorted(used, tested)
    described = tuple(features.get(f) or Feature(inputs.names[f], f) for f in used.tolist())
    return TreeData(
        shape, ids, feature, branches, _reordered(outcomes, ids, used), described, inputs, origin
    )


def _preorder(splits: BinarySplits) -> tuple[Array, Shape]:
    """The nodes that can be reached from the root, and their shape. It works a level at a time."""
    left, right, n_stored = splits.left, splits.right, len(splits.left)
    check_size(n_stored)
    levels, level, n_nodes = [], np.array([splits.root]), 1
    while len(forks := level[left[level] >= 0]):
        level = np.concatenate([left[forks], right[forks]])
        levels.append((forks, level[: len(forks)], level[len(forks) :]))
        n_nodes += len(level)
        if n_nodes > n_stored or level.min() < 0:
            raise SourceError(_NO_TREE)
        check_size(n_nodes, len(levels))
    size, position = np.ones(n_stored, np.intp), np.zeros(n_stored, np.intp)
    for forks, lefts, rights in reversed(levels):
        size[forks] += size[lefts] + size[rights]
    ids, parent = np.full(n_nodes, splits.root), np.full(n_nodes, -1)
    for forks, lefts, rights in levels:
        at = position[forks]
        for children, places in ((lefts, at + 1), (rights, at + 1 + size[lefts])):
            position[children], ids[places], parent[places] = places, children, at
    if np.bincount(ids).max() > 1:
        raise SourceError(_NO_TREE)
    return ids, Shape(parent, size[ids])


def _reordered(outcomes: Outcomes, ids: Array, used: Array) -> Outcomes:
    position = dict(zip(ids.tolist(), range(len(ids)))) if outcomes.linear else {}
    return replace(
        outcomes,
        values=outcomes.values[ids],
        shares=None if outcomes.shares is None else outcomes.shares[ids],
        support=None if outcomes.support is None else outcomes.support[ids].astype(float),
        linear={
            position[node]: replace(
                leaf, features=tuple(np.searchsorted(used, leaf.features).tolist())
            )
            for node, leaf in outcomes.linear.items()
        },
    )
