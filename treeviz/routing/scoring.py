"""A whole model's answers, a block of rows at a time."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from treeviz.model.combination import Combination, LiveModel, Pooling
from treeviz.model.ensemble import EnsembleData
from treeviz.model.schema import Feature
from treeviz.routing.answers import Answers, require_all
from treeviz.routing.linear import linear_outputs
from treeviz.routing.links import by_answer, decided, outputs_of
from treeviz.routing.live import native_rows, refusing
from treeviz.routing.matching import match_columns
from treeviz.routing.route import Routed, route_table
from treeviz.tables.table import Table
from treeviz.util.columns import Array, Coded
from treeviz.util.errors import OptionError
from treeviz.util.progress import Progress

_PAIRS_IN_A_BLOCK = 1 << 21  # of a tree and a row
_LEAST_ROWS = 256


def in_blocks(model: EnsembleData, table: Table) -> Iterator[tuple[int | None, Table]]:
    """Each block with its first row, which is None if it is the whole table."""
    height = max(_PAIRS_IN_A_BLOCK // model.count, _LEAST_ROWS)
    with Progress(table.n_rows) as progress:
        for number, block in enumerate(table.blocks(height)):
            yield None if block is table else number * height, block
            progress.advance(block.n_rows)


def model_answers(model: EnsembleData, table: Table) -> Iterator[Answers]:
    for first_row, block in in_blocks(model, table):
        yield answers_for(model, block)._replace(first_row=first_row)


def leaf_ids(model: EnsembleData, table: Table) -> Array:
    """By row and tree."""
    forests, found = list(model.forests()), np.empty((table.n_rows, model.count), np.intp)
    for first_row, block in in_blocks(model, table):
        start, first_tree = first_row or 0, 0
        for routed in (route_table(forest, block) for forest in forests):
            require_all(routed.stuck, routed.reason, table.n_rows > 1, start)
            ids = np.atleast_2d(routed.tree.ids.take(routed.nodes))
            found[start : start + block.n_rows, first_tree : first_tree + len(ids)] = ids.T
            first_tree += len(ids)
    return found


def require_answers(model: EnsembleData, what: str = "prediction") -> None:
    if model.combination.refusal:
        raise OptionError(f"this {model.source} gives no {what}: {model.combination.refusal}")


def require_probabilities(model: EnsembleData) -> None:
    require_answers(model, "probabilities")
    if not has_probabilities(model.combination):
        fix = "predict gives its classes" if model.combination.classes else "it predicts numbers"
        raise OptionError(f"this {model.source} gives no probabilities; {fix}")


def has_probabilities(combination: Combination) -> bool:
    live = combination.live
    return bool(
        combination.classes
        and (live.predict_proba if live else combination.link.gives_probabilities)
    )


def answers_for(model: EnsembleData, table: Table) -> Answers:
    require_answers(model)
    combination = model.combination
    if combination.live:
        return _live_answers(model, combination.live, table)
    assert model.forest is not None
    routed = route_table(model.forest, table)
    outputs = outputs_of(combination, scores_of(model, routed))
    return Answers(
        decided(combination, outputs),
        combination.labels,
        routed.stuck,
        routed.reason,
        partial(by_answer, combination, outputs) if has_probabilities(combination) else None,
    )


def scores_of(model: EnsembleData, routed: Routed) -> Array:
    """For each row, the raw scores."""
    combination, nodes = model.combination, np.atleast_2d(routed.nodes)
    if combination.pooling is Pooling.MEDIAN:
        return _weighted_medians(model.node_scores[0][nodes], np.array(combination.weights))[
            :, None
        ]
    sums = np.zeros((nodes.shape[1], len(combination.base)))
    for first in np.unique(model.tree_outputs).tolist():
        is_own = model.tree_outputs == first
        own = nodes if is_own.all() else nodes[is_own]
        for score, at_nodes in enumerate(model.node_scores, first):
            added = at_nodes.take(own, mode="wrap")
            if routed.tree.outcomes.linear:
                added = linear_outputs(routed.binding, own, added)
            # Tree by tree, as the libraries add, so that a tied vote stays tied.
            sums[:, score] = added.sum(axis=0) if len(sums) != 1 else added.cumsum()[-1]
    scores: Array = sums / combination.divisor + combination.base
    return scores


def _weighted_medians(values: Array, weights: Array) -> Array:
    """Down each column, the first value at which the running weight reaches half."""
    order = np.argsort(values.T, axis=1)
    running, rows = np.cumsum(weights[order], axis=1), np.arange(len(order))
    medians: Array = values[order[rows, (running >= running[:, -1:] / 2).argmax(axis=1)], rows]
    return medians


def _live_answers(model: EnsembleData, live: LiveModel, table: Table) -> Answers:
    combination, tree = model.combination, model.sample
    if not table.n_rows:
        none = [np.zeros((0, len(classes))) for classes in combination.classes]
        values = np.zeros((0, len(none) or 1), np.intp if none else float)
        return Answers(values, combination.labels, np.zeros(0, np.intp), str, lambda: none)
    rows = native_rows(tree, match_columns(tree.inputs, table, tree.features or [Feature("", 0)]))

    def probabilities() -> list[Array]:
        assert live.predict_proba is not None
        with refusing(live.name):
            found = live.predict_proba(rows)
        return found if isinstance(found, list) else by_answer(combination, found)

    with refusing(live.name):
        found = live.predict(rows)
    found = np.asarray(found.toarray() if hasattr(found, "toarray") else found)
    values = found.reshape(table.n_rows, -1)
    if combination.classes:
        columns = zip(combination.classes, values.T.tolist())
        values = np.column_stack([Coded.of(c).map(own.index).array(np.intp) for own, c in columns])
    asks = probabilities if has_probabilities(combination) else None
    return Answers(values, combination.labels, np.zeros(0, np.intp), str, asks)
