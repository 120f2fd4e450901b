"""The left/right arrays that model libraries keep, turned into a Tree."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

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


@dataclass(frozen=True)
class CategorySplit:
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
    ids, parent = _preorder(splits)
    shape, n_nodes = Shape(parent), len(ids)
    above = ids[parent[1:]]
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


def _preorder(splits: BinarySplits) -> tuple[Array, Array]:
    """The nodes that can be reached from the root, and each one's parent among them."""
    check_size(len(splits.left))
    left, right = splits.left.tolist(), splits.right.tolist()
    order, stack = [], [splits.root]
    for _ in left:
        node = stack.pop()
        order.append(node)
        if left[node] >= 0:
            stack += (right[node], left[node])
        elif not stack:
            break
    ids = np.array(order, np.intp)
    if stack or ids.min() < 0 or np.bincount(ids).max() > 1:
        raise SourceError("the model's nodes do not form a tree")
    parent = np.full(len(left), -1)
    positions = np.flatnonzero(splits.left[ids] >= 0)
    parent[splits.left[ids[positions]]] = parent[splits.right[ids[positions]]] = positions
    return ids, parent[ids]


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
