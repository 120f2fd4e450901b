"""What the print-outs share: lines that nest, and the checks that make a whole tree of them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.branches import Branch
from treeviz.model.builder import TreeBuilder
from treeviz.model.combination import Combination
from treeviz.model.sources import Model, Whole
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded
from treeviz.util.errors import SourceError
from treeviz.util.limits import MAX_DEPTH, check_size

_MOST_COLUMNS = 1_000_000


@dataclass(slots=True)
class PrintedNode:
    line: int
    feature: str = ""  # that the edge into it tests
    branch: Branch = field(default_factory=Branch)
    prediction: Any = None  # None at a split
    count: float | None = None
    class_counts: Sequence[float] | None = None
    errors: float = 0.0  # rows of other classes
    is_cut_off: bool = False
    id: int | None = None
    notes: dict[str, float] | None = None
    children: list["PrintedNode"] = field(default_factory=list)


class Outline:
    """One tree, grown a line at a time."""

    def __init__(self, line: int) -> None:
        self.root = PrintedNode(line)
        self._path = [self.root]

    @property
    def last(self) -> PrintedNode:
        return self._path[-1]

    @property
    def depth(self) -> int:
        """Of the last node."""
        return len(self._path) - 1

    def add(self, depth: int, node: PrintedNode) -> PrintedNode:
        """Under the last node that is one level higher."""
        if not 0 < depth <= len(self._path):
            raise damaged("the line above it is missing", node.line)
        if depth > MAX_DEPTH:
            check_size(0, depth)
        del self._path[depth:]
        self.last.children.append(node)
        self._path.append(node)
        return node

    def end(self, depth: int, line: int) -> PrintedNode:
        """The last node, for a line that says what it predicts."""
        if depth != self.depth or self.last.prediction is not None or self.last.is_cut_off:
            raise damaged("the line above it is missing", line)
        return self.last


class Built(NamedTuple):
    tree: TreeData
    nodes: list[PrintedNode]  # in the tree's order


def damaged(problem: str, line: int | None = None) -> SourceError:
    where = "" if line is None else f"line {line}: "
    return SourceError(f"{where}the print-out is damaged or cut short ({problem}); copy it again")


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Those that hold something, without colours or the marks of knitr and reprex."""
    plain = re.sub(r"\x1b\[[\d;]*m", "", text).replace("\xa0", " ")
    for number, line in enumerate(re.split(r"\r\n?|\n", plain), 1):
        line = line.strip()
        if line := line[2:].lstrip() if line.startswith(("##", "#>")) else line:
            yield number, line


def features_named(names: Sequence[str], placeholder: str) -> list[Any]:
    """Column numbers, if every name is a placeholder such as `x[3]`, and else the names."""
    distinct = Coded.of(names)
    found = [re.fullmatch(placeholder, name) for name in distinct.values]
    columns = [int(each[each.lastindex or 0][:9]) for each in found if each]
    if len(columns) < len(found) or max(columns, default=0) >= _MOST_COLUMNS:
        return list(names)
    return Coded(distinct.codes, columns).tolist()


def as_labels(texts: Sequence[Any]) -> list[Any]:
    """Whole numbers or truth values, if all of them are printed as such."""
    distinct = Coded.of(texts)
    if all(re.fullmatch(r"(0|-?[1-9]\d{0,17})(\.0)?", str(text)) for text in distinct.values):
        return distinct.map(lambda text: int(str(text).removesuffix(".0"))).tolist()
    if set(distinct.values) <= {"True", "False"}:
        return distinct.map("True".__eq__).tolist()
    return list(texts)


def preorder(roots: Iterable[PrintedNode]) -> Iterator[tuple[PrintedNode, int]]:
    """Each node, with the position of its parent."""
    stack, position = [(root, -1) for root in roots][::-1], 0
    while stack:
        yield (entry := stack.pop())
        stack += [(child, position) for child in reversed(entry[0].children)]
        position += 1


def assemble(roots: Sequence[PrintedNode], builder: TreeBuilder, placeholder: str = "") -> Built:
    """One tree, or a forest. `placeholder` matches the names that stand for column numbers."""
    entries = list(preorder(roots))
    nodes = [node for node, _ in entries]
    for node in nodes:
        _check_whole(node)
    names = [node.children[0].feature for node in nodes if node.children]
    features = iter(features_named(names, placeholder) if placeholder else names)
    for node, parent in entries:
        if node.children:
            at = builder.split(next(features), parent, node.branch)
        elif node.is_cut_off:
            at = builder.cut_off(parent, node.branch)
        else:
            at = builder.leaf(node.prediction, parent, node.branch, node.count, node.class_counts)
        for name, value in node.notes.items() if node.notes else ():
            builder.note(at, name, value)
    tree = builder.build(len(roots))
    ids = np.arange(tree.n_nodes) - tree.shape.roots[tree.shape.tree_number]
    if nodes[0].id is not None:
        ids = np.array([node.id for node in nodes])
    return Built(replace(tree, ids=ids), nodes)


def _check_whole(node: PrintedNode) -> None:
    children = node.children
    if not children:
        if node.prediction is None and not node.is_cut_off:
            raise damaged("nothing follows this test", node.line)
        return
    if node.prediction is not None or node.is_cut_off:
        raise damaged("a leaf has lines under it", children[0].line)
    if len(children) < 2:
        raise damaged("this test's other branch is missing", children[0].line)
    first = children[0].branch
    for child in children[1:]:
        comparison, threshold, values, *_ = child.branch
        is_opposite = (comparison, threshold) == (first.comparison.opposite, first.threshold)
        fits = is_opposite and len(children) == 2 if first.comparison else not comparison
        if child.feature != children[0].feature or not fits or (values and values == first.values):
            raise damaged("this test does not go with the one beside it", child.line)


def separate_trees(trees: Sequence[TreeData]) -> Model:
    """Several print-outs in one file, which need not make one model."""
    if len(trees) == 1:
        return Model(1, trees.__getitem__)

    def tree(index: int) -> TreeData:
        found = trees[index]
        return replace(found, origin=replace(found.origin, index=index, count=len(trees)))

    refusal = "the file holds several print-outs; choose one with index"
    return Model(len(trees), tree, lambda: Whole(None, Combination(refusal=refusal)))


def class_order(values: Array, given: list[Any]) -> list[Any]:
    """The label of each column of `values`, from the one `given` for each node's largest.

    A class that leads at no node is never named, so it gets a number.
    """
    leads = values == values.max(axis=1, keepdims=True)
    labels: dict[int, Any] = {}
    for at in np.argsort(leads.sum(axis=1), kind="stable").tolist():
        unnamed = [own for own in np.flatnonzero(leads[at]).tolist() if own not in labels]
        if given[at] not in labels.values():
            if not unnamed:
                raise damaged("two classes have one place among the values")
            labels[unnamed[0]] = given[at]
    are_positions = all(at == label for at, label in labels.items())
    others = (at if are_positions else f"class {at}" for at in range(values.shape[1]))
    return [labels.get(at, other) for at, other in enumerate(others)]
