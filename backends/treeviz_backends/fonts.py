"""Real fonts for every character: installed ones first, then the bundled CJK font."""

import math
import re
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontProperties, fontManager
from matplotlib.ft2font import FT2Font, LoadFlags

from treeviz.plugins import OptionError, Ruler, TreevizWarning, stands_alone

DEFAULT_FAMILY = "DejaVu Sans"
_BUNDLED_FAMILY = "Noto Sans CJK JP"
_PREFERRED = {
    "zh-Hans": ("Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei"),
    "ja": ("Noto Sans CJK JP", "Source Han Sans", "Hiragino Sans", "Yu Gothic"),
    "ko": ("Noto Sans CJK KR", "Source Han Sans K", "Apple SD Gothic Neo", "Malgun Gothic"),
}
_SCRIPTS = (
    ("ja", re.compile("[\u3040-\u30ff]")),
    ("ko", re.compile("[\uac00-\ud7a3]")),
    ("zh-Hans", re.compile("[\u3400-\u9fff]")),
)
# Placeholder boxes, and mathtext's fonts, which keep other glyphs at ordinary code points.
_UNUSABLE = re.compile(r"Last ?Resort|\.?LastResort|cm[a-z]+10|STIX(NonUni|Size)|.* Display$")


def bundled_font() -> Path:
    from noto_cjk_sans_jp_regular import FONT_PATH

    return Path(str(FONT_PATH))


def regular(families: list[str], size: float) -> FontProperties:
    """Every property is given, so that none comes from the user's rcParams."""
    plain: dict[str, Any] = dict.fromkeys(("style", "variant", "weight", "stretch"), "normal")
    return FontProperties(family=families, size=size, **plain)


@cache
def _file_of(family: str) -> str:
    wanted = regular([family], 10)
    return fontManager.findfont(wanted, fallback_to_default=False)


@cache
def _face(family: str) -> FT2Font:
    path = _file_of(family)
    return FT2Font(str(path), face_index=getattr(path, "face_index", 0))


@cache
def _advance(family: str, character: str) -> float | None:
    face = _face(family)
    if not face.get_char_index(ord(character)):
        return None
    return face.load_char(ord(character), LoadFlags.NO_SCALE).horiAdvance / face.units_per_EM


@cache
def _add_new_system_fonts() -> None:
    """matplotlib's cache misses fonts that were installed after it was built."""
    known = {entry.fname for entry in fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known):
        with suppress(OSError, RuntimeError, NotImplementedError, ValueError):
            fontManager.addfont(path)


@cache
def _add_bundled_font() -> None:
    fontManager.addfont(str(bundled_font()))


def _candidates(language: str) -> Iterator[str]:
    _add_new_system_fonts()
    preferred, bundled = _PREFERRED[language], str(bundled_font())

    def rank(entry: FontEntry) -> tuple[bool, bool, str]:
        return entry.name not in preferred, "Sans" not in entry.name, entry.name

    installed = (
        e
        for e in fontManager.ttflist
        if (e.style, e.weight) == ("normal", 400) and e.fname != bundled
    )
    names = dict.fromkeys(entry.name for entry in sorted(installed, key=rank))
    yield from (name for name in names if not _UNUSABLE.match(name))
    _add_bundled_font()
    yield _BUNDLED_FAMILY


def _covers(family: str, character: str) -> bool:
    try:
        return _advance(family, character) is not None
    except (OSError, RuntimeError, ValueError):  # listed, but since removed or unreadable
        return False


def _chosen_family(font: str) -> str:
    if Path(font).suffix.lower() in (".ttf", ".otf", ".ttc"):
        try:
            fontManager.addfont(font)
            return FT2Font(font).family_name
        except (OSError, RuntimeError) as error:
            raise OptionError(f"cannot open the font {font}: {error}") from None
    _add_new_system_fonts()
    if font == _BUNDLED_FAMILY:
        _add_bundled_font()
    try:
        return (
            _face(font).family_name
            if font in ("serif", "sans-serif", "monospace")
            else _file_of(font) and font
        )
    except ValueError:
        raise OptionError(
            f"the font {font!r} is not installed; name another, or a font file"
        ) from None


class FontRuler(Ruler):
    """Finds a font for each character as it meets it."""

    def __init__(self, font: str | None) -> None:
        self.families = list(
            dict.fromkeys([_chosen_family(font) if font else DEFAULT_FAMILY, DEFAULT_FAMILY])
        )
        self.language: str | None = None
        self._family_of: dict[str, str] = {"\n": DEFAULT_FAMILY}
        self._spelled: dict[int, str] = {}

    def spell(self, texts: Sequence[str]) -> Sequence[str]:
        fresh = sorted(set("".join(texts)) - self._family_of.keys())
        if fresh:  # Han characters take the letterforms of the script beside them
            seen = "".join([*self._family_of, *fresh])
            self.language = next((name for name, script in _SCRIPTS if script.search(seen)), None)
        for character in fresh:
            self._family_of[character] = self._find(character)
        return [text.translate(self._spelled) for text in texts] if self._spelled else texts

    def _find(self, character: str) -> str:
        family = next((f for f in self.families if _covers(f, character)), None)
        if family is None:
            family = next(
                (f for f in _candidates(self.language or "zh-Hans") if _covers(f, character)), None
            )
            self.families += [family] if family else []
        if family is None:
            invisible = unicodedata.category(character) == "Cf"
            self._spelled[ord(character)] = "" if invisible else f"[U+{ord(character):04X}]"
        return family or DEFAULT_FAMILY

    def warn_of_missing(self) -> None:
        codes = [name.strip("[]") for name in self._spelled.values() if name]
        if codes:
            warnings.warn(
                f"no installed font has {', '.join(codes[:5])}{' and others' * (len(codes) > 5)}, "
                "so code "
                "points are drawn; install one that does (such as Noto), or give its file as font",
                TreevizWarning,
                stacklevel=2,
            )

    def fallback_chain(self, size: float, dpi: float) -> FT2Font:
        chain = font_manager.get_font(list(map(_file_of, self.families)))
        chain.clear()
        chain.set_size(size, dpi)
        return chain

    def advance(self, character: str) -> float:
        family = self._family_of.get(character) or self._find(character)
        return (_advance(family, character) or 0) if stands_alone(character) else math.nan

    def shaped(self, line: str) -> float:
        chain = self.fallback_chain(100, 72)
        chain.set_text(line, flags=LoadFlags.NO_HINTING)
        return chain.get_width_height()[0] / 6400 + 0.1
