"""The conditions along a path, merged into one exact clause for each feature."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from treeviz.model.parts import GE, LE, MISSING, NO_OP, OTHER, Feature
from treeviz.util.columns import Array
from treeviz.util.text import isolated, one_line
from treeviz.wording.edges import (
    SIGNS,
    category_name,
    choice,
    exceptions,
    in_ascii,
    presence,
    says_missing,
)
from treeviz.wording.numbers import exact, exact_thresholds

if TYPE_CHECKING:
    from treeviz.model.tree import Tree


class Condition(NamedTuple):
    """What a path asks of one feature. `categories` is None if any but `excluded` will do."""

    feature: str
    low: float = -math.inf
    low_included: bool = False
    high: float = math.inf
    high_included: bool = True
    categories: tuple[int, ...] | None = None
    excluded: tuple[int, ...] = ()
    missing: bool = True  # a missing value satisfies it
    missing_shown: bool = False
    remark: str = ""
    text: str = ""

    def __str__(self) -> str:
        return self.text


def walk(
    tree: Tree, nodes: Array, plain: bool = False, bounds: list[float] | None = None
) -> Iterator[tuple[int, int, dict[int, Condition]]]:
    """Each node, the feature tested just above it, and every condition that leads there.

    `nodes` are in preorder and hold all their ancestors. The dict is reused from step to step.
    `bounds` replaces the exact threshold on each node's edge.
    """
    shape, branches = tree.shape, tree.branches
    bounds = bounds or exact_thresholds(
        branches.op[nodes], branches.threshold[nodes], tree.inputs.precision
    )
    columns = (
        nodes,
        shape.depth[nodes],
        tree.feature[shape.parent[nodes]],
        branches.op[nodes],
        branches.flags[nodes],
        says_missing(tree, nodes),
    )
    listed = not tree.inputs.hand_made and len(branches.members.values) > 1
    blank = [Condition(feature.name) for feature in tree.features]
    held: dict[int, Condition] = {}
    undo: list[tuple[int, Condition | None]] = []
    unclaimed: dict[int, Condition] = {}
    for bound, (node, depth, position, op, flags, shown) in zip(
        bounds, zip(*(c.tolist() for c in columns))
    ):
        while undo and len(undo) >= depth:
            feature, before = undo.pop()
            if before is None:
                del held[feature]
            else:
                held[feature] = before
        if depth:
            undo.append((position, held.get(position)))
            condition = held.get(position, blank[position])
            if op != NO_OP:
                if tree.inputs.hand_made:  # its branches may overlap, and the first one wins
                    split = int(shape.parent[node])
                    condition = unclaimed.get(split, condition)
                    unclaimed[split] = _bounded(condition, op ^ 1, bound)
                condition = _bounded(condition, op, bound)
                if listed:
                    condition = condition._replace(remark=condition.remark + exceptions(tree, node))
            elif flags & (OTHER | MISSING) or branches.members[node]:
                condition = _narrowed(condition, *choice(tree, node))
            missing, shown = (
                condition.missing and bool(flags & MISSING),
                condition.missing_shown or shown,
            )
            text = _text(condition, missing, shown, tree.features[position], plain)
            held[position] = condition._replace(missing=missing, missing_shown=shown, text=text)
        yield node, position, held


def path_clauses(
    tree: Tree, node: int, plain: bool = False, bounds: list[float] | None = None
) -> list[str]:
    *_, (_, _, held) = walk(tree, tree.shape.path(node), plain, bounds)
    return [condition.text for condition in held.values()]


def _bounded(condition: Condition, op: int, bound: float) -> Condition:
    if op % 2 == 0 and (bound, op == LE) < (condition.high, condition.high_included):
        return condition._replace(high=bound, high_included=op == LE)
    if op % 2 == 1 and (bound, op != GE) > (condition.low, not condition.low_included):
        return condition._replace(low=bound, low_included=op == GE)
    return condition


def _narrowed(condition: Condition, codes: tuple[int, ...], negated: bool) -> Condition:
    allowed, excluded = condition.categories, condition.excluded
    if negated:
        excluded = tuple(dict.fromkeys(excluded + codes))
    else:
        allowed = codes if allowed is None else tuple(sorted(set(allowed) & set(codes)))
    if allowed is not None and excluded:
        allowed, excluded = tuple(sorted(set(allowed) - set(excluded))), ()
    return condition._replace(categories=allowed, excluded=excluded)


def _text(condition: Condition, missing: bool, shown: bool, feature: Feature, plain: bool) -> str:
    name, low, high = isolated(one_line(feature.name)), condition.low, condition.high
    if low == math.inf or high == -math.inf or condition.categories == ():
        return f"{name} {presence(False, missing)}".replace(" never", " has no possible value")
    signs = tuple(map(in_ascii, SIGNS)) if plain else SIGNS
    parts = []
    if high < math.inf:
        floor = (
            f"{exact(low)} {signs[2 if condition.low_included else 4]} " if low > -math.inf else ""
        )
        parts.append(f"{floor}{name} {signs[2 if condition.high_included else 4]} {exact(high)}")
    elif low > -math.inf:
        parts.append(f"{name} {signs[5 if condition.low_included else 3]} {exact(low)}")
    for verb, codes in (("is", condition.categories), ("is not", condition.excluded)):
        if codes:
            names = [isolated(one_line(category_name(feature, code))) for code in codes]
            parts.append(
                f"{name} {verb} {names[0]}"
                if len(names) == 1
                else f"{name} {verb} in {{{', '.join(names)}}}"
            )
    if not parts:
        return name if feature.refusal else f"{name} {presence(True, missing)}"
    text = " and ".join(parts) + condition.remark
    if missing and shown:
        return f"({text} or missing)"
    return f"({text})" if condition.remark else text
