"""What one cell means: a number, a category, or nothing."""

import math
import re
import unicodedata
from collections.abc import Hashable, Sequence
from enum import Enum, auto
from typing import Any

MISSING_WORDS = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null", "none", "<na>"})
_TRUTH = {"true": 1, "false": 0}
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,' ]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.' ]\d{3})+(,\d*)?"),
}
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_PROOFS = {
    mark: re.compile(
        rf"[-+]?((\d*|\d{{1,3}}([{other}'\s]\d{{3}})+)[{mark}]\d+([eE][-+]?\d+)?"
        rf"|[1-9]\d{{0,2}}([{other}]\d{{3}}){{2,}})"
    )
    for mark, other in ((",", "."), (".", ","))
}
_PADDED = re.compile(r"[-+]?(0\d+([.,]\d*)?|\d*[.,]\d*[1-9]0+)")


class DecimalMark(Enum):
    """What a table is known to use. Where it is not sure, text such as `1,234` may be refused."""

    POINT = auto()
    COMMA = auto()
    LIKELY_POINT = auto()  # nothing says otherwise, so `1.234` is read and `1,234` is not
    LIKELY_COMMA = auto()  # in a table with semicolons, and the other way round
    ASSUMED_POINT = auto()  # `1.234` has been read as a decimal, so any decimal comma is refused
    DISPUTED = auto()  # both are seen, so neither is read


_IN_DOUBT = {
    DecimalMark.LIKELY_POINT: ",",
    DecimalMark.ASSUMED_POINT: ",",
    DecimalMark.LIKELY_COMMA: ".",
    DecimalMark.DISPUTED: ".,",
}
_CERTAIN = {DecimalMark.POINT: ".", DecimalMark.COMMA: ","}


def is_missing(value: object) -> bool:
    if value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return True
    return hasattr(value, "__float__") and bool(value != value)


def is_blank(value: object) -> bool:
    """Missing, or text that tables use to say so."""
    return value.strip().lower() in MISSING_WORDS if isinstance(value, str) else is_missing(value)


def is_ambiguous(value: object, marks: str = ".,") -> bool:
    """Whether text such as `1,234` holds one of `marks` as either a decimal or a thousands mark."""
    text = value.strip() if isinstance(value, str) else ""
    return bool(_EITHER_WAY.fullmatch(text)) and text[-4] in marks


def mark_shown_by(text: str) -> str | None:
    """The decimal mark that a number's spelling proves: `1,5` a comma, `1,200,000` a point."""
    if is_ambiguous(text):
        return None
    return next((mark for mark, form in _PROOFS.items() if form.fullmatch(text.strip())), None)


def to_number(value: Any, decimal: DecimalMark = DecimalMark.LIKELY_POINT) -> float | None:
    """The value as a float: NaN if missing, None if it is no number or may be one of two."""
    if is_blank(value):
        return math.nan
    if type(value).__name__ == "datetime64":
        return None  # `float` would take some of these for their count of nanoseconds
    if isinstance(value, str):
        value = unicodedata.normalize("NFKC", value).strip().replace("\u2212", "-").lower()
        if "_" in value or is_ambiguous(value, _IN_DOUBT.get(decimal, "")):
            return None
        shown = mark_shown_by(value) if "," in value or value.count(".") > 1 else None
        if shown == "," and decimal is DecimalMark.ASSUMED_POINT:
            return None
        mark = shown or _CERTAIN.get(decimal) or ("," if "," in value else ".")
        if _GROUPED[mark].fullmatch(value):
            value = re.sub("[.' ]" if mark == "," else "[,' ]", "", value)
        value = _TRUTH.get(value, value.replace(",", "."))
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return None


def _trimmed(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().removeprefix("=").strip()


def _number_in(text: str, decimal: DecimalMark) -> float | None:
    if text.isdecimal() and len(text) < 100:
        return int(text)  # long identifiers would merge as floats
    number = to_number(text, decimal)
    return number if number is not None and math.isfinite(number) else None


def loose_key(value: Any, decimal: DecimalMark = DecimalMark.LIKELY_POINT) -> Hashable:
    """Equal for `1`, `1.0`, `True`, `' 1'` and C4.5's `'=1'`.

    Text such as `01` or `1.10` stays text, since its zeros may be part of a code or a version.
    """
    if not isinstance(value, str):
        return value if isinstance(value, Hashable) else None
    text = _trimmed(value)
    number = None if _PADDED.fullmatch(text) else _number_in(text, decimal)
    return text if number is None else number


def aliases(categories: Sequence[Any]) -> dict[int, list[int]]:
    """For each category that is spelled in several ways, the codes of all its spellings."""
    groups: dict[Hashable, list[int]] = {}
    for code, category in enumerate(categories):
        groups.setdefault(loose_key(category), []).append(code)
    return {code: group for group in groups.values() if len(group) > 1 for code in group}


class Matcher:
    """Finds values among categories: as they are, by their loose keys, then in any letter case.

    Last, a true number meets padded text: the number 1 finds `01`, and the text `01` finds 1.
    """

    def __init__(self, categories: Sequence[Any]) -> None:
        self.exact: dict[Any, int] = {}
        self.loose: dict[Hashable, int] = {}
        self.caseless: dict[str, int] = {}
        self.padded: dict[float | None, int] = {}
        self.numbers = {v: code for code, v in enumerate(categories) if not isinstance(v, str)}
        for code, category in enumerate(categories):
            self.exact.setdefault(category, code)
            key = loose_key(category)
            if self.loose.setdefault(key, code) == code and isinstance(key, str):
                self.caseless[key.casefold()] = -1 if key.casefold() in self.caseless else code
                if _PADDED.fullmatch(key):
                    number = _number_in(key, DecimalMark.POINT)
                    self.padded[number] = -1 if number in self.padded else code

    def code(
        self, value: Any, loose: bool, decimal: DecimalMark = DecimalMark.LIKELY_POINT
    ) -> float:
        """The value's position; -1 if unseen, NaN if missing."""
        if value in self.exact:
            return self.exact[value]
        if not loose:
            return math.nan if is_missing(value) else -1
        if is_missing(value):
            return math.nan
        key = loose_key(value, decimal)
        code = self.loose.get(key, -1)
        if code < 0 and isinstance(key, str):
            code = self.caseless.get(key.casefold(), -1)
            if code < 0 and (number := _number_in(key, decimal)) is not None:
                code = self.numbers.get(number, -1)
        elif code < 0 and not isinstance(value, str):
            code = self.padded.get(value, -1)
        # A file has one blank for None and NaN, and an encoder that met None has learned it.
        return self.exact.get(None, math.nan) if code < 0 and is_blank(value) else code
