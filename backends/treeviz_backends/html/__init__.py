"""The explorer: one self-contained page. Python draws every node; the page only moves them."""

import base64
import hashlib
import re
from html import escape
from importlib.resources import files

from treeviz.plugins import Job
from treeviz_backends.html.packing import packed
from treeviz_backends.html.payload import payload
from treeviz_backends.svg import document
from treeviz_backends.svg.elements import root_attributes

# First those that know nothing of the page, and then those that show the state and change it.
_SCRIPTS = (
    *("unpack", "tree", "squeeze", "layout", "camera", "search", "view", "routing", "scoring"),
    *("state", "dom", "markup", "canvas", "panel", "form", "chrome", "gestures", "main"),
)


def draw(job: Job) -> str:
    exploration, package = job.exploration(), files(__package__)
    layout, model = exploration.members[0].tree.opened, exploration.model
    diagram, theme = layout.diagram, layout.diagram.theme
    parts = (package.joinpath("scripts", f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    script = "\n".join(['"use strict";', *parts])
    colors = {"page": theme.background, "ink": theme.ink, "muted": theme.muted, "line": theme.line}
    colors |= {"tint": theme.split_fill, "accent": theme.accent}
    fields = {
        "title": escape(diagram.title or (model.name if model else diagram.description)),
        "colors": "".join(f"--{name}:{color};" for name, color in colors.items()),
        "style": package.joinpath("page.css").read_text("utf-8"),
        "overview": "".join(document(model.overview, job.options.font)) if model else "",
        "root": root_attributes(layout.font_size, job.options.font),
        "data": packed(payload(exploration)),
        "script": script,
        "hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    return re.sub(
        r"\{\{(\w+)\}\}",
        lambda slot: fields[slot[1]],
        package.joinpath("page.html").read_text("utf-8"),
    )
