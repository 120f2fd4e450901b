"""PNG: shapes straight onto Agg, and each distinct line of text shaped and rendered once.

The image is painted a strip at a time on one small canvas, so memory does not grow with it.
"""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.ft2font import LoadFlags
from matplotlib.transforms import Affine2D
from PIL import Image

from treeviz.plugins import BASELINE, Array, Job, Scene, channels
from treeviz_backends.fonts import FontRuler
from treeviz_backends.matplotlib.png import encode
from treeviz_backends.matplotlib.shapes import Shapes

_STRIP_PIXELS = 1 << 21


def png(job: Job, ruler: FontRuler) -> bytes:
    scene, dpi = job.raster(ruler)
    width, height = (math.ceil(side * dpi / 72 - 1e-6) for side in (scene.width, scene.height))
    return encode(_strips(scene, ruler, dpi, width, height), width, height, dpi)


def _strips(scene: Scene, ruler: FontRuler, dpi: float, width: int, height: int) -> Iterator[Array]:
    scale, rows = dpi / 72, min(height, _STRIP_PIXELS // width + 1)
    # Agg drops a thick line whose middle is off the canvas, so strips overlap.
    margin = math.ceil(scene.font_size * scale / 2)
    renderer: Any = RendererAgg(width, rows + 2 * margin, dpi)  # type: ignore[no-untyped-call]
    pixels = np.asarray(renderer.buffer_rgba())
    background = np.frombuffer(channels(scene.diagram.theme.background) + b"\xff", np.uint32)
    shapes, stamper = Shapes(scene, 1 / scale), _Stamper(scene, ruler, dpi)
    for top in range(0, height, rows):
        pixels.view(np.uint32)[:] = background
        to_pixels = Affine2D().scale(scale, -scale).translate(0, top + rows + margin)
        for shape in shapes.between(top / scale, (top + rows) / scale):
            pen = renderer.new_gc()
            pen.set_snap(False)
            pen.set_linewidth(shape.width)
            pen.set_joinstyle("miter")
            pen.set_foreground(shape.stroke or "none")
            if shape.dashes:
                pen.set_dashes(0, [length * shape.width for length in shape.dashes])
            shape.path.should_simplify = False
            renderer.draw_path(pen, shape.path, to_pixels, shape.fill and to_rgba(shape.fill))
        strip = pixels[margin : margin + min(rows, height - top)]
        stamper.stamp(strip, top)
        yield strip


class _Stamper:
    def __init__(self, scene: Scene, ruler: FontRuler, dpi: float) -> None:
        self.ruler, self.dpi, texts = ruler, dpi, scene.texts
        self.baselines = np.rint((texts.y + BASELINE * texts.size) * dpi / 72).astype(int)
        self.reach = 2 * texts.size * dpi / 72
        inks = texts.color.map(lambda color: (*channels(color), 255)).tolist()
        places = (texts.x * dpi / 72).tolist(), self.baselines.tolist()
        self.runs = list(zip(texts.text.tolist(), texts.size.tolist(), *places, inks))
        self.size = scene.font_size
        self.font, self.mask = ruler.fallback_chain(self.size, dpi), cache(self._mask)

    def _mask(self, text: str, size: float) -> tuple[Image.Image, int]:
        """The line's ink, and how far that rises above its baseline."""
        if size != self.size:
            self.font, self.size = self.ruler.fallback_chain(size, self.dpi), size
        font = self.font
        font.set_text(text, flags=LoadFlags.TARGET_LIGHT, language=self.ruler.language)
        font.draw_glyphs_to_bitmap()
        ascent = round((font.get_width_height()[1] - font.get_descent()) / 64) + 1
        return Image.fromarray(font.get_image().copy()), ascent

    def stamp(self, pixels: Array, top: int) -> None:
        image = Image.fromarray(pixels)
        image.readonly = 0  # paint on the pixels themselves, not on a copy
        near = np.abs(self.baselines - top - len(pixels) / 2) < len(pixels) / 2 + self.reach
        for text, size, x, baseline, ink in map(
            self.runs.__getitem__, np.flatnonzero(near).tolist()
        ):
            mask, ascent = self.mask(text, size)
            image.paste(ink, (round(x - (mask.width - 2) / 2), baseline - ascent - top), mask)
