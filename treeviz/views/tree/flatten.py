"""A laid-out tree as a flat Scene. Arrows, dashes and paint order are decided here."""

from collections.abc import Iterator

import numpy as np

from treeviz.scene.scene import Groups, Paint, Paths, Rectangles, Scene
from treeviz.views.tree.chart_items import chart_items
from treeviz.views.tree.interiors import Interiors
from treeviz.views.tree.placed import TreeLayout
from treeviz.views.tree.styles import EdgeStyle

_DASHES = (3.0, 2.2)
_AFTER_THE_LABEL = 4  # the point at which an edge starts again


def flatten(layout: TreeLayout) -> Scene:
    diagram, em, interiors = layout.diagram, layout.font_size, Interiors(layout)
    items = [
        *_edges(layout),
        *_boxes(layout),
        *interiors.bars(),
        *chart_items(interiors),
        *interiors.texts(),
        *(item for caption, left, top in layout.captions for item in caption.items(left, top, em)),
    ]
    groups = Groups(
        centres=layout.boxes[:, :2] + layout.boxes[:, 2:] / 2,
        names=lambda: [f"node {node_id}" for node_id in diagram.ids.tolist()],
        tooltips=diagram.extras.tooltips,
    )
    return Scene(
        layout.width,
        layout.height,
        diagram.theme.background,
        em,
        diagram.title or diagram.description,
        diagram.description,
        items,
        groups,
    )


def edge_paint(style: EdgeStyle, em: float) -> Paint:
    return Paint(stroke=style.color, width=style.width * em)


def _edges(layout: TreeLayout) -> Iterator[Paths]:
    styles, points, heads = layout.diagram.edge_style, layout.edges(), layout.arrowheads()
    if heads:
        points[:, -1] = heads.line_end
    for code, style in enumerate(styles.values):
        own, paint = np.flatnonzero(styles.codes[1:] == code), edge_paint(style, layout.font_size)
        if not len(own):
            continue
        if heads:
            yield Paths(heads.corners[own], Paint(style.color), caps_line=paint.width)
        joins = np.column_stack([layout.diagram.shape.parent[own + 1], own + 1])
        yield Paths(points[own], paint, starts=(0, _AFTER_THE_LABEL), joins=joins)


def _boxes(layout: TreeLayout) -> Iterator[Rectangles]:
    styles, em = layout.diagram.style, layout.font_size
    paints = styles.map(lambda s: Paint(s.fill, s.stroke, s.stroke_width * em, _DASHES * s.dashed))
    outlines = styles.map(lambda style: style.outline).merged()
    for code, outline in enumerate(outlines.values):
        nodes = np.flatnonzero(outlines.codes == code)
        x, y, width, height = layout.boxes[nodes].T
        yield Rectangles(x, y, width, height, paints.take(nodes), nodes, outline)
