"""Contour packing for nodes of any size, in linear time (van der Ploeg, 2014).

Each side of a subtree is a linked list of the nodes visible from that side, every link holding
the sideways step to the next. Setting two subtrees side by side walks their facing sides, which
are then hidden for good; so each node is walked a bounded number of times.
"""

from array import array
from collections.abc import MutableSequence, Sequence
from itertools import accumulate, pairwise

import numpy as np

from treeviz.layout.squeeze import squeezed
from treeviz.model.shape import Shape
from treeviz.util.columns import Array


class _Side:
    def __init__(self, n_nodes: int) -> None:
        self.next = array("i", [-1]) * n_nodes
        self.step = array("d", [0]) * n_nodes
        self.tail = array("i", range(n_nodes))  # the side's deepest node
        self.tail_x = array("d", [0]) * n_nodes  # and its place relative to the subtree's root


def tidy_layout(shape: Shape, breadth: Array, bottom: Array) -> Array:
    """Each node's centre. A node fills the depths from its parent's `bottom` to its own."""
    # Typed arrays, since lists of a million floats would take four times the memory.
    half, low, end = (
        array("d", (breadth / 2).tobytes()),
        array("d", bottom.tobytes()),
        shape.end.data,
    )
    left, right = _Side(shape.n_nodes), _Side(shape.n_nodes)
    offset, facing = array("d", [0]) * shape.n_nodes, array("i")
    for node in np.flatnonzero(~shape.is_leaf)[::-1].tolist():
        children = [node + 1]
        while end[children[-1]] < end[node]:
            children.append(end[children[-1]])
        places = _pack(node, children, half, low, left, right, facing)
        for child, place in zip(children, places):
            offset[child] = place
    del left, right, half, low
    centres = shape.path_sums(np.array(offset))
    centres -= (centres - breadth / 2).min()
    return squeezed(shape, breadth, centres, np.asarray(facing).reshape(-1, 2))


def _pack(
    node: int,
    children: list[int],
    half: Sequence[float],
    low: Sequence[float],
    left: _Side,
    right: _Side,
    facing: MutableSequence[int],
) -> list[float]:
    """Place the children relative to `node`, and join their sides into its own."""
    first = children[0]
    places = [0.0]
    left_tail, left_x = left.tail[first], left.tail_x[first]
    right_tail, right_x = right.tail[first], right.tail_x[first]
    visible = [(low[right_tail], 0)]  # siblings that show on the right side, deepest first
    pushes = []
    for rank, (before, child) in enumerate(pairwise(children), 1):
        a, a_x, b, b_x = before, places[-1], child, 0.0
        place, owner = a_x, len(visible) - 1
        while a >= 0 and b >= 0:
            a_low, b_low = low[a], low[b]
            facing.extend((a, b))
            while a_low > visible[owner][0]:
                owner -= 1
            needed = a_x + half[a] + half[b] - b_x
            if needed > place:
                if visible[owner][1] < rank - 1:
                    pushes.append((visible[owner][1], rank, needed - place))
                place = needed
            if a_low <= b_low:
                a, a_x = right.next[a], a_x + right.step[a]
            if b_low <= a_low:
                b, b_x = left.next[b], b_x + left.step[b]
        places.append(place)
        tail, tail_x = right.tail[child], place + right.tail_x[child]
        if a >= 0:
            right.next[tail], right.step[tail] = a, a_x - tail_x
        else:
            right_tail, right_x = tail, tail_x
        if b >= 0:
            left.next[left_tail], left.step[left_tail] = b, place + b_x - left_x
            left_tail, left_x = left.tail[child], place + left.tail_x[child]
        while visible and visible[-1][0] <= low[tail]:
            visible.pop()
        visible.append((low[tail], rank))
    if pushes:
        places = _spread(places, pushes)
    middle = places[-1] / 2
    left.next[node], left.step[node] = first, -middle
    right.next[node], right.step[node] = children[-1], middle
    left.tail[node], left.tail_x[node] = left_tail, left_x - middle
    right.tail[node], right.tail_x[node] = right_tail, right_x - middle
    return [place - middle for place in places]


def _spread(places: list[float], pushes: list[tuple[int, int, float]]) -> list[float]:
    """Share the room between two deep siblings evenly among the shallow ones between them."""
    slope, drop = [0.0] * len(places), [0.0] * len(places)
    for start, stop, distance in pushes:
        share = distance / (stop - start)
        slope[start + 1] += share
        slope[stop] -= share
        drop[stop] += distance - share
    moves = accumulate(rise - fall for rise, fall in zip(accumulate(slope), drop))
    return [place + move for place, move in zip(places, moves)]
