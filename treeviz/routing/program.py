"""A tree compiled to jump tables, and the loop that steps every row through them at once.

State `i` is node `i`, and state `n + i` means "no branch of node `i` took the row". A state reads
one slot: a feature as a number (`2 * feature`) or as a category code (`2 * feature + 1`). Splits
that are not one plain comparison become chains of extra states.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from treeviz.model.parts import LE, LT, MISSING, NO_OP, OTHER
from treeviz.util.cells import aliases
from treeviz.util.columns import Array, ranks_within

if TYPE_CHECKING:
    from treeviz.model.tree import Tree

LOW, HIGH, ABSENT, INVALID = range(4)
_BLOCK = 16_384  # rows stepped together; their state stays in the processor's cache
_STEPS_BETWEEN_SWEEPS = 3
_DENSE_LOOKUP = 1 << 22


@dataclass(frozen=True, eq=False)
class Program:
    slot: Array  # -1 once a row has stopped
    cut: Array
    jump: Array  # (states, 4)
    keys: Array  # sorted `state * stride + code + 1`
    targets: Array
    stride: int
    n_nodes: int
    slots: list[int]

    def run(self, matrix: Array, columns: Array, invalid: Array | None) -> Array:
        """The node where each row stops. `columns[slot]` is the slot's column in `matrix`."""
        n_rows = len(matrix)
        stops = np.zeros(n_rows, np.intp)
        if not self.slots or not n_rows:
            return stops
        row_step, column_step = (stride // matrix.itemsize for stride in matrix.strides)
        cells = matrix.ravel("K")
        faults = None if invalid is None else invalid.ravel("K")
        offset = columns[np.maximum(self.slot, self.slots[0])] * column_step
        running = self.slot >= 0
        for start in range(0, n_rows, _BLOCK):
            rows = np.arange(start, min(start + _BLOCK, n_rows))
            bases, state = rows * row_step, np.zeros(len(rows), np.intp)
            while len(rows):
                for _ in range(_STEPS_BETWEEN_SWEEPS):
                    at = offset.take(state, mode="wrap")
                    at += bases
                    bad = None if faults is None else faults.take(at)
                    state = self.step(state, cells.take(at, mode="wrap"), bad)
                stops[rows] = state
                going = np.flatnonzero(running.take(state, mode="wrap"))
                if len(going) < len(rows):
                    rows, bases, state = rows.take(going), bases.take(going), state.take(going)
        np.subtract(stops, self.n_nodes, out=stops, where=stops >= self.n_nodes)
        return stops

    def step(self, state: Array, values: Array, invalid: Array | None) -> Array:
        choice = state << 2
        choice += values > self.cut.take(state, mode="wrap")
        absent = np.isnan(values)
        if absent.any():
            choice += absent * ABSENT
        if invalid is not None:
            choice |= invalid * INVALID
        following: Array = self.jump.take(choice, mode="wrap")
        return self._look_up(state, values, following) if len(self.keys) else following

    @cached_property
    def _dense_lookup(self) -> Array | None:
        size = len(self.slot) * self.stride
        if size > _DENSE_LOOKUP:
            return None
        dense = np.zeros(size, np.int32)
        dense[self.keys] = self.targets
        return dense

    def _look_up(self, state: Array, values: Array, otherwise: Array) -> Array:
        # States that read numbers have no keys, so any code in range does for them.
        codes = np.fmin(np.fmax(values, -1), self.stride - 2).astype(np.intp)
        keys = state * self.stride + codes + 1
        if self._dense_lookup is not None:
            found = self._dense_lookup.take(keys)
        else:
            at = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
            found = self.targets[at] * (self.keys[at] == keys)
        return np.where(found, found, otherwise)


def compile_tree(tree: Tree) -> Program:
    shape, branches, n = tree.shape, tree.branches, tree.n_nodes
    parent, op = shape.parent, branches.op
    edge_cut = tree.edge_cuts
    is_low = (op == LE) | (op == LT)
    splits = np.flatnonzero(~shape.is_leaf)

    slot, cut = np.full(2 * n, -1), np.full(2 * n, np.inf)
    jump = np.repeat(np.arange(2 * n), 4).reshape(-1, 4)
    jump[splits] += n
    for flag, outcomes in ((OTHER, (LOW, HIGH)), (MISSING, (ABSENT,))):
        taking = np.flatnonzero(branches.flags & flag)
        for outcome in outcomes:
            jump[parent[taking], outcome] = taking

    edges, codes = _members(tree)
    compared = np.flatnonzero(op != NO_OP)
    by_number = np.bincount(parent[compared], minlength=n) > 0
    by_category = np.bincount(parent[edges], minlength=n) > 0
    slot[splits] = 2 * tree.feature[splits] + (by_category | ~by_number)[splits]

    pairs = np.flatnonzero(by_number & ~by_category & (shape.n_children == 2))
    first, second = pairs + 1, shape.end[pairs + 1]
    plain = (op[first] ^ 1 == op[second]) & (edge_cut[first] == edge_cut[second])
    cut[pairs[plain]] = edge_cut[first[plain]]
    for side in (first[plain], second[plain]):
        jump[parent[side], np.where(is_low[side], LOW, HIGH)] = side
    by_number[pairs[plain]] = False

    # The rest are tried in the order written, so the chains are built from their far ends.
    chained = compared[by_number[parent[compared]]][::-1]
    extra = jump[parent[chained]]
    for position, edge in enumerate(chained.tolist()):
        node = parent[edge]
        extra[position] = jump[node]
        extra[position, LOW if is_low[edge] else HIGH] = edge
        jump[node, [LOW, HIGH]] = 2 * n + position
    slot = np.concatenate([slot, 2 * tree.feature[parent[chained]]])

    stride = int(codes.max(initial=0)) + 3
    keys, earliest = np.unique(parent[edges] * stride + codes + 1, return_index=True)
    return Program(
        slot=slot,
        cut=np.concatenate([cut, edge_cut[chained]]),
        jump=np.concatenate([jump, extra]),
        keys=keys,
        targets=edges[earliest],
        stride=stride,
        n_nodes=n,
        slots=np.flatnonzero(np.bincount(slot + 1)[1:]).tolist(),
    )


def _members(tree: Tree) -> tuple[Array, Array]:
    """Every (edge, category code) pair; those that only match loosely come last."""
    members = tree.branches.members
    lengths = np.array([len(group) for group in members.values])
    flat = np.array([code for group in members.values for code in group], np.intp)
    counts = lengths[members.codes]
    edges = np.repeat(np.arange(tree.n_nodes), counts)
    codes = flat[(np.cumsum(lengths) - lengths)[members.codes[edges]] + ranks_within(counts)]
    if not tree.inputs.hand_made:
        return edges, codes
    alike = {f: found for f in tree.tested if (found := aliases(tree.features[f].categories))}
    tested = tree.feature[tree.shape.parent[edges]]
    loose = [
        (edges[i], other)
        for i in np.flatnonzero(np.isin(tested, list(alike))).tolist()
        for other in alike[tested[i]].get(codes[i], ())
    ]
    more = np.array(loose, np.intp).reshape(-1, 2)
    return np.concatenate([edges, more[:, 0]]), np.concatenate([codes, more[:, 1]])
