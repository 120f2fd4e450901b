"""Portable JSON read back, and checked for all that routing and drawing take for granted."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from treeviz.exports.portable import schema
from treeviz.model.branches import Branches, Limit
from treeviz.model.origin import Origin
from treeviz.model.outcomes import OutcomeKind, Outcomes
from treeviz.model.schema import Feature, Inputs
from treeviz.model.shape import Shape
from treeviz.model.sources import Model
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded
from treeviz.util.errors import SourceError, quoted
from treeviz.util.limits import check_size


def read(document: Mapping[str, Any]) -> Model:
    if document["treeviz"] not in schema.VERSIONS:
        found, newest = quoted(document["treeviz"]), schema.VERSIONS[-1]
        raise SourceError(f"this file has format version {found}, past {newest}; upgrade treeviz")
    try:
        tree = _tree(document)
        _check(tree)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise SourceError(f"this treeviz file is damaged ({error}); convert it again") from error
    return Model(1, lambda _: tree)


def _tree(document: Mapping[str, Any]) -> TreeData:
    nodes = document["nodes"]
    n_nodes = len(nodes["parent"])
    check_size(n_nodes)

    def column(key: str, kind: type, dimensions: int = 1) -> Array:
        array: Array = np.array(nodes[key], kind)
        if array.ndim != dimensions or len(array) != n_nodes or not array.size:
            raise ValueError(f"{key} has the wrong length")
        return array

    def comparisons(key: str) -> Array:
        return np.array([schema.COMPARISONS[op] for op in column(key, object)], np.uint8)

    def optional(key: str, dimensions: int = 1) -> Array | None:
        return None if nodes.get(key) is None else column(key, float, dimensions)

    parent, flags = column("parent", np.intp), column("flags", np.uint8)
    if parent[0] != -1 or ((parent[1:] < 0) | (parent[1:] >= np.arange(1, n_nodes))).any():
        raise ValueError("the nodes are not in preorder")
    described = schema.read_record(document["outcomes"], schema.OUTCOMES)
    is_class = described["kind"] is OutcomeKind.CLASS
    return TreeData(
        Shape(parent),
        column("id", np.intp),
        column("feature", np.intp),
        Branches(
            comparison=comparisons("op"),
            short_comparison=comparisons("short_op") if "short_op" in nodes else None,
            threshold=column("threshold", float),
            members=Coded.of(tuple(map(int, members)) for members in nodes["members"]),
            short_threshold=optional("short_threshold"),
            float32_threshold=optional("float32_threshold"),
            limits={
                int(node): Limit(schema.COMPARISONS[op], float(threshold))
                for node, op, threshold in nodes.get("limits", ())
            },
            **{name: flags & bit > 0 for name, bit in schema.FLAGS.items()},
        ),
        Outcomes(
            values=column("values", np.intp if is_class else float, 2),
            shares=optional("shares", 2),
            support=optional("support"),
            **described,
        ),
        tuple(Feature(**schema.read_record(f, schema.FEATURE)) for f in document["features"]),
        Inputs(**schema.read_record(document["inputs"], schema.INPUTS)),
        Origin(**schema.read_record(document["origin"], schema.ORIGIN)),
    )


def _check(tree: TreeData) -> None:
    shape, outcomes, origin = tree.shape, tree.outcomes, tree.origin
    members, at_leaves = tree.branches.members, outcomes.values[shape.is_leaf]
    counts = np.array([len(feature.categories) for feature in tree.features] + [0])
    highest = members.map(lambda codes: max(codes, default=-1)).array(np.intp)
    n_classes = list(map(len, outcomes.classes))
    holds = {
        "nodes": shape.is_in_preorder and len(members) == tree.n_nodes,
        "features": ((tree.feature == -1) == shape.is_leaf).all()
        and tree.feature.min() >= -1
        and tree.feature.max() < len(tree.features)
        and all(_is_sound(feature, tree.inputs) for feature in tree.features),
        "categories": (highest < counts[tree.edge_feature]).all()
        and all(min(codes, default=0) >= 0 for codes in members.values),
        "thresholds": not np.isnan(tree.branches.threshold).any(),
        "limits": all(0 < node < tree.n_nodes for node in tree.branches.limits),
        "origin": origin.class_index in (None, *range(len(origin.classes)))
        and len(origin.labels) == len(origin.classes),
        "linear leaves": all(
            0 <= node < tree.n_nodes and all(0 <= f < len(tree.features) for f in leaf.features)
            for node, leaf in outcomes.linear.items()
        ),
        "classes": not outcomes.is_class
        or (
            outcomes.n_outputs == len(n_classes)
            and list(map(len, outcomes.labels)) == n_classes
            and ((at_leaves >= 0) & (at_leaves < n_classes)).all()
        ),
        "class weights": len(outcomes.class_weights) in (0, *n_classes[:1])
        and all(weight > 0 for weight in outcomes.class_weights),
        "shares": outcomes.shares is None or outcomes.shares.shape[1] == n_classes[0],
    }
    for subject, sound in holds.items():
        if not sound:
            raise ValueError(f"its {subject} do not fit the rest")


def _is_sound(feature: Feature, inputs: Inputs) -> bool:
    is_input = not (feature.made_by or feature.refusal)
    has_column = not is_input or 0 <= feature.column < len(inputs.names)
    return has_column and len(feature.values) == len(feature.categories)
