"""PNG, PDF, EPS and SVG files, and drawing on the caller's Axes. No display is needed."""

from functools import partial
from typing import Any

from treeviz.plugins import Job, PixelBudget
from treeviz_backends.fonts.version import require_matplotlib


def draw(job: Job) -> Any:
    """For the format "axes", a function that paints on the Axes that it is given."""
    require_matplotlib()
    from treeviz_backends.fonts.faces import callers_font
    from treeviz_backends.fonts.ruler import FontRuler  # it needs a recent matplotlib

    ruler = FontRuler(job.options.font or (callers_font() if job.format == "axes" else None))
    # Only Axes need a Figure, and importing that takes longer than drawing most trees.
    if job.format == "axes":
        from treeviz_backends.matplotlib.figures import on_axes

        return partial(on_axes, job, ruler)
    if job.format == "png":
        from treeviz_backends.matplotlib.raster import png

        budget = PixelBudget(job.options.dpi)
        scene = job.scene(ruler, room=budget.limit)
        ruler.warn_of_missing()
        return png(scene, ruler, budget.dpi_for(scene.width, scene.height))
    scene = job.scene(ruler)
    ruler.warn_of_missing()
    if job.format == "eps":
        from treeviz_backends.eps import eps

        return eps(scene, ruler)
    if job.format == "svg":
        from treeviz_backends.svg import document

        return document(scene, job.options.font)
    from treeviz_backends.pdf import pdf

    return pdf(scene, ruler)
