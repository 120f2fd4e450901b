"""Where the words and the class bar go in each placed box."""

from collections.abc import Iterator

import numpy as np

from treeviz.scene.scene import BASELINE, Rectangles, TextRole, Texts, filled
from treeviz.util.columns import Array, Coded, ranks_within
from treeviz.views.tree.measure import CHART_GAP, INLINE_GAP, Block
from treeviz.views.tree.placed import TreeLayout

_SIDE_BAR_HEIGHT = 0.45


class Interiors:
    """Works in ems, and gives items in points."""

    def __init__(self, layout: TreeLayout) -> None:
        self.measured, self.diagram, self.em = layout.measured, layout.diagram, layout.font_size
        measured, spacing = self.measured, self.measured.spacing
        self.line_height = measured.ruler.line_height
        self.labels = layout.labels / self.em
        self.x, self.y, self.width, self.height = (layout.boxes / self.em).T
        bars = measured.has_bar * spacing.bar
        # What each box holds to the right of its text, and under it.
        self.beside, below = (bars, 0 * bars) if spacing.bar_beside else (0 * bars, bars)
        for node, height in measured.chart_heights.items():
            below[node] += CHART_GAP + height
        self.text_width, self.text_height = measured.text_sizes.T
        self.text_top = self.y + (self.height - below - self.text_height) / 2
        self.text_bottom = self.text_top + self.text_height

    def texts(self) -> Iterator[Texts]:
        measured, style = self.measured, self.diagram.style
        middle, top = self.x + (self.width - self.beside) / 2, self.text_top
        left = middle - self.text_width / 2
        for block, ink, role in (
            (measured.heading, style.map(lambda s: s.ink), TextRole.HEADING),
            (measured.detail, style.map(lambda s: s.detail_ink), TextRole.BODY),
            (measured.note, style.map(lambda s: s.note_ink), TextRole.BODY),
        ):
            width, height = block.sizes.T
            if measured.spacing.inline:
                level = top + (self.text_height - height) / 2
                yield from self._lines(block, ink, left + width / 2, level, role)
                left = left + width + INLINE_GAP * (height > 0)
            else:
                yield from self._lines(block, ink, middle, top, role)
                top = top + height
        x, y, width, height = self.labels.T
        ink = self.diagram.edge_style.map(lambda s: s.ink)
        top = y + (height - measured.edge.sizes[:, 1]) / 2
        yield from self._lines(measured.edge, ink, x + width / 2, top, TextRole.LABEL)

    def _lines(
        self, block: Block, ink: Coded[str], x: Array, top: Array, role: TextRole
    ) -> Iterator[Texts]:
        counts = block.counts[block.text.codes]
        if not counts.any():
            return
        node, rank = np.repeat(np.arange(len(counts)), counts), ranks_within(counts)
        line = block.first[block.text.codes[node]] + rank
        yield Texts(
            Coded(line, block.lines),
            Coded(ink.codes[node], ink.values),
            x[node] * self.em,
            (top[node] + (rank + 0.5) * self.line_height) * self.em + BASELINE * self.em,
            block.line_widths[line] * self.em,
            self.em,
            role,
            node,
        )

    def bars(self) -> Iterator[Rectangles]:
        """A piece for each class that a node has rows of."""
        shares, spacing = self.diagram.shares, self.measured.spacing
        if shares is None or not self.measured.has_bar.any():
            return
        node, class_code = np.nonzero(shares)
        running = np.cumsum(shares, axis=1)
        share = shares[node, class_code] / running[node, -1]
        before = running[node, class_code] / running[node, -1] - share
        left, length = self.x[node] + spacing.padding[0], self.width[node] - 2 * spacing.padding[0]
        if spacing.bar_beside:
            right, length = left + length, np.full(len(node), spacing.bar - INLINE_GAP)
            left, height = right - length, _SIDE_BAR_HEIGHT
            y = (self.y + (self.height - height) / 2)[node]
        else:
            height = spacing.bar * 0.66
            y = self.text_bottom[node] + spacing.bar * (0.08 if spacing.inline else 0.3)
        yield Rectangles(
            (left + before * length) * self.em,
            y * self.em,
            share * length * self.em,
            np.full(len(node), height * self.em),
            filled(self._bar_colors(node, class_code)),
            node,
        )

    def _bar_colors(self, node: Array, class_code: Array) -> Coded[str]:
        diagram = self.diagram
        colors = Coded(class_code, diagram.class_colors)
        on_path = diagram.on_path
        if not on_path.any():
            return colors
        quiet = np.flatnonzero(~on_path[node])
        return colors.put(quiet, colors.take(quiet).map(diagram.theme.quieter))
