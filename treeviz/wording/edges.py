"""The words on each edge."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from treeviz.analysis.edges import ObservedEdges
from treeviz.model.branches import Comparison
from treeviz.model.predicates import (
    ANY_NUMBER,
    ANY_VALUE,
    NO_VALUE,
    Interval,
    NoneOf,
    OneOf,
    Predicate,
    parts_of,
)
from treeviz.model.schema import Feature
from treeviz.model.splits import closed_features
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded, objects
from treeviz.util.text import visible
from treeviz.wording.categories import exceptions, others, presence, shortest_form
from treeviz.wording.signs import Signs
from treeviz.wording.thresholds import cut_texts, shown_thresholds

_LISTED = 6


class EdgeLabels(NamedTuple):
    text: Coded[str]
    threshold: Array  # as the label shows it; NaN where the edge compares nothing


def edge_labels(observed: ObservedEdges, signs: Signs) -> EdgeLabels:
    predicates, gaps = observed
    tree, edges = predicates.tree, predicates.edges
    labels, shown = Coded.filled("", len(edges)), np.full(len(edges), np.nan)

    comparing = np.flatnonzero(tree.branches.compares[edges])
    numbers = np.empty(len(edges), object)
    if len(comparing):
        thresholds = shown_thresholds(tree, edges[comparing], gaps and gaps.take(comparing))
        numbers[comparing], shown[comparing] = thresholds.text.array(), thresholds.value

    at, comparison = predicates.comparisons
    words = _prefixes(signs)[comparison] + numbers[at]
    words[predicates.expects_missing[at]] += " or missing"
    labels = labels.put(at, Coded(np.arange(len(at)), words.tolist()))

    at, values = predicates.equalities
    labels = labels.put(at, values.map(visible))

    at, tests = predicates.compounds
    if len(at):
        ranged = np.intersect1d(at, comparing)
        wording = _CompoundWording(tree, signs, cut_texts(tree, edges[ranged], numbers[ranged]))
        missing = predicates.takes_missing[at].tolist(), predicates.expects_missing[at].tolist()
        texts = map(wording.label, edges[at].tolist(), map(Predicate, tests, *missing))
        labels = labels.put(at, Coded.of(texts))
    return EdgeLabels(labels, shown)


@cache
def _prefixes(signs: Signs) -> Array:
    return objects([f"{signs.of(each)} " for each in Comparison])


class _CompoundWording:
    def __init__(self, tree: TreeData, signs: Signs, cut_text: Callable[[float], str]) -> None:
        self.tree, self.signs, self.cut_text = tree, signs, cut_text
        self.closed = closed_features(tree)

    def label(self, edge: int, predicate: Predicate) -> str:
        tree, position = self.tree, int(self.tree.edge_feature[edge])
        feature = tree.features[position]
        test = shortest_form(predicate.test, feature, position in self.closed)
        if tree.branches.takes_other[edge] and tree.shape.n_children[tree.shape.parent[edge]] > 2:
            return "otherwise"
        if isinstance(test, Interval) and test.key and edge in tree.branches.limits:
            return visible(test.key) + exceptions(test)
        if test == ANY_VALUE and feature.refusal:
            return ""
        if test in (NO_VALUE, ANY_VALUE, ANY_NUMBER):
            return presence(test != NO_VALUE, predicate.takes_missing) or "never"
        if isinstance(test, OneOf | NoneOf):
            return _categories(test, feature, predicate.expects_missing)
        ranges = (self._range(part) for part in parts_of(test) if isinstance(part, Interval))
        return " or ".join(ranges) + " or missing" * predicate.expects_missing + exceptions(test)

    def _range(self, interval: Interval) -> str:
        limits = []
        if interval.low > -math.inf:
            limits.append(f"{self.signs.over(interval.low_included)} {self.cut_text(interval.low)}")
        if interval.high < math.inf:
            sign = self.signs.under(interval.high_included)
            limits.append(f"{sign} {self.cut_text(interval.high)}")
        return " and ".join(limits) or "is present"


def _categories(test: OneOf | NoneOf, feature: Feature, says_missing: bool) -> str:
    extra = ["missing"] * says_missing
    if isinstance(test, OneOf):
        return f"is {_either([*_names(test.values), *extra])}"
    known = others(feature, test.values) if len(test.values) > 2 else ()
    if 0 < len(known) < len(test.values):
        return f"is {_either([*_names(known), 'unseen', *extra])}"
    return f"is {'missing, or ' * says_missing}not {_either(_names(test.values))}"


def _names(values: Sequence[Any]) -> list[str]:
    if len(values) <= _LISTED:
        return list(map(visible, values))
    return [*map(visible, values[: _LISTED - 1]), f"{len(values) - _LISTED + 1} more"]


def _either(names: Sequence[str]) -> str:
    return " or ".join([", ".join(names[:-1]), names[-1]]) if len(names) > 1 else "".join(names)
