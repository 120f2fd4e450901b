"""The portable JSON form of a Tree; docs/portable-format.md describes it."""

import json
import math
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, get_args

import numpy as np

from treeviz.model.parts import (
    GE,
    GT,
    LE,
    LT,
    NO_OP,
    Branches,
    Coding,
    Feature,
    Inputs,
    Linear,
    Origin,
    Outcomes,
    Precision,
)
from treeviz.model.shape import Shape
from treeviz.model.tree import Tree
from treeviz.plugins.specs import Model
from treeviz.util.columns import Array, Coded
from treeviz.util.errors import OutputError, SourceError, quoted
from treeviz.util.limits import check_size

VERSION = 1
_OPS = {NO_OP: "", LE: "<=", GT: ">", LT: "<", GE: ">="}
_KINDS = ("class", "value", "contribution", "path length")


def to_json(tree: Tree) -> str:
    branches, outcomes = tree.branches, tree.outcomes
    nodes = {
        "id": tree.ids,
        "parent": tree.shape.parent,
        "feature": tree.feature,
        "op": [_OPS[op] for op in branches.op.tolist()],
        "threshold": branches.threshold,
        "members": branches.members.tolist(),
        "flags": branches.flags,
        "values": outcomes.values,
        "shares": outcomes.shares,
        "support": outcomes.support,
    }
    described = {key: value for key, value in _record(outcomes).items() if key not in nodes}
    described["linear"] = [
        {"node": node, **_record(leaf)} for node, leaf in outcomes.linear.items()
    ]
    document = {
        "treeviz": VERSION,
        "origin": _written(_record(tree.origin)),
        "inputs": _written(_record(tree.inputs)),
        "features": _written([_record(feature) for feature in tree.features]),
        "outcomes": _written(described),
        "nodes": {key: _column(column) for key, column in nodes.items()},
    }
    text = json.dumps(document, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace").decode() + "\n"


def _record(part: Any) -> dict[str, Any]:
    return {field.name: getattr(part, field.name) for field in fields(part)}


def _column(column: Any) -> Any:
    if not isinstance(column, np.ndarray):
        return column
    cells, odd = column.astype(object), ~np.isfinite(column)
    cells[odd] = [str(value) for value in column[odd]]
    return cells.tolist()


def _written(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _written(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_written(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    raise OutputError(f"JSON cannot hold {quoted(value)}; use text or numbers as labels")


def _restored(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_restored, value))
    return float(value["float"]) if isinstance(value, dict) else value


def _part(kind: type, record: Mapping[str, Any], **columns: Any) -> Any:
    part = kind(**{key: _restored(value) for key, value in record.items()}, **columns)
    for field in fields(part):
        value, default = getattr(part, field.name), field.default
        if isinstance(default, str | tuple | int) and type(value) is not type(default):
            raise TypeError(f"{field.name} has the wrong type")
    return part


def read(document: Mapping[str, Any]) -> Model:
    if document["treeviz"] != VERSION:
        found = quoted(document["treeviz"])
        raise SourceError(f"this file has format version {found}, not {VERSION}; upgrade treeviz")
    try:
        tree = _tree(document)
        _check(tree)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise SourceError(f"this treeviz file is damaged ({error}); convert it again") from error
    return Model(1, lambda _: tree)


def _tree(document: Mapping[str, Any]) -> Tree:
    nodes, described = document["nodes"], dict(document["outcomes"])
    n_nodes = len(nodes["parent"])
    check_size(n_nodes)

    def column(key: str, kind: type, dimensions: int = 1) -> Array:
        array: Array = np.array(nodes[key], kind)
        if array.ndim != dimensions or len(array) != n_nodes or not array.size:
            raise ValueError(f"{key} has the wrong length")
        return array

    parent, codes = column("parent", np.intp), {text: op for op, text in _OPS.items()}
    if parent[0] != -1 or ((parent[1:] < 0) | (parent[1:] >= np.arange(1, n_nodes))).any():
        raise ValueError("the nodes are not in preorder")
    linear = {
        int(leaf["node"]): Linear(
            float(_restored(leaf["constant"])),
            tuple(map(int, leaf["features"])),
            tuple(map(float, _restored(leaf["weights"]))),
        )
        for leaf in described.pop("linear")
    }
    return Tree(
        Shape(parent),
        column("id", np.intp),
        column("feature", np.intp),
        Branches(
            np.array([codes[text] for text in column("op", object)], np.uint8),
            column("threshold", float),
            Coded.of(tuple(map(int, members)) for members in nodes["members"]),
            column("flags", np.uint8),
        ),
        _part(
            Outcomes,
            described,
            values=column("values", np.intp if described["kind"] == "class" else float, 2),
            shares=None if nodes["shares"] is None else column("shares", float, 2),
            support=None if nodes["support"] is None else column("support", float),
            linear=linear,
        ),
        tuple(_part(Feature, record) for record in document["features"]),
        _part(Inputs, document["inputs"]),
        _part(Origin, document["origin"]),
    )


def _check(tree: Tree) -> None:
    """Everything that routing and drawing take for granted."""
    shape, outcomes, inputs, origin = tree.shape, tree.outcomes, tree.inputs, tree.origin
    members, at_leaves = tree.branches.members, outcomes.values[shape.is_leaf]
    counts = np.array([len(feature.categories) for feature in tree.features] + [0])
    highest = members.map(lambda codes: max(codes, default=-1)).array(np.intp)
    texts = [*inputs.names, *origin.notes, origin.source, *(f.name for f in tree.features)]
    holds = {
        "nodes": (shape.end[1:] <= shape.end[shape.parent[1:]]).all()
        and len(members) == tree.n_nodes,
        "features": ((tree.feature == -1) == shape.is_leaf).all()
        and tree.feature.min() >= -1
        and tree.feature.max() < len(tree.features)
        and all(_sound(feature, inputs) for feature in tree.features),
        "categories": (highest < counts[tree.feature[shape.parent]]).all()
        and all(min(codes, default=0) >= 0 for codes in members.values),
        "thresholds": not np.isnan(tree.branches.threshold).any(),
        "names": all(isinstance(text, str) for text in texts),
        "inputs": inputs.precision in get_args(Precision),
        "origin": origin.class_index in (None, *range(len(origin.classes))),
        "outcomes": outcomes.kind in _KINDS
        and outcomes.support_kind in ("samples", "cover", "weight")
        and all(
            0 <= f < len(tree.features) for leaf in outcomes.linear.values() for f in leaf.features
        )
        and all(0 <= node < tree.n_nodes for node in outcomes.linear),
        "classes": outcomes.kind != "class"
        or (
            at_leaves.shape[1] == len(outcomes.classes)
            and list(map(len, outcomes.labels)) == list(map(len, outcomes.classes))
            and ((at_leaves >= 0) & (at_leaves < list(map(len, outcomes.classes)))).all()
        ),
        "shares": outcomes.shares is None or outcomes.shares.shape[1] == len(outcomes.classes[0]),
    }
    for subject, sound in holds.items():
        if not sound:
            raise ValueError(f"its {subject} do not fit the rest")


def _sound(feature: Feature, inputs: Inputs) -> bool:
    return (
        type(feature.column) is int
        and (bool(feature.made_by or feature.refusal) or 0 <= feature.column < len(inputs.names))
        and feature.coding in get_args(Coding)
        and len(feature.shown_categories) == len(feature.categories)
        and all(isinstance(value, int | float) for value in feature.missing_values)
    )
