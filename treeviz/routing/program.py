"""A tree as jump tables, and the loop that steps every row through them at once.

State `i` is node `i`, and state `n + i` means that no branch of node `i` took the row. Later states
are the rungs of splits that are more than one comparison. This is the measured hot path of
`predict`, so the tables are flat arrays with computed indices.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treeviz.util.columns import Array

_BLOCK = 16_384  # rows stepped together; their state stays in the processor's cache
_STEPS_BETWEEN_SWEEPS = 3
_DENSE_LOOKUP = 1 << 22

STOPPED = -1  # what a state reads once its rows have nowhere to go


class Verdict(IntEnum):
    """What a state finds a value to be. These number the columns of `Program.jump`."""

    LOW = 0
    HIGH = 1
    MISSING = 2
    INVALID = 3


class Reading(NamedTuple):
    """One feature, as numbers or as positions in its categories."""

    feature: int
    as_category: bool


@dataclass(frozen=True, eq=False)
class CategoryJumps:
    """The next state for each pair of a state and a category that it lists."""

    keys: Array  # sorted
    targets: Array
    stride: int  # of a key, for each state
    n_states: int

    @staticmethod
    def of(states: Array, codes: Array, targets: Array, n_states: int) -> CategoryJumps:
        """Where a pair is given twice, the first holds."""
        stride = int(codes.max(initial=0)) + 3  # with room for a code off either end
        keys, first = np.unique(states * stride + codes + 1, return_index=True)
        return CategoryJumps(keys, targets[first], stride, n_states)

    @cached_property
    def _dense(self) -> Array | None:
        size = self.n_states * self.stride
        if size > _DENSE_LOOKUP:
            return None
        dense = np.zeros(size, np.int32)
        dense[self.keys] = self.targets
        return dense

    def follow(self, states: Array, values: Array, otherwise: Array) -> Array:
        # States that read numbers have no keys, so any code in range does for them.
        codes = np.fmin(np.fmax(values, -1), self.stride - 2).astype(np.intp)
        keys = states * self.stride + codes + 1
        if self._dense is not None:
            found = self._dense.take(keys)
        else:
            at = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
            found = self.targets[at] * (self.keys[at] == keys)
        return np.where(found, found, otherwise)


class Program(NamedTuple):
    readings: list[Reading]
    reads: Array  # for each state, a position in `readings`, or STOPPED
    cut: Array  # for each state, the largest value that is LOW
    jump: Array  # for each state and verdict, the next state
    categories: CategoryJumps
    n_nodes: int

    def run(self, matrix: Array, columns: Array, invalid: Array | None) -> Array:
        """The node where each row stops. `columns` has the matrix's column for each reading."""
        n_rows = len(matrix)
        stops = np.zeros(n_rows, np.intp)
        if not self.readings or not n_rows:
            return stops
        row_step, column_step = (stride // matrix.itemsize for stride in matrix.strides)
        cells = matrix.ravel("K")
        faults = None if invalid is None else invalid.ravel("K")
        offset = columns[self.reads] * column_step
        running = self.reads != STOPPED
        for start in range(0, n_rows, _BLOCK):
            rows = np.arange(start, min(start + _BLOCK, n_rows))
            bases, state = rows * row_step, np.zeros(len(rows), np.intp)
            while len(rows):
                for _ in range(_STEPS_BETWEEN_SWEEPS):
                    at = offset.take(state, mode="wrap")  # "wrap" skips the bounds check
                    at += bases
                    bad = None if faults is None else faults.take(at)
                    state = self.step(state, cells.take(at, mode="wrap"), bad)
                stops[rows] = state
                going = np.flatnonzero(running.take(state, mode="wrap"))
                if len(going) < len(rows):
                    rows, bases, state = rows.take(going), bases.take(going), state.take(going)
        np.subtract(stops, self.n_nodes, out=stops, where=stops >= self.n_nodes)
        return stops

    def step(self, states: Array, values: Array, invalid: Array | None) -> Array:
        # The index of `jump[state, verdict]` in the flattened table, built up in place.
        index = states * len(Verdict)
        index += values > self.cut.take(states, mode="wrap")
        missing = np.isnan(values)
        if missing.any():
            index += missing * int(Verdict.MISSING)
        if invalid is not None:
            index |= invalid * int(Verdict.INVALID)
        following: Array = self.jump.take(index, mode="wrap")
        if len(self.categories.keys):
            return self.categories.follow(states, values, following)
        return following
