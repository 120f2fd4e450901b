"""The DOT that scikit-learn's `export_graphviz` writes, turned back into its arrays."""

import html
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.outcomes import Outcomes, SupportKind
from treeviz.model.questions import NUMBER
from treeviz.model.schema import ColumnOrder, Inputs, Precision
from treeviz.model.sources import Model
from treeviz.model.tree import TreeData
from treeviz.readers.models.common import model_inputs
from treeviz.readers.models.sklearn_arrays import NodeArrays, outcomes_of, tree_of
from treeviz.readers.models.sklearn_nodes import CRITERIA
from treeviz.readers.printed.outline import (
    as_labels,
    class_order,
    damaged,
    features_named,
    separate_trees,
)
from treeviz.readers.printed.rounding import THRESHOLD, places, to_places
from treeviz.util.columns import Array, Coded, objects
from treeviz.util.errors import SourceError

_GRAPH = re.compile(r'digraph\s+"?Tree"?\s*\{')
_STATEMENT = re.compile(
    r"""(?<![\w.])"?(?P<node>\d++)"?\s*+(?:->\s*+"?(?P<child>\d++)
        | \[(?:[^]["]|"[^"]*+")*?\blabel\s*=\s*
          (?:"(?P<plain>(?:[^"\\]|\\.)*+)" | <(?P<html>.*?)>(?=\s*[],\n])))
    | \{[^{}]*+\} | (?P<end>\})""",
    re.VERBOSE | re.DOTALL,
)
# With label="root" or "none", most nodes give these in the same order without their names.
_LABEL = re.compile(
    rf"""(?:(?:node\ )?\#\d+\n)?
    (?:(?P<feature>.+?)\ (?:<=|≤)\ (?P<threshold>{THRESHOLD})\n)?
    (?:(?:(?P<criterion>\w+)\ =\ )?(?P<impurity>{NUMBER})\n)??
    (?:samples\ =\ )?(?P<samples>\d+|[\d.]+%)
    (?:\n(?:value\ =\ )?(?P<value>\[[][\s\d.,e+-]+\]|{NUMBER}))?
    (?:\n(?:class\ =\ )?(?P<name>(?!{NUMBER}\n).+))?""",
    re.VERBOSE | re.DOTALL,
)
_CUT_OFF = "(...)"
_POSITION = r"[xXy](?:\[(\d+)\]|<SUB>(\d+)</SUB>)"


class _Graph(NamedTuple):
    labels: dict[int, str]
    children: dict[int, list[int]]


def read(text: str) -> Model | None:
    graphs = [_graph(text, start.end()) for start in _GRAPH.finditer(text)]
    graphs = [graph for graph in graphs if _parsed(graph.labels.get(0, ""))]
    return separate_trees(list(map(_tree, graphs))) if graphs else None


def _graph(text: str, start: int) -> _Graph:
    graph = _Graph({}, {})
    for found in _STATEMENT.finditer(text, start):
        if found["end"]:
            return graph
        if found["child"]:
            graph.children.setdefault(int(found["node"]), []).append(int(found["child"]))
        elif found["node"]:
            graph.labels[int(found["node"])] = _label_text(found["plain"], found["html"])
    raise SourceError("the graph ends before its closing brace; export it again")


def _label_text(plain: str | None, markup: str | None) -> str:
    if markup is not None:
        return html.unescape(markup.replace("<br/>", "\n").replace('\\"', '"'))
    return re.sub(r"\\\r?\n", "", plain or "").replace("\\n", "\n").replace('\\"', '"')


def _parsed(label: str) -> re.Match[str] | None:
    return _LABEL.fullmatch(label.strip())


def _tree(graph: _Graph) -> TreeData:
    ids = [node for node in sorted(graph.labels) if graph.labels[node] != _CUT_OFF]
    nodes = [_parsed(graph.labels[node]) for node in ids]
    if None in nodes:
        raise damaged(f"node {ids[nodes.index(None)]} has a label of another form")
    fields = [node.groupdict() for node in nodes if node]
    column = {key: [each[key] for each in fields] for key in fields[0]}
    left, right, cut_off = _sides(graph, ids, column["threshold"])
    tested, inputs = _features([name for name, at in zip(column["feature"], left) if at >= 0])
    feature = np.full(len(ids), -1)
    feature[left >= 0] = tested
    impurity = None if None in column["impurity"] else np.array(column["impurity"], float)
    threshold = np.array([text or 0 for text in column["threshold"]], float)
    counts = np.array([text.rstrip("%") for text in column["samples"]], float)
    value = _values(column["value"], left, right, counts)
    arrays = NodeArrays(left, right, feature, threshold, value, counts, impurity=impurity)

    # One number of places serves them all, and only its trailing zeros are left out.
    count = places(filter(None, column["threshold"] + column["impurity"]))
    doubt = Coded.distinct(threshold).map(lambda each: to_places(each, count)).tolist()
    outcomes = _outcomes(arrays, column)
    if cut_off.any():
        tests = zip(column["feature"], column["threshold"], cut_off)
        hidden = objects([f"{name} <= {cut}" if hides else None for name, cut, hides in tests])
        outcomes = replace(outcomes, cut_off=cut_off, notes={"split": hidden})
    tree = tree_of(arrays, outcomes, inputs, "scikit-learn's export_graphviz", np.array(doubt))
    if tree.n_nodes < len(ids):
        raise damaged("some nodes have no edge into them")
    return replace(tree, ids=np.array(ids)[tree.ids])


