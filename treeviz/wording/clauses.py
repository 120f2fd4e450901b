"""The predicates of a region, each as a clause that names its feature."""

from collections.abc import Iterator, Mapping
from functools import cache
from math import inf, isfinite
from typing import Any, NamedTuple

import numpy as np

from treeviz.analysis.edges import Grain, observe_edges
from treeviz.analysis.facts import Facts
from treeviz.analysis.regions import walk_regions
from treeviz.model.predicates import (
    ANY_NUMBER,
    ANY_VALUE,
    Interval,
    NoneOf,
    OneOf,
    Predicate,
    Test,
    intervals_in,
)
from treeviz.model.splits import EdgePredicates
from treeviz.model.tree import TreeData
from treeviz.util.cells import is_missing
from treeviz.util.columns import Array
from treeviz.util.text import isolated, one_line
from treeviz.wording.categories import Lister, Listing, absence, exceptions, presence, value_name
from treeviz.wording.cuts import CutWording
from treeviz.wording.numbers import exact as exact_text
from treeviz.wording.thresholds import feature_format
from treeviz.wording.voice import Voice


class Condition(NamedTuple):
    """What a rule asks of one feature. Print it for its clause."""

    feature: str
    test: Test  # of a value that is present
    missing: bool  # whether a missing value satisfies it
    text: str

    def holds(self, value: Any) -> bool:
        """Whether a value of its feature, or a missing one, satisfies it."""
        return self.missing if is_missing(value) else self.test.holds(value)

    def __str__(self) -> str:
        return self.text


class ClauseWording:
    def __init__(self, tree: TreeData, voice: Voice, cuts: CutWording) -> None:
        self.features, self.voice, self.cuts, self.lister = tree.features, voice, cuts, Lister(tree)
        self.name = cache(lambda position: isolated(one_line(tree.shown_names[position])))
        self.tree, self._or_missing = tree, voice.say(" or {}", absence(voice))
        self.grains: Mapping[int, Grain] = {}  # by feature, where the data has shown it

    def condition(self, position: int, predicate: Predicate) -> Condition:
        text = self.clause(position, predicate)
        name = self.features[position].name
        return Condition(name, predicate.test, predicate.takes_missing, text)

    def clause(self, position: int, predicate: Predicate) -> str:
        test, voice = predicate.test, self.voice
        or_missing = self._or_missing if predicate.expects_missing else ""
        if (
            isinstance(test, Interval)
            and not test.excluded
            and (text := self._range(position, test))
        ):
            return f"({text}{or_missing})" if or_missing else text
        name = self.name(position)
        if test == ANY_VALUE and self.features[position].refusal:
            return name
        listing = self.lister.listing(position, test) if isinstance(test, OneOf | NoneOf) else None
        if listing and (listing.values or listing.with_unseen):
            return self._categories(position, listing, or_missing)
        if listing or test == ANY_NUMBER:
            words = presence(listing.negated if listing else True, predicate.takes_missing, voice)
            return f"{name} {words or voice.say('has no possible value')}"
        ranges = [
            self._range(position, part) or f"{name} {voice.say('is present')}"
            for part in intervals_in(test)
        ]
        return f"({voice.say(' or ').join(ranges)}{or_missing}{exceptions(test, voice)})"

    def _range(self, position: int, interval: Interval) -> str:
        """Empty if the interval has no cut."""
        name, voice, has_floor = self.name(position), self.voice, interval.low > -inf
        if not has_floor and interval.high == inf:
            return ""
        if self.grains.get(position) and (words := self._in_whole_numbers(position, interval)):
            return words
        if interval.high == inf:
            low, included = self.cuts.floor(position, interval)
            return f"{name} {voice.over(included)} {low}"
        high, included = self.cuts.ceiling(position, interval)
        text = f"{name} {voice.under(included)} {high}"
        if not has_floor:
            return text
        low, low_included = self.cuts.floor(position, interval)
        if low == high and included and low_included:
            return f"{name} {voice.say('is {}', low)}"
        return f"{low} {voice.under(low_included)} {text}"

    def _in_whole_numbers(self, position: int, interval: Interval) -> str:
        """Empty if they would not say the same."""
        name, voice, grain = self.name(position), self.voice, self.grains[position]
        low = np.ceil(interval.low) if interval.low_included else np.floor(interval.low) + 1
        high = np.floor(interval.high) if interval.high_included else np.ceil(interval.high) - 1
        format = feature_format(self.tree, position, voice) or exact_text
        answers = [answer for answer in (0, 1) if low <= answer <= high]
        if grain != Grain.WHOLE and len(answers) == 1:
            words = (voice.say("no"), voice.say("yes")) if grain == Grain.YES_OR_NO else "01"
            return f"{name} {voice.say('is {}', words[answers[0]])}"
        ends = [end for end in (low, high) if isfinite(end)]
        if (
            not ends
            or low > high
            or any(format(end) in (format(end - 1), format(end + 1)) for end in ends)
        ):
            return ""
        if low == high:
            return f"{name} {voice.say('is {}', format(low))}"
        if high == inf:
            return f"{name} {voice.at_least} {format(low)}"
        text = f"{name} {voice.at_most} {format(high)}"
        return text if low == -inf else f"{format(low)} {voice.at_most} {text}"

    def _categories(self, position: int, listing: Listing, or_missing: str) -> str:
        feature, voice, say = self.features[position], self.voice, self.voice.say
        names = [isolated(one_line(value_name(feature, value, voice))) for value in listing.values]
        or_unseen = say(" or {}", say("unseen")) * bool(names and listing.with_unseen)
        names = names or [say("unseen")]
        among = names[0] if len(names) == 1 else say("in {{{}}}", voice.joined(names))
        text = say("is {}", among) + or_unseen + or_missing
        if listing.negated:
            # "is not red or missing" would read as neither.
            text = (
                say("is {}, or not {}", absence(voice), among)
                if or_missing
                else say("is not {}", among)
            )
        text = f"{self.name(position)} {text}"
        return f"({text})" if or_missing or or_unseen else text


def shown_wording(
    facts: Facts, nodes: Array, voice: Voice, exact: bool, with_grain: bool = False
) -> tuple[ClauseWording, EdgePredicates]:
    """Words that hold for the rows that are shown, and the predicates to give them."""
    tree, edges = facts.tree, nodes[1:]
    observed = observe_edges(tree, edges, facts.shown_rows, with_grain)
    at = np.flatnonzero(tree.branches.compares[edges])
    cuts = CutWording.of(tree, edges[at], observed.gaps and observed.gaps.take(at), voice, exact)
    wording = ClauseWording(tree, voice, cuts)
    if observed.grain is not None and not tree.inputs.hand_made:
        wording.grains = dict(zip(tree.edge_feature[edges].tolist(), observed.grain.tolist()))
    return wording, observed.predicates


def shown_clauses(
    facts: Facts, nodes: Array, voice: Voice, exact: bool, subjects: Array | None = None
) -> Iterator[Mapping[int, str]]:
    """Each node's region. Without `exact`, thresholds are as short as those on edges."""
    wording, predicates = shown_wording(facts, nodes, voice, exact)
    return walk_regions(facts.tree, nodes, wording.clause, predicates, subjects)


def way_to(facts: Facts, node: int, voice: Voice) -> str:
    *_, region = shown_clauses(facts, facts.tree.shape.path(node), voice, exact=False)
    return voice.say(" and ").join(region.values())
