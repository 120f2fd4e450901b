"""The caller's `label` function, told of each node."""

from collections.abc import Callable
from typing import Any

import numpy as np

from treeviz.analysis.folding import NodeKind
from treeviz.model.predictions import predictions_at
from treeviz.util.columns import Array, Coded
from treeviz.util.text import clean
from treeviz.views.options import NodeInfo
from treeviz.wording.details import DetailWording


def own_labels(
    label: Callable[[NodeInfo], str | None],
    wording: DetailWording,
    heading: Coded[str],
    detail: Coded[str],
) -> dict[int, str]:
    """What replaces a heading and its detail, by the node's position among those shown."""
    figures, folded = wording.figures, wording.folded
    tree, nodes = figures.tree, folded.nodes

    def listed(column: Array | None) -> list[Any]:
        return [None] * len(nodes) if column is None else column.astype(float).tolist()

    predictions, supports = predictions_at(tree, nodes).tolist(), listed(figures.counts(nodes))
    by_class = listed(figures.class_counts(nodes))
    impurities = listed(figures.impurity(nodes, figures.criterion))
    branches, found = tree.branches, {}
    stated = branches.threshold if branches.short_threshold is None else branches.short_threshold
    for at in np.flatnonzero(folded.kind != NodeKind.REST).tolist():
        node, is_leaf = nodes[at], bool(folded.kind[at] == NodeKind.LEAF)
        info = NodeInfo(
            id=int(tree.ids[node]),
            depth=int(tree.shape.depth[node]),
            is_leaf=is_leaf,
            feature=None if tree.shape.is_leaf[node] else tree.features[tree.feature[node]].name,
            prediction=predictions[at] if is_leaf else None,
            support=supports[at],
            text="\n".join(filter(None, (heading[at], detail[at]))),
            class_counts=by_class[at] and dict(zip(figures.facts.class_labels, by_class[at])),
            threshold=None
            if tree.shape.is_leaf[node] or not branches.compares[node + 1]
            else float(stated[node + 1]),
            impurity=impurities[at],
        )
        if (text := label(info)) is not None:
            found[at] = clean(text)
    return found
