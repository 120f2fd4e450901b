"""Where rows end up, and what the tree says there."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.tree import TreeData
from treeviz.routing.binding import Binding
from treeviz.routing.compiler import program_for
from treeviz.routing.program import Reading
from treeviz.tables.columns import ArrayColumn
from treeviz.tables.intake import as_row, as_table
from treeviz.tables.table import Table
from treeviz.util.cells import is_ambiguous, is_blank, to_number
from treeviz.util.columns import Array, objects
from treeviz.util.errors import RowError, listed, quoted

NO_DEFAULT: Any = object()
_DENSE_CELLS = 1 << 23  # a sparse matrix is made dense this many cells at a time


class Routed(NamedTuple):
    """`nodes` holds each row's leaf, or the split at which no branch took it."""

    binding: Binding
    nodes: Array

    @property
    def tree(self) -> TreeData:
        return self.binding.tree

    @property
    def stuck(self) -> Array:
        return np.flatnonzero(~self.tree.shape.is_leaf.take(self.nodes))

    def leaves(self) -> Array:
        stuck = self.stuck
        if len(stuck):
            where = f"row {stuck[0]}: " if len(self.nodes) > 1 else ""
            raise RowError(where + self.reason(int(stuck[0])))
        return self.nodes

    def reason(self, row: int) -> str:
        tree, node = self.tree, int(self.nodes[row])
        feature = tree.features[tree.feature[node]]
        name, value = quoted(feature.name), self.binding.cell(row, feature)
        if self.binding.source(feature)[1] is None:
            return (
                f"the row has no value for {name}; it has {listed(self.binding.table.names or ())}"
            )
        children = tree.shape.children(node)
        compares = tree.branches.compares[children].any()
        if compares and to_number(value, self.binding.table.decimal) is None:
            if is_ambiguous(value):
                return f"{name} is {quoted(value)}, which reads two ways; give --decimal . or ,"
            return f"{name} must be a number, not {quoted(value)}"
        problem = "is missing" if is_blank(value) else f"is {quoted(value)}"
        codes = [code for child in children for code in tree.branches.members[child]]
        known = [feature.values[code] for code in codes]
        choices = f"; the known values are {listed(known)}" if known else ""
        return f"{name} {problem}, which no branch takes{choices}"

    def predictions(self, default: Any = NO_DEFAULT) -> Array:
        nodes = self.leaves() if default is NO_DEFAULT else self.nodes
        found = predictions_at(self.tree, nodes)
        self._add_linear_leaves(found)
        if default is not NO_DEFAULT and len(self.stuck):
            found = found.astype(object)
            found[self.stuck] = objects([default])
        return found

    def _add_linear_leaves(self, found: Array) -> None:
        features = self.tree.features
        for node, leaf in self.tree.outcomes.linear.items():
            rows = np.flatnonzero(self.nodes == node)
            total = np.full(len(rows), leaf.constant)
            for feature, weight in zip(leaf.features, leaf.weights):
                total += weight * self.binding.numbers(features[feature]).values[rows]
            found[rows] = np.where(np.isnan(total), found[rows], total)


def predictions_at(tree: TreeData, nodes: Array) -> Array:
    outcomes = tree.outcomes
    columns = [column.take(nodes) for column in outcomes.values.T]
    if outcomes.is_class:
        columns = [
            _label_array(labels).take(c, mode="clip") for labels, c in zip(outcomes.labels, columns)
        ]
        if len({column.dtype.kind for column in columns}) > 1:
            columns = [column.astype(object) for column in columns]
    return columns[0] if len(columns) == 1 else np.column_stack(columns)


def _label_array(labels: Sequence[Any]) -> Array:
    kinds = set(map(type, labels))
    return np.array(labels) if kinds in ({int}, {float}, {bool}) else objects(labels)


def route_row(tree: TreeData, row: Any, names: Sequence[str] | None = None) -> Routed:
    """A lone row need only hold the values on its own path."""
    routed = _route(Binding(tree, as_row(row, names)))
    stop = tree.feature[routed.nodes[0]]
    if stop >= 0 and routed.binding.source(tree.features[stop])[1] is None:
        raise RowError(routed.reason(0))
    return routed


def route_table(tree: TreeData, table: Any, names: Sequence[str] | None = None) -> Routed:
    if tree.pipeline and not tree.inputs.names and np.ndim(table) == 1:
        table = [[cell] if isinstance(cell, str) else cell for cell in table]  # documents
    binding = Binding(tree, as_table(table, names))
    binding.require_columns()
    return _route(binding)


def _route(binding: Binding) -> Routed:
    """A live pipeline's own arithmetic has the last word on the tables that it takes as they are.

    Other rows, and any that it refuses, follow the translated conditions, which can name a fault.
    """
    pipeline = binding.tree.pipeline
    if pipeline is not None and (binding.table.native is not None or pipeline.fills_from_rows):
        with suppress(RowError):
            return Routed(
                binding, _run(Binding(pipeline.tree, replace(binding.encoded, names=None)))
            )
    return Routed(binding, _run(binding))


def first_steps(tree: TreeData, nodes: Array, values: Array) -> Array:
    """The child that each value goes to from its split; the split itself if none takes it.

    The splits all test one feature, and `values` holds a row of that feature's values for each.
    """
    cells = values.ravel()
    table = Table(
        len(cells),
        len(tree.inputs.names),
        lambda _: ArrayColumn(cells),
        all_numbers=cells.dtype.kind == "f",
    )
    program = program_for(tree)
    read, faults = Binding(tree, table).read(program.readings[program.reads[nodes[0]]])
    states = np.repeat(nodes, values.shape[1])
    return program.step(states, read, faults).reshape(values.shape) % tree.n_nodes


def _run(binding: Binding) -> Array:
    tree, table = binding.tree, binding.table
    program = program_for(tree)
    readings = program.readings
    if not table.n_rows:
        return np.zeros(0, np.intp)
    if _usable_as_it_is(binding, readings):
        columns = np.array([tree.features[reading.feature].column for reading in readings])
        return program.run(table.native, columns, None)
    step = max(1, _DENSE_CELLS // max(len(readings), 1))
    if table.is_sparse and table.n_rows > step:
        matrix = table.native.tocsr()
        blocks = (as_table(matrix[start : start + step]) for start in range(0, table.n_rows, step))
        return np.concatenate([_run(Binding(tree, block)) for block in blocks])
    values = np.empty((len(readings), table.n_rows))
    invalid = None
    for index, reading in enumerate(readings):
        values[index], faults = binding.read(reading)
        if faults is not None and faults.any():
            invalid = np.zeros(values.shape, bool) if invalid is None else invalid
            invalid[index] = faults
    return program.run(values.T, np.arange(len(readings)), None if invalid is None else invalid.T)


def _usable_as_it_is(binding: Binding, readings: list[Reading]) -> bool:
    array = binding.table.native
    return (
        isinstance(array, np.ndarray)
        and array.dtype.kind == "f"
        and (array.flags.c_contiguous or array.flags.f_contiguous)
        and not any(reading.as_category for reading in readings)
        and not any(feature.missing_values or feature.made_by for feature in binding.needed)
    )
