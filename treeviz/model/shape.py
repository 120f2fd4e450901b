"""The bare structure of an ordered tree, and sums along it."""

from functools import cached_property

import numpy as np

from treeviz.util.columns import Array


class Shape:
    """Nodes in preorder: the subtree of node `i` is the range from `i` up to `end[i]`.

    A forest has its trees one after another, so it has several roots.
    """

    def __init__(self, parent: Array, size: Array | None = None) -> None:
        self.parent, self.n_nodes = parent, len(parent)
        self.size = _subtree_sizes(parent) if size is None else size
        self.end: Array = np.arange(self.n_nodes) + self.size
        self.is_leaf: Array = self.size == 1

    @cached_property
    def roots(self) -> Array:
        return np.flatnonzero(self.parent < 0)

    @cached_property
    def tree_number(self) -> Array:
        """For each node, which of the roots it lies under."""
        return np.repeat(np.arange(len(self.roots)), self.size[self.roots])

    @cached_property
    def depth(self) -> Array:
        return self.path_sums(np.ones(self.n_nodes)).astype(np.intp) - 1

    @cached_property
    def leaf_count(self) -> Array:
        return self.subtree_sums(self.is_leaf)

    @cached_property
    def n_children(self) -> Array:
        return np.bincount(self.parent + 1, minlength=self.n_nodes + 1)[1:]

    @property
    def is_in_preorder(self) -> bool:
        """Whether the parents that this was made from really keep each subtree together."""
        return bool(((self.end <= self.end[self.parent]) | (self.parent < 0)).all())

    @cached_property
    def is_last_child(self) -> Array:
        last: Array = self.end == self.end[np.maximum(self.parent, 0)]
        return last

    def subtree_sums(self, values: Array) -> Array:
        """For each node, the sum over itself and everything under it."""
        running = np.cumsum(values, axis=0)
        running = np.concatenate([np.zeros_like(running[:1]), running])
        sums: Array = running[self.end] - running[:-1]
        return sums

    def path_sums(self, values: Array) -> Array:
        """For each node, the sum over itself and its ancestors."""
        expired = np.bincount(self.end, values, self.n_nodes + 1)[:-1]
        return np.cumsum(values - expired)

    def path_minima(self, values: Array) -> Array:
        """For each node of one tree, the least over itself and its ancestors."""
        above = self.parent.clip(0)
        least: Array = np.minimum(values, values[above])
        while above.any():  # each round looks twice as far up
            least, above = np.minimum(least, least[above]), above[above]
        return least

    def common_ancestors(self, some: Array, others: Array) -> Array:
        """For each pair, the last node that the paths to both pass."""
        found, later = np.minimum(some, others), np.maximum(some, others)
        going = np.flatnonzero(self.end[found] <= later)
        while len(going):
            found[going] = self.parent[found[going]]
            going = going[self.end[found[going]] <= later[going]]
        return np.asarray(found)

    def children(self, node: int) -> list[int]:
        found, child, end = [], node + 1, self.end[node]
        while child < end:
            found.append(child)
            child = int(self.end[child])
        return found

    def path(self, node: int) -> Array:
        """The nodes from the root down to `node`."""
        return np.flatnonzero(self.end[: node + 1] > node)


def _subtree_sizes(parent: Array) -> Array:
    sizes = [1] * (len(parent) + 1)  # the last stands for the parent of a root
    for node, above in zip(range(len(parent) - 1, 0, -1), parent[:0:-1].tolist()):
        sizes[above] += sizes[node]
    return np.array(sizes[:-1], np.intp)
