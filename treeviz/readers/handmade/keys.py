"""What the keys of a dict of branches mean: values, thresholds, ranges or equality tests."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from treeviz.model.branches import OPERATORS, Branch, Comparison, Limit
from treeviz.model.questions import LONGEST_TEST, NUMBER, OPERATOR, unquoted
from treeviz.util.cells import is_missing, loose_key, to_number
from treeviz.util.errors import quoted

# Few trees need all of these, so they are compiled on first use.
_THRESHOLD = rf"\s*({OPERATOR})\s*({NUMBER})\s*"
_PLAIN_NUMBER = r"-?\d+(?:\.\d+)?"
_RANGE = rf"\s*({_PLAIN_NUMBER})\s*(?:\.{{2,3}}|[-–—~～…]|to|至|到)\s*({_PLAIN_NUMBER})\s*"
_BRACKETED = rf"\s*([\[(])\s*({NUMBER}|-inf)\s*[,，;]\s*({NUMBER}|\+?inf)\s*([\])])\s*"
_CHAINED = rf"\s*({NUMBER})\s*(<=|<|≤)\s*[^<>≤≥=]+?\s*(<=|<|≤)\s*({NUMBER})\s*"
_AND_OVER = rf"\s*({_PLAIN_NUMBER})\s*\+\s*"
_EQUALITY = r"(?s)\s*(==?|!=|≠)\s*([^=\s].*)"
_MOST_BITS = 200
_WIDE = 1000  # branches
_TEST_STARTS = frozenset("<>≤≥=!≠[( +-.0123456789")


class Malformed(Exception):
    """What is wrong with one node; the walk adds where the node is."""


def single_value(value: Any, role: str) -> Any:
    """A single value, out of any numpy wrapping."""
    if type(value) is str or _is_small_int(value):
        return value
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    if isinstance(value, Mapping | list | tuple | set | np.ndarray) or value.__hash__ is None:
        raise Malformed(f"{role} must be a single value, not {quoted(value)}")
    if isinstance(value, int) and value.bit_length() > _MOST_BITS:
        raise Malformed(f"{role} is too large a number")
    return value


class _PlainBranches:
    """Made as they are read, since holding many would keep the garbage collector busy."""

    def __init__(self, keys: list[Any]) -> None:
        self.keys = keys

    def __iter__(self) -> Iterator[Branch]:
        return (Branch(Comparison.NONE, 0, (key,)) for key in self.keys)


def _is_small_int(value: Any) -> bool:
    return type(value) is int and value.bit_length() <= _MOST_BITS


def branches_of(keys: list[Any]) -> Iterable[Branch]:
    """A branch that tests numbers also lists its own key, for tables that hold that very text."""
    if any(isinstance(key, str) and key[:1] in _TEST_STARTS for key in keys):
        branches = list(map(_branch, keys))
        return _equalities(keys, branches) or _with_ranges(keys, branches)
    if len(keys) > _WIDE and all(type(key) is str or _is_small_int(key) for key in keys):
        return _PlainBranches(keys)
    return list(map(_branch, keys))


@lru_cache(maxsize=4096, typed=True)
def _branch(key: Any) -> Branch:
    key = single_value(key, "a branch")
    if is_missing(key):
        return Branch(missing=True)
    if match := _match(_THRESHOLD, key):
        return Branch(OPERATORS[match[1]], float(match[2]), values=(key,))
    return Branch(values=(key,))


def _match(pattern: str, key: Any) -> re.Match[str] | None:
    return re.fullmatch(pattern, key) if isinstance(key, str) and len(key) < LONGEST_TEST else None


def _equalities(keys: list[Any], branches: list[Branch]) -> list[Branch] | None:
    """For keys such as `=M` and `=F`, or `=M` and `!=M`."""
    tests = [_match(_EQUALITY, key) for key in keys]
    values = [unquoted(test[2]) if test else key for test, key in zip(tests, keys)]
    denials = [bool(test and test[1][0] != "=") for test in tests]
    present = [at for at, branch in enumerate(branches) if not branch.missing]
    is_a_pair = sorted(denials[at] for at in present) == [False, True]
    if is_a_pair and len({loose_key(values[at]) for at in present}) == 1:
        return [Branch(other=True) if no else _branch(v) for v, no in zip(values, denials)]
    if any(denials) or not all(test or b.missing for test, b in zip(tests, branches)):
        return None
    return [b if b.missing else Branch(values=(value,)) for b, value in zip(branches, values)]


def _with_ranges(keys: list[Any], branches: list[Branch]) -> list[Branch]:
    """A key such as `1-2` may be just a name, so it is a range only among tests of numbers."""
    ranged = [_range(key) or branch for key, branch in zip(keys, branches)]
    names = (b.values[0] for b in ranged if b.values and not b.comparison)
    has_thresholds = any(branch.comparison for branch in branches)
    return ranged if has_thresholds or all(to_number(n) is not None for n in names) else branches


def _range(key: Any) -> Branch | None:
    if match := _match(_AND_OVER, key):
        return Branch(Comparison.AT_LEAST, float(match[1]), values=(key,))
    if match := _match(_RANGE, key):
        low, high, low_included, high_included = match[1], match[2], True, True
    elif match := _match(_BRACKETED, key):
        low, high, low_included, high_included = (
            match[2],
            match[3],
            match[1] == "[",
            match[4] == "]",
        )
    elif match := _match(_CHAINED, key):
        low, high, low_included, high_included = (
            match[1],
            match[4],
            match[2] != "<",
            match[3] != "<",
        )
    else:
        return None
    if float(low) > float(high):
        return None
    return Branch(
        Comparison.AT_LEAST if low_included else Comparison.ABOVE,
        float(low),
        values=(key,),
        limit=Limit(Comparison.AT_MOST if high_included else Comparison.BELOW, float(high)),
    )
