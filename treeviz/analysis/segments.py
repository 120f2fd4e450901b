"""Each leaf as a segment of the rows: its size, and its rate or mean."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.figures import Figures
from treeviz.util.columns import Array

_Z = 1.959963984540054  # 95% of a normal distribution lies within this many deviations


class Measures(NamedTuple):
    """Of the data or of the training rows, for some nodes. None is for what is not known."""

    rows: Array | None
    class_counts: Array | None
    level: Array | None  # the event's rate, or the mean; NaN where there are no rows


class Segments:
    """If `ranked`, the leaves run from the highest rate or mean to the lowest."""

    def __init__(self, facts: Facts, event: Any = None, ranked: bool = True) -> None:
        self.facts, self.figures = facts, Figures(facts, event)
        self.event = self.figures.event
        if self.event is None and (shares := self.figures.shares(np.zeros(1, np.intp))) is not None:
            own = facts.tree.outcomes.row_shares
            n_known = len(facts.tree.classes_and_names[0])
            self.event = int((shares if own is None else own)[0, :n_known].argmin())
        self.leaves = np.flatnonzero(facts.tree.shape.is_leaf)
        rows, _, level = self._measures(self.figures, self.leaves)
        self.is_ranked = ranked and level is not None
        if ranked and level is not None and rows is not None:
            self.leaves = self.leaves[np.lexsort((-rows, -level.round(12)))]
        self.own = self._measures(self.figures, self.leaves)
        self.overall = self._measures(self.figures, np.zeros(1, np.intp))
        self.training = Measures(None, None, None)
        if facts.data:
            trained = Figures(replace(facts, data=None))
            self.event = trained.event if self.event is None else self.event
            self.training = self._measures(trained, self.leaves)

    def _measures(self, figures: Figures, nodes: Array) -> Measures:
        shares, data = figures.shares(nodes), figures.data
        level: Array | None
        if shares is not None and self.event is not None:
            level = np.where(shares.any(axis=1), shares[:, self.event], np.nan)
        elif data and data.target and not data.target.classes:
            level = data.mean_of(nodes, data.target.values)
        else:
            level = figures.means(nodes)
        return Measures(figures.counts(nodes), figures.class_counts(nodes), level)

    @property
    def shares(self) -> Array | None:
        """Of all the rows."""
        rows, total = self.own.rows, self.overall.rows
        is_count = self.figures.support_kind.has_shares
        return rows / total if rows is not None and total is not None and is_count else None

    @property
    def intervals(self) -> tuple[Array, Array] | None:
        """Wilson's, at 95%, which stay within 0 and 1 for the smallest leaf."""
        _, counts, rate = self.own
        if counts is None or rate is None or self.figures.is_weighted:
            return None
        pull = _Z**2 / np.maximum(counts.sum(axis=1), 1)
        middle, half = rate + pull / 2, np.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
        low, high = ((middle + side * half) / (1 + pull) for side in (-1, 1))
        return np.where(rate == 0, 0, low), np.where(rate == 1, 1, high)

    @property
    def lifts(self) -> Array | None:
        rate, base = self.own.level, self.overall.level
        if self.event is None or rate is None or base is None:
            return None
        return rate / (base[0] or np.nan)

    @property
    def gains(self) -> Array | None:
        """The share of all the events that lie in each leaf or in one above it."""
        counts, totals = self.own.class_counts, self.overall.class_counts
        if counts is None or totals is None or not self.is_ranked:
            return None
        gains: Array = counts[:, self.event].cumsum() / (totals[0, self.event] or np.nan)
        return gains

    @property
    def errors(self) -> Array | None:
        """The mean absolute error of each leaf's number."""
        data, kind = self.facts.data, self.facts.tree.outcomes.kind
        if not (data and data.target and not data.target.classes and kind.is_prediction):
            return None
        return data.mean_scores(self.leaves)
