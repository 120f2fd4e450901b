"""Text measured in real fonts."""

import math
import re
import unicodedata
import warnings
from collections.abc import Sequence
from itertools import chain

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font, LoadFlags

from treeviz.plugins import Ruler, TreevizWarning, stands_alone
from treeviz_backends.fonts.faces import DEFAULT_FACE, Face, advance_in, chosen_face, fallback_faces

_SCRIPTS = (
    ("ja", re.compile("[\u3040-\u30ff]")),
    ("ko", re.compile("[\uac00-\ud7a3]")),
    ("zh-Hans", re.compile("[\u3400-\u9fff]")),
)


class FontRuler(Ruler):
    """Finds a font for each character as it meets it."""

    def __init__(self, font: str | None) -> None:
        self.faces = list(
            dict.fromkeys([chosen_face(font) if font else DEFAULT_FACE, DEFAULT_FACE])
        )
        self.language: str | None = None
        self._face_of = {"\n": DEFAULT_FACE}
        self._spelled: dict[int, str] = {}

    def spell(self, texts: Sequence[str]) -> Sequence[str]:
        fresh = sorted(set("".join(texts)) - self._face_of.keys())
        if fresh:  # Han characters take the letterforms of the script beside them
            seen = "".join([*self._face_of, *fresh])
            self.language = next((name for name, script in _SCRIPTS if script.search(seen)), None)
        for character in fresh:
            self._face_of[character] = self._find(character)
        return [text.translate(self._spelled) for text in texts] if self._spelled else texts

    def _find(self, character: str) -> Face:
        for face in chain(self.faces, fallback_faces(self.language or "zh-Hans")):
            if advance_in(face, character) is not None:
                self.faces += [face] * (face not in self.faces)
                return face
        invisible = unicodedata.category(character) == "Cf"
        self._spelled[ord(character)] = "" if invisible else f"[U+{ord(character):04X}]"
        return DEFAULT_FACE

    def warn_of_missing(self) -> None:
        codes = [name.strip("[]") for name in self._spelled.values() if name]
        if codes:
            warnings.warn(
                f"no installed font has {', '.join(codes[:5])}{' and others' * (len(codes) > 5)}, "
                "so code points are drawn; install one that does (such as Noto), "
                "or give its file as font",
                TreevizWarning,
                stacklevel=2,
            )

    def fallback_chain(self, size: float, dpi: float) -> FT2Font:
        font = font_manager.get_font([face.path for face in self.faces])
        font.clear()
        font.set_size(size, dpi)
        return font

    def face_of(self, character: str) -> Face:
        return self._face_of.get(character) or self._find(character)

    def advance(self, character: str) -> float:
        face = self.face_of(character)
        return (advance_in(face, character) or 0) if stands_alone(character) else math.nan

    def shaped(self, line: str) -> float:
        font = self.fallback_chain(100, 72)
        font.set_text(line, flags=LoadFlags.NO_HINTING)
        return font.get_width_height()[0] / 6400 + 0.1
