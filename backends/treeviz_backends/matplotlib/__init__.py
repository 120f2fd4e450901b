"""PNG, PDF and SVG files, and drawing on the caller's Axes. No display is needed."""

from functools import partial
from typing import Any

from treeviz.plugins import Job, PixelBudget
from treeviz_backends.fonts.version import require_matplotlib


def draw(job: Job) -> Any:
    """For the format "axes", a function that paints on the Axes that it is given."""
    require_matplotlib()
    from treeviz_backends.fonts.ruler import FontRuler  # it needs a recent matplotlib

    ruler = FontRuler(job.options.font)
    # A PNG needs no Figure, and importing that takes longer than drawing most trees.
    if job.format == "png":
        from treeviz_backends.matplotlib.raster import png

        budget = PixelBudget(job.options.dpi)
        scene = job.scene(ruler, room=budget.limit)
        ruler.warn_of_missing()
        return png(scene, ruler, budget.dpi_for(scene.width, scene.height))

    from treeviz_backends.matplotlib.figures import on_axes, saved

    if job.format == "axes":
        return partial(on_axes, job, ruler)
    scene = job.scene(ruler)
    ruler.warn_of_missing()
    return saved(scene, ruler, job.format)
