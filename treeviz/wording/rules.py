"""One if-then rule for each leaf."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from treeviz.analysis.regions import walk_regions
from treeviz.model.predictions import predictions_at
from treeviz.model.schema import Precision
from treeviz.model.tree import TreeData
from treeviz.util.text import one_line
from treeviz.wording.clauses import ClauseWording, Condition
from treeviz.wording.counts import support_phrases
from treeviz.wording.cuts import CutWording
from treeviz.wording.origin import caveat, feature_notes, missing_rule_text, note_text
from treeviz.wording.outcomes import meaning, prediction_texts
from treeviz.wording.voice import Voice


@dataclass(frozen=True)
class Rule:
    leaf: int
    conditions: tuple[Condition, ...]
    prediction: Any
    support: float | None
    outcome: str  # the prediction and its support, in words

    @property
    def premise(self) -> str:
        return " and ".join(condition.text for condition in self.conditions)

    def __str__(self) -> str:
        if not self.conditions:
            return f"always {self.outcome}"
        return f"if {self.premise} then {self.outcome}"


def leaf_rules(tree: TreeData, voice: Voice) -> Iterator[Rule]:
    """Made as they are read, so that a huge tree's can be streamed."""
    nodes, support = np.arange(tree.n_nodes), tree.outcomes.support
    leaves = nodes[tree.shape.is_leaf]
    named = prediction_texts(tree, leaves)
    outcomes = named.pair(support_phrases(tree, leaves).map(", ".join)).map(
        lambda both: one_line(f"{both[0]} ({both[1]})" if both[1] else both[0])
    )
    # A linear leaf has no one value, so its formula stands for its prediction.
    predictions = (named if tree.outcomes.linear else predictions_at(tree, leaves)).tolist()
    cuts = CutWording.for_rules(tree, nodes[tree.branches.compares])
    regions = walk_regions(tree, nodes, ClauseWording(tree, voice, cuts).condition)
    for leaf, region, prediction, outcome in zip(
        leaves, compress(regions, tree.shape.is_leaf.tolist()), predictions, outcomes.tolist()
    ):
        amount = None if support is None else float(support[leaf])
        yield Rule(int(tree.ids[leaf]), tuple(region.values()), prediction, amount, outcome)


def rule_notes(tree: TreeData, voice: Voice) -> list[str]:
    notes = [caveat(tree.origin), *feature_notes(tree, voice, most=len(tree.features))]
    if not tree.outcomes.kind.is_prediction:
        notes.append(f"A rule gives the {meaning(tree)}")
    if tree.outcomes.class_weights:
        notes += [note_text(note, voice) for note in tree.origin.notes]
    if tree.inputs.precision is Precision.FLOAT32:
        notes.append("The model compares values as float32, to about 7 digits")
    elif tree.branches.short_threshold is not None and tree.branches.compares.any():
        notes.append("Thresholds are in the raw columns' units, to about 7 digits")
    if rule := missing_rule_text(tree.origin.missing_rules, voice):
        notes.append(f"Where no rule names it, a missing value takes {rule}")
    return [one_line(note) for note in notes if note]
