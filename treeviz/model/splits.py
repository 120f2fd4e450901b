"""The one reading of the stored branches: which values take each edge."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial, reduce
from itertools import starmap
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.branches import Comparison, Limit, opposites
from treeviz.model.cuts import boundaries
from treeviz.model.predicates import (
    ANY_NUMBER,
    ANY_VALUE,
    Interval,
    NoneOf,
    OneOf,
    Predicate,
    Test,
    any_of,
    both,
    interval_of,
    intervals_in,
)
from treeviz.model.schema import Coding
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded, named_rows

_COMPARISONS = list(Comparison)


class Comparisons(NamedTuple):
    """Edges that each hold one comparison with a finite threshold."""

    at: Array  # their positions among the edges that were asked for
    comparison: Array


class Equalities(NamedTuple):
    """Edges of a hand-made tree that each take one value, as in ID3."""

    at: Array
    values: Coded[Any]


class Compounds(NamedTuple):
    """All other edges."""

    at: Array
    tests: list[Test]


@dataclass(frozen=True, eq=False)
class EdgePredicates:
    """The predicates of some edges. Iterate for a Predicate for each edge, in order.

    The two common kinds are held as columns, since making an object for each edge would double the
    time that it takes to print a large tree.
    """

    tree: TreeData
    edges: Array
    comparisons: Comparisons
    equalities: Equalities
    compounds: Compounds
    takes_missing: Array
    expects_missing: Array

    def __iter__(self) -> Iterator[Predicate]:
        at, comparison = self.comparisons
        threshold = self.tree.branches.threshold[self.edges[at]]
        exact = boundaries(comparison, threshold, self.tree.inputs.precision).tolist()
        intervals: Iterator[Test] = map(
            interval_of, Coded(comparison, _COMPARISONS).tolist(), exact
        )
        if self.tree.inputs.hand_made:
            intervals = map(partial(_with_key, self.tree), self.edges[at].tolist(), intervals)
        # Each is made as it is read: a large tree's, all held at once, keep the collector busy.
        sources = np.full(len(self.edges), intervals, object)
        sources[self.equalities.at] = iter(
            self.equalities.values.map(lambda v: OneOf((v,))).tolist()
        )
        sources[self.compounds.at] = iter(self.compounds.tests)
        tests = map(next, sources.tolist())
        return named_rows(
            Predicate, tests, self.takes_missing.tolist(), self.expects_missing.tolist()
        )


def edge_predicates(tree: TreeData, edges: Array) -> EdgePredicates:
    """`edges` are the nodes that they lead into."""
    branches, splits = tree.branches, tree.shape.parent[edges]
    compared = is_plain_pair(tree, splits) & np.isfinite(branches.threshold[edges])
    equal = np.zeros(len(edges), bool)
    if tree.inputs.hand_made and not compared.all():
        # Beside one other branch that takes the rest, a value reads better as a test.
        is_either_or = any_child(tree, branches.takes_other) & (tree.shape.n_children == 2)
        only_lists = ~(branches.compares | branches.takes_missing | branches.takes_other)
        equal = (only_lists & (branches.member_counts == 1))[edges] & ~is_either_or[splits]

    tests_at = cache(partial(split_tests, tree))
    others = np.flatnonzero(~(compared | equal))
    tests = [tests_at(split)[edge] for split, edge in zip(splits[others], edges[others])]
    takes_missing = branches.takes_missing[edges]
    # What an imputer fills in is said once, so its markers need no word on each edge.
    has_markers = np.array(
        [bool(f.missing_values and not f.filled_with) for f in tree.features] + [False]
    )
    met_missing = branches.learned_missing[edges] | has_markers[tree.feature[splits]]
    met_missing |= tree.inputs.hand_made  # its author chose every branch
    return EdgePredicates(
        tree,
        edges,
        Comparisons(np.flatnonzero(compared), branches.comparison[edges[compared]]),
        Equalities(np.flatnonzero(equal), _sole_values(tree, edges[equal])),
        Compounds(others, tests),
        takes_missing,
        takes_missing & met_missing,
    )


def _with_key(tree: TreeData, edge: int, test: Test) -> Test:
    """A hand-made branch such as `<=30` also takes the cells that hold that very text."""
    members = tree.branches.members[edge]
    if not (members and tree.inputs.hand_made and isinstance(test, Interval)):
        return test
    return replace(test, key=str(tree.features[tree.edge_feature[edge]].values[members[0]]))


def _sole_values(tree: TreeData, edges: Array) -> Coded[Any]:
    if not len(edges):
        return Coded(edges, [])
    values = [value for feature in tree.features for value in feature.values]
    counts = np.array([len(feature.categories) for feature in tree.features])
    first_value = (np.cumsum(counts) - counts)[tree.edge_feature[edges]]
    codes = tree.branches.members.take(edges).map(lambda members: members[0]).array(np.intp)
    return Coded(first_value + codes, values).compacted()


def any_child(tree: TreeData, marked: Array) -> Array:
    """For each node, whether any of its children is marked."""
    found = np.zeros(tree.n_nodes, bool)
    found[tree.shape.parent[1:][marked[1:]]] = True
    return found


def is_plain_pair(tree: TreeData, splits: Array) -> Array:
    """Whether each split has just two branches, on either side of one threshold."""
    branches, first = tree.branches, splits + 1
    second = tree.shape.end[splits + 1].clip(max=tree.n_nodes - 1)
    pair: Array = (
        (tree.shape.n_children[splits] == 2)
        & branches.compares[first]
        & (opposites(branches.comparison[first]) == branches.comparison[second])
        & (branches.threshold[first] == branches.threshold[second])
    )
    if not tree.inputs.hand_made and any(branches.members.values):
        pair &= branches.member_counts[first] + branches.member_counts[second] == 0
    if branches.limits:
        pair &= ~np.isin(splits, tree.shape.parent[list(branches.limits)])
    return pair


def number_ranges(tree: TreeData, split: int) -> list[tuple[Interval, int]]:
    """The numbers that each child takes by comparison. Of two that overlap, the first wins."""
    branches, children = tree.branches, tree.shape.children(split)
    comparing = [child for child in children if branches.compares[child]]
    if not comparing:
        return []
    comparisons = branches.comparison[comparing]
    exact = boundaries(comparisons, branches.threshold[comparing], tree.inputs.precision)
    ranges: list[tuple[Interval, int]] = []
    unclaimed = [ANY_NUMBER]  # in order, so that each child meets only those that it may touch
    for child, code, cut in zip(comparing, comparisons.tolist(), exact.tolist()):
        limits = [Limit(_COMPARISONS[code], cut), *filter(None, [branches.limits.get(child)])]
        sides: list[Test] = list(starmap(interval_of, limits))
        for own in intervals_in(reduce(both, sides)):
            start = bisect_left(unclaimed, own.low, key=attrgetter("high"))
            stop = bisect_right(unclaimed, own.high, key=attrgetter("low"))
            near = any_of(unclaimed[start:stop])
            ranges += ((part, child) for part in intervals_in(both(near, own)))
            left = both(near, any_of(interval_of(c.opposite, t) for c, t in limits))
            unclaimed[start:stop] = sorted(intervals_in(left), key=attrgetter("low", "high"))
    others = (child for child in children if branches.takes_other[child])
    return ranges + [(part, child) for child in others for part in unclaimed]


def split_tests(tree: TreeData, split: int) -> dict[int, Test]:
    """For each child of a split, the present values that go to it."""
    branches, children = tree.branches, tree.shape.children(split)
    feature = tree.features[tree.feature[split]]
    listed = {
        child: tuple(map(feature.values.__getitem__, branches.members[child]))
        for child in children
        if not (tree.inputs.hand_made and branches.compares[child])
    }

    def listed_elsewhere(child: int) -> NoneOf:
        return NoneOf(tuple(v for other in listed if other != child for v in listed[other]))

    if not branches.compares[children].any():
        if feature.coding is Coding.SIDE or (not any(listed.values()) and feature.refusal):
            return dict.fromkeys(children, ANY_VALUE)  # the file does not say what goes where
        return {
            child: listed_elsewhere(child)
            if branches.takes_other[child] and not feature.closed
            else OneOf(listed[child])
            for child in children
        }
    ranges: dict[int, list[Test]] = {child: [] for child in children}
    for interval, child in number_ranges(tree, split):
        ranges[child].append(_with_key(tree, child, both(interval, listed_elsewhere(child))))
    tests = {}
    for child, own in ranges.items():
        by_range = any_of(own)
        beyond = tuple(value for value in listed.get(child, ()) if not by_range.holds(value))
        tests[child] = any_of([by_range, OneOf(beyond)])
    return tests


def closed_features(tree: TreeData) -> set[int]:
    """The model's features for which no value outside the known categories reaches a leaf."""
    if tree.inputs.hand_made:
        return set()
    takes_unseen = set(tree.edge_feature[tree.branches.takes_other].tolist())
    return {at for at in tree.tested if tree.features[at].closed or at not in takes_unseen}
