"""The rows on a plane that the tree does not give the class of the region that they lie in.

A plane holds the other features still, and each row has values of its own for them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.plane import Axis, Patch, Plane
from treeviz.analysis.rows import RoutedRows
from treeviz.model.branches import ties_go_high
from treeviz.util.columns import Array


class Dissent(NamedTuple):
    n_rows: int
    usual: list[int | None]  # for each patch, the class that most of its rows get, if it is another


def dissent(facts: Facts, plane: Plane, leaves: Sequence[Patch]) -> Dissent:
    data, outcomes = facts.data, facts.tree.outcomes
    if not (data and plane.held and outcomes.is_class):
        return Dissent(0, [None] * len(leaves))
    answered = np.flatnonzero(facts.tree.has_answer[data.routed.nodes])
    places = np.column_stack([_off_cuts(data, axis) for axis in plane.axes])[answered]
    order = np.argsort(places[:, 0])
    places, given = places[order], outcomes.values[data.routed.nodes[answered[order]], 0]
    across, up = np.ascontiguousarray(places.T[[0, -1]])
    n_rows, usual = 0, list[int | None]()
    for node, spans in leaves:
        strip = slice(*across.searchsorted(spans[0], "right"))
        inside = given[strip][(up[strip] > spans[-1].low) & (up[strip] <= spans[-1].high)]
        others = np.bincount(inside[inside != outcomes.values[node, 0]], minlength=1)
        n_rows += int(others.sum())
        usual.append(int(others.argmax()) if 2 * others.max() > len(inside) else None)
    return Dissent(n_rows, usual)


def _off_cuts(data: RoutedRows, axis: Axis) -> Array:
    """A span holds its high end. So a value on a cut that sends it high is moved just past that."""
    tree, places = data.routed.tree, axis.places(data)
    sends_high = np.isin(tree.edge_feature, axis.features) & ties_go_high(tree.branches.comparison)
    is_on_cut = np.isin(np.nextafter(places, -np.inf), tree.edge_cuts[sends_high])
    return np.where(is_on_cut, np.nextafter(places, np.inf), places)
