"""The outlines of boxes, as paths that every backend can draw alike."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from treeviz.util.columns import Array

CORNER = 0.36  # ems
_TOOTH = 0.16
_CURVE_STEPS = 5


class Outline(StrEnum):
    SQUARE = "square"
    ROUND = "round"
    SAWTOOTH = "sawtooth"
    BULGED = "round4"  # matplotlib's name for it


class ClosedPath(NamedTuple):
    points: Array
    curved: bool  # then the points are a start, and a control and an end for each quadratic curve


def outline_path(kind: Outline, width: float, height: float, em: float) -> ClosedPath:
    """Measured from the box's top left corner."""
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)])
    if kind is Outline.SQUARE:
        return ClosedPath(corners, curved=False)
    following = np.roll(corners, -1, axis=0)
    lengths = np.abs(following - corners).sum(axis=1, keepdims=True)
    heading = (following - corners) / lengths
    inward = heading[:, ::-1] * [-1, 1]
    if kind is Outline.SAWTOOTH:
        sides, depth = [], _TOOTH * em
        for corner, length, along, inside in zip(corners, lengths[:, 0], heading, inward):
            steps = np.arange(2 * max(round(length / (2 * depth)) - 1, 1))[:, None]
            spots = depth + steps * (length - 2 * depth) / len(steps)
            sides.append(corner + along * spots + inside * depth * (1 - steps % 2))
        return ClosedPath(np.concatenate(sides), curved=False)
    radius = min((CORNER if kind is Outline.ROUND else 0.6) * em, height / 2, width / 2)
    flat = lengths / 2 - radius
    bulge = np.minimum(_TOOTH * em, flat * 0.12) * (kind is Outline.BULGED)
    start = corners + heading * radius + inward * bulge
    stop = following - heading * radius + inward * bulge
    middle = (start + stop) / 2 - inward * 2 * bulge
    # Each corner's control point lies on the tangents of both sides, so the outline is smooth.
    slope = 2 * bulge / np.maximum(flat, 1e-9)
    onward, beyond = np.roll(slope, -1, axis=0), np.roll(bulge, -1, axis=0)
    inset = (bulge + slope * (radius - beyond - onward * radius)) / (1 - slope * onward)
    turn = following + inward * inset - heading * (beyond + onward * (radius - inset))
    curves = np.stack([middle, stop, turn, np.roll(start, -1, axis=0)], axis=1).reshape(-1, 2)
    return ClosedPath(np.concatenate([start[:1], curves]), curved=True)


def flattened_outline(kind: Outline, width: float, height: float, em: float) -> Array:
    """The corners of a polygon, for a painter that has no quadratic curves."""
    points, curved = outline_path(kind, width, height, em)
    if not curved:
        return points
    t = np.linspace(0, 1, _CURVE_STEPS, endpoint=False)[:, None]
    start, control, end = (own[:, None] for own in (points[:-1:2], points[1::2], points[2::2]))
    corners: Array = (1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end
    return corners.reshape(-1, 2)
