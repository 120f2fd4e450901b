"""One grid, measured and then set at a width. Lengths are in ems, or in cells."""

import math
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np

from treeviz.scene.rulers import CellRuler, Ruler, wrapped
from treeviz.scene.scene import Flush
from treeviz.scene.themes import Theme
from treeviz.views.sheet.marks import Box, Line, Marks, Spot
from treeviz.views.sheet.parts import Grid, Plot, Tick, Words

_SLIM_PLOT = 0.4  # of its full width
_CELLS_TO_THE_EM = 1.25  # for a plot, which a terminal has little room for
_BAR, _TIP, _HAIR = 0.95, 0.4, 0.07


class Squeeze(NamedTuple):
    wrap: int
    keeps_optional: bool


def _packed(phrases: Sequence[str], width: int) -> list[str]:
    lines: list[str] = []
    for phrase in phrases:
        if lines and CellRuler().widths([joined := f"{lines[-1]} {phrase}"])[0] <= width:
            lines[-1] = joined
        else:
            lines.append(phrase)
    return lines


class MeasuredGrid:
    def __init__(self, grid: Grid, theme: Theme, ruler: Ruler, squeeze: Squeeze) -> None:
        self.grid, self.theme, self.ruler = grid, theme, ruler
        kept = [
            at for at, c in enumerate(grid.columns) if squeeze.keeps_optional or not c.is_optional
        ]
        self.columns = [grid.columns[at] for at in kept]
        self.cells = [[row.cells[at] for at in kept] for row in grid.rows]
        self.gap = 2 if ruler.cells else 1.0

        def lines(text: str, wrap: int = squeeze.wrap) -> list[str]:
            return wrapped(ruler.spell([text]), wrap, wrap)[0].split("\n") if text else []

        def cell_lines(cell: Words | Plot) -> list[str]:
            if isinstance(cell, Plot):
                return lines(cell.words)
            packed = _packed(cell.phrases, 2 * squeeze.wrap)
            return lines(cell.text) + [
                line for each in packed for line in lines(each, 2 * squeeze.wrap)
            ]

        self.headings = [
            lines(c.heading, 2 * squeeze.wrap if c.plot_width else squeeze.wrap)
            for c in self.columns
        ]
        self.lines = [list(map(cell_lines, row)) for row in self.cells]
        by_column = zip(self.headings, *self.lines)
        self.text_widths = np.array(
            [ruler.widths([*chain(*own)]).max(initial=0) for own in by_column]
        )
        self.plot_widths = np.array([c.plot_width for c in self.columns]) * (
            _CELLS_TO_THE_EM if ruler.cells else 1
        )

    def width(self, is_slim: bool) -> float:
        plots = self.plot_widths * (_SLIM_PLOT if is_slim else 1)
        return float(
            np.maximum(self.text_widths, np.ceil(plots)).sum() + self.gap * (len(self.columns) - 1)
        )

    def _heights(self, leading: float) -> list[float]:
        """Of the headings, each row, and the ticks."""
        counts = [max(map(len, self.headings))]
        counts += [max(1, *map(len, row)) for row in self.lines]
        counts.append(any(column.ticks for column in self.columns))
        return [count * self.ruler.line_height + leading * bool(count) for count in counts]

    def height(self, leading: float) -> float:
        return sum(self._heights(leading))

    @property
    def n_rows(self) -> int:
        return int(np.count_nonzero(self._heights(0)))

    def set(self, marks: Marks, left: float, top: float, width: float, leading: float) -> None:
        """Room to spare goes to the plots."""
        widths = np.maximum(self.text_widths, np.ceil(self.plot_widths * _SLIM_PLOT))
        if self.plot_widths.any():
            spare = (
                max(width - self.width(is_slim=True), 0) * self.plot_widths / self.plot_widths.sum()
            )
            widths += np.floor(spare) if self.ruler.cells else spare
        lefts = left + np.cumsum(widths + self.gap) - widths - self.gap
        width, theme = float(lefts[-1] + widths[-1] - left), self.theme
        heads, *bands, ticks = pairwise(accumulate(self._heights(leading), initial=top))

        for row, (above, below) in zip(self.grid.rows, bands):
            if row.is_total and not self.ruler.cells:
                marks.under.append(
                    Box(left - 0.3, above, width + 0.6, below - above, theme.split_fill)
                )
        if not self.ruler.cells:
            marks.under.append(Box(left - 0.3, heads[1] - _HAIR, width + 0.6, _HAIR, theme.line))
        for at, (column, x, room) in enumerate(zip(self.columns, lefts.tolist(), widths.tolist())):
            flush = Flush.RIGHT if column.flush_right else Flush.LEFT
            self._words(marks, self.headings[at], x, room, heads, theme.muted, flush)
            self._ticks(marks, column.ticks, x, room, heads[1], ticks)
            for cells, lines, band, following in zip(
                self.cells, self.lines, bands, [*bands[1:], ticks]
            ):
                cell = cells[at]
                if self.ruler.cells:  # with no space between rows, each must start on one line
                    band = band[0], band[0] + max(len(lines[at]), 1)
                ink = theme.muted if isinstance(cell, Plot) else cell.ink or theme.ink
                self._words(marks, lines[at], x, room, band, ink, flush)
                if isinstance(cell, Plot):
                    self._plot(marks, cell, x, room, band, sum(following) / 2)

    def _words(
        self,
        marks: Marks,
        lines: Sequence[str],
        left: float,
        room: float,
        band: tuple[float, float],
        ink: str,
        flush: Flush = Flush.NEITHER,
    ) -> None:
        step = self.ruler.line_height
        first = sum(band) / 2 - step * (len(lines) - 1) / 2
        for rank, (line, width) in enumerate(zip(lines, self.ruler.widths(lines).tolist())):
            if line:
                x = left + room / 2 + (room - width) / 2 * flush
                marks.words.setdefault(flush, []).append(
                    Line(x, first + rank * step, width, line, ink)
                )

    def _ticks(
        self,
        marks: Marks,
        ticks: Sequence[Tick],
        left: float,
        room: float,
        top: float,
        band: tuple[float, float],
    ) -> None:
        """Those that have room."""
        taken: list[tuple[float, float]] = []
        for (at, text), width in zip(
            ticks, self.ruler.widths([tick.text for tick in ticks]).tolist()
        ):
            x = left + at * room
            if all(abs(x - other) >= (width + size) / 2 + self.gap for other, size in taken):
                taken.append((x, width))
                self._words(marks, [text], x - width / 2, width, band, self.theme.muted)
                if not self.ruler.cells:
                    line = self.theme.quieter(self.theme.line)
                    marks.under.append(Box(x - _HAIR / 2, top, _HAIR, band[0] - top + 0.15, line))

    def _plot(
        self,
        marks: Marks,
        plot: Plot,
        left: float,
        room: float,
        band: tuple[float, float],
        next_middle: float,
    ) -> None:
        middle, tall = sum(band) / 2, 1 if self.ruler.cells else _BAR
        top, bottom = middle - tall / 2, middle + tall / 2
        for start, stop, color, share, is_pointed in plot.bars:
            start, stop = left + start * room, left + stop * room
            if is_pointed and not self.ruler.cells and abs(stop - start) > _TIP / 2:
                neck = stop - math.copysign(min(_TIP, abs(stop - start)), stop - start)
                outline = [
                    (start, top),
                    (neck, top),
                    (stop, middle),
                    (neck, bottom),
                    (start, bottom),
                ]
                marks.pointed.setdefault(color, []).append(outline)
            else:
                height, length = tall * (share or 1), max(abs(stop - start), _HAIR)
                marks.bars.append(Box(min(start, stop), bottom - height, length, height, color))
                if is_pointed and self.ruler.cells and length >= 2:
                    tip, x = (">", stop - 0.5) if stop > start else ("<", stop + 0.5)
                    marks.words.setdefault(Flush.NEITHER, []).append(Line(x, middle, 1, tip, color))
        if plot.has_floor and not self.ruler.cells:
            marks.under.append(Box(left, bottom, room, _HAIR, self.theme.line))
        if plot.thread is not None and not self.ruler.cells:
            x = left + plot.thread * room - _HAIR / 2
            marks.under.append(Box(x, middle, _HAIR, next_middle - middle, self.theme.muted))
        if plot.whisker and not self.ruler.cells:
            low, high = (left + end * room for end in plot.whisker)
            marks.bars.append(Box(low, middle - _HAIR / 2, high - low, _HAIR, self.theme.ink))
            marks.bars += (
                Box(x - _HAIR / 2, middle - 0.2, _HAIR, 0.4, self.theme.ink) for x in (low, high)
            )
        if plot.gauge is not None and not self.ruler.cells:
            x = left + plot.gauge * room - _HAIR
            marks.bars.append(Box(x, band[0], 2 * _HAIR, band[1] - band[0], self.theme.accent))
        if plot.dot is not None:
            marks.dots.append(Spot(left + plot.dot * room, middle, self.theme.ink))
