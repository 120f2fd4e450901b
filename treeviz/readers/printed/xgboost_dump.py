"""XGBoost's dumps, as text or as JSON. They hold the trees exactly, and nothing of the model."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from treeviz.model.branches import Branch, Comparison
from treeviz.model.builder import TreeBuilder
from treeviz.model.combination import Combination
from treeviz.model.origin import MissingRule, Origin, UntaughtMissing
from treeviz.model.outcomes import OutcomeKind, SupportKind
from treeviz.model.questions import NUMBER
from treeviz.model.schema import Coding, Feature, Precision
from treeviz.model.sources import Model, Whole
from treeviz.model.tree import TreeData
from treeviz.readers.models.common import missing_sides
from treeviz.readers.printed.outline import PrintedNode, assemble, damaged, numbered_lines
from treeviz.readers.printed.rounding import THRESHOLD, digits, to_digits
from treeviz.util.errors import SourceError
from treeviz.util.limits import check_size

_NODE = re.compile(
    rf"(?P<nodeid>\d+):(?:leaf=(?P<leaf>{NUMBER}|\[[^]]*\])"
    rf"|\[(?P<split>.+?)(?:<(?P<threshold>{THRESHOLD})|:\{{(?P<codes>[\d,]*)\}})?\]"
    r"\s+yes=(?P<yes>\d+),no=(?P<no>\d+)(?:,missing=(?P<missing>\d+))?)"
    rf"(?:,gain=(?P<gain>{NUMBER}))?(?:,cover=(?P<cover>{NUMBER}))?"
)
_OLD_DIGITS = 6  # before 0.80; later versions print all that a float32 needs
_REFUSAL = "a dump lacks the base score and the objective; save the model with save_model"

_Record = Mapping[str, Any]  # one node, with the keys of a JSON dump


def read(text: str) -> Model | None:
    trees: list[list[_Record]] = []
    is_announced = False
    for number, line in numbered_lines(text):
        is_announced |= line.startswith("booster[")
        if found := _NODE.fullmatch(line):
            trees += [[]] * (found["nodeid"] == "0" or not trees)
            trees[-1].append(_record(found, number))
            is_announced = False
    if trees and is_announced:
        raise damaged("its last tree has no nodes")
    return _model(trees) if trees else None


def read_list(dumps: Any) -> Model:
    """What `get_dump` returns or `dump_model` saves as JSON, or one tree of that."""
    dumps = [dumps] if isinstance(dumps, Mapping) else dumps
    try:
        if isinstance(dumps[0], str) and not dumps[0].lstrip().startswith("{"):
            return read("\n".join(dumps)) or _model([[]])
        return _model([[*_flat(json.loads(d) if isinstance(d, str) else d)] for d in dumps])
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        raise SourceError("this XGBoost dump is damaged; dump the model again") from None


def _record(found: re.Match[str], line: int) -> _Record:
    record: dict[str, Any] = {key: text for key, text in found.groupdict().items() if text}
    if found["leaf"]:
        record["leaf"] = re.findall(NUMBER, found["leaf"])
    elif found["threshold"] or found["codes"]:
        record["split_condition"] = found["threshold"] or found["codes"].split(",")
    return record | {"line": line}


def _flat(root: _Record) -> Iterator[_Record]:
    stack, seen = [root], set()
    while stack:
        yield (record := stack.pop())
        if id(record) in seen:
            raise ValueError("a node is there twice")
        seen.add(id(record))
        stack += record.get("children", ())


def _model(trees: Sequence[Sequence[_Record]]) -> Model:
    check_size(sum(map(len, trees)), n_trees=len(trees))
    is_rounded = _is_rounded(trees)
    dump = _Dump([_linked(records, is_rounded) for records in trees])
    return Model(len(trees), dump.tree, lambda: Whole(dump.forest, Combination(refusal=_REFUSAL)))


def _is_rounded(trees: Sequence[Sequence[_Record]]) -> bool:
    """Leaves are hardly ever short numbers, so they show how many digits were printed."""
    given = (r.get("leaf", r.get("split_condition", ())) for records in trees for r in records)
    return all(digits(str(number)) <= _OLD_DIGITS for each in given for number in np.ravel(each))


def _linked(records: Sequence[_Record], is_rounded: bool) -> PrintedNode:
    """By the nodes' numbers, since XGBoost does not indent a split on a boolean."""
    nodes = {int(r["nodeid"]): PrintedNode(r.get("line", 0), id=int(r["nodeid"])) for r in records}
    unplaced = set(nodes) - {0}
    for record in records:
        node = nodes[int(record["nodeid"])]
        node.count = float(record["cover"]) if "cover" in record else None
        if "leaf" in record:
            node.prediction = tuple(np.ravel(record["leaf"]).astype(np.float32).tolist())
            continue
        node.notes = {"gain": float(record["gain"])} if "gain" in record else None
        for child, branch in sorted(_branches(record, is_rounded)):
            if child not in unplaced:
                raise damaged(f"node {child} is missing", record.get("line"))
            unplaced.remove(child)
            nodes[child].feature, nodes[child].branch = str(record["split"]), branch
            node.children.append(nodes[child])
    if unplaced or 0 not in nodes or len(nodes) < len(records):
        raise damaged("a node belongs to no tree", records[0].get("line") if records else None)
    return nodes[0]


