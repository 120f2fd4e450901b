"""A workbook's sheet as CSV, so that titles, headers and empty rows are found as in any table."""

import csv
import datetime
import io
from collections.abc import Sequence
from itertools import islice
from typing import Any

from treeviz.tables.options import Wanted
from treeviz.util.errors import RowError, listed, quoted
from treeviz.util.names import name_key

_HEADER_ROWS = 100
_MOST_CELLS = 100_000_000


def sheet_as_csv(data: bytes, name: str | None, wanted: Wanted, decimal: str) -> bytes:
    try:
        import python_calamine as calamine
    except ModuleNotFoundError:
        fix = "pip install python-calamine (the excel extra), or save it as CSV"
        raise RowError(f"the table is a workbook; {fix}") from None
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = calamine.SheetVisibleEnum.Visible
        names = [sheet.name for sheet in book.sheets_metadata if name or sheet.visible == shown]
        if name and name_key(name) not in map(name_key, names):
            raise RowError(f"the workbook has no sheet {quoted(name)}; it has {listed(names)}")
        names = [own for own in names if not name or name_key(own) == name_key(name)]
        sheet = _chosen(
            [book.get_sheet_by_name(own, load_merged_cells=False) for own in names], wanted
        )
        if sheet.height * sheet.width > _MOST_CELLS:
            raise RowError(f"the sheet is past the limit of {_MOST_CELLS:,} cells")
        rows = sheet.to_python()
    except calamine.CalamineError as error:
        raise RowError(
            f"the table is no workbook that can be read ({error}); save it as CSV"
        ) from None
    text = io.StringIO()
    text.write("\n" * sheet.start[0])  # so that line numbers are the sheet's own
    csv.writer(text).writerows([_text(cell, decimal) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def _chosen(sheets: Sequence[Any], wanted: Wanted) -> Any:
    """The one that names most of the tree's columns."""
    keys = set(map(name_key, wanted.names))

    def fit(sheet: Any) -> int:
        rows = islice(sheet.iter_rows(), _HEADER_ROWS)
        return max(len(keys & {name_key(str(cell)) for cell in row}) for row in rows)

    fits = {sheet: fit(sheet) for sheet in sheets if sheet.height}
    best = [sheet for sheet, own in fits.items() if own == max(fits.values())]
    if not best:
        raise RowError("the table is empty")
    if best[1:]:
        names = [sheet.name for sheet in best]
        raise RowError(
            f"the sheets {listed(names)} could each be the table; "
            f"name one after the file, as in book.xlsx#{names[0]}"
        )
    return best[0]


def _text(cell: Any, decimal: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    return cell.isoformat(" ") if isinstance(cell, datetime.datetime) else str(cell)
