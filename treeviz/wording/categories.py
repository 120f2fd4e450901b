"""Sets of categories, named by the shorter of what they hold and what they leave out."""

from collections.abc import Iterable
from typing import Any

from treeviz.model.predicates import Interval, NoneOf, OneOf, Test, parts_of
from treeviz.model.schema import Feature
from treeviz.util.text import one_line, visible


def category_name(feature: Feature, code: int) -> str:
    return visible(feature.values[code])


def others(feature: Feature, values: Iterable[Any]) -> tuple[Any, ...]:
    """The feature's known categories, but for these."""
    given = set(values)
    return tuple(value for value in feature.values if value not in given)


def shortest_form(test: Test, feature: Feature, closed: bool) -> Test:
    """Where no unknown value can arrive, "all but Lima" says the same as a list of the rest."""
    if closed and isinstance(test, OneOf) and len(test.values) > 1:
        left_out = others(feature, test.values)
        if len(left_out) < len(test.values):
            return NoneOf(left_out)
    return test


def presence(takes_values: bool, takes_missing: bool) -> str | None:
    """The words for a test that ignores what the value is; None if nothing passes it."""
    if takes_values:
        return "is anything" if takes_missing else "is present"
    return "is missing" if takes_missing else None


def exceptions(test: Test) -> str:
    """The values that a test of numbers lists, because they go against its cuts."""

    def name(value: Any) -> str:
        return f"{value:g}" if isinstance(value, float) else one_line(visible(value))

    words = []
    for part in parts_of(test):
        if isinstance(part, Interval):
            words += [f" except {name(value)}" for value in part.excluded]
        else:
            words += [f" or {name(value)}" for value in part.values]
    return "".join(words)
