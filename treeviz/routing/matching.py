"""Whether a table's columns are matched to a tree's by name or by position."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from treeviz.model.schema import ColumnOrder, Feature, Inputs
from treeviz.tables.table import Table
from treeviz.util.errors import RowError, listed
from treeviz.util.text import counted


class ColumnMatch(NamedTuple):
    inputs: Inputs
    table: Table
    keys: Callable[[int], str] | None  # from a tree's column to a name; None matches by position

    @property
    def skipped(self) -> int:
        return _index_columns(self.table)

    @property
    def names_ignored(self) -> Sequence[str]:
        """The table's own names, if its columns are taken in order all the same."""
        return () if self.keys else (self.table.names or ())[self.skipped :]

    def position(self, column: int) -> int | None:
        return self.table.find(self.keys(column)) if self.keys else column + self.skipped

    def require(self, column: int) -> int:
        return self.table.require(self.keys(column)) if self.keys else column + self.skipped


def _index_columns(table: Table) -> int:
    """A file that pandas wrote starts with its index, under an empty name."""
    return int(table.is_text and (table.names or ())[:1] == ("",))


def match_columns(inputs: Inputs, table: Table, needed: Sequence[Feature]) -> ColumnMatch:
    if not needed or not table.n_rows or _by_name(inputs, table):
        return ColumnMatch(inputs, table, inputs.names.__getitem__)
    names = table.names or ()
    is_counted = names == tuple(range(table.width))
    if inputs.hand_made and not inputs.named and names and not is_counted:
        labelled = all(str(name).isdecimal() for name in names[_index_columns(table) :])
        if labelled:  # the tree's numbers are then the columns' labels
            return ColumnMatch(inputs, table, str)
    if not table.ordered and inputs.names and not is_counted:
        raise RowError(
            "the tree has no feature names to look up; give the values as a list, in order, "
            "or name the features with feature_names"
        )
    if inputs.order is ColumnOrder.UNKNOWN:
        raise RowError(
            f"the tree finds its values by name ({listed(inputs.names)}); "
            "give rows as mappings, or name their values with features=[...]"
        )
    width, expected = table.width - _index_columns(table), len(inputs.names)
    if width < expected or (width > expected and inputs.order is ColumnOrder.EXACT):
        fix = "" if inputs.named else "; it has no column names, so give feature_names"
        raise RowError(f"the tree takes {counted(expected, 'column')}, not {width}{fix}")
    return ColumnMatch(inputs, table, None)


def _by_name(inputs: Inputs, table: Table) -> bool:
    names = table.names
    if names is None:
        return False
    if not inputs.named:
        # Our own placeholders count, but not a numbering from 1 that looks like them.
        return bool(set(names) & set(inputs.names)) and ("feature 0" in names or not table.ordered)
    if inputs.order is ColumnOrder.UNKNOWN:
        return True
    if table.names_may_be_mangled:
        # A named tuple renames what is no identifier. Names in their own places settle nothing.
        return any(table.find(name) not in (None, at) for at, name in enumerate(inputs.names))
    is_counted = names == tuple(range(table.width))
    return not is_counted or any(table.find(name) is not None for name in inputs.names)
