"""PNG: shapes straight onto Agg, and each distinct line of text shaped and rendered once.

The image is painted a strip at a time on one small canvas, so memory does not grow with it.
"""

import math
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image

from treeviz.plugins import Array, Dots, Paint, Scene, Texts, channels
from treeviz_backends.fonts.ruler import FontRuler
from treeviz_backends.matplotlib.lettering import Letterer
from treeviz_backends.matplotlib.png import encode
from treeviz_backends.matplotlib.shapes import Shape, Shapes, by_paint

# A small strip stays in the processor's cache, but a shape is drawn again on each that it crosses.
_STRIP_PIXELS, _STRIP_ROWS, _MOST_STRIP_PIXELS = 1 << 20, 96, 1 << 22
_MANY_DOTS = 200


def png(scene: Scene, ruler: FontRuler, dpi: float) -> bytes:
    width, height = (math.ceil(side * dpi / 72 - 1e-6) for side in (scene.width, scene.height))
    return encode(_strips(scene, ruler, dpi, width, height), width, height, dpi)


def _strips(scene: Scene, ruler: FontRuler, dpi: float, width: int, height: int) -> Iterator[Array]:
    scale = dpi / 72
    rows = min(height, max(_STRIP_PIXELS // width, _STRIP_ROWS), _MOST_STRIP_PIXELS // width + 1)
    # Agg drops a thick line whose middle is off the canvas, so strips overlap.
    margin = math.ceil(scene.font_size * scale / 2)
    renderer: Any = RendererAgg(width, rows + 2 * margin, dpi)  # type: ignore[no-untyped-call]
    pixels = np.asarray(renderer.buffer_rgba())
    background = np.frombuffer(channels(scene.background) + b"\xff", np.uint32)
    shapes, stamper = Shapes(scene, 1 / scale), _Stamper(ruler, dpi)
    for top in range(0, height, rows):
        pixels.view(np.uint32)[:] = background
        to_pixels = Affine2D().scale(scale, -scale).translate(0, top + rows + margin)
        strip = pixels[margin : margin + min(rows, height - top)]
        for item in scene.items:
            if isinstance(item, Texts):
                stamper.stamp(item, strip, top)
                continue
            if isinstance(item, Dots) and item.group is None and len(item.x) > _MANY_DOTS:
                _stamp_dots(renderer, item, to_pixels, scale)
                continue
            for shape in shapes.of(item, top / scale, (top + rows) / scale):
                _draw_path(renderer, shape, to_pixels)
        yield strip


def _pen(renderer: Any, paint: Paint) -> Any:
    pen = renderer.new_gc()
    pen.set_snap(False)
    pen.set_linewidth(paint.width)
    pen.set_joinstyle("miter")
    pen.set_foreground(paint.stroke or "none")
    if paint.dashes:
        pen.set_dashes(0, [length * paint.width for length in paint.dashes])
    return pen


def _draw_path(renderer: Any, shape: Shape, to_pixels: Affine2D) -> None:
    path, paint = shape
    path.should_simplify = False
    renderer.draw_path(_pen(renderer, paint), path, to_pixels, paint.fill and to_rgba(paint.fill))


def _stamp_dots(renderer: Any, dots: Dots, to_pixels: Affine2D, scale: float) -> None:
    """Agg renders a marker once and copies it, each time to the nearest pixel."""
    circle = Path.unit_circle(), Affine2D().scale(dots.radius * scale)
    for paint, rows in by_paint(dots.paint, np.arange(len(dots.x))):
        places, fill = (
            Path(np.column_stack([dots.x[rows], dots.y[rows]])),
            paint.fill and to_rgba(paint.fill),
        )
        renderer.draw_markers(_pen(renderer, paint), *circle, places, to_pixels, fill)


class _Stamper:
    def __init__(self, ruler: FontRuler, dpi: float) -> None:
        self.dpi, self.mask = dpi, cache(self._mask)
        self.letterer = cache(partial(Letterer, ruler, dpi=dpi))

    def _mask(self, text: str, size: float) -> tuple[Image.Image, float, int]:
        """The line's ink, with the column of its middle and the row of its baseline."""
        line = self.letterer(size).line(text)
        height, width = line.coverage.shape
        mask = Image.frombytes("L", (width, height), line.coverage.tobytes())
        return mask, line.left + line.width / 2, line.baseline

    def stamp(self, texts: Texts, pixels: Array, top: int) -> None:
        scale = self.dpi / 72
        baselines = np.rint(texts.baseline * scale).astype(int) - top
        reach = 2 * texts.size * scale
        near = np.flatnonzero((baselines > -reach) & (baselines < len(pixels) + reach))
        if not len(near):
            return
        image = Image.fromarray(pixels)
        image.readonly = 0  # paint on the pixels themselves, not on a copy
        inks = texts.color.take(near).map(lambda color: (*channels(color), 255))
        for text, ink, x, baseline in zip(
            texts.text.take(near).tolist(),
            inks.tolist(),
            (texts.x[near] * scale).tolist(),
            baselines[near].tolist(),
        ):
            mask, middle, ascent = self.mask(text, texts.size)
            if -mask.height < baseline - ascent < len(pixels):
                image.paste(ink, (round(x - middle), baseline - ascent), mask)
