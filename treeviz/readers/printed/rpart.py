"""The outline that R prints for an rpart model."""

import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.branches import OPERATORS, Branch
from treeviz.model.builder import TreeBuilder
from treeviz.model.outcomes import Outcomes
from treeviz.model.questions import NUMBER
from treeviz.model.sources import Model
from treeviz.model.tree import TreeData
from treeviz.readers.printed.outline import (
    Outline,
    PrintedNode,
    as_labels,
    assemble,
    class_order,
    damaged,
    numbered_lines,
    preorder,
    separate_trees,
)
from treeviz.readers.printed.rounding import THRESHOLD, digits, places, to_digits
from treeviz.util.columns import Array, Coded
from treeviz.util.errors import SourceError

_NUMBERED = re.compile(r"(\d{1,10})\)\s(.+?)(\s\*)?")
_FIGURES = rf"\s+(?P<count>[1-9]\d*)\s+(?P<loss>{NUMBER})\s+"
_ANSWER = rf"(?:(?P<mean>{NUMBER})|(?P<answer>\S.*?)\s+\((?P<shares>[\s\d.e+-]+)\))"
# Levels and labels may hold numbers. Those in doubt go to the level, unless the root shows better.
_LINES = [
    re.compile(rf"(?P<test>root|[^=]+?(?:<|>=)\s*{THRESHOLD}|[^=<]+={levels}){_FIGURES}{_ANSWER}")
    for levels in (r".*\S", r".*?\S")
]
_COMPARES = re.compile(rf"([^=]+?)\s*(<|>=)\s*({THRESHOLD})")


class _Line(NamedTuple):
    number: int
    id: int
    is_leaf: bool
    test: str
    rows: float
    loss: str
    answer: str
    shares: list[str]


def read(text: str) -> Model | None:
    trees: list[list[_Line]] = []
    pattern = _LINES[0]
    for number, line in numbered_lines(text):
        numbered = _NUMBERED.fullmatch(line)
        found = numbered and pattern.fullmatch(numbered[2])
        if not (numbered and found):
            continue
        answer, shares = found["answer"] or found["mean"], (found["shares"] or "").split()
        if numbered[1] == "1" and found["test"] == "root":
            trees.append([])
            pattern = _LINES[bool(re.match(rf"{NUMBER}\s", answer))]
        figures = float(found["count"]), found["loss"], answer, shares
        for lines in trees[-1:]:
            lines.append(
                _Line(number, int(numbered[1]), bool(numbered[3]), found["test"], *figures)
            )
    return separate_trees(list(map(_tree, trees))) if trees else None


def _tree(lines: list[_Line]) -> TreeData:
    """The children of node n are 2n and 2n + 1, so the indentation need not have survived."""
    shares_are_numbers = all(re.fullmatch(NUMBER, text) for line in lines for text in line.shares)
    if len({len(line.shares) for line in lines}) > 1 or not shares_are_numbers:
        raise damaged("its lines are not all alike")
    outline, count = Outline(lines[0].number), _digits(lines)
    answers = [line.answer for line in lines]
    labels = as_labels(answers) if lines[0].shares else list(map(float, answers))
    rows: dict[int, float] = {}
    for line, label in zip(lines, labels):
        node = outline.root
        if line.id != 1:
            node = PrintedNode(line.number, *_test(line, count))
            outline.add(line.id.bit_length() - 1, node)
        node.id, node.prediction = line.id, label if line.is_leaf else None
        rows[line.id] = line.rows
        if line.rows + rows.get(line.id ^ 1, 0) > rows.get(line.id // 2, np.inf):
            raise damaged("this node has more rows than its parent", line.number)
    for node, _ in preorder([outline.root]):
        if node.children and [divmod(c.id or 0, 2) for c in node.children] != [
            (node.id, 0),
            (node.id, 1),
        ]:
            raise damaged("this node lacks a child", node.line)
        _drop_shared_levels(node.children)

    shares = np.array([line.shares for line in lines], float)
    builder = TreeBuilder("R's rpart", regression=not shares.size, hand_made=True)
    if shares.size:
        builder.classes = _classes(shares, labels)
    tree = assemble([outline.root], builder).tree
    return replace(tree, outcomes=_with_figures(tree.outcomes, lines, labels, shares))


def _digits(lines: list[_Line]) -> int:
    """The fewest that R can have been asked for. It leaves out only a threshold's last zeros."""
    thresholds = (found[3] for line in lines if (found := _COMPARES.fullmatch(line.test)))
    shown = [*thresholds, *(line.loss for line in lines)]
    counts = [digits(str(Decimal(text).normalize())) for text in shown if "nf" not in text]
    # Shares have as many places as the smallest needs.
    shares = [digits(text) for line in lines for text in line.shares if float(text)]
    return max(*counts, min(shares, default=0))


def _test(line: _Line, count: int) -> tuple[str, Branch]:
    if found := _COMPARES.fullmatch(line.test):
        comparison, threshold = OPERATORS[found[2]], float(found[3])
        return found[1], Branch(comparison, threshold, doubt=to_digits(threshold, count))
    feature, equals, levels = line.test.partition("=")
    if not equals:
        raise damaged("this test cannot be read", line.number)
    return feature, Branch(values=tuple(dict.fromkeys(levels.split(","))))


def _drop_shared_levels(children: list[PrintedNode]) -> None:
    """A level with a comma in it falls apart, and a piece on both sides says nothing."""
    times = Counter(level for child in children for level in child.branch.values)
    for child in children:
        own = tuple(level for level in child.branch.values if times[level] == 1)
        child.branch = child.branch._replace(values=own)


def _classes(shares: Array, labels: list[Any]) -> list[Any] | None:
    """None if a loss matrix has nodes predict other classes than their largest."""
    try:
        classes = class_order(shares, labels)
    except SourceError:
        return None
    own = shares[np.arange(len(shares)), Coded.of(labels).map(classes.index).array(np.intp)]
    return classes if (own == shares.max(axis=1)).all() else None


def _with_figures(
    outcomes: Outcomes, lines: list[_Line], labels: list[Any], shares: Array
) -> Outcomes:
    rows = np.array([line.rows for line in lines])
    losses = np.array([line.loss for line in lines], float)
    if not outcomes.is_class:
        notes = {"deviance": losses.astype(object)}
        return replace(outcomes, values=np.array(labels)[:, None], support=rows, notes=notes)
    known = Coded.of([*outcomes.classes[0], *labels])
    values, classes = known.codes[-len(labels) :, None], (tuple(known.values),)
    outcomes = replace(outcomes, values=values, classes=classes, support=rows)
    # Unless rows or classes were weighted, the loss is the number of rows of other classes.
    slack = 10.0 ** -places(text for line in lines for text in line.shares) + 1e-6
    slack += 10.0 ** (1 - _digits(lines)) / 2
    is_counted = np.abs(1 - losses / rows - shares.max(axis=1)).max() <= slack
    if _classes(shares, labels) is None:
        return replace(outcomes, notes={"loss": losses.astype(object)})
    counts = np.rint(shares * rows[:, None])
    is_counted &= not (losses % 1).any()
    is_whole = is_counted & (counts.sum(axis=1) == rows)
    shares = np.where(is_whole[:, None], counts / rows[:, None], shares)
    return replace(outcomes, shares=shares, weighted=not is_counted)
