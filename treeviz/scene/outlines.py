"""Box outlines and arrowheads, as paths that every backend can draw alike."""

import numpy as np

from treeviz.util.columns import Array

CORNER = 0.36  # ems
ARROW = 0.6
_TOOTH = 0.16


def outline(kind: str, width: float, height: float, em: float) -> tuple[Array, bool]:
    """A closed path from the box's top left corner, and whether it is curved.

    A curved path is a start, then (control, end) pairs of quadratic curves.
    """
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)])
    following = np.roll(corners, -1, axis=0)
    lengths = np.abs(following - corners).sum(axis=1, keepdims=True)
    heading = (following - corners) / lengths
    inward = heading[:, ::-1] * [-1, 1]
    if kind == "sawtooth":
        sides, depth = [], _TOOTH * em
        for corner, length, along, inside in zip(corners, lengths[:, 0], heading, inward):
            steps = np.arange(2 * max(round(length / (2 * depth)) - 1, 1))[:, None]
            spots = depth + steps * (length - 2 * depth) / len(steps)
            sides.append(corner + along * spots + inside * depth * (1 - steps % 2))
        return np.concatenate(sides), False
    radius = min((CORNER if kind == "round" else 0.6) * em, height / 2, width / 2)
    flat = lengths / 2 - radius
    bulge = np.minimum(_TOOTH * em, flat * 0.12) * (kind == "round4")
    start, stop = (
        corners + heading * radius + inward * bulge,
        following - heading * radius + inward * bulge,
    )
    middle = (start + stop) / 2 - inward * 2 * bulge
    # Each corner's control point lies on the tangents of both sides, so the outline is smooth.
    slope = 2 * bulge / np.maximum(flat, 1e-9)
    onward, beyond = np.roll(slope, -1, axis=0), np.roll(bulge, -1, axis=0)
    inset = (bulge + slope * (radius - beyond - onward * radius)) / (1 - slope * onward)
    turn = following + inward * inset - heading * (beyond + onward * (radius - inset))
    return np.concatenate(
        [
            start[:1],
            np.stack([middle, stop, turn, np.roll(start, -1, axis=0)], axis=1).reshape(-1, 2),
        ]
    ), True


def shaft_ends(edges: Array, em: float, share: float = 0.9) -> Array:
    """Where each edge's line stops, `share` of an arrowhead short of its tip."""
    ends: Array = edges[:, 5] - np.sign(edges[:, 5] - edges[:, 4]) * ARROW * em * share
    return ends


def arrowheads(edges: Array, em: float) -> Array:
    """Three corners for the end of each edge, the tip first."""
    tips, bases = edges[:, 5], shaft_ends(edges, em, 1)
    aside = (tips - bases)[:, ::-1] * 0.42
    return np.stack([tips, bases + aside, bases - aside], axis=1)
