"""The words on each edge."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from treeviz.analysis.edges import ObservedEdges, arriving_values
from treeviz.model.branches import Comparison
from treeviz.model.predicates import (
    ANY_NUMBER,
    ANY_VALUE,
    Interval,
    NoneOf,
    OneOf,
    Test,
    parts_of,
)
from treeviz.util.columns import Array, Coded, objects
from treeviz.util.text import clean, visible
from treeviz.wording.categories import Lister, Listing, exceptions, presence, value_name
from treeviz.wording.cuts import CutWording, cut_words
from treeviz.wording.signs import Signs
from treeviz.wording.thresholds import shown_thresholds

_LISTED = 6


class EdgeLabels(NamedTuple):
    text: Coded[str]
    threshold: Array  # as the label shows it; NaN where the edge compares nothing
    notes: list[str]  # what the labels leave to the legend


def edge_labels(observed: ObservedEdges, signs: Signs) -> EdgeLabels:
    predicates, gaps = observed.predicates, observed.gaps
    absent = "absent" if observed.omits_zeros else "missing"
    notes = ["absent: left out of the sparse matrix, as its zeros are"] * observed.omits_zeros
    tree, edges = predicates.tree, predicates.edges
    labels, shown = Coded.filled("", len(edges)), np.full(len(edges), np.nan)

    comparing = np.flatnonzero(tree.branches.compares[edges])
    numbers, comparison = np.empty(len(edges), object), tree.branches.comparison[edges]
    if len(comparing):
        thresholds = shown_thresholds(tree, edges[comparing], gaps and gaps.take(comparing))
        numbers[comparing], shown[comparing] = thresholds.text.array(), thresholds.value
        comparison[comparing] = thresholds.comparison

    at = predicates.comparisons.at
    words = _prefixes(signs)[comparison[at]] + numbers[at]
    words[predicates.expects_missing[at]] += f" or {absent}"
    labels = labels.put(at, Coded(np.arange(len(at)), words.tolist()))

    at, values = predicates.equalities
    labels = labels.put(at, values.map(visible))

    at = predicates.compounds.at
    if len(at):
        ranged = np.intersect1d(at, comparing)
        texts = Coded.of(numbers[ranged])
        cuts = CutWording(
            tree, edges[ranged], cut_words(tree, edges[ranged], texts, comparison[ranged])
        )
        wording = _CompoundWording(observed, signs, cuts, absent)
        labels = labels.put(at, Coded.of(map(wording.label, range(len(at)))))
        notes += wording.notes()
    return EdgeLabels(labels, shown, notes)


@cache
def _prefixes(signs: Signs) -> Array:
    return objects([f"{signs.of(each)} " for each in Comparison])


class _CompoundWording:
    """For the edges that are neither one comparison nor one value, by position among those."""

    def __init__(
        self, observed: ObservedEdges, signs: Signs, cuts: CutWording, absent: str
    ) -> None:
        self.observed, self.signs, self.cuts, self.absent = observed, signs, cuts, absent
        self.tree = tree = observed.predicates.tree
        self.at, self.tests = observed.predicates.compounds
        self.edges = observed.predicates.edges[self.at]
        self.features = tree.edge_feature[self.edges].tolist()
        self.arriving: list[Test] = [ANY_VALUE] * len(self.edges)
        if not tree.inputs.hand_made:
            self.arriving = arriving_values(tree, self.edges)
        lister = Lister(tree)
        self.listings = [
            lister.listing(feature, test, arriving) if isinstance(test, OneOf | NoneOf) else None
            for feature, test, arriving in zip(self.features, self.tests, self.arriving)
        ]
        # "is yes" need not add "or unseen", if one note can say that for its whole feature.
        companions: dict[int, set[Any]] = {}
        for feature, listing in zip(self.features, self.listings):
            if listing and listing.with_unseen and len(listing.values) == 1:
                companions.setdefault(feature, set()).update(listing.values)
        self.noted = {f: values.pop() for f, values in companions.items() if len(values) == 1}

    def notes(self) -> list[str]:
        features = ((self.tree.features[at], value) for at, value in self.noted.items())
        pairs = [f"{clean(f.name)} as {value_name(f, value)}" for f, value in features]
        return [f"Where no edge takes it, an unseen value counts: {', '.join(pairs)}"] * bool(pairs)

    def label(self, index: int) -> str:
        tree, predicates, at = self.tree, self.observed.predicates, self.at[index]
        edge, test, listing = int(self.edges[index]), self.tests[index], self.listings[index]
        position, says_missing = self.features[index], bool(predicates.expects_missing[at])
        if tree.branches.takes_other[edge] and tree.shape.n_children[tree.shape.parent[edge]] > 2:
            return "otherwise"
        if isinstance(test, Interval) and test.key and edge in tree.branches.limits:
            return visible(test.key) + exceptions(test)
        if test == ANY_VALUE and tree.features[position].refusal:
            return ""
        if listing and (listing.values or listing.with_unseen):
            return self._categories(index, listing, says_missing)
        if listing or test == ANY_NUMBER:
            takes_values = listing.negated if listing else True
            return presence(takes_values, bool(predicates.takes_missing[at])) or "never"
        ranges = (self._range(position, p) for p in parts_of(test) if isinstance(p, Interval))
        or_missing = f" or {self.absent}" * says_missing
        return " or ".join(ranges) + or_missing + exceptions(test, self.arriving[index])

    def _range(self, feature: int, interval: Interval) -> str:
        limits = []
        if interval.low > -math.inf:
            text, included = self.cuts.floor(feature, interval)
            limits.append(f"{self.signs.over(included)} {text}")
        if interval.high < math.inf:
            text, included = self.cuts.ceiling(feature, interval)
            limits.append(f"{self.signs.under(included)} {text}")
        return " and ".join(limits) or "is present"

    def _categories(self, index: int, listing: Listing, says_missing: bool) -> str:
        position, values, seen = self.features[index], listing.values, self.observed.has_unseen
        shown = values if len(values) <= _LISTED else values[: _LISTED - 1]
        names = [value_name(self.tree.features[position], value) for value in shown]
        names += [f"{len(values) - len(shown)} more"] * (len(shown) < len(values))
        if listing.negated:
            return f"is {f'{self.absent}, or ' * says_missing}not {_either(names)}"
        is_noted = len(values) == 1 and position in self.noted
        is_needed = seen is not None and seen[self.at[index]]
        names += ["unseen"] * bool(listing.with_unseen and (is_needed or not is_noted))
        return f"is {_either(names + [self.absent] * says_missing)}"


def _either(names: Sequence[str]) -> str:
    return " or ".join([", ".join(names[:-1]), names[-1]]) if len(names) > 1 else "".join(names)
