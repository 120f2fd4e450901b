"""How treeviz speaks: its language, the signs that a stream can take, and the reader's numbers."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from treeviz.model.branches import Comparison
from treeviz.util.names import name_key
from treeviz.util.text import encodable

NumberFormat: TypeAlias = Callable[[float], str]
PREDICTION = "prediction"  # the key in `formats` for what the leaves predict
_SIGNS = "≤≥≈…"


@dataclass(frozen=True, eq=False)
class Voice:
    at_most: str = "≤"
    at_least: str = "≥"
    about: str = "≈"
    ellipsis: str = "…"
    phrases: Mapping[str, str] = field(default_factory=dict)  # from the English
    formats: Mapping[str, NumberFormat] = field(default_factory=dict)  # by each name's `name_key`
    precision: int | None = None

    def say(self, template: str, *values: object) -> str:
        return self.phrases.get(template, template).format(*values)

    def counted(self, number: int, one: str, several: str) -> str:
        return self.say(one if number == 1 else several, f"{number:,}")

    def joined(self, texts: Iterable[str]) -> str:
        return self.say(", ").join(texts)

    def format_for(self, *names: str) -> NumberFormat | None:
        """The reader's own, by any of a column's names."""
        if not self.formats:
            return None
        return next(filter(None, (self.formats.get(name_key(name)) for name in names)), None)

    def of(self, comparison: Comparison) -> str:
        return {
            Comparison.AT_MOST: self.at_most,
            Comparison.ABOVE: ">",
            Comparison.BELOW: "<",
            Comparison.AT_LEAST: self.at_least,
        }.get(comparison, "")

    def under(self, included: bool) -> str:
        return self.at_most if included else "<"

    def over(self, included: bool) -> str:
        return self.at_least if included else ">"

    def respelled(self, sentence: str) -> str:
        """A sentence that a file holds, with these signs in place of the Unicode ones."""
        own = self.at_most, self.at_least, self.about, self.ellipsis
        return self.phrases.get(sentence, sentence).translate(dict(zip(map(ord, _SIGNS), own)))


UNICODE_VOICE = Voice()
ASCII_VOICE = Voice("<=", ">=", "~", "...")


def takes_signs(encoding: str) -> bool:
    """Whether a stream can show comparisons as the Unicode voice writes them."""
    return encodable("≤≥", encoding) == "≤≥"
