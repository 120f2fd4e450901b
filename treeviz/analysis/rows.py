"""The user's rows, as they pass through the tree."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from treeviz.util.columns import Array

if TYPE_CHECKING:
    from treeviz.analysis.target import Target
    from treeviz.routing.route import Routed


class Neighbours(NamedTuple):
    """Of the values that reach a split, the nearest on either side of a cut, as they print."""

    below: float
    above: float
    any_missing: bool


class RoutedRows:
    """Rows sorted by where they stop, so that those under any node lie together."""

    def __init__(self, routed: Routed, target: Target | None = None) -> None:
        self.routed, self.target, self.shape = routed, target, routed.tree.shape
        self.order = np.argsort(routed.nodes, kind="stable")
        self.stops = routed.nodes[self.order]
        features = routed.tree.features
        self.numbers = cache(lambda feature: routed.binding.numbers(features[feature]).values)
        self.codes = cache(lambda feature: routed.binding.codes(features[feature]).values)
        self._is_float32 = cache(lambda feature: routed.binding.is_float32(features[feature]))

    def as_printed(self, feature: int, value: float) -> float:
        """A table shows the float32 nearest to 49.6 as 49.6, and its reader compares that."""
        return float(str(np.float32(value))) if self._is_float32(feature) else value

    @property
    def n_rows(self) -> int:
        return len(self.order)

    def at(self, node: int) -> Array:
        """The rows that reach a node."""
        start, stop = self.stops.searchsorted((node, self.shape.end[node]))
        return self.order[start:stop]

    def around(self, split: int, cut: float) -> Neighbours:
        feature = int(self.routed.tree.feature[split])
        values = np.sort(self.numbers(feature)[self.at(split)])  # with NaN last
        n_low, n_present = values.searchsorted((cut, np.inf), "right").tolist()
        return Neighbours(
            self.as_printed(feature, values[n_low - 1]) if n_low else -np.inf,
            self.as_printed(feature, values[n_low]) if n_low < n_present else np.inf,
            n_present < len(values),
        )

    def totals(self, nodes: Array, values: Array | None = None) -> Array:
        """The number of rows under each node, or the sum of their `values`."""
        start, stop = np.searchsorted(self.stops, [nodes, self.shape.end[nodes]])
        running = (
            np.arange(self.n_rows + 1)
            if values is None
            else np.append(0, np.cumsum(values[self.order]))
        )
        totals: Array = running[stop] - running[start]
        return totals

    def class_counts(self, nodes: Array) -> Array | None:
        if self.target is None or not self.target.classes:
            return None
        start, stop = np.searchsorted(self.stops, [nodes, self.shape.end[nodes]])
        in_order = self.target.values[self.order]
        places = (np.flatnonzero(in_order == code) for code in range(len(self.target.classes)))
        return np.column_stack([own.searchsorted(stop) - own.searchsorted(start) for own in places])

    def mean_scores(self, nodes: Array) -> Array:
        """The tree's accuracy or mean absolute error under each node; NaN where it has none."""
        if self.target is None or not self.routed.tree.outcomes.kind.is_prediction:
            return np.full(len(nodes), np.nan)
        tree = self.routed.tree
        predicted = np.where(tree.has_answer, tree.outcomes.values[:, 0], np.nan)[self.routed.nodes]
        return self.mean_of(nodes, self.target.scores(predicted))

    def score_of(self, node: int, predicted: float) -> float:
        """The same, if the tree gave all of the node's rows one answer."""
        if self.target is None or not self.routed.tree.outcomes.kind.is_prediction:
            return np.nan
        own = self.target._replace(values=self.target.values[self.at(node)])
        scores = own.scores(np.array(predicted))
        known = scores[~np.isnan(scores)]
        return float(known.mean()) if len(known) else np.nan

    def mean_of(self, nodes: Array, values: Array) -> Array:
        """Under each node, over the rows whose value is not NaN."""
        counted = self.totals(nodes, ~np.isnan(values))
        means: Array = self.totals(nodes, np.nan_to_num(values)) / np.where(
            counted, counted, np.nan
        )
        return means
