"""The words for how many rows stand behind a node."""

from typing import TypeAlias

import numpy as np

from treeviz.analysis.figures import Figures
from treeviz.model.outcomes import SupportKind
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded, objects
from treeviz.util.text import clean, isolated
from treeviz.wording.numbers import formatted, percents
from treeviz.wording.voice import UNICODE_VOICE, Voice

Phrases: TypeAlias = tuple[str, ...]  # set on one line with commas, or one under another

_CLASSES_TOLD = 4


def support_name(kind: SupportKind, voice: Voice = UNICODE_VOICE) -> str:
    names = {SupportKind.COVER: voice.say("cover"), SupportKind.WEIGHT: voice.say("weight")}
    names[SupportKind.PERCENT] = voice.say("rows")
    return names.get(kind, "n")


def named_amounts(kind: SupportKind, amounts: Array, voice: Voice) -> list[str]:
    """Such as `n=54`; empty for NaN."""
    if kind is SupportKind.PERCENT:
        return [voice.say("{} of rows", f"{amount}%") for amount in formatted(amounts)]
    name = support_name(kind, voice)
    return [f"{name}={amount}" * (amount != "nan") for amount in formatted(amounts)]


def _support_amounts(tree: TreeData, nodes: Array, voice: Voice) -> Coded[str]:
    """Empty if the tree has no counts."""
    outcomes = tree.outcomes
    if outcomes.support is None:
        return Coded.filled("", len(nodes))
    amounts, codes = np.unique(outcomes.support[nodes], return_inverse=True)
    return Coded(codes, named_amounts(outcomes.support_kind, amounts, voice))


def support_phrases(tree: TreeData, leaves: Array) -> Coded[Phrases]:
    """The amount, and the share of the leaf's class if that is not all of it."""
    outcomes, amounts = tree.outcomes, _support_amounts(tree, leaves, UNICODE_VOICE)
    share = outcomes.share_right(leaves, outcomes.values[leaves, 0]) if outcomes.is_class else None
    if share is None or outcomes.support is None:
        return amounts.map(lambda amount: (amount,) if amount else ())
    share = np.nan_to_num(share, nan=1)
    texts = percents(share).map(
        lambda text: f"{text} right" + " by weight" * outcomes.only_weighted
    )
    pure = np.flatnonzero(share >= 1 - 1e-12)
    texts = texts.put(pure, Coded.filled("", len(pure)))
    return amounts.pair(texts).map(lambda both: tuple(filter(None, both)))


def full_counts(figures: Figures, nodes: Array, opening: Coded[str], voice: Voice) -> Array:
    """Such as `n=54: versicolor 91%, virginica 9%`, from an `opening` such as `n=54`."""
    texts, shares = opening.array(), figures.shares(nodes)
    if shares is None:
        return texts
    names = objects([isolated(clean(label)) for label in figures.facts.class_labels])
    lead = voice.say(", weighted: ") if figures.is_weighted else ": "
    largest_first = np.argsort(-shares, axis=1, kind="stable")[:, :_CLASSES_TOLD]
    for rank, chosen in enumerate(largest_first.T):
        share = shares[np.arange(len(nodes)), chosen]
        at = np.flatnonzero(share > 0)
        named = ((", " if rank else lead) + names + " ")[chosen[at]]
        texts[at] += named + percents(share[at]).array()
    return texts
