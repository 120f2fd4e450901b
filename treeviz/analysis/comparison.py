"""Where two trees differ, found by walking both down from their roots."""

from collections.abc import Hashable
from enum import IntEnum

import numpy as np

from treeviz.model.predicates import NoneOf, OneOf, Test
from treeviz.model.predictions import labelled
from treeviz.model.splits import edge_predicates
from treeviz.model.tree import TreeData
from treeviz.util.cells import loose_key
from treeviz.util.names import name_key


class Change(IntEnum):
    NONE = 0
    PRUNED = 1  # the first tree has it, and the second does not
    ADDED = 2
    CHANGED = 3


class Changes:
    """For each node of one of the two trees."""

    def __init__(self, tree: TreeData) -> None:
        self.tree = tree
        self.nodes, self.edges = np.zeros((2, tree.n_nodes), np.intp)
        self.starts = np.zeros(tree.n_nodes, bool)  # a difference begins at the node

    def mark(self, node: int, change: Change, with_subtree: bool = True) -> None:
        below = slice(node + 1, self.tree.shape.end[node] if with_subtree else node + 1)
        self.nodes[node] = self.nodes[below] = self.edges[below] = change
        self.starts[node] = True

    def count(self, change: Change) -> int:
        return int((self.starts & (self.nodes == change)).sum())


def changes_between(first: TreeData, second: TreeData) -> tuple[Changes, Changes]:
    before, after = Changes(first), Changes(second)
    (old_tests, old_answers), (new_tests, new_answers) = map(_contents, (first, second))
    pending = [(0, 0)]
    for old, new in pending:
        was_leaf, is_leaf = first.shape.is_leaf[old], second.shape.is_leaf[new]
        if was_leaf and not is_leaf:
            after.mark(new, Change.ADDED)
        elif is_leaf and not was_leaf:
            before.mark(old, Change.PRUNED)
            after.mark(new, Change.PRUNED)
        elif old_answers[old] != new_answers[new]:
            before.mark(old, Change.CHANGED)
            after.mark(new, Change.CHANGED)
        elif not is_leaf:
            olds = {old_tests[child]: child for child in first.shape.children(old)}
            news = {new_tests[child]: child for child in second.shape.children(new)}
            pending += [(olds.pop(test), news.pop(test)) for test in list(olds) if test in news]
            if olds and len(olds) == len(news):  # the same branches, with other tests
                pending += zip(olds.values(), news.values())
                for changes, split, children in ((before, old, olds), (after, new, news)):
                    changes.mark(split, Change.CHANGED, with_subtree=False)
                    changes.edges[list(children.values())] = Change.CHANGED
                continue
            for changes, children, change in (
                (before, olds, Change.PRUNED),
                (after, news, Change.ADDED),
            ):
                for child in children.values():
                    changes.mark(child, change)
                    changes.edges[child] = change
    return before, after


def _contents(tree: TreeData) -> tuple[list[Hashable], list[Hashable]]:
    """For each node, the test on its edge, and its feature or its prediction."""
    nodes = np.arange(tree.n_nodes)
    tests = [_comparable(predicate.test) for predicate in edge_predicates(tree, nodes[1:])]
    outcomes = tree.outcomes
    values = outcomes.values if outcomes.is_class else outcomes.values.astype(np.float32)
    answers = labelled(values, outcomes.labels).reshape(tree.n_nodes, -1).tolist()
    names = [name_key(feature.name) for feature in tree.features]
    return [None, *tests], [
        tuple(map(loose_key, answer)) if feature < 0 else names[feature]
        for answer, feature in zip(answers, tree.feature.tolist())
    ]


def _comparable(test: Test) -> Hashable:
    if isinstance(test, OneOf | NoneOf):
        return isinstance(test, OneOf), frozenset(map(loose_key, test.values))
    return test
