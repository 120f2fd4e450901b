"""A table's columns, read as a tree's library reads them."""

from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from treeviz.model.cuts import LIGHTGBM_ZERO
from treeviz.model.questions import with_answer_columns
from treeviz.model.schema import Coding, Feature, Inputs, Precision
from treeviz.model.statistics import Statistic
from treeviz.model.tree import TreeData
from treeviz.routing import live
from treeviz.routing.categories import category_codes, matcher_for
from treeviz.routing.dates import date_numbers
from treeviz.routing.matching import match_columns
from treeviz.routing.program import Reading
from treeviz.tables.columns import Column
from treeviz.tables.intake import as_table
from treeviz.tables.table import Numbers, Table
from treeviz.util.cells import to_number
from treeviz.util.columns import Array
from treeviz.util.errors import RowError, quoted

if TYPE_CHECKING:
    from treeviz.routing.statistics import Lookup


class Binding:
    def __init__(self, tree: TreeData, table: Table) -> None:
        tree = with_answer_columns(tree, table.names or ())
        self.tree, self.table = tree, table
        linear = {f for leaf in tree.outcomes.linear.values() for f in leaf.features}
        self.needed = [tree.features[f] for f in sorted({*tree.tested, *linear})]
        for feature in self.needed:
            _check_routable(tree, feature, table)
        self.match = match_columns(tree.inputs, table, self.needed)
        self._looked_up: dict[Statistic, tuple[Table, int | None]] = {}

    def require_columns(self) -> None:
        if self.table.n_rows:
            for feature in self.needed:
                for column in () if feature.made_by else feature.columns:
                    self.match.require(column)

    def source(self, feature: Feature) -> tuple[Table, int | None]:
        if feature.statistic:
            if feature.statistic not in self._looked_up:
                self._looked_up[feature.statistic] = self._look_up(feature, feature.statistic)
            return self._looked_up[feature.statistic]
        if feature.made_by:
            return self.encoded, feature.column
        return self.table, self.match.position(feature.column)

    def _look_up(self, feature: Feature, statistic: Statistic) -> tuple[Table, int | None]:
        """As a table of one column."""
        sources = [self.source(each) for each in feature.key_parts]
        positions = [position for _, position in sources if position is not None]
        if len(positions) < len(sources):
            return self.table, None
        values = self._lookup(sources[0][0]).values(statistic, positions)
        return as_table(values[:, None]), 0

    @cached_property
    def _lookup(self) -> Callable[[Table], "Lookup"]:
        from treeviz.routing.statistics import Lookup  # only CatBoost needs it

        return cache(Lookup)

    def raw_columns(self) -> dict[int, Column]:
        """The table's own column for each tested feature that it has one for."""
        raw = ((at, self.tree.features[at]) for at in self.tree.tested)
        found = {
            at: self.match.position(f.column) for at, f in raw if f.column >= 0 and not f.made_by
        }
        return {at: self.table.column(c) for at, c in found.items() if c is not None}

    def cell(self, row: int, feature: Feature) -> Any:
        table, position = self.source(feature)
        return None if position is None else table.cell(row, position)

    def is_float32(self, feature: Feature) -> bool:
        table, position = self.source(feature)
        return position is not None and table.column(position).is_float32

    def read(self, reading: Reading) -> Numbers:
        feature = self.tree.features[reading.feature]
        return self.codes(feature) if reading.as_category else self.numbers(feature)

    def _inputs(self, feature: Feature) -> Inputs:
        pipeline = self.tree.pipeline
        return pipeline.tree.inputs if pipeline and feature.made_by else self.tree.inputs

    def omits_zeros(self, feature: Feature) -> bool:
        """Whether entries that the table does not store count as missing."""
        return self._inputs(feature).sparse_is_missing and self.source(feature)[0].is_sparse

    def numbers(self, feature: Feature) -> Numbers:
        table, position = self.source(feature)
        if position is None:
            return Numbers(np.full(table.n_rows, np.nan), np.ones(table.n_rows, bool))
        if feature.time_unit:
            return date_numbers(table.column(position), feature.time_unit)
        if feature.levels and not table.all_numbers:
            values, invalid = _levels_or_numbers(feature, table, position)
        else:
            values, invalid = table.numbers(position)
        if self.omits_zeros(feature):
            stored = np.zeros(table.n_rows, bool)
            stored[table.native[:, [position]].indices] = True
            values = np.where(stored, values, np.nan)
        precision = self._inputs(feature).precision
        is_integer_array = isinstance(table.native, np.ndarray) and table.native.dtype.kind != "f"
        if precision is Precision.LIGHTGBM and is_integer_array:
            values = values.astype(np.float32).astype(float)
        if self.tree.inputs.hand_made:
            values = _meeting_typed_cuts(self.tree, table.column(position), values)
        if feature.missing_values:
            is_marker = np.isin(_as_model_sees(values, precision), feature.missing_values)
            values = np.where(is_marker, np.nan, values)
        if feature.floor is not None:
            under = values < feature.floor
            values = np.where(under, np.nan, values)
            if not feature.under_floor_is_missing:
                invalid = under if invalid is None else invalid | under
        return Numbers(values, invalid)

    def codes(self, feature: Feature) -> Numbers:
        table, position = self.source(feature)
        numbers = partial(self.numbers, feature)
        if position is None:
            return numbers()
        return category_codes(feature, self._inputs(feature), table, position, numbers)

    @property
    def has_every_column(self) -> bool:
        columns = range(len(self.tree.inputs.names))
        return all(self.match.position(column) is not None for column in columns)

    @cached_property
    def encoded(self) -> Table:
        """The rows after the live Pipeline's steps."""
        assert self.tree.pipeline is not None
        rows = live.native_rows(self.tree, self.match)
        return live.encode(self.tree.pipeline, rows, self.table.n_rows)


def _meeting_typed_cuts(tree: TreeData, column: Column, values: Array) -> Array:
    """A float32 that prints as 51.4 is a hair over it, but a typed `<=51.4` is meant to take it."""
    if not column.is_float32:
        return values
    limits = [limit.threshold for limit in tree.branches.limits.values()]
    typed = np.unique([*tree.branches.threshold[tree.branches.compares], *limits, np.inf])
    with np.errstate(over="ignore"):
        narrowed = typed.astype(np.float32).astype(float)
    at = np.searchsorted(narrowed, values).clip(max=len(typed) - 1)
    return np.where(narrowed[at] == values, typed[at], values)


def _as_model_sees(values: Array, precision: Precision) -> Array:
    if precision is Precision.LIGHTGBM:
        return np.where(np.abs(values) <= LIGHTGBM_ZERO, 0, values)
    with np.errstate(over="ignore"):
        return values.astype(np.float32) if precision is Precision.FLOAT32 else values


def _levels_or_numbers(feature: Feature, table: Table, position: int) -> Numbers:
    """A word can only be a level, and then its code is the number that the model compares."""
    matcher = matcher_for(feature.levels)

    def number(cell: Any) -> float | None:
        code = matcher.code(cell, table.is_text)
        return code if code >= 0 else to_number(cell, table.decimal)

    return Numbers.of(table.column(position).distinct().map(number))


def _check_routable(tree: TreeData, feature: Feature, table: Table) -> None:
    reason = feature.refusal
    if feature.made_by and tree.pipeline is None:
        reason = f"it comes from the step {feature.made_by}; route with the pipeline itself"
    if feature.coding is Coding.ARRAY_CODE and not (table.all_numbers or feature.made_by):
        reason = "the model does not say whose category names are whose; give an array of codes"
    if reason:
        raise RowError(f"cannot route on {quoted(feature.name)}: {reason}")
