"""The stored form of what each edge tests. `model.splits` turns it into predicates."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from treeviz.util.columns import Array, Coded


class Comparison(IntEnum):
    """How a value must stand to a threshold. The numbers only let a column hold these."""

    NONE = 0
    AT_MOST = 1
    ABOVE = 2
    BELOW = 3
    AT_LEAST = 4

    @property
    def opposite(self) -> Comparison:
        return _OPPOSITES[self]

    @cached_property
    def takes_low(self) -> bool:
        """Whether it holds for the numbers under the threshold."""
        return self in (Comparison.AT_MOST, Comparison.BELOW)

    @cached_property
    def ties_go_high(self) -> bool:
        """Whether the threshold itself belongs with the numbers over it."""
        return self in (Comparison.BELOW, Comparison.AT_LEAST)


_OPPOSITES = {
    Comparison.NONE: Comparison.NONE,
    Comparison.AT_MOST: Comparison.ABOVE,
    Comparison.ABOVE: Comparison.AT_MOST,
    Comparison.BELOW: Comparison.AT_LEAST,
    Comparison.AT_LEAST: Comparison.BELOW,
}
OPERATORS = {
    "<=": Comparison.AT_MOST,
    "≤": Comparison.AT_MOST,
    ">": Comparison.ABOVE,
    "<": Comparison.BELOW,
    ">=": Comparison.AT_LEAST,
    "≥": Comparison.AT_LEAST,
}

# Each property again, as a function of a whole column of comparisons.
opposites = np.array([each.opposite for each in Comparison], np.uint8).take
take_low = np.array([each.takes_low for each in Comparison]).take
ties_go_high = np.array([each.ties_go_high for each in Comparison]).take


class Limit(NamedTuple):
    comparison: Comparison
    threshold: float


class Doubt(NamedTuple):
    """The model's own threshold lies somewhere in here, since its print-out rounds it."""

    least: float
    most: float


class Branch(NamedTuple):
    """Which rows take the edge into a node, by the value of its parent's feature."""

    comparison: Comparison = Comparison.NONE
    threshold: float = 0.0
    values: tuple[Any, ...] = ()  # categories that take it
    missing: bool = False
    other: bool = False  # it takes every value that no sibling claims
    limit: Limit | None = None  # a second comparison that must hold, which makes it a range
    doubt: Doubt | None = None


@dataclass(frozen=True, eq=False)
class Branches:
    """For each node, the edge that leads into it.

    At a split, a missing value takes the edge that `takes_missing`. Any other value takes the edge
    whose `members` hold it, else the first whose comparison holds, else the one that `takes_other`.
    """

    comparison: Array
    threshold: Array
    members: Coded[tuple[int, ...]]  # positions in the feature's categories
    takes_missing: Array
    learned_missing: Array  # the model met missing values, and chose this edge for them
    takes_other: Array
    limits: Mapping[int, Limit] = field(default_factory=dict)  # of the edges that are ranges
    # A Pipeline's thresholds are exact cuts in raw units. It also keeps the shortest comparisons
    # that its model cannot tell from those, and the cuts for float32 columns if they differ.
    short_comparison: Array | None = None
    short_threshold: Array | None = None
    float32_threshold: Array | None = None
    doubt: Array | None = None  # if the thresholds are rounded, each edge's Doubt as two columns

    @staticmethod
    def blank(n_nodes: int) -> Branches:
        no_members: tuple[int, ...] = ()
        return Branches(
            comparison=np.full(n_nodes, Comparison.NONE, np.uint8),
            threshold=np.zeros(n_nodes),
            members=Coded.filled(no_members, n_nodes),
            takes_missing=np.zeros(n_nodes, bool),
            learned_missing=np.zeros(n_nodes, bool),
            takes_other=np.zeros(n_nodes, bool),
        )

    @cached_property
    def compares(self) -> Array:
        return self.comparison.astype(bool)

    @cached_property
    def member_counts(self) -> Array:
        return self.members.map(len).array(np.intp)


def comparisons_for(takes_low: Array, ties_high: Array) -> Array:
    low = np.where(ties_high, Comparison.BELOW, Comparison.AT_MOST)
    return np.where(takes_low, low, opposites(low)).astype(np.uint8)
