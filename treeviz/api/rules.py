"""One if-then rule for each leaf."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np

from treeviz.model.tree import Tree
from treeviz.routing.route import predictions_at
from treeviz.tables.writing import inert
from treeviz.util.errors import RowError
from treeviz.util.text import one_line
from treeviz.wording.clauses import Condition, walk
from treeviz.wording.edges import in_ascii
from treeviz.wording.numbers import exact
from treeviz.wording.outcomes import caveat, feature_notes, prediction_texts, support_texts


@dataclass(frozen=True)
class Rule:
    leaf: int
    conditions: tuple[Condition, ...]
    prediction: Any
    support: float | None
    outcome: str  # the prediction and its support, in words

    @property
    def premise(self) -> str:
        return " and ".join(condition.text for condition in self.conditions)

    def __str__(self) -> str:
        return (
            f"if {self.premise} then {self.outcome}"
            if self.conditions
            else f"always {self.outcome}"
        )


class Rules(Sequence[Rule]):
    """Print it for text. Rules are made as they are read, so a huge tree's can be streamed."""

    def __init__(self, tree: Tree, plain: bool = False) -> None:
        if any(f.refusal and f.column >= 0 for f in tree.features):
            raise RowError(f"cannot write rules: {tree.features[0].refusal}")
        self._tree, self._plain = tree, plain
        self._all: list[Rule] | None = None

    def __len__(self) -> int:
        return self._tree.n_leaves

    @overload
    def __getitem__(self, position: int) -> Rule: ...
    @overload
    def __getitem__(self, position: slice) -> list[Rule]: ...
    def __getitem__(self, position: int | slice) -> Rule | list[Rule]:
        self._all = self._all or list(self)
        return self._all[position]

    def __iter__(self) -> Iterator[Rule]:
        tree = self._tree
        is_leaf, support = tree.shape.is_leaf, tree.outcomes.support
        leaves = np.flatnonzero(is_leaf)
        words = prediction_texts(tree, leaves).pair(support_texts(tree, leaves))
        outcomes = words.map(
            lambda both: one_line(f"{both[0]} ({both[1]})" if both[1] else both[0])
        )
        predictions = predictions_at(tree, leaves).tolist()
        if tree.outcomes.linear:
            predictions = words.map(lambda both: both[0]).tolist()
        paths = (
            held
            for node, _, held in walk(tree, np.arange(tree.n_nodes), self._plain)
            if is_leaf[node]
        )
        for leaf, held, prediction, outcome in zip(leaves, paths, predictions, outcomes.tolist()):
            amount = None if support is None else float(support[leaf])
            yield Rule(int(tree.ids[leaf]), tuple(held.values()), prediction, amount, outcome)

    def notes(self) -> list[str]:
        tree, rule = self._tree, self._tree.origin.missing_rule
        notes = [caveat(tree.origin), *feature_notes(tree)]
        if tree.inputs.precision == "float32":
            notes.append("The model compares values as float32, to about 7 digits")
        if rule:
            rule = in_ascii(rule) if self._plain else rule
            notes.append(f"Where no rule names it, a missing value takes {rule}")
        return [one_line(note) for note in notes if note]

    def lines(self) -> Iterator[str]:
        yield from (f"{rule}\n" for rule in self)
        yield from (f"# {note}\n" for note in self.notes())

    def csv_lines(self) -> Iterator[str]:
        buffer = io.StringIO()
        writer = csv.writer(buffer, lineterminator="\n")
        writer.writerow(
            ["leaf", "rule", "prediction", self._tree.outcomes.support_kind, "may_be_missing"]
        )
        for rule in self:
            support = "" if rule.support is None else exact(rule.support)
            missing = "; ".join(c.feature for c in rule.conditions if c.missing)
            writer.writerow(
                map(inert, [rule.leaf, rule.premise, rule.prediction, support, missing])
            )
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()

    def to_csv(self) -> str:
        return "".join(self.csv_lines())

    def __str__(self) -> str:
        return "".join(self.lines()).rstrip("\n")

    __repr__ = __str__
