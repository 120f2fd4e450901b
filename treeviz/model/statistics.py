"""CatBoost's statistics: a number that it looks up by one or more of a row's categories."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class KeyPart(NamedTuple):
    """What one column adds to the key: its category, or else whether it passes a test."""

    column: int
    border: float | None = None  # the test is whether its number is over this
    missing_is_high: bool = False
    category: int | None = None  # the test is whether its hash is this


@dataclass(frozen=True, eq=False)
class Statistic:
    kind: str  # such as "frequency"
    variant: str  # what tells it from the others of its kind on these columns
    parts: tuple[KeyPart, ...]
    keys: tuple[int, ...]  # sorted
    values: tuple[float, ...]  # for each key, and last for a key that training never met

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(sorted({part.column for part in self.parts}))

    @property
    def category_columns(self) -> tuple[int, ...]:
        """CatBoost credits a contribution to these alone, and not to the columns that it tests."""
        plain = (part for part in self.parts if part.border is None and part.category is None)
        return tuple(sorted(part.column for part in plain)) or self.columns

    def name(self, names: Sequence[str]) -> str:
        subject = f"{self.kind} of {' and '.join(names[column] for column in self.columns)}"
        return subject + f" ({self.variant})" * bool(self.variant)
