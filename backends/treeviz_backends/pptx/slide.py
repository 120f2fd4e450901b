"""A Scene's items as shapes."""

import io
from datetime import datetime
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE
from pptx.util import Pt

from treeviz.plugins import (
    CORNER,
    Array,
    Dots,
    Outline,
    Paths,
    Rectangles,
    Scene,
    Texts,
)
from treeviz_backends.pptx.connectors import Connectors
from treeviz_backends.pptx.paints import set_fill, set_paint
from treeviz_backends.pptx.words import Writer

_FONT = "Verdana"  # nearly as wide as the font that the layout assumes, and in every Office
_BLANK_LAYOUT, _SHORTEST_SIDE = 6, 72


class Slide:
    def __init__(self, scene: Scene, font: str | None) -> None:
        self.scene, self.deck = scene, Presentation()
        self.deck.slide_width, self.deck.slide_height = (
            Pt(max(side, _SHORTEST_SIDE)) for side in (scene.width, scene.height)
        )
        about = self.deck.core_properties
        about.title = scene.title[:255]
        about.author = about.last_modified_by = about.comments = ""
        about.created = about.modified = datetime(2000, 1, 1)  # so that output repeats exactly
        slide = self.deck.slides.add_slide(self.deck.slide_layouts[_BLANK_LAYOUT])
        set_fill(slide.background.fill, scene.background)
        self.shapes, self.boxes = slide.shapes, dict[int, Any]()
        self.shapes.turbo_add_enabled = True
        self.names, self.writer = scene.groups.names(), Writer(self.shapes, font or _FONT)

        connectors, arrowheads = Connectors(self.shapes), None
        for item in scene.items:
            if isinstance(item, Paths) and item.caps_line:
                arrowheads = item  # a connector has its own
            elif isinstance(item, Paths) and item.joins is not None:
                connectors.add(item, item.joins, arrowheads)
                arrowheads = None
            elif not isinstance(item, Texts):
                self._add_shapes(item)
        connectors.attach(self.boxes)
        texts = [item for item in scene.items if isinstance(item, Texts)]
        self.writer.write(texts, self.boxes, scene.background)

    def save(self, output: IO[bytes]) -> None:
        """With no dates in the archive."""
        dated = io.BytesIO()
        self.deck.save(dated)
        with ZipFile(dated) as source, ZipFile(output, "w") as archive:
            for name in source.namelist():
                archive.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)

    def _add_shapes(self, item: Paths | Rectangles | Dots) -> None:
        if isinstance(item, Paths):
            for points in item.points:
                set_paint(self._polygon(points, closed=bool(item.paint.fill)), item.paint)
        elif isinstance(item, Dots):
            side = Pt(2 * item.radius)
            for x, y, paint in zip(item.x - item.radius, item.y - item.radius, item.paint.tolist()):
                set_paint(self.shapes.add_shape(MSO_SHAPE.OVAL, Pt(x), Pt(y), side, side), paint)
        else:
            boxes = np.column_stack([item.x, item.y, item.width, item.height]).tolist()
            groups = [None] * len(boxes) if item.group is None else item.group.tolist()
            for box, paint, group in zip(boxes, item.paint.tolist(), groups):
                set_paint(shape := self._box(item.outline, *box), paint)
                if group is not None and group not in self.boxes:  # a group's first is its frame
                    self.boxes[group], shape.name = shape, self.names[group]

    def _box(self, outline: Outline, x: float, y: float, width: float, height: float) -> Any:
        """Connectors cannot hold on to a drawn outline, so the nearest built-in one is used."""
        kind = {Outline.SQUARE: MSO_SHAPE.RECTANGLE, Outline.SAWTOOTH: MSO_SHAPE.RECTANGLE}.get(
            outline, MSO_SHAPE.ROUNDED_RECTANGLE
        )
        shape = self.shapes.add_shape(kind, Pt(x), Pt(y), Pt(width), Pt(height))
        if kind == MSO_SHAPE.ROUNDED_RECTANGLE:
            radius = self.scene.font_size * CORNER * (1 if outline is Outline.ROUND else 2)
            shape.adjustments[0] = min(radius / min(width, height), 0.5)
        return shape

    def _polygon(self, points: Array, closed: bool) -> Any:
        first, *rest = [(Pt(x), Pt(y)) for x, y in points.tolist()]
        return self.shapes.build_freeform(*first).add_line_segments(rest, closed).convert_to_shape()
