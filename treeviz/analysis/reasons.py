"""Why a whole model gives one row its answer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from treeviz.analysis.contributions import Explainer
from treeviz.analysis.rows import RoutedRows
from treeviz.model.combination import Combination, Link
from treeviz.model.ensemble import EnsembleData
from treeviz.model.naming import class_position
from treeviz.routing.answers import Answers
from treeviz.routing.links import outputs_of
from treeviz.routing.route import Routed, route_table
from treeviz.routing.scoring import answers_for
from treeviz.tables.table import Table
from treeviz.util.columns import Array

_MOST_STORIES = _TREES_NAMED = 3


class Story(NamedTuple):
    """The way from the typical score to this row's, for one of the model's answers."""

    answer: int
    class_position: int | None  # the class whose score it is
    curve: Combination  # from the scale of these numbers to the model's output
    start: float
    effects: Array  # for each column
    rivals: float  # what the scores of the other classes add, where classes compete
    tree_effects: Array

    @property
    def end(self) -> float:
        return self.start + float(self.effects.sum()) + self.rivals

    def outputs(self, scores: Array) -> Array:
        return outputs_of(self.curve, scores[:, None])[:, 0]


class Reasons(NamedTuple):
    model: EnsembleData
    answers: Answers
    row_number: int | None
    stories: Sequence[Story] = ()
    splits: Mapping[int, int] = {}  # for each column that is tested, a split that tests it
    row: RoutedRows | None = None

    def trees_that_moved(self) -> list[int]:
        """Those that moved the first answer most."""
        if not self.stories or self.model.count == 1:
            return []
        sizes = np.abs(self.stories[0].tree_effects)
        largest_first = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        return list(map(int, largest_first[:_TREES_NAMED]))


def find_reasons(
    model: EnsembleData,
    explainer: Explainer | None,
    row: Table,
    row_number: int | None = None,
    event: Any = None,
) -> Reasons:
    """Without an explainer, there is only the answer."""
    answers = answers_for(model, row)
    answers.require_all()
    if explainer is None:
        return Reasons(model, answers, row_number)
    routed, found = route_table(explainer.forest, row), explainer.contributions(row)
    leaves, effects = routed.nodes.ravel(), found.values[0].reshape(len(explainer.names), -1)
    by_tree = np.zeros((model.count, explainer.n_scores))
    for score, moves in enumerate(explainer.stakes.values[:, leaves] - explainer.tree_means):
        by_tree[np.arange(model.count), model.tree_outputs + score] = moves
    combination, followed = model.combination, answers.values[0].copy()
    for answer, classes in enumerate(combination.classes):
        if len(classes) == 2:  # the libraries score the second
            followed[answer] = 1
    if event is not None:
        labels, names = (own[0] if own else () for own in (combination.classes, combination.labels))
        followed[0] = class_position(labels, names, event, "event")
    n_answers = min(answers.values.shape[1], _MOST_STORIES)
    stories = [
        _story(combination, answer, followed, explainer.base, effects, by_tree)
        for answer in range(n_answers)
    ]
    shown = RoutedRows(Routed(routed.binding, leaves[:1]))
    return Reasons(model, answers, row_number, stories, explainer.first_splits, shown)


def _story(
    combination: Combination,
    answer: int,
    followed: Array,
    base: Array,
    effects: Array,
    by_tree: Array,
) -> Story:
    link, scale, ends = combination.link, combination.scale, base + effects.sum(axis=0)
    score, position, rivals = answer, None, 0.0
    if combination.classes:
        position = int(followed[answer])
        if combination.has_a_score_for_each_class:
            score = sum(map(len, combination.classes[:answer])) + position
        elif link is Link.LOGISTIC:
            scale *= 1 if position else -1
        else:
            position = 1
    if link is Link.SORTED:
        link, score = Link.IDENTITY, int(np.argsort(ends)[answer])
    if link is Link.MEAN_AND_VARIANCE:
        link, scale = (Link.EXP, 2 * scale) if answer else (Link.IDENTITY, scale)
    curve = Combination(link=link)
    if link is Link.ANOMALY:  # a path length says more than a ratio of those
        curve, scale = replace(curve, scale=scale), 1
    start = float(base[score] * scale)
    if link is Link.SOFTMAX:
        # A class's log-odds are its own score, less one that stands for all the others together.
        before, after = (np.logaddexp.reduce(np.delete(s, score) * scale) for s in (base, ends))
        curve, start, rivals = Combination(link=Link.LOGISTIC), start - before, before - after
    return Story(
        answer, position, curve, start, effects[:, score] * scale, rivals, by_tree[:, score] * scale
    )
