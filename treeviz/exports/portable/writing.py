"""A tree written as portable JSON."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from treeviz.exports.portable import schema
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array


def to_json(tree: TreeData) -> str:
    branches, outcomes = tree.branches, tree.outcomes
    tokens = {comparison: token for token, comparison in schema.COMPARISONS.items()}
    flags = np.sum([getattr(branches, name) * bit for name, bit in schema.FLAGS.items()], axis=0)
    document: dict[str, Any] = {
        "treeviz": 1,
        "origin": schema.write_record(tree.origin, schema.ORIGIN),
        "inputs": schema.write_record(tree.inputs, schema.INPUTS),
        "features": [schema.write_record(feature, schema.FEATURE) for feature in tree.features],
        "outcomes": schema.write_record(outcomes, schema.OUTCOMES),
        "nodes": {
            "id": tree.ids.tolist(),
            "parent": tree.shape.parent.tolist(),
            "feature": tree.feature.tolist(),
            "op": [tokens[comparison] for comparison in branches.comparison.tolist()],
            "threshold": _numbers(branches.threshold),
            "members": branches.members.tolist(),
            "flags": flags.tolist(),
            "values": _numbers(outcomes.values),
            "shares": _numbers(outcomes.shares),
            "support": _numbers(outcomes.support),
        },
    }
    later = {
        "limits": [
            [node, tokens[c], *_numbers(np.array([t]))] for node, (c, t) in branches.limits.items()
        ],
    }
    document["nodes"] |= {key: column for key, column in later.items() if column}
    if any(later.values()) or _needs_version_2(document):
        document["treeviz"] = 2
    text = json.dumps(document, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace").decode() + "\n"


def _needs_version_2(document: Mapping[str, Any]) -> bool:
    """Version 1 is written whenever it can hold the tree, so that older releases open it too."""
    records = [(document["origin"], schema.ORIGIN), (document["outcomes"], schema.OUTCOMES)]
    records += [(feature, schema.FEATURE) for feature in document["features"]]
    return any(schema.has_later_fields(*record) for record in records) or any(
        feature["coding"] in schema.LATER_CODINGS for feature in document["features"]
    )


def _numbers(column: Array | None) -> Any:
    if column is None:
        return None
    cells, not_finite = column.astype(object), ~np.isfinite(column)
    cells[not_finite] = [str(value) for value in column[not_finite]]
    return cells.tolist()
