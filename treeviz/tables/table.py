"""One view of every kind of table: arrays, frames, sparse matrices, lists of rows, text cells."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

from treeviz.tables.columns import Column, TextColumn
from treeviz.util.cells import DecimalMark, to_number
from treeviz.util.columns import Array, Coded
from treeviz.util.errors import RowError, listed, quoted
from treeviz.util.names import NameIndex


class Numbers(NamedTuple):
    values: Array  # NaN where a cell is missing or invalid
    invalid: Array | None = None

    @staticmethod
    def of(parsed: Coded[float | None]) -> Numbers:
        """From cells that are None where they are no numbers."""
        values = parsed.map(lambda number: math.nan if number is None else number).array(float)
        return Numbers(values, parsed.map(lambda number: number is None).array(bool))


@dataclass(frozen=True, eq=False)
class Table:
    n_rows: int
    width: int
    column: Callable[[int], Column]
    names: tuple[Any, ...] | None = None
    native: Any = None  # the caller's array, frame or sparse matrix
    part: Callable[[slice, list[int]], Table] | None = None  # some rows and columns of `native`
    is_text: bool = False  # cells were typed or read from a file
    decimal: DecimalMark = DecimalMark.LIKELY_POINT
    decimal_advice: str = "write it without a thousands mark, or give it as a number"
    ordered: bool = True  # the order of its columns means something, as a mapping's does not
    all_numbers: bool = False  # an array of numbers, which boosters read as category codes
    names_may_be_mangled: bool = False  # they are the fields of named tuples
    empty_rows: tuple[int, ...] = ()  # positions of the rows of a file that were left out

    @staticmethod
    def of_text(
        n_rows: int,
        width: int,
        cells: Callable[[int], list[str]],
        names: tuple[str, ...] | None,
        decimal: DecimalMark = DecimalMark.LIKELY_POINT,
    ) -> Table:
        column = cache(lambda position: TextColumn(cells(position), decimal))
        return Table(n_rows, width, column, names, is_text=True, decimal=decimal)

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
            if self.n_rows == 1 and not self.ordered:
                raise RowError(
                    f"the row has no value for {quoted(name)}; it has {listed(self.names or ())}"
                )
            present = f"its columns are {listed(self.names)}" if self.names else "it has no names"
            raise RowError(f"the table has no column {quoted(name)}; {present}")
        return position

    def without(self, position: int) -> Table:
        return self._part(slice(0, self.n_rows), [at for at in range(self.width) if at != position])

    def only(self, position: int) -> Table:
        return self._part(slice(0, self.n_rows), [position])

    def row(self, position: int) -> Table:
        """By its position in the file, where empty rows keep their places."""
        total = self.n_rows + len(self.empty_rows)
        if not -total <= position < total:
            raise RowError(f"there is no row {position}; the rows run from 0 to {total - 1}")
        position %= total
        if position in self.empty_rows:
            raise RowError(f"row {position} is empty")
        start = position - sum(empty < position for empty in self.empty_rows)
        return self._part(slice(start, start + 1), list(range(self.width)))

    def blocks(self, height: int) -> Iterator[Table]:
        """Its rows, so many at a time."""
        if self.n_rows <= height:
            yield self
            return
        whole, columns = replace(self, column=cache(self.column)), list(range(self.width))
        for start in range(0, self.n_rows, height):
            yield whole._part(slice(start, min(start + height, self.n_rows)), columns)

    def _part(self, rows: slice, columns: list[int]) -> Table:
        if self.part is not None:
            return self.part(rows, columns)
        return replace(
            self,
            n_rows=rows.stop - rows.start,
            width=len(columns),
            column=cache(lambda at: self.column(columns[at]).rows(rows)),
            names=self.names and tuple(self.names[at] for at in columns),
        )

    def cell(self, row: int, position: int) -> Any:
        return self.column(position).cell(row)

    def numbers(self, position: int) -> Numbers:
        column = self.column(position)
        if (floats := column.floats()) is not None:
            return Numbers(floats)
        return Numbers.of(column.distinct().map(lambda value: to_number(value, self.decimal)))
