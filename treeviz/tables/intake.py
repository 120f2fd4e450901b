"""Whatever a caller gives as a table, a row or a column, seen as a Table."""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import numpy as np

from treeviz.tables.columns import ArrayColumn, Column, ListColumn, holds_numbers
from treeviz.tables.table import Table
from treeviz.util.columns import Array
from treeviz.util.errors import RowError, quoted
from treeviz.util.names import in_own_order
from treeviz.util.text import counted


def as_table(source: Any, names: Iterable[Any] | None = None) -> Table:
    table = source if isinstance(source, Table) else _view(source)
    if names is None:
        return table
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise RowError("give the feature names as a list, not as one value")
    names = tuple(names)
    if table.n_rows and len(names) != table.width:
        counts = f"{counted(len(names), 'name')} for {counted(table.width, 'value')}"
        raise RowError(f"{counts}; give one feature name for each value in a row")
    if table.names and len(set(table.names)) == len(names):
        names = in_own_order(names, table.names, "features")
    return Table(table.n_rows, len(names), table.column, names, all_numbers=table.all_numbers)


def as_row(row: Any, names: Iterable[Any] | None = None) -> Table:
    if isinstance(row, Mapping):
        return as_table([row])
    if isinstance(row, Table) or len(getattr(row, "shape", ())) == 2:
        table = as_table(row, names)
        if table.n_rows != 1:
            raise RowError(f"expected one row, not {table.n_rows:,}; use predict for a table")
        return table
    if hasattr(row, "iloc"):  # a pandas Series, whose index holds the names
        if row.dtype.kind == "f":
            return as_table(row.to_frame().T, names)
        return as_table(as_table([row.tolist()], row.index), names)
    if isinstance(row, str | bytes) or not isinstance(row, Iterable):
        raise RowError(f"a row must be a mapping or a sequence of values, not {quoted(row)}")
    if isinstance(row, np.ndarray):
        return as_table(row[None], names)
    if hasattr(row, "_fields"):
        return as_table([row], names)
    series = _series(row)
    return as_table([list(row if series is None else series.cells())], names)


def as_column(source: Any, beside: Table) -> Table | None:
    """A table of one column; None if the source is not one value for each row of `beside`."""
    if hasattr(source, "iloc") and beside.native is not None:
        from treeviz.tables.frames import aligned  # narwhals is slow to import

        source = aligned(source, beside.native)
    if (series := _series(source)) is not None and not beside.empty_rows:
        return Table(len(source), 1, lambda _: series) if len(source) == beside.n_rows else None
    array = _unmasked(source) if hasattr(source, "shape") else np.array(source, object)
    if array.shape not in ((n := beside.n_rows + len(beside.empty_rows),), (n, 1)):
        return None
    if array.dtype == object and any(isinstance(cell, list | tuple) for cell in array.ravel()):
        return None
    return _from_array(np.delete(array.reshape(n, 1), beside.empty_rows, axis=0))


def _unmasked(source: Any) -> Array:
    """A masked cell is missing, whatever value lies under its mask."""
    array = np.asarray(source)
    if not isinstance(source, np.ndarray) or not hasattr(source, "mask") or not np.any(source.mask):
        return array
    if not holds_numbers(array):
        array = array.astype(object)
    return np.where(source.mask, np.nan, array)


def _series(source: Any) -> Column | None:
    if isinstance(source, list | tuple | np.ndarray):
        return None
    from treeviz.tables.frames import series_column  # narwhals is slow to import

    return series_column(source)


def _view(source: Any) -> Table:
    if hasattr(source, "tocsc"):
        return _from_sparse(source.tocsc())
    if isinstance(source, np.ndarray) and source.dtype.names:
        source = {name: _unmasked(source[name]) for name in source.dtype.names}
    if isinstance(source, np.ndarray) and source.ndim == 2:
        return _from_array(_unmasked(source))
    if isinstance(source, Mapping):
        return _from_columns(source)
    if hasattr(source, "shape") and not isinstance(source, np.ndarray):
        from treeviz.tables.frames import frame_table  # narwhals is slow to import

        if (table := frame_table(source)) is not None:
            return table
    if isinstance(source, str | bytes | os.PathLike) or not isinstance(source, Iterable):
        raise RowError(f"a table must be an array, a frame or a list of rows, not {quoted(source)}")
    return _from_rows(list(source))


def _from_array(array: Array) -> Table:
    return Table(
        len(array),
        array.shape[1],
        lambda position: ArrayColumn(array[:, position]),
        native=array,
        part=lambda rows, columns: _from_array(array[rows].take(columns, axis=1)),
        all_numbers=holds_numbers(array),
    )


def _from_sparse(matrix: Any) -> Table:
    by_rows = cache(matrix.tocsr)  # so that a block costs only its own entries
    return Table(
        matrix.shape[0],
        matrix.shape[1],
        lambda position: ArrayColumn(matrix[:, [position]].toarray().ravel()),
        native=matrix,
        part=lambda rows, columns: _from_sparse(by_rows()[rows][:, columns].tocsc()),
        all_numbers=True,
    )


def _from_columns(source: Mapping[Any, Any]) -> Table:
    if not all(map(_is_sequence, source.values())) or len(set(map(len, source.values()))) > 1:
        raise RowError("a mapping must hold columns of one length; use classify for one row")
    columns = list(map(_column, source.values()))
    n_rows = len(next(iter(source.values()), ()))
    return Table(n_rows, len(columns), columns.__getitem__, tuple(source))


def _column(cells: Any) -> Column:
    if isinstance(cells, np.ndarray) and cells.ndim == 1:
        return ArrayColumn(_unmasked(cells))
    return _series(cells) or ListColumn(list(cells))


def _is_sequence(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping)


def _from_rows(rows: list[Any]) -> Table:
    first = rows[0] if rows else None
    is_series = hasattr(first, "iloc") and getattr(first, "ndim", 0) == 1
    if is_series or hasattr(first, "mask"):
        rows = [_unwrapped(row) for row in rows]
    if all(isinstance(row, Mapping) for row in rows):
        names = tuple(dict.fromkeys(name for row in rows for name in row))
        return Table(
            len(rows),
            len(names),
            lambda position: ListColumn([row.get(names[position]) for row in rows]),
            names,
            ordered=is_series,
        )
    for number, row in enumerate(rows):
        if not _is_sequence(row) or getattr(row, "ndim", 1) != 1:
            raise RowError(f"row {number} is {quoted(row)}, not a row; use classify for one row")
        if len(row) != len(rows[0]):
            counts = f"{counted(len(row), 'value')}, but row 0 has {len(rows[0])}"
            raise RowError(f"row {number} has {counts}")
    field_names = getattr(first, "_fields", None)
    return Table(
        len(rows),
        len(rows[0]),
        lambda position: ListColumn([row[position] for row in rows]),
        field_names,
        names_may_be_mangled=field_names is not None,
    )


def _unwrapped(row: Any) -> Any:
    """A pandas Series as a mapping, and a masked array as a plain one."""
    if hasattr(row, "iloc"):
        return dict(row.items())
    return _unmasked(row) if isinstance(row, np.ndarray) else row
