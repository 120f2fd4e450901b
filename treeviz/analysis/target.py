"""True answers, matched to what a tree predicts."""

from typing import Any, NamedTuple

import numpy as np

from treeviz.model.tree import TreeData
from treeviz.routing.route import Routed
from treeviz.tables.table import Table
from treeviz.util.cells import Matcher
from treeviz.util.columns import Array
from treeviz.util.errors import OptionError, RowError, listed, quoted


class Target(NamedTuple):
    """Numbers, or positions in `classes`; NaN where the answer is missing."""

    values: Array
    classes: tuple[Any, ...] = ()

    def scores(self, routed: Routed) -> Array:
        """For each row: 1 if right and 0 if wrong, or the absolute error; NaN if there is none."""
        tree = routed.tree
        predicted = tree.outcomes.values[routed.nodes, 0]
        scores = (
            (predicted == self.values) * 1.0 if self.classes else np.abs(predicted - self.values)
        )
        return np.where(tree.shape.is_leaf[routed.nodes] & ~np.isnan(self.values), scores, np.nan)


def read_target(tree: TreeData, table: Table, position: int) -> Target:
    outcomes = tree.outcomes
    if outcomes.n_outputs > 1 and tree.outcomes.kind.is_prediction:
        raise OptionError("target takes one column, and this tree has several outputs; drop it")
    classes = outcomes.classes[0] if outcomes.is_class else tree.origin.classes
    if not classes:
        values, invalid = table.numbers(position)
        if invalid is not None and invalid.any():
            found = quoted(table.cell(int(invalid.argmax()), position))
            raise RowError(f"the tree predicts numbers, but the target holds {found}")
        return Target(np.where(np.isfinite(values), values, np.nan))
    names = outcomes.labels[0] if outcomes.is_class else classes
    by_name, by_label, labels = Matcher(names), Matcher(classes), list(names)

    def code(value: Any) -> float:
        for matcher in (by_label, by_name):
            if not (found := matcher.code(value, True, table.decimal)) < 0:
                return found
        labels.append(value)
        return len(labels) - 1

    codes = table.column(position).distinct().map(code).array(float)
    return Target(codes, tuple(labels))


def unmatched(tree: TreeData, target: Target) -> str:
    """Why no row can be right, if none of the target's values is a class of the tree."""
    known = tree.outcomes.labels[0] if tree.outcomes.is_class else tree.origin.classes
    if len(target.classes) == len(known) or (target.values < len(known)).any():
        return ""
    return (
        f"the target holds {listed(target.classes[len(known) :], 4)}, but the tree's classes are "
        f"{listed(known, 4)}; match them with class_names"
    )
