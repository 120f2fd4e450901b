"""Accuracy or error, summed over the batches of a table."""

from dataclasses import dataclass

import numpy as np

from treeviz.analysis.target import likeliest, require_one_output, suited_to_target, target_readings
from treeviz.model.ensemble import EnsembleData
from treeviz.model.tree import TreeData
from treeviz.routing.answers import Answers
from treeviz.tables.table import Table
from treeviz.util.errors import RowError
from treeviz.util.text import counted
from treeviz.wording.numbers import short


@dataclass
class _Tally:
    judged: int = 0
    total: float = 0
    strangers: int = 0
    mismatch: str | None = None  # empty once any row has matched a class


class Score:
    """It keeps a tally for each way of reading the target, since only the whole column can tell."""

    def __init__(self, subject: TreeData | EnsembleData) -> None:
        self.subject = subject
        self.is_regressor: bool | None = None  # though its leaves look like classes
        self.tallies = [_Tally(), _Tally()]
        self.n_readings, self.by_class = 1, False

    def add(self, found: Answers, answers: Table, failures: list[int]) -> None:
        require_one_output(found.values.shape[1])
        subject, predicted = self.subject, found.values[:, 0]
        if isinstance(subject, TreeData):
            if self.is_regressor is None:
                self.is_regressor = suited_to_target(subject, answers) is not subject
            classes = subject.outcomes.classes
        else:
            classes = subject.combination.classes
        if self.is_regressor:
            predicted = np.array(classes[0], float)[predicted]
            classes = ()
        self.by_class = bool(classes)
        labels, names = (classes[0], found.labels[0]) if classes else ((), ())
        readings = target_readings(labels, names, answers)
        self.n_readings = len(readings)
        for tally, target in zip(self.tallies, readings):
            scores = np.delete(target.scores(predicted), failures)
            tally.judged += int((~np.isnan(scores)).sum())
            tally.total += float(np.nansum(scores))
            tally.strangers += target.n_strangers
            tally.mismatch = "" if tally.mismatch == "" else target.mismatch()

    def text(self, some_failed: bool) -> str:
        try:
            tally = self.tallies[likeliest([t.strangers for t in self.tallies[: self.n_readings]])]
        except RowError as doubt:
            return f"no accuracy: {doubt}"
        if tally.mismatch:
            return f"no accuracy: {tally.mismatch}"
        if not tally.judged:
            return "no row has both a prediction and a target"
        mean = tally.total / tally.judged
        if self.by_class:
            return (
                f"accuracy {int(tally.total)}/{tally.judged} ({mean:.1%})"
                + " of the rows that were classified" * some_failed
            )
        return f"mean absolute error {short(mean)} over {counted(tally.judged, 'row')}"
