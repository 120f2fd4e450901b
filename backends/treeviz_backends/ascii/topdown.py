"""Boxes and connectors, row by row."""

from collections import defaultdict
from collections.abc import Iterator

from treeviz.plugins import CellRuler, TreeLayout, isolated
from treeviz_backends.ascii.pen import Pen, Run, line_of, node_color

# The sides that lines leave a cell by add up to its character's place in `_JUNCTIONS`.
_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_JUNCTIONS = " │││─┘┐┤─└┌├─┴┬┼"
# Corners, then the level side, the upright side, and where an edge comes in and goes out.
_SPLIT, _LEAF, _FOLDED, _ON_PATH = "┌┐└┘─│┴┬", "╭╮╰╯─│┴┬", "┌┐└┘╌╎┴┬", "┏┓┗┛━┃┷┯"


_Rows = defaultdict[int, list[Run]]


def top_down(layout: TreeLayout, pen: Pen) -> Iterator[str]:
    rows: _Rows = defaultdict(list)
    diagram, ruler = layout.diagram, CellRuler()
    boxes, labels = layout.boxes.astype(int).tolist(), layout.labels.astype(int).tolist()

    def centred(line: str, width: int) -> str:
        spare = width - int(ruler.widths([line])[0])
        return " " * (spare // 2) + isolated(line) + " " * (spare - spare // 2)

    for node, (x, y, width, _), label in zip(diagram, boxes, labels):
        style, color = node.style, node_color(node.style, node.is_leaf)
        frame = (
            _ON_PATH
            if style.on_path
            else _FOLDED
            if style.dashed
            else _LEAF
            if node.is_leaf
            else _SPLIT
        )
        top_left, top_right, bottom_left, bottom_right, level, side, entry, exit = list(
            pen.lines(frame)
        )
        before, after = level * (width // 2 - 1), level * (width - width // 2 - 2)
        top = top_left + before + (entry if node.parent >= 0 else level) + after + top_right
        bottom = bottom_left + before + (level if node.is_leaf else exit) + after + bottom_right
        side = pen.paint(side, color)
        inside = [side + centred(line, width - 2) + side for line in node.text.split("\n")]
        for row, text in enumerate([pen.paint(top, color), *inside, pen.paint(bottom, color)], y):
            rows[row].append(Run(x, width, text))
        accent = node.edge_style.color if node.edge_style.on_path else None
        for row, line in enumerate(node.edge.split("\n") if label[3] else (), label[1]):
            rows[row].append(
                Run(label[0], label[2], pen.paint(centred(line, label[2]), accent, bool(accent)))
            )
    _connect(layout, pen, rows)

    for row in range(int(layout.height)):
        yield line_of(rows.pop(row, ()))


def _connect(layout: TreeLayout, pen: Pen, rows: _Rows) -> None:
    cells: defaultdict[tuple[int, int], int] = defaultdict(int)
    colors = {}
    reached: dict[tuple[int, int], tuple[int, int]] = {}  # each fork's bus is drawn only once
    styles = layout.diagram.edge_style.tolist()[1:]
    for points, style in zip(layout.edges().astype(int).tolist(), styles):
        (start, top), (_, bus), (stop, _), (_, label_top), (_, label_end), (_, end) = points
        upright = [(row, start) for row in range(top, bus)]
        upright += [(row, stop) for row in (*range(bus + 1, label_top), *range(label_end, end))]
        for cell in upright:
            cells[cell] = _UP | _DOWN
        cells[bus, start] |= _UP
        cells[bus, stop] |= _DOWN
        left, right = reached.get((bus, start), (start, start))
        for column in (*range(stop, left), *range(right, stop)):
            cells[bus, column] |= _RIGHT
            cells[bus, column + 1] |= _LEFT
        reached[bus, start] = min(left, stop), max(right, stop)
        if style.on_path:
            across = [(bus, column) for column in range(min(start, stop), max(start, stop) + 1)]
            colors.update(dict.fromkeys(upright + across, style.color))
    junctions = pen.lines(_JUNCTIONS)
    for (row, column), sides in cells.items():
        rows[row].append(Run(column, 1, pen.paint(junctions[sides], colors.get((row, column)))))
