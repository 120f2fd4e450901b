"""Boxes, their edge labels and their connectors placed so that nothing meets.

"Across" runs from sibling to sibling and "along" from parent to child, whatever the direction.
Along, each node takes: a fork that holds only connectors, its label, a short stem, its box.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from treeviz.layout.leaves import leaves_layout
from treeviz.layout.tidy import tidy_layout
from treeviz.model.shape import Shape
from treeviz.util.columns import Array

_PAST_A_LABEL = 1.01  # so that rounding never leaves a straight edge inside its label
_HANG = 0.25  # how far in from the start of its parent's row an indented line hangs


class Packing(StrEnum):
    LEAVES = "leaves"
    TIDY = "tidy"
    INDENTED = "indented"  # a row for each node, which suits a narrow page


class Direction(StrEnum):
    DOWN = "down"
    RIGHT = "right"


class Connectors(StrEnum):
    SQUARE = "square"
    STRAIGHT = "straight"  # one line, `fork` and `stem` long together, with its label at the middle
    SLANTED = "slanted"  # a line to the label and a stem from it, where straight ones would meet


@dataclass(frozen=True)
class Arrangement:
    packing: Packing
    direction: Direction
    connectors: Connectors
    align_leaves: bool
    gap: float
    fork: float
    stem: float
    spread: float = 1.0  # stretches the tree across, to fill a page

    @property
    def layered(self) -> bool:
        """Whether all the nodes of one depth line up.

        A tidy tree that grows to the right gives that up, since labels differ so much in width.
        """
        is_straight = self.connectors is Connectors.STRAIGHT
        return self.packing is Packing.LEAVES or self.direction is Direction.DOWN or is_straight


class Placement(NamedTuple):
    across: Array
    label_across: Array
    fork_start: Array
    label_end: Array
    box_start: Array
    extent: tuple[float, float]  # width, height


def oriented(sizes: Array, direction: Direction) -> Array:
    """Swap between (x, y) and (across, along)."""
    return sizes if direction is Direction.DOWN else sizes[..., ::-1]


def place(shape: Shape, boxes: Array, labels: Array, arrangement: Arrangement) -> Placement:
    """`boxes` and `labels` hold a width and a height for each node."""
    box_across, box_along = oriented(boxes, arrangement.direction).T
    label_across, label_along = oriented(labels, arrangement.direction).T
    if arrangement.packing is Packing.INDENTED:
        return _indented(
            shape, np.maximum(box_across, label_across), box_along, label_along, arrangement
        )
    group = shape.depth if arrangement.layered else shape.parent + 1
    is_straight = arrangement.connectors is Connectors.STRAIGHT
    lead = _largest(label_along, group) * (not is_straight) + arrangement.fork + arrangement.stem
    lead[0] = 0
    length = _largest(box_along, group) if arrangement.layered else box_along
    # Rounded, so that nodes of one level end at exactly one depth.
    bottom = shape.path_sums(np.ceil((lead + length) * 1024 - 0.01)) / 1024
    box_start = bottom - length
    fork_start, label_end = box_start - lead, box_start - arrangement.stem
    if is_straight:
        label_end = box_start - (lead - label_along) / 2
    if arrangement.align_leaves:
        box_start = np.where(shape.is_leaf, box_start.max(), box_start)
        bottom = np.where(shape.is_leaf, np.inf, bottom)
    # Halfway up, straight edges are half as far apart.
    breadth = np.maximum(box_across, label_across * (1 + is_straight))
    if arrangement.packing is Packing.TIDY:
        across = tidy_layout(shape, breadth + arrangement.gap, bottom)
    else:
        across = leaves_layout(shape, breadth + arrangement.gap)
    across = across * arrangement.spread
    across -= (across - breadth / 2).min()
    extent = np.array([(across + breadth / 2).max(), (box_start + box_along).max()])
    width, height = oriented(extent, arrangement.direction).tolist()
    middle = (across + across[shape.parent.clip(0)]) / 2 if is_straight else across
    return Placement(across, middle, fork_start, label_end, box_start, (width, height))


def straight_edge_length(
    shape: Shape, labels: Array, placement: Placement, direction: Direction
) -> float:
    """The least distance between levels at which no straight edge meets its neighbour's label."""
    edges = np.argsort(shape.depth, kind="stable")[1:]
    breadth, length = oriented(labels, direction)[edges].T
    middle = placement.label_across[edges]
    run, apart = 2 * np.abs(placement.across[edges] - middle), np.diff(middle)
    apart[np.diff(shape.depth[edges]) > 0] = np.inf
    # Over half a label's length, the neighbour may move aside by no more than the room between.
    needs = (
        length[own] * run[other] / (2 * apart - breadth[own])
        for own, other in ((slice(-1), slice(1, None)), (slice(1, None), slice(-1)))
    )
    return float(max(need.max(initial=0) for need in needs))


