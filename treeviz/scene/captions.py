"""A title above a picture and a legend below it, flowed to a width. Lengths are in ems."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np

from treeviz.scene.rulers import CellRuler, Ruler, wrap_line
from treeviz.scene.scene import BASELINE, Flush, Item, Rectangles, TextRole, Texts, filled
from treeviz.scene.themes import Theme
from treeviz.util.columns import Coded

_TITLE = 1.35
_SWATCH, _SCALE_STEP, _BETWEEN_KEYS, _AROUND_SWATCH = 0.8, 0.45, 1.4, 0.35
_CLEARANCE = 0.7
_LEAST_ROOM = 3


class Key(NamedTuple):
    """One entry of the legend: text, with any swatches between `before` and it."""

    text: str
    swatches: tuple[str, ...] = ()
    before: str = ""
    about_marks: bool = False  # so backends that paint no marks leave it out
    only_without_marks: bool = False  # since a scale says the same
    is_needed: bool = False  # without it the picture could mislead, so it goes last


class _Piece(NamedTuple):
    """Text, a swatch, or with neither a space."""

    width: float
    text: str = ""
    swatch: str = ""


class _Placed(NamedTuple):
    piece: _Piece
    left: float
    middle: float
    size: float = 1.0
    ink: str = ""


@dataclass
class Caption:
    width: float = 0
    height: float = 0
    placed: list[_Placed] = field(default_factory=list)

    def lines(self) -> list[str]:
        """The words alone, line by line."""
        words = (each for each in self.placed if each.ink)
        rows = groupby(words, key=lambda each: each.middle)
        return ["    ".join(each.piece.text for each in row) for _, row in rows]

    def scaled(self, size: float) -> "Caption":
        placed = (
            each._replace(
                piece=each.piece._replace(width=each.piece.width * size),
                left=each.left * size,
                middle=each.middle * size,
                size=each.size * size,
            )
            for each in self.placed
        )
        return Caption(self.width * size, self.height * size, list(placed))

    def items(self, left: float, top: float, em: float) -> Iterator[Item]:
        """With its top left corner at a place in ems, and `em` points to the em."""
        swatches = [each for each in self.placed if each.piece.swatch]
        if swatches:
            x, middle, width, scale = np.array(
                [(s.left, s.middle, s.piece.width, s.size) for s in swatches]
            ).T
            yield Rectangles(
                (left + x) * em,
                (top + middle - _SWATCH * scale / 2) * em,
                width * em,
                _SWATCH * scale * em,
                filled(Coded.of(each.piece.swatch for each in swatches)),
            )
        for size, run in groupby((each for each in self.placed if each.ink), lambda e: e.size):
            words = list(run)
            x, middle, width = np.array([(w.left, w.middle, w.piece.width) for w in words]).T
            yield Texts(
                Coded.of(each.piece.text for each in words),
                Coded.of(each.ink for each in words),
                (left + x + width / 2) * em,
                (top + middle + BASELINE * size) * em,
                width * em,
                size * em,
                TextRole.CAPTION,
                flush=Flush.LEFT,
            )


def header(
    title: str, subtitles: Sequence[str], theme: Theme, ruler: Ruler, room: float
) -> Caption:
    caption = Caption()
    entries = [(title, 1 if ruler.cells else _TITLE, theme.ink)] * bool(title)
    for text, size, ink in entries + [(text, 1.0, theme.muted) for text in subtitles]:
        for line in _lines(text, ruler, room / size):
            piece, height = line._replace(width=line.width * size), size * ruler.line_height
            caption.placed.append(_Placed(piece, 0, caption.height + height / 2, size, ink))
            caption.width = max(caption.width, piece.width)
            caption.height += height
    caption.height += (1 if ruler.cells else _CLEARANCE * 1.5) * bool(caption.placed)
    return caption


def legend(keys: Iterable[Key], theme: Theme, ruler: Ruler, room: float) -> Caption:
    clearance, between = (1, 3) if ruler.cells else (_CLEARANCE, _BETWEEN_KEYS)
    caption, left, middle = Caption(), 0.0, clearance + ruler.line_height / 2
    for key in keys:
        for unbroken in _pieces(key, ruler, room):
            if left and left + sum(piece.width for piece in unbroken) > room:
                left, middle = 0, middle + ruler.line_height
            for piece in unbroken:
                caption.placed.append(_Placed(piece, left, middle, ink=piece.text and theme.muted))
                left += piece.width
            caption.width, left = max(caption.width, left), left + between
        caption.height = middle + ruler.line_height / 2
    return caption


def _lines(text: str, ruler: Ruler, room: float) -> list[_Piece]:
    found: list[_Piece] = []
    for paragraph in ruler.spell([text])[0].split("\n"):
        lines, widths = [paragraph], ruler.widths([paragraph])
        cells = int(CellRuler().widths(lines)[0]) if widths[0] > room else 0
        while widths.max() > room and cells > 2:
            cells = max(2, min(cells - 1, int(cells * room / widths.max())))
            lines = wrap_line(paragraph, cells)
            widths = ruler.widths(lines)
        found += map(_Piece, widths.tolist(), lines)
    return found


def _pieces(key: Key, ruler: Ruler, room: float) -> list[list[_Piece]]:
    """The key in runs that each stay on one line."""
    step, space = _SWATCH if len(key.swatches) == 1 else _SCALE_STEP, _Piece(_AROUND_SWATCH)
    swatches = [_Piece(step, swatch=color) for color in key.swatches] + [space] * bool(key.swatches)
    room = max(room - sum(piece.width for piece in swatches), _LEAST_ROOM)
    first, *rest = _lines(key.text, ruler, room)
    runs = [[*swatches, first], *([line] for line in rest)]
    if key.before:
        room = max(room - first.width - _AROUND_SWATCH, _LEAST_ROOM)
        *above, last = _lines(key.before, ruler, room)
        runs[0][:0] = [last, space]
        runs[:0] = [[line] for line in above]
    return runs
