"""A few trees at a time, level by level, with what the formula needs of each edge."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from treeviz.model.shape import Shape
from treeviz.model.tree import TreeData
from treeviz.routing.edge_tests import EdgeTests
from treeviz.routing.program import Cells
from treeviz.util.columns import Array

# A branch that no training row took gets next to nothing, so that the formula can divide by it.
_LEAST_SHARE, _LEAST_Z = 1e-20, 1e-30


@cache
def quadrature(n_features: int) -> tuple[Array, Array]:
    """Points from 0 to 1 and their weights, exact for a path that tests so many features."""
    points, weights = np.polynomial.legendre.leggauss(max((n_features + 1) // 2, 1))
    return (points + 1) / 2, weights / 2


def _shares_of_parents(forest: TreeData, nodes: Array) -> Array:
    cover, parents = forest.outcomes.cover, forest.shape.parent[nodes]
    assert cover is not None
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = np.nan_to_num(cover[nodes] / cover[parents], posinf=0)
    return np.where(parents < 0, 1, np.maximum(shares, _LEAST_SHARE))


def node_shares(forest: TreeData) -> Array:
    """The share of its tree's training rows at each node."""
    shape = forest.shape
    shares, order = _shares_of_parents(forest, np.arange(shape.n_nodes)), np.argsort(shape.depth)
    for level in np.split(order, np.cumsum(np.bincount(shape.depth)))[1:]:
        shares[level] *= shares[shape.parent[level]]
    return shares


def grove_bounds(shape: Shape, n_nodes: int) -> Iterator[tuple[int, int]]:
    """Runs of whole trees of about so many nodes."""
    firsts = np.unique(shape.roots // n_nodes, return_index=True)[1]
    return pairwise([*shape.roots[firsts].tolist(), shape.n_nodes])


class Stakes(NamedTuple):
    """What each node of a forest has to hand out. An account is one score of one column."""

    values: Array  # for each score of the node's own tree
    accounts: Array  # that the edge into the node credits for the first of those


class Grove:
    """Its arrays have an entry for each node, level after level. The roots come first.

    A player is a column of the model's own, as that sees it after any Pipeline.
    """

    def __init__(self, forest: TreeData, players: Array, start: int, stop: int) -> None:
        shape = forest.shape
        self.nodes = nodes = start + np.argsort(shape.depth[start:stop], kind="stable")
        ends = np.cumsum(np.bincount(shape.depth[nodes])).tolist()
        self.n_roots, self.levels = ends[0], [slice(*bounds) for bounds in pairwise(ends)]
        self.is_leaf, edges = shape.is_leaf[nodes], nodes[self.n_roots :]
        place = np.empty(len(nodes), np.intp)
        place[nodes - start] = np.arange(len(nodes))
        self.parent = np.append(np.zeros(self.n_roots, np.intp), place[shape.parent[edges] - start])

        # For each edge, the nearest one above it that has the same player; else the first root.
        earlier, nesting = _earlier(
            edges - start, shape.end[edges] - start, players[shape.parent[edges]]
        )
        self.earlier = np.append(
            np.zeros(self.n_roots, np.intp), (earlier + self.n_roots) * (nesting > 0)
        )
        order = np.argsort(nesting, kind="stable") + self.n_roots
        self._repeats = np.split(order, np.cumsum(np.bincount(nesting, minlength=1))[:-1])[1:]

        self.z = _shares_of_parents(forest, nodes)
        for repeats in self._repeats:
            self.z[repeats] = np.maximum(self.z[repeats] * self.z[self.earlier[repeats]], _LEAST_Z)
        self.n_players = np.zeros(len(nodes), np.intp)  # on the path to each node
        for level in self.levels:
            self.n_players[level] = self.n_players[self.parent[level]] + (self.earlier[level] == 0)
        self._n_splits = np.count_nonzero(~self.is_leaf)
        self._tests: WeakKeyDictionary[TreeData, EdgeTests] = WeakKeyDictionary()

    def passing(self, tree: TreeData, cells: Cells) -> Array:
        """For each node and row, the formula's o. `tree` is the form of the forest that decides."""
        if tree not in self._tests:
            self._tests[tree] = EdgeTests(tree, self.nodes[self.n_roots :])
        tests, n_rows = self._tests[tree], cells.values.shape[1]
        o = np.ones((len(self.nodes), n_rows), bool)
        passed = tests.passed(cells, out=o[self.n_roots :])
        if np.count_nonzero(passed) != self._n_splits * n_rows:
            row = int(passed.sum(axis=0).argmin())
            raise NoBranch(int(np.setdiff1d(tests.splits, tests.splits[passed[:, row]])[0]), row)
        for repeats in self._repeats:
            o[repeats] &= o.take(self.earlier[repeats], axis=0)
        return o


class NoBranch(Exception):
    """A split has no branch for a row. It need not lie on the row's path."""

    def __init__(self, split: int, row: int) -> None:
        self.split, self.row = split, row


def _earlier(starts: Array, ends: Array, players: Array) -> tuple[Array, Array]:
    """For each range, the smallest of its player's that holds it, and how many hold it."""
    # With each player's nodes laid end to end on one line, its ranges nest like brackets.
    span = int(ends.max(initial=0)) + 1
    opens, closes = players * span + starts, np.sort(players * span + ends)
    nesting = np.searchsorted(np.sort(opens), opens) - np.searchsorted(closes, opens, "right")
    line = int(closes.max(initial=0)) + 1
    order = np.argsort(places := nesting * line + opens)
    return order[np.searchsorted(places[order], places - line) - 1], nesting
