"""A tree written as portable JSON."""

import json
from typing import Any

import numpy as np

from treeviz.exports.portable import schema
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array


def to_json(tree: TreeData) -> str:
    branches, outcomes = tree.branches, tree.outcomes
    tokens = {comparison: token for token, comparison in schema.COMPARISONS.items()}
    flags = np.sum([getattr(branches, name) * bit for name, bit in schema.FLAGS.items()], axis=0)
    document = {
        "treeviz": schema.VERSION,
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
    text = json.dumps(document, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace").decode() + "\n"


def _numbers(column: Array | None) -> Any:
    if column is None:
        return None
    cells, not_finite = column.astype(object), ~np.isfinite(column)
    cells[not_finite] = [str(value) for value in column[not_finite]]
    return cells.tolist()
