"""The words for a tree's place in its model, and for what a reader must know to follow it."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from treeviz.model.decimals import short_limits
from treeviz.model.origin import (
    AfterBestRound,
    MissingRule,
    Note,
    Origin,
    Trait,
    UntaughtMissing,
    VoteWeight,
)
from treeviz.model.schema import Coding
from treeviz.model.splits import any_child
from treeviz.model.tree import TreeData
from treeviz.util.text import clean
from treeviz.wording.numbers import as_float32, short, shown_value
from treeviz.wording.signs import UNICODE_SIGNS, Signs
from treeviz.wording.thresholds import shown_thresholds

_NAMED_IN_A_NOTE = 5


def place_in_model(origin: Origin) -> list[str]:
    """Such as `round 12` and `class 1`."""
    parts = []
    if origin.round is not None:
        parts.append(f"round {origin.round}")
    if origin.class_index is not None:
        parts.append(f"class {clean(origin.labels[origin.class_index])}")
    if origin.output is not None:
        parts.append(f"output {origin.output}")
    return parts


def which_tree(origin: Origin) -> str:
    """Such as `tree 37 of 100, round 12, class 1`; empty for a tree that stands alone."""
    if origin.stands_alone:
        return ""
    return ", ".join([f"tree {origin.index} of {origin.count}", *place_in_model(origin)])


def caveat(origin: Origin) -> str:
    if origin.stands_alone:
        return ""
    where = f"{clean(origin.source)}, {which_tree(origin)}"
    return f"{where}: this tree's output, not the model's prediction"


def note_text(note: Note, signs: Signs = UNICODE_SIGNS) -> str:
    match note:
        case Trait.AVERAGES_TREES:
            return "The model averages its trees."
        case Trait.WEIGHS_CLASSES:
            return "The classes were weighted, so a node may name one that few of its rows have."
        case UntaughtMissing(goes_low):
            side = "<" if goes_low else signs.at_least
            return (
                f"Unless marked, a missing number or absent sparse entry takes the {side} branch."
            )
        case VoteWeight(weight):
            return f"Its vote weighs {weight:.4g}."
        case AfterBestRound(best_round):
            return f"Early stopping chose round {best_round}, before this one."
        case str():
            return signs.respelled(note)


def missing_rule_text(rules: Sequence[MissingRule | str], signs: Signs = UNICODE_SIGNS) -> str:
    """What follows "a missing value takes"."""
    words = {
        MissingRule.LARGER_BRANCH: "the branch with more samples (the second, if they are equal)",
        MissingRule.LOW_BRANCH: "the < branch",
        MissingRule.HIGH_BRANCH: f"the {signs.at_least} branch",
        MissingRule.FIRST_BRANCH: "the first branch",
        MissingRule.AS_ZERO_OR_UNSEEN: "the branch that zero takes, or that unseen categories take",
        MissingRule.CATEGORY_AS_UNSEEN: "the branch of an unseen value, if it is a category",
    }
    return ", or ".join(signs.respelled(r) if isinstance(r, str) else words[r] for r in rules)


def feature_notes(tree: TreeData, most: int = _NAMED_IN_A_NOTE) -> list[str]:
    """What a reader must know to follow the tests. Each note names up to `most` features."""
    groups: dict[str, dict[str, None]] = {}
    for position in tree.tested:
        for lead, entry in _remarks(tree, position):
            groups.setdefault(lead, {})[entry] = None
    return [
        clean(f"{lead}: {', '.join(islice(entries, most))}") + " and others" * (len(entries) > most)
        for lead, entries in groups.items()
    ]


def _remarks(tree: TreeData, position: int) -> Iterator[tuple[str, str]]:
    """The start of each note that concerns a feature, and its entry there."""
    feature = tree.features[position]
    name = feature.name
    if feature.made_by:
        yield f"Made by {feature.made_by}", name
    if feature.missing_values:
        yield (
            f"{' or '.join(map(as_float32, feature.missing_values))} counts as missing in",
            name,
        )
    for value in feature.filled_with:
        if isinstance(value, float) and feature.categories and not feature.lists_all:
            value = as_float32(value)  # as edges list the numbers that go against their cuts
        elif isinstance(value, float) and not feature.categories:
            printed = float(as_float32(value))
            value = printed if float(np.float32(printed)) == value else value
            value = shown_value(value, _thresholds_to_pass(tree, position))
        yield "Missing values are filled in", f"{name} with {value}"
    if feature.filled_by:
        yield f"{feature.filled_by} estimates missing values of", name
    if feature.floor is not None:
        fate = "counts as missing" if feature.under_floor_is_missing else "is out of range"
        yield f"A value under {short(feature.floor, 7)} {fate} in", name
    if feature.in_utc:
        yield "Times are shown in UTC for", name
    if feature.levels:
        words = ", ".join(map(str, feature.levels))
        yield f"Numbers may be codes, from 0, for {words} in", name
    if feature.coding in (Coding.UNNAMED_CODE, Coding.ARRAY_CODE):
        yield "The model gives only the codes, from 0, of the categories of", name
    if feature.has_unnamed_hashes:
        yield "Give data to name the hashed categories of", name


def _thresholds_to_pass(tree: TreeData, position: int) -> list[float]:
    """As rules show them, and as edges do unless they say where missing values go."""
    is_marked = any_child(tree, tree.branches.learned_missing)[tree.shape.parent]
    edges = np.flatnonzero((tree.edge_feature == position) & tree.branches.compares)
    on_edges = shown_thresholds(tree, edges, None).value[~is_marked[edges]]
    return [*on_edges, *short_limits(tree, edges)[1]]


def reading_notes(tree: TreeData, signs: Signs) -> list[str]:
    return [*feature_notes(tree), *(clean(note_text(note, signs)) for note in tree.origin.notes)]
