"""Accuracy or error, summed over the batches of a table."""

from dataclasses import dataclass

import numpy as np

from treeviz.analysis.target import likeliest, suited_to_target, target_readings
from treeviz.model.tree import TreeData
from treeviz.routing.route import Routed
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

    def __init__(self) -> None:
        self.tree: TreeData | None = None
        self.tallies = [_Tally(), _Tally()]
        self.n_readings = 1

    def add(self, routed: Routed, answers: Table, failures: list[int]) -> None:
        self.tree = self.tree or suited_to_target(routed.tree, answers)
        readings = target_readings(self.tree, answers)
        self.n_readings = len(readings)
        predicted = self.tree.outcomes.values[routed.nodes, 0]
        for tally, target in zip(self.tallies, readings):
            scores = np.delete(target.scores(routed, predicted), failures)
            tally.judged += int((~np.isnan(scores)).sum())
            tally.total += float(np.nansum(scores))
            tally.strangers += target.n_strangers
            tally.mismatch = "" if tally.mismatch == "" else target.mismatch()

    def text(self) -> str:
        try:
            tally = self.tallies[likeliest([t.strangers for t in self.tallies[: self.n_readings]])]
        except RowError as doubt:
            return f"no accuracy: {doubt}"
        if tally.mismatch:
            return f"no accuracy: {tally.mismatch}"
        if not (self.tree and tally.judged):
            return "no row has both a prediction and a target"
        mean = tally.total / tally.judged
        if self.tree.outcomes.is_class:
            return f"accuracy {int(tally.total)}/{tally.judged} ({mean:.1%})"
        return f"mean absolute error {short(mean)} over {counted(tally.judged, 'row')}"
