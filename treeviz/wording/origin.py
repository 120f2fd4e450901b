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
from treeviz.wording.thresholds import feature_format, shown_thresholds
from treeviz.wording.voice import UNICODE_VOICE, Voice

_NAMED_IN_A_NOTE = 5


def place_in_model(origin: Origin, voice: Voice = UNICODE_VOICE) -> list[str]:
    """Such as `round 12` and `class 1`."""
    parts = []
    if origin.round is not None:
        parts.append(voice.say("round {}", origin.round))
    if origin.class_index is not None:
        parts.append(voice.say("class {}", clean(origin.labels[origin.class_index])))
    if origin.output is not None:
        parts.append(voice.say("output {}", origin.output))
    return parts


def which_tree(origin: Origin, voice: Voice = UNICODE_VOICE) -> str:
    """Such as `tree 37 of 100, round 12, class 1`; empty for a tree that stands alone."""
    if origin.stands_alone:
        return ""
    number = voice.say("tree {} of {}", origin.index, origin.count)
    return ", ".join([number, *place_in_model(origin, voice)])


def caveat(origin: Origin, voice: Voice = UNICODE_VOICE) -> str:
    if origin.stands_alone:
        return ""
    where = f"{clean(origin.source)}, {which_tree(origin, voice)}"
    return voice.say("{}: this tree's output, not the model's prediction", where)


def note_text(note: Note, voice: Voice = UNICODE_VOICE) -> str:
    say = voice.say
    match note:
        case Trait.AVERAGES_TREES:
            return say("The model averages its trees.")
        case Trait.WEIGHS_CLASSES:
            return say(
                "The classes were weighted, so a node may name one that few of its rows have."
            )
        case Trait.SIDES_ARE_UNSAID:
            return say("vs: the tree does not say which rows take which side.")
        case UntaughtMissing(goes_low):
            side = "<" if goes_low else voice.at_least
            return say(
                "Unless marked, a missing number or absent sparse entry takes the {} branch.", side
            )
        case VoteWeight(weight):
            return say("Its vote weighs {}.", f"{weight:.4g}")
        case AfterBestRound(best_round):
            return say("Early stopping chose round {}, before this one.", best_round)
        case str():
            return voice.respelled(note)


def missing_rule_text(rules: Sequence[MissingRule | str], voice: Voice = UNICODE_VOICE) -> str:
    """What follows "a missing value takes"."""
    words = {
        MissingRule.LARGER_BRANCH: "the branch with more samples (the second, if they are equal)",
        MissingRule.LOW_BRANCH: "the < branch",
        MissingRule.HIGH_BRANCH: f"the {voice.at_least} branch",
        MissingRule.FIRST_BRANCH: "the first branch",
        MissingRule.AS_ZERO_OR_UNSEEN: "the branch that zero takes, or that unseen categories take",
        MissingRule.CATEGORY_AS_UNSEEN: "the branch of an unseen value, if it is a category",
    }
    return ", or ".join(voice.respelled(r) if isinstance(r, str) else words[r] for r in rules)


def feature_notes(tree: TreeData, voice: Voice, most: int = _NAMED_IN_A_NOTE) -> list[str]:
    """What a reader must know to follow the tests. Each note names up to `most` features."""
    groups: dict[str, dict[str, None]] = {}
    for position in tree.tested:
        for lead, entry in _remarks(tree, position, voice):
            groups.setdefault(lead, {})[entry] = None
    return [
        clean(f"{lead}: {voice.joined(islice(entries, most))}")
        + voice.say(" and others") * (len(entries) > most)
        for lead, entries in groups.items()
    ]


def _remarks(tree: TreeData, position: int, voice: Voice) -> Iterator[tuple[str, str]]:
    """The start of each note that concerns a feature, and its entry there."""
    feature, name, say = tree.features[position], tree.shown_names[position], voice.say
    if feature.made_by:
        yield say("Made by {}", feature.made_by), name
    if feature.missing_values:
        markers = say(" or ").join(map(as_float32, feature.missing_values))
        yield say("{} counts as missing in", markers), name
    for value in feature.filled_with:
        if isinstance(value, float) and feature.categories and not feature.lists_all:
            value = as_float32(value)  # as edges list the numbers that go against their cuts
        elif isinstance(value, float) and not feature.categories:
            printed = float(as_float32(value))
            value = printed if float(np.float32(printed)) == value else value
            format = feature_format(tree, position, voice)
            value = (
                format(value) if format else shown_value(value, _thresholds_to_pass(tree, position))
            )
        yield say("Missing values are filled in"), say("{} with {}", name, value)
    if feature.filled_by:
        yield say("{} estimates missing values of", feature.filled_by), name
    if feature.floor is not None and feature.under_floor_is_missing:
        yield say("A value under {} counts as missing in", short(feature.floor, 7)), name
    elif feature.floor is not None:
        yield say("A value under {} is out of range in", short(feature.floor, 7)), name
    if feature.in_utc:
        yield say("Times are shown in UTC for"), name
    if feature.levels:
        yield (
            say("Numbers may be codes, from 0, for {} in", voice.joined(map(str, feature.levels))),
            name,
        )
    if feature.coding in (Coding.UNNAMED_CODE, Coding.ARRAY_CODE):
        yield say("The model gives only the codes, from 0, of the categories of"), name
    if feature.has_unnamed_hashes:
        yield say("The model gives only hashes of the categories of"), name


def _thresholds_to_pass(tree: TreeData, position: int) -> list[float]:
    """As rules show them, and as edges do unless they say where missing values go."""
    is_marked = any_child(tree, tree.branches.learned_missing)[tree.shape.parent]
    edges = np.flatnonzero((tree.edge_feature == position) & tree.branches.compares)
    on_edges = shown_thresholds(tree, edges, None).value[~is_marked[edges]]
    return [*on_edges, *short_limits(tree, edges)[1]]


def reading_notes(tree: TreeData, voice: Voice) -> list[str]:
    return [
        *feature_notes(tree, voice),
        *(clean(note_text(note, voice)) for note in tree.origin.notes),
    ]
