"""Splits on an encoded column, restated as tests on the raw column behind it.

Inverting a scaler lands a little off, on the wrong side of real values. So thresholds are found
by searching through the forward steps, and categories by sending each one through them.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from treeviz.model.branches import Branches, Comparison, ties_go_high
from treeviz.model.cuts import boundaries
from treeviz.model.schema import Feature
from treeviz.model.tree import TreeData
from treeviz.readers.pipeline.search import last_at_most
from treeviz.readers.pipeline.trace import TracedColumn
from treeviz.routing.route import first_steps
from treeviz.util.columns import Array, Coded, objects


class Restater:
    """Rewrites a copy of the branches, feature by feature, to compare raw values in float64."""

    def __init__(self, tree: TreeData, zero_is_missing: bool) -> None:
        self.tree, self.zero_is_missing = tree, zero_is_missing
        old = tree.branches
        threshold = boundaries(old.comparison, old.threshold, tree.inputs.precision)
        self.branches = Branches(
            comparison=old.comparison.copy(),
            threshold=np.where(old.compares, threshold, 0),
            members=old.members,
            takes_missing=old.takes_missing.copy(),
            learned_missing=old.learned_missing.copy(),
            takes_other=old.takes_other.copy(),
        )

    def feature(self, position: int, column: TracedColumn) -> Feature:
        old = self.tree.features[position]
        if column.source is None:
            return replace(old, name=column.name, made_by=column.made_by)
        nodes = np.flatnonzero(self.tree.feature == position)
        if not len(nodes) or not (column.stages or self.zero_is_missing):
            return replace(old, name=column.name, column=column.source)
        sides = np.array([nodes + 1, self.tree.shape.end[nodes + 1]])
        feature = Feature(column.name, column.source)
        if column.categories is not None:
            feature = replace(feature, categories=self._categories(column, nodes, sides))
        elif old.categories:
            feature = replace(old, name=column.name, column=column.source)
        else:
            self._thresholds(column, sides)
            feature = self._with_missing_numbers(feature, column, old, nodes)
        self._missing(column, nodes, sides)
        return feature

    def _children(self, column: TracedColumn, nodes: Array, raw: list[Any]) -> Array | None:
        """Where each raw value goes at each split; None if a step refuses one of them."""
        try:
            encoded = column.forward(np.array(raw) if column.categories is None else objects(raw))
        except (ValueError, TypeError):
            return None
        if self.zero_is_missing:
            encoded = np.where(encoded == 0, np.nan, encoded)
        return first_steps(self.tree, nodes, np.tile(encoded, (len(nodes), 1)))

    def _categories(self, column: TracedColumn, nodes: Array, sides: Array) -> tuple[Any, ...]:
        known = [*(column.categories or ()), *column.missing_values]
        probes = [math.nan if value in column.missing_values else value for value in known]
        self._set_members(column, nodes, probes)
        numbers = [value for value in known if isinstance(value, int | float)]
        stranger = max(numbers) + 1 if numbers else "".join(map(str, known[:3])) + "\0unseen"
        unseen = self._children(column, nodes, [stranger])
        branches = self.branches
        branches.comparison[sides], branches.threshold[sides] = Comparison.NONE, 0
        branches.takes_other[sides] = False if unseen is None else sides == unseen[:, 0]
        return tuple(known)

    def _thresholds(self, column: TracedColumn, sides: Array) -> None:
        raw_cut = last_at_most(column.forward, self.tree.edge_cuts[sides[0]])
        strict = ties_go_high(self.branches.comparison[sides[0]]) & np.isfinite(raw_cut)
        self.branches.threshold[sides] = np.where(strict, np.nextafter(raw_cut, np.inf), raw_cut)
        self.branches.comparison[sides[:, ~strict]] = [[Comparison.AT_MOST], [Comparison.ABOVE]]

    def _with_missing_numbers(
        self, feature: Feature, column: TracedColumn, old: Feature, nodes: Array
    ) -> Feature:
        """Adds the raw numbers that an imputer, or the model itself, takes for missing."""
        markers = [*old.missing_values, *[0.0] * self.zero_is_missing]
        found: set[float] = set()
        if markers:
            raw = np.append(markers, last_at_most(column.forward, np.array(markers)))
            raw = raw[np.isfinite(raw)]
            found = set(raw[np.isin(column.forward(raw), markers)].tolist())
        if found and column.handles_missing:
            # Imputed values may go one way and these the other, so they are listed by value.
            feature = replace(feature, categories=tuple(sorted(found)))
            self._set_members(column, nodes, list(feature.categories))
            found = set()
        return replace(
            feature, missing_values=tuple(sorted({*found, *map(float, column.missing_values)}))
        )

    def _set_members(self, column: TracedColumn, nodes: Array, values: list[Any]) -> None:
        children = self._children(column, nodes, values)
        assert children is not None
        sides = np.concatenate([nodes + 1, self.tree.shape.end[nodes + 1]])
        members = Coded.of(
            tuple(np.flatnonzero(row == child).tolist())
            for row, child in zip([*children] * 2, sides)
        )
        self.branches = replace(self.branches, members=self.branches.members.put(sides, members))

    def _missing(self, column: TracedColumn, nodes: Array, sides: Array) -> None:
        branches, children = self.branches, self._children(column, nodes, [math.nan])
        learned = branches.learned_missing[sides].any(axis=0) & (column.categories is None)
        taken = np.zeros(sides.shape, bool) if children is None else sides == children[:, 0]
        branches.takes_missing[sides] = taken
        branches.learned_missing[sides] = taken & (column.handles_missing | learned)
