"""The words for a tree's place in its model, and for what a reader must know to follow it."""

from collections.abc import Sequence

from treeviz.model.origin import AfterBestRound, MissingRule, Note, Origin, Trait, VoteWeight
from treeviz.model.tree import TreeData
from treeviz.util.text import clean
from treeviz.wording.numbers import short
from treeviz.wording.signs import UNICODE_SIGNS, Signs

_NAMED_IN_A_NOTE = 5


def place_in_model(origin: Origin) -> list[str]:
    """Such as `round 12` and `class 1`."""
    parts = []
    if origin.round is not None:
        parts.append(f"round {origin.round}")
    if origin.class_index is not None:
        parts.append(f"class {clean(origin.classes[origin.class_index])}")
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
        case Trait.MET_NO_MISSING_NUMBERS:
            return f"A missing number takes the {signs.at_least} branch."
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
        MissingRule.HIGH_BRANCH: f"the {signs.at_least} branch",
        MissingRule.FIRST_BRANCH: "the first branch",
        MissingRule.AS_ZERO_OR_UNSEEN: "the branch that zero takes, or that unseen categories take",
        MissingRule.CATEGORY_AS_UNSEEN: "a missing category counts as an unseen one",
    }
    return "; ".join(signs.respelled(r) if isinstance(r, str) else words[r] for r in rules)


def feature_notes(tree: TreeData) -> list[str]:
    """What a reader must know to follow the tests."""
    groups: dict[str, list[str]] = {}
    for feature in map(tree.features.__getitem__, tree.tested):
        if feature.made_by:
            groups.setdefault(f"Made by {feature.made_by}", []).append(feature.name)
        if feature.missing_values:
            markers = " or ".join(map(short, feature.missing_values))
            groups.setdefault(f"{markers} counts as missing in", []).append(feature.name)
        if feature.has_unnamed_hashes:
            groups.setdefault("Give data to name the hashed categories of", []).append(feature.name)
    return [
        clean(f"{lead}: {', '.join(names[:_NAMED_IN_A_NOTE])}")
        + " and others" * (len(names) > _NAMED_IN_A_NOTE)
        for lead, names in groups.items()
    ]


def reading_notes(tree: TreeData, signs: Signs) -> list[str]:
    return [*feature_notes(tree), *(clean(note_text(note, signs)) for note in tree.origin.notes)]
