"""A treeviz backend that writes Mermaid flowcharts."""

import json
import re
from collections.abc import Iterator

from treeviz.plugins import CONTENT, Backend, Job, hookimpl


@hookimpl
def treeviz_backends() -> list[Backend]:
    return [Backend("mermaid", "treeviz_mermaid:draw", {"mmd": CONTENT | {"direction"}})]


def quoted(text: str) -> str:
    """Mermaid reads HTML and Markdown in labels, so punctuation becomes character codes."""
    coded = re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"#{ord(mark[0])};", text)
    return '"' + (coded.replace("\n", "<br>") or " ") + '"'


def draw(job: Job) -> Iterator[str]:
    diagram = job.diagram()
    if diagram.title:
        yield f"---\ntitle: {json.dumps(diagram.title, ensure_ascii=False)}\n---\n"
    yield f"flowchart {'LR' if job.options.direction == 'right' else 'TD'}\n"

    for node in diagram:
        opening, closing = ("(", ")") if node.is_leaf else ("[", "]")
        yield f"  n{node.position}{opening}{quoted(node.text)}{closing}\n"
        style = node.style
        paint = f"fill:{style.fill},stroke:{style.stroke},color:{style.ink}"
        yield f"  style n{node.position} {paint}{',stroke-dasharray:4' * style.dashed}\n"
        if node.parent >= 0:
            arrow = "==>" if node.edge_style.on_path else "-->"
            yield f"  n{node.parent} {arrow}|{quoted(node.edge)}| n{node.position}\n"

    notes = "\n".join([*diagram.subtitles, *diagram.notes()])
    if notes:
        yield f"  notes[{quoted(notes)}]\n  style notes fill:none,stroke:none\n"
