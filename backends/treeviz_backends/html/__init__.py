"""The explorer: one self-contained page. Python draws every node; the page only moves them."""

import base64
import hashlib
import json
import re
import zlib
from html import escape
from importlib.resources import files
from typing import Any

import numpy as np

from treeviz.plugins import ARROW, Array, Coded, Job, Scene
from treeviz_backends.svg.elements import Elements, edge_attributes, root_attributes

_SCRIPTS = (
    "model.js",
    "squeeze.js",
    "layout.js",
    "canvas.js",
    "camera.js",
    "search.js",
    "panel.js",
    "main.js",
)
_FIRST_VIEW = 31  # nodes that a large tree opens with
_SHOWN_WHOLE = 63


def draw(job: Job) -> str:
    scene = job.scene()
    diagram, theme, package = scene.diagram, scene.diagram.theme, files(__package__)
    script = "\n".join(
        ['"use strict";', *(package.joinpath(name).read_text("utf-8") for name in _SCRIPTS)]
    )
    colors = {"page": theme.background, "ink": theme.ink, "muted": theme.muted, "line": theme.line}
    colors |= {"tint": theme.split_fill, "accent": theme.accent}
    fields = {
        "title": escape(diagram.title or diagram.description),
        "colors": "".join(f"--{name}:{color};" for name, color in colors.items()),
        "style": package.joinpath("page.css").read_text("utf-8"),
        "subtitles": "".join(f"<p>{escape(text)}</p>" for text in diagram.subtitles),
        "legend": _legend(scene),
        "root": root_attributes(scene, job.options.font),
        "data": json.dumps(_payload(job, scene), ensure_ascii=False, separators=(",", ":")).replace(
            "<", "\\u003c"
        ),
        "script": script,
        "hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    return re.sub(
        r"\{\{(\w+)\}\}",
        lambda slot: fields[slot[1]],
        package.joinpath("page.html").read_text("utf-8"),
    )


def _legend(scene: Scene) -> str:
    keys = []
    for key in scene.diagram.legend:
        if not key.only_without_marks:
            swatches = "".join(f'<i style="background:{color}"></i>' for color in key.swatches)
            keys.append(f"<li>{escape(key.before)} {swatches} {escape(key.text)}</li>")
    return "".join(keys)


def _packed(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data, 4)).decode()


def _payload(job: Job, scene: Scene) -> dict[str, Any]:
    diagram, how, em = scene.diagram, scene.arrangement, scene.font_size
    elements, rules = Elements(scene), job.rule_parts(diagram)
    label_centres = scene.labels[:, :2] + scene.labels[:, 2:] / 2
    # Each node's box, label and panel, parted by control characters, which no label holds.
    words = zip(rules.clause.tolist(), job.counts(diagram), diagram.text(", ").tolist())
    panels = np.array(["\2" + "\1".join(parts) for parts in words], object)
    everyone = np.arange(len(diagram))
    layers = [
        *elements.boxes(),
        (everyone, np.full(len(diagram), "\2", object)),
        *elements.labels(label_centres),
    ]
    strings = elements.grouped([*layers, (everyone, panels)], "\2").encode()
    heading, edge = (
        Coded.of(column.map(_unwrapped).tolist())
        for column in (job.diagram().heading, job.diagram().edge)
    )
    budget = len(diagram) if len(diagram) <= _SHOWN_WHOLE else _FIRST_VIEW
    columns: dict[str, Array] = {
        "parent": diagram.shape.parent,
        "size": diagram.shape.size,
        "leaves": diagram.shape.leaf_count,
        "id": diagram.ids,
        "open": job.overview(diagram, budget) if budget < len(diagram) else ~diagram.shape.is_leaf,
        "heading": heading.codes,
        "edge": edge.codes,
        "edgeStyle": diagram.edge_style.codes,
        "feature": rules.feature,
        # In ten-thousandths of an em.
        **dict(zip(("boxWidth", "boxHeight"), np.rint(scene.measured.boxes.T * 1e4))),
        **dict(zip(("labelWidth", "labelHeight"), np.rint(scene.measured.labels.T * 1e4))),
        "length": np.diff(np.flatnonzero(np.frombuffer(strings, np.uint8) == 2)[2::3], prepend=-1),
    }
    return {
        "count": len(diagram),
        "em": em,
        "arrangement": {**vars(how), "layered": how.layered, "arrow": ARROW * diagram.theme.arrows},
        "columns": list(columns),
        "numbers": _packed(np.array(list(columns.values()), "<i4").tobytes()),
        "strings": _packed(strings),
        "headings": heading.values,
        "edges": edge.values,
        "edgeStyles": [
            {
                "attributes": edge_attributes(style, em),
                "color": style.color,
                "onPath": style.on_path,
            }
            for style in diagram.edge_style.values
        ],
        "ruleStart": rules.start,
    }


def _unwrapped(text: str) -> str:
    return text.replace("\n", " ")
