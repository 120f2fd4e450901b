"""A text artist that draws itself quickly on Agg, for as long as nobody restyles it.

matplotlib lays out and renders every glyph of every artist at each draw, which takes most of the
time of a tree on Axes. This one is otherwise ordinary, and other renderers see no difference.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.text import Text

from treeviz_backends.fonts.ruler import FontRuler
from treeviz_backends.matplotlib.lettering import Letterer

_BEFORE_ANCHOR = {"left": 0.0, "center": 0.5, "right": 1.0}  # shares of a line's width

_letterer = lru_cache(maxsize=8)(Letterer)


class QuickText(Text):
    def __init__(self, x: float, y: float, text: str, ruler: FontRuler, **look: Any) -> None:
        super().__init__(x, y, text, **look)
        self._ruler, self._first_look = ruler, self._look()

    def _look(self) -> tuple[Any, ...]:
        """Whatever is not drawn below, and so must stay as it was."""
        font = self.get_fontproperties()
        return (
            *(self.get_text(), self.get_rotation(), self.get_verticalalignment(), self.get_wrap()),
            *(self.get_bbox_patch(), self.get_path_effects(), self.get_agg_filter()),
            *(self.get_usetex(), self.get_parse_math(), self.get_antialiased(), self.get_alpha()),
            *(type(font), font.get_family(), font.get_style(), font.get_weight()),
            *(font.get_stretch(), self.get_fontfeatures(), self.get_language()),
        )

    def draw(self, renderer: Any) -> None:
        is_plain = type(renderer) is RendererAgg and self._look() == self._first_look
        if not (is_plain and self.get_visible() and self.get_text().strip()):
            super().draw(renderer)
            return
        line = _letterer(self._ruler, self.get_fontsize(), renderer.dpi).line(self.get_text())
        pixels = np.empty((*line.coverage.shape, 4), np.uint8)
        *color, opacity = to_rgba(self.get_color())
        pixels[..., :3] = [round(255 * channel) for channel in color]
        pixels[..., 3] = line.coverage[::-1] * opacity
        x, y = self.get_transform().transform(self.get_unitless_position())
        x -= line.left + line.width * _BEFORE_ANCHOR[self.get_horizontalalignment()]
        pen = renderer.new_gc()
        if self.get_clip_on():
            pen.set_clip_rectangle(self.get_clip_box())
        if abs(x) + abs(y) < 1 << 23:  # Agg takes no more, and no NaN
            renderer.draw_image(pen, round(x), round(y) + line.baseline - len(pixels), pixels)
        self.stale = False
