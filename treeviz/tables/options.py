"""What is known of a table file before it is opened."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class TableOptions(NamedTuple):
    encoding: str | None = None
    columns: Sequence[str] | None = None
    decimal: str | None = None
    target: str | None = None


class WantedColumn(NamedTuple):
    name: str
    position: int
    categories: tuple[Any, ...]


class Wanted(NamedTuple):
    """What the table is being read for, which is the best clue to where its header is."""

    names: tuple[str, ...]
    read: tuple[WantedColumn, ...]  # the columns whose values matter
    needs_header: bool
