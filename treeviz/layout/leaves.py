"""The textbook's xOff/yOff layout, in unit and in measured form."""

import numpy as np

from treeviz.model.shape import Shape
from treeviz.util.columns import Array


def unit_coordinates(shape: Shape) -> Array:
    x = leaves_layout(shape, np.ones(shape.n_nodes)) / shape.leaf_count[0]
    return np.column_stack([x, 1 - shape.depth / max(shape.depth.max(), 1)])


def leaves_layout(shape: Shape, breadth: Array) -> Array:
    """Each node's centre: the middle of a span that holds both itself and its children."""
    spans, below = breadth.tolist(), [0.0] * (shape.n_nodes + 1)
    for node, above in zip(range(shape.n_nodes - 1, -1, -1), shape.parent[::-1].tolist()):
        if below[node] > spans[node]:
            spans[node] = below[node]
        below[above] += spans[node]
    span = np.array(spans)
    # A node's room beyond its children's is spent half on entering it and half on leaving it.
    margin = (span - np.array(below[:-1])) / 2
    left_behind = np.bincount(shape.end, margin, shape.n_nodes + 1)[:-1]
    centres: Array = np.cumsum(margin + left_behind) - margin + span / 2
    return centres
