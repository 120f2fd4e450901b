"""The user's row and data, routed through a tree."""

from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.rows import RoutedRows
from treeviz.analysis.target import read_target, suited_to_target
from treeviz.model.naming import name_features
from treeviz.model.schema import Coding, ColumnOrder, Feature
from treeviz.model.tree import TreeData
from treeviz.routing.categories import known_hash
from treeviz.routing.route import Routed, as_shown, route_row, route_table, row_for, table_for
from treeviz.tables.intake import as_column
from treeviz.tables.table import Table
from treeviz.util.errors import OptionError, RowError


def gather_facts(tree: TreeData, row: Any = None, data: Any = None, target: Any = None) -> Facts:
    if data is None:
        _require_values(row)
        return Facts(tree) if row is None else facts_of_row(route_row(tree, row))
    whole = table_for(tree, data)
    table, answers = _split_target(whole, target)
    if not table.n_rows:
        raise RowError("data has no rows")
    if names := _borrowed_names(tree, table):
        tree = name_features(tree, names)
    if answers is not None:
        tree = suited_to_target(tree, answers)
    routed = as_shown(route_table(tree, table))
    rows = RoutedRows(routed, None if answers is None else read_target(tree, answers))
    tree = _with_category_names(routed)
    if row is None:
        return Facts(tree, data=rows)
    if not isinstance(row, Integral):
        return facts_of_row(route_row(tree, row), rows)
    facts = facts_of_row(route_row(tree, table.row(int(row))), rows)
    return replace(facts, row_number=int(row) % (table.n_rows + len(table.empty_rows)))


def _require_values(row: Any) -> None:
    if isinstance(row, Integral):
        raise OptionError("a row number needs data; or give the row's values")


class ChosenRow(NamedTuple):
    table: Table
    number: int | None  # its position in the data, if that is where it came from
    names: tuple[str, ...] | None  # for the columns of a model that has none


def chosen_row(tree: TreeData, row: Any, data: Any, target: Any) -> ChosenRow:
    """The row alone, without routing the data that it may be picked from."""
    if data is None:
        _require_values(row)
        one = row_for(tree, row)
        return ChosenRow(one, None, _borrowed_names(tree, one))
    table, _ = _split_target(table_for(tree, data), target)
    names = _borrowed_names(tree, table)
    if not isinstance(row, Integral):
        return ChosenRow(row_for(tree, row), None, names)
    return ChosenRow(table.row(int(row)), int(row) % (table.n_rows + len(table.empty_rows)), names)


def facts_of_row(routed: Routed, data: RoutedRows | None = None) -> Facts:
    routed.leaves()  # a row that reaches no leaf is an error
    routed = as_shown(routed)
    if data and not np.array_equal(routed.tree.feature, data.routed.tree.feature):
        data = RoutedRows(
            as_shown(route_table(routed.tree, data.routed.binding.table)), data.target
        )
    return Facts(_with_category_names(routed), RoutedRows(routed), data)


def _borrowed_names(tree: TreeData, table: Table) -> tuple[str, ...] | None:
    """A tree that was fitted on a plain array borrows the names of the table's columns."""
    names = table.names or ()
    spare = len(names) - len(tree.inputs.names)
    fits = spare == 0 or (spare > 0 and tree.inputs.order is ColumnOrder.OPEN)
    fits &= not tree.inputs.named and table.ordered and bool(names)
    if fits and all(isinstance(name, str) for name in names) and len(set(names)) == len(names):
        return names
    return None


def _split_target(table: Table, target: Any) -> tuple[Table, Table | None]:
    if target is None:
        return table, None
    if isinstance(target, str):
        position = table.require(target)
        return table.without(position), table.only(position)
    answers = as_column(target, table)
    if answers is None:
        raise OptionError(
            f"target must be a column's name, or one value for each of the {table.n_rows:,} rows"
        )
    return table, answers


def _with_category_names(routed: Routed) -> TreeData:
    """CatBoost keeps only the hashes of categories; the rows tell what some of them stand for."""

    def named(feature: Feature) -> Feature:
        if feature.coding is not Coding.HASH:
            return feature
        table, position = routed.binding.source(feature)
        if position is None:
            return feature
        hashes, cells = set(feature.categories), table.column(position).distinct().values
        names = {known_hash(cell, hashes, table.is_text): str(cell) for cell in cells}
        return replace(feature, labels=tuple(map(names.get, feature.categories, feature.labels)))

    tree = routed.tree
    if all(feature.coding is not Coding.HASH for feature in tree.features):
        return tree
    return replace(tree, features=tuple(map(named, tree.features)))
