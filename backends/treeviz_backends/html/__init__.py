"""The explorer: one self-contained page. Python draws every node; the page only moves them."""

import base64
import hashlib
import json
import re
from html import escape
from importlib.resources import files

from treeviz.plugins import Diagram, Job
from treeviz_backends.html.payload import payload
from treeviz_backends.svg.elements import root_attributes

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


def draw(job: Job) -> str:
    layout = job.layout()
    diagram, theme, package = layout.diagram, layout.diagram.theme, files(__package__)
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
        "legend": _legend(diagram),
        "root": root_attributes(layout.font_size, job.options.font),
        "data": json.dumps(
            payload(layout, job.diagram()), ensure_ascii=False, separators=(",", ":")
        ).replace("<", "\\u003c"),
        "script": script,
        "hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    return re.sub(
        r"\{\{(\w+)\}\}",
        lambda slot: fields[slot[1]],
        package.joinpath("page.html").read_text("utf-8"),
    )


def _legend(diagram: Diagram) -> str:
    keys = []
    for key in diagram.keys(marks=True):
        swatches = "".join(f'<i style="background:{color}"></i>' for color in key.swatches)
        keys.append(f"<li>{escape(key.before)} {swatches} {escape(key.text)}</li>")
    return "".join(keys)
