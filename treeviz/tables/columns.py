"""One column of a table, whatever holds its cells."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from treeviz.util.cells import DecimalMark, is_missing
from treeviz.util.columns import Array, Coded
from treeviz.util.dates import UNITS
from treeviz.util.errors import RowError

_SHORT_DIGITS = 9  # a float32 that has been widened needs more than this to be written exactly
_GLANCE = 20  # cells that are enough to rule out most lists


class Column(ABC):
    @property
    def is_float32(self) -> bool:
        return False

    @property
    def time_unit(self) -> str:
        """The unit of a column whose type is dates."""
        return ""

    @abstractmethod
    def cell(self, row: int) -> Any:
        """As a plain Python value."""

    @abstractmethod
    def rows(self, span: slice) -> Column: ...

    @abstractmethod
    def cells(self) -> Any:
        """A list, an array or a pandas Series: something that a pandas frame can be made of."""

    def floats(self) -> Array | None:
        """The cells as float64, if that can be had without looking at each one."""
        return None

    def distinct(self) -> Coded[Any]:
        try:
            return self._distinct()
        except TypeError as error:
            raise RowError(f"each cell must hold one plain value ({error})") from None

    @abstractmethod
    def _distinct(self) -> Coded[Any]: ...

    def categories(self) -> Coded[Any] | None:
        """A pandas category column's own codes, in which -1 is a missing value."""
        return None


class ListColumn(Column):
    def __init__(self, values: list[Any]) -> None:
        self.values = values

    @property
    def is_float32(self) -> bool:
        """A list has no type, but numbers such as 49.599998474121094 come from a float32."""
        if not all(map(_fits_float32, self.values[:_GLANCE])):
            return False
        numbers = [value for value in self.values if not is_missing(value)]
        if not all(isinstance(value, float | np.float32) for value in numbers):
            return False
        wide = np.array(numbers, float)
        with np.errstate(over="ignore"):
            if (wide != wide.astype(np.float32)).any():
                return False
        return any(
            isinstance(value, np.float32) or float(f"{value:.{_SHORT_DIGITS}g}") != value
            for value in numbers
        )

    def cell(self, row: int) -> Any:
        return unboxed(self.values[row])

    def rows(self, span: slice) -> Column:
        return ListColumn(self.values[span])

    def cells(self) -> Any:
        return [math.nan if is_missing(value) else value for value in self.values]

    def _distinct(self) -> Coded[Any]:
        return Coded.of(self.values)


class TextColumn(ListColumn):
    """Cells that were typed, or read from a file with the given decimal mark."""

    def __init__(self, values: list[str], decimal: DecimalMark) -> None:
        self.values, self.decimal = values, decimal

    def rows(self, span: slice) -> Column:
        return TextColumn(self.values[span], self.decimal)

    def floats(self) -> Array | None:
        text = "\0".join(self.values)
        commas = self.decimal in (DecimalMark.COMMA, DecimalMark.LIKELY_COMMA)
        if "_" in text or ((commas or self.decimal is DecimalMark.DISPUTED) and "." in text):
            return None  # `float` would take these, and read them wrongly
        cells = text.replace(",", ".").split("\0") if commas else self.values
        cells = [cell or "nan" for cell in cells] if "" in cells else cells
        try:
            numbers = np.fromiter(map(float, cells), float, len(cells))
        except ValueError:
            return None
        return numbers if len(numbers) == len(self.values) else None


class ArrayColumn(Column):
    def __init__(self, values: Array) -> None:
        self.values = values

    @property
    def is_float32(self) -> bool:
        return self.values.dtype == np.float32

    @property
    def time_unit(self) -> str:
        unit = np.datetime_data(self.values.dtype)[0] if self.values.dtype.kind == "M" else ""
        return unit if unit in UNITS else ""

    def cell(self, row: int) -> Any:
        return unboxed(self.values[row])

    def rows(self, span: slice) -> Column:
        return ArrayColumn(self.values[span])

    def cells(self) -> Any:
        return self.values

    def floats(self) -> Array | None:
        return self.values.astype(float, copy=False) if holds_numbers(self.values) else None

    def _distinct(self) -> Coded[Any]:
        if holds_numbers(self.values):
            return Coded.distinct(self.values)
        if self.values.dtype.kind == "M":
            times, codes = np.unique(self.values, return_inverse=True)
            return Coded(codes, list(map(unboxed, times)))
        return Coded.of(self.values.tolist())


def _fits_float32(value: Any) -> bool:
    if is_missing(value) or isinstance(value, np.float32):
        return True
    return isinstance(value, float) and abs(value) < 1e38 and float(np.float32(value)) == value


def holds_numbers(array: Array) -> bool:
    return array.dtype.kind in "biuf"


def unboxed(value: Any) -> Any:
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]")  # finer units would come out as integers
    return value.item() if isinstance(value, np.generic) else value
