"""One walk that turns any dialect's nodes into a Tree."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from treeviz.model.branches import Branch
from treeviz.model.builder import TreeBuilder
from treeviz.model.tree import TreeData
from treeviz.readers.handmade.dialects import Dialect, Leaf, Parser, Split, parser_for
from treeviz.readers.handmade.keys import Malformed, single_value
from treeviz.util.errors import SourceError, quoted
from treeviz.util.limits import MAX_DEPTH, MAX_NODES, check_size

_D3_REFUSAL = "a d3 tree does not say which child is which side; export the model itself"


def read_leaf(label: object) -> TreeData:
    if isinstance(label, Mapping):
        raise SourceError("a leaf must be a single value; use treeviz.load for a dict")
    return read_handmade(label)


def read_handmade(root: Any, swap_sides: bool = False) -> TreeData:
    parse, builder = parser_for(root, swap_sides), TreeBuilder("", hand_made=True)
    dialects: dict[Dialect, None] = {}
    labels: list[Any] = []
    path: list[tuple[Any, Any]] = []  # each split above this node, with the key that led into it
    seen: dict[int, object] | None = {}

    def add_leaf(label: Any, parent: int, branch: Branch) -> None:
        builder.leaf(label, parent, branch)
        labels.append(label)

    stack = [(root, -1, Branch(), None, 0)]
    while stack:
        node, parent, branch, key, depth = stack.pop()
        if type(node) is str:
            add_leaf(node, parent, branch)
            continue
        del path[depth:]
        try:
            parsed = parse(node) if isinstance(node, Mapping) else Leaf(node)
            if isinstance(parsed, Leaf):
                add_leaf(single_value(parsed.label, "a leaf"), parent, branch)
                continue
        except Malformed as problem:
            raise SourceError(f"{_where(path, key)}: {problem}") from None
        if seen is not None and id(node) in seen:
            _check_shared(root, parse)
            seen = None
        elif seen is not None:
            seen[id(node)] = node  # held, so that its id is not given to another
        split = builder.split(parsed.feature, parent, branch)
        path.append((parsed.feature, key))
        dialects[parsed.dialect] = None
        children = zip(parsed.children, parsed.branches, parsed.keys)
        for child, branch, key in children:
            if type(child) is not str:
                waiting = [(child, branch, key), *children]
                stack += [(c, split, b, k, depth + 1) for c, b, k in reversed(waiting)]
                break
            add_leaf(child, split, branch)  # at once, so that a wide split stacks nothing
        if depth >= MAX_DEPTH or split + len(stack) >= MAX_NODES:
            check_size(split + 1 + len(stack), depth + 1)
    if len(dialects) > 1:
        dialects.pop(Dialect.ID3, None)
    names = " and ".join(dialect.value for dialect in dialects) or "lone leaf"
    builder.source, builder.regression = (
        f"a hand-made tree ({names})",
        _are_amounts(labels, dialects),
    )
    tree = builder.build()
    if Dialect.D3 in dialects:
        return replace(tree, features=tuple(replace(f, refusal=_D3_REFUSAL) for f in tree.features))
    return tree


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
        elif isinstance(node, Mapping) and id(node) not in sizes:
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
