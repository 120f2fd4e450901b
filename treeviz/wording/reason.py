"""Why one row gets its leaf, in a sentence or two that could go in a letter."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.figures import Figures
from treeviz.analysis.regions import walk_regions
from treeviz.model.outcomes import OutcomeKind, SupportKind
from treeviz.model.predicates import Interval, NoneOf, OneOf, Predicate
from treeviz.util.cells import is_blank
from treeviz.util.columns import Array
from treeviz.util.text import isolated, one_line
from treeviz.wording.categories import value_name
from treeviz.wording.clauses import ClauseWording, shown_wording
from treeviz.wording.numbers import percents
from treeviz.wording.outcomes import amount_texts, class_name
from treeviz.wording.row import row_outcome, row_value, typed_limits
from treeviz.wording.voice import Voice


def reason_text(facts: Facts, thresholds: Array, voice: Voice, event: Any) -> str:
    """`thresholds` are those on the row's path, as they are shown."""
    tree, splits = facts.tree, facts.path[:-1]
    wording, predicates = shown_wording(facts, facts.path, voice, exact=False)
    *_, region = walk_regions(tree, facts.path, lambda _, predicate: predicate, predicates)
    clauses = []
    for position, predicate in region.items():
        own = tree.feature[splits] == position
        clauses.append(_clause(facts, wording, splits[own], thresholds[own], predicate))
    premise, figures = _listed(list(dict.fromkeys(clauses))), _figures(facts, voice, event)
    if figures:
        return f"{premise}. {figures}." if premise else f"{figures}."
    assert facts.row is not None
    answer = isolated(one_line(row_outcome(tree, facts.row, voice)))
    return f"{premise}, so the tree gives {answer}." if premise else f"The tree gives {answer}."


def _listed(clauses: Sequence[str]) -> str:
    return (
        ", and ".join([", ".join(clauses[:-1]), clauses[-1]]) if clauses[1:] else "".join(clauses)
    )


def _clause(
    facts: Facts, wording: ClauseWording, splits: Array, thresholds: Array, predicate: Predicate
) -> str:
    tree, row, test = facts.tree, facts.row, predicate.test
    assert row is not None
    position, split = int(tree.feature[splits[0]]), int(splits[0])
    name, cell = wording.name(position), row.routed.binding.cell(0, tree.features[position])
    if isinstance(cell, bool):
        return f"{name} is {'yes' if cell else 'no'}"
    ends = thresholds.tolist() + [end for own in splits.tolist() for end in typed_limits(tree, own)]
    value = isolated(one_line(row_value(tree, row, wording.voice, split, *ends)))
    if isinstance(test, Interval) and test.has_cut and not test.excluded:
        limits = _limits(wording, position, test)
        if not np.isnan(row.numbers(position)[0]):
            return (
                f"{name}, at {value}, is {limits}"
                if name[-1:].isdigit()
                else f"{name} {value} is {limits}"
            )
        return f"{name} is {value}" + f" (which counts as {limits})" * (
            is_blank(cell) or not test.key
        )
    if not isinstance(test, OneOf | NoneOf):
        return f"{name} is {value}, which meets {wording.clause(position, predicate)}"
    feature, listing = tree.features[position], wording.lister.listing(position, test)
    names = [
        isolated(one_line(value_name(feature, each, wording.voice))) for each in listing.values
    ]
    if names in ([], [value]):
        return f"{name} is {value}"
    others = [each for each in names if each != value]
    among = f"not {' or '.join(names)}" if listing.negated else f"grouped with {', '.join(others)}"
    return f"{name} is {value} ({among})"


def _limits(wording: ClauseWording, position: int, interval: Interval) -> str:
    over, under = ("over", "at least"), ("under", "at most")
    if wording.features[position].time_unit:
        over, under = ("after", "not before"), ("before", "not after")
    return " but ".join(
        wording.cuts.limits(position, interval, over.__getitem__, under.__getitem__)
    )


def _figures(facts: Facts, voice: Voice, event: Any) -> str:
    """Of the training rows in the row's leaf, beside those of them all. Empty if not known."""
    figures, outcomes = Figures(facts, event), facts.tree.outcomes
    nodes = facts.path[[-1, 0]]
    counts, shares, means = figures.counts(nodes), figures.shares(nodes), figures.means(nodes)
    if counts is None or not (counts > 0).all():
        return ""
    such = f"Of {counts[0]:,.0f} such training {'row' if counts[0] == 1 else 'rows'}"
    if outcomes.support_kind is SupportKind.PERCENT:
        such = "Of such training rows"
    if shares is not None:
        shown = int(outcomes.values[nodes[0], 0]) if figures.event is None else figures.event
        here, overall = percents(shares[:, shown], decimals=1).tolist()
        name, how = class_name(facts.class_labels[shown], voice), " by weight" * figures.is_weighted
        return f"{such}, {here}{how} were {name}, against {overall} overall"
    if means is None or outcomes.kind is not OutcomeKind.VALUE:
        return ""
    here, overall = amount_texts(means, voice)
    average = "median" if figures.has_medians else "mean"
    return f"{such}, the {average} was {here}, against {overall} overall"
