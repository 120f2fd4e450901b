"""Splits on an encoded column, restated as tests on the raw column behind it.

Inverting a scaler lands a little off, on the wrong side of real values. So thresholds are found
by searching through the forward steps, and categories by sending each one through them.
"""

import math
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from treeviz.model.branches import Branches, Comparison, comparisons_for, take_low, ties_go_high
from treeviz.model.cuts import boundaries
from treeviz.model.decimals import Window, short_limits, window_around
from treeviz.model.schema import Feature
from treeviz.model.tree import TreeData
from treeviz.readers.pipeline.raw_cuts import raw_cuts
from treeviz.readers.pipeline.search import last_at_most
from treeviz.readers.pipeline.stages import joined
from treeviz.readers.pipeline.trace import TracedColumn
from treeviz.routing.binding import Binding
from treeviz.routing.running import next_nodes
from treeviz.tables.columns import ArrayColumn, holds_numbers
from treeviz.tables.table import Table
from treeviz.util.columns import Array, Coded, objects

_UNDERFLOWS = 1e-30  # a step may turn such a number into zero, but no table holds one
_SAME_NUMBER = 1e-5


class CannotRestate(Exception):
    """A step refused the values that were sent through it."""


class Restater:
    """Rewrites a copy of the branches, feature by feature, to compare raw values in float64."""

    def __init__(self, tree: TreeData, zero_is_missing: bool) -> None:
        self.tree, self.zero_is_missing = tree, zero_is_missing
        old = tree.branches
        exact = boundaries(old.comparison, old.threshold, tree.inputs.precision)
        self.branches = Branches(
            comparison=old.comparison.copy(),
            threshold=np.where(old.compares, exact, 0),
            members=old.members,
            takes_missing=old.takes_missing.copy(),
            learned_missing=old.learned_missing.copy(),
            takes_other=old.takes_other.copy(),
        )
        self.float32_threshold = self.branches.threshold.copy()
        self._nan_goes_to = np.zeros(tree.n_nodes, np.intp)  # known for those that are searched
        self._is_searched = np.zeros(tree.n_nodes, bool)
        self.window = window_around(tree.edge_cuts, tree.inputs.precision)
        # The splits that keep their encoded units already have the right short form.
        self.short_comparison = old.comparison.copy()
        self.short_threshold = self.branches.threshold.copy()
        edges = np.flatnonzero(old.compares)
        self.short_comparison[edges], self.short_threshold[edges] = short_limits(tree, edges)

    def finished(self) -> Branches:
        branches, compares = self.branches, self.branches.comparison != Comparison.NONE
        narrow = np.where(compares, self.float32_threshold, 0)
        return replace(
            branches,
            short_comparison=self.short_comparison * compares,
            short_threshold=np.where(compares, self.short_threshold, 0),
            float32_threshold=None if np.array_equal(narrow, branches.threshold) else narrow,
        )

    def search_together(self, columns: Sequence[TracedColumn]) -> None:
        """Restates at once the thresholds of features that only pass the same plain steps.

        A step takes about as long for one value as for thousands.
        """
        families: dict[tuple[Hashable, ...], list[int]] = {}
        for position in self.tree.tested:
            old = self.tree.features[position]
            if old.column >= 0 and not old.categories and (key := columns[old.column].family):
                families.setdefault(key, []).append(position)
        for positions in families.values():
            own = [columns[self.tree.features[position].column] for position in positions]
            nodes = np.flatnonzero(np.isin(self.tree.feature, positions))
            owners = np.searchsorted(positions, self.tree.feature[nodes])
            steps = zip(*(column.stages for column in own))
            together = replace(own[0], stages=tuple(joined(step, owners) for step in steps))
            with suppress(ValueError, TypeError):  # they are then tried one by one
                self._thresholds(together, self._sides(nodes), owners)
                encoded = together.forward(np.full(len(nodes), math.nan))
                distinct, rows = np.unique(encoded, return_inverse=True)
                self._nan_goes_to[nodes] = self._next_nodes(distinct, nodes, rows)
                self._is_searched[nodes] = True

    def _sides(self, nodes: Array) -> Array:
        return np.array([nodes + 1, self.tree.shape.end[nodes + 1]])

    def feature(self, position: int, column: TracedColumn) -> Feature:
        old = self.tree.features[position]
        if column.source is None:
            return replace(old, name=column.name, made_by=column.made_by)
        nodes = np.flatnonzero(self.tree.feature == position)
        if not len(nodes) or not (column.stages or self.zero_is_missing):
            return replace(old, name=column.name, column=column.source)
        sides = self._sides(nodes)
        fills = () if column.is_indicator else column.filled_with
        feature = Feature(column.name, column.source, filled_by=column.filled_by, filled_with=fills)
        if column.categories is not None:
            feature = self._with_categories(feature, column, nodes, sides)
        elif old.categories:
            feature = replace(old, name=column.name, column=column.source)
        else:
            if not self._is_searched[nodes[0]]:
                self._thresholds(column, sides, np.zeros(len(nodes), np.intp))
            feature = self._with_missing_numbers(feature, column, old, nodes)
            feature = self._with_floor(feature, column, sides)
        self._missing(column, nodes, sides, self._splits_at_fill(feature, sides))
        return feature

    def _children(self, column: TracedColumn, nodes: Array, raw: list[Any]) -> Array | None:
        """Where each raw value goes at each split; None if a step refuses one of them."""
        try:
            encoded = column.forward(np.array(raw) if column.categories is None else objects(raw))
        except (ValueError, TypeError):
            return None
        splits, rows = np.meshgrid(nodes, np.arange(len(raw)), indexing="ij")
        return self._next_nodes(encoded, splits.ravel(), rows.ravel()).reshape(rows.shape)

    def _next_nodes(self, encoded: Array, splits: Array, rows: Array) -> Array:
        if self.zero_is_missing:
            encoded = np.where(encoded == 0, np.nan, encoded)
        width, column = len(self.tree.inputs.names), ArrayColumn(encoded)
        table = Table(len(encoded), width, lambda _: column, all_numbers=holds_numbers(encoded))
        return next_nodes(Binding(self.tree, table), splits, rows)

    def _with_categories(
        self, feature: Feature, column: TracedColumn, nodes: Array, sides: Array
    ) -> Feature:
        known = [*(column.categories or ()), *column.missing_values]
        probes = [math.nan if value in column.missing_values else value for value in known]
        self._set_members(column, nodes, probes)
        unseen = self._children(column, nodes, [stranger_among(known)])
        branches = self.branches
        branches.comparison[sides], branches.threshold[sides] = Comparison.NONE, 0
        branches.takes_other[sides] = False if unseen is None else sides == unseen[:, 0]
        is_text = any(isinstance(value, str) for value in known)
        keeps_none = is_text and None not in known and not _fills_none(column)
        return replace(feature, categories=tuple(known), lists_all=True, none_is_unseen=keeps_none)

    def _thresholds(self, column: TracedColumn, sides: Array, owners: Array) -> None:
        edges, branches = sides[0], self.branches
        own, window = self.tree.branches, Window(*(end[edges] for end in self.window))
        is_a_value = ties_go_high(own.comparison[edges])
        found = raw_cuts(
            column.forward,
            self.tree.edge_cuts[edges],
            window,
            own.threshold[edges],
            is_a_value,
            owners,
        )
        if column.loses_digits and not np.allclose(found.cut, found.float32_cut, _SAME_NUMBER, 0):
            raise CannotRestate
        starts_a_bin = found.short == np.nextafter(found.cut, np.inf)
        strict = (is_a_value | starts_a_bin) & np.isfinite(found.cut)
        takes_low = take_low(own.comparison[sides])
        branches.comparison[sides] = comparisons_for(takes_low, strict)
        for column_of_cuts, cut in (
            (branches.threshold, found.cut),
            (self.float32_threshold, found.float32_cut),
        ):
            column_of_cuts[sides] = np.where(strict, np.nextafter(cut, np.inf), cut)
        self.short_comparison[sides] = comparisons_for(takes_low, found.short_goes_high)
        self.short_threshold[sides] = found.short

    def _with_missing_numbers(
        self, feature: Feature, column: TracedColumn, old: Feature, nodes: Array
    ) -> Feature:
        """Adds the raw numbers that an imputer, or the model itself, takes for missing."""
        markers = [*old.missing_values, *[0.0] * self.zero_is_missing]
        found: set[float] = set()
        if markers:
            raw = np.append(markers, last_at_most(column.forward, np.array(markers)))
            raw = raw[np.isfinite(raw) & ((raw == 0) | (np.abs(raw) > _UNDERFLOWS))]
            found = set(raw[np.isin(column.forward(raw), markers)].tolist())
        if markers and column.fitted_on_float32:
            raw = last_at_most(column.forward, np.array(markers), np.float32).astype(np.float32)
            raw = raw[np.isfinite(raw) & (np.abs(raw) > _UNDERFLOWS)]
            if len(raw) and set(raw[np.isin(column.forward(raw), markers)].tolist()) - found:
                raise CannotRestate  # which number becomes zero depends on its type
        if found and (column.filled_with or column.met_missing):
            # Imputed values may go one way and these the other, so they are listed by value.
            feature = replace(feature, categories=tuple(sorted(found)))
            self._set_members(column, nodes, list(feature.categories))
            found = set()
        found |= set(map(float, column.missing_values))
        return replace(feature, missing_values=tuple(sorted(found))) if found else feature

    def _with_floor(self, feature: Feature, column: TracedColumn, sides: Array) -> Feature:
        if column.floor is None or column.floor() == -math.inf:
            return feature
        if not column.under_floor_is_missing and self.tree.branches.learned_missing[sides].any():
            raise CannotRestate  # it was trained on such values, so a picture must not omit them
        return replace(
            feature, floor=column.floor(), under_floor_is_missing=column.under_floor_is_missing
        )

    def _set_members(self, column: TracedColumn, nodes: Array, values: list[Any]) -> None:
        children = self._children(column, nodes, values)
        if children is None:
            raise CannotRestate
        sides = self._sides(nodes).ravel()
        members = Coded.of(
            tuple(np.flatnonzero(row == child).tolist())
            for row, child in zip([*children] * 2, sides)
        )
        self.branches = replace(self.branches, members=self.branches.members.put(sides, members))

    def _splits_at_fill(self, feature: Feature, sides: Array) -> Array:
        """Where the number that is filled in is the threshold too, it shows a reader no side."""
        found = np.zeros(sides.shape[1], bool)
        for value in feature.filled_with if self.branches.comparison[sides[0, 0]] else ():
            found |= np.isclose(self.branches.threshold[sides[0]], value, _SAME_NUMBER, 0)
            found |= np.isclose(feature.categories, value, _SAME_NUMBER, 0).any()
        return found

    def _missing(self, column: TracedColumn, nodes: Array, sides: Array, unclear: Array) -> None:
        """What an imputer fills in is said once, so only other missing values mark edges."""
        branches, known = self.branches, self._nan_goes_to[nodes, None]
        children = (
            known if self._is_searched[nodes[0]] else self._children(column, nodes, [math.nan])
        )
        passes_through = column.categories is None and not column.filled_with
        learned = branches.learned_missing[sides].any(axis=0) & passes_through
        taken = np.zeros(sides.shape, bool) if children is None else sides == children[:, 0]
        branches.takes_missing[sides] = taken
        branches.learned_missing[sides] = taken & (
            learned | unclear | column.met_missing | column.is_indicator
        )


def _fills_none(column: TracedColumn) -> bool:
    """Whether the steps treat None as they treat NaN."""
    try:
        none, nan = (column.stages[0](objects([value])) for value in (None, math.nan))
    except (ValueError, TypeError):
        return False
    return bool(column.filled_with) and none[0] == nan[0]


def stranger_among(known: Sequence[Any]) -> Any:
    """A value of the same kind as some categories, but none of them."""
    numbers = [value for value in known if isinstance(value, int | float)]
    return max(numbers) + 1 if numbers else "".join(map(str, known[:3])) + "\x01unseen"
