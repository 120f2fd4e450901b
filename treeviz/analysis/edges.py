"""What can really arrive at each edge, and what the rows that are shown add to that."""

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from functools import partial
from itertools import starmap
from typing import NamedTuple

import numpy as np

from treeviz.analysis.regions import walk_regions
from treeviz.analysis.rows import RoutedRows
from treeviz.model.predicates import ANY_VALUE, Test
from treeviz.model.splits import EdgePredicates, edge_predicates
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded

_ENOUGH_TO_TELL = 10  # fewer values may all be whole by chance
_LARGEST_WHOLE = 2**24  # past this, every float32 is


class Gaps(NamedTuple):
    """For each edge, the shown values nearest to its cut. A rounded threshold must lie between."""

    below: Array
    above: Array

    def take(self, at: Array | int) -> "Gaps":
        return Gaps(self.below[at], self.above[at])


class Grain(IntEnum):
    """What the data shows a column of numbers to hold."""

    ANY = 0
    WHOLE = 1
    ZERO_OR_ONE = 2
    YES_OR_NO = 3


class ObservedEdges(NamedTuple):
    predicates: EdgePredicates
    gaps: Gaps | None = None  # None if no rows are shown
    has_unseen: Array | None = None  # a shown row with an unseen category takes the edge
    omits_zeros: bool = False  # the rows are sparse, and the model takes absent entries for missing
    grain: Array | None = None  # for each edge's feature


def observe_edges(
    tree: TreeData, edges: Array, shown: Sequence[RoutedRows], with_grain: bool = False
) -> ObservedEdges:
    predicates = edge_predicates(tree, edges)
    expected, arrives = predicates.expects_missing, predicates.takes_missing.copy()
    worded = expected.copy()  # other comparisons say nothing of missing values
    worded[predicates.compounds.at] = arrives[predicates.compounds.at]
    arrives[worded] = _missing_can_arrive(tree, edges[worded])
    predicates, expected = replace(predicates, takes_missing=arrives), expected & arrives
    if not shown:
        return ObservedEdges(replace(predicates, expects_missing=expected))
    gaps = Gaps(np.full(len(edges), -np.inf), np.full(len(edges), np.inf))
    has_missing, has_unseen = np.zeros((2, len(edges)), bool)
    splits = tree.shape.parent[edges]
    for rows in shown:
        reached, compares = rows.totals(splits) > 0, tree.branches.compares[edges]
        at = np.flatnonzero(reached & compares)
        if len(at):
            # The two edges of a split share one cut.
            cuts = Coded.of(zip(splits[at].tolist(), tree.edge_cuts[edges[at]].tolist()))
            below, above, missing = (
                Coded(cuts.codes, list(starmap(rows.around, cuts.values))).array(float).T
            )
            gaps.below[at] = np.maximum(gaps.below[at], below)
            gaps.above[at] = np.minimum(gaps.above[at], above)
            has_missing[at] |= missing > 0
        takes_odd = predicates.takes_missing | tree.branches.takes_other[edges]
        for listing in np.flatnonzero(reached & ~compares & takes_odd).tolist():
            codes = rows.codes(int(tree.feature[splits[listing]]))[rows.at(int(edges[listing]))]
            has_missing[listing] |= np.isnan(codes).any()
            has_unseen[listing] |= (codes < 0).any()
    expected |= has_missing & predicates.takes_missing
    bindings = [rows.routed.binding for rows in shown]
    omits_zeros = any(b.omits_zeros(feature) for b in bindings for feature in b.needed[:1])
    grain = None
    if with_grain:
        grain = (
            Coded.distinct(tree.feature[splits]).map(partial(_grain, tree, shown)).array(np.intp)
        )
    return ObservedEdges(
        replace(predicates, expects_missing=expected), gaps, has_unseen, omits_zeros, grain
    )


def _grain(tree: TreeData, shown: Sequence[RoutedRows], position: int) -> Grain:
    feature = tree.features[position]
    if feature.categories or feature.time_unit or feature.levels:
        return Grain.ANY
    by_source = [rows.numbers(position) for rows in shown]
    values = np.concatenate([*by_source, np.array(feature.filled_with, float)])
    values = values[~np.isnan(values)]
    if len(values) and np.isin(values, (0, 1)).all():
        data, present = shown[-1].routed.binding, np.flatnonzero(~np.isnan(by_source[-1]))
        if len(present) and str(data.cell(int(present[0]), feature)).strip().lower() in (
            "true",
            "false",
        ):
            return Grain.YES_OR_NO
    if len(values) < _ENOUGH_TO_TELL or np.abs(values).max() > _LARGEST_WHOLE or (values % 1).any():
        return Grain.ANY
    return Grain.ZERO_OR_ONE if (values.min(), values.max()) == (0, 1) else Grain.WHOLE


def _missing_can_arrive(tree: TreeData, edges: Array) -> Array:
    """Whether each edge lies under no edge that shuts out the missing values of its column."""
    if not len(edges):
        return np.zeros(0, bool)
    # Two features of one column share its missing values, unless one counts others as missing too.
    subjects = Coded.of(
        at if f.made_by or f.missing_values or f.floor is not None else f.name
        for at, f in enumerate(tree.features)
    )
    # With each subject's nodes laid end to end on one line, its subtrees are ranges on that line.
    offset = subjects.codes[tree.edge_feature] * (tree.n_nodes + 1)
    shutting = np.flatnonzero(~tree.branches.takes_missing[1:]) + 1
    starts, ends = (np.sort(offset[shutting] + at) for at in (shutting, tree.shape.end[shutting]))
    places = offset[edges] + edges
    arrives: Array = np.searchsorted(starts, places, "right") == np.searchsorted(
        ends, places, "right"
    )
    return arrives


def arriving_values(tree: TreeData, edges: Array) -> list[Test]:
    """For each edge, the values of its feature that reach the split above it."""
    splits = tree.shape.parent[edges]
    under = np.zeros(tree.n_nodes, np.intp)
    under[splits] = 1
    nodes = np.flatnonzero(tree.shape.subtree_sums(under))
    at_split = {
        node: region.get(feature, ANY_VALUE)
        for node, feature, region in zip(
            nodes.tolist(),
            tree.feature[nodes].tolist(),
            walk_regions(tree, nodes, lambda _, predicate: predicate.test),
        )
    }
    return [at_split[split] for split in splits.tolist()]
