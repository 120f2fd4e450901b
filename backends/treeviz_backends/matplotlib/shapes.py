"""A Scene's shapes as a few long matplotlib paths, one for each run of like shapes."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path

from treeviz.plugins import (
    Array,
    Coded,
    Dots,
    Outline,
    Paint,
    Paths,
    Rectangles,
    Scene,
    outline_path,
)

_BATCH = 400  # shapes in a path; Agg slows down on more


class Shape(NamedTuple):
    path: Path
    paint: Paint


class Shapes:
    """With a `pixel` size, straight lines are put on the pixel grid."""

    def __init__(self, scene: Scene, pixel: float = 0) -> None:
        self.em, self.pixel = scene.font_size, pixel

    def of(
        self, item: Paths | Rectangles | Dots, top: float = -math.inf, bottom: float = math.inf
    ) -> Iterator[Shape]:
        """The item's shapes that reach into a range of y."""

        def near(low: Array, high: Array) -> Array:
            return np.flatnonzero((low < bottom + self.em) & (high > top - self.em))

        if isinstance(item, Paths):
            heights = item.points[..., 1]
            for rows in _batches(near(heights.min(axis=1), heights.max(axis=1))):
                yield self._paths(item, item.points[rows])
        elif isinstance(item, Rectangles):
            for paint, rows in by_paint(item.paint, near(item.y, item.y + item.height)):
                yield self._rectangles(item, rows, paint)
        else:
            for paint, rows in by_paint(item.paint, near(item.y, item.y)):
                yield Shape(_circles(item.x[rows], item.y[rows], item.radius), paint)

    def _snapped(self, points: Array, width: float) -> tuple[Array, float]:
        """Points and a line width that make a line fill whole pixels."""
        if not self.pixel:
            return points, width
        pixels = max(round(width / self.pixel), 1) if width else 0
        half = pixels % 2 / 2
        return (np.rint(points / self.pixel - half) + half) * self.pixel, pixels * self.pixel

    def _paths(self, item: Paths, points: Array) -> Shape:
        if item.paint.fill is None:
            points, width = self._snapped(points, item.paint.width)
            codes = np.full(points.shape[1], Path.LINETO)
            codes[list(item.starts)] = Path.MOVETO
            path = Path(points.reshape(-1, 2), np.tile(codes, len(points)))
            return Shape(path, item.paint._replace(width=width))
        if item.caps_line:
            points = points - points[:, :1] + self._snapped(points[:, :1], item.caps_line)[0]
        return Shape(_polygons(points), item.paint)

    def _rectangles(self, item: Rectangles, rows: Array, paint: Paint) -> Shape:
        near = np.column_stack([item.x[rows], item.y[rows]])
        far = near + np.column_stack([item.width[rows], item.height[rows]])
        (near, far), width = self._snapped(np.stack([near, far]), paint.width)
        sizes = np.maximum(far - near, self.pixel)
        if item.outline is Outline.SQUARE:
            path = _polygons(near[:, None] + sizes[:, None] * [(0, 0), (1, 0), (1, 1), (0, 1)])
        else:
            outlines = [_outline(self.em, item.outline, *size) for size in sizes.round(3).tolist()]
            points = np.concatenate([points for points, _ in outlines])
            points += np.repeat(near, [len(codes) for _, codes in outlines], axis=0)
            path = Path(points, np.concatenate([codes for _, codes in outlines]))
        return Shape(path, paint._replace(width=width))


def _batches(rows: Array) -> Iterator[Array]:
    return (rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH))


def by_paint(paints: Coded[Paint], rows: Array) -> Iterator[tuple[Paint, Array]]:
    rows = rows[np.argsort(paints.codes[rows], kind="stable")]
    for alike in np.split(rows, np.flatnonzero(np.diff(paints.codes[rows])) + 1):
        yield from ((paints[batch[0]], batch) for batch in _batches(alike))


def _polygons(corners: Array) -> Path:
    codes = [Path.MOVETO, *[Path.LINETO] * (corners.shape[1] - 1), Path.CLOSEPOLY]
    closed = np.concatenate([corners, corners[:, :1]], axis=1)
    return Path(closed.reshape(-1, 2), np.tile(codes, len(corners)))


def _circles(x: Array, y: Array, radius: float) -> Path:
    circle = Path.unit_circle()
    points = np.column_stack([x, y])[:, None] + radius * np.asarray(circle.vertices)
    return Path(points.reshape(-1, 2), np.tile(np.asarray(circle.codes), len(x)))


@lru_cache(maxsize=1_024)
def _outline(em: float, kind: Outline, width: float, height: float) -> tuple[Array, Array]:
    points, curved = outline_path(kind, width, height, em)
    codes = np.full(len(points) + 1, Path.CURVE3 if curved else Path.LINETO)
    codes[[0, -1]] = Path.MOVETO, Path.CLOSEPOLY
    return np.concatenate([points, points[:1]]), codes
