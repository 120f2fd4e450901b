"""One walk that turns any dialect's nodes into a Tree."""

from collections.abc import Collection, Mapping
from typing import Any

from treeviz.model.branches import Branch
from treeviz.model.builder import TreeBuilder
from treeviz.model.tree import TreeData
from treeviz.readers.handmade.dialects import parser_for
from treeviz.readers.handmade.finishing import with_counts, with_formulas, with_sides
from treeviz.readers.handmade.keys import Malformed, single_value
from treeviz.readers.handmade.nodes import Dialect, Leaf, Parser, Sides, Split
from treeviz.readers.handmade.records import SideOptions
from treeviz.util.errors import OptionError, SourceError, quoted
from treeviz.util.limits import MAX_DEPTH, MAX_NODES, check_size

_MOST_NOTES = 50  # names; each takes a column as long as the tree
NO_SIDES_TO_SWAP = "swap_sides applies only to spInd and index trees; for others, give left"
NO_SIDES_TO_SAY = "left applies only to hand-made trees with two sides, such as 'left' and 'right'"
_TWO_SIDED = Dialect.SP_IND, Dialect.INDEX_VALUE


def read_leaf(label: object) -> TreeData:
    if isinstance(label, Mapping):
        raise SourceError("a leaf must be a single value; use treeviz.load for a dict")
    return _Walk(Leaf).tree(label)


def read_handmade(root: Any, options: SideOptions) -> TreeData:
    walk = _Walk(parser_for(root, options))
    tree = walk.tree(root)
    if options.swapped and walk.dialects.keys().isdisjoint(_TWO_SIDED):
        raise OptionError(NO_SIDES_TO_SWAP)
    if options.left and walk.dialects.keys().isdisjoint((*_TWO_SIDED, Dialect.TWO_SIDES)):
        raise OptionError(NO_SIDES_TO_SAY)
    return tree


class _Walk:
    def __init__(self, parse: Parser) -> None:
        self.parse, self.builder = parse, TreeBuilder("", hand_made=True)
        self.dialects: dict[Dialect, None] = {}
        self.labels: list[Any] = []
        self.leaves: dict[int, Leaf] = {}  # those that have more than a label
        self.sides: dict[int, Sides] = {}  # of the splits that do not simply say them
        self.note_names: set[str] = set()

    def tree(self, root: Any) -> TreeData:
        self._add_all(root)
        named = [d for d in self.dialects if d is not Dialect.ID3] or self.dialects
        names = " and ".join(dialect.value for dialect in named) or "lone leaf"
        self.builder.source = f"a hand-made tree ({names})"
        self.builder.regression = _are_amounts(self.labels, self.dialects)
        tree = self.builder.build()
        if self.leaves:
            tree = with_formulas(with_counts(tree, self.leaves), self.leaves)
        return with_sides(tree, self.sides) if self.sides else tree

    def _add_all(self, root: Any) -> None:
        builder, parse, labels = self.builder, self.parse, self.labels
        path: list[tuple[Any, Any]] = []  # each split above this node, with the key into it
        seen: dict[int, object] | None = {}
        stack = [(root, -1, Branch(), None, 0)]
        while stack:
            node, parent, branch, key, depth = stack.pop()
            if type(node) is str:
                builder.leaf(node, parent, branch)
                labels.append(node)
                continue
            del path[depth:]
            try:
                parsed = parse(node)
                if isinstance(parsed, Leaf):
                    self._add_leaf(parsed, parent, branch)
                    continue
            except Malformed as problem:
                raise SourceError(f"{_where(path, key)}: {problem}") from None
            if seen is not None and id(node) in seen:
                _check_shared(root, parse)
                seen = None
            elif seen is not None:
                seen[id(node)] = node  # held, so that its id is not given to another
            split = self._add_split(parsed, parent, branch)
            path.append((parsed.feature, key))
            children = zip(parsed.children, parsed.branches, parsed.keys)
            for child, branch, key in children:
                if type(child) is not str:
                    waiting = [(child, branch, key), *children]
                    stack += [(c, split, b, k, depth + 1) for c, b, k in reversed(waiting)]
                    break
                builder.leaf(child, split, branch)  # at once, so that a wide split stacks nothing
                labels.append(child)
            if depth >= MAX_DEPTH or split + len(stack) >= MAX_NODES:
                check_size(split + 1 + len(stack), depth + 1)

    def _add_split(self, split: Split, parent: int, branch: Branch) -> int:
        node = self.builder.split(split.feature, parent, branch)
        self.dialects[split.dialect] = None
        if split.sides is not Sides.SAID:
            self.sides[node] = split.sides
        if split.notes:
            self._add_notes(node, split.notes)
        return node

    def _add_leaf(self, leaf: Leaf, parent: int, branch: Branch) -> None:
        self.labels.append(single_value(leaf.label, "a leaf"))
        node = self.builder.leaf(self.labels[-1], parent, branch)
        if leaf.counts or leaf.weights or leaf.total is not None:
            self.leaves[node] = leaf
        if leaf.notes:
            self._add_notes(node, leaf.notes)

    def _add_notes(self, node: int, notes: Mapping[str, Any]) -> None:
        for name, value in notes.items():
            if name in self.note_names or len(self.note_names) < _MOST_NOTES:
                self.note_names.add(name)
                self.builder.note(node, name, value)


def _where(path: list[tuple[Any, Any]], key: Any) -> str:
    keys = [*(entered_by for _, entered_by in path[1:]), key]
    steps = [f"{quoted(feature)} = {quoted(key)}" for (feature, _), key in zip(path, keys)]
    if len(steps) > 12:
        steps[6:-6] = [f"({len(steps) - 12:,} more)"]
    return "at " + (" > ".join(steps) or "the root")


def _are_amounts(labels: list[Any], dialects: Collection[Dialect]) -> bool:
    """Whole numbers are class labels, except as floats in the dialect of regression trees."""
    if not all(type(label) in (int, float) for label in labels):
        return False
    if Dialect.SP_IND in dialects:
        return any(type(label) is float for label in labels)
    return any(label % 1 > 0 for label in labels)


def _check_shared(root: Any, parse: Parser) -> None:
    """Count nodes without expanding shared dicts, which can hide a loop or billions of nodes."""
    sizes: dict[int, int] = {}
    opened: dict[int, Split] = {}
    stack = [(root, False)]
    while stack:
        node, finished = stack.pop()
        if finished:
            children = opened[id(node)].children
            sizes[id(node)] = 1 + sum(sizes.get(id(child), 1) for child in children)
            check_size(sizes[id(node)])
        elif type(node) is not str and id(node) not in sizes:
            if id(node) in opened:
                feature = quoted(opened[id(node)].feature)
                raise SourceError(f"the split on {feature} contains itself, so it is no tree")
            try:
                parsed = parse(node)
            except Malformed:
                continue  # the walk reports it, with its path
            if isinstance(parsed, Split):
                opened[id(node)] = parsed
                stack += [(node, True), *((child, False) for child in parsed.children)]
