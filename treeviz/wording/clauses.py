"""The predicates of a region, each as a clause that names its feature."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from treeviz.analysis.edges import observe_edges
from treeviz.analysis.facts import Facts
from treeviz.analysis.regions import region_of
from treeviz.model.predicates import (
    ANY_NUMBER,
    ANY_VALUE,
    NO_VALUE,
    Interval,
    NoneOf,
    OneOf,
    Predicate,
    Test,
    parts_of,
)
from treeviz.model.splits import closed_features
from treeviz.model.tree import TreeData
from treeviz.util.cells import is_missing
from treeviz.util.columns import Array
from treeviz.util.text import isolated, one_line, visible
from treeviz.wording.categories import exceptions, presence, shortest_form
from treeviz.wording.signs import UNICODE_SIGNS, Signs
from treeviz.wording.thresholds import cut_texts, exact_cut_texts, shown_thresholds


class Condition(NamedTuple):
    """What a rule asks of one feature. Print it for its clause."""

    feature: str
    test: Test  # of a value that is present
    missing: bool  # whether a missing value satisfies it
    text: str

    def holds(self, value: Any) -> bool:
        return self.missing if is_missing(value) else self.test.holds(value)

    def __str__(self) -> str:
        return self.text


class ClauseWording:
    def __init__(self, tree: TreeData, signs: Signs, cut_text: Callable[[float], str]) -> None:
        self.features, self.signs, self.cut_text = tree.features, signs, cut_text
        self.closed = closed_features(tree)
        self.name = cache(lambda position: isolated(one_line(tree.features[position].name)))

    @staticmethod
    def exact(tree: TreeData, nodes: Array, signs: Signs = UNICODE_SIGNS) -> "ClauseWording":
        """For the regions of these nodes, with thresholds that send every value the right way."""
        edges = nodes[tree.branches.compares[nodes]]
        return ClauseWording(tree, signs, exact_cut_texts(tree, edges))

    def condition(self, position: int, predicate: Predicate) -> Condition:
        text = self.clause(position, predicate)
        name = self.features[position].name
        return Condition(name, predicate.test, predicate.takes_missing, text)

    def clause(self, position: int, predicate: Predicate) -> str:
        name, test = self.name(position), predicate.test
        if isinstance(test, Interval) and test.has_cut and not test.excluded:
            text = self._range(name, test)
            return f"({text} or missing)" if predicate.expects_missing else text
        feature = self.features[position]
        test = shortest_form(test, feature, position in self.closed)
        if test == ANY_VALUE and feature.refusal:
            return name
        if test in (NO_VALUE, ANY_VALUE, ANY_NUMBER):
            words = presence(test != NO_VALUE, predicate.takes_missing)
            return f"{name} {words or 'has no possible value'}"
        or_missing = " or missing" * predicate.expects_missing
        if isinstance(test, OneOf | NoneOf):
            text = _categories(name, test)
            return f"({text}{or_missing})" if or_missing else text
        ranges = [self._range(name, p) for p in parts_of(test) if isinstance(p, Interval)]
        tail = or_missing + exceptions(test)
        return f"({' or '.join(ranges)}{tail})" if tail or len(ranges) > 1 else ranges[0]

    def _range(self, name: str, interval: Interval) -> str:
        signs, low, high = self.signs, interval.low, interval.high
        if high == math.inf:
            if low == -math.inf:
                return f"{name} is present"
            return f"{name} {signs.over(interval.low_included)} {self.cut_text(low)}"
        ceiling = f"{name} {signs.under(interval.high_included)} {self.cut_text(high)}"
        if low == -math.inf:
            return ceiling
        return f"{self.cut_text(low)} {signs.under(interval.low_included)} {ceiling}"


def _categories(name: str, test: OneOf | NoneOf) -> str:
    verb = "is" if isinstance(test, OneOf) else "is not"
    names = [isolated(one_line(visible(value))) for value in test.values]
    if len(names) == 1:
        return f"{name} {verb} {names[0]}"
    return f"{name} {verb} in {{{', '.join(names)}}}"


def way_to(facts: Facts, node: int, signs: Signs) -> str:
    """The conditions that lead to a node, with thresholds as short as those on edges."""
    tree, path = facts.tree, facts.tree.shape.path(node)
    edges = path[tree.branches.compares[path]]
    shown = shown_thresholds(tree, edges, observe_edges(tree, edges, facts.shown_rows).gaps)
    wording = ClauseWording(tree, signs, cut_texts(tree, edges, shown.text.tolist()))
    return " and ".join(wording.clause(*entry) for entry in region_of(tree, node).items())
