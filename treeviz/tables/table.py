"""One view of every kind of table: arrays, frames, sparse matrices, lists of rows, text cells."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from treeviz.util.cells import to_number
from treeviz.util.columns import Array, Coded
from treeviz.util.errors import RowError, listed, quoted
from treeviz.util.names import NameIndex
from treeviz.util.text import counted


class Numbers(NamedTuple):
    values: Array  # NaN where a cell is missing or invalid
    invalid: Array | None = None


@dataclass(frozen=True, eq=False)
class Table:
    n_rows: int
    width: int
    column: Callable[[int], Any]  # a list, an array or a series
    names: tuple[Any, ...] | None = None
    native: Any = None  # the caller's array, frame or sparse matrix
    is_text: bool = False  # cells were typed or read from a file
    decimal: str = ""
    ordered: bool = True  # the order of its columns means something, as a mapping's does not
    all_numbers: bool = False  # numbers only, which boosters read as category codes

    @property
    def is_sparse(self) -> bool:
        return hasattr(self.native, "tocsc")

    @cached_property
    def _index(self) -> NameIndex:
        return NameIndex(self.names or ())

    def find(self, name: str) -> int | None:
        return self._index.find(name)

    def require(self, name: str) -> int:
        position = self.find(name)
        if position is None:
            present = f"its columns are {listed(self.names)}" if self.names else "it has no names"
            raise RowError(f"the table has no column {quoted(name)}; {present}")
        return position

    def without(self, position: int) -> Table:
        names = self.names and self.names[:position] + self.names[position + 1 :]
        native = None
        if hasattr(self.native, "columns"):
            native = self.native[[c for i, c in enumerate(self.native.columns) if i != position]]

        def column(index: int) -> Any:
            return self.column(index + (index >= position))

        return replace(self, width=self.width - 1, column=column, names=names, native=native)

    def row(self, position: int) -> Table:
        if not -self.n_rows <= position < self.n_rows:
            raise RowError(f"there is no row {position}; the rows run from 0 to {self.n_rows - 1}")
        span = slice(position % self.n_rows, position % self.n_rows + 1)
        if self.native is not None:
            return as_table(getattr(self.native, "iloc", self.native)[span])
        return replace(self, n_rows=1, column=lambda index: self.column(index)[span])

    def cell(self, row: int, position: int) -> Any:
        column = self.column(position)
        value = getattr(column, "iloc", column)[row]
        return value.item() if isinstance(value, np.generic) else value

    def numbers(self, position: int) -> Numbers:
        """A column as float64, and which of its cells are no numbers."""
        column = self.column(position)
        if self.is_text:
            text, commas = "\0".join(column), self.decimal in (",", ";")
            if "_" not in text and not (commas and "." in text):
                cells = text.replace(",", ".").split("\0") if commas else column
                cells = [cell or "nan" for cell in cells] if "" in cells else cells
                with suppress(ValueError):
                    if len(cells) == len(column):
                        return Numbers(np.fromiter(map(float, cells), float, len(cells)))
        elif not isinstance(column, list):
            array = np.asarray(column)
            if array.dtype.kind in "biuf":
                return Numbers(array.astype(float, copy=False))
        parsed = distinct(column).map(lambda value: to_number(value, self.decimal))
        numbers = parsed.map(lambda number: math.nan if number is None else number).array(float)
        return Numbers(numbers, parsed.map(lambda number: number is None).array(bool))


def distinct(column: Any) -> Coded[Any]:
    try:
        if hasattr(column, "factorize"):
            boxed = getattr(column.dtype, "storage", "") == "python"  # quicker as plain objects
            codes, values = (column.astype(object) if boxed else column).factorize()
            return Coded(np.where(codes < 0, len(values), codes), [*values.tolist(), math.nan])
        if isinstance(column, np.ndarray) and column.dtype.kind in "biuf":
            return Coded.distinct(column)
        return Coded.of(column.tolist() if isinstance(column, np.ndarray) else column)
    except TypeError as error:
        raise RowError(f"each cell must hold one plain value ({error})") from None


def as_table(source: Any, names: Sequence[Any] | None = None) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, str | bytes | os.PathLike) or not isinstance(source, Iterable):
        kinds = "an array, a frame or a list of rows"
        raise RowError(f"a table must be {kinds}, not {quoted(source)}")
    table = _view(source)
    if names is None:
        return table
    if isinstance(names, str):
        raise RowError("give the feature names as a list, not as one string")
    if table.n_rows and len(names) != table.width:
        counts = f"{counted(len(names), 'name')} for {counted(table.width, 'value')}"
        raise RowError(f"{counts}; give one feature name for each value in a row")
    return Table(
        table.n_rows, len(names), table.column, tuple(names), all_numbers=table.all_numbers
    )


def as_row(row: Any, names: Sequence[Any] | None = None) -> Table:
    if isinstance(row, Mapping):
        return as_table([row])
    if isinstance(row, Table) or getattr(row, "ndim", 1) == 2 or hasattr(row, "columns"):
        table = as_table(row, names)
        if table.n_rows != 1:
            raise RowError(f"expected one row, not {table.n_rows:,}; use predict for a table")
        return table
    if hasattr(row, "iloc"):
        if row.dtype.kind == "f":
            return as_table(row.to_frame().T, names)
        return as_table([row.tolist()], list(row.index) if names is None else names)
    if isinstance(row, str | bytes) or not isinstance(row, Iterable):
        raise RowError(f"a row must be a mapping or a sequence of values, not {quoted(row)}")
    return as_table(row[None] if isinstance(row, np.ndarray) else [list(row)], names)


def _view(source: Any) -> Table:
    if hasattr(source, "columns") and hasattr(source, "dtypes"):
        pick = (lambda j: source.iloc[:, j]) if hasattr(source, "iloc") else source.to_series
        return Table(len(source), len(source.columns), pick, tuple(source.columns), source)
    if hasattr(source, "tocsc"):
        matrix = source.tocsc()
        return Table(
            *matrix.shape,
            lambda j: matrix[:, [j]].toarray().ravel(),
            native=matrix,
            all_numbers=True,
        )  # type: ignore[call-arg,misc]
    if isinstance(source, np.ndarray) and source.dtype.names:
        source = {name: source[name] for name in source.dtype.names}
    if isinstance(source, np.ndarray) and source.ndim == 2:
        array = np.asarray(source)
        all_numbers = array.dtype.kind in "biuf"
        return Table(
            len(array), array.shape[1], lambda j: array[:, j], native=array, all_numbers=all_numbers
        )
    if isinstance(source, Mapping):
        if not all(map(_is_sequence, source.values())) or len(set(map(len, source.values()))) > 1:
            raise RowError("a mapping must hold columns of one length; use classify for one row")
        columns = [list(column) for column in source.values()]
        n_rows = len(columns[0]) if columns else 0
        return Table(n_rows, len(columns), columns.__getitem__, tuple(source))
    return _from_rows(list(source))


def _is_sequence(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping)


def _from_rows(rows: list[Any]) -> Table:
    if all(isinstance(row, Mapping) for row in rows):
        names = tuple(dict.fromkeys(name for row in rows for name in row))
        return Table(
            len(rows),
            len(names),
            lambda j: [row.get(names[j]) for row in rows],
            names,
            ordered=False,
        )
    for number, row in enumerate(rows):
        if not _is_sequence(row):
            raise RowError(f"row {number} is {quoted(row)}, not a row; use classify for one row")
        if len(row) != len(rows[0]):
            counts = f"{counted(len(row), 'value')}, but row 0 has {len(rows[0])}"
            raise RowError(f"row {number} has {counts}")
    return Table(len(rows), len(rows[0]), lambda j: [row[j] for row in rows])
