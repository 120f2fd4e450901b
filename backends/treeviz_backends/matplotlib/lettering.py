"""Lines of text as pixels.

Shaping and rendering a line takes FreeType about 150 µs, and most lines of a tree differ only in
their digits. So a line of characters that stand alone is put together from glyphs rendered once.
"""

import math
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib import font_manager
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.ft2font import Kerning, LoadFlags
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from treeviz.plugins import Array
from treeviz_backends.fonts.faces import Face, advance_in, opened
from treeviz_backends.fonts.ruler import FontRuler

_PHASES = 4  # places within a pixel at which a glyph may start
_ABOVE, _BELOW, _OVERHANG = 1.2, 0.45, 0.35  # ems of room around a glyph's origin
_LARGEST_EM = 120  # pixels; larger glyphs are not worth keeping


class Lettered(NamedTuple):
    coverage: Array  # from 0 to 255, by row and column
    left: float  # the column at which the line starts
    width: float
    baseline: int  # the row under the letters


class Letterer:
    """Sets lines at one size."""

    def __init__(self, ruler: FontRuler, size: float, dpi: float) -> None:
        self.ruler, self.size, self.dpi, self.em = ruler, size, dpi, size * dpi / 72
        self._cell = _Cell.for_em(self.em)
        self._step = cache(self._find_step)

    def line(self, text: str) -> Lettered:
        """Each glyph is one whole number, a byte to a pixel, so that `|` lays it on the line."""
        cell, step, bits, x = self._cell, self._step, 0, 0.0
        column_bits = 8 * cell.height
        for pair in zip(text, text[1:] + " "):
            glyphs, advance = step(*pair)
            if not glyphs:
                return self._shaped(text)
            column, phase = divmod(round(x * _PHASES), _PHASES)
            bits |= glyphs[phase] << column * column_bits
            x += advance
        n_columns = max(-(-bits.bit_length() // column_bits), 1)
        columns = np.frombuffer(bits.to_bytes(n_columns * cell.height, "little"), np.uint8)
        return Lettered(columns.reshape(n_columns, cell.height).T, cell.left, x, cell.baseline)

    def _find_step(self, character: str, following: str) -> tuple[tuple[int, ...], float]:
        """Its glyph in each phase, or none if it needs shaping, and how far on the next starts."""
        face, advance = self.ruler.face_of(character), self.ruler.advance(character)
        # One Han character has several forms, and only shaping picks the language's.
        if math.isnan(advance) or self.em > _LARGEST_EM or ord(character) >= 0x2E80:
            return (), 0
        kerning = _kerning(face, character, following)
        return _glyph(face, character, self.em), (advance + kerning) * self.em

    def _shaped(self, text: str) -> Lettered:
        font = self.ruler.fallback_chain(self.size, self.dpi)
        font.set_text(text, flags=LoadFlags.TARGET_LIGHT, language=self.ruler.language)
        font.draw_glyphs_to_bitmap()
        ascent = round((font.get_width_height()[1] - font.get_descent()) / 64) + 1
        coverage = font.get_image().copy()
        return Lettered(coverage, 0, coverage.shape[1] - 2, ascent)


class _Cell(NamedTuple):
    """The pixels kept for a glyph."""

    left: int
    baseline: int
    height: int

    @staticmethod
    def for_em(em: float) -> "_Cell":
        baseline = math.ceil(_ABOVE * em)
        return _Cell(math.ceil(_OVERHANG * em), baseline, baseline + math.ceil(_BELOW * em))


@lru_cache(maxsize=4_096)
def _glyph(face: Face, character: str, em: float) -> tuple[int, ...]:
    """In each phase, its pixels column by column, as the bytes of a number."""
    font, cell = font_manager.get_font(face.path), _Cell.for_em(em)
    font.set_size(em, 72)
    font.load_char(ord(character), LoadFlags.TARGET_LIGHT | LoadFlags.NO_BITMAP)
    points, codes = font.get_path()
    width = math.ceil((advance_in(face, character) or 0) * em) + 2 * cell.left + 1
    canvas: Any = RendererAgg(width * _PHASES, cell.height, 72)  # type: ignore[no-untyped-call]
    pen = canvas.new_gc()
    pen.set_linewidth(0)
    pen.set_snap(False)
    for phase in range(_PHASES if len(points) else 0):
        origin = phase * width + cell.left + phase / _PHASES, cell.height - cell.baseline
        canvas.draw_path(pen, Path(points, codes), Affine2D().translate(*origin), (0, 0, 0, 1))
    columns = np.asarray(canvas.buffer_rgba())[..., 3].T
    return tuple(int.from_bytes(own.tobytes(), "little") for own in np.split(columns, _PHASES))


@lru_cache(maxsize=16_384)
def _kerning(face: Face, left: str, right: str) -> float:
    """In ems."""
    font = opened(face)
    pair = font.get_char_index(ord(left)), font.get_char_index(ord(right))
    return font.get_kerning(*pair, Kerning.UNSCALED) / font.units_per_EM
