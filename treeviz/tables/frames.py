"""Data frames and series of any library that narwhals knows: pandas, polars, pyarrow and more."""

import math
from functools import cache
from typing import Any

import narwhals as nw
import numpy as np
from narwhals.dependencies import is_pandas_like_dataframe, is_pandas_like_series

from treeviz.tables.columns import ArrayColumn, Column, ListColumn, unboxed
from treeviz.tables.table import Table
from treeviz.util.columns import Array, Coded
from treeviz.util.errors import OptionError


class FrameColumn(Column):
    def __init__(self, series: nw.Series[Any]) -> None:
        self.series, self.native = series, series.to_native()
        self.is_pandas = is_pandas_like_series(self.native)

    @property
    def is_float32(self) -> bool:
        return self.series.dtype == nw.Float32

    @property
    def time_unit(self) -> str:
        dtype = self.series.dtype
        return dtype.time_unit if isinstance(dtype, nw.Datetime) else ""

    def cell(self, row: int) -> Any:
        return unboxed(self.series.item(row))

    def rows(self, span: slice) -> Column:
        return FrameColumn(self.series[span])

    def cells(self) -> Any:
        if self.is_pandas:
            return self.native.reset_index(drop=True)
        is_plain = self.series.dtype.is_numeric() or self.series.dtype.is_temporal()
        return self.series.to_numpy() if is_plain else ListColumn(self.series.to_list()).cells()

    def floats(self) -> Array | None:
        if self.series.dtype.is_numeric() or self.series.dtype == nw.Boolean:
            return ArrayColumn(self.series.to_numpy()).floats()
        return None

    def _distinct(self) -> Coded[Any]:
        if not self.is_pandas:
            return Coded.of(ListColumn(self.series.to_list()).cells())
        # narwhals has no way to factorize, and this is most of the time that `predict` takes.
        is_boxed = getattr(self.native.dtype, "storage", "") == "python"
        codes, values = (self.native.astype(object) if is_boxed else self.native).factorize()
        absent = np.flatnonzero(codes < 0)
        codes[absent] = len(values)
        if self.native.dtype == object:  # an encoder tells None from NaN
            codes[absent] += np.array([v is None for v in self.native.to_numpy()[absent]], bool)
        return Coded(codes, [*values.tolist(), math.nan, None])

    def categories(self) -> Coded[Any] | None:
        if self.is_pandas and self.series.dtype in (nw.Categorical, nw.Enum):
            return Coded(np.asarray(self.native.cat.codes), self.native.cat.categories.tolist())
        return None


def frame_table(source: Any) -> Table | None:
    """None if the source is no frame."""
    names = None
    if is_pandas_like_dataframe(source) and not source.columns.is_unique:
        # narwhals refuses repeated names, which do no harm unless the tree reads that column.
        names, source = tuple(source.columns), source.set_axis(range(source.shape[1]), axis=1)
    frame = nw.from_native(source, eager_only=True, pass_through=True)
    return _table(frame, names) if isinstance(frame, nw.DataFrame) else None


def _table(frame: nw.DataFrame[Any], names: tuple[Any, ...] | None) -> Table:
    keys = frame.columns
    return Table(
        len(frame),
        len(keys),
        cache(lambda position: FrameColumn(frame.get_column(keys[position]))),
        names or tuple(keys),
        native=frame.to_native(),
        part=lambda rows, columns: _table(
            frame[rows, columns], names and tuple(names[at] for at in columns)
        ),
    )


def aligned(series: Any, frame: Any) -> Any:
    """A pandas Series in the order of a pandas frame's rows, which they share by their labels."""
    if not (is_pandas_like_dataframe(frame) and hasattr(series, "iloc")):
        return series
    own, wanted = series.index, frame.index
    if own.equals(wanted):
        return series
    if own.is_unique and wanted.isin(own).all():
        return series.loc[wanted]
    # One of the two has been numbered afresh, so order is all that they share.
    if len(own) != len(wanted) or any(list(i) == list(range(len(i))) for i in (own, wanted)):
        return series
    raise OptionError(
        "the index of target does not match that of data; "
        "give target.to_numpy() if they are in the same order"
    )


def series_column(source: Any) -> Column | None:
    """None if the source is no series."""
    series = nw.from_native(source, series_only=True, pass_through=True)
    return FrameColumn(series) if isinstance(series, nw.Series) else None
