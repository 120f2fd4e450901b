"""Lines of text as the glyphs of embedded fonts. Each distinct line is set once."""

import unicodedata
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

import numpy as np

from treeviz.plugins import Texts
from treeviz_backends.fonts.faces import Face
from treeviz_backends.fonts.glyphs import EM, Glyph, GlyphFinder
from treeviz_backends.fonts.ruler import FontRuler
from treeviz_backends.pdf.embedding import EmbeddedFont
from treeviz_backends.pdf.operators import PLACES, color
from treeviz_backends.text_tables import assembled, joined, numerals


class _Line(NamedTuple):
    operators: str  # for text of size 1
    width: float


class Typesetter:
    def __init__(self, ruler: FontRuler, lines: Iterable[str]) -> None:
        finder = GlyphFinder(ruler)
        glyphs = {line: finder.glyphs(line) for line in dict.fromkeys(lines)}
        used: dict[Face, dict[int, str]] = {}
        for glyph in dict.fromkeys(glyph for line in glyphs.values() for glyph in line):
            used.setdefault(glyph.face, {}).setdefault(glyph.number, glyph.text)
        self.fonts = {
            face: EmbeddedFont(f"F{at}", face, texts)
            for at, (face, texts) in enumerate(used.items())
        }
        self.lines = {text: self._line(text, line) for text, line in glyphs.items()}

    def operators(self, texts: Texts) -> str:
        lines = texts.text.compacted().map(self.lines.__getitem__)
        widths = np.array([line.width for line in lines.values])[lines.codes] * texts.size
        x, y = numerals(np.array([texts.x - widths / 2, texts.baseline]), PLACES)
        inks = texts.color.map(lambda name: f"BT {color(name)} rg ").array()
        scale = f"{texts.size:.3f} 0 0 -{texts.size:.3f} "
        shown = lines.map(lambda line: f" Tm {line.operators} ET\n").array()
        return joined(assembled(len(x), inks, scale, x, " ", y, shown))

    def _line(self, text: str, glyphs: list[Glyph]) -> _Line:
        parts, pen = [], 0.0
        for (face, rise), run in groupby(glyphs, lambda glyph: (glyph.face, glyph.rise)):
            font = self.fonts[face]
            parts.append(f"/{font.key} 1 Tf {rise / EM:.3f} Ts [<")
            for glyph in run:
                if glyph.x is not None and abs(pen - glyph.x) >= 1:
                    parts.append(f"> {pen - glyph.x:.1f} <")
                    pen = glyph.x
                parts.append(font.codes[glyph.number])
                pen += font.widths[glyph.number]
            parts.append(">] TJ ")
        if glyphs and glyphs[0].x is not None and not _runs_leftwards(text):
            # Shaping reorders and merges characters, so the glyphs alone would copy wrongly.
            actual = text.encode("utf-16-be").hex()
            parts = [f"/Span << /ActualText <feff{actual}> >> BDC ", *parts, "EMC"]
        return _Line("".join(parts), pen / EM)


def _runs_leftwards(text: str) -> bool:
    """Viewers reverse such text as they copy it, so they must get it in the order of its glyphs."""
    return any(unicodedata.bidirectional(character) in ("R", "AL") for character in text)
