"""A table file, read a batch of rows at a time."""

import csv
import io
import os
import sys
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeAlias

from treeviz.tables.batches import BATCH_CELLS, Batch
from treeviz.tables.options import DECIMAL_FLAG, TableOptions, Wanted
from treeviz.tables.sniffing import TableLayout, rows_of, sniff
from treeviz.tables.table import Table
from treeviz.util.encodings import encoding_of, is_binary
from treeviz.util.errors import RowError, quoted
from treeviz.util.files import without_sheet
from treeviz.util.text import counted

if TYPE_CHECKING:
    from treeviz.tables.parquet import ParquetFile

AnyTableFile: TypeAlias = "TableFile | ParquetFile"

_WORKBOOKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SAMPLE_BYTES = 1 << 18
_SAMPLE_LINES = 300
_LONGEST_CELL = 1 << 24


class _Rejoined(io.RawIOBase):
    """A stream with its sample put back, since pipes cannot seek."""

    def __init__(self, sample: bytes, rest: BinaryIO) -> None:
        self.sample, self.rest, self.consumed = io.BytesIO(sample), rest, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "memoryview") -> int:  # type: ignore[override]
        data = self.sample.read(len(buffer)) or self.rest.read(len(buffer))
        buffer[: len(data)] = data
        self.consumed += len(data)
        return len(data)


class TableFile:
    def __init__(
        self, file: BinaryIO, sample: bytes, wanted: Wanted, options: TableOptions, size: int
    ) -> None:
        """`sample` has been read from the file already."""
        self.size = size
        if sample.startswith(b"\x1f\x8b"):
            raise RowError("the table is a packed file; unpack it first")
        self.encoding = encoding_of(sample, options.encoding)
        if is_binary(sample, self.encoding):
            raise RowError("the table is not a text file; save it as CSV")
        # Excel reads UTF-8 only after a byte order mark, so its tables should go back with one.
        self.is_plain_utf8 = self.encoding.startswith("utf-8") and not sample.startswith(BOM_UTF8)
        self.options, self.raw = options, _Rejoined(sample, file)
        text = io.TextIOWrapper(io.BufferedReader(self.raw, 1 << 16), self.encoding, newline="")
        head = list(islice(text, _SAMPLE_LINES))
        self.layout: TableLayout = sniff(head, wanted, options)
        self.names, self.width = self.layout.names, self.layout.width
        self._reader = rows_of(
            chain(head[self.layout.skipped_lines :], text),
            self.layout.separator,
            self.layout.padded_quotes,
        )

    @property
    def share_read(self) -> float | None:
        """None for a stream, whose size is not known."""
        return self.raw.consumed / self.size if self.size else None

    def table(self, rows: list[list[str]]) -> Table:
        def cells(position: int) -> list[str]:
            return list(map(itemgetter(position), rows))

        layout = self.layout
        table = Table.of_text(len(rows), layout.width, cells, layout.names, layout.decimal)
        advice = self.options.advice(DECIMAL_FLAG, "read the file with pandas, and pass the frame")
        return replace(table, decimal_advice=advice)

    def batches(self) -> Iterator[Batch]:
        reader, width, skipped = self._reader, self.layout.width, self.layout.skipped_lines
        while True:
            first = skipped + reader.line_num + 1
            rows = list(islice(reader, BATCH_CELLS // width + 1))
            if not rows:
                return
            lines = range(first, skipped + reader.line_num + 1)
            regular = len(lines) == len(rows) and set(map(len, rows)) == {width}
            firsts = map(itemgetter(0), rows)
            if (
                regular
                and (all(map(str.strip, firsts)) or all(map(str.strip, map("".join, rows))))
                and width > 1
            ):
                yield Batch(rows, lines, {}, [])
            else:
                yield _evened(rows, first, width)


def _evened(rows: list[list[str]], line: int, width: int) -> Batch:
    kept: list[list[str]] = []
    lines, faults, empty = [], {}, []
    for row in rows:
        text = "\0".join(row)
        breaks = text.count("\n") + text.count("\r") - text.count("\r\n")
        if text.strip("\0 \t\x1a\xa0"):
            if len(row) < width or any(map(str.strip, row[width:])):
                hint = "; is a quote left open?" if breaks else ""
                faults[len(kept)] = f"the row has {counted(len(row), 'cell')}, not {width}{hint}"
                row = [*row[: width - 1], ",".join(row[width - 1 :])]
            kept.append(row[:width] + [""] * (width - len(row)))
            lines.append(line)
        elif len(row) > 1 or row == [""]:  # a line with no separator or quotes is no row at all
            empty.append(len(kept))
            kept.append([""] * width)
            lines.append(line)
        line += 1 + breaks
    return Batch(kept, lines, faults, empty)


def _by_content(
    file: BinaryIO, sheet: str | None, wanted: Wanted, options: TableOptions, size: int
) -> AnyTableFile:
    sample = file.read(_SAMPLE_BYTES)
    if sample.startswith(_WORKBOOKS):
        from treeviz.tables.workbooks import sheet_as_csv

        options = options._replace(encoding="utf-8", decimal=options.decimal or ".", separator=",")
        data = sheet_as_csv(sample + file.read(), sheet, wanted, options.decimal or ".")
        return TableFile(io.BytesIO(data[3:]), data[:3], wanted, options, len(data))
    if sheet:
        raise RowError(f"the table is no workbook, so it has no sheet {quoted(sheet)}")
    if sample.startswith(b"PAR1") and b"\0" in sample:
        from treeviz.tables.parquet import ParquetFile

        return ParquetFile(file, sample)
    return TableFile(file, sample, wanted, options, size)


@contextmanager
def open_table(path: Path, wanted: Wanted, options: TableOptions) -> Iterator[AnyTableFile]:
    """`-` is standard input."""
    path, sheet = without_sheet(path)
    try:
        file = sys.stdin.buffer if str(path) == "-" else path.open("rb")
    except OSError as error:
        raise RowError(f"cannot open {path}: {error.strerror}") from None
    usual_limit = csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    try:
        size = 0 if str(path) == "-" else os.fstat(file.fileno()).st_size
        yield _by_content(file, sheet, wanted, options, size)
    except UnicodeError as error:
        codec = getattr(error, "encoding", "the same")
        fix = options.advice("--encoding", "the option encoding")
        raise RowError(f"{path} is not all {codec} text; name its encoding with {fix}") from None
    except csv.Error as error:
        raise RowError(f"{path} is not a table ({error}); is a quote left open?") from None
    finally:
        csv.field_size_limit(usual_limit)
        if str(path) != "-":
            file.close()


def read_table(path: Path, wanted: Wanted, options: TableOptions) -> Table:
    """The whole file; a row of the wrong width is an error."""
    rows: list[list[str]] = []
    empty: list[int] = []
    with open_table(path, wanted, options) as file:
        if not isinstance(file, TableFile):
            return file.whole()
        for batch in file.batches():
            for row, fault in batch.faults.items():
                raise RowError(f"{path}, line {batch.lines[row]}: {fault}")
            empty += [len(rows) + at for at in batch.empty]
            rows += batch.rows
    filled = [row for row in rows if any(row)] if empty else rows
    return replace(file.table(filled), empty_rows=tuple(empty))
