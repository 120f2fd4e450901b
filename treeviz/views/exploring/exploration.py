"""A tree, or a whole model with as many of its trees as a page can hold."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from treeviz.analysis.overview import Overview, overview_of
from treeviz.model.combination import Combination
from treeviz.model.ensemble import EnsembleData
from treeviz.model.naming import name_features
from treeviz.model.tree import TreeData
from treeviz.routing.scoring import has_probabilities
from treeviz.scene.rulers import Ruler
from treeviz.scene.scene import Scene
from treeviz.util.columns import Array
from treeviz.util.text import clean
from treeviz.views.exploring.trees import OpenableTree, openable
from treeviz.views.exploring.trials import Trial, trial_of
from treeviz.views.options import Options
from treeviz.views.overview import features_view
from treeviz.views.tree.view import Members, TreeView
from treeviz.views.voices import voice_for
from treeviz.wording.model import model_name
from treeviz.wording.numbers import with_same_decimals
from treeviz.wording.origin import place_in_model
from treeviz.wording.outcomes import class_name, meaning

# Past these a page would be slow to write, send and open.
_MOST_DRAWN, _MOST_ROUTED = 100_000, 1_000_000  # nodes
_NODES_A_CHART = 5


class Member(NamedTuple):
    tree: OpenableTree
    trial: int | None  # a position in the Exploration's
    root: int = 0  # the state at which it starts in that trial
    number: int = 0
    place: str = ""  # in its model, such as its round
    spread: str = ""  # of what it adds; empty if that is not known
    weight: float = 0  # that spread, as a share of the largest


class Scoring(NamedTuple):
    """How the leaves of the first trial become the model's answer."""

    combination: Combination
    node_scores: Array
    tree_outputs: Array
    class_names: list[list[str]]
    has_probabilities: bool


class WholeModel(NamedTuple):
    name: str
    n_trees: int
    overview: Scene
    scoring: Scoring | None
    refusal: str  # why it has no Scoring


class Exploration(NamedTuple):
    members: list[Member]  # those that matter most first
    trials: list[Trial]
    leaf_meaning: str
    model: WholeModel | None = None


def explore(view: TreeView) -> Exploration:
    options, facts = view.options, view.presenter.facts
    leaf_meaning = meaning(facts.tree, is_final=facts.tree.origin.stands_alone)
    if view.members and options.root is None and not options.path_only:
        return _of_model(view, view.members, leaf_meaning)
    row = facts.row.routed.binding.table if facts.row else None
    trials = [] if options.path_only else [trial_of(facts.tree, row, voice_for(options))]
    return Exploration(
        [Member(openable(facts, options), 0 if trials else None)], trials, leaf_meaning
    )


def _of_model(view: TreeView, source: Members, leaf_meaning: str) -> Exploration:
    options, first, model = view.options, view.presenter.facts, source.model()
    voice, row = voice_for(options), first.row.routed.binding.table if first.row else None
    forest = model.forest if model.forest and model.forest.n_nodes <= _MOST_ROUTED else None
    if model.forest and first.tree.inputs.names != model.forest.inputs.names:  # the data named them
        model = replace(model, forest=name_features(model.forest, first.tree.inputs.names))
        forest = forest and model.forest
    overview = overview_of(model, model.count)
    order = [use.column for use in overview.features]
    trials = [trial_of(forest, row, voice, order)] if forest else []

    members, room = list[Member](), _MOST_DRAWN
    for number, spread, weight in _ranked(overview):
        facts = source.facts(number) if number else first
        room -= facts.tree.n_nodes * (_NODES_A_CHART if facts.data else 1)
        if members and room < 0:
            break
        if forest is None:
            trials.append(trial_of(facts.tree, row, voice, order))
        root = 0 if forest is None else int(forest.shape.roots[number])
        place = ", ".join(place_in_model(facts.tree.origin, voice))
        tree = openable(facts, options)
        members.append(Member(tree, len(trials) - 1, root, number, place, spread, weight))

    looks = Options(theme=options.theme, language=options.language, formats=options.formats)
    scene = features_view(overview, looks).scene(Ruler(), True, None)
    refusal = _why_no_answer(model, forest)
    scoring = None
    if not refusal:
        combination = model.combination
        names = [[class_name(label, voice) for label in own] for own in combination.labels]
        scores = model.node_scores * model.sample.shape.is_leaf
        scoring = Scoring(
            combination, scores, model.tree_outputs, names, has_probabilities(combination)
        )
    whole = WholeModel(model_name(model, voice), model.count, scene, scoring, clean(refusal))
    return Exploration(members, trials, leaf_meaning, whole)


def _ranked(overview: Overview) -> list[tuple[int, str, float]]:
    """Trees whose spread is not known, or is nothing, come last and in order."""
    spreads = np.array([tree.spread for tree in overview.trees])
    texts = with_same_decimals(spreads, spreads[0]) if len(spreads) else []
    found = [(t.number, text, t.spread / spreads[0]) for t, text in zip(overview.trees, texts)]
    rest = np.setdiff1d(np.arange(overview.model.count), [tree.number for tree in overview.trees])
    return found + [(number, "", 0) for number in rest.tolist()]


def _why_no_answer(model: EnsembleData, forest: TreeData | None) -> str:
    combination = model.combination
    if combination.refusal:
        return combination.refusal
    if combination.live:
        return f"only the live {combination.live.name} can work it out"
    if forest is None:
        return f"it has more than {_MOST_ROUTED:,} nodes"
    return "its leaves hold formulas" if forest.outcomes.linear else ""
