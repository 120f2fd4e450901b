"""PNG: shapes straight onto Agg, and each distinct line of text shaped and rendered once."""

import io
import math

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.ft2font import LoadFlags
from matplotlib.transforms import Affine2D
from PIL import Image

from treeviz.plugins import BASELINE, Array, Job, Scene
from treeviz_backends.fonts import FontRuler
from treeviz_backends.matplotlib.shapes import shapes


def png(job: Job, ruler: FontRuler) -> bytes:
    scene, dpi = job.raster(ruler)
    pixels = paint(scene, ruler, dpi)
    buffer = io.BytesIO()
    Image.fromarray(pixels).convert("RGB").save(buffer, "png", compress_level=3, dpi=(dpi, dpi))
    return buffer.getvalue()


def paint(scene: Scene, ruler: FontRuler, dpi: float) -> Array:
    scale = dpi / 72
    width, height = (math.ceil(side * scale - 1e-6) for side in (scene.width, scene.height))
    renderer = RendererAgg(width, height, dpi)
    pixels = np.asarray(renderer.buffer_rgba())
    background = bytes.fromhex(scene.diagram.theme.background[1:] + "ff")
    pixels.view(np.uint32)[:] = np.frombuffer(background, np.uint32)
    to_pixels = Affine2D().scale(scale, -scale).translate(0, height)
    for shape in shapes(scene, 1 / scale):
        pen = renderer.new_gc()
        pen.set_snap(False)
        pen.set_linewidth(shape.width)
        pen.set_joinstyle("miter")
        pen.set_foreground(shape.stroke or "none")
        if shape.dashes:
            pen.set_dashes(0, [length * shape.width for length in shape.dashes])
        shape.path.should_simplify = False
        renderer.draw_path(pen, shape.path, to_pixels, to_rgba(shape.fill) if shape.fill else None)
    _stamp_texts(scene, ruler, dpi, pixels)
    return pixels


def _stamp_texts(scene: Scene, ruler: FontRuler, dpi: float, pixels: Array) -> None:
    texts, scale = scene.texts, dpi / 72
    image = Image.frombuffer("RGBA", pixels.shape[1::-1], pixels.data, "raw", "RGBA", 0, 1)
    image.readonly = 0
    inks = texts.color.map(lambda color: tuple(bytes.fromhex(color[1:] + "ff"))).tolist()
    baselines = np.rint((texts.y + BASELINE * texts.size) * scale).astype(int).tolist()
    runs = list(zip(texts.text.tolist(), (texts.x * scale).tolist(), baselines, inks))
    for size in np.unique(texts.size).tolist():
        font, stamps = ruler.fallback_chain(size, dpi), {}
        for text, x, baseline, ink in map(
            runs.__getitem__, np.flatnonzero(texts.size == size).tolist()
        ):
            if text not in stamps:
                font.set_text(text, flags=LoadFlags.TARGET_LIGHT, language=ruler.language)
                font.draw_glyphs_to_bitmap()
                mask = Image.fromarray(font.get_image().copy())
                stamps[text] = (
                    mask,
                    round((font.get_width_height()[1] - font.get_descent()) / 64) + 1,
                )
            mask, ascent = stamps[text]
            image.paste(ink, (round(x - (mask.width - 2) / 2), baseline - ascent), mask)
