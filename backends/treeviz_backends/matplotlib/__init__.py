"""PNG, PDF and SVG files, and drawing on the caller's Axes. No display is needed."""

from typing import Any

from treeviz.plugins import Job
from treeviz_backends.fonts import FontRuler


def draw(job: Job) -> Any:
    ruler = FontRuler(job.options.font)
    # A PNG needs no Figure, and importing that takes longer than drawing most trees.
    if job.format == "png":
        from treeviz_backends.matplotlib.raster import png as paint
    else:
        from treeviz_backends.matplotlib.figures import figure as paint
    output = paint(job, ruler)
    ruler.warn_of_missing()
    return output
