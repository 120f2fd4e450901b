"""True answers, matched to what a tree predicts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.naming import as_regressor
from treeviz.model.tree import TreeData
from treeviz.tables.table import Table
from treeviz.util.cells import Matcher
from treeviz.util.columns import Array
from treeviz.util.errors import OptionError, RowError, listed, quoted


class Target(NamedTuple):
    """Numbers, or positions in `classes`; NaN where the answer is missing."""

    values: Array
    classes: tuple[Any, ...] = ()  # the tree's own, and after them any others that rows hold
    n_known: int = 0

    @property
    def n_strangers(self) -> int:
        """How many rows hold a class that the tree does not know."""
        return int((self.values >= self.n_known).sum()) if self.classes else 0

    def scores(self, predicted: Array) -> Array:
        """For each row: 1 if right and 0 if wrong, or the absolute error; NaN if there is none."""
        misses = np.abs(predicted - self.values)
        return np.where(np.isnan(misses), np.nan, misses == 0) if self.classes else misses

    def mismatch(self) -> str:
        """Why no row can be right, if none holds a class of the tree."""
        if not self.n_strangers or (self.values < self.n_known).any():
            return ""
        known, others = self.classes[: self.n_known], self.classes[self.n_known :]
        return (
            f"the target holds {listed(others, 4)}, but the tree's classes are "
            f"{listed(known, 4)}; match them with class_names, as pairs such as "
            f"{known[0]}=<its name in the target>"
        )


def suited_to_target(tree: TreeData, answers: Table) -> TreeData:
    """Whole numbers at a hand-made tree's leaves are amounts, if the answers plainly are."""
    regressor = as_regressor(tree)
    if regressor is tree:
        return tree
    values, invalid = answers.numbers(0)
    values = values[np.isfinite(values)]
    if not len(values) or (invalid is not None and invalid.any()):
        return tree
    are_amounts = (values % 1 != 0).any() or not np.isin(values, tree.outcomes.classes[0]).any()
    return regressor if are_amounts else tree


def require_one_output(n_outputs: int) -> None:
    if n_outputs > 1:
        raise OptionError("target takes one column, and this model has several outputs; drop it")


def target_readings(labels: Sequence[Any], names: Sequence[Any], answers: Table) -> list[Target]:
    """The answers as labels, and also as names if some name is another class's label."""
    if not labels:
        values, invalid = answers.numbers(0)
        if invalid is not None and invalid.any():
            found = quoted(answers.cell(int(invalid.argmax()), 0))
            raise RowError(f"the tree predicts numbers, but the target holds {found}")
        return [Target(np.where(np.isfinite(values), values, np.nan))]
    by_label, by_name, cells = Matcher(labels), Matcher(names), answers.column(0).distinct()

    def reading(*matchers: Matcher) -> Target:
        classes = list(names)

        def code(value: Any) -> float:
            for matcher in matchers:
                if not (found := matcher.code(value, True, answers.decimal)) < 0:
                    return found
            classes.append(value)
            return len(classes) - 1

        codes = cells.map(code).array(float)
        return Target(codes, tuple(classes), len(names))

    clash = any(0 <= by_label.code(name, True) != code for code, name in enumerate(names))
    return [reading(by_label), reading(by_name)] if clash else [reading(by_label, by_name)]


def likeliest(n_strangers: Sequence[int]) -> int:
    """Which reading leaves the fewest rows without a class."""
    if len(n_strangers) > 1 and n_strangers[0] == n_strangers[1]:
        raise RowError(
            "the target could hold the model's labels or your class_names, which overlap; "
            "give class_names that differ from the labels, or leave them out"
        )
    return int(np.argmin(n_strangers))


def read_target(tree: TreeData, answers: Table) -> Target:
    if tree.outcomes.kind.is_prediction:
        require_one_output(tree.outcomes.n_outputs)
    readings = target_readings(*tree.classes_and_names, answers)
    target = readings[likeliest([reading.n_strangers for reading in readings])]
    if problem := target.mismatch():
        raise RowError(problem)
    return target
