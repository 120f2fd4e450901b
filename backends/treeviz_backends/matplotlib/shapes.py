"""Everything but text, as a few long paths: one for each run of like shapes."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path

from treeviz.plugins import ARROW, Array, Coded, Scene, arrowheads, outline

_BATCH = 400  # shapes in a path; Agg slows down on more
_DASHES = (3.0, 2.2)


class Shape(NamedTuple):
    path: Path
    fill: str | None
    stroke: str | None = None
    width: float = 0
    dashes: tuple[float, ...] = ()  # in line widths


def shapes(scene: Scene, pixel: float = 0) -> Iterator[Shape]:
    """In painting order. With a `pixel` size, straight lines are put on the pixel grid."""
    yield from _edges(scene, pixel)
    yield from _boxes(scene, pixel)
    yield from _marks(scene, pixel)


def _groups(codes: Array) -> Iterator[tuple[int, Array]]:
    order = np.argsort(codes, kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
        for start in range(0, len(group), _BATCH):
            yield int(codes[group[0]]), group[start : start + _BATCH]


def _snapped(values: Array, width: float, pixel: float) -> tuple[Array, float]:
    if not pixel:
        return values, width
    pixels = max(round(width / pixel), 1) if width else 0
    half = pixels % 2 / 2
    return (np.rint(values / pixel - half) + half) * pixel, pixels * pixel


def _polygons(corners: Array) -> Path:
    codes = [Path.MOVETO, *[Path.LINETO] * (corners.shape[1] - 1), Path.CLOSEPOLY]
    closed = np.concatenate([corners, corners[:, :1]], axis=1)
    return Path(closed.reshape(-1, 2), np.tile(codes, len(corners)))


def _edges(scene: Scene, pixel: float) -> Iterator[Shape]:
    edges, em, styles = scene.edges(), scene.font_size, scene.diagram.edge_style
    codes = [Path.MOVETO, *[Path.LINETO] * 3, Path.MOVETO, Path.LINETO]
    groups = _groups(styles.codes[1:])
    for code, group in sorted(groups, key=lambda entry: styles.values[entry[0]].on_path):
        style = styles.values[code]
        points, width = _snapped(edges[group], style.width * em, pixel)
        if scene.diagram.theme.arrows:
            yield Shape(_polygons(arrowheads(points, em)), style.color)
            points[:, 5] -= np.sign(points[:, 5] - points[:, 4]) * ARROW * em * 0.9
        yield Shape(
            Path(points.reshape(-1, 2), np.tile(codes, len(group))), None, style.color, width
        )


def _boxes(scene: Scene, pixel: float) -> Iterator[Shape]:
    em, styles = scene.font_size, scene.diagram.style

    @cache
    def template(kind: str, width: float, height: float) -> tuple[Array, Array]:
        points, curved = outline(kind, width, height, em)
        codes = np.full(len(points) + 1, Path.CURVE3 if curved else Path.LINETO)
        codes[[0, -1]] = Path.MOVETO, Path.CLOSEPOLY
        return np.concatenate([points, points[:1]]), codes

    for code, group in _groups(styles.codes):
        style, boxes = styles.values[code], scene.boxes[group]
        corners, width = _snapped(
            np.stack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]), style.stroke_width * em, pixel
        )
        sizes = np.maximum(corners[1] - corners[0], 0.01).round(3)
        parts = list(map(partial(template, style.outline), *sizes.T.tolist()))
        points = np.concatenate([points for points, _ in parts])
        points += np.repeat(corners[0], [len(codes) for _, codes in parts], axis=0)
        path = Path(points, np.concatenate([codes for _, codes in parts]))
        yield Shape(path, style.fill, style.stroke, width, _DASHES * style.dashed)


def _marks(scene: Scene, pixel: float) -> Iterator[Shape]:
    marks, circle = scene.marks, Path.unit_circle()
    colors: Coded[str] = marks.color
    for key, group in _groups((marks.layer * 2 + marks.is_dot) * len(colors.values) + colors.codes):
        corner, size = marks.boxes[group, None, :2], marks.boxes[group, None, 2:]
        if marks.is_dot[group[0]]:
            points = corner + size * (np.asarray(circle.vertices) + 1) / 2
            path = Path(points.reshape(-1, 2), np.tile(np.asarray(circle.codes), len(group)))
        else:
            near, far = (_snapped(point, 0, pixel)[0] for point in (corner, corner + size))
            path = _polygons(
                near + np.maximum(far - near, pixel) * [(0, 0), (1, 0), (1, 1), (0, 1)]
            )
        yield Shape(path, colors.values[key % len(colors.values)])
