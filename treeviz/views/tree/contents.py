"""What goes inside the placed boxes: lines of text, and simple marks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treeviz.scene.captions import Caption
from treeviz.util.columns import Array, Coded, ranks_within
from treeviz.views.tree.diagram import Chart
from treeviz.views.tree.measure import CHART_GAP, INLINE_GAP, Block, Measured
from treeviz.views.tree.styles import quieter

HEADING, DETAIL, EDGE, CAPTION = range(4)
BASELINE = 0.35  # ems from the middle of a line down to its baseline
_DOT, _RULE, _SIDE_BAR = 0.26, 0.1, 0.45


@dataclass(frozen=True, eq=False)
class Texts:
    """Single lines, each centred on its x and y. `node` is -1 in the title and the legend."""

    text: Coded[str]
    color: Coded[str]
    x: Array
    y: Array
    width: Array
    size: Array
    node: Array
    role: Array


@dataclass(frozen=True, eq=False)
class Marks:
    """Filled rectangles (x, y, width, height); where `is_dot`, the circle inside one."""

    boxes: Array
    color: Coded[str]
    is_dot: Array
    node: Array
    layer: Array  # marks of one layer may be painted in any order


def _chained(columns: Sequence[Coded[str]]) -> Coded[str]:
    starts = np.cumsum([0, *(len(column.values) for column in columns)])
    codes = np.concatenate([column.codes + start for column, start in zip(columns, starts)])
    return Coded(codes, [value for column in columns for value in column.values])


def _pooled(colors: Coded[str]) -> Coded[str]:
    distinct = Coded.of(colors.values)
    return Coded(distinct.codes[colors.codes], distinct.values)


class Contents:
    """Works in ems, and scales at the end."""

    def __init__(
        self,
        measured: Measured,
        boxes: Array,
        labels: Array,
        captions: Sequence[tuple[Caption, float, float]],
        unit: float,
    ) -> None:
        self.measured, self.diagram, self.captions, self.unit = (
            measured,
            measured.diagram,
            captions,
            unit,
        )
        self.boxes, self.labels, self.line = boxes / unit, labels / unit, measured.ruler.line_height
        bars = measured.has_bar * measured.spacing.bar
        # What each box holds to the right of its text, and under it.
        self.beside, self.below = (
            (bars, 0 * bars) if measured.spacing.bar_beside else (0 * bars, bars)
        )
        for node, height in measured.chart_heights.items():
            self.below[node] += CHART_GAP + height
        self.text_top = (
            self.boxes[:, 1] + (self.boxes[:, 3] - self.below - measured.text_sizes[:, 1]) / 2
        )

    def texts(self) -> Texts:
        measured, style = self.measured, self.diagram.style
        inks = (
            style.map(lambda s: s.ink),
            style.map(lambda s: s.detail_ink),
            style.map(lambda s: s.note_ink),
        )
        middle, top = self.boxes[:, 0] + (self.boxes[:, 2] - self.beside) / 2, self.text_top
        left, layers = middle - measured.text_sizes[:, 0] / 2, []
        for block, ink, role in zip(measured.parts, inks, (HEADING, DETAIL, DETAIL)):
            width, height = block.sizes.T
            if measured.spacing.inline:
                layers.append(
                    self._lines(
                        block,
                        ink,
                        left + width / 2,
                        top + (measured.text_sizes[:, 1] - height) / 2,
                        role,
                    )
                )
                left = left + width + INLINE_GAP * (height > 0)
            else:
                layers.append(self._lines(block, ink, middle, top, role))
                top = top + height
        x, y, width, height = self.labels.T
        ink = self.diagram.edge_style.map(lambda s: s.ink)
        layers.append(
            self._lines(
                measured.edge,
                ink,
                x + width / 2,
                y + (height - measured.edge.sizes[:, 1]) / 2,
                EDGE,
            )
        )

        loose = [
            run for node, chart in measured.charts.items() for run in self._chart_texts(node, chart)
        ]
        for caption, x0, y0 in self.captions:
            loose += [
                (t, ink, (x0 + x + w / 2, y0 + y, w, size, -1, CAPTION))
                for t, x, y, w, size, ink in caption.runs
            ]
        numbers = np.array([run[2] for run in loose], float).reshape(-1, 6).T
        layers.append(
            (Coded.of(run[0] for run in loose), Coded.of(run[1] for run in loose), numbers)
        )
        table = np.concatenate([layer[2] for layer in layers], axis=1)
        text, color = (_chained([layer[part] for layer in layers]) for part in (0, 1))  # type: ignore[misc]
        return Texts(text, _pooled(color), *(table[:4] * self.unit), *table[4:].astype(np.intp))

    def _lines(
        self, block: Block, ink: Coded[str], x: Array, top: Array, role: int
    ) -> tuple[Coded[str], Coded[str], Array]:
        counts = block.counts[block.text.codes]
        node, rank = np.repeat(np.arange(len(counts)), counts), ranks_within(counts)
        line = block.first[block.text.codes[node]] + rank
        ones = np.ones(len(node))
        numbers = [
            x[node],
            top[node] + (rank + 0.5) * self.line,
            block.line_widths[line],
            ones,
            node,
            ones * role,
        ]
        return Coded(line, block.lines), Coded(ink.codes[node], ink.values), np.array(numbers)

    def _plot_area(self, node: int, chart: Chart) -> Array:
        x, _, width, _ = self.boxes[node]
        padding, top = (
            self.measured.spacing.padding[0],
            self.text_top[node] + self.measured.text_sizes[node, 1] + CHART_GAP,
        )
        if not chart.rows:
            return np.array([x + padding, top, width - 2 * padding, self.measured.spacing.chart[1]])
        names = self.measured.ruler.widths(chart.rows).max() + 0.4
        return np.array(
            [
                x + padding + names,
                top,
                width - 2 * padding - names,
                self.measured.chart_heights[node],
            ]
        )

    def _chart_texts(self, node: int, chart: Chart) -> list[tuple[str, str, tuple[float, ...]]]:
        x, y, width, height = self._plot_area(node, chart).tolist()
        style, words = self.diagram.style[node], chart.rows or chart.ends
        runs: list[tuple[str, str, tuple[float, ...]]] = []
        for rank, (text, size) in enumerate(zip(words, self.measured.ruler.widths(words).tolist())):
            if chart.rows:
                spot = x - 0.4 - size / 2, y + (rank + 0.5) * self.line
            else:
                spot = (
                    (x + width - size / 2 if rank else x + size / 2),
                    y + height + 0.3 + self.line / 2,
                )
            ink = style.note_ink if chart.rows and rank == chart.row_at else style.detail_ink
            runs.append((text, ink, (*spot, size, 1.0, node, DETAIL)))
        return runs

    def marks(self) -> Marks:
        layers = [self._bars()]
        for node, chart in self.measured.charts.items():
            layers.append(self._chart_marks(node, chart))
        for caption, x, y in self.captions:
            rows = [
                (x + left, y + top, width, height, 0, -1, 0)
                for (left, top, width, height), _ in caption.swatches
            ]
            layers.append(
                (np.array(rows).reshape(-1, 7), Coded.of(color for _, color in caption.swatches))
            )
        table = np.concatenate([rows for rows, _ in layers])
        color = _pooled(_chained([colors for _, colors in layers]))
        return Marks(
            table[:, :4] * self.unit, color, table[:, 4] > 0, *table[:, 5:].T.astype(np.intp)
        )

    def _bars(self) -> tuple[Array, Coded[str]]:
        diagram, spacing = self.diagram, self.measured.spacing
        if diagram.shares is None or not self.measured.has_bar.any():
            return np.zeros((0, 7)), Coded.of([])
        node, group = np.nonzero(diagram.shares)
        running = np.cumsum(diagram.shares, axis=1)
        share, stop = (part[node, group] / running[node, -1] for part in (diagram.shares, running))
        x, _, width, _ = self.boxes[node].T
        x, width = x + spacing.padding[0], width - 2 * spacing.padding[0]
        y = (self.text_top + self.measured.text_sizes[:, 1])[node] + spacing.bar * (
            0.08 if spacing.inline else 0.3
        )
        height = np.full(len(node), spacing.bar * 0.66)
        if spacing.bar_beside:
            length = spacing.bar - INLINE_GAP
            x, width, height[:] = x + width - length, np.full(len(node), length), _SIDE_BAR
            y = self.boxes[node, 1] + (self.boxes[node, 3] - _SIDE_BAR) / 2
        rows = np.column_stack(
            [x + (stop - share) * width, y, share * width, height, 0 * node, node, 0 * node]
        )
        on_path = diagram.style.map(lambda style: style.on_path).array(bool)
        colors = diagram.class_colors
        quiet = [quieter(diagram.theme, color) for color in colors] if on_path.any() else []
        return rows, Coded(group + len(quiet) * ~on_path[node], [*colors, *quiet])

    def _chart_marks(self, node: int, chart: Chart) -> tuple[Array, Coded[str]]:
        area, theme, style = (
            self._plot_area(node, chart),
            self.diagram.theme,
            self.diagram.style[node],
        )
        x, y, width, height = area.tolist()
        dots = np.column_stack(
            [area[:2] + chart.dots * area[2:] - _DOT / 2, np.full((len(chart.dots), 2), _DOT)]
        )
        bars = chart.bars * np.tile(area[2:], 2) + [x, y, 0, 0]
        lines = [] if chart.rows else [((x, y + height, width, _RULE * 0.7), theme.line)]
        lines += [
            ((x + at * width - _RULE / 2, y - 0.1, _RULE, height + 0.35), style.ink)
            for at in chart.thresholds
        ]
        pins = []
        if chart.row_at is not None and not chart.rows:
            at = x + chart.row_at * width
            lines.append(((at - _RULE * 0.8, y + 0.2, _RULE * 1.6, height - 0.2), theme.accent))
            pins = [(at - 0.3, y - 0.15, 0.6, 0.6)]
        boxes = np.concatenate([dots, bars, np.reshape([box for box, _ in lines] + pins, (-1, 4))])
        is_dot = np.repeat([1, 0, 1], [len(dots), len(bars) + len(lines), len(pins)])
        colors = (
            chart.dot_colors
            + chart.bar_colors
            + [color for _, color in lines]
            + [theme.accent] * len(pins)
        )
        layer = np.repeat([0, 1, 2, 3], [len(dots), len(bars), len(lines), len(pins)])
        return np.column_stack([boxes, is_dot, np.full(len(boxes), node), layer]), Coded.of(colors)
