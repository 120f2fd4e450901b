"""Everything but text, as a few long paths: one for each run of like shapes."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path

from treeviz.plugins import Array, Scene, arrowheads, outline, shaft_ends

_BATCH = 400  # shapes in a path; Agg slows down on more
_DASHES = (3.0, 2.2)


class Shape(NamedTuple):
    path: Path
    fill: str | None
    stroke: str | None = None
    width: float = 0
    dashes: tuple[float, ...] = ()  # in line widths


class Shapes:
    """With a `pixel` size, straight lines are put on the pixel grid."""

    def __init__(self, scene: Scene, pixel: float = 0) -> None:
        self.scene, self.pixel, self.edges = scene, pixel, scene.edges()
        self.template = cache(partial(_template, scene.font_size))

    def between(self, top: float, bottom: float) -> Iterator[Shape]:
        """Those that reach into a range of y, in painting order."""
        scene, heights = self.scene, self.edges[..., 1]

        def within(low: Array, extent: Array) -> Array:
            return np.flatnonzero(
                (low < bottom + scene.font_size) & (low + extent > top - scene.font_size)
            )

        yield from self._edges(within(heights.min(axis=1), np.ptp(heights, axis=1)))
        yield from self._boxes(within(*scene.boxes.T[1::2]))
        yield from self._marks(within(*scene.marks.boxes.T[1::2]))

    def _snapped(self, values: Array, width: float = 0) -> tuple[Array, float]:
        if not self.pixel:
            return values, width
        pixels = max(round(width / self.pixel), 1) if width else 0
        half = pixels % 2 / 2
        return (np.rint(values / self.pixel - half) + half) * self.pixel, pixels * self.pixel

    def _edges(self, rows: Array) -> Iterator[Shape]:
        em, styles = self.scene.font_size, self.scene.diagram.edge_style
        codes = [Path.MOVETO, *[Path.LINETO] * 3, Path.MOVETO, Path.LINETO]
        groups = _groups(rows, styles.codes[1:])
        for code, group in sorted(groups, key=lambda entry: styles.values[entry[0]].on_path):
            style = styles.values[code]
            points, width = self._snapped(self.edges[group], style.width * em)
            if self.scene.diagram.theme.arrows:
                yield Shape(_polygons(arrowheads(points, em)), style.color)
                points[:, 5] = shaft_ends(points, em)
            path = Path(points.reshape(-1, 2), np.tile(codes, len(group)))
            yield Shape(path, None, style.color, width)

    def _boxes(self, rows: Array) -> Iterator[Shape]:
        styles = self.scene.diagram.style
        for code, group in _groups(rows, styles.codes):
            style, boxes = styles.values[code], self.scene.boxes[group]
            corners = np.stack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
            corners, width = self._snapped(corners, style.stroke_width * self.scene.font_size)
            sizes = np.maximum(corners[1] - corners[0], 0.01).round(3)
            parts = [self.template(style.outline, *size) for size in sizes.tolist()]
            points = np.concatenate([points for points, _ in parts])
            points += np.repeat(corners[0], [len(codes) for _, codes in parts], axis=0)
            path = Path(points, np.concatenate([codes for _, codes in parts]))
            yield Shape(path, style.fill, style.stroke, width, _DASHES * style.dashed)

    def _marks(self, rows: Array) -> Iterator[Shape]:
        marks, circle = self.scene.marks, Path.unit_circle()
        colors = marks.color.values
        kinds = (marks.layer * 2 + marks.is_dot) * len(colors) + marks.color.codes
        for kind, group in _groups(rows, kinds):
            corner, size = marks.boxes[group, None, :2], marks.boxes[group, None, 2:]
            if marks.is_dot[group[0]]:
                points = corner + size * (np.asarray(circle.vertices) + 1) / 2
                path = Path(points.reshape(-1, 2), np.tile(np.asarray(circle.codes), len(group)))
            else:
                near, far = (self._snapped(point)[0] for point in (corner, corner + size))
                path = _polygons(
                    near + np.maximum(far - near, self.pixel) * [(0, 0), (1, 0), (1, 1), (0, 1)]
                )
            yield Shape(path, colors[kind % len(colors)])


def _groups(rows: Array, codes: Array) -> Iterator[tuple[int, Array]]:
    order = rows[np.argsort(codes[rows], kind="stable")]
    for group in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
        for start in range(0, len(group), _BATCH):
            yield int(codes[group[0]]), group[start : start + _BATCH]


def _polygons(corners: Array) -> Path:
    codes = [Path.MOVETO, *[Path.LINETO] * (corners.shape[1] - 1), Path.CLOSEPOLY]
    closed = np.concatenate([corners, corners[:, :1]], axis=1)
    return Path(closed.reshape(-1, 2), np.tile(codes, len(corners)))


def _template(em: float, kind: str, width: float, height: float) -> tuple[Array, Array]:
    points, curved = outline(kind, width, height, em)
    codes = np.full(len(points) + 1, Path.CURVE3 if curved else Path.LINETO)
    codes[[0, -1]] = Path.MOVETO, Path.CLOSEPOLY
    return np.concatenate([points, points[:1]]), codes
