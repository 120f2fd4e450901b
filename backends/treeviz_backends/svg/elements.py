"""A Scene's items as SVG elements. The explorer's page is made of the same elements."""

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from treeviz.plugins import (
    CORNER,
    Array,
    Coded,
    Dots,
    Item,
    Outline,
    Paint,
    Paths,
    Rectangles,
    Texts,
    outline_path,
)
from treeviz_backends.text_tables import assembled, joined, numerals

# Verdana is nearly as wide as DejaVu Sans, which the layout assumes.
_FAMILIES = "'DejaVu Sans',Verdana,sans-serif"
_PATHS_TOGETHER = 5_000  # in one element; some viewers balk at a huge attribute


def escaped(texts: Sequence[str]) -> Array:
    return np.array(escape("\0".join(texts), quote=False).split("\0")[: len(texts)], object)


def root_attributes(font_size: float, font: str | None) -> str:
    name = "".join(c for c in font or "" if c.isprintable() and c not in "'\\")
    family = f"'{escape(name)}',{_FAMILIES}" if name else _FAMILIES
    return (
        f'xmlns="http://www.w3.org/2000/svg" font-family="{family}" font-size="{font_size:.4g}" '
        'text-anchor="middle" text-rendering="geometricPrecision"'
    )


def paint_attributes(paint: Paint) -> str:
    text = f'fill="{paint.fill or "none"}"'
    if paint.stroke:
        text += f' stroke="{paint.stroke}" stroke-width="{paint.width:.3g}"'
    if paint.dashes:
        lengths = " ".join(f"{length * paint.width:.3g}" for length in paint.dashes)
        text += f' stroke-dasharray="{lengths}"'
    return text


def elements(item: Item, font_size: float, origins: Array | None = None) -> Array:
    """A table of pieces of text, a row for each element. `origins` has a point for each group."""
    if isinstance(item, Paths):
        return _paths(item)
    corner = np.column_stack([item.x, item.baseline if isinstance(item, Texts) else item.y])
    if origins is not None:
        corner -= origins[item.group]
    if isinstance(item, Texts):
        return _texts(item, corner, font_size)
    closing = item.paint.map(lambda paint: f'" {paint_attributes(paint)}/>').array()
    if isinstance(item, Dots):
        x, y = numerals(corner).T
        radius = f'" r="{item.radius:.2g}'
        return assembled(len(x), '<circle cx="', x, '" cy="', y, radius, closing)
    return _rectangles(item, corner, closing, font_size)


def by_group(tables: Iterable[tuple[Array | None, Array]]) -> str:
    """The rows of several tables, joined group by group. Each table comes with its rows' groups."""
    groups, pieces = zip(*tables)
    widths = np.repeat([table.shape[1] for table in pieces], list(map(len, pieces)))
    order = np.argsort(np.concatenate(groups), kind="stable")
    starts = np.empty(len(order), np.intp)
    starts[order] = np.cumsum(widths[order]) - widths[order]
    everything, first = np.empty(widths.sum(), object), 0
    for table in pieces:
        everything[starts[first : first + len(table), None] + np.arange(table.shape[1])] = table
        first += len(table)
    return joined(everything)


def _paths(item: Paths) -> Array:
    n_paths = len(item.points)
    columns: list[Array | str] = []
    for at, (x, y) in enumerate(numerals(item.points).transpose(1, 2, 0)):
        command = "M" if at in item.starts else "L" if at - 1 in item.starts else " "
        columns += [command, x, " ", y]
    table = assembled(n_paths, *columns, *["z"] * bool(item.paint.fill))
    data = [joined(table[at : at + _PATHS_TOGETHER]) for at in range(0, n_paths, _PATHS_TOGETHER)]
    opening = f'<path {paint_attributes(item.paint)} d="'
    return assembled(len(data), opening, np.array(data, object), '"/>')


def _rectangles(item: Rectangles, corner: Array, closing: Array, em: float) -> Array:
    sizes = np.column_stack([item.width, item.height])
    if item.outline is not Outline.SQUARE:
        # Sizes in even tenths keep a frame centred on its text once the numbers are rounded.
        even = np.rint(sizes * 5) / 5
        corner, sizes = corner + (sizes - even) / 2, even
    boxes = np.column_stack([corner, sizes])
    if item.outline in (Outline.SQUARE, Outline.ROUND):
        x, y, width, height = numerals(boxes).T
        rounding = f'rx="{CORNER * em:.2g}" ' * (item.outline is Outline.ROUND)
        size = '" width="', width, '" height="', height
        return assembled(len(x), f'<rect {rounding}x="', x, '" y="', y, *size, closing)

    def path(box: tuple[float, ...]) -> str:
        points, curved = outline_path(item.outline, box[2], box[3], em)
        first, *rest = map(" ".join, numerals(points + box[:2]).tolist())
        return f'<path d="M{first}{"Q" if curved else "L"}{" ".join(rest)}z'

    distinct = Coded.of(map(tuple, boxes.round(2).tolist()))
    return assembled(len(boxes), distinct.map(path).array(), closing)


def _texts(item: Texts, places: Array, font_size: float) -> Array:
    """`textLength` holds each line to its measured width, whatever font the viewer has."""
    x, y, width = numerals(np.column_stack([places, item.width])).T
    off_centre = np.abs(places[:, 0]).max() >= 0.05
    opening = ('<text x="', x, '" y="') if off_centre else ('<text y="',)
    size = f'" font-size="{item.size:.4g}' * bool(item.size != font_size)
    ink = item.color.map(lambda color: f'{size}" fill="{color}" textLength="').array()
    lines = item.text.compacted()
    rest = np.array(list(map(_line_attributes, lines.values)), object) + escaped(lines.values)
    return assembled(len(x), *opening, y, ink, width, rest[lines.codes], "</text>")


def _line_attributes(line: str) -> str:
    # Changing the spacing alone would tear joined scripts apart.
    stretch = '" lengthAdjust="spacingAndGlyphs' * (
        not line[1:].isascii() or len(line) < 2 or (line[0] > "\u0590" and line[0] not in "≤≥≈")
    )
    spaces = '" style="white-space:pre' * ("  " in line or line != line.strip())
    return f'{stretch}{spaces}">'
