"""A tree as a CASE expression."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from treeviz.exports.sql.conditions import ColumnTests
from treeviz.exports.sql.dialects import Dialect
from treeviz.model.splits import any_child, edge_predicates, is_plain_pair
from treeviz.model.tree import TreeData

_INDENT = "  "


class Cases:
    """Each split's tallest branch goes on in the same CASE, as an "else if" would.

    So the nesting grows only with the logarithm of the leaves, however deep the tree is.
    """

    def __init__(self, tree: TreeData, dialect: Dialect) -> None:
        self.tree, self.dialect, shape = tree, dialect, tree.shape
        self.tests = cache(lambda position: ColumnTests(tree, position, dialect))
        edges, splits = np.flatnonzero(shape.parent >= 0), np.flatnonzero(~shape.is_leaf)
        self._predicates = dict(zip(edges.tolist(), edge_predicates(tree, edges)))
        self._features = tree.feature.tolist()
        self._compares = any_child(tree, tree.branches.compares).tolist()
        # Those whose two branches take every number between them.
        lists_values = any_child(tree, tree.branches.member_counts > 0)[splits]
        self._pairs = set(splits[is_plain_pair(tree, splits) & ~lists_values].tolist())
        self._children: list[list[int]] = [[] for _ in range(tree.n_nodes)]
        self._nesting = [0] * tree.n_nodes
        for edge, parent in zip(edges.tolist(), shape.parent[edges].tolist()):
            self._children[parent].append(edge)
        for split in splits[::-1].tolist():
            children = self._children[split]
            # Between equals, the branch for missing values goes last, where it needs no test.
            children.sort(key=lambda at: (self._nesting[at], self._predicates[at].takes_missing))
            nested = [self._nesting[child] + 1 for child in children[-2:-1]]
            self._nesting[split] = max(1, self._nesting[children[-1]], *nested)

    def of(self, root: int, leaf: Callable[[int], str]) -> str:
        """NULL for a row that no branch takes."""
        has_answer = self.tree.has_answer
        return self._case(root, lambda at: leaf(at) if has_answer[at] else "NULL", 0, frozenset())

    def _case(
        self, node: int, leaf: Callable[[int], str], depth: int, checked: frozenset[int]
    ) -> str:
        if not self._children[node]:
            return leaf(node)
        indent = _INDENT * depth
        lines = (
            f"{indent}{_INDENT}{line}\n" for line in self._lines(node, leaf, depth + 1, checked)
        )
        return f"CASE\n{''.join(lines)}{indent}END"

    def _lines(
        self, node: int, leaf: Callable[[int], str], depth: int, checked: frozenset[int]
    ) -> Iterator[str]:
        """`checked` holds the features whose refused values have been dealt with above."""
        while children := self._children[node]:
            feature, (*others, last) = self._features[node], children
            tests = self.tests(feature)
            if self._compares[node] and feature not in checked and tests.refused:
                checked |= {feature}
                yield f"WHEN {tests.refused} THEN NULL"
            if self._compares[node] and self.tree.branches.doubt is not None:
                yield f"WHEN {tests.in_doubt(last)} THEN NULL"
            for child in others:
                below = self._case(child, leaf, depth, checked)
                yield f"WHEN {self._condition(node, child)} THEN {below}"
            if node in self._pairs:
                if not any(self._predicates[child].takes_missing for child in children):
                    yield f"WHEN {tests.number} IS NULL THEN NULL"
            elif self._children[last]:
                yield f"WHEN CASE WHEN {self._condition(node, last)} THEN 1 END IS NULL THEN NULL"
            else:
                yield f"WHEN {self._condition(node, last)} THEN {leaf(last)}"
                return
            node = last
        yield f"ELSE {leaf(node)}"

    def _condition(self, split: int, child: int) -> str:
        tests = self.tests(self._features[split])
        return tests.condition(self._predicates[child], self._compares[split])
