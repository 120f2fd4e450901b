"""Finding font files. matplotlib's list of fonts is the user's, so it is read and never changed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import matplotlib
from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontPath, FontProperties, fontManager
from matplotlib.ft2font import FT2Font, LoadFlags
from noto_cjk_sans_jp_regular import FONT_PATH

from treeviz.plugins import OptionError

_PREFERRED = {
    "zh-Hans": ("Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei"),
    "ja": ("Noto Sans CJK JP", "Source Han Sans", "Hiragino Sans", "Yu Gothic"),
    "ko": ("Noto Sans CJK KR", "Source Han Sans K", "Apple SD Gothic Neo", "Malgun Gothic"),
}
# Placeholder boxes, and mathtext's fonts, which keep other glyphs at ordinary code points.
_UNUSABLE = re.compile(r"Last ?Resort|\.?LastResort|cm[a-z]+10|STIX(NonUni|Size)|.* Display$")
_UNREADABLE = (OSError, RuntimeError, NotImplementedError, ValueError)


class Face(NamedTuple):
    family: str
    file: str
    number: int = 0  # within a collection

    @property
    def path(self) -> FontPath:
        return FontPath(self.file, self.number)


DEFAULT_FACE = Face(
    "DejaVu Sans", str(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"))
)
BUNDLED_FACE = Face("Noto Sans CJK JP", str(FONT_PATH))


class FaceProperties(FontProperties):
    """A chain of fonts given by their files, which matplotlib need not have in its list."""

    def __init__(self, faces: Sequence[Face], size: float) -> None:
        super().__init__(family=[face.family for face in faces], size=size, **_REGULAR)
        self._faces = tuple(faces)

    def __copy__(self) -> Self:
        copy = object.__new__(type(self))  # matplotlib's own copy would be of its base class
        vars(copy).update(vars(self))
        return copy

    def get_file(self) -> FontPath | None:
        """matplotlib asks a copy with a single family for each link of the chain."""
        family = self.get_family()[0]
        is_restyled = (self.get_style(), self.get_weight()) != ("normal", "normal")
        if is_restyled and family == self._faces[0].family:
            return None  # the user has asked for bold or italic, which is another file
        return next((face.path for face in self._faces if face.family == family), None)


# Every property is given, so that none comes from the user's rcParams.
_REGULAR: dict[str, Any] = dict.fromkeys(("style", "variant", "weight", "stretch"), "normal")


@cache
def opened(face: Face) -> FT2Font:
    return FT2Font(face.file, face_index=face.number)


@cache
def advance_in(face: Face, character: str) -> float | None:
    """In ems; None if the face lacks the character, or has been removed since it was listed."""
    try:
        font = opened(face)
        if not font.get_char_index(ord(character)):
            return None
        return font.load_char(ord(character), LoadFlags.NO_SCALE).horiAdvance / font.units_per_EM
    except _UNREADABLE:
        return None


def glyph_in(face: Face, character: str) -> int:
    return opened(face).get_char_index(ord(character))


def postscript_name(face: Face) -> str:
    return opened(face).postscript_name


@cache
def _unlisted_fonts() -> list[FontEntry]:
    """matplotlib's list misses the fonts that were installed after it was built."""
    listed, found = {entry.fname for entry in fontManager.ttflist}, []
    for file in sorted(set(font_manager.findSystemFonts()) - listed):
        with suppress(*_UNREADABLE):
            for number in range(FT2Font(file).num_faces):
                found.append(font_manager.ttfFontProperty(FT2Font(file, face_index=number)))
    return found


def _regular_faces(entries: Iterable[FontEntry]) -> list[Face]:
    regular = (entry for entry in entries if (entry.style, entry.weight) == ("normal", 400))
    by_width = sorted(regular, key=lambda entry: entry.stretch != "normal")
    return [Face(entry.name, entry.fname, entry.index) for entry in by_width]


def fallback_faces(language: str) -> Iterator[Face]:
    """One face of each installed family, the likeliest for the language first."""
    preferred, families = _PREFERRED[language], dict[str, Face]()
    for face in _regular_faces([*fontManager.ttflist, *_unlisted_fonts()]):
        if not _UNUSABLE.match(face.family):
            families.setdefault(face.family, face)
    for name in sorted(
        families, key=lambda name: (name not in preferred, "Sans" not in name, name)
    ):
        yield families[name]
    yield BUNDLED_FACE


def chosen_face(font: str) -> Face:
    """From a family's name, a generic name such as "serif", or a font file."""
    if Path(font).suffix.lower() in (".ttf", ".otf", ".ttc"):
        try:
            given = FT2Font(font)
        except _UNREADABLE as error:
            raise OptionError(f"cannot open the font {font}: {error}") from None
        if not given.scalable:
            raise OptionError(f"the font {font} holds only bitmaps; give one that has outlines")
        return Face(given.family_name, str(Path(font).resolve()))
    with suppress(ValueError):
        wanted = FontProperties(family=[font], size=10, **_REGULAR)
        path = fontManager.findfont(wanted, fallback_to_default=False, rebuild_if_missing=False)
        face = Face(font, path.path, path.face_index)
        is_generic = font in font_manager.font_family_aliases
        return face._replace(family=opened(face).family_name) if is_generic else face
    for face in [*_regular_faces(_unlisted_fonts()), BUNDLED_FACE]:
        if face.family.lower() == font.lower():
            return face
    raise OptionError(f"the font {font!r} is not installed; name another, or a font file")


def callers_font() -> str | None:
    """The first family in rcParams that is installed, which the rest of their figure will have."""
    for family in matplotlib.rcParams["font.family"]:
        with suppress(OptionError):
            chosen_face(family)
            return str(family)
    return None
