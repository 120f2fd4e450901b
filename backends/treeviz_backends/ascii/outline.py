"""One node a line, indented under its parent."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from treeviz.plugins import Array, CellRuler, Coded, Diagram, isolated, wrap_line
from treeviz_backends.ascii.pen import Pen, node_color
from treeviz_backends.text_tables import assembled, joined

_BATCH = 50_000
_ROOM_FOR_WORDS = 56
_LEAST_ROOM = 4


def outline(diagram: Diagram, ruler: CellRuler, pen: Pen, width: int) -> Iterator[str]:
    shape = diagram.shape
    on_path = diagram.style.map(lambda style: style.on_path).array(np.intp)
    has_joint = (shape.parent >= 0) & diagram.heading.map(bool).array(bool)
    joint = Coded(has_joint * (1 + shape.is_leaf), ["", ": ", pen.lines(" → ")])
    fields = {
        "marker": Coded(on_path, ["", pen.lines("▶ ")]),
        "subject": diagram.subject,
        "edge": diagram.edge,
        "joint": joint,
        "heading": diagram.heading,
        "detail": diagram.detail.map(lambda text: text and f" ({text})"),
        "note": diagram.note.map(lambda text: text and f" [{text}]"),
    }
    all_guides = _guides(diagram, pen, max(width - _ROOM_FOR_WORDS, width // 3, 6) // 3)
    widths = np.zeros(len(diagram))
    for name, field in fields.items():
        fields[name], field_widths = _measured(field, ruler)
        widths += field_widths
    painted = fields | {"heading": _painted(fields["heading"], diagram, pen)}
    pieces = [column.array() for column in painted.values() if any(column.values)]

    for start in range(0, len(diagram), _BATCH):
        rows, guides = slice(start, start + _BATCH), list(islice(all_guides, _BATCH))
        table = assembled(len(guides), np.array(guides, object), *(p[rows] for p in pieces), "\n")
        too_wide = np.fromiter(map(len, guides), float, len(guides)) + widths[rows] > width
        for row in np.flatnonzero(too_wide).tolist():
            words = "".join(field[start + row] for field in painted.values())
            table[row, :-1] = ""
            table[row, 0] = _wrapped(guides[row], words, not shape.is_leaf[start + row], pen, width)
        yield joined(table)


def _painted(heading: Coded[str], diagram: Diagram, pen: Pen) -> Coded[str]:
    if not pen.colored:
        return heading
    styles = diagram.style.pair(Coded(diagram.shape.is_leaf.astype(np.intp), [False, True]))
    looks = styles.map(lambda both: (node_color(*both), both[0].on_path))
    return heading.pair(looks).map(lambda both: pen.paint(both[0], *both[1]))


def _measured(part: Coded[str], ruler: CellRuler) -> tuple[Coded[str], Array]:
    """Text of several lines counts as endlessly wide, so that it is wrapped."""
    values = ruler.spell(part.values)
    together = "".join(values)
    if isolated("".join(set(together))).startswith("\u200e"):
        values = list(map(isolated, values))
    if "\n" in together:
        widths = ruler.widths([value.replace("\n", " ") for value in values])
        widths[["\n" in value for value in values]] = np.inf
    else:
        widths = ruler.widths(values)
    return Coded(part.codes, values), widths[part.codes]


def _guides(diagram: Diagram, pen: Pen, levels: int) -> Iterator[str]:
    """Indents start over every `levels` levels, behind the number of levels left out."""
    shape = diagram.shape
    branch = (pen.lines("├─ "), "`- " if pen.ascii_only else "└─ ")
    through = (pen.lines("│  "), "   ")
    yield ""
    latest = [""] * (int(shape.depth.max()) + 1)  # the indent to hand on, by depth
    for depth, last in zip((shape.depth[1:] - 1).tolist(), shape.is_last_child[1:].tolist()):
        above = latest[depth] if depth % levels or not depth else f"+{depth} "
        yield above + branch[last]
        latest[depth + 1] = above + through[last]


def _wrapped(guide: str, words: str, has_children: bool, pen: Pen, width: int) -> str:
    paragraphs = words.split("\n")
    if width - len(guide) - 2 < _LEAST_ROOM:
        paragraphs[0] = guide + paragraphs[0]
        return "\n".join(line for part in paragraphs for line in wrap_line(part, width))
    upright = pen.lines("│")
    hanging = "".join(c if c == upright else " " for c in guide[:-3])
    hanging += (upright if guide[-3:-2] == pen.lines("├") else " ").ljust(3) * bool(guide)
    hanging += (upright if has_children else " ") + " "
    lines = (line for part in paragraphs for line in wrap_line(part, width - len(hanging)))
    return guide + f"\n{hanging}".join(lines)
