"""The words on each edge."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from treeviz.analysis.edges import Gaps, Grain, ObservedEdges, arriving_values
from treeviz.model.branches import Comparison, take_low
from treeviz.model.predicates import (
    ANY_NUMBER,
    ANY_VALUE,
    Interval,
    NoneOf,
    OneOf,
    Test,
    intervals_in,
)
from treeviz.model.schema import Coding
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded, objects
from treeviz.util.text import clean, visible
from treeviz.wording.categories import Lister, Listing, absence, exceptions, presence, value_name
from treeviz.wording.cuts import CutWording, CutWords
from treeviz.wording.numbers import exact, short
from treeviz.wording.thresholds import in_own_formats, shown_thresholds
from treeviz.wording.voice import Voice

_LISTED = 6
_SPACE, _EQUALS, _COLON = " ", " = ", ": "


class EdgeLabels(NamedTuple):
    text: Coded[str]
    joint: Coded[str]  # what goes between the feature's name and the text, in a whole test
    threshold: Array  # as the label shows it; NaN where the edge compares nothing
    number: Array  # the text of the model's own threshold, or None
    only_value: dict[int, str]  # by position, for the edges that take just yes or just no
    notes: list[str]  # what the labels leave to the legend


def edge_labels(observed: ObservedEdges, voice: Voice) -> EdgeLabels:
    predicates, gaps = observed.predicates, observed.gaps
    absent = absence(voice, observed.omits_zeros)
    notes = [
        voice.say("absent: left out of the sparse matrix, as its zeros are")
    ] * observed.omits_zeros
    tree, edges = predicates.tree, predicates.edges
    labels, shown = Coded.filled("", len(edges)), np.full(len(edges), np.nan)
    comparing = np.flatnonzero(tree.branches.compares[edges])
    numbers, comparison = np.empty(len(edges), object), tree.branches.comparison[edges]
    if len(comparing):
        thresholds = shown_thresholds(tree, edges[comparing], gaps and gaps.take(comparing), voice)
        numbers[comparing], shown[comparing] = thresholds.text.array(), thresholds.value
        comparison[comparing] = thresholds.comparison

    at = predicates.comparisons.at
    words = _prefixes(voice)[comparison[at]] + numbers[at]
    only_value = {}
    if observed.grain is not None:
        whole, ends, texts = _in_whole_numbers(
            tree, edges[at], observed.grain[at], gaps and gaps.take(at), voice
        )
        words[whole], shown[at[whole]] = texts, ends
        answers = {1: voice.say("yes"), 0: voice.say("no")}
        is_answer = (observed.grain[at[whole]] == Grain.YES_OR_NO) & np.isin(ends, (0, 1))
        only_value = dict(
            zip(at[whole][is_answer].tolist(), map(answers.__getitem__, ends[is_answer]))
        )
    words[predicates.expects_missing[at]] += voice.say(" or {}", absent)
    labels = labels.put(at, Coded(np.arange(len(at)), words.tolist()))

    at, values = predicates.equalities
    labels = labels.put(at, values.map(visible))
    joint = Coded.filled(_SPACE, len(edges)).put(at, Coded.filled(_EQUALS, len(at)))

    at = predicates.compounds.at
    if len(at):
        ranged = np.intersect1d(at, comparing)
        cuts = CutWording(tree, edges[ranged], CutWords(numbers[ranged], comparison[ranged]))
        wording = _CompoundWording(observed, voice, cuts, absent)
        joints, phrases = zip(*map(wording.label, range(len(at))))
        labels, joint = labels.put(at, Coded.of(phrases)), joint.put(at, Coded.of(joints))
        notes += wording.notes()
    return EdgeLabels(labels, joint, shown, numbers, only_value, notes)


def _in_whole_numbers(
    tree: TreeData, edges: Array, grain: Array, gaps: Gaps | None, voice: Voice
) -> tuple[Array, Array, Array]:
    """Which of the edges can be said so, the last whole number that each takes, and its words."""
    is_typed = tree.inputs.hand_made & (tree.branches.threshold[edges] % 1 == 0)
    at = np.flatnonzero((grain != Grain.ANY) & ~is_typed)
    edges, grain, is_low = edges[at], grain[at], take_low(tree.branches.comparison[edges[at]])
    ends = np.floor(tree.edge_cuts[edges]) + ~is_low
    plain = Coded.distinct(ends).map(exact)
    numbers = in_own_formats(tree, edges, plain, ends, gaps and gaps.take(at), voice)
    words = objects([f"{voice.at_least} ", f"{voice.at_most} "])[is_low * 1] + numbers.array()
    for kind, names in (
        (Grain.ZERO_OR_ONE, "10"),
        (Grain.YES_OR_NO, (voice.say("yes"), voice.say("no"))),
    ):
        own = (grain == kind) & (ends == ~is_low)
        words[own] = objects([voice.say("is {}", name) for name in names])[is_low[own] * 1]
    return at, ends, words


def _prefixes(voice: Voice) -> Array:
    return objects([f"{voice.of(each)} " for each in Comparison])


class _CompoundWording:
    """For the edges that are neither one comparison nor one value, by position among those."""

    def __init__(
        self, observed: ObservedEdges, voice: Voice, cuts: CutWording, absent: str
    ) -> None:
        self.observed, self.voice, self.cuts, self.absent = observed, voice, cuts, absent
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
        tree, voice = self.tree, self.voice
        pairs = voice.joined(
            voice.say(
                "{} as {}", clean(tree.shown_names[at]), value_name(tree.features[at], value, voice)
            )
            for at, value in self.noted.items()
        )
        return [voice.say("Where no edge takes it, an unseen value counts: {}", pairs)] * bool(
            pairs
        )

    def label(self, index: int) -> tuple[str, str]:
        """With the joint that would go before it."""
        tree, predicates, at = self.tree, self.observed.predicates, self.at[index]
        edge, test, listing = int(self.edges[index]), self.tests[index], self.listings[index]
        position, says_missing = self.features[index], bool(predicates.expects_missing[at])
        voice, say = self.voice, self.voice.say
        if tree.branches.takes_other[edge] and tree.shape.n_children[tree.shape.parent[edge]] > 2:
            return _COLON, say("otherwise")
        if isinstance(test, Interval) and test.key and edge in tree.branches.limits:
            return _COLON, visible(test.key) + exceptions(test, voice)
        if tree.features[position].coding is Coding.SIDE and tree.branches.member_counts[edge] == 2:
            side, value = map(
                tree.features[position].values.__getitem__, tree.branches.members[edge]
            )
            value = (
                short(value, voice.precision or 5) if isinstance(value, float) else visible(value)
            )
            return _SPACE, say("vs {}: {}", value, side)
        if test == ANY_VALUE and tree.features[position].refusal:
            return "", ""
        if listing and (listing.values or listing.with_unseen):
            return _SPACE, self._categories(index, listing, says_missing)
        if listing or test == ANY_NUMBER:
            takes_values = listing.negated if listing else True
            words = presence(takes_values, bool(predicates.takes_missing[at]), voice)
            return (_SPACE, words) if words else (_COLON, say("never"))
        ranges = (self._range(position, p) for p in intervals_in(test))
        text = say(" or ").join(ranges) + say(" or {}", self.absent) * says_missing
        return _SPACE, text + exceptions(test, voice, self.arriving[index])

    def _range(self, feature: int, interval: Interval) -> str:
        limits = self.cuts.limits(feature, interval, self.voice.over, self.voice.under)
        return self.voice.say(" and ").join(limits) or self.voice.say("is present")

    def _categories(self, index: int, listing: Listing, says_missing: bool) -> str:
        position, values, seen = self.features[index], listing.values, self.observed.has_unseen
        voice, say = self.voice, self.voice.say
        shown = values if len(values) <= _LISTED else values[: _LISTED - 1]
        names = [value_name(self.tree.features[position], value, voice) for value in shown]
        names += [say("{} more", len(values) - len(shown))] * (len(shown) < len(values))
        if listing.negated and says_missing:
            return say("is {}, or not {}", self.absent, _either(names, voice))
        if listing.negated:
            return say("is not {}", _either(names, voice))
        is_noted = len(values) == 1 and position in self.noted
        is_needed = seen is not None and seen[self.at[index]]
        names += [say("unseen")] * bool(listing.with_unseen and (is_needed or not is_noted))
        return say("is {}", _either(names + [self.absent] * says_missing, voice))


def _either(names: Sequence[str], voice: Voice) -> str:
    return (
        voice.say(" or ").join([voice.joined(names[:-1]), names[-1]])
        if len(names) > 1
        else "".join(names)
    )
