"""What one cell means: a number, a category, or nothing."""

import math
import re
import unicodedata
from collections.abc import Hashable, Sequence
from typing import Any

MISSING_WORDS = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null", "none", "<na>"})
_TRUTH = {"true": 1, "false": 0}
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,' ]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.' ]\d{3})+(,\d*)?"),
}
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
# While a table's decimal mark is unknown, the mark that cannot be trusted before three digits.
_IN_DOUBT = {"": ",", ";": "."}


def is_missing(value: object) -> bool:
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return hasattr(value, "__float__") and bool(value != value)


def is_blank(value: object) -> bool:
    """Missing, or text that tables use to say so."""
    return value.strip().lower() in MISSING_WORDS if isinstance(value, str) else is_missing(value)


def is_ambiguous(value: object, marks: str = ".,") -> bool:
    """Whether text such as `1,234` holds one of `marks` as either a decimal or a thousands mark."""
    text = value.strip() if isinstance(value, str) else ""
    return bool(_EITHER_WAY.fullmatch(text)) and text[-4] in marks


def to_number(value: Any, decimal: str = "") -> float | None:
    """The value as a float: NaN if missing, None if it is no number.

    `decimal` is the table's decimal mark. If that is not known, it is empty, or `;` for a table
    with that separator, which usually goes with decimal commas.
    """
    if is_blank(value):
        return math.nan
    if isinstance(value, str):
        value = unicodedata.normalize("NFKC", value).strip().replace("\u2212", "-").lower()
        if "_" in value or is_ambiguous(value, _IN_DOUBT.get(decimal, "")):
            return None
        last = "," if value.rfind(",") > value.rfind(".") else "."
        mark = last if decimal in _IN_DOUBT else decimal
        if _GROUPED[mark].fullmatch(value):
            value = re.sub("[.' ]" if mark == "," else "[,' ]", "", value)
        value = _TRUTH.get(value, value.replace(",", "."))
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return None


def loose_key(value: Any, decimal: str = "") -> Hashable:
    """Equal for `1`, `1.0`, `True`, `' 1'` and C4.5's `'=1'`."""
    if not isinstance(value, str):
        return value if isinstance(value, Hashable) else None
    text = unicodedata.normalize("NFKC", value).strip().removeprefix("=").strip()
    if text.isdecimal() and len(text) < 100:
        return int(text)  # long identifiers would merge as floats
    number = to_number(text, decimal)
    return text if number is None or not math.isfinite(number) else number


def aliases(categories: Sequence[Any]) -> dict[int, list[int]]:
    """For each category that is spelled in several ways, the codes of all its spellings."""
    groups: dict[Hashable, list[int]] = {}
    for code, category in enumerate(categories):
        groups.setdefault(loose_key(category), []).append(code)
    return {code: group for group in groups.values() if len(group) > 1 for code in group}


class Matcher:
    """Finds values among categories: as they are, by their loose keys, then in any letter case."""

    def __init__(self, categories: Sequence[Any]) -> None:
        self.exact: dict[Any, int] = {}
        self.loose: dict[Hashable, int] = {}
        self.caseless: dict[str, int] = {}
        for code, category in enumerate(categories):
            self.exact.setdefault(category, code)
            key = loose_key(category)
            if self.loose.setdefault(key, code) == code and isinstance(key, str):
                self.caseless[key.casefold()] = -1 if key.casefold() in self.caseless else code

    def code(self, value: Any, loose: bool, decimal: str = "") -> float:
        """The value's position; -1 if unseen, NaN if missing."""
        if value in self.exact:
            return self.exact[value]
        if not loose:
            return math.nan if is_missing(value) else -1
        key = loose_key(value, decimal)
        code = self.loose.get(key, -1)
        if code < 0 and isinstance(key, str):
            code = self.caseless.get(key.casefold(), -1)
        return math.nan if code < 0 and is_blank(value) else code
