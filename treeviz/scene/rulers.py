"""How wide text is. A backend supplies one of these, or its own."""

import math
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from treeviz.util.columns import Array
from treeviz.util.text import beyond_ascii, encodable

_BATCH = 50_000  # lines measured at once, at 12 bytes a character
# DejaVu Sans, from the space to the tilde, in hundredths of an em. Few fonts are wider.
_ASCII_WIDTHS = (
    "32 40 46 84 64 95 78 27 39 39 50 84 32 36 32 34 64 64 64 64 64 64 64 64 64 64 34 34 84 84 "
    "84 53 100 68 69 70 77 63 58 77 75 29 29 66 56 86 75 79 60 79 69 63 61 73 68 99 69 61 69 39 "
    "34 39 84 50 50 61 63 55 63 62 35 63 63 28 28 58 28 97 63 61 63 63 41 52 39 63 59 82 59 59 "
    "52 64 34 64 84 "
)
_WIDTHS = {chr(code): int(width) / 100 for code, width in enumerate(_ASCII_WIDTHS.split(), 32)}
_WIDTHS |= {"≤": 0.84, "≥": 0.84, "≈": 0.84, "…": 1.0}


def is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


def stands_alone(character: str) -> bool:
    """Whether a character is as wide in any company: no mark, joiner, emoji or cursive script."""
    code, category = ord(character), unicodedata.category(character)
    simple = code < 0x590 or 0x1E00 <= code < 0x2600 or 0x2E80 <= code < 0xA000
    simple = simple or 0xAC00 <= code < 0xD7A4 or 0xFF00 <= code < 0xFF9E
    return (
        simple
        and category[0] not in "MC"
        and not (0x2300 <= code < 0x2400 or 0x4DC0 <= code < 0x4E00 or code == 0x3164)
    )


def _is_narrow(text: str) -> bool:
    """Whether each character takes one cell of a terminal."""
    return text.isprintable() and all(
        stands_alone(c) and not is_wide(c) for c in beyond_ascii(text)
    )


class Ruler:
    """Widths in ems, estimated without opening a font. Subclasses measure a real one."""

    cells = False
    line_height = 1.25

    def spell(self, texts: Sequence[str]) -> Sequence[str]:
        """The texts, with anything that cannot be drawn spelled out."""
        return texts

    def advance(self, character: str) -> float:
        """One character's width; NaN if lines that hold it must go to `shaped`."""
        if is_wide(character):
            return 1.3 if unicodedata.category(character) == "So" else 1.0
        if unicodedata.category(character) in ("Mn", "Me", "Cf"):
            return 0.0
        usual = 0.78 if character.isupper() else 0.64 if character.isalnum() else 0.9
        return _WIDTHS.get(unicodedata.normalize("NFD", character)[0], usual)

    def shaped(self, line: str) -> float:
        """The width of a line whose characters affect each other."""
        return sum(map(self.advance, line))

    def widths(self, lines: Sequence[str]) -> Array:
        if not len(lines):
            return np.zeros(0)
        if len(lines) > _BATCH:
            starts = range(0, len(lines), _BATCH)
            return np.concatenate([self.widths(lines[at : at + _BATCH]) for at in starts])
        codes = np.frombuffer(("\n" + "\n".join(lines)).encode("utf-32-le"), np.uint32)
        table = np.zeros(int(codes.max()) + 1)
        table[codes] = 1
        table[10] = 0
        present = np.flatnonzero(table)
        table[present] = [self.advance(chr(code)) for code in present.tolist()]
        widths: Array = np.add.reduceat(table.take(codes), np.flatnonzero(codes == 10))
        for line in np.flatnonzero(np.isnan(widths)).tolist():
            widths[line] = self.shaped(lines[line])
        return widths


class CellRuler(Ruler):
    """Widths in terminal cells, for a stream with the given encoding."""

    cells = True
    line_height = 1.0

    def __init__(self, encoding: str = "utf-8") -> None:
        self.encoding = encoding

    def spell(self, texts: Sequence[str]) -> Sequence[str]:
        return texts if self.encoding == "utf-8" else [encodable(t, self.encoding) for t in texts]

    def advance(self, character: str) -> float:
        return 1 + is_wide(character) if stands_alone(character) else math.nan

    def widths(self, lines: Sequence[str]) -> Array:
        if _is_narrow("".join(lines)):
            return np.fromiter(map(len, lines), float, len(lines))
        return super().widths(lines)

    def shaped(self, line: str) -> float:
        import wcwidth  # slow to import, and plain text never needs it

        return max(wcwidth.wcswidth(line), 0)


def wrap_line(line: str, width: int, split_words: bool = True) -> list[str]:
    """Lines of at most `width` cells."""
    if _is_narrow(line):  # wcwidth gives the same, at four times the cost
        if len(line) <= width and line == line.strip():
            return [line]
        lines = textwrap.wrap(line, width, break_long_words=split_words)
        return [each.rstrip() for each in lines] or [""]
    import wcwidth

    codes: Any = "parse" if "\x1b" in line else "ignore"  # only our own colours have those
    return wcwidth.wrap(line, width, break_long_words=split_words, control_codes=codes) or [""]


def _at_word_breaks(text: str, width: int) -> Iterator[str]:
    """A name such as `bill_length_mm` that is still too long also breaks after an underscore."""
    for line in wrap_line(text, width, False):
        while len(line) > width and (
            end := line.rfind("_", 1, width) + 1 or line.find("_", width, -1) + 1
        ):
            yield line[:end]
            line = line[end:]
        yield line


def wrapped(texts: Sequence[str], width: int, split_at: int) -> list[str]:
    """Each text within `width` cells. A word is cut only if it is wider than `split_at`."""
    texts = list(texts)
    lengths = np.fromiter(map(len, texts), np.intp, len(texts))
    long = np.flatnonzero(2 * lengths > width)
    cells = CellRuler().widths([texts[i].replace("\n", " ") for i in long.tolist()])
    for i, size in zip(long[cells > width].tolist(), cells[cells > width].tolist()):
        # A very long text gets wider lines, so that its box is not a tall thin column.
        room = min(max(width, int(math.sqrt(4 * size))), 2000)
        texts[i] = _wrapped_text(texts[i], room, max(room, split_at))
    return texts


@lru_cache(maxsize=4096)  # fitting a page wraps the same words many times
def _wrapped_text(text: str, room: int, limit: int) -> str:
    lines = (line for part in text.split("\n") for line in _at_word_breaks(part, room))
    cut = (wrap_line(line, limit) if 2 * len(line) > limit else [line] for line in lines)
    return "\n".join(chain.from_iterable(cut))
