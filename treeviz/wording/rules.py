"""One if-then rule for each leaf."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any, TypeVar

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.regions import walk_regions
from treeviz.model.predicates import Predicate
from treeviz.model.predictions import predictions_at
from treeviz.model.schema import Precision
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded
from treeviz.util.errors import RowError
from treeviz.util.text import one_line
from treeviz.wording.clauses import ClauseWording, Condition, shown_wording
from treeviz.wording.counts import support_phrases
from treeviz.wording.cuts import CutWording
from treeviz.wording.origin import caveat, feature_notes, missing_rule_text, note_text
from treeviz.wording.outcomes import meaning, prediction_texts
from treeviz.wording.voice import Voice

T = TypeVar("T")


@dataclass(frozen=True)
class Rule:
    """What leads to one leaf, and what that leaf gives. Print it for a sentence."""

    leaf: int
    conditions: tuple[Condition, ...]
    prediction: Any
    support: float | None
    outcome: str  # the prediction and its support, in words

    @property
    def premise(self) -> str:
        return " and ".join(condition.text for condition in self.conditions)

    @property
    def may_be_missing(self) -> str:
        return "; ".join(condition.feature for condition in self.conditions if condition.missing)

    def __str__(self) -> str:
        return _sentence(self.premise, self.outcome)


def _sentence(premise: str, outcome: str) -> str:
    return f"if {premise} then {outcome}" if premise else f"always {outcome}"


def leaf_rules(facts: Facts, voice: Voice, exact: bool = True) -> Iterator[Rule]:
    """Made as they are read, so that a huge tree's can be streamed."""
    tree = facts.tree
    leaves, support = np.flatnonzero(tree.shape.is_leaf), tree.outcomes.support
    named = prediction_texts(tree, leaves, voice=voice)
    # A linear leaf has no one value, so its formula stands for its prediction.
    predictions: list[Any] = (
        named if tree.outcomes.linear else predictions_at(tree, leaves)
    ).tolist()
    for at in np.flatnonzero(~tree.has_answer[leaves]).tolist():
        predictions[at] = None
    regions = _leaf_regions(facts, voice, exact, ClauseWording.condition)
    for leaf, region, prediction, outcome in zip(
        leaves, regions, predictions, _outcomes(tree, leaves, named)
    ):
        amount = None if support is None or np.isnan(support[leaf]) else float(support[leaf])
        yield Rule(int(tree.ids[leaf]), tuple(region.values()), prediction, amount, outcome)


def rule_lines(facts: Facts, voice: Voice) -> Iterator[str]:
    """Each rule as it prints, without the cost of its parts."""
    tree, leaves = facts.tree, np.flatnonzero(facts.tree.shape.is_leaf)
    outcomes = _outcomes(tree, leaves, prediction_texts(tree, leaves, voice=voice))
    regions = _leaf_regions(facts, voice, True, ClauseWording.clause)
    for leaf, region, outcome in zip(tree.ids[leaves].tolist(), regions, outcomes):
        yield f"leaf {leaf}: {_sentence(' and '.join(region.values()), outcome)}\n"


def _outcomes(tree: TreeData, leaves: Array, named: Coded[str]) -> list[str]:
    both = named.pair(support_phrases(tree, leaves).map(", ".join))
    return both.map(lambda own: one_line(f"{own[0]} ({own[1]})" if own[1] else own[0])).tolist()


def _leaf_regions(
    facts: Facts, voice: Voice, exact: bool, describe: Callable[[ClauseWording, int, Predicate], T]
) -> Iterator[Mapping[int, T]]:
    tree, nodes = facts.tree, np.arange(facts.tree.n_nodes)
    if facts.data:
        wording, predicates = shown_wording(facts, nodes, voice, exact, with_grain=True)
    else:
        cuts = CutWording.of(tree, nodes[tree.branches.compares], None, voice, exact)
        wording, predicates = ClauseWording(tree, voice, cuts), None
    regions = walk_regions(tree, nodes, partial(describe, wording), predicates)
    return compress(regions, tree.shape.is_leaf.tolist())


def rules_of(facts: Facts, leaves: Array, voice: Voice, exact: bool = True) -> list[Rule]:
    """For these leaves, in their order."""
    rules = list(leaf_rules(facts, voice, exact))
    return [rules[at] for at in (np.cumsum(facts.tree.shape.is_leaf)[leaves] - 1).tolist()]


def require_rules(tree: TreeData) -> None:
    for feature in tree.features:
        if feature.refusal and feature.column >= 0:
            raise RowError(f"cannot write rules: {feature.refusal}")


def rule_notes(tree: TreeData, voice: Voice) -> list[str]:
    notes = [caveat(tree.origin), *feature_notes(tree, voice, most=len(tree.features))]
    if not tree.outcomes.kind.is_prediction:
        notes.append(f"A rule gives the {meaning(tree)}")
    if tree.outcomes.class_weights:
        notes += [note_text(note, voice) for note in tree.origin.notes]
    if tree.branches.doubt is not None:
        notes.append("Thresholds are rounded, as the file has them")
    elif tree.inputs.precision is Precision.FLOAT32:
        notes.append("The model compares values as float32, to about 7 digits")
    elif tree.branches.short_threshold is not None and tree.branches.compares.any():
        notes.append("Thresholds are in the raw columns' units, to about 7 digits")
    if rule := missing_rule_text(tree.origin.missing_rules, voice):
        some_are_filled = any(feature.filled_with or feature.filled_by for feature in tree.features)
        which = "any other" if some_are_filled else "a"
        notes.append(f"Where no rule names it, {which} missing value takes {rule}")
    return [one_line(note) for note in notes if note]
