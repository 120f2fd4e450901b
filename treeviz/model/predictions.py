"""What a tree predicts at its nodes, as the values that callers get."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, objects


def predictions_at(tree: TreeData, nodes: Array) -> Array:
    return labelled(tree.outcomes.values.take(nodes, axis=0), tree.outcomes.labels)


def labelled(values: Array, labels: Sequence[Sequence[Any]]) -> Array:
    """With `labels`, the values are positions in those. A single output gives a flat array."""
    columns = list(values.T)
    if labels:
        columns = [_label_array(own).take(c, mode="clip") for own, c in zip(labels, columns)]
        if len({column.dtype.kind for column in columns}) > 1:
            columns = [column.astype(object) for column in columns]
    return columns[0] if len(columns) == 1 else np.column_stack(columns)


def _label_array(labels: Sequence[Any]) -> Array:
    kinds = set(map(type, labels))
    return np.array(labels) if kinds in ({int}, {float}, {bool}) else objects(labels)
