"""Tests written as names, such as `width <= 0.8`, and tables that hold their answers."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.branches import OPERATORS, Branch, Comparison
from treeviz.model.schema import Coding, ColumnOrder, Feature
from treeviz.model.splits import any_child
from treeviz.model.tree import TreeData
from treeviz.util.cells import loose_key
from treeviz.util.columns import Array, Coded
from treeviz.util.names import name_key

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
OPERATOR = r"<=|>=|<|>|≤|≥"
LONGEST_TEST = 1_000

_COMPARES = re.compile(rf"([^<>≤≥]*[^<>≤≥\s])\s*({OPERATOR})\s*({NUMBER})\s*[?？]?\s*")
_EQUALS = re.compile(r"([^<>=!≠]*[^<>=!≠\s])\s*(==?|!=|≠)\s*([^=?\s][^=?]*)\??\s*")
_QUOTES = ("''", '""', "‘’", "“”")
_ANSWERS = {1: True, "是": True, "yes": True, "y": True}
_ANSWERS |= {0: False, "否": False, "不是": False, "no": False, "n": False}


class Question(NamedTuple):
    feature: str
    yes: Branch
    no: Branch


@lru_cache(maxsize=4096)
def parse_question(name: Any) -> Question | None:
    if not isinstance(name, str) or len(name) > LONGEST_TEST:
        return None
    if match := _COMPARES.fullmatch(name):
        holds, bound = OPERATORS[match[2]], float(match[3])
        return Question(match[1].strip(), Branch(holds, bound), Branch(holds.opposite, bound))
    if match := _EQUALS.fullmatch(name):
        sides = Branch(values=(unquoted(match[3]),)), Branch(other=True)
        return Question(match[1].strip(), *(sides if match[2][0] == "=" else sides[::-1]))
    return None


def unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] + text[-1] in _QUOTES else text


def answer_of(value: Any) -> bool | None:
    """Whether a value means yes or no; None if it means neither."""
    key = loose_key(value)
    return _ANSWERS.get(key.lower() if isinstance(key, str) else key)


def with_answer_columns(tree: TreeData, names: Iterable[Any]) -> TreeData:
    """Where a column is really called `BMI>30`, the splits that ask just that read it instead."""
    if not tree.inputs.hand_made or tree.inputs.order is not ColumnOrder.UNKNOWN:
        return tree
    known = {name_key(feature.name): at for at, feature in enumerate(tree.features)}
    answered = []
    for name in names:
        question = parse_question(name)
        if question and name_key(name) not in known and name_key(question.feature) in known:
            yes, no = _edges_asking(tree, known[name_key(question.feature)], question)
            answered += [(name, yes, no)] * bool(len(yes) + len(no))
    return _reading_answers(tree, answered) if answered else tree


def _edges_asking(tree: TreeData, position: int, question: Question) -> tuple[Array, Array]:
    """The edges for yes and for no, at the splits that ask this and nothing else."""
    branches, feature = tree.branches, tree.features[position]

    def edges_like(branch: Branch) -> Array:
        if branch.comparison:
            alike = branches.comparison == branch.comparison
            return np.asarray(alike & (branches.threshold == branch.threshold))
        if branch.other:
            return branches.takes_other
        codes = [(code,) for code, value in enumerate(feature.values) if (value,) == branch.values]
        return branches.members.map(codes.__contains__).array(bool)

    own = tree.edge_feature == position
    yes, no = own & edges_like(question.yes), own & edges_like(question.no)
    asks = ~any_child(tree, ~(yes | no))[tree.shape.parent]
    return np.flatnonzero(yes & asks), np.flatnonzero(no & asks)


def _reading_answers(tree: TreeData, answered: list[tuple[str, Array, Array]]) -> TreeData:
    old, feature, features = tree.branches, tree.feature.copy(), list(tree.features)
    comparison, takes_other, members = old.comparison.copy(), old.takes_other.copy(), old.members
    for name, *sides in answered:
        for code, edges in enumerate(sides):
            feature[tree.shape.parent[edges]] = len(features)
            comparison[edges], takes_other[edges] = Comparison.NONE, False
            members = members.put(edges, Coded.filled((code,), len(edges)))
        features.append(Feature(name, 0, ("yes", "no"), Coding.ANSWER))
    # A feature that only these splits tested is no longer asked of the rows.
    used = np.unique(feature[feature >= 0])
    kept = tuple(replace(features[f], column=column) for column, f in enumerate(used.tolist()))
    return replace(
        tree,
        feature=np.where(feature < 0, -1, np.searchsorted(used, feature)),
        branches=replace(old, comparison=comparison, members=members, takes_other=takes_other),
        features=kept,
        inputs=replace(tree.inputs, names=tuple(each.name for each in kept)),
    )
