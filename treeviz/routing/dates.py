"""A model that was fitted on dates knows them only as numbers; a table shows what they are."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from treeviz.model.branches import take_low
from treeviz.model.tree import TreeData
from treeviz.tables.columns import Column
from treeviz.tables.table import Numbers
from treeviz.util.cells import is_blank, to_number
from treeviz.util.columns import Array
from treeviz.util.dates import has_zone, likely_unit, ticks, to_time

_FAR_BELOW = -3e18


def with_dates(tree: TreeData, columns: Mapping[int, Column]) -> TreeData:
    """`columns` are the table's, by the position of the feature that reads each."""
    features, takes_missing = list(tree.features), tree.branches.takes_missing.copy()
    threshold = tree.branches.threshold.copy()
    for position, column in columns.items():
        feature = features[position]
        edges = np.flatnonzero((tree.edge_feature == position) & tree.branches.compares)
        if feature.time_unit or feature.categories or not len(edges):
            continue
        if unit := column.time_unit or _unit_of_cells(column, tree.branches.threshold[edges]):
            in_utc = any(map(has_zone, column.distinct().values))
            features[position] = replace(feature, time_unit=unit, in_utc=in_utc)
            # numpy turns a missing date into the least integer there is, not into NaN.
            takes_missing[edges] = take_low(tree.branches.comparison[edges])
            # So a split far below every date only sets the missing ones apart.
            threshold[edges[threshold[edges] < _FAR_BELOW]] = -np.inf
    if features == list(tree.features):
        return tree
    branches = replace(tree.branches, takes_missing=takes_missing, threshold=threshold)
    return replace(tree, features=tuple(features), branches=branches)


def _unit_of_cells(column: Column, thresholds: Array) -> str | None:
    if column.floats() is not None:
        return None
    cells = [cell for cell in column.distinct().values if not is_blank(cell)]
    if not any(to_time(cell) is not None for cell in cells):
        return None
    return likely_unit(thresholds.max(where=np.isfinite(thresholds), initial=-np.inf))


def date_numbers(column: Column, unit: str) -> Numbers:
    def number(cell: Any) -> float | None:
        time = None if is_blank(cell) else to_time(cell)
        return to_number(cell) if time is None else ticks(time, unit)

    return Numbers.of(column.distinct().map(number))
