"""How each dict shape spells one node."""

import re
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.branches import OPERATORS, Comparison
from treeviz.model.builder import Branch
from treeviz.util.cells import is_missing, loose_key, to_number
from treeviz.util.errors import OptionError, listed, quoted

_BOUND = r"(<=|>=|<|>|≤|≥)\s*([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)"
_BOUND_KEY = re.compile(rf"\s*{_BOUND}\s*")
_BOUND_NAME = re.compile(rf"([^<>≤≥]*[^<>≤≥\s])\s*{_BOUND}\s*[?？]?\s*")
_EQUALS_NAME = re.compile(r"([^<>=!]*[^<>=!\s])\s*==?\s*([^=?\s][^=?]*)\??\s*")
_ANSWERS = {1: True, "是": True, "yes": True, "y": True}
_ANSWERS |= {0: False, "否": False, "不是": False, "no": False, "n": False}
_LONGEST_TEST = 1_000
_MOST_BITS = 200


class Malformed(Exception):
    """What is wrong with one node; the walk adds where the node is."""


class Dialect(Enum):
    """The values are the names that the manual and `info` use."""

    ID3 = "ID3"
    THRESHOLD_KEYS = "threshold in the branch key"
    TEST_IN_NAME = "test in the name"
    QUESTION = "question and two answers"
    SP_IND = "spInd/spVal"
    INDEX_VALUE = "index/value"
    RECORDS = "records"
    D3 = "d3"


_OTHER = Branch(other=True)


class Split(NamedTuple):
    dialect: Dialect
    feature: str | int
    branches: Sequence[Branch]
    children: Sequence[Any]
    keys: Sequence[Any]  # how the file reaches each child, for messages


class Leaf(NamedTuple):
    label: Any


Parser = Callable[[Mapping[Any, Any]], Split | Leaf]


def parser_for(root: Any, swap_sides: bool) -> Parser:
    keys = root.keys() if isinstance(root, Mapping) else ()
    if "spInd" in keys and len(keys) > 1:
        left = Comparison.AT_MOST if swap_sides else Comparison.ABOVE
        return partial(_two_sided, Dialect.SP_IND, "spInd", "spVal", left)
    if "index" in keys and len(keys) > 1:
        left = Comparison.AT_LEAST if swap_sides else Comparison.BELOW
        return partial(_two_sided, Dialect.INDEX_VALUE, "index", "value", left)
    if swap_sides:
        raise OptionError("swap_sides applies only to trees with 'left' and 'right' keys")
    if len(keys) == 1 and isinstance(next(iter(root.values())), Mapping | list | tuple):
        return _one_key
    if "label" in keys or ("feature" in keys and len(keys) > 1):
        return _record
    return _d3 if "name" in keys else _one_key


def single_value(value: Any, role: str) -> Any:
    """A single value, out of any numpy wrapping."""
    if type(value) is str or (type(value) is int and value.bit_length() <= _MOST_BITS):
        return value
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    if isinstance(value, Mapping | list | tuple | set | np.ndarray) or value.__hash__ is None:
        raise Malformed(f"{role} must be a single value, not {quoted(value)}")
    if isinstance(value, int) and value.bit_length() > _MOST_BITS:
        raise Malformed(f"{role} is too large a number")
    return value


def _feature(name: Any) -> str | int:
    if type(name) is str:
        return name
    name = single_value(name, "a feature")
    if isinstance(name, float) and name.is_integer():
        name = int(name)
    return name if type(name) is int and name >= 0 else str(name)


@lru_cache(maxsize=4096, typed=True)
def _branch(key: Any) -> Branch:
    key = single_value(key, "a branch")
    if is_missing(key):
        return Branch(missing=True)
    if isinstance(key, str) and len(key) < _LONGEST_TEST and (match := _BOUND_KEY.fullmatch(key)):
        return Branch(OPERATORS[match[1]], float(match[2]), values=(key,))
    return Branch(values=(key,))


