"""One walk that turns any dialect's nodes into a Tree."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from treeviz.model.parts import Branches, Feature, Inputs, Origin, Outcomes
from treeviz.model.shape import Shape
from treeviz.model.tree import Tree
from treeviz.readers.handmade.dialects import (
    Leaf,
    Malformed,
    Parser,
    Split,
    Test,
    parser_for,
    plain,
)
from treeviz.util.collector import without_collector
from treeviz.util.columns import Coded
from treeviz.util.errors import SourceError, quoted
from treeviz.util.limits import MAX_DEPTH, MAX_NODES, check_size

_D3_REFUSAL = "a d3 tree does not say which child is which side; export the model itself"
_MAX_COLUMN = 1_000_000


def read_leaf(label: object) -> Tree:
    if isinstance(label, Mapping):
        raise SourceError("a leaf must be a single value; use treeviz.load for a dict")
    return read_handmade(label)


@without_collector()
def read_handmade(root: Any, swap_sides: bool = False) -> Tree:
    parse = parser_for(root, swap_sides)
    parents: list[int] = []
    tests: list[Test] = []
    names: list[Any] = []  # each node's feature, or its label
    keys: list[Any] = []
    dialects: dict[str, None] = {}
    seen: dict[int, object] | None = {}
    stack = [(root, -1, Test(), None, 0)]
    while stack:
        node, parent, test, key, depth = stack.pop()
        index = len(parents)
        parents.append(parent)
        tests.append(test)
        keys.append(key)
        if type(node) is str:
            names.append(node)
            continue
        try:
            parsed = parse(node) if isinstance(node, Mapping) else Leaf(node)
            if isinstance(parsed, Leaf):
                names.append(plain(parsed.label, "a leaf"))
                continue
            if seen is not None and id(node) in seen:
                _check_shared(root, parse)
                seen = None
            elif seen is not None:
                seen[id(node)] = node  # held, so that its id is not given to another
        except Malformed as problem:
            raise SourceError(f"{_path(index, parents, names, keys)}: {problem}") from None
        names.append(parsed.feature)
        dialects[parsed.dialect] = None
        branches = zip(parsed.children[::-1], parsed.tests[::-1], parsed.keys[::-1])
        stack += [(child, index, test, key, depth + 1) for child, test, key in branches]
        if depth >= MAX_DEPTH or index + len(stack) >= MAX_NODES:
            check_size(index + 1 + len(stack), depth + 1)
    if len(dialects) > 1:
        dialects.pop("ID3", None)
    return _assemble(parents, Coded.of(tests), names, " and ".join(dialects) or "lone leaf")


def _path(node: int, parents: list[int], names: list[Any], keys: list[Any]) -> str:
    steps = []
    while node > 0:
        steps.append(f"{quoted(names[parents[node]])} = {quoted(keys[node])}")
        node = parents[node]
    if len(steps) > 12:
        steps[6:-6] = [f"({len(steps) - 12:,} more)"]
    return "at " + (" > ".join(reversed(steps)) or "the root")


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


def _assemble(parents: list[int], tests: Coded[Test], names: list[Any], dialect: str) -> Tree:
    shape = Shape(np.array(parents, np.intp))
    splits, leaves = np.flatnonzero(~shape.is_leaf), np.flatnonzero(shape.is_leaf)
    tested = Coded.of([names[node] for node in splits.tolist()])
    feature = np.full(shape.n_nodes, -1)
    feature[splits] = tested.codes

    categories: list[dict[tuple[Any, ...], int]] = [{} for _ in tested.values]
    edges = Coded(feature[shape.parent], [*categories, {}]).pair(tests)

    def members(edge: tuple[dict[tuple[Any, ...], int], Test]) -> tuple[int, ...]:
        known, test = edge
        return (known.setdefault(test.category, len(known)),) if test.category else ()

    branches = Branches(
        op=tests.map(lambda test: test.op).array(np.uint8),
        threshold=tests.map(lambda test: test.threshold).array(float),
        members=edges.map(members),
        flags=tests.map(lambda test: test.flags).array(np.uint8),
    )
    inputs, columns = _inputs(list(tested.values))
    refusal = _D3_REFUSAL if dialect == "d3" else ""
    features = tuple(
        Feature(inputs.names[column], column, tuple(value for value, _ in known), refusal=refusal)
        for column, known in zip(columns, categories)
    )
    if "branch key" in dialect:
        features = tuple(map(_without_equals_signs, features))
    outcomes = _outcomes(Coded.of([names[node] for node in leaves.tolist()]), shape)
    origin = Origin(f"a hand-made tree ({dialect})")
    return Tree(
        shape, np.arange(shape.n_nodes), feature, branches, outcomes, features, inputs, origin
    )


def _without_equals_signs(feature: Feature) -> Feature:
    """Beside `<=30`, the key `=M` is a test for M."""
    names = feature.categories
    if not all(isinstance(name, str) and name.startswith("=") for name in names):
        return feature
    return replace(feature, labels=tuple(name[1:].strip() for name in names))


def _inputs(tested: list[Any]) -> tuple[Inputs, list[int]]:
    if not all(isinstance(name, int) and name < _MAX_COLUMN for name in tested):
        named = Inputs(tuple(map(str, tested)), order="unknown", hand_made=True)
        return named, list(range(len(tested)))
    names = Inputs.placeholders(max(tested, default=-1) + 1)
    return Inputs(names, named=False, order="open", hand_made=True), tested


def _outcomes(labels: Coded[Any], shape: Shape) -> Outcomes:
    numeric = all(type(label) in (int, float) for label in labels.values)
    if numeric and any(label % 1 > 0 for label in labels.values):
        values = np.full((shape.n_nodes, 1), np.nan)
        values[shape.is_leaf, 0] = labels.array(float)
        return Outcomes("value", values)
    codes = np.full((shape.n_nodes, 1), -1)
    codes[shape.is_leaf, 0] = labels.codes
    return Outcomes("class", codes, (tuple(labels.values),))
