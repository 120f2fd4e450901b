"""EPS: the operators of a PDF page, defined in PostScript, and a font of the glyphs' outlines."""

import math
import re
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.ft2font import LoadFlags
from matplotlib.path import Path

from treeviz.plugins import Scene, Texts
from treeviz_backends.fonts.faces import Face
from treeviz_backends.fonts.glyphs import EM, GlyphFinder
from treeviz_backends.fonts.ruler import FontRuler
from treeviz_backends.pdf.operators import PLACES, as_cubic, color, page
from treeviz_backends.text_tables import assembled, joined, numerals

_LONGEST_LINE = 255  # that the conventions for PostScript files allow
_FULL_LINE = re.compile(f"(.{{1,{_LONGEST_LINE}}}) ")

_OPERATORS = """\
/q /gsave load def /Q /grestore load def /cm {6 array astore concat} bind def
/m /moveto load def /l /lineto load def /c /curveto load def /h /closepath load def
/w /setlinewidth load def /d /setdash load def /n /newpath load def /g /glyphshow load def
/re {4 2 roll m 1 index 0 rlineto 0 exch rlineto neg 0 rlineto h} bind def
/rg {3 array astore /filling exch def} bind def /RG {3 array astore /stroking exch def} bind def
/f {filling aload pop setrgbcolor fill} bind def /S {stroking aload pop setrgbcolor stroke} bind def
/b {h q f Q S} bind def /T {q translate dup neg scale setrgbcolor 0 0 m} bind def
"""
_FONT = """\
/Lettering << /FontType 3 /FontMatrix [0.001 0 0 0.001 0 0] /FontBBox [0 0 0 0]
/Encoding StandardEncoding /BuildGlyph {exch /CharStrings get exch
2 copy known not {pop /.notdef} if get exec} /CharStrings << /.notdef {0 0 setcharwidth}
%s>> >> definefont setfont
"""


def eps(scene: Scene, ruler: FontRuler) -> bytes:
    lettering = _Lettering(ruler)
    drawn = page(scene, lettering.operators)
    lines = (
        line if len(line) <= _LONGEST_LINE else _wrapped(line)
        for line in (_OPERATORS + lettering.font() + drawn).splitlines()
    )
    head = (
        "%!PS-Adobe-3.0 EPSF-3.0",
        f"%%BoundingBox: 0 0 {math.ceil(scene.width)} {math.ceil(scene.height)}",
        f"%%HiResBoundingBox: 0 0 {scene.width:.2f} {scene.height:.2f}",
        "%%LanguageLevel: 2",
        "%%EndComments",
        "save 32 dict begin",
    )
    return "\n".join([*head, *lines, "end restore showpage", "%%EOF", ""]).encode("ascii")


def _wrapped(line: str) -> str:
    return _FULL_LINE.sub("\\1\n", line + " ").rstrip()


class _Lettering:
    def __init__(self, ruler: FontRuler) -> None:
        self._finder = GlyphFinder(ruler)
        self._names: dict[tuple[Face, int], str] = {}

    def operators(self, texts: Texts) -> str:
        lines = texts.text.compacted().map(self._line)
        widths = np.array([width for _, width in lines.values])[lines.codes] * texts.size
        x, y = numerals(np.array([texts.x - widths / 2, texts.baseline]), PLACES)
        inks = texts.color.map(lambda name: f"{color(name)} {texts.size:.3f} ").array()
        shown = lines.map(lambda line: f" T {line[0]}Q\n").array()
        return joined(assembled(len(x), inks, x, " ", y, shown))

    def _line(self, text: str) -> tuple[str, float]:
        """What shows it at size 1, and its width."""
        parts, pen = [], 0.0
        for glyph in self._finder.glyphs(text):
            if glyph.x is not None:
                parts.append(f"{glyph.x / EM:.3f} {glyph.rise / EM:.3f} m ")
                pen = glyph.x
            name = self._names.setdefault((glyph.face, glyph.number), f"g{len(self._names)}")
            parts.append(f"/{name} g ")
            pen += _outline(glyph.face, glyph.number)[1]
        return "".join(parts), pen / EM

    def font(self) -> str:
        entries = (f"/{name} {{{_outline(*key)[0]}}}\n" for key, name in self._names.items())
        return _FONT % "".join(entries)


@lru_cache(maxsize=4_096)
def _outline(face: Face, number: int) -> tuple[str, float]:
    """The procedure that paints a glyph, and its advance."""
    font: Any = font_manager.get_font(face.path)
    font.set_size(EM, 72)
    glyph = font.load_glyph(number, LoadFlags.NO_HINTING | LoadFlags.NO_BITMAP)
    advance, (points, codes) = glyph.linearHoriAdvance / 65_536, font.get_path()
    bounds = " ".join(str(round(side / 64)) for side in glyph.bbox)
    steps, pen = [f"{advance:.1f} 0 {bounds} setcachedevice"], np.zeros(2)
    for own, code in Path(points, codes).iter_segments(simplify=False) if len(points) else ():
        if code == Path.CURVE3:
            own = as_cubic(pen, own[:2], own[2:])
        operator = {Path.MOVETO: "m", Path.LINETO: "l"}.get(code, "c")
        numbers = " ".join(f"{number:.0f}" for number in own.tolist())
        steps.append("h" if code == Path.CLOSEPOLY else f"{numbers} {operator}")
        pen = own[-2:]
    return " ".join([*steps, "fill"]), advance
