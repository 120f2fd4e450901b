"""Whatever a caller gives as a table, a row or a column, seen as a Table."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from treeviz.tables.columns import ArrayColumn, Column, ListColumn, holds_numbers
from treeviz.tables.table import Table
from treeviz.util.columns import Array
from treeviz.util.errors import RowError, quoted
from treeviz.util.text import counted


def as_table(source: Any, names: Sequence[Any] | None = None) -> Table:
    table = source if isinstance(source, Table) else _view(source)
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
    if isinstance(row, Table) or len(getattr(row, "shape", ())) == 2:
        table = as_table(row, names)
        if table.n_rows != 1:
            raise RowError(f"expected one row, not {table.n_rows:,}; use predict for a table")
        return table
    if hasattr(row, "iloc"):  # a pandas Series, whose index holds the names
        if row.dtype.kind == "f":
            return as_table(row.to_frame().T, names)
        return as_table([row.tolist()], list(row.index) if names is None else names)
    if isinstance(row, str | bytes) or not isinstance(row, Iterable):
        raise RowError(f"a row must be a mapping or a sequence of values, not {quoted(row)}")
    if isinstance(row, np.ndarray):
        return as_table(row[None], names)
    series = _series(row)
    return as_table([list(row if series is None else series.cells())], names)


def as_column(source: Any) -> Table | None:
    """A table of one column; None if the source is not one value for each row."""
    if (series := _series(source)) is not None:
        return Table(len(source), 1, lambda _: series)
    array = np.asarray(source)
    return (
        _from_array(array.reshape(len(array), 1))
        if array.ndim and array.size == len(array)
        else None
    )


def _series(source: Any) -> Column | None:
    if isinstance(source, list | tuple | np.ndarray):
        return None
    from treeviz.tables.frames import series_column  # narwhals is slow to import

    return series_column(source)


def _view(source: Any) -> Table:
    if hasattr(source, "tocsc"):
        return _from_sparse(source.tocsc())
    if isinstance(source, np.ndarray) and source.dtype.names:
        source = {name: source[name] for name in source.dtype.names}
    if isinstance(source, np.ndarray) and source.ndim == 2:
        return _from_array(np.asarray(source))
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
        part=lambda rows, columns: _from_array(array[rows][:, columns]),
        all_numbers=holds_numbers(array),
    )


def _from_sparse(matrix: Any) -> Table:
    return Table(
        matrix.shape[0],
        matrix.shape[1],
        lambda position: ArrayColumn(matrix[:, [position]].toarray().ravel()),
        native=matrix,
        part=lambda rows, columns: _from_sparse(matrix[rows][:, columns]),
        all_numbers=True,
    )


def _from_columns(source: Mapping[Any, Any]) -> Table:
    if not all(map(_is_sequence, source.values())) or len(set(map(len, source.values()))) > 1:
        raise RowError("a mapping must hold columns of one length; use classify for one row")
    columns = [ListColumn(list(column)) for column in source.values()]
    n_rows = len(columns[0].values) if columns else 0
    return Table(n_rows, len(columns), columns.__getitem__, tuple(source))


def _is_sequence(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping)


def _from_rows(rows: list[Any]) -> Table:
    if all(isinstance(row, Mapping) for row in rows):
        names = tuple(dict.fromkeys(name for row in rows for name in row))
        return Table(
            len(rows),
            len(names),
            lambda position: ListColumn([row.get(names[position]) for row in rows]),
            names,
            ordered=False,
        )
    for number, row in enumerate(rows):
        if not _is_sequence(row):
            raise RowError(f"row {number} is {quoted(row)}, not a row; use classify for one row")
        if len(row) != len(rows[0]):
            counts = f"{counted(len(row), 'value')}, but row 0 has {len(rows[0])}"
            raise RowError(f"row {number} has {counts}")
    return Table(len(rows), len(rows[0]), lambda at: ListColumn([row[at] for row in rows]))
