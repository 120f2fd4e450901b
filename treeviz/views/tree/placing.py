"""A Diagram measured and placed, at its natural size."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from treeviz.layout.placement import (
    Arrangement,
    Connectors,
    Direction,
    Packing,
    Placement,
    oriented,
    place,
    straight_edge_length,
)
from treeviz.scene.captions import Caption, header, legend
from treeviz.scene.rulers import Ruler
from treeviz.scene.themes import THEMES
from treeviz.views.options import NATURAL_TEXT, Options
from treeviz.views.tree.diagram import Diagram
from treeviz.views.tree.measure import CELLS, COMPACT, ROOMY, WRAP, Measured, Spacing, measure
from treeviz.views.tree.placed import PlacedCaption, TreeLayout, arrow_length

_MARGIN = 1.0  # ems
CAPTION_ROOM = 38.0  # captions may be this wide, however narrow the tree
_MOST_ADDED_LENGTH, _LEAST_SLOPE = 12.0, 0.3  # of straight edges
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
        above, below = self.captions(diagram, max(width, CAPTION_ROOM))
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
        diagram, spacing = measured.diagram, measured.spacing
        widest = max(style.width for style in diagram.edge_style.values)
        arrow = arrow_length(widest) if diagram.theme.arrows and not self.ruler.cells else 0
        is_square = self.ruler.cells or not self.wants_straight_edges
        arrangement = Arrangement(
            packing,
            direction,
            Connectors.SQUARE if is_square else Connectors.SLANTED,
            align_leaves=bool(self.options.align_leaves),
            gap=spacing.gap[direction is Direction.RIGHT],
            fork=spacing.fork * (1 if is_square else 1.8)
            + (0 if self.ruler.cells else widest - 0.1),
            stem=spacing.stem + arrow,
        )
        if not (is_square or arrangement.align_leaves) and (
            straight := _straight(measured, arrangement)
        ):
            return straight
        return Placed(
            measured,
            arrangement,
            place(diagram.shape, measured.boxes, measured.labels, arrangement),
        )

    @property
    def wants_straight_edges(self) -> bool:
        themed = THEMES[self.options.theme or "default"].straight_edges
        return self.options.connectors == "straight" if self.options.connectors else themed

    def needs_whole_tests(self, direction: str | None) -> bool:
        """Whether an edge's words would stand right before those of its child."""
        return direction == Direction.RIGHT and (
            not self.wants_straight_edges or bool(self.options.align_leaves)
        )


def _straight(measured: Measured, slanted: Arrangement) -> Placed | None:
    """None if a split is so wide that its edges would need a very long way to part."""
    shape, direction, labels = measured.diagram.shape, slanted.direction, measured.labels
    # Every edge of a level starts from one line, so that none can cut a neighbour's box.
    boxes = oriented(measured.boxes, direction).copy()
    longest = np.zeros(shape.n_nodes)
    np.maximum.at(longest, shape.depth, boxes[:, 1])
    boxes[~shape.is_leaf, 1] = longest[shape.depth[~shape.is_leaf]]
    measured = measured._replace(boxes=oriented(boxes, direction))

    usual = oriented(labels, direction)[:, 1].max() + slanted.fork + slanted.stem
    arrangement = replace(slanted, connectors=Connectors.STRAIGHT, fork=usual, stem=0)
    placement = place(shape, measured.boxes, labels, arrangement)
    needed = straight_edge_length(shape, labels, placement, direction) * 1.05
    if needed > usual + _MOST_ADDED_LENGTH:
        return None
    widest_run = 2 * np.abs(placement.across - placement.label_across).max()
    arrangement = replace(
        arrangement, fork=max(usual, needed, min(widest_run * _LEAST_SLOPE, _MOST_ADDED_LENGTH))
    )
    return Placed(measured, arrangement, place(shape, measured.boxes, labels, arrangement))
