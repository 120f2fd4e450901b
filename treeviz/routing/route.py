"""Where rows end up, and what the tree says there."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.predictions import predictions_at
from treeviz.model.tree import TreeData
from treeviz.routing.binding import Binding
from treeviz.routing.compiler import program_for
from treeviz.routing.dates import with_dates
from treeviz.routing.number_types import forms_for
from treeviz.routing.program import Reading
from treeviz.tables.intake import as_row, as_table
from treeviz.tables.table import Table
from treeviz.util.cells import is_ambiguous, is_blank, mark_shown_by, to_number
from treeviz.util.columns import Array, objects
from treeviz.util.errors import RowError, listed, quoted

NO_DEFAULT: Any = object()
_DENSE_CELLS = 1 << 23  # a sparse matrix is made dense this many cells at a time


class Routed(NamedTuple):
    """`nodes` holds each row's leaf, or the split at which no branch took it."""

    binding: Binding
    nodes: Array
    is_live: bool = False  # a Pipeline's own steps made the values that were compared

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
        table = self.binding.table
        number = to_number(value, table.decimal)
        if compares and number is None:
            if is_ambiguous(value) or (table.is_text and mark_shown_by(value)):
                return f"{name} is {quoted(value)}, which reads two ways; {table.decimal_advice}"
            return f"{name} must be a number, not {quoted(value)}"
        if feature.floor is not None and number is not None and number < feature.floor:
            return (
                f"{name} is {quoted(value)}, but the Pipeline takes nothing under {feature.floor:g}"
            )
        if feature.filled_by and is_blank(value):
            return (
                f"{name} is missing, and only the live Pipeline's {feature.filled_by} can fill it"
            )
        if compares and number == number and tree.branches.float32_threshold is not None:
            fix = "make all of the columns float32, or none"
            return f"{name} is {quoted(value)}, whose branch depends on its type; {fix}"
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


def route_row(tree: TreeData, row: Any, names: Iterable[str] | None = None) -> Routed:
    """A lone row need only hold the values on its own path."""
    routed = _route(Binding(tree, as_row([row] if _is_document(tree, row) else row, names)))
    stop = routed.tree.feature[routed.nodes[0]]
    if stop >= 0 and routed.binding.source(routed.tree.features[stop])[1] is None:
        raise RowError(routed.reason(0))
    return routed


def route_table(tree: TreeData, table: Any, names: Iterable[str] | None = None) -> Routed:
    binding = Binding(tree, table_for(tree, table, names))
    binding.require_columns()
    return _route(binding)


def table_for(tree: TreeData, source: Any, names: Iterable[str] | None = None) -> Table:
    is_flat = isinstance(source, list | tuple) or getattr(source, "ndim", 0) == 1
    if is_flat and _is_document(tree, next(iter(source), None)):
        source = [[document] for document in source]
    return as_table(source, names)


def _is_document(tree: TreeData, row: Any) -> bool:
    """A Pipeline that starts with a vectoriser takes one text for a row."""
    return isinstance(row, str) and tree.pipeline is not None and not tree.inputs.names


def _route(binding: Binding) -> Routed:
    """A live Pipeline's own arithmetic has the last word on the tables that it takes as they are.

    Other rows follow the restated conditions, which were checked against it and can name a fault.
    """
    pipeline, needed = binding.tree.pipeline, binding.needed
    needs_steps = any(feature.made_by or feature.filled_by for feature in needed)
    if pipeline is None or not (binding.table.n_rows and binding.has_every_column):
        return _by_conditions(binding)
    if not needs_steps and binding.table.native is None:
        routed = _by_conditions(binding)
        if not len(routed.stuck):
            return routed
    try:
        return Routed(binding, _run(Binding(pipeline.tree, binding.encoded)), is_live=True)
    except RowError:
        routed = _by_conditions(binding)
        if not len(routed.stuck):
            raise
        return routed


def _by_conditions(binding: Binding) -> Routed:
    routed = _in_own_type(binding)
    if not routed.tree.shape.is_leaf.take(routed.nodes).all():
        dated = with_dates(binding.tree, binding.raw_columns())
        if dated is not binding.tree:
            return _in_own_type(Binding(dated, binding.table))
    return routed


def _in_own_type(binding: Binding) -> Routed:
    """With the cuts for the type of the table's numbers. A row that is in doubt stops there."""
    first, *others = (
        binding if form is binding.tree else Binding(form, binding.table)
        for form in forms_for(binding)
    )
    nodes, shape = _run(first), binding.tree.shape
    for other in map(_run, others):
        for row in np.flatnonzero(nodes != other).tolist():
            nodes[row] = np.intersect1d(shape.path(nodes[row]), shape.path(other[row]))[-1]
    return Routed(first, nodes)


def as_shown(routed: Routed) -> Routed:
    """The same rows, on a form of the tree whose conditions really lead them to their leaves."""
    tree, table, pipeline = routed.tree, routed.binding.table, routed.tree.pipeline
    if pipeline is None or not routed.is_live:
        return routed
    waits_for_steps = np.array([bool(f.filled_by) for f in tree.features] + [False])
    for form in (_by_conditions(routed.binding).tree, tree, tree.for_float32):
        binding = routed.binding if form is tree else Binding(form, table)
        nodes = _run(binding)
        if ((nodes == routed.nodes) | waits_for_steps[tree.feature[nodes]]).all():
            return Routed(binding, routed.nodes)
    encoded = replace(
        pipeline.tree,
        features=pipeline.features,
        inputs=replace(tree.inputs, precision=pipeline.tree.inputs.precision),
        outcomes=replace(tree.outcomes, linear=pipeline.tree.outcomes.linear),
        origin=tree.origin,
        pipeline=pipeline,
    )
    return Routed(Binding(encoded, table), routed.nodes)


def next_nodes(binding: Binding, splits: Array, rows: Array) -> Array:
    """The child that each row goes to from the split beside it; that split if none takes it."""
    program, n_nodes = program_for(binding.tree), binding.tree.n_nodes
    states, going = splits.copy(), np.arange(len(splits))
    while len(going):
        reads = program.reads[states[going]]
        for reading in np.unique(reads).tolist():
            at = going[reads == reading]
            values, faults = binding.read(program.readings[reading])
            invalid = None if faults is None else faults[rows[at]]
            states[at] = program.step(states[at], values[rows[at]], invalid)
        going = np.flatnonzero(states >= 2 * n_nodes)
    return states % n_nodes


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
        and not (binding.tree.inputs.hand_made and array.dtype == np.float32)
        and (array.flags.c_contiguous or array.flags.f_contiguous)
        and not any(reading.as_category for reading in readings)
        and not binding.match.keys
        and not any(f.missing_values or f.made_by or f.floor is not None for f in binding.needed)
    )
