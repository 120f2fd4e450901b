"""One node a line, indented under its parent."""

from collections.abc import Iterator

import numpy as np

from treeviz.plugins import Array, CellRuler, Coded, Diagram, isolated, wrap_line
from treeviz_backends.ascii.pen import Pen, node_color
from treeviz_backends.text_tables import assembled, joined

_BATCH = 50_000
_ROOM_FOR_WORDS = 56
_LEAST_ROOM = 4
_STEP = 3  # cells for each level


def outline(diagram: Diagram, ruler: CellRuler, pen: Pen, width: int) -> Iterator[str]:
    shape = diagram.shape
    has_joint = (shape.parent >= 0) & diagram.heading.map(bool).array(bool)
    joint = Coded(has_joint * (1 + shape.is_leaf), ["", ": ", pen.lines(" → ")])
    fields = {
        "marker": Coded(diagram.on_path * 1, ["", pen.lines("▶ ") * bool(diagram.on_path.any())]),
        "subject": diagram.subject,
        "edge": diagram.edge,
        "joint": joint,
        "heading": diagram.heading,
        "detail": diagram.detail.map(lambda text: text and f" ({text})"),
        "note": diagram.note.map(lambda text: text and f" [{text}]"),
    }
    guides = _Guides(diagram, pen, max(width - _ROOM_FOR_WORDS, width // 3, 6) // _STEP)
    widths = guides.widths
    for name, field in fields.items():
        fields[name], field_widths = _measured(field, ruler)
        widths = widths + field_widths
    painted = fields | {"heading": _painted(fields["heading"], diagram, pen)}
    columns = (guides.indent, guides.branch, *painted.values())
    pieces = [column.array() for column in columns if any(column.values)]

    for start in range(0, len(diagram), _BATCH):
        rows = slice(start, start + _BATCH)
        table = assembled(len(widths[rows]), *(piece[rows] for piece in pieces), "\n")
        for row in np.flatnonzero(widths[rows] > width).tolist():
            node = start + row
            words = "".join(field[node] for field in painted.values())
            table[row, :-1] = ""
            table[row, 0] = _wrapped(guides[node], words, not shape.is_leaf[node], pen, width)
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
    if isolated(together) != together:
        values = list(map(isolated, values))
    if "\n" in together:
        widths = ruler.widths([value.replace("\n", " ") for value in values])
        widths[["\n" in value for value in values]] = np.inf
    else:
        widths = ruler.widths(values)
    return Coded(part.codes, values), widths[part.codes]


class _Guides:
    """The lines before each node. Every `levels` levels they start over, behind a count."""

    def __init__(self, diagram: Diagram, pen: Pen, levels: int) -> None:
        shape = diagram.shape
        splits, is_last = np.flatnonzero(~shape.is_leaf), shape.is_last_child
        above = (np.cumsum(~shape.is_leaf) - 1)[shape.parent.clip(0)].clip(0)  # among the splits
        left_out, kept = np.divmod(shape.depth[splits], levels)
        starts = Coded.distinct(left_out * levels).map(lambda count: f"+{count} " * bool(count))
        through = np.array([pen.lines("│  "), "   "], object)[is_last[splits] * 1]
        indents = starts.array()  # which each split hands on to its children
        by_level = np.argsort(kept.astype(np.uint16), kind="stable")
        for at in np.split(by_level, np.cumsum(np.bincount(kept)))[1:-1]:
            indents[at] = indents[above[splits[at]]] + through[at]
        self.indent: Coded[str] = Coded(above, indents.tolist() or [""])
        branches = ["", pen.lines("├─ "), "`- " if pen.ascii_only else "└─ "]
        self.branch = Coded((shape.parent >= 0) * (1 + is_last), branches)
        self.widths = np.zeros(len(diagram))
        self.widths[1:] = (starts.map(len).array(np.intp) + _STEP * (kept + 1))[above[1:]]

    def __getitem__(self, node: int) -> str:
        return self.indent[node] + self.branch[node]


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
