"""Where rows end up, and what the tree says there."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.schema import Feature
from treeviz.model.statistics import Statistic
from treeviz.model.tree import TreeData
from treeviz.routing.answers import Answers, require_all
from treeviz.routing.binding import Binding
from treeviz.routing.dates import with_dates
from treeviz.routing.linear import linear_outputs
from treeviz.routing.number_types import forms_for
from treeviz.routing.running import run
from treeviz.tables.intake import as_row, as_table
from treeviz.tables.table import Table
from treeviz.util.cells import is_ambiguous, is_blank, is_missing, mark_shown_by, to_number
from treeviz.util.columns import Array
from treeviz.util.errors import RowError, listed, quoted


class Routed(NamedTuple):
    """`nodes` holds each row's leaf, or the split at which no branch took it.

    For a forest, it has a row of those for each tree.
    """

    binding: Binding
    nodes: Array
    encoded: Binding | None = None  # if a Pipeline's own steps made the values that were compared

    @property
    def tree(self) -> TreeData:
        return self.binding.tree

    @property
    def stuck(self) -> Array:
        return np.flatnonzero(~np.atleast_2d(self.tree.has_answer.take(self.nodes)).all(axis=0))

    def leaves(self) -> Array:
        require_all(self.stuck, self.reason, self.binding.table.n_rows > 1)
        return self.nodes

    def reason(self, row: int) -> str:
        tree, stops = self.tree, np.atleast_2d(self.nodes)[:, row]
        node = int(stops[tree.has_answer[stops].argmin()])
        if tree.shape.is_leaf[node]:
            return "its branch is cut off in the file; print the tree again with a larger max_depth"
        feature = tree.features[tree.feature[node]]
        if feature.statistic and not feature.made_by:
            return self._unfit_part(row, feature.statistic)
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
        if compares and number == number and tree.branches.doubt is not None:
            cut = quoted(tree.branches.threshold[node + 1])
            fix = "print the tree with more digits, or use the model"
            return f"{name} is {quoted(value)}, within the rounding of the file's {cut}; {fix}"
        problem = "is missing" if is_blank(value) else f"is {quoted(value)}"
        codes = [code for child in children for code in tree.branches.members[child]]
        known = [feature.values[code] for code in codes]
        choices = f"; the known values are {listed(known)}" if known else ""
        return f"{name} {problem}, which no branch takes{choices}"

    def _unfit_part(self, row: int, statistic: Statistic) -> str:
        for part in statistic.parts:
            name = self.tree.inputs.names[part.column]
            feature = Feature(name, part.column)
            cell = self.binding.cell(row, feature)
            if self.binding.source(feature)[1] is None:
                return f"the row has no value for {quoted(name)}"
            if part.border is None and is_missing(cell):
                return f"{quoted(name)} is missing, and CatBoost takes no missing category"
            if part.border is not None and to_number(cell, self.binding.table.decimal) is None:
                break
        return f"{quoted(name)} must be a number, not {quoted(cell)}"

    def answers(self) -> Answers:
        """One tree's own."""
        outcomes = self.tree.outcomes
        values = outcomes.values.take(self.nodes, axis=0)
        if outcomes.linear:
            values = linear_outputs(self.binding, self.nodes, values[:, 0])[:, None]
        return Answers(values, outcomes.labels, self.stuck, self.reason)


def route_row(tree: TreeData, row: Any, names: Iterable[str] | None = None) -> Routed:
    """A lone row need only hold the values on its own path."""
    routed = _route(Binding(tree, row_for(tree, row, names)))
    stop = routed.tree.feature[routed.nodes[0]]
    if stop >= 0 and routed.binding.source(routed.tree.features[stop])[1] is None:
        raise RowError(routed.reason(0))
    return routed


def route_table(tree: TreeData, table: Any, names: Iterable[str] | None = None) -> Routed:
    binding = Binding(tree, table_for(tree, table, names))
    binding.require_columns()
    return _route(binding)


def row_for(tree: TreeData, row: Any, names: Iterable[str] | None = None) -> Table:
    return as_row([row] if _is_document(tree, row) else row, names)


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
        encoded = Binding(pipeline.tree, binding.encoded)
        return Routed(binding, run(encoded), encoded)
    except RowError:
        routed = _by_conditions(binding)
        if not len(routed.stuck):
            raise
        return routed


def _by_conditions(binding: Binding) -> Routed:
    routed = _by_every_cut(binding)
    if not routed.tree.shape.is_leaf.take(routed.nodes, mode="wrap").all():
        dated = with_dates(binding.tree, binding.raw_columns())
        if dated is not binding.tree:
            return _by_every_cut(Binding(dated, binding.table))
    return routed


def _by_every_cut(binding: Binding) -> Routed:
    """With each set of cuts that may apply. A row stops at the first split where they differ."""
    first, *others = (
        binding if form is binding.tree else Binding(form, binding.table)
        for form in forms_for(binding)
    )
    nodes, shape = run(first), binding.tree.shape
    for other in map(run, others):
        differs = nodes != other
        nodes[differs] = shape.common_ancestors(nodes[differs], other[differs])
    return Routed(first, nodes)


def as_shown(routed: Routed) -> Routed:
    """The same rows, on a form of the tree whose conditions really lead them to their leaves."""
    tree, table, pipeline = routed.tree, routed.binding.table, routed.tree.pipeline
    if pipeline is None or routed.encoded is None:
        return routed
    waits_for_steps = np.array([bool(f.filled_by) for f in tree.features] + [False])
    for form in (_by_conditions(routed.binding).tree, tree, tree.for_float32):
        binding = routed.binding if form is tree else Binding(form, table)
        nodes = run(binding)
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
