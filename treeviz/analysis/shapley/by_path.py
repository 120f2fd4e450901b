"""The formula for many rows, as matrix products over leaves whose paths test as many features."""

from collections.abc import Iterator

import numpy as np

from treeviz.analysis.shapley.groves import Grove, Stakes, quadrature
from treeviz.util.columns import Array

_CELLS = 60_000  # of a leaf, a feature and a row; so many stay in the processor's cache
_ROWS = 512
_ROWS_FOR_EACH_PATTERN = 3  # with more, it pays to work out each pattern once and look rows up


class _Paths:
    """Some leaves. `z` has a row for each, with an entry for each feature on its path."""

    def __init__(self, z: Array) -> None:
        points, weights = quadrature(z.shape[1])
        if_failed = z[:, None] * (1 - points[:, None])  # by leaf, point and feature
        if_passed = if_failed + points[:, None]
        self.all_failed = np.log(if_failed).sum(axis=2, keepdims=True)
        self.gain = np.log(if_passed / if_failed)
        # Every feature that fails gets the same, so one that passes is credited on top of that.
        self.loss = weights / (1 - points)
        credit = (1 - z[:, None]) * weights[:, None] / if_passed + self.loss[:, None]
        self.credit = np.ascontiguousarray(credit.transpose(0, 2, 1))

    def shares(self, o: Array) -> Array:
        """By leaf, feature and row, as `o` is: what a leaf of value 1 gives the feature."""
        o = o.astype(float)
        product = self.gain @ o
        product += self.all_failed
        np.exp(product, out=product)
        shares: Array = self.credit @ product
        shares *= o
        shares -= (self.loss @ product)[:, None]
        return shares


def add_by_path(grove: Grove, stakes: Stakes, o: Array, totals: Array) -> None:
    """`totals` has a row for each account, and `o` for each node. Both have the rows as columns."""
    last_edges, n_rows = _last_edges(grove), o.shape[1]
    is_zero = stakes.values[:, grove.nodes] == 0
    counts, first_score = grove.is_leaf & ~is_zero.all(axis=0), is_zero.argmin(axis=0)
    for n_players in np.unique(grove.n_players[counts & (grove.n_players > 0)]).tolist():
        alike = np.flatnonzero(counts & (grove.n_players == n_players))
        # A pure leaf adds to one class alone, so leaves of a class make a narrow block.
        alike = alike[np.argsort(first_score[alike], kind="stable")]
        step = _CELLS // (n_players * min(n_rows, _ROWS)) + 1
        for leaves in (alike[start : start + step] for start in range(0, len(alike), step)):
            edges = last_edges[leaves, :n_players]
            paths, accounts = _Paths(grove.z[edges]), stakes.accounts[grove.nodes[edges]]
            values = np.broadcast_to(
                stakes.values[:, grove.nodes[leaves], None], (len(stakes.values), *edges.shape)
            )
            if n_rows >= _ROWS_FOR_EACH_PATTERN << n_players:
                shares = _looked_up(paths, o, edges)
                accounts, values = accounts.T, values.transpose(0, 2, 1)
            else:
                shares = (paths.shares(o[edges, rows]) for rows in _row_blocks(n_rows))
            used, booking = _booking(accounts.ravel(), values.reshape(len(values), -1))
            for rows, block in zip(_row_blocks(n_rows), shares):
                totals[used, rows] += booking @ block.reshape(edges.size, -1)


def _row_blocks(n_rows: int) -> Iterator[slice]:
    return (slice(start, start + _ROWS) for start in range(0, n_rows, _ROWS))


def _last_edges(grove: Grove) -> Array:
    """For each node, the last edge on each player on the way to it."""
    edges = np.zeros((len(grove.nodes), grove.n_players.max()), np.int32)
    column = grove.n_players - 1
    for level in grove.levels:
        own, earlier = np.arange(level.start, level.stop), grove.earlier[level]
        column[level] = np.where(earlier > 0, column[earlier], column[level])
        edges[level] = edges[grove.parent[level]]
        edges[own, column[level]] = own
    return edges


def _looked_up(paths: _Paths, o: Array, edges: Array) -> Iterator[Array]:
    """Blocks of shares by feature, leaf and row. A row's answers on a path are a binary number."""
    (n_leaves, n_players), kind = edges.shape, np.min_scalar_type((1 << edges.shape[1]) - 1)
    patterns = np.arange(1 << n_players) >> np.arange(n_players)[:, None] & 1
    table = paths.shares(patterns).transpose(1, 0, 2).reshape(n_players, -1)
    numbers = np.zeros((n_leaves, o.shape[1]), kind)
    for column in edges.T[::-1]:
        numbers += numbers
        numbers += o[column].view(np.uint8)
    starts = np.arange(n_leaves)[:, None] << n_players
    for rows in _row_blocks(o.shape[1]):
        yield table.take(starts + numbers[:, rows], axis=1, mode="wrap")


def _booking(accounts: Array, values: Array) -> tuple[Array, Array]:
    """The accounts that a block adds to, and the matrix that takes its shares to them."""
    score, share = np.nonzero(values)
    used, which = np.unique(accounts[share] + score, return_inverse=True)
    booking = np.zeros((len(used), len(accounts)))
    booking[which, share] = values[score, share]
    return used, booking
