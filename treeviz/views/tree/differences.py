"""The words and emphasis for where a tree differs from the one beside it."""

import numpy as np

from treeviz.analysis.comparison import Change, Changes
from treeviz.analysis.folding import FoldedTree, NodeKind
from treeviz.util.columns import Array, Coded
from treeviz.views.tree.styles import Emphasis
from treeviz.wording.voice import Voice


def change_names(voice: Voice) -> dict[Change, str]:
    say = voice.say
    return {
        Change.PRUNED: say("pruned"),
        Change.ADDED: say("added"),
        Change.CHANGED: say("changed"),
    }


def with_changes(
    changes: Changes, folded: FoldedTree, notes: Coded[str], emphasis: Array, voice: Voice
) -> tuple[Coded[str], Array, Array]:
    """Each node's note and emphasis, and that of its edge. A row's path keeps its own."""
    nodes, names = folded.nodes, change_names(voice)
    at = np.flatnonzero(changes.starts[nodes] & (folded.kind != NodeKind.REST))
    words = dict(zip(at.tolist(), map(names.__getitem__, changes.nodes[nodes[at]])))
    hidden = changes.tree.shape.subtree_sums(changes.starts)
    for at in folded.where(NodeKind.FOLDED, NodeKind.MERGED).tolist():
        if hidden[nodes[at]] and at not in words:
            words[at] = voice.say("differs below")
    texts = Coded.of(", ".join(filter(None, (notes[at], word))) for at, word in words.items())
    own, of_edges = (
        np.where(
            (kinds > 0) & (emphasis != Emphasis.ON_PATH),
            kinds - Change.PRUNED + Emphasis.PRUNED,
            emphasis,
        )
        for kinds in (changes.nodes[nodes], changes.edges[nodes])
    )
    return notes.put(list(words), texts), own, of_edges
