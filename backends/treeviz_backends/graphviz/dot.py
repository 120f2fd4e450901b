"""Tidy, deterministic DOT: one statement a line, with or without our positions."""

from collections.abc import Iterator, Sequence

import graphviz
import numpy as np
from graphviz.quoting import quote

from treeviz.plugins import (
    Array,
    BoxStyle,
    Coded,
    Connectors,
    Direction,
    EdgeStyle,
    Outline,
    Ruler,
    TreeLayout,
    arrow_length,
    is_wide,
)
from treeviz_backends.text_tables import assembled, joined, numerals

_BATCH = 20_000
# Graphviz takes only cubic curves; doubled points make them straight.
_BENDS = (0, 0, 1, 1, 1, 2, 2, 2, 3, 3)


class DotRuler(Ruler):
    def spell(self, texts: Sequence[str]) -> Sequence[str]:
        if any(map(is_wide, set("".join(texts)))):
            self.line_height = 1.5  # CJK fonts ask Graphviz for taller lines
        return super().spell(texts)


def _escaped(text: str) -> str:
    """Graphviz decodes entities and backslashes even in plain labels."""
    return str(graphviz.escape(text).replace("&", "&amp;").replace("\n", "\\n"))


def _quoted(texts: Coded[str]) -> Array:
    """What goes between the quotes of each label."""
    # Cleaned text holds no NUL, so all the labels can be escaped in one pass.
    together = _escaped("\0".join(texts.values))
    if '"' in together:
        together = quote(graphviz.nohtml(together))[1:-1]
    return Coded(texts.codes, together.split("\0")).array()


def _box_attributes(style: BoxStyle, em: float) -> dict[str, str]:
    corners = "diagonals" if style.outline is Outline.SAWTOOTH else "rounded"
    return {
        "style": f"{corners},filled{',dashed' * style.dashed}",
        "fillcolor": style.fill,
        "color": style.stroke,
        "fontcolor": style.ink,
        "penwidth": f"{style.stroke_width * em:.3g}",
    }


def _edge_attributes(style: EdgeStyle, em: float, has_arrow: bool) -> dict[str, str]:
    found = {"color": style.color, "fontcolor": style.ink, "penwidth": f"{style.width * em:.3g}"}
    return (
        found | {"arrowsize": f"{arrow_length(style.width) * em / 10:.3g}"} if has_arrow else found
    )


def _differences(looks: list[dict[str, str]], usual: dict[str, str]) -> Array:
    changed = ({key: value for key, value in look.items() if value != usual[key]} for look in looks)
    return np.array(
        ["".join(f' {key}="{value}"' for key, value in c.items()) + "]\n" for c in changed], object
    )


def _graph(layout: TreeLayout, family: str, pinned: bool) -> graphviz.Digraph:
    theme, em = layout.diagram.theme, layout.font_size
    font = {"fontname": graphviz.nohtml(_escaped(family)), "fontsize": f"{em:.4g}"}
    graph = graphviz.Digraph(
        "tree", graph_attr={**font, "bgcolor": theme.background, "pad": "0.12"}
    )
    graph.node_attr.update(font, shape="box")
    graph.edge_attr.update(
        font,
        arrowhead="normal" if theme.arrows else "none",
    )
    if pinned:
        graph.graph_attr["layout"] = "nop2"
        graph.node_attr["fixedsize"] = "shape"
        graph.node_attr["margin"] = "0"
    else:
        graph.graph_attr.update(
            ordering="out", rankdir="TB" if layout.arrangement.direction is Direction.DOWN else "LR"
        )
        graph.graph_attr["splines"] = (
            "polyline" if layout.arrangement.connectors is Connectors.SQUARE else "line"
        )
    lines = layout.caption_lines()
    if lines:
        label = graphviz.nohtml("".join(_escaped(line) + "\\l" for line in lines) + " ")
        graph.graph_attr.update(label=label, labelloc="t", labeljust="l", fontcolor=theme.muted)
    return graph


def source(layout: TreeLayout, family: str, pinned: bool) -> Iterator[str]:
    diagram, em = layout.diagram, layout.font_size
    graph = _graph(layout, family, pinned)
    box_looks = [_box_attributes(style, em) for style in diagram.style.values]
    edge_looks = [
        _edge_attributes(style, em, diagram.theme.arrows) for style in diagram.edge_style.values
    ]
    usual_box = box_looks[np.bincount(diagram.style.codes).argmax()]
    usual_edge = edge_looks[np.bincount(diagram.edge_style.codes).argmax()]
    graph.node_attr.update(usual_box)
    graph.edge_attr.update(usual_edge)
    *head, tail = graph
    yield "".join(head)

    text = layout.node_text()
    looks = _differences(box_looks, usual_box)
    for start in range(0, len(diagram), _BATCH):
        rows = slice(start, start + _BATCH)
        ids = numerals(diagram.ids[rows], 0)
        geometry: tuple[Array | str, ...] = ('"',)
        if pinned:
            x, y = _points(layout, layout.boxes[rows, :2] + layout.boxes[rows, 2:] / 2).T
            width, height = numerals(layout.boxes[rows, 2:] / 72, 3).T
            geometry = ('" pos="', x, ",", y, '" width=', width, " height=", height)
        yield joined(
            assembled(
                len(ids),
                "\t",
                ids,
                ' [label="',
                _quoted(text.take(rows)),
                *geometry,
                looks[diagram.style.codes[rows]],
            )
        )

    del text
    looks = _differences(edge_looks, usual_edge)
    for start in range(1, len(diagram), _BATCH):
        rows = slice(start, start + _BATCH)
        tails, heads = numerals(
            np.stack([diagram.ids[diagram.shape.parent[rows]], diagram.ids[rows]]), 0
        )
        geometry = _route(layout, rows) if pinned else ()
        label, look = _quoted(diagram.edge.take(rows)), looks[diagram.edge_style.codes[rows]]
        yield joined(
            assembled(
                len(heads), "\t", tails, " -> ", heads, ' [label="', label, *geometry, '"', look
            )
        )
    yield tail


def _points(layout: TreeLayout, points: Array) -> Array:
    return numerals(points * [1, -1] + [0, layout.height])


def _route(layout: TreeLayout, rows: slice) -> tuple[Array | str, ...]:
    """Two splines, so that the line stops for the label."""
    points, labels = layout.edges(rows.start, rows.stop), layout.labels[rows]
    heads = layout.arrowheads(rows.start, rows.stop)
    line_end = heads.base if heads else points[:, -1]
    label_centre = labels[:, :2] + labels[:, 2:] / 2
    text = _points(layout, np.concatenate([points, np.stack([line_end, label_centre], 1)], 1))
    *to_label, after_label, tip, end, label = (text[..., 0] + "," + text[..., 1]).T
    first = [piece for point in _BENDS for piece in (" ", to_label[point])][1:]
    second = after_label, " ", after_label, " ", end, " ", end
    return (
        '" lp="',
        label,
        '" pos="',
        *first,
        ";",
        *(("e,", tip, " ") if heads else ()),
        *second,
    )
