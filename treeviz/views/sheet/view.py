"""A sheet at its natural size, in a terminal's width, or fitted to a page."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from treeviz.scene.canvas import CanvasLimit, Page
from treeviz.scene.captions import Caption, header, legend
from treeviz.scene.rulers import Ruler
from treeviz.scene.scene import Groups, Scene
from treeviz.util.errors import OptionError
from treeviz.util.text import clean
from treeviz.views.options import NATURAL_TEXT, Options
from treeviz.views.sheet.grids import MeasuredGrid, Squeeze
from treeviz.views.sheet.marks import Marks
from treeviz.views.sheet.parts import Sheet

_LEAST_TEXT = 8.0  # points; rather than go under it, a sheet has fewer rows
_MARGIN, _LEADING, _MOST_LEADING = 1.0, 0.45, 1.1  # ems
_SQUEEZES = (Squeeze(34, True), Squeeze(22, True), Squeeze(22, False), Squeeze(12, False))
_CAPTION_ROOM, _CAPTION_CELLS = 30.0, 100  # captions may be this wide, however narrow the grids


class _Trial(NamedTuple):
    sheet: Sheet
    grids: list[MeasuredGrid]
    ruler: Ruler

    def width(self, is_slim: bool) -> float:
        return max((grid.width(is_slim) for grid in self.grids), default=0)

    def captions(self, width: float) -> tuple[Caption, Caption]:
        title, subtitles, _, keys, theme = self.sheet
        keys = [key for key in keys if not (key.about_marks and self.ruler.cells)]
        return header(title, subtitles, theme, self.ruler, width), legend(
            keys, theme, self.ruler, width
        )

    def height(self, width: float, leading: float) -> float:
        between = max(len(self.grids) - 1, 0)
        captions = sum(caption.height for caption in self.captions(width))
        return captions + between + sum(grid.height(leading) for grid in self.grids)

    def scene(self, width: float, height: float, margin: float, leading: float, em: float) -> Scene:
        """`width` and `height` are in ems, inside the margin."""
        (above, below), marks = self.captions(width), Marks()
        top = margin + above.height
        for grid in self.grids:
            grid.set(marks, margin, top, width, leading)
            top += grid.height(leading) + 1
        items = [
            *above.items(margin, margin, em),
            *marks.items(em),
            *below.items(margin, top - 1, em),
        ]
        return Scene(
            (width + 2 * margin) * em,
            (height + 2 * margin) * em,
            self.sheet.theme.background,
            em,
            self.sheet.title,
            " ".join(self.sheet.subtitles),
            items,
            Groups(np.zeros((0, 2)), list, list),
        )


class SheetView:
    """`make` gives the sheet with at most so many features."""

    def __init__(self, make: Callable[[int], Sheet], n_rows: int, options: Options) -> None:
        self.make, self.n_rows, self.options = make, n_rows, options

    def _trials(self, ruler: Ruler, n_rows: int, is_brief: bool = False) -> Iterator[_Trial]:
        sheet, options = self.make(n_rows), self.options
        if options.title is not None:
            sheet = sheet._replace(
                title=clean(options.title), subtitles=[sheet.title, *sheet.subtitles]
            )
        if is_brief:
            sheet = sheet._replace(legend=[key for key in sheet.legend if key.swatches])
        if options.legend is False:
            sheet = sheet._replace(legend=())
        for squeeze in _SQUEEZES:
            yield _Trial(
                sheet, [MeasuredGrid(g, sheet.theme, ruler, squeeze) for g in sheet.grids], ruler
            )

    def scene(self, ruler: Ruler, marks: bool, room: Page | CanvasLimit | None) -> Scene:
        if ruler.cells and isinstance(room, Page):
            return self._in_cells(ruler, room.width)
        room = room if isinstance(room, Page) else self.options.page()
        if isinstance(room, Page):
            return self._on_page(ruler, room)
        trial = next(self._trials(ruler, self.n_rows))
        width = max(trial.width(is_slim=False), _CAPTION_ROOM)
        em = self.options.font_size or NATURAL_TEXT
        return trial.scene(width, trial.height(width, _LEADING), _MARGIN, _LEADING, em)

    def _in_cells(self, ruler: Ruler, columns: float) -> Scene:
        for trial in self._trials(ruler, self.n_rows):
            if trial.width(is_slim=True) <= columns:
                break
        width = max(
            min(columns, max(trial.width(is_slim=False), _CAPTION_CELLS)), trial.width(is_slim=True)
        )
        return trial.scene(width, trial.height(width, 0), 0, 0, 1)

    def _on_page(self, ruler: Ruler, page: Page) -> Scene:
        """With as many rows as stay readable, and then the largest text that leaves plots room."""
        floor = self.options.font_size or _LEAST_TEXT
        largest = max(self.options.font_size or page.largest_text, floor)
        sizes = [*np.arange(largest, floor, -0.5).tolist(), floor]
        for n_rows, is_brief in [
            (self.n_rows, False),
            *((n, True) for n in range(self.n_rows, 0, -1)),
        ]:
            for trial in self._trials(ruler, n_rows, is_brief):
                comfortable = (trial.width(is_slim=True) + trial.width(is_slim=False)) / 2
                for em in sizes:
                    width, height = (side / em - 2 * _MARGIN for side in page.bounds)
                    if math.isinf(page.width):
                        width = max(trial.width(is_slim=False), _CAPTION_ROOM)
                    needed = trial.width(is_slim=True) if em == floor else comfortable
                    least = _LEADING / 3 if em == floor else _LEADING
                    if needed <= width and (spare := height - trial.height(width, least)) >= 0:
                        if math.isinf(page.height):
                            height, spare = height - spare, 0
                        n_bands = sum(grid.n_rows for grid in trial.grids) or 1
                        leading = min(least + spare / n_bands, _MOST_LEADING)
                        return trial.scene(width, height, _MARGIN, leading, em)
        raise OptionError(
            f"this view does not fit {page} with {floor:g} pt text; give it more room"
        )
