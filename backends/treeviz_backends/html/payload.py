"""What the page's script is given: each node's SVG, words and sizes, packed as columns."""

import base64
import zlib
from typing import Any

import numpy as np

from treeviz.plugins import (
    Array,
    Arrowheads,
    Coded,
    Diagram,
    TextRole,
    Texts,
    TreeLayout,
    arrow_length,
    edge_paint,
    flatten,
)
from treeviz_backends.svg.elements import by_group, elements, paint_attributes
from treeviz_backends.text_tables import assembled

_FIRST_VIEW = 31  # nodes that a large tree opens with
_SHOWN_WHOLE = 63
# These part a node's box, label and panel, and the panel's fields. No label holds either.
_END_OF_PART, _END_OF_FIELD = "\2", "\1"
_PARTS = 3


def payload(layout: TreeLayout, unwrapped: Diagram) -> dict[str, Any]:
    diagram, arrangement, em = layout.diagram, layout.arrangement, layout.font_size
    rules = diagram.extras.rule_parts()
    strings = _node_strings(layout, rules.clause).encode()
    ends = np.flatnonzero(np.frombuffer(strings, np.uint8) == ord(_END_OF_PART))
    heading, edge = (
        column.map(lambda text: text.replace("\n", " ")).compacted().merged()
        for column in (unwrapped.heading, unwrapped.edge)
    )
    is_small = len(diagram) <= _SHOWN_WHOLE
    columns: dict[str, Array] = {
        "parent": diagram.shape.parent,
        "size": diagram.shape.size,
        "leaves": diagram.extras.leaves(),
        "hides": diagram.extras.hides_leaves(),
        "id": diagram.ids,
        "open": ~diagram.shape.is_leaf if is_small else diagram.extras.open_within(_FIRST_VIEW),
        "heading": heading.codes,
        "edge": edge.codes,
        "edgeStyle": diagram.edge_style.codes,
        "feature": rules.feature,
        # In ten-thousandths of an em.
        **dict(zip(("boxWidth", "boxHeight"), np.rint(layout.boxes[:, 2:].T / em * 1e4))),
        **dict(zip(("labelWidth", "labelHeight"), np.rint(layout.labels[:, 2:].T / em * 1e4))),
        "length": np.diff(ends[_PARTS - 1 :: _PARTS], prepend=-1),
    }
    return {
        "count": len(diagram),
        "em": em,
        "arrangement": {**vars(arrangement), "layered": arrangement.layered},
        "columns": list(columns),
        "numbers": _packed(np.array(list(columns.values()), "<i4").tobytes()),
        "strings": _packed(strings),
        "headings": heading.values,
        "edges": edge.values,
        "edgeStyles": [
            {
                "attributes": paint_attributes(edge_paint(style, em)),
                "color": style.color,
                "arrow": _arrow(arrow_length(style.width) * em) if diagram.theme.arrows else None,
            }
            for style in diagram.edge_style.values
        ],
        "ruleStart": rules.start,
    }


def _arrow(length: float) -> dict[str, Any]:
    """With its tip at the origin, and its line coming in along the x axis."""
    [corners], _, [line_end] = Arrowheads.at(np.zeros((1, 2)), np.array([[length, 0]]))
    return {"corners": corners.tolist(), "lineEnd": line_end.tolist()}


def _node_strings(layout: TreeLayout, clauses: Coded[str]) -> str:
    """Node by node: its box and its label, each around its own centre, and its panel's words."""
    scene, diagram, em = flatten(layout), layout.diagram, layout.font_size
    label_centres = layout.labels[:, :2] + layout.labels[:, 2:] / 2
    boxes, labels = [], []
    for item in scene.items:
        if isinstance(item, Texts) and item.role is TextRole.LABEL:
            labels.append((item.group, elements(item, em, label_centres)))
        elif item.group is not None:
            boxes.append((item.group, elements(item, em, scene.groups.centres)))
    everyone, counts = np.arange(len(diagram)), np.array(diagram.extras.counts(), object)
    panel = clauses.array(), _END_OF_FIELD, counts, _END_OF_FIELD, diagram.text(", ").array()
    return by_group(
        [
            *boxes,
            (everyone, assembled(len(diagram), _END_OF_PART)),
            *labels,
            (everyone, assembled(len(diagram), _END_OF_PART, *panel, _END_OF_PART)),
        ]
    )


def _packed(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data, 4)).decode()
