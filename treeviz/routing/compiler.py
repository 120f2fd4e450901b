"""A tree's splits, compiled to a Program."""

import math
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from treeviz.model.branches import take_low
from treeviz.model.splits import any_child, is_plain_pair, number_ranges
from treeviz.model.tree import TreeData
from treeviz.routing.program import STOPPED, CategoryJumps, Program, Reading, Verdict
from treeviz.util.cells import aliases
from treeviz.util.columns import Array, Coded, ranks_within

_compiled: WeakKeyDictionary[TreeData, Program] = WeakKeyDictionary()


class _Rung(NamedTuple):
    """One comparison of a split that needs several."""

    split: int
    cut: float
    if_low: int
    if_high: int


def program_for(tree: TreeData) -> Program:
    """Compiled once for each tree."""
    if tree not in _compiled:
        _compiled[tree] = _compile(tree)
    return _compiled[tree]


def _compile(tree: TreeData) -> Program:
    branches, parent, n_nodes = tree.branches, tree.shape.parent, tree.n_nodes
    splits = np.flatnonzero(~tree.shape.is_leaf)

    # Until it is told otherwise, a leaf keeps its rows and a split has no branch for them.
    jump = np.repeat(np.arange(2 * n_nodes), len(Verdict)).reshape(-1, len(Verdict))
    jump[splits] += n_nodes
    edges = np.flatnonzero(branches.takes_other)
    jump[parent[edges], Verdict.LOW] = jump[parent[edges], Verdict.HIGH] = edges
    edges = np.flatnonzero(branches.takes_missing)
    jump[parent[edges], Verdict.MISSING] = edges

    compares = any_child(tree, branches.compares)
    by_category = any_child(tree, branches.member_counts > 0) | ~compares
    is_simple = is_plain_pair(tree, splits) & ~by_category[splits]
    simple, cut = splits[is_simple], np.full(2 * n_nodes, np.inf)
    cut[simple] = tree.edge_cuts[simple + 1]
    for side in (simple + 1, tree.shape.end[simple + 1]):
        verdict = np.where(take_low(branches.comparison[side]), Verdict.LOW, Verdict.HIGH)
        jump[simple, verdict] = side

    rungs: list[_Rung] = []
    for split in splits[compares[splits] & ~is_simple].tolist():
        first_rung = 2 * n_nodes + len(rungs)
        jump[split, [Verdict.LOW, Verdict.HIGH]] = first_rung
        rungs += _ladder(tree, split, first_rung)
    owners = np.array([rung.split for rung in rungs], np.intp)
    rung_jumps = jump[owners]
    rung_jumps[:, Verdict.LOW] = [rung.if_low for rung in rungs]
    rung_jumps[:, Verdict.HIGH] = [rung.if_high for rung in rungs]

    readings = Coded(
        tree.feature[np.concatenate([splits, owners])], range(len(tree.features))
    ).pair(Coded(np.append(by_category[splits], np.zeros(len(rungs), np.intp)), (False, True)))
    reads = np.full(2 * n_nodes + len(rungs), STOPPED)
    reads[np.append(splits, np.arange(2 * n_nodes, len(reads)))] = readings.codes
    edges, codes = _listed_categories(tree)
    return Program(
        readings=[Reading(*reading) for reading in readings.values],
        reads=reads,
        cut=np.append(cut, [rung.cut for rung in rungs]),
        jump=np.concatenate([jump, rung_jumps]),
        categories=CategoryJumps.of(parent[edges], codes, edges, len(reads)),
        n_nodes=n_nodes,
        roots=tree.shape.roots,
        depth=tree.depth,
    )


def _ladder(tree: TreeData, split: int, first_rung: int) -> Iterator[_Rung]:
    """Rungs that try the split's ranges from the lowest up; a gap between them takes no branch."""
    no_branch = tree.n_nodes + split
    steps: list[tuple[float, int]] = []
    for interval, child in sorted(number_ranges(tree, split), key=lambda r: (r[0].low, r[0].high)):
        under = math.nextafter(interval.low, -math.inf) if interval.low_included else interval.low
        if under > (steps[-1][0] if steps else -math.inf):
            steps.append((under, no_branch))
        top = interval.high if interval.high_included else math.nextafter(interval.high, -math.inf)
        steps.append((top, child))
    steps = steps or [(math.inf, no_branch)]
    for rank, (cut, child) in enumerate(steps, 1):
        yield _Rung(split, cut, child, first_rung + rank if rank < len(steps) else no_branch)


def _listed_categories(tree: TreeData) -> tuple[Array, Array]:
    """Every pair of an edge and a category that takes it; those that match loosely come last."""
    members, counts = tree.branches.members, tree.branches.member_counts
    lengths = np.array([len(group) for group in members.values])
    flat = np.array([code for group in members.values for code in group], np.intp)
    edges = np.repeat(np.arange(tree.n_nodes), counts)
    codes = flat[(np.cumsum(lengths) - lengths)[members.codes[edges]] + ranks_within(counts)]
    if not tree.inputs.hand_made:
        return edges, codes
    alike = {f: found for f in tree.tested if (found := aliases(tree.features[f].categories))}
    tested = tree.edge_feature[edges]
    loose = [
        (edges[i], other)
        for i in np.flatnonzero(np.isin(tested, list(alike))).tolist()
        for other in alike[tested[i]].get(codes[i], ())
    ]
    more_edges, more_codes = np.array(loose, np.intp).reshape(-1, 2).T
    return np.append(edges, more_edges), np.append(codes, more_codes)
