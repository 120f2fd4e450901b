"""The heading of each node of a folded tree, and its note of what it hides."""

from typing import NamedTuple

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.folding import FoldedTree, NodeKind, typical_values
from treeviz.model.outcomes import OutcomeKind
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded
from treeviz.util.text import clean
from treeviz.wording.outcomes import prediction_texts
from treeviz.wording.voice import Voice


class NodeWords(NamedTuple):
    heading: Coded[str]
    note: Coded[str]
    values: Array  # the prediction that each node shows, or NaN


def feature_texts(tree: TreeData, nodes: Array) -> Coded[str]:
    names = Coded(tree.feature[nodes] + 1, ["", *tree.shown_names]).compacted()
    return names.map(clean)


def node_words(facts: Facts, folded: FoldedTree, voice: Voice) -> NodeWords:
    tree, nodes = facts.tree, folded.nodes
    heading, values = feature_texts(tree, nodes), np.full(len(nodes), np.nan)

    at = folded.where(NodeKind.LEAF, NodeKind.MERGED)
    leaves = tree.shape.end[nodes[at]] - 1  # the last node of any subtree is a leaf
    heading = heading.put(at, prediction_texts(tree, leaves, voice=voice))
    values[at] = tree.outcomes.values[leaves, 0]

    at = folded.where(NodeKind.FOLDED, NodeKind.CUT_OFF)
    if len(at):
        typical = typical_values(tree, nodes[at])
        is_known = _is_known(tree, typical)
        unknown, at, typical = at[~is_known], at[is_known], typical[is_known]
        trailing = heading.take(unknown).map(lambda name: f"{name} {voice.ellipsis}".lstrip())
        lead = "" if tree.outcomes.is_class else f"{voice.about} "
        predictions = prediction_texts(tree, nodes[at], typical, voice).map(lead.__add__)
        heading = heading.put(unknown, trailing).put(at, predictions)
        values[at] = typical[:, 0]

    at = folded.where(NodeKind.REST)
    heading = heading.put(at, Coded.filled(voice.ellipsis, len(at)))
    return NodeWords(heading, _fold_notes(tree, folded, voice), values)


def _is_known(tree: TreeData, typical: Array) -> Array:
    outcomes = tree.outcomes
    if outcomes.support is None or outcomes.kind is OutcomeKind.LEAF_ID:
        return np.zeros(len(typical), bool)
    known: Array = typical[:, 0] >= 0 if outcomes.is_class else ~np.isnan(typical[:, 0])
    return known


def _fold_notes(tree: TreeData, folded: FoldedTree, voice: Voice) -> Coded[str]:
    """How many leaves each node hides, and the id that opens it."""

    def note(at: int) -> str:
        kind, node = folded.kind[at], folded.nodes[at]
        if kind == NodeKind.CUT_OFF:
            return voice.say("cut off")
        leaves = voice.counted(int(folded.n_leaves[at]), "{} leaf", "{} leaves")
        opened_at = tree.ids[tree.shape.parent[node] if kind == NodeKind.REST else node]
        return (
            voice.say("{} agree #{}", leaves, opened_at)
            if kind == NodeKind.MERGED
            else f"+{leaves} #{opened_at}"
        )

    hiding = folded.where(NodeKind.FOLDED, NodeKind.MERGED, NodeKind.REST, NodeKind.CUT_OFF)
    return Coded.filled("", len(folded.nodes)).put(hiding, Coded.of(map(note, hiding.tolist())))
