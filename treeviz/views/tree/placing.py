"""A Diagram measured and placed, at its natural size."""

from typing import NamedTuple

import numpy as np

from treeviz.layout.placement import Arrangement, Connectors, Direction, Packing, Placement, place
from treeviz.scene.captions import Caption, header, legend
from treeviz.scene.rulers import Ruler
from treeviz.views.options import NATURAL_TEXT, Options
from treeviz.views.tree.diagram import Diagram
from treeviz.views.tree.measure import CELLS, COMPACT, ROOMY, WRAP, Measured, Spacing, measure
from treeviz.views.tree.placed import ARROW_LENGTH, PlacedCaption, TreeLayout

_MARGIN = 1.0  # ems
_CAPTION_ROOM = 38.0  # captions may be this wide, however narrow the tree
LEGEND_SIZE = 0.85  # of the tree's text


class Placed(NamedTuple):
    measured: Measured
    arrangement: Arrangement
    placement: Placement


class Placer:
    def __init__(self, options: Options, ruler: Ruler, marks: bool) -> None:
        self.options, self.ruler, self.marks = options, ruler, marks

    def natural(self, diagram: Diagram) -> TreeLayout:
        """The canvas grows to hold the tree."""
        options = self.options
        spacing = CELLS if self.ruler.cells else COMPACT if options.compact else ROOMY
        measured, arrangement, placement = self.place(
            self.measure(diagram, spacing, options.wrap),
            Packing(options.layout or Packing.LEAVES),
            Direction(options.direction or Direction.DOWN),
        )
        width, height = placement.extent
        if self.ruler.cells:
            columns = np.ceil(width) + 1
            return TreeLayout(columns, height, 1, arrangement, measured, placement, (0, 0), ())
        above, below = self.captions(diagram, max(width, _CAPTION_ROOM))
        inner, em = max(width, above.width, below.width), options.font_size or NATURAL_TEXT
        top = _MARGIN + above.height
        bottom = top + height + 0.5 * bool(below.height)
        return TreeLayout(
            (inner + 2 * _MARGIN) * em,
            (bottom + below.height + _MARGIN) * em,
            em,
            arrangement,
            measured,
            placement,
            (_MARGIN + (inner - width) / 2, top),
            (PlacedCaption(above, _MARGIN, _MARGIN), PlacedCaption(below, _MARGIN, bottom)),
        )

    def measure(self, diagram: Diagram, spacing: Spacing, wrap: int | None) -> Measured:
        return measure(diagram, self.ruler, spacing, wrap, self.marks, self.options.wrap or WRAP)

    def captions(
        self, diagram: Diagram, room: float, legend_size: float = LEGEND_SIZE
    ) -> tuple[Caption, Caption]:
        theme, ruler = diagram.theme, self.ruler
        below = legend(diagram.keys(self.marks), theme, ruler, room / legend_size)
        return header(diagram.title, diagram.subtitles, theme, ruler, room), below.scaled(
            legend_size
        )

    def place(self, measured: Measured, packing: Packing, direction: Direction) -> Placed:
        diagram, spacing, cells = measured.diagram, measured.spacing, self.ruler.cells
        themed = Connectors.STRAIGHT if diagram.theme.straight_edges else Connectors.SQUARE
        connectors = Connectors.SQUARE if cells else Connectors(self.options.connectors or themed)
        thickening = 0 if cells else max(style.width for style in diagram.edge_style.values) - 0.1
        arrangement = Arrangement(
            packing,
            direction,
            connectors,
            align_leaves=bool(self.options.align_leaves),
            gap=spacing.gap[direction is Direction.RIGHT],
            fork=spacing.fork * (1.8 if connectors is Connectors.STRAIGHT else 1) + thickening,
            stem=spacing.stem + ARROW_LENGTH * (diagram.theme.arrows and not cells),
        )
        placement = place(diagram.shape, measured.boxes, measured.labels, arrangement)
        return Placed(measured, arrangement, placement)