def _branches(record: _Record, is_rounded: bool) -> list[tuple[int, Branch]]:
    yes, no, condition = int(record["yes"]), int(record["no"]), record.get("split_condition")
    if condition is None:
        return _of_boolean(str(record["split"]), yes, no)
    if isinstance(condition, list):
        sides = Branch(values=tuple(map(int, condition))), Branch(other=True)
    else:
        threshold = float(np.float32(condition))
        doubt = to_digits(float(condition), _OLD_DIGITS) if is_rounded else None
        below = Branch(Comparison.BELOW, threshold, doubt=doubt)
        sides = below, below._replace(comparison=Comparison.AT_LEAST)
    missing = int(record["missing"])
    return [(at, side._replace(missing=at == missing)) for at, side in zip((yes, no), sides)]


def _of_boolean(name: str, yes: int, no: int) -> list[tuple[int, Branch]]:
    """`no` is only where missing values go. False takes the child with the lower number."""
    if yes < no and "=" in name:  # a feature map's indicator, which may be sparse and never false
        return [(yes, Branch()), (no, Branch())]
    sides = zip(sorted((yes, no)), (False, True))
    return [(at, Branch(values=(value,), missing=at == no)) for at, value in sides]


class _Dump:
    def __init__(self, roots: list[PrintedNode]) -> None:
        self.roots = roots
        plain = self._assembled(roots, None)
        self.inputs = replace(plain.inputs, sparse_is_missing=True)
        firsts = np.flatnonzero(~plain.shape.is_leaf) + 1
        firsts = firsts[plain.branches.compares[firsts]]
        columns = np.array([feature.column for feature in plain.features], np.intp)
        self.usually_left, self.taught = missing_sides(
            columns[plain.edge_feature[firsts]], plain.branches.takes_missing[firsts]
        )
        self.forest = self._finished(plain, 0)

    def tree(self, index: int) -> TreeData:
        names = self.inputs.names if self.inputs.named else None
        return self._finished(self._assembled([self.roots[index]], names), index)

    def _assembled(self, roots: list[PrintedNode], names: Sequence[str] | None) -> TreeData:
        builder = TreeBuilder("", names, regression=True, precision=Precision.FLOAT32)
        return assemble(roots, builder, "" if names else r"f?(\d+)").tree

    def _finished(self, tree: TreeData, index: int) -> TreeData:
        branches = tree.branches
        is_blank = ~(branches.compares | branches.takes_other) & (branches.member_counts == 0)
        unsaid = set(tree.edge_feature[is_blank].tolist())
        is_taught = np.array([f.column in self.taught for f in tree.features] + [False])
        learned = branches.takes_missing & (is_taught[tree.edge_feature] | ~branches.compares)
        notes = [UntaughtMissing(self.usually_left)] * bool(branches.compares.any())
        rule = MissingRule.LOW_BRANCH if self.usually_left else MissingRule.HIGH_BRANCH
        origin = Origin("XGBoost dump", index, len(self.roots), is_wrapped=True)
        return replace(
            tree,
            features=tuple(_described(f, at in unsaid) for at, f in enumerate(tree.features)),
            branches=replace(branches, learned_missing=learned),
            inputs=self.inputs,
            outcomes=replace(
                tree.outcomes, kind=OutcomeKind.CONTRIBUTION, support_kind=SupportKind.COVER
            ),
            origin=replace(origin, notes=tuple(notes), missing_rules=(rule,)),
        )


def _described(feature: Feature, is_unsaid: bool) -> Feature:
    if is_unsaid:
        return replace(feature, refusal="the dump does not say which side is true; use the model")
    if any(type(value) is bool for value in feature.categories):
        return replace(feature, closed=True)
    return replace(feature, coding=Coding.UNNAMED_CODE) if feature.categories else feature