def _indented(
    shape: Shape, heights: Array, box_widths: Array, label_widths: Array, arrangement: Arrangement
) -> Placement:
    """As in a list of files: a node's line comes down from under the start of its parent's row."""
    pitch = (heights + arrangement.gap) * arrangement.spread
    across = np.cumsum(pitch) - pitch / 2 - (pitch[0] - heights[0]) / 2
    fork_start = _HANG + (shape.depth - 1) * (arrangement.fork + _HANG)
    label_end = fork_start + arrangement.fork + label_widths
    box_start = np.where(shape.depth > 0, label_end + arrangement.stem, 0)
    extent = float((box_start + box_widths).max()), float(across[-1] + heights[-1] / 2)
    return Placement(across, across, fork_start, label_end, box_start, extent)


def _largest(values: Array, group: Array) -> Array:
    largest = np.zeros(group.max() + 1)
    np.maximum.at(largest, group, values)
    spread: Array = largest[group]
    return spread


def connectors(
    shape: Shape,
    boxes: Array,
    labels: Array,
    placement: Placement,
    arrangement: Arrangement,
    rows: slice,
) -> Array:
    """Six (x, y) points for each edge: four from parent to label, two from label to child."""
    parent = shape.parent[rows]
    start, stop = placement.across[parent], placement.across[rows]
    fork_start, label_end = placement.fork_start[rows], placement.label_end[rows]
    if arrangement.connectors is Connectors.STRAIGHT:
        tail = placement.box_start[parent] + oriented(boxes, arrangement.direction)[parent, 1]
        ends = np.array([[start, tail], [stop, placement.box_start[rows]]]).transpose(0, 2, 1)
        return oriented(
            _through_labels(ends[0], ends[1], oriented(labels, arrangement.direction)[rows]),
            arrangement.direction,
        )
    if arrangement.connectors is Connectors.SQUARE:
        turns = [fork_start + arrangement.fork * 0.55] * 2
    else:
        turns = [fork_start, fork_start + arrangement.fork]
    along = [
        placement.box_start[parent] + oriented(boxes, arrangement.direction)[parent, 1],
        *turns,
        label_end - oriented(labels, arrangement.direction)[rows, 1],
        label_end,
        placement.box_start[rows],
    ]
    if arrangement.packing is Packing.INDENTED:
        start = start + np.where(parent, labels[parent, 1], boxes[parent, 1]) / 2
        along[:3] = [fork_start] * 3
    points = np.array([[start, start, stop, stop, stop, stop], along]).T
    return oriented(points, arrangement.direction)


def _through_labels(tails: Array, tips: Array, labels: Array) -> Array:
    """Straight lines, each with a gap where it passes behind the label at its middle."""
    steps = tips - tails
    hidden = (labels * _PAST_A_LABEL / np.maximum(np.abs(steps), 1e-9)).min(axis=1) / 2
    shares = np.array([0, 0, 0, 0.5, 0.5, 1]) + hidden[:, None] * [0, 0, 0, -1, 1, 0]
    points: Array = tails[:, None] + shares[..., None] * steps[:, None]
    return points