def _sides(
    graph: _Graph, ids: list[int], thresholds: Sequence[str | None]
) -> tuple[Array, Array, Array]:
    """Each node's left and right child, and whether both are cut off."""
    position, found = dict(zip(ids, range(len(ids)))), []
    for node, threshold in zip(ids, thresholds):
        children = sorted(graph.children.get(node, ()))  # the left one is always numbered first
        if [graph.labels.get(child) for child in children] == [_CUT_OFF] * 2:
            found.append([-1, -1, True])
        elif len(children) != 2 * (threshold is not None) or not position.keys() >= {*children}:
            raise damaged(f"node {node} lacks a child, or has one too many")
        else:
            found.append([*([position[child] for child in children] or [-1, -1]), False])
    left, right, cut_off = np.array(found, np.intp).T
    return left, right, cut_off.astype(bool)


def _features(names: list[str]) -> tuple[Array, Inputs]:
    tested = features_named(names, _POSITION)
    if all(isinstance(feature, int) for feature in tested):
        width = max(map(int, tested), default=-1) + 1
        inputs = model_inputs(None, width, precision=Precision.FLOAT32, order=ColumnOrder.OPEN)
        return np.array(tested, np.intp), inputs
    known = Coded.of(names)
    inputs = Inputs(tuple(known.values), order=ColumnOrder.UNKNOWN, precision=Precision.FLOAT32)
    return known.codes, inputs


def _values(texts: Sequence[str | None], left: Array, right: Array, counts: Array) -> Array:
    """Early versions give them only at the leaves."""
    rows = [
        [re.findall(NUMBER, output) for output in re.findall(r"[^][]*\d[^][]*", text or "")]
        for text in texts
    ]
    given = [at for at, row in enumerate(rows) if row]
    values = np.zeros((len(rows), *np.shape(rows[-1])))
    try:
        values[given] = np.array([rows[at] for at in given], float)
    except ValueError:
        raise damaged("its nodes' values differ in length") from None
    for at in reversed([at for at, row in enumerate(rows) if not row]):
        if left[at] < 0:
            raise damaged("a leaf has no value")
        children = [left[at], right[at]]
        weights = counts[children] / counts[at] if values.shape[2] == 1 else np.ones(2)
        values[at] = np.tensordot(weights, values[children], 1)
    return values


def _outcomes(arrays: NodeArrays, column: dict[str, list[Any]]) -> Outcomes:
    counts, is_percent = arrays.n_node_samples, "%" in column["samples"][0]
    names = as_labels(features_named(column["name"], _POSITION)) if all(column["name"]) else []
    splits = np.flatnonzero(arrays.children_left >= 0)
    left, right = arrays.children_left[splits], arrays.children_right[splits]
    assert counts is not None
    if np.abs(counts[left] + counts[right] - counts[splits]).max(initial=0) > 0.2 * is_percent:
        raise damaged("its samples do not add up")
    labels = class_order(arrays.value[:, 0], names) if names else None
    outcomes = outcomes_of(arrays, labels)
    if labels:
        # The names settle the ties that rounding has made.
        codes = Coded.of(names).map(labels.index)
        outcomes = replace(outcomes, values=codes.array(np.intp)[:, None])
    if not outcomes.is_class and outcomes.impurity is not None:
        named = column["criterion"][0] or "impurity"
        outcomes = replace(outcomes, criterion=CRITERIA.get(named, named))
    if not is_percent:
        return outcomes
    is_weighted = False
    if outcomes.shares is not None:  # then a split's shares are no mean of its children's
        parts = outcomes.shares * counts[:, None]
        gap = np.abs(parts[left] + parts[right] - parts[splits]).max(initial=0)
        is_weighted = gap > 0.2 + 100 * 10.0 ** -places(
            re.findall(NUMBER, "".join(column["value"]))
        )
    return replace(outcomes, support_kind=SupportKind.PERCENT, weighted=bool(is_weighted))
