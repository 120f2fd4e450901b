"""Sets of categories, named by the shorter of what they hold and what they leave out."""

from typing import Any, NamedTuple

from treeviz.model.predicates import ANY_VALUE, Interval, NoneOf, OneOf, Test, both, parts_of
from treeviz.model.schema import Coding, Feature
from treeviz.model.splits import closed_features
from treeviz.model.tree import TreeData
from treeviz.util.text import one_line, visible
from treeviz.wording.numbers import as_float32
from treeviz.wording.voice import Voice

_NAMED = (Coding.NAMED_CODE, Coding.PART_NAMED_CODE)


class Listing(NamedTuple):
    values: tuple[Any, ...]
    negated: bool = False
    with_unseen: bool = False  # categories that the model never met pass too


def value_name(feature: Feature, value: Any, voice: Voice) -> str:
    stands_for_another = feature.coding in (Coding.UNNAMED_CODE, Coding.ARRAY_CODE)
    return voice.say("code {}", value) if stands_for_another else visible(value)


def category_name(feature: Feature, code: int, voice: Voice) -> str:
    return value_name(feature, feature.values[code], voice)


def absence(voice: Voice, is_sparse: bool = False) -> str:
    return voice.say("absent") if is_sparse else voice.say("missing")


class Lister:
    def __init__(self, tree: TreeData) -> None:
        self.tree, self.closed = tree, closed_features(tree)

    def listing(self, position: int, test: OneOf | NoneOf, arriving: Test = ANY_VALUE) -> Listing:
        """It names only categories that pass `arriving`."""
        feature, own = self.tree.features[position], both(arriving, test)
        if self.tree.inputs.hand_made or not isinstance(own, OneOf | NoneOf):
            return Listing(test.values, isinstance(test, NoneOf))
        known = _values(both(OneOf(feature.values), arriving))
        inside = _values(both(OneOf(known), own))
        outside = _values(both(OneOf(known), NoneOf(inside)))
        if isinstance(own, OneOf):
            is_bounded = position in self.closed or isinstance(arriving, OneOf)
            if is_bounded and len(inside) > max(len(outside), 1):
                return Listing(outside, negated=True)
            return Listing(inside)
        is_briefer = len(inside) == 1 or (len(inside) < len(outside) and len(outside) > 2)
        knows_all = feature.lists_all or feature.coding in _NAMED
        if outside and knows_all and (is_briefer or not inside):
            is_yes_or_no = len(feature.values) == 2 and all(type(v) is bool for v in feature.values)
            return Listing(inside, with_unseen=not is_yes_or_no)
        return Listing(outside, negated=True)


def _values(test: Test) -> tuple[Any, ...]:
    assert isinstance(test, OneOf)
    return test.values


def presence(takes_values: bool, takes_missing: bool, voice: Voice) -> str | None:
    """The words for a test that ignores what the value is; None if nothing passes it."""
    if takes_values:
        return voice.say("is anything") if takes_missing else voice.say("is present")
    return voice.say("is missing") if takes_missing else None


def exceptions(test: Test, voice: Voice, arriving: Test = ANY_VALUE) -> str:
    """The values that a test of numbers lists, because they go against its cuts."""

    def name(value: Any) -> str:
        return as_float32(value) if isinstance(value, float) else one_line(visible(value))

    words = []
    for part in parts_of(test):
        verb, values = (
            (voice.say("except"), part.excluded)
            if isinstance(part, Interval)
            else (voice.say("or"), part.values)
        )
        words += [f" {verb} {name(value)}" for value in values if arriving.holds(value)]
    return "".join(words)
