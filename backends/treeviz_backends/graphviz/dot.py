"""Tidy, deterministic DOT: one statement a line, with or without our positions."""

from collections.abc import Iterator, Sequence

import graphviz
import numpy as np

from treeviz.plugins import (
    ARROW,
    Array,
    BoxStyle,
    Coded,
    EdgeStyle,
    Ruler,
    Scene,
    is_wide,
    shaft_ends,
)
from treeviz_backends.bulk_text import assembled, joined, numerals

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
    return text.replace("\\", "\\\\").replace("&", "&amp;").replace("\n", "\\n")


def _quoted(texts: Coded[str]) -> Array:
    # Cleaned text holds no NUL, so all labels can be escaped in one pass.
    together = _escaped("\0".join(texts.values)).replace('"', '\\"')
    return Coded(texts.codes, together.split("\0")).array()


def _box_attributes(style: BoxStyle, em: float) -> dict[str, str]:
    corners = "diagonals" if style.outline == "sawtooth" else "rounded"
    return {
        "style": f"{corners},filled{',dashed' * style.dashed}",
        "fillcolor": style.fill,
        "color": style.stroke,
        "fontcolor": style.ink,
        "penwidth": f"{style.stroke_width * em:.3g}",
    }


def _edge_attributes(style: EdgeStyle, em: float) -> dict[str, str]:
    return {"color": style.color, "fontcolor": style.ink, "penwidth": f"{style.width * em:.3g}"}


def _differences(looks: list[dict[str, str]], usual: dict[str, str]) -> Array:
    changed = ({key: value for key, value in look.items() if value != usual[key]} for look in looks)
    return np.array(
        ["".join(f' {key}="{value}"' for key, value in c.items()) + "]\n" for c in changed], object
    )


def _graph(scene: Scene, family: str, pinned: bool) -> graphviz.Digraph:
    theme, em = scene.diagram.theme, scene.font_size
    font = {"fontname": graphviz.nohtml(_escaped(family)), "fontsize": f"{em:.4g}"}
    graph = graphviz.Digraph(
        "tree", graph_attr={**font, "bgcolor": theme.background, "pad": "0.12"}
    )
    graph.node_attr.update(font, shape="box")
    graph.edge_attr.update(
        font, arrowhead="normal" if theme.arrows else "none", arrowsize=f"{ARROW * em / 10:.3g}"
    )
    if pinned:
        graph.graph_attr["layout"] = "nop2"
        graph.node_attr["fixedsize"] = "shape"
        graph.node_attr["margin"] = "0"
    else:
        graph.graph_attr.update(
            ordering="out", rankdir="TB" if scene.arrangement.direction == "down" else "LR"
        )
        graph.graph_attr["splines"] = (
            "polyline" if scene.arrangement.connectors == "square" else "line"
        )
    lines = [line for caption, _, _ in scene.captions for line in caption.lines()]
    if lines:
        label = graphviz.nohtml("".join(_escaped(line) + "\\l" for line in lines) + " ")
        graph.graph_attr.update(label=label, labelloc="t", labeljust="l", fontcolor=theme.muted)
    return graph


def source(scene: Scene, family: str, pinned: bool) -> Iterator[str]:
    diagram, em = scene.diagram, scene.font_size
    graph = _graph(scene, family, pinned)
    box_looks = [_box_attributes(style, em) for style in diagram.style.values]
    edge_looks = [_edge_attributes(style, em) for style in diagram.edge_style.values]
    usual_box = box_looks[np.bincount(diagram.style.codes).argmax()]
    usual_edge = edge_looks[np.bincount(diagram.edge_style.codes).argmax()]
    graph.node_attr.update(usual_box)
    graph.edge_attr.update(usual_edge)
    *head, tail = graph
    yield "".join(head)

    text = diagram.text("  " if scene.measured.spacing.inline else "\n")
    looks = _differences(box_looks, usual_box)
    for start in range(0, len(diagram), _BATCH):
        rows = slice(start, start + _BATCH)
        ids = numerals(diagram.ids[rows], 0)
        geometry: tuple[Array | str, ...] = ('"',)
        if pinned:
            x, y = _points(scene, scene.boxes[rows, :2] + scene.boxes[rows, 2:] / 2).T
            width, height = numerals(scene.boxes[rows, 2:] / 72, 3).T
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
        geometry = _route(scene, rows) if pinned else ()
        label, look = _quoted(diagram.edge.take(rows)), looks[diagram.edge_style.codes[rows]]
        yield joined(
            assembled(
                len(heads), "\t", tails, " -> ", heads, ' [label="', label, *geometry, '"', look
            )
        )
    yield tail


def _points(scene: Scene, points: Array) -> Array:
    return numerals(points * [1, -1] + [0, scene.height])


def _route(scene: Scene, rows: slice) -> tuple[Array | str, ...]:
    """Two splines, so that the line stops for the label."""
    points, labels = scene.edges(rows.start, rows.stop), scene.labels[rows]
    arrows = scene.diagram.theme.arrows
    base = shaft_ends(points, scene.font_size, 1 if arrows else 0)
    text = _points(
        scene,
        np.concatenate(
            [points, base[:, None], (labels[:, :2] + labels[:, 2:] / 2)[:, None]], axis=1
        ),
    )
    spots = (text[..., 0] + "," + text[..., 1]).T
    tip = ("e,", spots[5], " ") if arrows else ()
    bends = [piece for point in _BENDS for piece in (" ", spots[point])][1:]
    return (
        '" lp="',
        spots[7],
        '" pos="',
        *bends,
        ";",
        *tip,
        spots[4],
        " ",
        spots[4],
        " ",
        spots[6],
        " ",
        spots[6],
    )
