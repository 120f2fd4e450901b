"""Rows handed to a fitted object's own methods."""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from treeviz.model.tree import LivePipeline, TreeData
from treeviz.routing.matching import ColumnMatch
from treeviz.tables.columns import ListColumn
from treeviz.tables.intake import as_table
from treeviz.tables.table import Table
from treeviz.util.cells import Matcher, is_blank
from treeviz.util.columns import objects
from treeviz.util.errors import RowError


@contextmanager
def refusing(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except Exception as error:  # the object is the user's, and may raise anything
        raise RowError(f"the {name} refused the rows: {error}") from error


def native_rows(tree: TreeData, match: ColumnMatch) -> Any:
    """The caller's own table if it has the columns in order, and else a frame that does."""
    table = match.table
    if table.native is not None and not match.keys:
        return table.native
    # A first step that does not say what it takes is given every column.
    named = list(map(match.require, range(len(tree.inputs.names))))
    return as_frame(tree, table, named or range(table.width))


def encode(pipeline: LivePipeline, rows: Any, n_rows: int) -> Table:
    with refusing("pipeline"):
        encoded = as_table(pipeline.transform(rows))
    if encoded.n_rows != n_rows:
        raise RowError(f"the pipeline made {encoded.n_rows} rows from {n_rows}")
    return replace(encoded, names=None)


def as_frame(tree: TreeData, table: Table, positions: Sequence[int]) -> Any:
    """The table's columns at these positions, typed as the Pipeline's steps expect them."""
    import pandas  # optional, and only a live Pipeline or wrapper needs it

    known = {f.column: f.categories for f in tree.features if f.categories and not f.made_by}
    known |= tree.pipeline.categories if tree.pipeline else {}
    columns = {i: _typed(table, at, known.get(i, ())) for i, at in enumerate(positions)}
    names = tree.inputs.names or table.names or range(table.width)
    return pandas.DataFrame(columns).set_axis(list(names), axis=1)


def _typed(table: Table, position: int, known: Sequence[Any]) -> Any:
    column = table.column(position)
    if not table.is_text:
        if not isinstance(column, ListColumn):
            return column.cells()
        if None in known:  # then None is a category of its own, and must not become NaN
            return objects(column.values)
        return np.array(column.cells(), np.float32) if column.is_float32 else column.cells()
    if known:
        matcher = Matcher(known)

        def category(cell: str) -> Any:
            code = matcher.code(cell, True, table.decimal)
            return known[int(code)] if code >= 0 else cell if code < 0 else math.nan

        return column.distinct().map(category).tolist()
    numbers, invalid = table.numbers(position)
    if invalid is not None and invalid.any():
        return [math.nan if is_blank(cell) else cell.strip() for cell in column.cells()]
    return numbers
