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

_BLOCK = 16_384  # pairs of a tree and a row stepped together; they stay in the processor's cache
_LEAST_ROWS = 4_096  # of a block; with more trees in it, their nodes would not stay there too
_STEPS_TO_FIRST_SWEEP, _STEPS_BETWEEN_SWEEPS = 7, 3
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


class Cells(NamedTuple):
    """A table as a Program reads it. Each array has a row for each reading."""

    values: Array
    invalid: Array | None


class Program(NamedTuple):
    readings: list[Reading]
    reads: Array  # for each state, a position in `readings`, or STOPPED
    cut: Array  # for each state, the largest value that is LOW
    jump: Array  # for each state and verdict, the next state
    categories: CategoryJumps
    n_nodes: int
    roots: Array
    depth: int

    def run(self, matrix: Array, columns: Array, invalid: Array | None) -> Array:
        """For each root, the node where each row stops.

        `columns` has the matrix's column for each reading.
        """
        n_rows = len(matrix)
        stops = np.empty((len(self.roots), n_rows), np.intp)
        if not self.readings:
            stops[:] = self.roots[:, None]
            return stops
        row_step, column_step = (stride // matrix.itemsize for stride in matrix.strides)
        cells, faults = matrix.ravel("K"), None if invalid is None else invalid.ravel("K")
        offset, running = columns[self.reads] * column_step, self.reads != STOPPED

        def walk(state: Array, bases: Array) -> Array:
            ends, pairs, steps = state, None, min(self.depth, _STEPS_TO_FIRST_SWEEP)
            while len(state):
                for _ in range(steps):
                    at = offset.take(state, mode="wrap")  # "wrap" skips the bounds check
                    at += bases
                    bad = None if faults is None else faults.take(at)
                    state = self.step(state, cells.take(at, mode="wrap"), bad)
                going = np.flatnonzero(running.take(state, mode="wrap"))
                if pairs is None:
                    ends, pairs = state, going
                else:
                    ends[pairs], pairs = state, pairs.take(going)
                state, bases, steps = state.take(going), bases.take(going), _STEPS_BETWEEN_SWEEPS
            return np.subtract(ends, self.n_nodes, out=ends, where=ends >= self.n_nodes)

        for start in range(0, n_rows, height := max(_BLOCK // len(self.roots), _LEAST_ROWS)):
            bases = np.arange(start, min(start + height, n_rows)) * row_step
            for first in range(0, len(self.roots), width := _BLOCK // len(bases)):
                roots = self.roots[first : first + width]
                ends = walk(np.repeat(roots, len(bases)), np.tile(bases, len(roots)))
                stops[first : first + width, start : start + height] = ends.reshape(len(roots), -1)
        return stops

    def children(self, splits: Array, rows: Array, cells: Cells) -> Array:
        """The child that each row goes to from the split beside it; that split if none takes it."""
        states, going = splits.copy(), np.arange(len(splits))
        while len(going):
            at = self.reads[states[going]], rows[going]
            invalid = None if cells.invalid is None else cells.invalid[at]
            states[going] = self.step(states[going], cells.values[at], invalid)
            going = np.flatnonzero(states >= 2 * self.n_nodes)
        return states % self.n_nodes

    def step(self, states: Array, values: Array, invalid: Array | None) -> Array:
        # The verdicts are built up in bytes, and then give the index of `jump[state, verdict]`.
        verdict = (values > self.cut.take(states, mode="wrap")).view(np.uint8)
        verdict += np.isnan(values).view(np.uint8) * np.uint8(Verdict.MISSING)
        if invalid is not None:
            verdict |= invalid.view(np.uint8) * np.uint8(Verdict.INVALID)
        index = states * len(Verdict)
        index += verdict
        following: Array = self.jump.take(index, mode="wrap")
        if len(self.categories.keys):
            return self.categories.follow(states, values, following)
        return following
