"""The user's row and data, as they pass through the tree."""

from dataclasses import replace
from functools import cache
from numbers import Integral
from typing import Any

import numpy as np

from treeviz.analysis.target import Target, is_scorable, read_target, unmatched
from treeviz.model.naming import name_features
from treeviz.model.parts import MISSING, NO_OP, Feature
from treeviz.model.tree import Tree
from treeviz.routing.cityhash import category_hash
from treeviz.routing.route import Routed, route_row, route_table
from treeviz.tables.table import Table, as_table, distinct
from treeviz.util.columns import Array, Coded
from treeviz.util.errors import OptionError, RowError
from treeviz.views.options import Options
from treeviz.wording.numbers import formatted, percents


class Rows:
    """Routed rows, sorted so that those under any node lie together."""

    def __init__(self, routed: Routed, target: Target | None = None) -> None:
        self.routed, self.target, self.shape = routed, target, routed.tree.shape
        self.order = np.argsort(routed.nodes, kind="stable")
        self.stops = routed.nodes[self.order]
        self.numbers = cache(lambda f: routed.binding.numbers(routed.tree.features[f])[0])
        self.codes = cache(lambda f: routed.binding.codes(routed.tree.features[f])[0])

    def at(self, node: int) -> Array:
        start, stop = np.searchsorted(self.stops, [node, self.shape.end[node]])
        return self.order[start:stop]

    def totals(self, nodes: Array, values: Array | None = None) -> Array:
        """The number of rows under each node, or the sum of their `values`."""
        start, stop = np.searchsorted(self.stops, [nodes, self.shape.end[nodes]])
        running = (
            np.arange(len(self.order) + 1)
            if values is None
            else np.append(0, np.cumsum(values[self.order]))
        )
        totals: Array = running[stop] - running[start]
        return totals

    def class_counts(self, nodes: Array) -> Array | None:
        if self.target is None or not self.target.classes:
            return None
        codes = range(len(self.target.classes))
        return np.column_stack([self.totals(nodes, self.target.values == code) for code in codes])

    def count_texts(self, nodes: Array, scored: Array) -> Coded[str]:
        """`n=12`, and where `scored` how well the tree does on those rows."""
        texts = Coded.distinct(self.totals(nodes)).map(lambda count: f"n={count}")
        if self.target is None or not is_scorable(self.routed.tree):
            return texts
        scores = self.target.scores(self.routed)
        judged = self.totals(nodes, ~np.isnan(scores))
        at = np.flatnonzero(scored & (judged > 0))
        means = self.totals(nodes[at], np.nan_to_num(scores)) / judged[at]
        if self.target.classes:
            marks = [f", {percent}% right" for percent in percents(means).tolist()]
        else:
            marks = [f", MAE {error}" for error in formatted(np.round(means, 12), 3)]
        return texts.pair(Coded.filled("", len(nodes)).put(at, Coded.of(marks))).map("".join)

    def sharpen(self, edges: Array, nearest: Array, missing: Array) -> None:
        """Narrow `nearest` to these rows' values, and mark the edges that missing ones take."""
        tree = self.routed.tree
        splits = self.shape.parent[edges]
        for i in np.flatnonzero(self.totals(splits)).tolist():
            edge, feature = int(edges[i]), int(tree.feature[splits[i]])
            if tree.branches.op[edge] == NO_OP:
                if tree.branches.flags[edge] & MISSING:
                    missing[i] |= np.isnan(self.codes(feature)[self.at(edge)]).any()
                continue
            values = self.numbers(feature)[self.at(int(splits[i]))]
            missing[i] |= bool(tree.branches.flags[edge] & MISSING) and np.isnan(values).any()
            cut = tree.edge_cuts[edge]
            nearest[i, 0] = values.max(initial=nearest[i, 0], where=values <= cut)
            nearest[i, 1] = values.min(initial=nearest[i, 1], where=values > cut)


def gather(tree: Tree, options: Options) -> tuple[Tree, Rows | None, Rows | None]:
    """The tree with any names that the rows supply; the highlighted row; the data."""
    row, data = options.row, None
    if options.data is not None:
        table, answers = _split_target(as_table(options.data), options.target)
        if not table.n_rows:
            raise RowError("data has no rows")
        if not tree.inputs.named and table.ordered and table.width == len(tree.inputs.names):
            names = table.names or ()
            if (
                names
                and all(isinstance(name, str) for name in names)
                and len(set(names)) == len(names)
            ):
                tree = name_features(tree, names)
        routed = route_table(tree, table)
        target = None if answers is None else read_target(tree, answers, 0)
        if target is not None and (problem := unmatched(tree, target)):
            raise RowError(problem)
        data = Rows(routed, target)
        tree = with_category_names(tree, routed)
        if isinstance(row, Integral):
            row = table.row(int(row))
    elif isinstance(row, Integral):
        raise OptionError("a row number needs data; or give the row's values")
    if row is None:
        return tree, None, data
    routed = route_row(tree, row)
    routed.leaves()
    return with_category_names(tree, routed), Rows(routed), data


def _split_target(table: Table, target: Any) -> tuple[Table, Table | None]:
    if target is None:
        return table, None
    if isinstance(target, str):
        position = table.require(target)
        return table.without(position), replace(
            table, width=1, column=lambda _: table.column(position)
        )
    column = target if hasattr(target, "iloc") and target.ndim == 1 else np.asarray(target)
    if column.shape not in ((table.n_rows,), (table.n_rows, 1)):
        raise OptionError(
            f"target must be a column's name, or one value for each of the {table.n_rows:,} rows"
        )
    return table, Table(table.n_rows, 1, lambda _: column if column.ndim == 1 else column[:, 0])


def with_category_names(tree: Tree, routed: Routed) -> Tree:
    """CatBoost keeps only the hashes of categories; the rows tell what some of them stand for."""

    def named(feature: Feature) -> Feature:
        table, position = (
            routed.binding.source(feature) if feature.coding == "hash" else (None, None)
        )
        if table is None or position is None:
            return feature
        names = {
            category_hash(value): str(value) for value in distinct(table.column(position)).values
        }
        return replace(feature, labels=tuple(map(names.get, feature.categories, feature.labels)))

    if all(feature.coding != "hash" for feature in tree.features):
        return tree
    return replace(tree, features=tuple(map(named, tree.features)))
