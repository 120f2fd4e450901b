"""Edges as connectors, which follow the boxes when those are dragged."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.oxml.ns import qn
from pptx.util import Pt

from treeviz.plugins import Array, Paint, Paths
from treeviz_backends.pptx.paints import set_paint, set_stroke

_QUARTER_TURN = 5_400_000
_NO_LENGTH, _FORK = 0.01, 1.0  # points


class _Side(IntEnum):
    """Where a connector may hold on to a shape, by PowerPoint's numbers."""

    TOP = 0
    LEFT = 1
    BOTTOM = 2
    RIGHT = 3


class _End(NamedTuple):
    connector: Any
    is_first: bool
    group: int
    point: Array


class Connectors:
    def __init__(self, shapes: Any) -> None:
        self.shapes, self.ends, self.forks = shapes, list[_End](), dict[int, Any]()

    def add(self, item: Paths, joins: Array, arrowheads: Paths | None) -> None:
        for at, (points, (parent, child)) in enumerate(zip(item.points.copy(), joins.tolist())):
            if arrowheads:
                points[-1] = arrowheads.points[at, 0]
            connector = self._edge(_corners(points), parent, item.paint)
            self.ends.append(_End(connector, False, child, points[-1]))
            if arrowheads:
                line = connector.line._get_or_add_ln()
                line.append(line.makeelement(qn("a:tailEnd"), {"type": "triangle"}))

    def attach(self, boxes: Mapping[int, Any]) -> None:
        """python-pptx's public way would also move the ends, and undo a turn."""
        for connector, is_first, group, point in self.ends:
            hold = connector._connect_begin_to if is_first else connector._connect_end_to
            hold(boxes[group], _nearest_side(boxes[group], point))

    def _edge(self, points: Array, parent: int, paint: Paint) -> Any:
        steps = np.abs(np.diff(points, axis=0))
        bends = len(steps) > 1 and (steps.min(axis=1) < _NO_LENGTH).all()
        if bends and steps[-1, 1] < _NO_LENGTH:
            return self._by_way_of_a_fork(points, parent, paint)
        connector = self._line(points, paint, bends)
        if bends:
            _start_downwards(connector, points)
            share = steps[0, 1] / steps[:, 1].sum()
            connector._element.spPr.prstGeom.rewrite_guides([("adj1", round(share * 100_000))])
        self.ends.append(_End(connector, True, parent, points[0]))
        return connector

    def _by_way_of_a_fork(self, points: Array, parent: int, paint: Paint) -> Any:
        """LibreOffice bends an elbow at its middle, where a sideways edge has its label."""
        trunk, branch = points[:-2], points[-3:]
        if parent not in self.forks:
            box = *(branch[0] - _FORK / 2), _FORK, _FORK
            fork = self.shapes.add_shape(MSO_SHAPE.RECTANGLE, *map(Pt, box))
            set_paint(fork, Paint())
            self.forks[parent], fork.name = fork, "fork"
        if len(trunk) > 1:
            stem = self._line(trunk, paint, bends=True)
            stem._connect_end_to(self.forks[parent], _Side.LEFT)
            self.ends.append(_End(stem, True, parent, trunk[0]))
        connector, rises = self._line(branch, paint, bends=True), branch[-1, 1] < branch[0, 1]
        connector._element.spPr.prstGeom.set("prst", "bentConnector2")
        _start_downwards(connector, branch)
        connector._connect_begin_to(self.forks[parent], _Side.TOP if rises else _Side.BOTTOM)
        return connector

    def _line(self, points: Array, paint: Paint, bends: bool) -> Any:
        kind = MSO_CONNECTOR.ELBOW if bends else MSO_CONNECTOR.STRAIGHT
        connector = self.shapes.add_connector(kind, *map(Pt, points[[0, -1]].ravel().tolist()))
        set_stroke(connector, paint)
        return connector


def _corners(points: Array) -> Array:
    """Without the points at which a path neither moves nor turns."""
    points = points[np.r_[True, np.abs(np.diff(points, axis=0)).max(axis=1) > _NO_LENGTH]]
    headings = np.sign(np.diff(points, axis=0).round(2))
    turns = (headings[1:] != headings[:-1]).any(axis=1)
    corners: Array = points[np.r_[True, turns, True]] if len(points) > 1 else points[[0, 0]]
    return corners


def _start_downwards(connector: Any, points: Array) -> None:
    """Or upwards. An elbow starts sideways, so it is turned a quarter about its middle."""
    (right, down), (x, y) = points[-1] - points[0], (points[0] + points[-1]) / 2
    connector.left, connector.top = Pt(x - abs(down) / 2), Pt(y - abs(right) / 2)
    connector.width, connector.height = Pt(abs(down)), Pt(abs(right))
    turn = connector._element.spPr.xfrm
    turn.set("rot", str(_QUARTER_TURN))
    turn.flipH, turn.flipV = bool(down < 0), bool(right > 0)


def _nearest_side(box: Any, point: Array) -> _Side:
    shares = np.array([(0.5, 0), (0, 0.5), (0.5, 1), (1, 0.5)])
    middles = [box.left.pt, box.top.pt] + shares * [box.width.pt, box.height.pt]
    return _Side(int(np.hypot(*(middles - point).T).argmin()))
