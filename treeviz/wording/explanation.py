"""Why one row gets its prediction."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from treeviz.analysis.edges import ObservedEdges, observe_edges
from treeviz.analysis.facts import Facts
from treeviz.analysis.gathering import facts_of_row
from treeviz.model.origin import Trait
from treeviz.model.predicates import OneOf, Predicate
from treeviz.routing.route import Routed
from treeviz.util.cells import is_blank
from treeviz.util.text import isolated, one_line, visible
from treeviz.wording.counts import support_phrases
from treeviz.wording.edges import EdgeLabels, edge_labels
from treeviz.wording.origin import caveat, note_text
from treeviz.wording.outcomes import meaning
from treeviz.wording.reason import reason_text
from treeviz.wording.row import row_outcome, row_values
from treeviz.wording.voice import UNICODE_VOICE, Voice


@dataclass(frozen=True)
class Step:
    """One split on a row's path, with the row's value and the branch that it takes."""

    node: int
    feature: str
    value: Any
    condition: str
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why one tree gives a row its prediction. Print it for text."""

    steps: tuple[Step, ...]
    leaf: int
    prediction: Any
    conclusion: str
    reason: str = ""  # the tests merged, and what became of such rows in training

    def __repr__(self) -> str:
        steps = (f"{n}. {step}" for n, step in enumerate(self.steps, 1))
        return "\n".join(filter(None, [*steps, self.conclusion, self.reason]))


def explain_row(routed: Routed, voice: Voice = UNICODE_VOICE, event: Any = None) -> Explanation:
    facts = facts_of_row(routed)
    tree, leaf = facts.tree, facts.path[-1:]
    assert facts.row is not None
    prediction = routed.answers().predictions().tolist()[0]
    outcome = row_outcome(tree, facts.row, voice)
    what = meaning(tree, is_final=tree.origin.stands_alone)
    where = ", ".join([f"leaf #{tree.ids[leaf[0]]}", *support_phrases(tree, leaf)[0]])
    lines = f"{what[0].upper()}{what[1:]}: {isolated(outcome)} ({where})", caveat(tree.origin)
    weighing = note_text(Trait.WEIGHS_CLASSES) * (Trait.WEIGHS_CLASSES in tree.origin.notes)
    conclusion = "\n".join(map(one_line, filter(None, (*lines, weighing))))
    observed = observe_edges(tree, facts.path[1:], [facts.row])
    labels = edge_labels(observed, voice)
    steps = tuple(_steps(facts, observed, labels, voice))
    reason = reason_text(facts, labels.threshold, voice, event)
    return Explanation(steps, int(tree.ids[leaf[0]]), prediction, conclusion, reason)


def _steps(
    facts: Facts, observed: ObservedEdges, labels: EdgeLabels, voice: Voice
) -> Iterator[Step]:
    tree, row, splits = facts.tree, facts.row, facts.path[:-1]
    assert row is not None
    values = row_values(tree, row, splits, labels.threshold, voice)
    for split, predicate, label, value in zip(
        splits, observed.predicates, labels.text.tolist(), values
    ):
        feature = tree.features[tree.feature[split]]
        cell = row.routed.binding.cell(0, feature)
        if isinstance(cell, bool) and tree.branches.compares[split + 1]:
            value += " (yes)" if cell else " (no)"
        text = f"{isolated(tree.shown_names[tree.feature[split]])} = {isolated(value)}"
        if not _only_repeats(predicate, value, is_blank(cell)):
            text += f", so the branch {isolated(label)}"
        yield Step(int(tree.ids[split]), feature.name, cell, label, one_line(text))


def _only_repeats(predicate: Predicate, value: str, is_absent: bool) -> bool:
    """Whether the branch takes just the row's own value, so that naming it would add nothing."""
    if not isinstance(predicate.test, OneOf):
        return False
    names = list(map(visible, predicate.test.values))
    return (names == [value] and not predicate.expects_missing) or (not names and is_absent)
