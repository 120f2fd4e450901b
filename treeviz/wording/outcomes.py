"""The words for what a node predicts."""

from __future__ import annotations

from typing import Any

import numpy as np

from treeviz.model.outcomes import OutcomeKind
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded
from treeviz.util.text import clean, isolated, one_line, visible
from treeviz.wording.numbers import DIGITS, digits_to_differ, formatted, short
from treeviz.wording.voice import PREDICTION, UNICODE_VOICE, Voice

_SMALL_TREE = 64  # leaves
_MOST_DIGITS = 10  # past this, leaves differ only by rounding


def prediction_texts(
    tree: TreeData, nodes: Array, values: Array | None = None, voice: Voice = UNICODE_VOICE
) -> Coded[str]:
    outcomes = tree.outcomes
    if not len(nodes):
        return Coded(nodes, [])
    if values is None and outcomes.cut_off is not None:
        known = np.flatnonzero(~outcomes.cut_off[nodes])
        own = prediction_texts(tree, nodes[known], outcomes.values[nodes[known]], voice)
        return Coded.filled(voice.say("cut off"), len(nodes)).put(known, own)
    values = outcomes.values[nodes] if values is None else values
    columns = []
    for output, column in enumerate(values.T):
        if outcomes.is_class:
            columns.append(Coded(column, outcomes.labels[output]).compacted().map(visible))
        else:
            numbers, codes = np.unique(column, return_inverse=True)
            is_signed = outcomes.kind is OutcomeKind.CONTRIBUTION
            digits = voice.precision or _digits(tree, output, numbers)
            columns.append(Coded(codes, amount_texts(numbers, voice, digits, is_signed)))
    texts = columns[0]
    for more in columns[1:]:
        texts = texts.pair(more).map(", ".join)
    linear = (
        [i for i, node in enumerate(nodes.tolist()) if node in outcomes.linear]
        if outcomes.linear
        else []
    )
    return texts.put(linear, Coded.of(_formula(tree, int(nodes[i])) for i in linear))


def class_name(label: Any, voice: Voice = UNICODE_VOICE) -> str:
    """A bare 1 could be taken for an amount."""
    return (
        voice.say("class {}", label)
        if type(label) in (int, float)
        else isolated(one_line(visible(label)))
    )


def amount_texts(
    numbers: Array, voice: Voice, digits: Array | int = DIGITS, is_signed: bool = False
) -> list[str]:
    """Numbers in the units of the prediction."""
    if format := voice.format_for(PREDICTION):
        return list(map(format, numbers.tolist()))
    return formatted(numbers, voice.precision or digits, is_signed)


def _digits(tree: TreeData, output: int, numbers: Array) -> Array:
    """More than usual for a leaf that would read the same as its neighbour, though it differs.

    In a small tree, every leaf is a neighbour. In a large one, the leaves beside it are.
    """
    leaves = tree.outcomes.values[tree.has_answer, output]
    leaves = np.sort(leaves) if len(leaves) <= _SMALL_TREE else leaves
    needed = digits_to_differ(leaves[1:], leaves[:-1])
    close = np.flatnonzero((needed > DIGITS) & (needed <= _MOST_DIGITS))
    alike = np.equal(*(np.array(formatted(leaves[at]), object) for at in (close, close + 1)))
    digits = np.full(len(numbers), DIGITS)
    for side in (close[alike], close[alike] + 1):
        at = np.searchsorted(numbers, leaves[side]).clip(max=len(numbers) - 1)
        found = numbers[at] == leaves[side]
        np.maximum.at(digits, at[found], needed[close[alike]][found])
    return digits


def _formula(tree: TreeData, node: int) -> str:
    leaf = tree.outcomes.linear[node]
    terms = (
        f" {short(weight, signed=True)}*{clean(tree.shown_names[feature])}"
        for feature, weight in zip(leaf.features, leaf.weights)
    )
    return short(leaf.constant, signed=not tree.outcomes.kind.is_prediction) + "".join(terms)


def meaning(tree: TreeData, voice: Voice = UNICODE_VOICE, is_final: bool = True) -> str:
    """What a leaf's number is. Unless `is_final`, a class or a value is only this tree's output."""
    outcomes, origin, say = tree.outcomes, tree.origin, voice.say
    several = outcomes.n_outputs > 1
    if outcomes.kind is OutcomeKind.PATH_LENGTH:
        return say("path length (short is anomalous)")
    if outcomes.kind is OutcomeKind.LEAF_ID:
        return say("leaf's number (the tree groups rows, and predicts nothing)")
    if outcomes.kind is not OutcomeKind.CONTRIBUTION:
        noun = say("prediction") if is_final else say("output")
        return say("one {} for each output", noun) if several else noun
    if several and origin.classes:
        return say("contributions to the raw scores of {}", voice.joined(map(clean, origin.labels)))
    if several:
        return say("contributions to the raw scores for each output")
    what = (
        say("base score plus contribution") if origin.includes_base_score else say("contribution")
    )
    if len(origin.classes) == 2 and origin.class_index is None:
        return say("{} to the raw score of class {}", what, clean(origin.labels[1]))
    return say("{} to the raw score", what)
