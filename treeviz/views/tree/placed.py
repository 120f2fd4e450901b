"""A Diagram with a place for everything. The origin is at the top left, and y runs downwards."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treeviz.layout.placement import Arrangement, Placement, connectors, oriented
from treeviz.scene.captions import Caption
from treeviz.util.columns import Array, Coded
from treeviz.views.tree.diagram import Diagram
from treeviz.views.tree.measure import Measured

_ARROW_HALF_WIDTH = 0.42  # of its length
_ARROW_OVERLAP = 0.1  # a line runs this far into its arrowhead, so that no seam shows


def arrow_length(line_width: float) -> float:
    """In ems. It grows with its line, which would otherwise drown it."""
    return 0.42 + 1.8 * line_width


class Arrowheads(NamedTuple):
    """Each array has a row for each edge, and ends in an x and a y."""

    corners: Array  # the tip first
    base: Array
    line_end: Array

    @staticmethod
    def at(tips: Array, back: Array) -> "Arrowheads":
        """`back` runs from each tip to the middle of its base."""
        aside = back[:, ::-1] * [_ARROW_HALF_WIDTH, -_ARROW_HALF_WIDTH]
        corners = np.stack([tips, tips + back - aside, tips + back + aside], axis=1)
        return Arrowheads(corners, tips + back, tips + back * (1 - _ARROW_OVERLAP))


class PlacedCaption(NamedTuple):
    caption: Caption
    left: float  # in ems
    top: float


@dataclass(frozen=True, eq=False)
class TreeLayout:
    """Lengths are in points, or in cells. Each array has a row for each node of `diagram`."""

    width: float
    height: float
    font_size: float
    arrangement: Arrangement
    measured: Measured
    placement: Placement
    origin: tuple[float, float]  # of the tree, in ems
    captions: tuple[PlacedCaption, ...]

    @property
    def diagram(self) -> Diagram:
        """The words, wrapped and spelled as they were measured, and the styles."""
        return self.measured.diagram

    def node_text(self) -> Coded[str]:
        """Each node's words, in the lines that its box has room for."""
        return self.diagram.text("  " if self.measured.spacing.inline else "\n")

    def caption_lines(self) -> list[str]:
        return [line for placed in self.captions for line in placed.caption.lines()]

    @cached_property
    def boxes(self) -> Array:
        """Each node's x, y, width and height."""
        return self._rectangles(
            self.measured.boxes, self.placement.across, self.placement.box_start
        )

    @cached_property
    def labels(self) -> Array:
        """The same, of the room for the label on each node's edge."""
        sizes = self.measured.labels
        length = oriented(sizes, self.arrangement.direction)[:, 1]
        return self._rectangles(
            sizes, self.placement.label_across, self.placement.label_end - length
        )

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

    def arrowheads(self, start: int = 1, stop: int | None = None) -> Arrowheads | None:
        """Of the same edges, if the theme has arrows."""
        if not self.diagram.theme.arrows:
            return None
        styles = self.diagram.edge_style.take(slice(max(start, 1), stop))
        points = self.edges(start, stop)
        lengths = styles.map(lambda style: arrow_length(style.width) * self.font_size).array(float)
        back = points[:, -2] - points[:, -1]
        return Arrowheads.at(points[:, -1], back * (lengths / np.hypot(*back.T))[:, None])

    def _rectangles(self, sizes: Array, across: Array, start: Array) -> Array:
        direction = self.arrangement.direction
        breadth = oriented(sizes, direction)[:, 0]
        side = (
            np.floor(across) - breadth // 2 if self.measured.ruler.cells else across - breadth / 2
        )
        corners = oriented(np.column_stack([side, start]), direction) + self.origin
        rectangles: Array = np.column_stack([corners, sizes]) * self.font_size
        return rectangles
