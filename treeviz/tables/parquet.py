"""A Parquet file, whose columns keep their types, read a batch of rows at a time."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from treeviz.tables.batches import BATCH_CELLS, Batch
from treeviz.tables.frames import frame_table
from treeviz.tables.table import Table
from treeviz.util.errors import RowError


@contextmanager
def _naming_damage() -> Iterator[None]:
    import pyarrow

    try:
        yield
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise RowError(f"the Parquet file is damaged ({error}); save it again") from None


class ParquetFile:
    is_plain_utf8 = True

    def __init__(self, file: BinaryIO, start: bytes) -> None:
        """`start` has been read from the file already."""
        try:
            from pyarrow import parquet
        except ModuleNotFoundError:
            fix = "pip install pyarrow (the parquet extra), or save it as CSV"
            raise RowError(f"the table is a Parquet file; {fix}") from None
        with _naming_damage():
            self._file = parquet.ParquetFile(
                file if file.seekable() else io.BytesIO(start + file.read())
            )
            names = self._file.schema_arrow.names
        self.names: tuple[str, ...] = tuple(n for n in names if not n.startswith("__index_level_"))
        self.width, self.share_read = len(self.names), 0.0

    def whole(self) -> Table:
        with _naming_damage():
            return _table(self._file.read(self.names))

    def table(self, rows: list[list[str]]) -> Table:
        """For checking the names, before any row has been read."""
        return Table.of_text(len(rows), self.width, lambda at: [r[at] for r in rows], self.names)

    def batches(self) -> Iterator[Batch]:
        import pyarrow

        done, total = 0, self._file.metadata.num_rows
        with _naming_damage():
            for part in self._file.iter_batches(
                10 * BATCH_CELLS // self.width + 1, columns=self.names
            ):
                rows = list(map(list, zip(*map(_texts, part.columns))))
                lines = range(done + 1, (done := done + len(rows)) + 1)
                self.share_read = done / total
                yield Batch(rows, lines, {}, [], _table(pyarrow.Table.from_batches([part])))


def _table(columns: Any) -> Table:
    table = frame_table(columns)
    assert table is not None
    return table


def _texts(column: Any) -> list[str]:
    import pyarrow

    try:
        return list(column.cast(pyarrow.string()).fill_null("").to_pylist())
    except pyarrow.ArrowException:  # lists and structs have no such cast
        return ["" if cell is None else str(cell) for cell in column.to_pylist()]
