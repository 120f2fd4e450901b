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

    at = folded.where(NodeKind.FOLDED)
    if len(at) and (tree.outcomes.support is None or tree.outcomes.kind is OutcomeKind.LEAF_ID):
        heading = heading.put(at, heading.take(at).map(lambda name: f"{name} {voice.ellipsis}"))
    elif len(at):
        typical = typical_values(tree, nodes[at])
        lead = "" if tree.outcomes.is_class else f"{voice.about} "
        heading = heading.put(
            at, prediction_texts(tree, nodes[at], typical, voice).map(lead.__add__)
        )
        values[at] = typical[:, 0]

    at = folded.where(NodeKind.REST)
    heading = heading.put(at, Coded.filled(voice.ellipsis, len(at)))
    return NodeWords(heading, _fold_notes(tree, folded, voice), values)


def _fold_notes(tree: TreeData, folded: FoldedTree, voice: Voice) -> Coded[str]:
    """How many leaves each node hides, and the id that opens it."""

    def note(at: int) -> str:
        kind, node = folded.kind[at], folded.nodes[at]
        leaves = voice.counted(int(folded.n_leaves[at]), "{} leaf", "{} leaves")
        opened_at = tree.ids[tree.shape.parent[node] if kind == NodeKind.REST else node]
        return (
            voice.say("{} agree #{}", leaves, opened_at)
            if kind == NodeKind.MERGED
            else f"+{leaves} #{opened_at}"
        )

    hiding = folded.where(NodeKind.FOLDED, NodeKind.MERGED, NodeKind.REST)
    return Coded.filled("", len(folded.nodes)).put(hiding, Coded.of(map(note, hiding.tolist())))
