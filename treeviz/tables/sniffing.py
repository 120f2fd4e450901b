"""A table's separator, header and decimal mark, found from its first lines and the tree's names."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from treeviz.tables.options import Wanted
from treeviz.util.cells import is_ambiguous, to_number
from treeviz.util.errors import RowError, listed, quoted
from treeviz.util.names import name_key
from treeviz.util.text import counted

_SEPARATORS = ",", "\t", ";", "|", "，", " "
_COMMA_DECIMAL = re.compile(r"[-+]?(\d*|\d{1,3}(\.\d{3})+),\d+([eE][-+]?\d+)?")
_POINT_DECIMAL = re.compile(r"[-+]?(\d*|\d{1,3}(,\d{3})+)\.\d+([eE][-+]?\d+)?")


@dataclass(frozen=True)
class TableLayout:
    separator: str
    skipped_lines: int  # titles and the header
    names: tuple[str, ...] | None
    width: int
    decimal: str


def rows_of(lines: Iterable[str], separator: str) -> Any:
    if separator == " ":
        lines = map(str.strip, lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _records(lines: Sequence[str], separator: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each row that holds something, with the number of lines before it and up to its end."""
    reader, start = rows_of(lines, separator), 0
    try:
        for row in reader:
            if any(map(str.strip, row)) and not row[0].lower().startswith("sep="):
                yield start, reader.line_num, [cell.strip() for cell in row]
            start = reader.line_num
    except csv.Error:
        return


def sniff(
    lines: Sequence[str],
    wanted: Wanted,
    columns: Sequence[str] | None,
    target: str | None,
    decimal: str | None,
) -> TableLayout:
    parsed = {separator: list(_records(lines, separator)) for separator in _SEPARATORS}
    if not parsed[","]:
        raise RowError("the table is empty")
    found = _by_header(parsed, wanted) if columns is None else None
    separator, skipped, names, width = found or _by_shape(parsed, wanted, columns, target)
    # Only the columns that the tree reads say what a decimal mark is; others may hold anything.
    tested = {name_key(column.name) for column in wanted.read}
    read = [at for at, name in enumerate(names or ()) if name_key(name) in tested] or range(width)
    rows = [row for start, _, row in parsed[separator] if start >= skipped and len(row) >= width]
    cells = [row[at] for row in rows for at in read]
    return TableLayout(separator, skipped, names, width, decimal or _decimal_mark(cells, separator))


_Parsed = dict[str, list[tuple[int, int, list[str]]]]
_Layout = tuple[str, int, tuple[str, ...] | None, int]


def _by_header(parsed: _Parsed, wanted: Wanted) -> _Layout | None:
    """The header is the row that names most of the tree's columns."""
    keys, best, found = set(map(name_key, wanted.names)), (0, False), None
    for separator, records in parsed.items():
        for (_, end, row), (_, _, following) in zip(
            records[:100], [*records[1:], records[-1]] if records else []
        ):
            score = len(keys & set(map(name_key, row))), len(row) == len(following)
            if score[0] and score > best:
                best, found = score, (separator, end, tuple(row), len(row))
    return found


def _by_shape(
    parsed: _Parsed, wanted: Wanted, columns: Sequence[str] | None, target: str | None
) -> _Layout:
    def usual_width(separator: str) -> tuple[int, int]:
        widths = Counter(len(row) for _, _, row in parsed[separator])
        return max(widths.items(), key=lambda entry: (entry[1], entry[0]), default=(0, 0))

    def fitness(separator: str) -> tuple[bool, bool, bool, bool]:
        width, count = usual_width(separator)
        steady = width > 1 and count * 2 >= len(parsed[separator])
        # Tabs and semicolons are rare in cells, where commas and spaces are not.
        return (
            columns is not None and width == len(columns),
            steady and separator in "\t;",
            steady,
            separator != " ",
        )

    separator = max(parsed, key=fitness)
    width = usual_width(separator)[0]
    records = [record for record in parsed[separator] if len(record[2]) == width]
    start, end, first = records[0]
    if columns is not None:
        if width != len(columns):
            raise RowError(
                f"--columns gives {counted(len(columns), 'name')} for {counted(width, 'column')}"
            )
        repeats = list(map(name_key, first)) == list(map(name_key, columns))
        return (
            separator,
            end if repeats else _after_titles(parsed[separator], start),
            tuple(columns),
            width,
        )
    if wanted.needs_header:
        raise RowError(
            f"no row of the table names the tree's features ({listed(wanted.names, 6)}); "
            "if it has no header, name its columns with --columns"
        )
    has_header = _names_columns(first, wanted)
    if target is not None and not has_header:
        raise RowError(f"the table has no header, so no column is {quoted(target)}; use --columns")
    if has_header:
        return separator, end, tuple(first), width
    return separator, _after_titles(parsed[separator], start), None, width


def _after_titles(records: list[tuple[int, int, list[str]]], start: int) -> int:
    """Without a header, only a lone cell can be told to be a title and not a short row."""
    return next((at for at, _, row in records if at >= start or sum(map(bool, row)) > 1), start)


def _names_columns(first: list[str], wanted: Wanted) -> bool:
    """A first row is a header if it has words where the tree expects numbers or known values."""
    cells = first[1:] if len(first) > 1 and not first[0] else first
    tested = [column for column in wanted.read if 0 <= column.position < len(cells)]
    if len(first) > 1 and cells == list(map(str, range(len(cells)))):  # as pandas names columns
        if first[0] and len(first) <= 3:
            row = ",".join(first)
            raise RowError(
                f"the first row, {row}, could be a header or data; "
                f"give --columns {row} for a header, or other names for data"
            )
        return True
    return all(
        to_number(cells[at], ",") is None and cells[at] not in map(str, categories)
        for _, at, categories in tested
    )


def _decimal_mark(cells: Sequence[str], separator: str) -> str:
    clear = [cell for cell in cells if not is_ambiguous(cell)]
    commas, points = (any(map(form.fullmatch, clear)) for form in (_COMMA_DECIMAL, _POINT_DECIMAL))
    if commas != points:
        return "," if commas else "."
    return ";" if separator == ";" else ""
