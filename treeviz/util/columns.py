"""Per-node data as columns, so that large trees stay cheap."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, repeat
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
T = TypeVar("T")
U = TypeVar("U")
Row = TypeVar("Row", bound=tuple[Any, ...])


def objects(values: Sequence[Any]) -> Array:
    """A flat object array, even when the values are tuples."""
    return np.fromiter(values, dtype=object, count=len(values))


def named_rows(kind: type[Row], *columns: Iterable[Any]) -> Iterator[Row]:
    """As `map(kind, *columns)` for a NamedTuple, at half the cost. Every field needs a column."""
    return map(tuple.__new__, repeat(kind), zip(*columns))


def renumbered(codes: Array, limit: int) -> tuple[Array, Array]:
    """The distinct codes, all under `limit`, in order; and each code's position among them."""
    if len(codes) * 8 + 1024 < limit:  # a few rows must not cost a pass over all
        return np.unique(codes, return_inverse=True)
    is_used = np.zeros(limit, bool)
    is_used[codes] = True
    used, positions = np.flatnonzero(is_used), np.empty(limit, np.intp)
    positions[used] = np.arange(len(used))
    return used, positions[codes]


def ranks_within(counts: Array) -> Array:
    """`[2, 3]` gives `[0, 1, 0, 1, 2]`."""
    ranks: Array = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return ranks


@dataclass(frozen=True, eq=False)
class Coded(Generic[T]):
    """A column whose rows share values: row `i` holds `values[codes[i]]`.

    Wording, measuring and escaping then happen once for each value, not once for each node.
    """

    codes: Array
    values: Sequence[T]

    @staticmethod
    def of(rows: Iterable[U]) -> Coded[U]:
        index: dict[U, int] = defaultdict(count().__next__)
        return Coded(np.fromiter(map(index.__getitem__, rows), np.intp), list(index))

    @staticmethod
    def distinct(rows: Array) -> Coded[Any]:
        values, codes = np.unique(rows, return_inverse=True)
        return Coded(codes, values.tolist())

    @staticmethod
    def filled(value: U, length: int) -> Coded[U]:
        return Coded(np.zeros(length, np.intp), [value])

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> T:
        value: T = self.values[self.codes[row]]
        return value

    def map(self, function: Callable[[T], U]) -> Coded[U]:
        return Coded(self.codes, list(map(function, self.values)))

    def take(self, rows: Array | slice) -> Coded[T]:
        """The given rows, without the values that they do not use."""
        used, codes = renumbered(self.codes[rows], len(self.values))
        return Coded(codes, self._values_at(used))

    def compacted(self) -> Coded[T]:
        """The same column, without the values that no row uses."""
        return self.take(slice(None))

    def merged(self) -> Coded[T]:
        """The same column, with equal values held once."""
        distinct = Coded.of(self.values)
        return Coded(distinct.codes[self.codes], distinct.values)

    def put(self, rows: Array | list[int], other: Coded[T]) -> Coded[T]:
        """A copy in which `rows` hold the rows of `other`."""
        if not len(rows):
            return self
        codes = self.codes.copy()
        codes[rows] = other.codes + len(self.values)
        return Coded(codes, [*self.values, *other.values])

    def pair(self, other: Coded[U]) -> Coded[tuple[T, U]]:
        width = len(other.values)
        keys, codes = renumbered(self.codes * width + other.codes, len(self.values) * width)
        mine, theirs = np.divmod(keys, width)
        return Coded(codes, list(zip(self._values_at(mine), other._values_at(theirs))))

    def array(self, dtype: type = object) -> Array:
        values = objects(self.values) if dtype is object else np.array(self.values, dtype)
        rows: Array = values[self.codes]
        return rows

    def tolist(self) -> list[T]:
        rows: list[T] = self.array().tolist()
        return rows

    def _values_at(self, codes: Array) -> list[T]:
        return list(map(self.values.__getitem__, codes.tolist()))


def side_by_side(columns: Iterable[Coded[str]], separator: str) -> Coded[str]:
    """Each row's texts joined, leaving out those that are empty."""
    found, *others = columns
    for column in others:
        if any(column.values):
            pairs = found.pair(column)
            texts = [f"{a}{separator}{b}" if a and b else a or b for a, b in pairs.values]
            found = Coded(pairs.codes, texts)
    return found
