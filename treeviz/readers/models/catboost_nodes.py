"""CatBoost's two shapes of tree, as left and right arrays."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from treeviz.util.columns import Array
from treeviz.util.limits import check_size


class CatboostNodes(NamedTuple):
    """Leaves come first, with CatBoost's own numbers, and then the splits from the root down."""

    left: Array
    right: Array
    asks: Array  # for each node, a position in `splits`
    splits: Sequence[Mapping[str, Any]]
    values: Array
    weights: Array

    @property
    def root(self) -> int:
        return len(self.left) // 2 + (len(self.left) > 1)


def catboost_nodes(record: Mapping[str, Any]) -> CatboostNodes:
    return _symmetric(record) if "leaf_values" in record else _nested(record)


def _symmetric(record: Mapping[str, Any]) -> CatboostNodes:
    splits = record["splits"] or []
    n_leaves = 1 << len(splits)
    check_size(2 * n_leaves - 1)
    at_leaves = np.array(record.get("leaf_weights") or [0] * n_leaves, float).reshape(n_leaves)
    weights = [at_leaves]
    while len(weights[-1]) > 1:
        weights.append(weights[-1][::2] + weights[-1][1::2])
    values = np.array(record["leaf_values"], float).reshape(n_leaves, -1)
    left, right, asks = _full_tree(len(splits))
    weights[1:] = weights[:0:-1]
    return CatboostNodes(left, right, asks, splits, _padded(values), np.concatenate(weights))


@lru_cache(maxsize=4)
def _full_tree(depth: int) -> tuple[Array, Array, Array]:
    """Split `d` sets bit `d` of the leaf's number, so the last split is the root's."""
    n_leaves, heap = 1 << depth, np.arange(1, 1 << depth)
    left = 2 * heap + np.where(2 * heap >= n_leaves, -n_leaves, n_leaves - 1)
    asks, none = np.repeat(np.arange(depth)[::-1], 1 << np.arange(depth)), np.full(n_leaves, -1)
    return np.append(none, left), np.append(none, left + 1), np.append(none, asks)


def _nested(root: Mapping[str, Any]) -> CatboostNodes:
    """CatBoost numbers leaves depth first, except that a leaf comes before a sibling split."""
    leaves, forks, stack = [], [], [root]
    while stack:
        node = stack.pop()
        if "split" in node:
            forks.append(node)
            stack += sorted((node["left"], node["right"]), key=lambda child: "split" in child)[::-1]
        else:
            leaves.append(node)
        check_size(len(leaves) + len(forks))
    number = {id(node): position for position, node in enumerate(leaves + forks)}
    left, right = (
        [-1] * len(leaves) + [number[id(fork[side])] for fork in forks]
        for side in ("left", "right")
    )
    weights = [leaf.get("weight", 0) for leaf in leaves] + [0] * len(forks)
    for at in reversed(range(len(leaves), len(weights))):
        weights[at] = weights[left[at]] + weights[right[at]]
    return CatboostNodes(
        np.array(left),
        np.array(right),
        np.arange(-len(leaves), len(forks)),
        [fork["split"] for fork in forks],
        _padded(np.array([leaf["value"] for leaf in leaves], float).reshape(len(leaves), -1)),
        np.array(weights, float),
    )


def _padded(at_leaves: Array) -> Array:
    """With zeros for the splits."""
    return np.concatenate([at_leaves, np.zeros_like(at_leaves[1:])])
