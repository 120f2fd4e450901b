"""A table's separator, header and decimal mark, found from its first lines and the tree's names."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from treeviz.tables.options import TableOptions, Wanted, given_mark
from treeviz.util.cells import DecimalMark, is_ambiguous, mark_shown_by, to_number
from treeviz.util.errors import RowError, listed, quoted
from treeviz.util.names import name_key
from treeviz.util.text import counted

_SEPARATORS = ",", "\t", ";", "|", "，", " "


@dataclass(frozen=True)
class TableLayout:
    separator: str
    skipped_lines: int  # titles and the header
    names: tuple[str, ...] | None
    width: int
    decimal: DecimalMark
    padded_quotes: bool  # a space may come between a separator and an opening quote


def rows_of(lines: Iterable[str], separator: str, trimmed: bool = True) -> Any:
    if separator == " ":
        lines = map(str.strip, lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=trimmed)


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


def sniff(lines: Sequence[str], wanted: Wanted, options: TableOptions) -> TableLayout:
    parsed = {
        separator: list(_records(lines, separator))
        for separator in options.separator or _SEPARATORS
    }
    if not parsed[","]:
        raise RowError("the table is empty")
    found = _by_header(parsed, wanted) if options.columns is None else None
    separator, skipped, names, width = found or _by_shape(parsed, wanted, options)
    tested = {name_key(column.name) for column in wanted.read}
    read = {at for at, name in enumerate(names or ()) if name_key(name) in tested} or {
        *range(width)
    }
    rows = [row for start, _, row in parsed[separator] if start >= skipped and len(row) >= width]
    cells = [row[at] for row in rows for at in read]
    others = [row[at] for row in rows for at in range(width) if at not in read]
    mark = given_mark(options.decimal) or _decimal_mark(cells, others, separator)
    padded_quotes = separator == " " or any(f'{separator} "' in line for line in lines)
    return TableLayout(separator, skipped, names, width, mark, padded_quotes)


_Parsed = dict[str, list[tuple[int, int, list[str]]]]
_Layout = tuple[str, int, tuple[str, ...] | None, int]


def _by_header(parsed: _Parsed, wanted: Wanted) -> _Layout | None:
    """The header is the row that names most of the tree's columns."""
    keys, best, found = set(map(name_key, wanted.names)), (0, False), None
    for separator, records in parsed.items():
        for (_, end, row), (_, _, following) in zip(
            records[:100], [*records[1:], records[-1]] if records else []
        ):
            score = (
                len(keys & set(map(name_key, [*row, *map(wanted.subject, row)]))),
                len(row) == len(following),
            )
            if score[0] and score > best:
                best, found = score, (separator, end, tuple(row), len(row))
    return found


def _by_shape(parsed: _Parsed, wanted: Wanted, options: TableOptions) -> _Layout:
    columns, target = options.columns, options.target
    name_them = options.advice("name its columns with --columns", "add one, or pass a frame")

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
            f"if it has no header, {name_them}"
        )
    has_header = _names_columns(first, wanted, options)
    if target is not None and not has_header:
        raise RowError(f"the table has no header, so no column is {quoted(target)}; {name_them}")
    if has_header:
        return separator, end, tuple(first), width
    return separator, _after_titles(parsed[separator], start), None, width


def _after_titles(records: list[tuple[int, int, list[str]]], start: int) -> int:
    """Without a header, only a lone cell can be told to be a title and not a short row."""
    return next((at for at, _, row in records if at >= start or sum(map(bool, row)) > 1), start)


def _names_columns(first: list[str], wanted: Wanted, options: TableOptions) -> bool:
    """A first row is a header if it has words where the tree expects numbers or known values."""
    cells = first[1:] if len(first) > 1 and not first[0] else first
    tested = [column for column in wanted.read if 0 <= column.position < len(cells)]
    if len(first) > 1 and cells == list(map(str, range(len(cells)))):  # as pandas names columns
        if first[0] and len(first) <= 3:
            row = ",".join(first)
            flag = f"give --columns {row} for a header, or other names for data"
            fix = options.advice(flag, "pass a frame or an array")
            raise RowError(f"the first row, {row}, could be a header or data; {fix}")
        return True
    return all(
        to_number(cells[at], DecimalMark.COMMA) is None and cells[at] not in map(str, categories)
        for _, at, categories in tested
    )


def _decimal_mark(cells: Sequence[str], others: Sequence[str], separator: str) -> DecimalMark:
    """The columns that are read decide, and failing them the others."""
    own = set(map(mark_shown_by, cells)) - {None}
    marks = own or set(map(mark_shown_by, others)) - {None}
    if marks == {"."}:
        return DecimalMark.POINT
    # Between commas, a quoted "1,5" in some other column is as likely to be a list.
    if marks == {","} and (own or separator != ","):
        return DecimalMark.COMMA
    if marks:
        return DecimalMark.DISPUTED
    if separator == ";":
        return DecimalMark.LIKELY_COMMA
    relies_on_it = any(is_ambiguous(cell, ".") for cell in cells)
    return DecimalMark.ASSUMED_POINT if relies_on_it else DecimalMark.LIKELY_POINT
