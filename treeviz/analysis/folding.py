"""Which nodes to show. Every way of hiding nodes is decided here, and only here."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.model.shape import Shape
from treeviz.model.tree import Tree
from treeviz.util.columns import Array, ranks_within
from treeviz.util.errors import OptionError
from treeviz.views.options import Options
from treeviz.views.tree.diagram import FOLDED, LEAF, MERGED, REST, SPLIT

_SHOWN_TOGETHER = 4  # an opened split shows this many branches at once, and the rest one by one


@dataclass(frozen=True, eq=False)
class View:
    """A REST node stands for several siblings, and sits at the first of them."""

    nodes: Array
    shape: Shape
    kind: Array
    leaves: Array  # under each node
    branches: Array  # that each node stands for


class Folder:
    def __init__(self, tree: Tree, options: Options, path: Array, counts: Array | None) -> None:
        self.tree, self.shape, self.options, self.counts = tree, tree.shape, options, counts
        self.root = self._find_root()
        self.on_path = np.zeros(tree.n_nodes, bool)
        self.on_path[path] = True
        if len(path) and not self.on_path[self.root]:
            raise OptionError(
                f"the row does not pass through node {options.root}; drop root or row"
            )
        self.merged = self._agreeing() if options.merge else np.zeros(tree.n_nodes, bool)
        self.allowed = self._allowed()

    def _find_root(self) -> int:
        if self.options.root is None:
            return 0
        found = np.flatnonzero(self.tree.ids == self.options.root)
        if not len(found):
            ids = f"{self.tree.ids.min()} to {self.tree.ids.max()}"
            raise OptionError(f"the tree has no node {self.options.root}; its ids run from {ids}")
        return int(found[0])

    def _agreeing(self) -> Array:
        shape, leaves = self.shape, np.flatnonzero(self.shape.is_leaf)
        values = self.tree.outcomes.values[leaves]
        differs = (values[1:] != values[:-1]).any(axis=1) | bool(self.tree.outcomes.linear)
        run = np.concatenate([[0], np.cumsum(differs)])
        first = np.searchsorted(leaves, np.arange(shape.n_nodes))
        agree: Array = (run[first] == run[first + shape.leaf_count - 1]) & ~shape.is_leaf
        return agree

    def _allowed(self) -> Array:
        """The nodes left by every option but `max_nodes`."""
        shape, root = self.shape, self.root
        if self.options.path_only:
            return np.flatnonzero(self.on_path[root:]) + root
        closed = self.merged
        if self.options.max_depth is not None:
            closed = closed | (
                shape.depth - shape.depth[root] >= min(self.options.max_depth, shape.n_nodes)
            )
        inside = np.arange(root, shape.end[root])
        if not closed.any():
            return inside
        hidden = np.zeros(shape.n_nodes)
        hidden[inside[1:]] = (closed & ~self.on_path)[shape.parent[inside[1:]]]
        return np.flatnonzero(shape.path_sums(hidden)[inside] == 0) + root

    @cached_property
    def _queue(self) -> tuple[Array, Array, int]:
        """Nodes by priority; the boxes used up to each good place to stop; how many must show."""
        shape, nodes = self.shape, self.allowed[1:]
        weights = self.tree.outcomes.support if self.counts is None else self.counts
        at_leaves = np.ones(shape.n_nodes) if weights is None else np.fmax(weights, 0)
        people = np.where(self.on_path, np.inf, shape.subtree_sums(at_leaves * shape.is_leaf))
        nodes = nodes[np.lexsort((-people[nodes], shape.parent[nodes]))]
        parent = shape.parent[nodes]
        rank = ranks_within(np.unique(parent, return_counts=True)[1])
        wide = shape.n_children[parent] > _SHOWN_TOGETHER + 1
        together = ~wide | (rank < _SHOWN_TOGETHER)
        priority = np.where(together, people[parent], people[nodes])
        order = np.lexsort((rank, parent, shape.depth[nodes], -priority))
        boxes = 1 + np.cumsum(1 + (wide & (rank == 0))[order])
        starts = np.append((~together | (rank == 0))[order][1:], True)
        return nodes[order], np.where(starts, boxes, np.inf), int(np.isinf(priority).sum())

    def view(self, budget: int | None = None) -> View:
        """At most `budget` boxes, unless the row's path takes more."""
        budget = min(filter(None, (budget, self.options.max_nodes, len(self.allowed))))
        nodes = self.allowed
        if budget < len(nodes):
            queue, boxes, needed = self._queue
            count = max(needed, np.flatnonzero(boxes <= budget).max(initial=-1) + 1)
            nodes = np.sort(np.append(queue[:count], self.root))
        return self._described(nodes)

    def _described(self, nodes: Array) -> View:
        shape = self.shape
        if len(nodes) == shape.n_nodes:
            kind = np.where(shape.is_leaf, LEAF, SPLIT)
            return View(nodes, shape, kind, shape.leaf_count, np.ones(len(nodes), np.intp))
        rests: dict[int, list[int]] = {}
        shown_children = np.bincount(
            np.searchsorted(nodes, shape.parent[nodes[1:]]), minlength=len(nodes)
        )
        partly_open = (shown_children > 0) & (shown_children < shape.n_children[nodes])
        if not self.options.path_only:
            for split in nodes[partly_open].tolist():
                others = np.setdiff1d(shape.children(split), nodes).tolist()
                rests[others[0]] = others
        nodes = np.sort(np.append(nodes, np.array(list(rests), np.intp)))
        parent = np.searchsorted(nodes, shape.parent[nodes])
        parent[0] = -1
        outline = Shape(parent)
        kind = np.select(
            [~outline.is_leaf, shape.is_leaf[nodes], self.merged[nodes]],
            [SPLIT, LEAF, MERGED],
            FOLDED,
        )
        leaves, branches = shape.leaf_count[nodes], np.ones(len(nodes), np.intp)
        for first, others in rests.items():
            if len(others) > 1:
                at = np.searchsorted(nodes, first)
                kind[at], leaves[at], branches[at] = (
                    REST,
                    shape.leaf_count[others].sum(),
                    len(others),
                )
        return View(nodes, outline, kind, leaves, branches)
