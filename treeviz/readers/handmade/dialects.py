"""How each dict shape spells one node."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

from treeviz.model.branches import Branch, Comparison
from treeviz.model.questions import answer_of, parse_question
from treeviz.readers.handmade.keys import Malformed, branches_of, single_value
from treeviz.util.cells import to_number
from treeviz.util.errors import OptionError, listed, quoted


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


_CHILD_KEYS = {"left", "right", "yes", "no", "true", "false", "true_branch", "false_branch"}
_THRESHOLD_KEYS = {"threshold", "thresh", "cutoff", "split_value", "split_point", "splitval"}


class Split(NamedTuple):
    dialect: Dialect
    feature: str | int
    branches: Iterable[Branch]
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


def _feature(name: Any) -> str | int:
    if type(name) is str:
        return name
    name = single_value(name, "a feature")
    if isinstance(name, float) and name.is_integer():
        name = int(name)
    return name if type(name) is int and name >= 0 else str(name)


def _branches(dialect: Dialect, name: Any, branches: Any) -> Split:
    if not isinstance(branches, Mapping) or not branches:
        found = "no branches" if isinstance(branches, Mapping) else quoted(branches)
        raise Malformed(f"{quoted(name)} must hold a dict of branches, but it has {found}")
    keys = list(branches)
    if not _THRESHOLD_KEYS.isdisjoint(keys) or (len(keys) > 2 and "left" in branches):
        _refuse_record(name, branches)
    tests = branches_of(keys)
    if any(test.comparison for test in tests):
        dialect = Dialect.THRESHOLD_KEYS
    return Split(dialect, _feature(name), tests, list(branches.values()), keys)


def _refuse_record(name: Any, branches: Mapping[Any, Any]) -> None:
    """`{'threshold': 5, 'left': 'a', 'right': 'b'}` is a split, not a set of branches."""
    sides = [key for key in branches if key in _CHILD_KEYS]
    for key, value in branches.items():
        beside_sides = len(sides) == 2 and key in ("value", "split", "val")
        if isinstance(value, Real) and (key in _THRESHOLD_KEYS or beside_sides):
            raise Malformed(
                f"{quoted(name)} has a {quoted(key)}, but does not say which side takes the low "
                f"values; write its branches as {{'<={value}': ..., '>{value}': ...}}"
            )


def _refuse_unread(node: Mapping[Any, Any], read: str | None = None) -> None:
    """A node that holds more nodes than were read would be drawn as less than it is."""
    for key, value in node.items():
        is_child = key in _CHILD_KEYS and not isinstance(value, bool | None)
        if key not in (read, "default" if read else None) and (is_child or _holds_nodes(value)):
            raise Malformed(
                f"the node holds more of the tree under {quoted(key)}, in a form that treeviz does "
                "not read; write each split as {'x <= 5': [if_true, if_false]}"
            )


def _holds_nodes(value: Any) -> bool:
    """Counts for each class, and rows of data, are only side notes."""
    if isinstance(value, Mapping):
        is_counts = all(isinstance(item, Real) for item in value.values())
        return not is_counts or not {"label", "name", "feature"}.isdisjoint(value)
    return isinstance(value, list | tuple) and any(isinstance(item, Mapping) for item in value)


def _one_key(node: Mapping[Any, Any]) -> Split:
    if len(node) != 1:
        found = f"{len(node)} keys ({listed(list(node), 5)})" if node else "no key"
        raise Malformed(f"a split is a dict with one key, the feature, but this has {found}")
    [(name, branches)] = node.items()
    question = parse_question(name)
    if isinstance(branches, list | tuple):
        if question is None or len(branches) != 2:
            raise Malformed(
                f"{quoted(name)} must hold a dict of branches, or be a test such as 'x <= 1' "
                "with a list of two answers"
            )
        return Split(Dialect.QUESTION, question.feature, question[1:], branches, (0, 1))
    split = _branches(Dialect.ID3, name, branches)
    if question is not None:
        answers = list(map(answer_of, split.keys))
        if None not in answers and len(set(answers)) == len(answers):
            tests = [question.yes if answer else question.no for answer in answers]
            if tests != [Branch(other=True)]:
                return Split(
                    Dialect.TEST_IN_NAME, question.feature, tests, split.children, split.keys
                )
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
    key = "children" if node.get("children") else "branches"
    branches = node.get(key)
    _refuse_unread(node, key if branches else None)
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
    _refuse_unread(node, "children" if children else None)
    if not children:
        return Leaf(node["name"])
    name = str(single_value(node["name"], "a name"))
    return Split(Dialect.D3, name, [Branch()] * len(children), children, range(len(children)))
