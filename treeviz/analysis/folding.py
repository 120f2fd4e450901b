"""Which nodes to show. Every way of hiding nodes is decided here, and only here."""

from enum import IntEnum
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.rows import RoutedRows
from treeviz.model.shape import Shape
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, ranks_within
from treeviz.util.errors import OptionError

_SHOWN_TOGETHER = 4  # an opened split shows this many branches at once, and the rest one by one


class NodeKind(IntEnum):
    SPLIT = 0
    LEAF = 1
    FOLDED = 2  # a split whose subtree is hidden
    MERGED = 3  # a split whose leaves all agree
    REST = 4  # several hidden siblings; it sits where the first of them would
    CUT_OFF = 5  # a subtree that the file leaves out


@cache
def _among(kinds: tuple[NodeKind, ...]) -> Array:
    return np.array([kind in kinds for kind in NodeKind])


class FoldRequest(NamedTuple):
    root: int | None = None  # a node's id
    max_depth: int | None = None
    max_nodes: int | None = None
    merge: bool = False
    path_only: bool = False


class FoldedTree(NamedTuple):
    """The nodes to show, in preorder."""

    nodes: Array  # their positions in the whole tree
    shape: Shape
    kind: Array
    n_leaves: Array  # under each node
    n_branches: Array  # that each node stands for

    def where(self, *kinds: NodeKind) -> Array:
        """The positions of the nodes of these kinds."""
        return np.flatnonzero(_among(kinds).take(self.kind))

    def each_folded(self) -> "FoldedTree":
        """The same nodes, with every split as it would be if it alone were folded."""
        return self._replace(kind=np.where(self.kind == NodeKind.SPLIT, NodeKind.FOLDED, self.kind))


class _Queue(NamedTuple):
    """The order in which nodes are shown as the room grows."""

    nodes: Array
    boxes: Array  # used once each node is shown; infinite where it is no good place to stop
    needed: int  # how many of them must show, for the row's path


