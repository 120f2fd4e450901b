"""The columns that a tree takes, and the ways in which it reads them."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from operator import eq
from typing import Any

from treeviz.model.statistics import Statistic
from treeviz.util.names import name_key


class Precision(Enum):
    """How a model rounds a value before it compares it with a threshold."""

    FLOAT64 = auto()
    FLOAT32 = auto()
    LIGHTGBM = auto()  # tiny magnitudes are zero, and integer arrays pass through float32


class Coding(Enum):
    """How a cell finds its place among a feature's categories."""

    VALUE = auto()  # by equality
    CODE = auto()  # the cell is a whole number, and the categories are those that splits name
    NAMED_CODE = auto()  # by equality, but an array of numbers holds positions
    PART_NAMED_CODE = auto()  # the same, with some names lost by the model's library
    ARRAY_CODE = auto()  # as CODE, but only from an array of numbers
    UNNAMED_CODE = auto()  # the same, or from the codes of a pandas category column
    ANSWER = auto()  # by whether the cell means yes or no
    SIDE = auto()  # it cannot: each edge lists the name of its side, and then the split's value
    HASH = auto()  # by CatBoost's hash of the cell


class ColumnOrder(Enum):
    """What is known of the order of the values in a row."""

    EXACT = auto()  # a row has just these columns
    OPEN = auto()  # a row may have more columns after these
    UNKNOWN = auto()  # columns are found by name only


@dataclass(frozen=True)
class Feature:
    """One way of reading one input column."""

    name: str
    column: int  # its position in `Inputs.names`
    categories: tuple[Any, ...] = ()
    coding: Coding = Coding.VALUE
    labels: tuple[str, ...] = ()  # what the categories stand for, if they are hashes or keys
    closed: bool = False  # a value outside the categories is an error
    missing_values: tuple[float, ...] = ()  # numbers that count as missing
    made_by: str = ""  # the Pipeline step that computes it; `column` is then that step's
    refusal: str = ""  # the error to give, if rows cannot be routed on it
    levels: tuple[Any, ...] = ()  # words whose positions it may hold, in place of plain numbers
    time_unit: str = ""  # of its numbers, if they stand for dates
    in_utc: bool = False  # those dates have a zone, which the numbers do not keep
    statistic: Statistic | None = None  # that computes it from columns; its own is then -1
    # The rest are what a Pipeline's steps do with the column.
    lists_all: bool = False  # the categories are all that an encoder met
    filled_with: tuple[Any, ...] = ()  # the one value that an imputer puts for a missing one
    filled_by: str = ""  # an imputer that works it out from the rest of the row
    none_is_unseen: bool = False  # in an array or a frame, None is a value and not a missing one
    floor: float | None = None  # a logarithm or a root takes nothing under this
    under_floor_is_missing: bool = False  # else such a value is an error

    @property
    def values(self) -> tuple[Any, ...]:
        """The categories as the user knows them."""
        return self.labels or self.categories

    @property
    def columns(self) -> tuple[int, ...]:
        """All that it reads."""
        return self.statistic.columns if self.statistic else (self.column,)

    @property
    def subject(self) -> str:
        """Its name, without what only tells the variants of a statistic apart."""
        return self.name.removesuffix(f" ({self.statistic.variant})" if self.statistic else "")

    @property
    def key_parts(self) -> list["Feature"]:
        """The column for each part of its statistic's key, as a plain feature."""
        parts = self.statistic.parts if self.statistic else ()
        return [Feature("", part.column, made_by=self.made_by) for part in parts]

    @property
    def has_unnamed_hashes(self) -> bool:
        is_hashed = self.coding is Coding.HASH
        return is_hashed and any(map(eq, map(unnamed_hash, self.categories), self.labels))


def lost_name(code: int) -> str:
    """The label of a category whose name the model's library lost."""
    return f"category {code}"


def unnamed_hash(value: int) -> str:
    """The label of a hashed category until its name is known."""
    return f"#{value:08x}"


@dataclass(frozen=True)
class Inputs:
    """The columns of a row. Without `named`, the names are placeholders for positions."""

    names: tuple[str, ...] = ()
    named: bool = True
    order: ColumnOrder = ColumnOrder.EXACT
    precision: Precision = Precision.FLOAT64
    sparse_is_missing: bool = False  # an entry absent from a sparse matrix is missing, not zero
    hand_made: bool = False  # values match loosely: "1" is 1, and "sunny" is "Sunny"
    shown_as: tuple[tuple[str, ...], ...] = ()  # pairs of a column's name and the name to show

    @cached_property
    def _renamed(self) -> dict[str, str]:
        return {name_key(pair[0]): pair[-1] for pair in self.shown_as}

    def shown_name(self, name: str) -> str:
        return self._renamed.get(name_key(name), name) if self.shown_as else name

    @staticmethod
    def placeholders(count: int) -> tuple[str, ...]:
        return tuple(f"feature {column}" for column in range(count))
