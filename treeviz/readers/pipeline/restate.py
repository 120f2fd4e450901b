"""Splits on an encoded column, restated as tests on the raw column behind it.

Inverting a scaler lands a little off, on the wrong side of real values. So thresholds are found
by searching through the forward steps, and categories by sending each one through them.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from treeviz.model.cuts import boundary
from treeviz.model.parts import GT, LE, LEARNED, LT, MISSING, NO_OP, OTHER, Feature
from treeviz.model.tree import Tree
from treeviz.readers.pipeline.trace import Column
from treeviz.routing.route import first_steps
from treeviz.util.columns import Array, Coded, objects

_SEARCH_LIMIT = 1e37  # far beyond real data, and within float32
_PROBES = 4096  # values sent through the steps in one round of the search


class Restater:
    """Rewrites a copy of the branches, feature by feature, to compare raw values in float64."""

    def __init__(self, tree: Tree, zero_is_missing: bool) -> None:
        self.tree, self.zero_is_missing = tree, zero_is_missing
        old = tree.branches
        threshold = boundary(old.op, old.threshold, tree.inputs.precision)
        threshold[old.op == NO_OP] = 0
        self.branches = replace(old, op=old.op.copy(), threshold=threshold, flags=old.flags.copy())

    def feature(self, position: int, column: Column) -> Feature:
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

    def _children(self, column: Column, nodes: Array, raw: list[Any]) -> Array | None:
        """Where each raw value goes at each split; None if a step refuses one of them."""
        try:
            encoded = column.forward(np.array(raw) if column.categories is None else objects(raw))
        except (ValueError, TypeError):
            return None
        if self.zero_is_missing:
            encoded = np.where(encoded == 0, np.nan, encoded)
        return first_steps(self.tree, nodes, np.tile(encoded, (len(nodes), 1)))

    def _categories(self, column: Column, nodes: Array, sides: Array) -> tuple[Any, ...]:
        known = [*(column.categories or ()), *column.missing_values]
        probes = [math.nan if value in column.missing_values else value for value in known]
        self._set_members(column, nodes, probes)
        numbers = [value for value in known if isinstance(value, int | float)]
        stranger = max(numbers) + 1 if numbers else "".join(map(str, known[:3])) + "\0unseen"
        unseen = self._children(column, nodes, [stranger])
        branches = self.branches
        branches.op[sides], branches.threshold[sides] = NO_OP, 0
        branches.flags[sides] &= MISSING | LEARNED
        if unseen is not None:
            branches.flags[sides[sides == unseen[:, 0]]] |= OTHER
        return tuple(known)

    def _thresholds(self, column: Column, sides: Array) -> None:
        raw_cut = _last_at_most(column.forward, self.tree.edge_cuts[sides[0]])
        strict = (self.branches.op[sides[0]] >= LT) & np.isfinite(raw_cut)
        self.branches.threshold[sides] = np.where(strict, np.nextafter(raw_cut, np.inf), raw_cut)
        self.branches.op[sides[:, ~strict]] = [[LE], [GT]]

    def _with_missing_numbers(
        self, feature: Feature, column: Column, old: Feature, nodes: Array
    ) -> Feature:
        """Adds the raw numbers that an imputer, or the model itself, takes for missing."""
        markers = [*old.missing_values, *[0.0] * self.zero_is_missing]
        found: set[float] = set()
        if markers:
            raw = np.append(markers, _last_at_most(column.forward, np.array(markers)))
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

    def _set_members(self, column: Column, nodes: Array, values: list[Any]) -> None:
        children = self._children(column, nodes, values)
        assert children is not None
        sides = np.concatenate([nodes + 1, self.tree.shape.end[nodes + 1]])
        members = Coded.of(
            tuple(np.flatnonzero(row == child).tolist())
            for row, child in zip([*children] * 2, sides)
        )
        self.branches = replace(self.branches, members=self.branches.members.put(sides, members))

    def _missing(self, column: Column, nodes: Array, sides: Array) -> None:
        flags = self.branches.flags
        learned = (flags[sides] & LEARNED).any(axis=0)
        flags[sides] &= OTHER
        children = self._children(column, nodes, [math.nan])
        if children is not None:
            shown = column.handles_missing | (learned & (column.categories is None))
            taken = sides == children[:, 0]
            flags[sides] |= (taken * (MISSING + LEARNED * shown)).astype(np.uint8)


def _last_at_most(forward: Callable[[Array], Array], cut: Array) -> Array:
    """For each cut, the largest float64 that the rising function `forward` keeps at or under it."""

    def as_float(rank: Array) -> Array:
        values: Array = np.copysign(np.abs(rank).view(float), rank)
        return values

    limit = np.array(_SEARCH_LIMIT).view(np.int64)
    ends = forward(np.array([-_SEARCH_LIMIT, _SEARCH_LIMIT])).astype(float)
    low, high = np.full(len(cut), -limit), np.full(len(cut), limit)
    parts, rows = max(4, _PROBES // len(cut)), np.arange(len(cut))
    while (low + 1 < high).any():
        stride = np.maximum(high // parts - low // parts - 1, 1)[:, None]
        ranks = np.minimum(low[:, None] + stride * np.arange(parts + 1), high[:, None])
        ranks[:, -1] = high
        under = forward(as_float(ranks[:, 1:-1]).ravel()).reshape(len(cut), -1) <= cut[:, None]
        last = np.cumprod(under & (ranks[:, 1:-1] < high[:, None]), axis=1).sum(axis=1)
        low, high = ranks[rows, last], ranks[rows, last + 1]
    return np.where(ends[1] <= cut, np.inf, np.where(ends[0] > cut, -np.inf, as_float(low)))
