"""The words on each edge."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from treeviz.model.parts import LEARNED, MISSING, NO_OP, OTHER, Feature
from treeviz.util.columns import Array, Coded, objects
from treeviz.util.text import visible
from treeviz.wording.numbers import shown_thresholds

if TYPE_CHECKING:
    from treeviz.model.tree import Tree

SIGNS = ("", "", "≤", ">", "<", "≥")
_PLAIN_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "…": "...", "≈": "~", "→": "->"})
_LISTED = 6


class Choice(NamedTuple):
    """An edge's categories: these, or all but these."""

    codes: tuple[int, ...]
    negated: bool


def in_ascii(words: str) -> str:
    """For our own words; never for the user's."""
    return words.translate(_PLAIN_SIGNS)


def category_name(feature: Feature, code: int) -> str:
    return visible(feature.shown_categories[code])


def joined(names: Sequence[str]) -> str:
    return " or ".join([", ".join(names[:-1]), names[-1]]) if len(names) > 1 else "".join(names)


def choice(tree: Tree, edge: int) -> Choice:
    """The shortest exact account of which categories take the edge."""
    shape, branches = tree.shape, tree.branches
    split, own = int(shape.parent[edge]), branches.members[edge]
    takes_other = branches.flags[edge] & OTHER
    if tree.inputs.hand_made and not takes_other:
        return Choice(own, False)
    siblings = [child for child in shape.children(split) if child != edge]
    theirs = tuple(code for child in siblings for code in branches.members[child])
    if (
        tree.features[tree.feature[split]].closed
        or not (branches.flags[[edge, *siblings]] & OTHER).any()
    ):
        return Choice(theirs, True) if len(own) > max(len(theirs), 1) else Choice(own, False)
    return Choice(theirs, True) if takes_other else Choice(own, False)


def says_missing(tree: Tree, edges: Array) -> Array:
    """Whether each edge is marked as the one that missing values take."""
    flags = tree.branches.flags[edges]
    has_markers = np.array([bool(feature.missing_values) for feature in tree.features] + [False])
    marked = (flags & LEARNED > 0) | has_markers[tree.feature[tree.shape.parent[edges]]]
    shown: Array = (flags & MISSING > 0) & marked
    return shown


def edge_texts(
    tree: Tree, edges: Array, missing: Array, nearest: Array | None = None, plain: bool = False
) -> Coded[str]:
    """`missing` marks edges that say so; `nearest` is as `shown_thresholds` takes it."""
    branches = tree.branches
    op = branches.op[edges]
    texts = Coded.filled("", len(edges))
    at = np.flatnonzero(op != NO_OP)
    if len(at):
        signs = objects([f"{in_ascii(sign) if plain else sign} " for sign in SIGNS])
        numbers = shown_thresholds(tree, edges[at], None if nearest is None else nearest[at])
        words = signs[op[at]] + numbers.array()
        words[missing[at]] += " or missing"
        for i in np.flatnonzero(np.isinf(branches.threshold[edges[at]])).tolist():
            every_number = (branches.threshold[edges[at[i]]] > 0) == (op[at[i]] % 2 == 0)
            words[i] = presence(every_number, bool(branches.flags[edges[at[i]]] & MISSING))
        if not tree.inputs.hand_made and len(branches.members.values) > 1:
            for i, edge in enumerate(edges[at].tolist()):
                words[i] += exceptions(tree, edge)
        texts = texts.put(at, Coded(np.arange(len(at)), words.tolist()))
    at = np.flatnonzero(op == NO_OP)
    if tree.inputs.hand_made and len(at):
        # Nearly every edge of an ID3 tree is just its value.
        splits = tree.shape.parent[edges[at]]
        special = np.zeros(tree.n_nodes, bool)
        special[tree.shape.parent[branches.flags & OTHER > 0]] = True
        simple = ~(special[splits] & (tree.shape.n_children[splits] == 2)) & (
            branches.flags[edges[at]] == 0
        )
        tests = Coded(tree.feature[splits[simple]], tree.features).pair(
            branches.members.take(edges[at[simple]])
        )
        texts = texts.put(
            at[simple], tests.map(lambda t: category_name(t[0], t[1][0]) if t[1] else "")
        )
        at = at[~simple]
    if len(at):
        texts = texts.put(at, Coded.of(_categories(tree, int(edges[i]), missing[i]) for i in at))
    return texts


def presence(takes_numbers: bool, takes_missing: bool) -> str:
    if takes_numbers:
        return "is anything" if takes_missing else "is present"
    return "is missing" if takes_missing else "never"


def exceptions(tree: Tree, edge: int) -> str:
    """Numbers that a split lists by value, because they go against its threshold."""
    split = int(tree.shape.parent[edge])
    feature, bound = tree.features[tree.feature[split]], tree.branches.threshold[edge]
    words = ""
    for child in tree.shape.children(split):
        for code in tree.branches.members[child]:
            value = feature.categories[code]
            within = (value <= bound) == (tree.branches.op[edge] % 2 == 0)
            if within != (child == edge):
                words += f" {'except' if within else 'or'} {value:g}"
    return words


def _categories(tree: Tree, edge: int, missing: bool) -> str:
    split = int(tree.shape.parent[edge])
    feature, own = tree.features[tree.feature[split]], tree.branches.members[edge]
    codes, negated = choice(tree, edge)
    extra = ["missing"] * bool(missing)
    if negated and tree.shape.n_children[split] > 2:
        return "otherwise"
    if negated and len(codes) > max(len(own), 2) and own:
        codes, negated, extra = own, False, ["unseen", *extra]
    names = [category_name(feature, code) for code in codes]
    if negated and not names:
        return presence(True, missing)
    if negated:
        return f"is {'missing, or ' * bool(missing)}not {joined(_shortened(names))}"
    names = _shortened(names) + extra
    return f"is {joined(names)}" if names else "never"


def _shortened(names: list[str]) -> list[str]:
    return (
        names
        if len(names) <= _LISTED
        else [*names[: _LISTED - 1], f"{len(names) - _LISTED + 1} more"]
    )
