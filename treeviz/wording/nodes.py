"""The words in each node of a view."""

from dataclasses import dataclass

import numpy as np

from treeviz.analysis.folding import View
from treeviz.analysis.rows import Rows
from treeviz.model.tree import Tree
from treeviz.util.columns import Array, Coded
from treeviz.util.text import clean, counted
from treeviz.views.tree.diagram import FOLDED, LEAF, MERGED, REST, SPLIT
from treeviz.wording.edges import in_ascii
from treeviz.wording.outcomes import prediction_texts, support_texts


@dataclass(frozen=True, eq=False)
class Words:
    heading: Coded[str]
    detail: Coded[str]
    note: Coded[str]
    values: Array  # the prediction that each node shows, or NaN


def feature_texts(tree: Tree, nodes: Array) -> Coded[str]:
    names = Coded(tree.feature[nodes] + 1, [None, *tree.features]).take(slice(None))
    return names.map(lambda feature: "" if feature is None else clean(feature.name))


def node_words(tree: Tree, view: View, data: Rows | None, plain: bool) -> Words:
    nodes, kind, outcomes = view.nodes, view.kind, tree.outcomes
    heading, values = feature_texts(tree, nodes), np.full(len(nodes), np.nan)

    at = np.flatnonzero((kind == LEAF) | (kind == MERGED))
    leaves = tree.shape.end[nodes[at]] - 1  # the last node of any subtree is a leaf
    heading = heading.put(at, prediction_texts(tree, leaves))
    values[at] = outcomes.values[leaves, 0]

    at = np.flatnonzero(kind == FOLDED)
    sign = in_ascii if plain else str
    if len(at) and outcomes.support is None:
        heading = heading.put(at, heading.take(at).map(lambda name: name + sign(" …")))
    elif len(at):
        typical = _typical(tree, nodes[at])
        lead = "" if outcomes.kind == "class" else sign("≈ ")
        heading = heading.put(at, prediction_texts(tree, nodes[at], typical).map(lead.__add__))
        values[at] = typical[:, 0]

    at = np.flatnonzero((kind != REST) & ((kind != SPLIT) | (data is not None)))
    counts = (
        data.count_texts(nodes[at], kind[at] != SPLIT) if data else support_texts(tree, nodes[at])
    )
    detail = Coded.filled("", len(nodes)).put(at, counts)

    at = np.flatnonzero(kind == REST)
    heading = heading.put(at, Coded.filled(sign("…"), len(at)))

    at = np.flatnonzero(kind >= FOLDED)
    opens = tree.ids[np.where(kind[at] == REST, tree.shape.parent[nodes[at]], nodes[at])]
    notes = (
        f"{'' if merged else '+'}{counted(count, 'leaf', 'leaves')}{' agree' * merged} #{node_id}"
        for merged, count, node_id in zip(
            (kind[at] == MERGED).tolist(), view.leaves[at].tolist(), opens
        )
    )
    return Words(heading, detail, Coded.filled("", len(nodes)).put(at, Coded.of(notes)), values)


def _typical(tree: Tree, nodes: Array) -> Array:
    """What folded subtrees predict. Boosters keep no usable value at splits, so take a mean."""
    outcomes, shape = tree.outcomes, tree.shape
    if outcomes.kind in ("class", "value") or outcomes.support is None:
        own: Array = outcomes.values[nodes]
        return own
    weights = np.where(shape.is_leaf, np.fmax(outcomes.support, 1e-9), 0)[:, None]
    totals = shape.subtree_sums(np.where(weights > 0, outcomes.values, 0) * weights)
    means: Array = totals[nodes] / np.fmax(shape.subtree_sums(weights)[nodes], 1e-9)
    return means
