"""A tree's regions, cut through along one or two features with the others held still."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.overview import overview_of
from treeviz.analysis.regions import walk_regions
from treeviz.analysis.rows import RoutedRows
from treeviz.model.ensemble import as_ensemble
from treeviz.model.predicates import NoneOf, Predicate, intervals_in, parts_of
from treeviz.model.splits import edge_predicates
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array
from treeviz.util.errors import OptionError, did_you_mean, listed, quoted
from treeviz.util.names import name_key

_MOST_CATEGORIES = 60
_MARGIN = 0.04  # of an axis's range, so that no point lies on the frame
UNSEEN = object()


class Span(NamedTuple):
    low: float
    high: float


class Axis(NamedTuple):
    """Category `k` runs from `k` to `k + 1`."""

    features: tuple[int, ...]  # every way in which the tree reads the column, the chief one first
    span: Span
    categories: tuple[Any, ...] = ()

    def covered(self, predicate: Predicate) -> list[Span]:
        if self.categories:
            inside = np.array([predicate.test.holds(value) for value in self.categories])
            ends = np.flatnonzero(np.diff(inside, prepend=False, append=False)).tolist()
            return list(map(Span, ends[::2], ends[1::2]))
        if any(isinstance(part, NoneOf) for part in parts_of(predicate.test)):
            return [self.span]
        return [Span(part.low, part.high) for part in intervals_in(predicate.test)]

    def places(self, rows: RoutedRows) -> Array:
        """NaN for a row whose value is missing or unseen."""
        if not self.categories:
            return rows.numbers(self.features[0])
        codes = rows.codes(self.features[0])
        return np.where(codes >= 0, codes + 0.5, np.nan)


class Held(NamedTuple):
    value: Any  # None if it is missing
    is_the_rows: bool


class Patch(NamedTuple):
    node: int
    spans: tuple[Span, ...]  # one for each axis


class Plane(NamedTuple):
    axes: tuple[Axis, ...]
    held: dict[int, Held]  # by feature
    patches: list[Patch]  # of the splits too, in preorder


def plane_of(facts: Facts, names: Sequence[str] | None) -> Plane:
    tree = facts.tree
    axes = tuple(_axis(facts, name) for name in _chosen(tree, names))
    axis_of = {feature: rank for rank, axis in enumerate(axes) for feature in axis.features}
    others = [feature for feature in tree.tested if feature not in axis_of]
    if others and not facts.shown_rows:
        raise OptionError(
            f"the tree also tests {listed([tree.shown_names[at] for at in others], 4)}; "
            "give row or data, to say where to hold them"
        )
    compared = _compared(tree)
    held = {feature: _held(facts, feature, feature in compared) for feature in others}

    def describe(feature: int, predicate: Predicate) -> list[Span] | bool:
        if feature in axis_of:
            return axes[axis_of[feature]].covered(predicate)
        value = held[feature].value
        return predicate.takes_missing if value is None else predicate.test.holds(value)

    patches: list[Patch] = []
    next_on_plane = 0
    for node, region in enumerate(walk_regions(tree, np.arange(tree.n_nodes), describe)):
        if node >= next_on_plane and node and not region[tree.edge_feature[node]]:
            next_on_plane = tree.shape.end[node]
        if node >= next_on_plane:
            spans = [[axis.span] for axis in axes]
            for feature, rank in axis_of.items():
                if isinstance(own := region.get(feature), list):
                    spans[rank] = list(_shared(spans[rank], own))
            patches += (Patch(node, each) for each in product(*spans))
    return Plane(axes, held, patches)


def _shared(first: Sequence[Span], second: Sequence[Span]) -> Iterator[Span]:
    for one, other in product(first, second):
        low, high = max(one.low, other.low), min(one.high, other.high)
        if low < high:
            yield Span(low, high)


def _most_telling(tree: TreeData) -> list[str]:
    """By the variance that each explains; with no counts, by the leaves under its splits."""
    overview = overview_of(as_ensemble(tree), 0)
    if overview.by_variance:
        return [use.column for use in overview.features]
    leaves = np.bincount(tree.feature + 1, tree.shape.leaf_count)[1:]
    ranked = sorted(tree.tested, key=lambda at: -leaves[at])
    return list(dict.fromkeys(tree.features[at].name for at in ranked))


def _chosen(tree: TreeData, names: Sequence[str] | None) -> list[str]:
    """By default, the two that matter most."""
    if tree.n_nodes == 1:
        raise OptionError("the tree has no split, so it has no regions to show")
    if names is None:
        return _most_telling(tree)[:2]
    known = {name_key(tree.shown_names[at]): f.name for at, f in enumerate(tree.features)}
    known |= {name_key(feature.name): feature.name for feature in tree.features}
    asked = [names] if isinstance(names, str) else list(names)
    for name in asked:
        if name_key(name) not in known:
            fix = did_you_mean(name, list(known.values()))
            raise OptionError(f"the tree has no feature {quoted(name)}; {fix}")
    chosen = [known[name_key(name)] for name in asked]
    if len(set(chosen)) != len(chosen) or len(chosen) not in (1, 2):
        raise OptionError("features must name one feature, or two that differ")
    return chosen


def _compared(tree: TreeData) -> set[int]:
    return set(tree.edge_feature[tree.branches.compares].tolist())


def _axis(facts: Facts, name: str) -> Axis:
    tree, compared = facts.tree, _compared(facts.tree)
    own = sorted(
        (at for at, feature in enumerate(tree.features) if feature.name == name),
        key=lambda at: (at not in compared, -len(tree.features[at].categories)),
    )
    feature = tree.features[own[0]]
    if own[0] not in compared and feature.categories:
        if len(feature.values) > _MOST_CATEGORIES:
            raise OptionError(
                f"{quoted(name)} has over {_MOST_CATEGORIES} categories, too many for an axis; "
                "choose other features"
            )
        return Axis(tuple(own), Span(0, len(feature.values)), feature.values)
    edges = np.flatnonzero(np.isin(tree.edge_feature, own) & tree.branches.compares)
    ranges = (part for each in edge_predicates(tree, edges) for part in intervals_in(each.test))
    cuts = [end for part in ranges for end in (part.low, part.high)]
    values = np.concatenate([cuts, *(rows.numbers(own[0]) for rows in facts.shown_rows)])
    values = values[np.abs(values) < 1e300]
    if not len(values):
        raise OptionError(f"the tree never tests {quoted(name)}; give data, to set its range")
    low, high = float(values.min()), float(values.max())
    # With no data, the cuts are all that is known, and the outer regions need room.
    margin = (high - low) * (_MARGIN if facts.data else 0.25) or max(abs(low) / 2, 1)
    floor = -math.inf if feature.floor is None else feature.floor
    return Axis(tuple(own), Span(max(low - margin, floor), high + margin))


def _held(facts: Facts, position: int, is_compared: bool) -> Held:
    """The row's value; or the data's median, or its commonest category."""
    feature, row = facts.tree.features[position], facts.row
    is_the_rows = row is not None and row.routed.binding.source(feature)[1] is not None
    rows = row if is_the_rows else facts.data
    if rows is None:
        raise OptionError(f"the row has no value for {quoted(feature.name)}; add one, or give data")
    if is_compared or not feature.categories:
        numbers = np.sort(rows.numbers(position)[~np.isnan(rows.numbers(position))])
        if len(numbers):
            middle = float(numbers[(len(numbers) - 1) // 2])
            is_boolean = isinstance(rows.routed.binding.cell(0, feature), bool)
            return Held(bool(middle) if is_boolean else middle, is_the_rows)
    codes = rows.codes(position) if feature.categories else np.zeros(0)
    known = codes[codes >= 0].astype(np.intp)
    if len(known):
        return Held(feature.values[np.bincount(known).argmax()], is_the_rows)
    return Held(UNSEEN if (codes < 0).any() else None, is_the_rows)
