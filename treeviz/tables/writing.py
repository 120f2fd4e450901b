"""CSV that a spreadsheet or a terminal shows as it is."""

import csv
import io
import re
from typing import Any

from treeviz.util.text import clean

_FORMULA = re.compile(r"\s*[-+=@]")
_NUMBER = re.compile(r"\s*[-+]([\d.,' ]*\d[.,]?([eE][-+]?\d+)?%?|inf)?\s*")
# A sign at the start of a cell, unless it starts a plain negative number.
_SUSPECT = re.compile(r"[-+=@](?<![^,\s].)(?!(?<=-)[\d.]+[,\n])")


def inert(value: Any) -> str:
    """Text that would run as a formula gets a leading apostrophe; numbers stay numbers."""
    text = str(value)
    if not text.isprintable():
        text = "\t".join(map(clean, text.split("\t")))
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def csv_text(rows: list[list[str]], verbatim: bool = False, separator: str = ",") -> str:
    """Most batches need no quoting and hold no formula, which a few passes over the text show."""
    text = "\n".join(map(",".join, rows)) + "\n"
    suspect = any(sign in text for sign in "-+=@") and _SUSPECT.search(text)
    flat = text.replace("\n", "")
    breaks, commas = len(text) - len(flat), text.count(",")
    simple = breaks == len(rows) and breaks + commas == sum(map(len, rows))
    # Unless every comma and break is a separator, "-1,x" may be one cell and no number.
    if not verbatim and (suspect or not flat.isprintable() or (not simple and "-" in text)):
        rows = [[cell if cell.isalnum() else inert(cell) for cell in row] for row in rows]
    elif simple and separator == "," and '"' not in text and "\r" not in text:
        return text
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator="\n").writerows(rows)
    return buffer.getvalue()
