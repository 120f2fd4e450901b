"""The figures at each node: the data's if there is any, and else those of the training rows."""

from functools import cached_property
from typing import Any

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.model.naming import class_position
from treeviz.model.outcomes import OutcomeKind, SupportKind
from treeviz.util.columns import Array
from treeviz.util.errors import OptionError

MOST_CLASSES = 256  # a table of every node and class must stay small
_RARE = 0.2


class Figures:
    """Each method takes nodes, and gives None if the figure is not known."""

    def __init__(self, facts: Facts, event: Any = None) -> None:
        self.facts, self.tree, self.data = facts, facts.tree, facts.data
        self.outcomes = facts.tree.outcomes
        target = self.data and self.data.target
        # With so many, each is all but a name for its leaf, and no colour tells them apart.
        self.tallies_classes = (
            event is not None or not target or len(target.classes) <= MOST_CLASSES
        )
        self.event = self._rarer_class() if event is None else self._find_event(event)

    def _rarer_class(self) -> int | None:
        root = np.zeros(1, np.intp)
        if len(self.tree.classes_and_names[0]) != 2 or (shown := self.shares(root)) is None:
            return None
        # The training rows decide where they can, so that other data shows the same class.
        shares = shown if self.outcomes.row_shares is None else self.outcomes.row_shares
        return int(shares[0, 1] <= shares[0, 0])

    def _find_event(self, event: Any) -> int:
        position = class_position(*self.tree.classes_and_names, event, "event")
        if self.shares(np.zeros(1, np.intp)) is None:
            raise OptionError("event needs rows of each class; give data and target")
        return position

    @property
    def is_weighted(self) -> bool:
        """Whether the shares are of weight, because those of the rows are not known."""
        return self.outcomes.only_weighted and not self.data

    @cached_property
    def only_rates_differ(self) -> bool:
        """Whether every leaf names one class, as for a rare event, and nodes have a rate."""
        at_leaves = self.outcomes.values[self.tree.shape.is_leaf]
        return self.event is not None and self.outcomes.is_class and not np.ptp(at_leaves)

    @property
    def has_rare_event(self) -> bool:
        """Whether a leaf's class and count would say less than its rate."""
        rates = self.rates(np.zeros(1, np.intp))
        return self.only_rates_differ or (rates is not None and bool(rates[0] < _RARE))

    @property
    def support_kind(self) -> SupportKind:
        return SupportKind.SAMPLES if self.data else self.outcomes.support_kind

    def counts(self, nodes: Array) -> Array | None:
        if self.data:
            return self.data.totals(nodes)
        return None if self.outcomes.support is None else self.outcomes.support[nodes]

    def class_counts(self, nodes: Array) -> Array | None:
        if self.data:
            return self.data.class_counts(nodes) if self.tallies_classes else None
        shares = self.outcomes.row_shares
        total = self.outcomes.cover if self.is_weighted else self.outcomes.support
        if shares is None or total is None or self.support_kind is SupportKind.PERCENT:
            return None
        counts: Array = (shares[nodes] * total[nodes, None]).round(6)
        return counts

    def shares(self, nodes: Array) -> Array | None:
        """Of each class; all 0 at a node that no row with a class reaches."""
        if not self.data:
            return None if self.outcomes.row_shares is None else self.outcomes.row_shares[nodes]
        counts = self.class_counts(nodes)
        return None if counts is None else counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

    def rates(self, nodes: Array) -> Array | None:
        """Of the event; NaN at a node that has no rows."""
        shares = None if self.event is None else self.shares(nodes)
        return (
            None if shares is None else np.where(shares.any(axis=1), shares[:, self.event], np.nan)
        )

    def means(self, nodes: Array) -> Array | None:
        """Of what a regression tree predicts."""
        outcomes = self.outcomes
        if outcomes.kind is not OutcomeKind.VALUE or outcomes.n_outputs > 1:
            return None
        if self.data:
            return self.data.target and self.data.mean_of(nodes, self.data.target.values)
        return None if outcomes.support is None else outcomes.values[nodes, 0]

    @cached_property
    def has_medians(self) -> bool:
        """Whether a split holds the median of its rows, as under absolute error, and no mean."""
        shape, cover, values = self.tree.shape, self.outcomes.cover, self.outcomes.values[:, 0]
        if self.data or self.outcomes.criterion or cover is None:
            return not self.data and self.outcomes.criterion == "MAE"
        mean = np.average(values[shape.is_leaf], weights=np.fmax(cover[shape.is_leaf], 1e-300))
        return not np.isclose(mean, values[0], 1e-6, 1e-9)

    @property
    def criterion(self) -> str:
        """The name of the tree's own impurity."""
        if self.tree.classes_and_names[0]:
            return self.outcomes.criterion or "gini"
        return "MSE" if self.data else self.outcomes.criterion

    def impurity(self, nodes: Array, criterion: str) -> Array | None:
        if criterion in ("gini", "entropy"):
            # A model's own impurity is of the weighted shares.
            own = None if self.outcomes.row_shares is None else self.outcomes.shares
            shares = self.shares(nodes) if self.data or own is None else own[nodes]
            if shares is None:
                return None
            surprise = 1 - shares if criterion == "gini" else -np.log2(np.maximum(shares, 1e-300))
            return np.where(shares.any(axis=1), (shares * surprise).sum(axis=1) + 0.0, np.nan)
        if not self.data:
            return None if self.outcomes.impurity is None else self.outcomes.impurity[nodes]
        if self.data.target is None or self.data.target.classes:
            return None
        centred = self.data.target.values - np.nanmean(self.data.target.values)
        variances: Array = (
            self.data.mean_of(nodes, centred**2) - self.data.mean_of(nodes, centred) ** 2
        )
        return np.where(variances < 1e-10 * np.nanmax(centred**2), 0, variances)
