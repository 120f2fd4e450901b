"""CSV that a spreadsheet or a terminal shows as it is."""

import csv
import io
import re
from itertools import chain
from typing import Any

from treeviz.text import clean

_FORMULA = re.compile(r"\s*[-+=@]")
_NUMBER = re.compile(r"\s*[-+]([\d.,' ]*\d[.,]?([eE][-+]?\d+)?%?|inf)?\s*")
# After a NUL, which starts each cell: anything but a plain negative number or ordinary text.
_SUSPECT = re.compile(r"\0(?:[=+@\s]|-(?![\d.]+\0))")
_CONTROL = re.compile(r"[\x01-\x08\x0b-\x1f\x7f-\x9f]")


def inert(value: Any) -> str:
    """Text that would run as a formula gets a leading apostrophe; numbers stay numbers."""
    text = "\t".join(map(clean, str(value).split("\t")))
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def csv_text(rows: list[list[str]]) -> str:
    cells = f"\0{chr(0).join(chain.from_iterable(rows))}\0"
    plain = cells.count("\0") == sum(map(len, rows)) + 1 and not _CONTROL.search(cells)
    if not plain or _SUSPECT.search(cells):
        rows = [[cell if cell.isalnum() else inert(cell) for cell in row] for row in rows]
    elif not any(mark in cells for mark in ',"\n'):
        return "".join([",".join(row) + "\n" for row in rows])  # nothing to quote
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue()
