"""Narrows a tidy drawing by letting parents lean towards one child.

Contour packing centres every parent, which holds whole subtrees rigid. Here only the order is
kept: neighbours stay apart, and a parent stays between its first and last child. Those rules all
point from left to right, so the least width is a longest path, found in one pass.

Take a leaf of width 10 beside a parent P with five children, each of width 2. With P centred, the
drawing is 16 wide:

    [  leaf  ]P_              [  leaf  ]P_
          a_b_c_d_e_    ->      a_b_c_d_e_

Pushing every node as far left as the rules allow puts P's centre at 11, and its last child under
it, so the least width is 12. Pushing right within that width gives each node's other limit. Nodes
start between their limits, near where they were, and a few rounds then pull each parent back
towards the middle of its children wherever there is slack.
"""

from array import array

import numpy as np

from treeviz.model.shape import Shape
from treeviz.util.columns import Array

_CENTRING_ROUNDS = 8


def squeezed(shape: Shape, breadth: Array, centres: Array, neighbours: Array) -> Array:
    """`centres` start from 0; `neighbours` holds each pair of nodes that face each other."""
    forks = np.flatnonzero(shape.n_children > 1)
    last = np.zeros(shape.n_nodes, np.intp)
    last[shape.parent[1:][shape.is_last_child[1:]]] = np.flatnonzero(shape.is_last_child[1:]) + 1
    first, last = forks + 1, last[forks]
    # A run of only children moves as one, and its lowest node stands for it.
    ends = np.flatnonzero(shape.n_children != 1)
    column = ends[np.searchsorted(ends, np.arange(shape.n_nodes))].astype(np.int32)
    half = np.zeros(shape.n_nodes)
    np.maximum.at(half, column, breadth / 2)

    left = column[np.concatenate([neighbours[:, 0], first, forks])]
    right = column[np.concatenate([neighbours[:, 1], forks, last])]
    apart = np.concatenate([breadth[neighbours].sum(axis=1) / 2, np.zeros(2 * len(forks))])
    rank = np.arange(shape.n_nodes) * 2
    rank[forks] = shape.end[first] * 2 - 1  # between its first child and its second
    ahead, back = np.argsort(rank[right], kind="stable"), np.argsort(-rank[left], kind="stable")
    rightwards = left[ahead], right[ahead], apart[ahead]
    leftwards = right[back], left[back], apart[back]
    del ahead, back, rank  # with a million nodes, this is where memory peaks

    lowest = _pushed(half, *rightwards)
    width, before = (lowest + half).max(), (centres + half).max()
    if before - width < breadth.mean() * 0.999:
        return centres  # symmetry is worth the room of one node
    highest = -_pushed(half - width, *leftwards)
    wanted = np.clip(centres * width / before, lowest, highest)
    x = (_pushed(wanted, *rightwards) - _pushed(-wanted, *leftwards)) / 2

    for _ in range(_CENTRING_ROUNDS):
        # Each node may take half the slack on either side, so no two moves can collide.
        slack = (x[right] - x[left] - apart) / 2
        least, most = half - x, width - half - x
        np.maximum.at(least, right, -slack)
        np.minimum.at(most, left, slack)
        off_centre = (x[column[first]] + x[column[last]]) / 2 - x[forks]
        pull = np.zeros(shape.n_nodes)
        pull[forks] = off_centre
        pull[column[first]] -= off_centre / 2
        pull[column[last]] -= off_centre / 2
        x += np.clip(pull / 2, least, most)
    placed: Array = x[column]
    return placed


def _pushed(start: Array, sources: Array, targets: Array, apart: Array) -> Array:
    x = array("d", start.tobytes())
    for source, target, distance in zip(sources.data, targets.data, apart.data):
        if x[source] + distance > x[target]:
            x[target] = x[source] + distance
    return np.array(x)
