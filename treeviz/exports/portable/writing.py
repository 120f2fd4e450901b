"""A tree written as portable JSON."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from treeviz.exports.portable import schema
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array


def to_json(tree: TreeData) -> str:
    record = tree_record(tree)
    document = {
        "treeviz": 1,
        "origin": record["origin"],
        "inputs": schema.write_record(tree.inputs, schema.INPUTS),
        "features": [schema.write_record(feature, schema.FEATURE) for feature in tree.features],
        **record,
    }
    return as_json(document | {"treeviz": 2} if _needs_version_2(document) else document)


def as_json(document: Mapping[str, Any]) -> str:
    text = json.dumps(document, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace").decode() + "\n"


def tree_record(tree: TreeData) -> dict[str, Any]:
    """All that a tree does not share with the others of its model."""
    branches, outcomes = tree.branches, tree.outcomes
    tokens = {comparison: token for token, comparison in schema.COMPARISONS.items()}

    def operators(column: Array | None) -> list[str] | None:
        return None if column is None else [tokens[comparison] for comparison in column.tolist()]

    flags = np.sum([getattr(branches, name) * bit for name, bit in schema.FLAGS.items()], axis=0)
    record: dict[str, Any] = {
        "origin": schema.write_record(tree.origin, schema.ORIGIN),
        "outcomes": schema.write_record(outcomes, schema.OUTCOMES),
        "nodes": {
            "id": tree.ids.tolist(),
            "parent": tree.shape.parent.tolist(),
            "feature": tree.feature.tolist(),
            "op": operators(branches.comparison),
            "threshold": _numbers(branches.threshold),
            "members": branches.members.tolist(),
            "flags": flags.tolist(),
            "values": _numbers(outcomes.values),
            "shares": _numbers(outcomes.shares),
            "support": _numbers(outcomes.support),
        },
    }
    later = {
        "short_op": operators(branches.short_comparison),
        "short_threshold": _numbers(branches.short_threshold),
        "float32_threshold": _numbers(branches.float32_threshold),
        "weight": _numbers(outcomes.weight),
        "impurity": _numbers(outcomes.impurity),
        "doubt": _numbers(branches.doubt),
        "errors": _numbers(outcomes.errors),
        "cut_off": None if outcomes.cut_off is None else np.flatnonzero(outcomes.cut_off).tolist(),
        "notes": {name: schema.LABELS.write(column) for name, column in outcomes.notes.items()},
        "encoded_column": _numbers(tree.encoded_column),
        "limits": [
            [node, tokens[c], *_numbers(np.array([t]))] for node, (c, t) in branches.limits.items()
        ],
    }
    record["nodes"] |= {key: column for key, column in later.items() if column}
    return record


def _needs_version_2(document: Mapping[str, Any]) -> bool:
    """Version 1 is written whenever it can hold the tree, so that older releases open it too."""
    records = [(document["origin"], schema.ORIGIN), (document["outcomes"], schema.OUTCOMES)]
    records.append((document["inputs"], schema.INPUTS))
    records += [(feature, schema.FEATURE) for feature in document["features"]]
    outcomes, nodes = document["outcomes"], document["nodes"]
    return (
        outcomes["kind"] in schema.LATER_KINDS
        or outcomes["support_kind"] in schema.LATER_SUPPORT_KINDS
        or not nodes.keys().isdisjoint(schema.LATER_NODE_LISTS)
        or (len(outcomes["classes"]) > 1 and nodes["shares"] is not None)
        or any(schema.has_later_fields(*record) for record in records)
        or any(map(_has_later_coding, document["features"]))
    )


def _has_later_coding(feature: Mapping[str, Any]) -> bool:
    """Version 1 lists every code from 0 up, where version 2 may leave gaps."""
    is_coded, codes = feature["coding"] in ("code", "array code"), feature["categories"]
    return feature["coding"] in schema.LATER_CODINGS or (is_coded and codes != [*range(len(codes))])


def _numbers(column: Array | None) -> Any:
    if column is None:
        return None
    cells, not_finite = column.astype(object), ~np.isfinite(column)
    cells[not_finite] = [str(value) for value in column[not_finite]]
    return cells.tolist()
