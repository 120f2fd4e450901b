"""Tests and values worded so that they hold for the rows that are shown."""

import re

import numpy as np

from treeviz.analysis.rows import Rows
from treeviz.model.parts import NO_OP
from treeviz.model.tree import Tree
from treeviz.util.cells import is_blank
from treeviz.util.columns import Array, Coded
from treeviz.util.text import clean
from treeviz.wording.clauses import path_clauses
from treeviz.wording.edges import category_name, edge_texts, says_missing
from treeviz.wording.numbers import shown_thresholds, shown_value

_SHOWN_BOUND = re.compile(r"[<>≤≥]=? (\S+)")


def _observed(tree: Tree, edges: Array, shown: list[Rows]) -> tuple[Array, Array | None]:
    missing = says_missing(tree, edges)
    if not shown:
        return missing, None
    nearest = np.tile([-np.inf, np.inf], (len(edges), 1))
    for rows in shown:
        rows.sharpen(edges, nearest, missing)
    return missing, nearest


def true_edge_texts(tree: Tree, edges: Array, shown: list[Rows], plain: bool = False) -> Coded[str]:
    return edge_texts(tree, edges, *_observed(tree, edges, shown), plain)


def way_to(tree: Tree, node: int, shown: list[Rows], plain: bool) -> str:
    """The conditions that lead to a node, with thresholds as short as those on edges."""
    edges = tree.shape.path(node)[1:]
    bounds = shown_thresholds(tree, edges, _observed(tree, edges, shown)[1]).map(float).tolist()
    return " and ".join(path_clauses(tree, node, plain, [0, *bounds]))


def row_values(tree: Tree, row: Rows, splits: Array, conditions: list[str]) -> list[str]:
    """The row's value at each split, given the condition shown on the edge that it takes."""
    return [_value(tree, row, split, text) for split, text in zip(splits.tolist(), conditions)]


def _value(tree: Tree, row: Rows, split: int, condition: str) -> str:
    position = int(tree.feature[split])
    feature = tree.features[position]
    cell = row.routed.binding.cell(0, feature)
    if tree.branches.op[split + 1] != NO_OP and not np.isnan(number := row.numbers(position)[0]):
        bound = _SHOWN_BOUND.match(condition)
        return shown_value(float(number), [float(bound[1])] if bound else [])
    code = row.codes(position)[0] if feature.categories else np.nan
    if code >= 0 and feature.coding != "value":
        return category_name(feature, int(code))
    if code >= 0 or code < 0:
        return clean(cell)
    return "missing" if is_blank(cell) else f"{clean(cell)} (missing)"
