"""The formula for one row, in one pass down the levels and one back up.

An edge multiplies the product by its own factor, and divides out that of the earlier edge on its
feature. In the same way it credits its feature for all the leaves under it, and takes back what
the earlier edge credits for those.
"""

import numpy as np

from treeviz.analysis.shapley.groves import Grove, Stakes, quadrature
from treeviz.util.columns import Array


class ByNode:
    def __init__(self, grove: Grove, stakes: Stakes) -> None:
        self.grove = grove
        points, self.weights = quadrature(int(grove.n_players.max()))
        self.mixing = np.column_stack([1 - points, points])
        self.z_before = grove.z[grove.earlier]
        self.values = np.where(grove.is_leaf, stakes.values[:, grove.nodes], 0)
        self.accounts = stakes.accounts[grove.nodes]
        self.forks = [_forks(grove.parent[level]) for level in grove.levels]

    def add(self, o: Array, totals: Array) -> None:
        """Adds one row's contributions to `totals`, which has an entry for each account."""
        grove = self.grove
        own, before = np.empty((2, 2, len(o)))
        own[0], own[1], before[0], before[1] = grove.z, o, self.z_before, o.take(grove.earlier)
        factor, replaced = self.mixing @ own, self.mixing @ before
        product = factor / replaced
        for level in grove.levels[1:]:
            product[:, level] *= product.take(grove.parent[level], axis=1, mode="wrap")

        for score, values in enumerate(self.values):
            under = product * values
            for level, (forks, firsts) in zip(grove.levels[:0:-1], self.forks[:0:-1]):
                sums = _sibling_sums(under[:, level], firsts)
                for at_point, own_sums in zip(under, sums):
                    at_point[forks] = own_sums
            credit = (own[1] - own[0]) * (self.weights @ (under / factor))
            credit -= (before[1] - before[0]) * (
                self.weights @ np.divide(under, replaced, out=under)
            )
            totals[score:] += np.bincount(self.accounts, credit, len(totals) - score)


def _forks(parents: Array) -> tuple[Array, Array | None]:
    """The parents of a level, and where the children of each start unless they are all pairs."""
    forks, firsts = np.unique(parents, return_index=True)
    return forks, None if np.array_equal(parents, np.repeat(forks, 2)) else firsts


def _sibling_sums(level: Array, firsts: Array | None) -> Array:
    sums: Array = (
        level[:, ::2] + level[:, 1::2] if firsts is None else np.add.reduceat(level, firsts, axis=1)
    )
    return sums