class Folding:
    """A request to fold a tree, ready to be met at any number of nodes."""

    def __init__(self, facts: Facts, request: FoldRequest) -> None:
        self.tree, self.shape = facts.tree, facts.tree.shape
        self.facts, self.data, self.request = facts, facts.data, request
        self.root = self._find_root()
        self.on_path = np.zeros(self.shape.n_nodes, bool)
        self.on_path[facts.path] = True
        if facts.row and not self.on_path[self.root]:
            raise OptionError(
                f"the row does not pass through node {request.root}; drop root or row"
            )
        self.merged = self._agreeing() if request.merge else np.zeros(self.shape.n_nodes, bool)
        self.allowed = self._allowed()

    @property
    def most_nodes(self) -> int:
        """How many nodes show when room is no object."""
        return min(len(self.allowed), self.request.max_nodes or len(self.allowed))

    def to(self, budget: int | None = None) -> FoldedTree:
        """At most `budget` boxes, unless the row's path takes more."""
        budget, nodes = min(budget or self.most_nodes, self.most_nodes), self.allowed
        if budget < len(nodes):
            queue = self._queue
            count = max(queue.needed, np.flatnonzero(queue.boxes <= budget).max(initial=-1) + 1)
            nodes = np.sort(np.append(queue.nodes[:count], self.root))
        return self._described(nodes)

    def _find_root(self) -> int:
        if self.request.root is None:
            return 0
        found = np.flatnonzero(self.tree.ids == self.request.root)
        if not len(found):
            ids = f"{self.tree.ids.min()} to {self.tree.ids.max()}"
            raise OptionError(f"the tree has no node {self.request.root}; its ids run from {ids}")
        return int(found[0])

    def _agreeing(self) -> Array:
        """The splits whose first and last leaves lie in one run of equal predictions."""
        shape, leaves = self.shape, np.flatnonzero(self.shape.is_leaf)
        values = self.tree.outcomes.values[leaves]
        known = self.tree.has_answer[leaves]
        differs = (values[1:] != values[:-1]).any(axis=1) | bool(self.tree.outcomes.linear)
        differs |= ~(known[1:] & known[:-1])
        run = np.concatenate([[0], np.cumsum(differs)])
        first = np.searchsorted(leaves, np.arange(shape.n_nodes))
        agree: Array = (run[first] == run[first + shape.leaf_count - 1]) & ~shape.is_leaf
        return agree

    def _allowed(self) -> Array:
        """The nodes left by every part of the request but `max_nodes`."""
        shape, root, max_depth = self.shape, self.root, self.request.max_depth
        if self.request.path_only:
            return np.flatnonzero(self.on_path[root:]) + root
        closed = self.merged
        if max_depth is not None:
            closed = closed | (shape.depth - shape.depth[root] >= min(max_depth, shape.n_nodes))
        inside = np.arange(root, shape.end[root])
        if not closed.any():
            return inside
        hidden = np.zeros(shape.n_nodes)
        hidden[inside[1:]] = (closed & ~self.on_path)[shape.parent[inside[1:]]]
        return np.flatnonzero(shape.path_sums(hidden)[inside] == 0) + root

    @cached_property
    def _queue(self) -> _Queue:
        """The splits that explain most open first, and the row's path before all."""
        shape, nodes = self.shape, self.allowed[1:]
        counts = self.tree.outcomes.support
        if self.data:
            counts = self.data.totals(np.arange(shape.n_nodes))
        at_leaves = np.ones(shape.n_nodes) if counts is None else np.fmax(counts, 0)
        n_rows = shape.subtree_sums(at_leaves * shape.is_leaf)
        from treeviz.analysis.worth import split_worth  # most pictures never fold

        worth = split_worth(self.facts, n_rows)
        worth = n_rows if worth is None else worth
        part = n_rows / np.maximum(n_rows[shape.parent], 1e-300)
        own_worth = worth[shape.parent] * part
        worth, n_rows = (np.where(self.on_path, np.inf, own) for own in (worth, n_rows))
        nodes = nodes[np.lexsort((-n_rows[nodes], shape.parent[nodes]))]
        parent = shape.parent[nodes]
        rank = ranks_within(np.unique(parent, return_counts=True)[1])
        wide = shape.n_children[parent] > _SHOWN_TOGETHER + 1
        together = ~wide | (rank < _SHOWN_TOGETHER)
        # A node is worth its parent's split, or a part of that if it is one of many branches.
        # It shows no sooner than the nodes above it.
        priority = np.full(shape.n_nodes, np.inf)
        priority[nodes] = worth[parent]
        priority[nodes[~together]] = np.fmin(worth[parent], own_worth[nodes])[~together]
        priority = shape.path_minima(priority)[nodes]
        size = np.where(together, n_rows[parent], n_rows[nodes])
        order = np.lexsort((rank, parent, shape.depth[nodes], -size, -priority))
        # A wide split needs one more box, for the rest of its branches.
        boxes = 1 + np.cumsum(1 + (wide & (rank == 0))[order])
        may_stop = np.append((~together | (rank == 0))[order][1:], True)
        return _Queue(
            nodes[order], np.where(may_stop, boxes, np.inf), int(np.isinf(priority).sum())
        )

    def _described(self, nodes: Array) -> FoldedTree:
        shape = self.shape
        if len(nodes) == shape.n_nodes:
            kind = np.where(shape.is_leaf, self._leaf_kinds(nodes), NodeKind.SPLIT)
            return FoldedTree(nodes, shape, kind, shape.leaf_count, np.ones(len(nodes), np.intp))
        rests = {} if self.request.path_only else self._hidden_siblings(nodes)
        nodes = np.sort(np.append(nodes, np.array(list(rests), np.intp)))
        parent = np.searchsorted(nodes, shape.parent[nodes])
        parent[0] = -1
        outline = Shape(parent)
        kind = np.select(
            [~outline.is_leaf, shape.is_leaf[nodes], self.merged[nodes]],
            [NodeKind.SPLIT, self._leaf_kinds(nodes), NodeKind.MERGED],
            NodeKind.FOLDED,
        )
        n_leaves, n_branches = shape.leaf_count[nodes], np.ones(len(nodes), np.intp)
        for first, hidden in rests.items():
            if len(hidden) > 1:
                at = np.searchsorted(nodes, first)
                kind[at], n_branches[at] = NodeKind.REST, len(hidden)
                n_leaves[at] = shape.leaf_count[hidden].sum()
        return FoldedTree(nodes, outline, kind, n_leaves, n_branches)

    def _leaf_kinds(self, nodes: Array) -> Array:
        return np.where(self.tree.has_answer[nodes], NodeKind.LEAF, NodeKind.CUT_OFF)

    def _hidden_siblings(self, nodes: Array) -> dict[int, list[int]]:
        """The hidden children of each partly open split, keyed by the first of them."""
        shape = self.shape
        n_shown = np.bincount(np.searchsorted(nodes, shape.parent[nodes[1:]]), minlength=len(nodes))
        partly_open = nodes[(n_shown > 0) & (n_shown < shape.n_children[nodes])]
        groups = (np.setdiff1d(shape.children(s), nodes).tolist() for s in partly_open.tolist())
        return {group[0]: group for group in groups}


def typical_values(tree: TreeData, nodes: Array) -> Array:
    """What folded subtrees predict. Boosters keep no usable value at splits, so take a mean."""
    outcomes, shape = tree.outcomes, tree.shape
    if outcomes.kind.is_prediction or outcomes.support is None:
        own: Array = outcomes.values[nodes]
        return own
    weights = np.where(shape.is_leaf, np.fmax(outcomes.support, 1e-9), 0)[:, None]
    totals = shape.subtree_sums(np.where(weights > 0, outcomes.values, 0) * weights)
    means: Array = totals[nodes] / np.fmax(shape.subtree_sums(weights)[nodes], 1e-9)
    return means


def node_scores(data: RoutedRows, folded: FoldedTree, shown: Array) -> Array:
    """Accuracy or error at each node. A folded one is judged by what it shows."""
    means = data.mean_scores(folded.nodes)
    at = folded.where(NodeKind.FOLDED)
    for own in at[~np.isnan(shown[at])].tolist():
        means[own] = data.score_of(int(folded.nodes[own]), shown[own])
    return means
