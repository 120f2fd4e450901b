"""The title above the tree and the legend below it, flowed to a width."""

from dataclasses import dataclass, field
from itertools import groupby

from treeviz.scene.rulers import CellRuler, Ruler, wrap_line
from treeviz.views.tree.diagram import Diagram, Key

_TITLE = 1.35
_SWATCH, _SCALE_STEP, _BETWEEN_KEYS, _AROUND_SWATCH = 0.8, 0.45, 1.4, 0.35
_CLEARANCE = 0.7


@dataclass
class Caption:
    """In ems. A run is (text, left, middle, width, size, colour); a swatch is (box, colour)."""

    width: float = 0
    height: float = 0
    runs: list[tuple[str, float, float, float, float, str]] = field(default_factory=list)
    swatches: list[tuple[tuple[float, float, float, float], str]] = field(default_factory=list)

    def lines(self) -> list[str]:
        rows = groupby(self.runs, key=lambda run: run[2])
        return ["    ".join(run[0] for run in runs) for _, runs in rows]


def _lines(text: str, ruler: Ruler, room: float) -> list[tuple[str, float]]:
    found: list[tuple[str, float]] = []
    for part in ruler.spell([text])[0].split("\n"):
        lines, widths = [part], ruler.widths([part])
        cells = int(CellRuler().widths(lines)[0]) if widths[0] > room else 0
        while widths.max() > room and cells > 2:
            cells = max(2, min(cells - 1, int(cells * room / widths.max())))
            lines = wrap_line(part, cells)
            widths = ruler.widths(lines)
        found += zip(lines, widths.tolist())
    return found


def header(diagram: Diagram, ruler: Ruler, room: float) -> Caption:
    caption, theme = Caption(), diagram.theme
    entries = [(diagram.title, _TITLE, theme.ink)] * bool(diagram.title)
    for text, size, color in entries + [(text, 1.0, theme.muted) for text in diagram.subtitles]:
        for line, width in _lines(text, ruler, room / size):
            height = size * ruler.line_height
            caption.runs.append((line, 0, caption.height + height / 2, width * size, size, color))
            caption.width, caption.height = (
                max(caption.width, width * size),
                caption.height + height,
            )
    caption.height += _CLEARANCE * 1.5 * bool(caption.runs)
    return caption


def legend(diagram: Diagram, ruler: Ruler, room: float, marks: bool) -> Caption:
    keys = [
        key for key in diagram.legend if not (key.only_without_marks if marks else key.about_marks)
    ]
    caption, left, middle = Caption(), 0.0, _CLEARANCE + ruler.line_height / 2
    for key in keys:
        for width, pieces in _pieces(key, ruler, room):
            if left and left + width > room:
                left, middle = 0, middle + ruler.line_height
            for piece, size in pieces:
                if isinstance(piece, tuple):
                    caption.swatches.append(((left, middle - _SWATCH / 2, size, _SWATCH), piece[0]))
                elif piece:
                    caption.runs.append((piece, left, middle, size, 1.0, diagram.theme.muted))
                left += size
            caption.width, left = max(caption.width, left), left + _BETWEEN_KEYS
        caption.height = middle + ruler.line_height / 2
    return caption


_Pieces = list[tuple[str | tuple[str], float]]  # text, a one-colour swatch, or "" for a space


def _pieces(key: Key, ruler: Ruler, room: float) -> list[tuple[float, _Pieces]]:
    """The key in parts that each stay on one line."""
    step = _SWATCH if len(key.swatches) == 1 else _SCALE_STEP
    swatches: _Pieces = [((color,), step) for color in key.swatches]
    swatches += [("", _AROUND_SWATCH)] * bool(swatches)
    room = max(room - sum(size for _, size in swatches), 3)
    parts: list[_Pieces] = [[line] for line in _lines(key.text, ruler, room)]
    parts[0][:0] = swatches
    if key.before:
        *above, last = _lines(key.before, ruler, max(room - parts[0][-1][1] - _AROUND_SWATCH, 3))
        parts[0][:0] = [last, ("", _AROUND_SWATCH)]
        parts[:0] = [[line] for line in above]
    return [(sum(size for _, size in part), part) for part in parts]
