"""What the rows that are shown add to the predicates on edges."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from treeviz.analysis.rows import RoutedRows
from treeviz.model.splits import EdgePredicates, edge_predicates
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array


class Gaps(NamedTuple):
    """For each edge, the shown values nearest to its cut. A rounded threshold must lie between."""

    below: Array
    above: Array

    def take(self, at: Array | int) -> "Gaps":
        return Gaps(self.below[at], self.above[at])


class ObservedEdges(NamedTuple):
    predicates: EdgePredicates
    gaps: Gaps | None  # None if no rows are shown


def observe_edges(tree: TreeData, edges: Array, shown: Sequence[RoutedRows]) -> ObservedEdges:
    predicates = edge_predicates(tree, edges)
    if not shown:
        return ObservedEdges(predicates, None)
    gaps = Gaps(np.full(len(edges), -np.inf), np.full(len(edges), np.inf))
    has_missing, splits = np.zeros(len(edges), bool), tree.shape.parent[edges]
    for rows in shown:
        for at in np.flatnonzero(rows.totals(splits)).tolist():
            edge, feature = int(edges[at]), int(tree.feature[splits[at]])
            if tree.branches.compares[edge]:
                values, cut = rows.numbers(feature)[rows.at(int(splits[at]))], tree.edge_cuts[edge]
                gaps.below[at] = values.max(initial=gaps.below[at], where=values <= cut)
                gaps.above[at] = values.min(initial=gaps.above[at], where=values > cut)
                has_missing[at] |= np.isnan(values).any()
            elif predicates.takes_missing[at]:
                has_missing[at] |= np.isnan(rows.codes(feature)[rows.at(edge)]).any()
    expected = predicates.expects_missing | (has_missing & predicates.takes_missing)
    return ObservedEdges(replace(predicates, expects_missing=expected), gaps)
