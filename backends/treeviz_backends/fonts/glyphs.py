"""The glyphs that make up a line of text."""

from functools import cache
from typing import Any, NamedTuple

from matplotlib.ft2font import LoadFlags

from treeviz.plugins import stands_alone
from treeviz_backends.fonts.faces import Face, glyph_in
from treeviz_backends.fonts.ruler import FontRuler

EM = 1000  # glyphs are measured in thousandths of the text size


class Glyph(NamedTuple):
    face: Face
    number: int
    text: str  # what a reader gets by copying it
    x: float | None = None  # from the start of the line, if shaping has placed it
    rise: float = 0


class GlyphFinder:
    def __init__(self, ruler: FontRuler) -> None:
        self.ruler, self.plain = ruler, cache(self._plain)

    def _plain(self, character: str) -> Glyph | None:
        if not stands_alone(character):
            return None
        face = self.ruler.face_of(character)
        return Glyph(face, glyph_in(face, character), character)

    def glyphs(self, line: str) -> list[Glyph]:
        plain = [glyph for glyph in map(self.plain, line) if glyph]
        return plain if len(plain) == len(line) else self._shaped(line)

    def _shaped(self, line: str) -> list[Glyph]:
        # matplotlib has no public call that says which font of a chain each glyph is from.
        chain: Any = self.ruler.fallback_chain(EM, 72)
        faces = {(face.file, face.number): face for face in self.ruler.faces}
        glyphs = []
        for item in chain._layout(line, LoadFlags.NO_HINTING, language=self.ruler.language):
            face = faces.get((str(item.ft_object.fname), item.ft_object.face_index))
            if face:
                own = (c for c in item.char if glyph_in(face, c) == item.glyph_index)
                text = next(own, item.char)
                glyphs.append(Glyph(face, item.glyph_index, text, item.x, item.y))
        return glyphs
