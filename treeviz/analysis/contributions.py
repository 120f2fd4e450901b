"""How much each column moves a model's score for each row, from the typical score."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from treeviz.analysis.shapley.by_node import ByNode
from treeviz.analysis.shapley.by_path import add_by_path
from treeviz.analysis.shapley.groves import Grove, NoBranch, Stakes, grove_bounds, node_shares
from treeviz.model.combination import Pooling
from treeviz.model.ensemble import EnsembleData
from treeviz.model.tree import TreeData
from treeviz.routing.answers import require_all
from treeviz.routing.binding import Binding
from treeviz.routing.route import Routed, route_table
from treeviz.routing.running import all_cells
from treeviz.tables.table import Table
from treeviz.util.columns import Array, Coded
from treeviz.util.errors import OptionError, RowError
from treeviz.util.limits import MAX_FEATURES_ON_A_PATH
from treeviz.util.progress import Progress

_FEW_ROWS = 4  # up to here, rows are taken one by one
_NODES_FOR_ONE_ROW, _NODES_FOR_MANY = 32_768, 2_048  # in a grove
_MOST_ROWS, _MOST_CELLS = 16_384, 1 << 26  # in a block; a cell is a node and a row


@dataclass(frozen=True, eq=False)
class Contributions:
    """For each row, `base` plus the sum of `values` over the features is the raw score."""

    values: Array  # by row and feature, and by output if there are several
    base: Any  # a number, or an array with one for each output
    feature_names: tuple[str, ...]


def why_no_contributions(model: EnsembleData) -> str:
    """Empty if it has them."""
    forest, combination = model.forest, model.combination
    if forest is None:
        return combination.refusal or "its answer is not a sum over its trees"
    if combination.pooling is Pooling.MEDIAN:
        return "it takes the median of its trees, and not their sum"
    if forest.outcomes.linear:
        return "its leaves hold formulas"
    if forest.branches.doubt is not None or forest.outcomes.cut_off is not None:
        return "its thresholds are rounded, or its branches cut off; use the model itself"
    if forest.outcomes.cover is None:
        return "it does not say how many training rows reached each node"
    if combination.refusal or model.is_finite:
        return combination.refusal
    return "a leaf or the base score is not a finite number"


def _places(forest: TreeData) -> tuple[tuple[str, ...], list[tuple[int, ...]]]:
    """The names of the columns, and for each feature the columns that get its contribution.

    What a step such as PCA makes has no one raw column, so it gets a column of its own.
    """
    names, made, places = list(forest.inputs.names), dict[Any, int](), []
    for feature in forest.features:
        own = feature.statistic.category_columns if feature.statistic else (feature.column,)
        if feature.made_by and own not in made:
            made[own] = len(names)
            names.append(feature.subject)
        places.append((made[own],) if feature.made_by else own)
    return tuple(names), places


class Explainer:
    def __init__(self, model: EnsembleData) -> None:
        if reason := why_no_contributions(model):
            raise OptionError(f"this {model.source} gives no contributions: {reason}")
        assert model.forest is not None
        self.forest = forest = model.forest
        self.n_scores, shape = len(model.combination.base), forest.shape

        self.names, places = _places(forest)
        players = Coded.of(places)
        self.groups, compact = players.values, players.codes
        own = np.append(compact, 0)[forest.feature]
        has_statistics = any(feature.statistic for feature in forest.features)
        self.players = (
            own if forest.encoded_column is None or has_statistics else forest.encoded_column
        )
        first_scores = model.tree_outputs[shape.tree_number]
        accounts = own[shape.parent] * self.n_scores + first_scores
        self.stakes = Stakes(model.node_scores / model.combination.divisor, accounts)

        # For each of its scores, what each tree gives the training rows on average.
        at_leaves = np.where(shape.is_leaf, self.stakes.values, 0) * node_shares(forest)
        self.tree_means = np.add.reduceat(at_leaves, shape.roots, axis=1)
        self.base = np.array(model.combination.base)
        for score, means in enumerate(self.tree_means):
            self.base[score:] += np.bincount(model.tree_outputs, means, self.n_scores - score)

    @cached_property
    def first_splits(self) -> dict[int, int]:
        """For each column that is tested by itself, a split that tests it."""
        forest = self.forest
        is_plain = np.array([bool(f.made_by or not f.statistic) for f in forest.features] + [False])
        splits = np.flatnonzero(is_plain[forest.feature])
        tested, first = np.unique(
            self.stakes.accounts[splits + 1] // self.n_scores, return_index=True
        )
        return {self.groups[at][0]: split for at, split in zip(tested, splits[first].tolist())}

    def _groves(self, n_nodes: int) -> Iterator[Grove]:
        for bounds in grove_bounds(self.forest.shape, n_nodes):
            grove = Grove(self.forest, self.players, *bounds)
            if grove.n_players.max() > MAX_FEATURES_ON_A_PATH:
                limit = f"the limit of {MAX_FEATURES_ON_A_PATH} features"
                raise OptionError(f"a path is past {limit} for contributions; prune the tree")
            yield grove

    @cached_property
    def _by_node(self) -> list[ByNode]:
        return [ByNode(grove, self.stakes) for grove in self._groves(_NODES_FOR_ONE_ROW)]

    def contributions(self, table: Table) -> Contributions:
        by_column = np.zeros((len(self.names), self.n_scores, table.n_rows))
        largest = int(self.forest.shape.size[self.forest.shape.roots].max()) + _NODES_FOR_MANY
        height = min(
            _MOST_ROWS, _MOST_CELLS // max(largest, 8 * len(self.groups) * self.n_scores) + 1
        )
        with Progress(table.n_rows) as progress:
            for start, block in zip(range(0, table.n_rows, height), table.blocks(height)):
                totals = self._totals(block, start if table.n_rows > 1 else None, progress)
                by_group = totals.reshape(-1, self.n_scores, block.n_rows)
                for columns, total in zip(self.groups, by_group):
                    for column in columns:  # they share alike, as they do in CatBoost
                        by_column[column, :, start : start + height] += total / len(columns)
        values = np.ascontiguousarray(by_column.transpose(2, 0, 1))
        if self.n_scores > 1:
            return Contributions(values, self.base.copy(), self.names)
        return Contributions(values[..., 0], float(self.base[0]), self.names)

    def _totals(self, table: Table, first_row: int | None, progress: Progress) -> Array:
        binding = Binding(self.forest, table)
        binding.require_columns()
        if self.forest.pipeline is None and self.forest.branches.float32_threshold is None:
            with suppress(NoBranch):  # routing may yet find that a column holds dates
                return self._summed(binding, progress)
        routed = route_table(self.forest, table)
        require_all(routed.stuck, routed.reason, first_row is not None, first_row or 0)
        try:
            return self._summed(routed.encoded or routed.binding, progress)
        except NoBranch as stop:
            reason = Routed(routed.binding, np.full(table.n_rows, stop.split)).reason(stop.row)
            where = "" if first_row is None else f"row {first_row + stop.row}: "
            raise RowError(where + reason) from None

    def _summed(self, binding: Binding, progress: Progress) -> Array:
        """By account and row."""
        n_rows, cells = binding.table.n_rows, all_cells(binding)
        totals = np.zeros((max(len(self.groups), 1) * self.n_scores, n_rows))
        if n_rows <= _FEW_ROWS:
            for method in self._by_node:
                for o, own in zip(method.grove.passing(binding.tree, cells).T, totals.T):
                    method.add(o, own)
            return totals
        for grove in self._groves(_NODES_FOR_MANY):
            add_by_path(grove, self.stakes, grove.passing(binding.tree, cells), totals)
            progress.advance(n_rows * len(grove.nodes) / self.forest.n_nodes)
        return totals
