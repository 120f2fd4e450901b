"""Tests of one feature's value, with exact cuts and real category values, and no text."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

from treeviz.model.branches import Comparison
from treeviz.util.cells import loose_key, to_number


@dataclass(frozen=True)
class Interval:
    """Holds for the numbers between two cuts, but for any that are `excluded`.

    The cuts are float64 values at which the model really changes sides, after its own rounding.
    """

    low: float = -math.inf
    high: float = math.inf
    low_included: bool = True
    high_included: bool = True
    excluded: tuple[Any, ...] = ()
    key: str = field(default="", compare=False)  # the text that stands for it in binned tables

    @property
    def has_cut(self) -> bool:
        return self.low > -math.inf or self.high < math.inf

    def holds(self, value: Any) -> bool:
        if self.key and isinstance(value, str) and loose_key(value) == loose_key(self.key):
            return True
        number = to_number(value)
        return (
            number is not None
            and (self.low < number or (self.low_included and self.low == number))
            and (number < self.high or (self.high_included and self.high == number))
            and number not in map(to_number, self.excluded)
        )


@dataclass(frozen=True, slots=True)
class OneOf:
    """Holds for these categories."""

    values: tuple[Any, ...]

    def holds(self, value: Any) -> bool:
        return value in self.values


@dataclass(frozen=True, slots=True)
class NoneOf:
    """Holds for every category but these, seen in training or not."""

    values: tuple[Any, ...]

    def holds(self, value: Any) -> bool:
        return value not in self.values


@dataclass(frozen=True, slots=True)
class AnyOf:
    """Holds if one of its parts does. It has at least two, and they do not overlap."""

    parts: tuple[Interval | OneOf | NoneOf, ...]

    def holds(self, value: Any) -> bool:
        return any(part.holds(value) for part in self.parts)


Test: TypeAlias = Interval | OneOf | NoneOf | AnyOf

NO_VALUE = OneOf(())
ANY_VALUE = NoneOf(())
ANY_NUMBER = Interval()


class Predicate(NamedTuple):
    """What is asked of one feature: a test of the values that are present, and of their absence."""

    test: Test
    takes_missing: bool = False
    expects_missing: bool = False  # missing values are known to occur, so this is worth saying

    def meet(self, other: Predicate) -> Predicate:
        """The predicate that holds where both of these do."""
        takes_missing = self.takes_missing and other.takes_missing
        expects_missing = takes_missing and (self.expects_missing or other.expects_missing)
        return Predicate(both(self.test, other.test), takes_missing, expects_missing)


def interval_of(comparison: Comparison, cut: float) -> Interval | OneOf:
    """The numbers for which a comparison holds."""
    if comparison.takes_low:
        return between(-math.inf, cut, True, not comparison.ties_go_high or cut == math.inf)
    return between(cut, math.inf, comparison.ties_go_high or cut == -math.inf, True)


def between(low: float, high: float, low_included: bool, high_included: bool) -> Interval | OneOf:
    if low < high or (low == high and low_included and high_included and math.isfinite(low)):
        # Rules make one for each edge, and a frozen class's own constructor takes twice as long.
        interval = object.__new__(Interval)
        ends = vars(interval)
        ends["low"], ends["low_included"] = low, low_included
        ends["high"], ends["high_included"] = high, high_included
        return interval
    return NO_VALUE


def parts_of(test: Test) -> tuple[Interval | OneOf | NoneOf, ...]:
    return test.parts if isinstance(test, AnyOf) else (test,)


def intervals_in(test: Test) -> list[Interval]:
    return [part for part in parts_of(test) if isinstance(part, Interval)]


def any_of(tests: Iterable[Test]) -> Test:
    """One test for several that do not overlap."""
    parts = [part for test in tests for part in parts_of(test)]
    listed = tuple(value for part in parts if isinstance(part, OneOf) for value in part.values)
    parts = [part for part in parts if not isinstance(part, OneOf)]
    if listed or not parts:
        parts.append(OneOf(listed))
    return parts[0] if len(parts) == 1 else AnyOf(tuple(parts))


def both(first: Test, second: Test) -> Test:
    """The test that holds where both of these do."""
    if isinstance(first, Interval) and isinstance(second, Interval):
        return _overlap(first, second)
    match first, second:
        case OneOf(), OneOf() | NoneOf():
            listed, wanted = set(second.values), isinstance(second, OneOf)
            return OneOf(tuple(value for value in first.values if (value in listed) == wanted))
        case OneOf(), _:
            return OneOf(tuple(filter(second.holds, first.values)))
        case NoneOf(), NoneOf():
            return NoneOf(tuple(dict.fromkeys(first.values + second.values)))
        case Interval(), NoneOf():
            inside = tuple(filter(first.holds, second.values))
            return replace(first, excluded=first.excluded + inside)
        case AnyOf(), _:
            return any_of(both(part, second) for part in first.parts)
    return both(second, first)


def _overlap(first: Interval, second: Interval) -> Test:
    # Of two equal cuts, the one that leaves the cut itself out is the tighter.
    lower = upper = second
    if first.low > second.low or (
        first.low == second.low and first.low_included < second.low_included
    ):
        lower = first
    if first.high < second.high or (
        first.high == second.high and first.high_included < second.high_included
    ):
        upper = first
    if lower is upper and not (first.excluded or second.excluded):
        return lower
    shared = between(lower.low, upper.high, lower.low_included, upper.high_included)
    if first.excluded or second.excluded:
        return both(shared, NoneOf(tuple(dict.fromkeys(first.excluded + second.excluded))))
    return shared