def _branches(dialect: Dialect, name: Any, branches: Any) -> Split:
    if not isinstance(branches, Mapping) or not branches:
        found = "no branches" if isinstance(branches, Mapping) else quoted(branches)
        raise Malformed(f"{quoted(name)} must hold a dict of branches, but it has {found}")
    keys = list(branches)
    tests = list(map(_branch, keys))
    if any(test.comparison for test in tests):
        dialect = Dialect.THRESHOLD_KEYS
    if len(keys) == 2 and isinstance(keys[0], str) and isinstance(keys[1], str):
        for side, key in enumerate(keys):
            denied = key.strip().removeprefix("!=").removeprefix("≠")
            if denied != key.strip() and loose_key(denied) == loose_key(keys[1 - side]):
                tests[side] = _OTHER
    return Split(dialect, _feature(name), tests, list(branches.values()), keys)


@lru_cache(maxsize=4096)
def _question(name: Any) -> tuple[str, Branch, Branch] | None:
    """The feature in a name such as `width <= 0.8`, and the tests for yes and no."""
    if not isinstance(name, str) or len(name) > _LONGEST_TEST:
        return None
    if match := _BOUND_NAME.fullmatch(name):
        holds, threshold = OPERATORS[match[2]], float(match[3])
        return match[1].strip(), Branch(holds, threshold), Branch(holds.opposite, threshold)
    if match := _EQUALS_NAME.fullmatch(name):
        return match[1].strip(), Branch(values=(match[2].strip(),)), _OTHER
    return None


def _answer(key: Any) -> bool | None:
    key = loose_key(key)
    return _ANSWERS.get(key.lower() if isinstance(key, str) else key)


def _one_key(node: Mapping[Any, Any]) -> Split:
    if len(node) != 1:
        found = f"{len(node)} keys ({listed(list(node), 5)})" if node else "no key"
        raise Malformed(f"a split is a dict with one key, the feature, but this has {found}")
    [(name, branches)] = node.items()
    question = _question(name)
    if isinstance(branches, list | tuple):
        if question is None or len(branches) != 2:
            raise Malformed(
                f"{quoted(name)} must hold a dict of branches, or be a test such as 'x <= 1' "
                "with a list of two answers"
            )
        return Split(Dialect.QUESTION, question[0], question[1:], branches, (0, 1))
    split = _branches(Dialect.ID3, name, branches)
    if question is not None:
        answers = list(map(_answer, split.keys))
        if None not in answers and len(set(answers)) == len(answers):
            tests = [question[1] if answer else question[2] for answer in answers]
            if tests != [_OTHER]:
                return Split(Dialect.TEST_IN_NAME, question[0], tests, split.children, split.keys)
    return split


def _two_sided(
    dialect: Dialect, column: str, value: str, left: Comparison, node: Mapping[Any, Any]
) -> Split:
    for key in (column, value, "left", "right"):
        if key not in node:
            raise Malformed(f"the split has no {key!r}")
    bound = single_value(node[value], repr(value))
    threshold = to_number(bound)
    if threshold is None or threshold != threshold:
        raise Malformed(f"{value!r} must be a number, not {quoted(bound)}")
    tests = Branch(left, threshold), Branch(left.opposite, threshold)
    children = node["left"], node["right"]
    return Split(dialect, _feature(node[column]), tests, children, ("left", "right"))


def _record(node: Mapping[Any, Any]) -> Split | Leaf:
    branches = node.get("children") or node.get("branches")
    if not branches and "label" in node:
        return Leaf(node["label"])
    if "feature" not in node or node.get("threshold") is not None or not branches:
        raise Malformed("a record needs a 'label', or a 'feature' with 'children' keyed by value")
    split = _branches(Dialect.RECORDS, node["feature"], branches)
    if node.get("default") is None:
        return split
    claimed = any(branch.missing for branch in split.branches)
    tests = [*split.branches, Branch(other=True, missing=not claimed)]
    children, keys = [*split.children, node["default"]], [*split.keys, "default"]
    return Split(Dialect.RECORDS, split.feature, tests, children, keys)


def _d3(node: Mapping[Any, Any]) -> Split | Leaf:
    children = node.get("children")
    if "name" not in node or not isinstance(children, list | tuple | None):
        raise Malformed("a d3 node needs a 'name', and its 'children' must be a list")
    if not children:
        return Leaf(node["name"])
    name = str(single_value(node["name"], "a name"))
    return Split(Dialect.D3, name, [Branch()] * len(children), children, range(len(children)))
