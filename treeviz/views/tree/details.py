"""What a reader can ask of a node beyond its box: tooltips, and the rule that leads to it."""

from dataclasses import dataclass

import numpy as np

from treeviz.util.columns import Array, Coded, objects
from treeviz.util.text import clean, isolated
from treeviz.views.tree.diagram import REST, Diagram
from treeviz.views.tree.presenter import Presenter
from treeviz.wording.clauses import path_clauses, walk
from treeviz.wording.nodes import feature_texts
from treeviz.wording.numbers import percents
from treeviz.wording.outcomes import support_texts

_CLASSES_TOLD = 4


@dataclass(frozen=True, eq=False)
class RuleParts:
    """A node's rule is `start`, then the last `clause` for each `feature` on the way to it."""

    start: list[str]
    feature: Array
    clause: Coded[str]


def count_texts(presenter: Presenter, diagram: Diagram) -> Array:
    """Such as `n=54: versicolor 91%, virginica 9%`."""
    tree, data, nodes = presenter.tree, presenter.data, diagram.nodes
    if data:
        amounts, shares = (
            data.count_texts(nodes, np.ones(len(nodes), bool)),
            data.class_counts(nodes),
        )
    else:
        amounts = support_texts(tree, nodes).map(lambda text: text.partition(",")[0])
        shares = None if tree.outcomes.shares is None else tree.outcomes.shares[nodes]
    texts = amounts.array()
    if shares is not None:
        shares = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
        names, numbers = (
            objects(list(map(clean, presenter.labels))),
            objects([f" {p}%" for p in range(101)]),
        )
        for rank, best in enumerate(
            np.argsort(-shares, axis=1, kind="stable")[:, :_CLASSES_TOLD].T
        ):
            share = shares[np.arange(len(nodes)), best]
            at = np.flatnonzero(share > 0)
            texts[at] += ((", " if rank else ": ") + names)[best[at]] + numbers[percents(share[at])]
    texts[diagram.kind == REST] = ""
    return texts


def tooltips(presenter: Presenter, diagram: Diagram) -> list[str]:
    tree = presenter.tree
    tests = feature_texts(tree, tree.shape.parent[diagram.nodes]).map(isolated).tolist()
    edges = diagram.edge.map(lambda text: text.replace("\n", " ")).tolist()
    return [
        (f"#{node_id}: {test} {edge}" if edge else f"#{node_id}") + (counts and "\n" + counts)
        for node_id, test, edge, counts in zip(
            diagram.ids.tolist(), tests, edges, count_texts(presenter, diagram)
        )
    ]


def rule_parts(presenter: Presenter, diagram: Diagram) -> RuleParts:
    tree, root = presenter.tree, int(diagram.nodes[0])
    above = tree.shape.path(root)[:-1]
    steps = walk(tree, np.concatenate([above, diagram.nodes]))
    clauses = objects([held[position].text if node else "" for node, position, held in steps])[
        len(above) :
    ]
    clauses[(diagram.kind == REST) | (diagram.nodes == root)] = ""
    return RuleParts(
        path_clauses(tree, root), tree.feature[tree.shape.parent[diagram.nodes]], Coded.of(clauses)
    )
