"""Some rows of a table file."""

from collections.abc import Sequence
from dataclasses import dataclass

from treeviz.tables.table import Table

BATCH_CELLS = 20_000


@dataclass(frozen=True, eq=False)
class Batch:
    """Rows of one width. `faults` gives the reason for each row that had another."""

    rows: list[list[str]]
    lines: Sequence[int]
    faults: dict[int, str]
    empty: list[int]  # rows of empty cells, which may be spacers or rows of missing values
    typed: Table | None = None  # the same rows, if the file gives its cells types
