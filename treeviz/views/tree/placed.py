"""Finished geometry. The origin is at the top left, and y runs downwards."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.layout.placement import Arrangement, Placement, connectors, oriented
from treeviz.scene.captions import Caption
from treeviz.util.columns import Array
from treeviz.views.tree.contents import Contents, Marks, Texts
from treeviz.views.tree.diagram import Diagram
from treeviz.views.tree.measure import Measured


@dataclass(frozen=True, eq=False)
class Scene:
    """Lengths are in points, or in cells. Per-node arrays follow the order of `diagram`."""

    width: float
    height: float
    font_size: float
    measured: Measured
    arrangement: Arrangement
    placement: Placement
    origin: tuple[float, float]  # of the tree, in ems
    captions: tuple[tuple[Caption, float, float], ...]

    @property
    def diagram(self) -> Diagram:
        """The words, wrapped and spelled as they were measured, and the styles."""
        return self.measured.diagram

    def _rectangles(self, sizes: Array, start: Array) -> Array:
        direction = self.arrangement.direction
        breadth = oriented(sizes, direction)[:, 0]
        across = self.placement.across
        side = (
            np.floor(across) - breadth // 2 if self.measured.ruler.cells else across - breadth / 2
        )
        corners = oriented(np.column_stack([side, start]), direction) + self.origin
        rectangles: Array = np.column_stack([corners, sizes]) * self.font_size
        return rectangles

    @cached_property
    def boxes(self) -> Array:
        """Each node's x, y, width and height."""
        return self._rectangles(self.measured.boxes, self.placement.box_start)

    @cached_property
    def labels(self) -> Array:
        """The room for the label on each node's edge."""
        sizes = self.measured.labels
        length = oriented(sizes, self.arrangement.direction)[:, 1]
        return self._rectangles(sizes, self.placement.label_end - length)

    def edges(self, start: int = 1, stop: int | None = None) -> Array:
        """Six points for each node's edge: four from its parent to its label, and two on."""
        measured, rows = self.measured, slice(max(start, 1), stop)
        points = connectors(
            self.diagram.shape,
            measured.boxes,
            measured.labels,
            self.placement,
            self.arrangement,
            rows,
        )
        scaled: Array = (points + self.origin) * self.font_size
        return np.floor(scaled) if measured.ruler.cells else scaled

    @cached_property
    def _contents(self) -> Contents:
        return Contents(self.measured, self.boxes, self.labels, self.captions, self.font_size)

    @cached_property
    def texts(self) -> Texts:
        """Every line of text."""
        return self._contents.texts()

    @cached_property
    def marks(self) -> Marks:
        """Bars, charts and swatches, to be painted in order, over the boxes."""
        return self._contents.marks()
