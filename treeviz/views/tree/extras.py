"""What a reader can ask of a node beyond its box. Each answer is made only if it is asked for."""

from itertools import islice
from operator import getitem
from typing import NamedTuple

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.folding import FoldedTree, Folding, NodeKind
from treeviz.util.columns import Array, Coded, objects
from treeviz.util.text import isolated
from treeviz.wording.clauses import shown_clauses
from treeviz.wording.counts import full_counts
from treeviz.wording.details import DetailWording
from treeviz.wording.nodes import feature_texts

_MOST_MERGED = 100


class RuleParts(NamedTuple):
    """A node's rule is `start`, then the last `clause` for each `feature` on the way to it."""

    start: list[str]
    feature: Array
    clause: Coded[str]


class Extras(NamedTuple):
    facts: Facts
    folding: Folding
    folded: FoldedTree
    edge_labels: Coded[str]
    details: DetailWording

    def counts(self) -> list[str]:
        """Each node's support and class shares, in words."""
        details = self.details
        texts = full_counts(details.figures, self.folded.nodes, details.counts(), details.voice)
        texts[self.folded.where(NodeKind.REST)] = ""
        counts: list[str] = texts.tolist()
        return counts

    def tooltips(self) -> list[str]:
        """Each node's id, the test that leads to it, and its counts."""
        tree, nodes = self.facts.tree, self.folded.nodes
        features = feature_texts(tree, tree.shape.parent[nodes]).map(isolated).tolist()
        edges = self.edge_labels.map(lambda text: text.replace("\n", " ")).tolist()
        return [
            (f"#{node_id}: {name} {edge}" if edge else f"#{node_id}") + (counts and "\n" + counts)
            for node_id, name, edge, counts in zip(
                tree.ids[nodes].tolist(), features, edges, self.counts()
            )
        ]

    def rule_parts(self) -> RuleParts:
        tree, shown = self.facts.tree, self.folded.nodes
        above = tree.shape.path(int(shown[0]))[:-1]
        nodes = np.append(above, shown)
        # A long list that grew at each step down would take room by the square of its length.
        is_long = np.array([len(f.categories) > _MOST_MERGED for f in tree.features] + [False])
        subjects = tree.edge_feature[nodes]
        apart = is_long[subjects] & ~tree.branches.compares[nodes] & (tree.depth > _MOST_MERGED)
        subjects = np.where(apart, len(tree.features) + nodes, subjects)
        regions = shown_clauses(self.facts, nodes, self.details.voice, True, subjects[1:])
        features = subjects[len(above) :]
        start = list(next(islice(regions, len(above), None)).values())
        clauses = objects(["", *map(getitem, regions, features[1:].tolist())])
        clauses[self.folded.where(NodeKind.REST)] = ""
        return RuleParts(start, features, Coded.of(clauses))

    def leaves(self) -> Array:
        """How many leaves lie under each node, shown or not."""
        return self.folded.n_leaves

    def hides_leaves(self) -> Array:
        """Whether each node stands for leaves that may not agree with what it shows."""
        return np.isin(self.folded.kind, (NodeKind.FOLDED, NodeKind.REST, NodeKind.CUT_OFF))

    def open_within(self, budget: int) -> Array:
        """Which of the nodes stay open if the tree is folded further, to `budget` nodes."""
        smaller = self.folding.to(budget)
        return np.isin(self.folded.nodes, smaller.nodes[smaller.where(NodeKind.SPLIT)])
