"""What is known of a table file before it is opened."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from treeviz.util.cells import DecimalMark


class TableOptions(NamedTuple):
    encoding: str | None = None
    columns: Sequence[str] | None = None
    decimal: str | None = None
    target: str | None = None
    from_command: bool = False  # so that advice may name its flags
    separator: str | None = None

    def advice(self, flag: str, in_python: str) -> str:
        return flag if self.from_command else in_python


class WantedColumn(NamedTuple):
    name: str
    position: int
    categories: tuple[Any, ...]


class Wanted(NamedTuple):
    """What the table is being read for, which is the best clue to where its header is."""

    names: tuple[str, ...]
    read: tuple[WantedColumn, ...]  # the columns whose values matter
    needs_header: bool
    subject: Callable[[str], str] = str  # the name that a header cell is about, if not its own


def given_mark(decimal: str | None) -> DecimalMark | None:
    return {".": DecimalMark.POINT, ",": DecimalMark.COMMA}.get(decimal or "")


DECIMAL_FLAG = "give --decimal . or --decimal ,"
