"""Dicts whose one key is the feature, or a test of it."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

from treeviz.model.branches import Branch
from treeviz.model.questions import answer_of, parse_question
from treeviz.readers.handmade.keys import Malformed, branches_of, single_value
from treeviz.readers.handmade.nodes import Dialect, Split
from treeviz.readers.handmade.spellings import Record, Role
from treeviz.util.errors import quoted


def feature_of(name: Any) -> str | int:
    if type(name) is str:
        return name
    name = single_value(name, "a feature")
    if isinstance(name, float) and name.is_integer():
        name = int(name)
    return name if type(name) is int and name >= 0 else str(name)


def measures_beside(node: Mapping[Any, Any]) -> list[Any]:
    """The keys of notes such as `Entropy=`, if they leave just the feature's."""
    if len(node) == 1:
        return []
    keys = [key for key in Record(node).keys(Role.MEASURE) if isinstance(node[key], Real)]
    return keys if len(keys) == len(node) - 1 else []


def keyed_split(dialect: Dialect, name: Any, branches: Any) -> Split:
    """`branches` is a dict, or for a test such as `x <= 1` a list of two answers."""
    question = parse_question(name)
    if isinstance(branches, list | tuple):
        if question is None or len(branches) != 2:
            raise Malformed(
                f"{quoted(name)} must hold a dict of branches, or be a test such as 'x <= 1' "
                "with a list of two answers"
            )
        return Split(Dialect.QUESTION, question.feature, question[1:], branches, (0, 1))
    if not isinstance(branches, Mapping) or not branches:
        found = "no branches" if isinstance(branches, Mapping) else quoted(branches)
        raise Malformed(f"{quoted(name)} must hold a dict of branches, but it has {found}")
    keys, children = list(branches), list(branches.values())
    if question is not None and (answers := _answers(keys)):
        tests = [question.yes if answer else question.no for answer in answers]
        if tests != [Branch(other=True)]:
            return Split(Dialect.TEST_IN_NAME, question.feature, tests, children, keys)
    by_key = branches_of(keys)
    if any(test.comparison for test in by_key):
        dialect = Dialect.THRESHOLD_KEYS
    return Split(dialect, feature_of(name), by_key, children, keys)


def _answers(keys: Sequence[Any]) -> list[bool | None]:
    """Empty unless each key means yes or no, and no two the same."""
    answers = list(map(answer_of, keys))
    return answers if None not in answers and len(set(answers)) == len(answers) else []
