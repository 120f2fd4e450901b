"""Each node's SVG elements, around its own centre. The explorer page moves these same groups."""

from collections.abc import Sequence
from html import escape

import numpy as np

from treeviz.plugins import BASELINE, CORNER, EDGE, Array, Coded, EdgeStyle, Scene, outline
from treeviz_backends.bulk_text import assembled, numerals

# Verdana is nearly as wide as DejaVu Sans, which the layout assumes.
_FAMILIES = "'DejaVu Sans',Verdana,sans-serif"

Layer = tuple[Array, Array]  # the node that owns each element, and the element's pieces


def escaped(texts: Sequence[str]) -> Array:
    return np.array(escape("\0".join(texts), quote=False).split("\0")[: len(texts)], object)


def root_attributes(scene: Scene, font: str | None) -> str:
    name = "".join(c for c in font or "" if c.isprintable() and c not in "'\\")
    family = f"'{escape(name)}',{_FAMILIES}" if name else _FAMILIES
    return (
        f'xmlns="http://www.w3.org/2000/svg" font-family="{family}" '
        f'font-size="{scene.font_size:.4g}" '
        'text-anchor="middle" text-rendering="geometricPrecision"'
    )


def edge_attributes(style: EdgeStyle, em: float) -> str:
    return f'fill="none" stroke="{style.color}" stroke-width="{style.width * em:.3g}"'


def _rows(table: Array) -> Array:
    return np.fromiter(map("".join, table.tolist()), object, len(table))


class Elements:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.count = scene, len(scene.diagram)
        self.centres = scene.boxes[:, :2] + scene.boxes[:, 2:] / 2

    def boxes(self) -> list[Layer]:
        texts, marks = self.scene.texts, self.scene.marks
        inside = (texts.node >= 0) & (texts.role != EDGE)
        return [
            self._outlines(),
            self._marks(marks.node >= 0, self.centres),
            self._texts(inside, self.centres),
        ]

    def labels(self, origins: Array) -> list[Layer]:
        return [self._texts(self.scene.texts.role == EDGE, origins)]

    def captions(self) -> str:
        origin = np.zeros((1, 2))
        layers = (
            self._marks(self.scene.marks.node < 0, origin),
            self._texts(self.scene.texts.node < 0, origin),
        )
        return "".join(element + "\n" for _, elements in layers for element in elements)

    def grouped(self, layers: Sequence[Layer | Array], closing: str) -> str:
        """Node by node, each followed by `closing`. A bare table has one row for each node."""
        everyone = np.arange(self.count)
        parts = [
            layer if isinstance(layer, tuple) else (everyone, _rows(layer)) for layer in layers
        ]
        parts.append((everyone, np.full(self.count, closing, object)))
        owners, elements = map(np.concatenate, zip(*parts))
        return "".join(elements[np.argsort(owners, kind="stable")].tolist())

    def _outlines(self) -> Layer:
        scene, em = self.scene, self.scene.font_size
        sizes = Coded.distinct(
            np.rint(scene.boxes[:, 2] * 5) / 5 + 1j * np.rint(scene.boxes[:, 3] * 5) / 5
        )

        def shape(entry: tuple[complex, str]) -> str:
            (width, height), kind = (entry[0].real, entry[0].imag), entry[1]
            if kind == "round":
                corner = f'x="{-width / 2:g}" y="{-height / 2:g}" rx="{CORNER * em:.2g}"'
                return f'<rect {corner} width="{width:g}" height="{height:g}"'
            points, curved = outline(kind, width, height, em)
            first, *rest = map(" ".join, numerals(points - (width / 2, height / 2)).tolist())
            return f'<path d="M{first}{"Q" if curved else "L"}{" ".join(rest)}z"'

        style = scene.diagram.style
        kinds = Coded.of(look.outline for look in style.values)
        paint = style.map(
            lambda s: (
                f' fill="{s.fill}" stroke="{s.stroke}" stroke-width="{s.stroke_width * em:.3g}"'
                + f' stroke-dasharray="{0.3 * em:.2g} {0.22 * em:.2g}"' * s.dashed
                + "/>"
            )
        )
        shapes = sizes.pair(Coded(kinds.codes[style.codes], kinds.values)).map(shape)
        return np.arange(self.count), shapes.array() + paint.array()

    def _marks(self, chosen: Array, origins: Array) -> Layer:
        marks = self.scene.marks
        node, boxes, is_dot = marks.node[chosen], marks.boxes[chosen], marks.is_dot[chosen]
        boxes[:, :2] += boxes[:, 2:] / 2 * is_dot[:, None] - origins[node]
        boxes[is_dot, 2] /= 2
        (x, y, width, height), fill = numerals(boxes).T, marks.color.array()[chosen]
        table = assembled(
            len(node),
            '<rect x="',
            x,
            '" y="',
            y,
            '" width="',
            width,
            '" height="',
            height,
            '" fill="',
            fill,
            '"/>',
        )
        table[np.ix_(is_dot, np.array([0, 2, 4, 6, 7]))] = '<circle cx="', '" cy="', '" r="', "", ""
        return node, _rows(table)

    def _texts(self, chosen: Array, origins: Array) -> Layer:
        """`textLength` holds each line to its measured width, whatever font the viewer has."""
        texts, rows = self.scene.texts, np.flatnonzero(chosen)
        node, size, text = texts.node[rows], texts.size[rows], texts.text.take(rows)
        spots = np.column_stack([texts.x[rows], texts.y[rows] + BASELINE * size]) - origins[node]
        x, y, width = numerals(np.column_stack([spots, texts.width[rows]])).T
        extras = np.array(list(map(_extras, text.values)), object)[text.codes]
        larger = size != self.scene.font_size
        extras[larger] = '" font-size="' + numerals(size[larger]) + extras[larger]
        start = np.where(x == "0", '<text y="', '<text x="' + x + '" y="')
        ink, words = texts.color.array()[rows], escaped(text.values)[text.codes]
        return node, _rows(
            assembled(
                len(rows),
                start,
                y,
                '" fill="',
                ink,
                '" textLength="',
                width,
                extras,
                words,
                "</text>",
            )
        )


def _extras(line: str) -> str:
    # Changing the spacing alone would tear joined scripts apart.
    stretch = '" lengthAdjust="spacingAndGlyphs' * (
        not line[1:].isascii() or len(line) < 2 or (line[0] > "\u0590" and line[0] not in "≤≥≈")
    )
    spaces = '" style="white-space:pre' * ("  " in line or line != line.strip())
    return f'{stretch}{spaces}">'
