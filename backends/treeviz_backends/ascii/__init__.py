"""Text: a top-down drawing where it fits, and an indented outline where it does not."""

import math
import shutil
from collections.abc import Iterator
from itertools import chain

import numpy as np

from treeviz.plugins import CellRuler, Diagram, Job, OptionError, Page, wrap_line
from treeviz_backends.ascii.outline import outline
from treeviz_backends.ascii.pen import Pen
from treeviz_backends.ascii.topdown import top_down

_NARROWEST_NODE = 7  # cells, with its gap


def draw(job: Job) -> Iterator[str]:
    first, *others = map(_draw_one, job.parts())
    return chain(first, *(chain("\n", other) for other in others))


def _draw_one(job: Job) -> Iterator[str]:
    options, pen = job.options, Pen(job)
    width = options.width or max(shutil.get_terminal_size((100, 24)).columns, 2)
    ruler = CellRuler(job.stream.encoding)
    if options.view:
        from treeviz_backends.ascii.cells import painted

        return painted(job.scene(ruler, room=Page(width, math.inf)), pen)
    diagram = job.diagram(ascii_only=pen.ascii_only, whole_tests=True)
    body = None
    if options.direction == "right":
        if options.layout or options.align_leaves:
            raise OptionError("text that grows to the right is an outline; drop the layout options")
    elif _might_fit(diagram, width, options.layout == "tidy"):
        layout = job.layout(ruler, marks=False, ascii_only=pen.ascii_only)
        body = top_down(layout, pen) if layout.width <= width else None
    body = body or outline(diagram, ruler, pen, width)

    def caption(texts: list[str]) -> str:
        paragraphs = "\n".join(ruler.spell(texts)).split("\n")
        fits = ruler.widths(paragraphs) <= width
        lines = (
            line
            for part, fit in zip(paragraphs, fits)
            for line in ([part] if fit else wrap_line(part, width))
        )
        return "\n".join(lines) + "\n"

    above, below = [text for text in (diagram.title, *diagram.subtitles) if text], diagram.notes()
    return chain(
        [caption(above) + "\n"] if above else [], body, ["\n" + caption(below)] if below else []
    )


def _might_fit(diagram: Diagram, width: int, tidy: bool) -> bool:
    shape = diagram.shape
    abreast = np.bincount(shape.depth).max() if tidy else shape.leaf_count[0]
    return bool(abreast * _NARROWEST_NODE - 2 <= width)
