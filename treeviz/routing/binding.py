"""A table's columns matched to a tree's features, and read as that tree's library reads them."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from treeviz.model.cuts import LIGHTGBM_ZERO
from treeviz.model.questions import answer_of, with_answer_columns
from treeviz.model.schema import Coding, ColumnOrder, Feature, Precision
from treeviz.model.tree import TreeData
from treeviz.routing.cityhash import category_hash
from treeviz.routing.program import Reading
from treeviz.tables.intake import as_table
from treeviz.tables.table import Numbers, Table
from treeviz.util.cells import Matcher, is_blank, is_missing
from treeviz.util.columns import Coded
from treeviz.util.errors import RowError, listed, quoted
from treeviz.util.text import counted

_ALWAYS_CODED = (Coding.CODE, Coding.ARRAY_CODE)
_CODED_IN_ARRAYS = (*_ALWAYS_CODED, Coding.NAMED_CODE, Coding.PART_NAMED_CODE)

matcher_for = lru_cache(maxsize=256)(Matcher)


class Binding:
    def __init__(self, tree: TreeData, table: Table) -> None:
        tree = with_answer_columns(tree, table.names or ())
        self.tree, self.table = tree, table
        linear = {f for leaf in tree.outcomes.linear.values() for f in leaf.features}
        self.needed = [tree.features[f] for f in sorted({*tree.tested, *linear})]
        for feature in self.needed:
            _check_routable(tree, feature, table)
        # A file that pandas wrote starts with its index, under an empty name.
        self.skipped = int(table.is_text and (table.names or ())[:1] == ("",))
        self.by_name = self._matches_by_name()

    def _matches_by_name(self) -> bool:
        inputs, table = self.tree.inputs, self.table
        names, expected = table.names or (), len(inputs.names)
        if not self.needed or not table.n_rows:
            return True
        if inputs.named and table.names is not None:
            numbered = (
                names == tuple(range(table.width)) and inputs.order is not ColumnOrder.UNKNOWN
            )
            if not numbered or any(table.find(name) is not None for name in inputs.names):
                return True
        elif set(names) & set(inputs.names) and ("feature 0" in names or not table.ordered):
            return True  # our own placeholders, and not a numbering from 1 that looks like them
        elif not table.ordered and expected and names != tuple(range(table.width)):
            raise RowError(
                "the tree has no feature names to look up; give the values as a list, in order, "
                "or name the features with feature_names"
            )
        if inputs.order is ColumnOrder.UNKNOWN:
            raise RowError(
                f"the tree finds its values by name ({listed(inputs.names)}); "
                "give rows as mappings, or name their values with features=[...]"
            )
        width = table.width - self.skipped
        if width < expected or (width > expected and inputs.order is ColumnOrder.EXACT):
            fix = "" if inputs.named else "; it has no column names, so give feature_names"
            raise RowError(f"the tree takes {counted(expected, 'column')}, not {width}{fix}")
        return False

    def position(self, column: int) -> int | None:
        if self.by_name:
            return self.table.find(self.tree.inputs.names[column])
        return column + self.skipped

    def require_columns(self) -> None:
        if self.by_name and self.table.n_rows:
            for feature in self.needed:
                if not feature.made_by:
                    self.table.require(feature.name)

    def source(self, feature: Feature) -> tuple[Table, int | None]:
        if feature.made_by:
            return self.encoded, feature.column
        return self.table, self.position(feature.column)

    def cell(self, row: int, feature: Feature) -> Any:
        table, position = self.source(feature)
        return None if position is None else table.cell(row, position)

    def read(self, reading: Reading) -> Numbers:
        feature = self.tree.features[reading.feature]
        return self.codes(feature) if reading.as_category else self.numbers(feature)

    def numbers(self, feature: Feature) -> Numbers:
        table, position = self.source(feature)
        if position is None:
            return Numbers(np.full(table.n_rows, np.nan), np.ones(table.n_rows, bool))
        values, invalid = table.numbers(position)
        inputs = self.tree.inputs
        if table.is_sparse and inputs.sparse_is_missing:
            stored = np.zeros(table.n_rows, bool)
            stored[table.native[:, [position]].indices] = True
            values = np.where(stored, values, np.nan)
        seen = values
        if inputs.precision is Precision.LIGHTGBM:
            if isinstance(table.native, np.ndarray) and table.native.dtype.kind != "f":
                values = values.astype(np.float32).astype(float)
            seen = np.where(np.abs(values) <= LIGHTGBM_ZERO, 0, values)
        elif inputs.precision is Precision.FLOAT32 and feature.missing_values:
            with np.errstate(over="ignore"):
                seen = values.astype(np.float32)
        if feature.missing_values:
            values = np.where(np.isin(seen, feature.missing_values), np.nan, values)
        return Numbers(values, invalid)

    def codes(self, feature: Feature) -> Numbers:
        """Positions in the feature's categories: -1 for unseen values, NaN for missing ones."""
        table, position = self.source(feature)
        if position is None:
            return self.numbers(feature)
        column = table.column(position)
        own = column.categories()
        if own is not None and _keeps_codes(feature, own.values):
            return Numbers(np.where(own.codes < 0, np.nan, own.codes))
        if feature.coding in (_CODED_IN_ARRAYS if table.all_numbers else _ALWAYS_CODED):
            values, invalid = self.numbers(feature)
            if self.tree.inputs.precision is Precision.FLOAT32:
                values = np.floor(np.clip(values, -1, 1e9).astype(np.float32)).astype(float)
            unseen = np.abs(values) >= len(feature.categories)
            return Numbers(np.where(unseen, -1, np.trunc(values)), invalid)
        codes = self._named_codes(feature, column.distinct()).array(float)
        return Numbers(codes, (codes < 0) if feature.closed else None)

    def _named_codes(self, feature: Feature, cells: Coded[Any]) -> Coded[float]:
        is_text = self.table.is_text
        if feature.coding is Coding.ANSWER:
            answers = {True: 0.0, False: 1.0, None: -1.0}
            return cells.map(lambda cell: math.nan if is_blank(cell) else answers[answer_of(cell)])
        if feature.coding is Coding.HASH:
            hashes = {value: code for code, value in enumerate(feature.categories)}
            cells = cells.map(str.strip) if is_text else cells
            return cells.map(
                lambda v: math.nan if is_missing(v) else hashes.get(category_hash(v), -1)
            )
        matcher, loose = matcher_for(feature.categories), is_text or self.tree.inputs.hand_made
        return cells.map(lambda value: matcher.code(value, loose, self.table.decimal))

    @cached_property
    def encoded(self) -> Table:
        """The rows after the live pipeline's steps."""
        assert self.tree.pipeline is not None
        rows = self._rows_for_pipeline()
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                encoded = as_table(self.tree.pipeline.transform(rows))
        except Exception as error:  # the steps are the user's, and may raise anything
            raise RowError(f"the pipeline refused the rows: {error}") from error
        if encoded.n_rows != self.table.n_rows:
            raise RowError(f"the pipeline made {encoded.n_rows} rows from {self.table.n_rows}")
        return encoded

    def _rows_for_pipeline(self) -> Any:
        table = self.table
        names: tuple[Any, ...] = self.tree.inputs.names
        if table.native is not None and not self.by_name:
            return table.native
        import pandas  # optional, and only a live Pipeline needs it

        if names:
            positions = [
                table.require(name) if self.by_name else at + self.skipped
                for at, name in enumerate(names)
            ]
        else:  # the first step did not say what it takes
            positions, names = list(range(table.width)), table.names or tuple(range(table.width))
        frame = pandas.DataFrame({i: self._typed(i, at) for i, at in enumerate(positions)})
        return frame.set_axis(list(names), axis=1)

    def _typed(self, column: int, position: int) -> Any:
        cells = self.table.column(position).cells()
        if not self.table.is_text:
            return cells
        for feature in self.tree.features:
            if feature.column == column and feature.categories and not feature.made_by:
                codes = self.codes(feature).values.tolist()
                known = feature.categories
                return [
                    known[int(c)] if c >= 0 else v if c < 0 else c for c, v in zip(codes, cells)
                ]
        numbers, invalid = self.table.numbers(position)
        if invalid is not None and invalid.any():
            return [cell.strip() or math.nan for cell in cells]
        return numbers


def _keeps_codes(feature: Feature, given: Sequence[Any]) -> bool:
    """Whether a pandas column's own codes must do, because the model lacks the names."""
    if feature.coding is not Coding.PART_NAMED_CODE:
        return feature.coding is Coding.CODE
    return len(given) == len(feature.categories) and all(
        known in (name, f"category {code}")
        for code, (known, name) in enumerate(zip(feature.categories, given))
    )


def _check_routable(tree: TreeData, feature: Feature, table: Table) -> None:
    reason = feature.refusal
    if feature.made_by and tree.pipeline is None:
        reason = f"it comes from the step {feature.made_by}; route with the pipeline itself"
    if feature.coding is Coding.ARRAY_CODE and not table.all_numbers:
        reason = "the model does not say whose category names are whose; give an array of codes"
    if reason:
        raise RowError(f"cannot route on {quoted(feature.name)}: {reason}")
