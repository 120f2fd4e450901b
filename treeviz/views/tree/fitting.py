"""Measuring and placing a Diagram: at its natural size, or as large as a page allows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from treeviz.layout.placement import Arrangement, Placement, oriented, place
from treeviz.scene.captions import header, legend
from treeviz.scene.outlines import ARROW
from treeviz.scene.rulers import Ruler
from treeviz.util.errors import OptionError
from treeviz.util.limits import MIN_FONT_SIZE
from treeviz.views.options import Options
from treeviz.views.tree.diagram import Diagram
from treeviz.views.tree.measure import (
    CELLS,
    COMPACT,
    ONE_LINE,
    ROOMY,
    WRAP,
    Measured,
    Spacing,
    measure,
)
from treeviz.views.tree.placed import Scene

FONT_SIZE = 10.0
_MARGIN, _PAGE_MARGIN = 1.0, 0.6  # ems
_CAPTION_ROOM = 38.0  # captions may be this wide, however narrow the tree
_WRAPS = (WRAP, 17, 12)
_SMALLEST_NODE = 5.0  # square ems; bounds how many nodes a page can hold
_MOST_STRETCH = 1.7
_WORTH_A_CHANGE = 1.02  # a plainer look is kept unless another's text is this much larger


@dataclass(frozen=True, eq=False)
class _Trial:
    measured: Measured
    how: Arrangement
    at: Placement
    font_size: float = 0


class Composer:
    def __init__(self, options: Options, ruler: Ruler, marks: bool) -> None:
        self.options, self.ruler, self.marks = options, ruler, marks

    def _measure(self, diagram: Diagram, spacing: Spacing, wrap: int | None) -> Measured:
        return measure(diagram, self.ruler, spacing, wrap, self.marks, self.options.wrap or WRAP)

    def _place(self, measured: Measured, layout: str, direction: str) -> _Trial:
        spacing, theme, cells = measured.spacing, measured.diagram.theme, self.ruler.cells
        connectors = "square" if cells else self.options.connectors or theme.connectors
        thick = (
            0 if cells else max(style.width for style in measured.diagram.edge_style.values) - 0.1
        )
        how = Arrangement(
            layout,
            direction,
            connectors,
            align_leaves=bool(self.options.align_leaves),
            gap=spacing.gap[direction == "right"],
            fork=spacing.fork * (1.8 if connectors == "straight" else 1) + thick,
            stem=spacing.stem + ARROW * (theme.arrows and not cells),
        )
        return _Trial(
            measured, how, place(measured.diagram.shape, measured.boxes, measured.labels, how)
        )

    def natural(self, diagram: Diagram) -> Scene:
        """The canvas grows to hold the tree."""
        options = self.options
        spacing = CELLS if self.ruler.cells else COMPACT if options.compact else ROOMY
        measured = self._measure(diagram, spacing, options.wrap)
        trial = self._place(measured, options.layout or "leaves", options.direction or "down")
        width, height = trial.at.extent
        if self.ruler.cells:
            return Scene(np.ceil(width) + 1, height, 1, measured, trial.how, trial.at, (0, 0), ())
        room = max(width, _CAPTION_ROOM)
        above, below = (
            header(diagram, self.ruler, room),
            legend(diagram, self.ruler, room, self.marks),
        )
        inner, unit = max(width, above.width, below.width), options.font_size or FONT_SIZE
        top = _MARGIN + above.height
        bottom = top + height + 0.5 * bool(below.height)
        return Scene(
            (inner + 2 * _MARGIN) * unit,
            (bottom + below.height + _MARGIN) * unit,
            unit,
            measured,
            trial.how,
            trial.at,
            (_MARGIN + (inner - width) / 2, top),
            ((above, _MARGIN, _MARGIN), (below, _MARGIN, bottom)),
        )

    def fitted(
        self,
        diagram: Callable[[int], Diagram],
        n_nodes: int,
        page: tuple[float, float],
        largest: float,
    ) -> Scene:
        """`diagram` folds the tree to a number of nodes."""
        floor, cap = self.options.font_size or MIN_FONT_SIZE, self.options.font_size or largest
        most = min(n_nodes, int(page[0] * page[1] / floor**2 / _SMALLEST_NODE) + 1)

        def fits(budget: int) -> bool:
            return any(
                trial.font_size >= floor
                for trial in self._trials(diagram(budget), page, cap, floor)
            )

        budget = largest_that(fits, most, guess=64)
        if not budget:
            raise OptionError(
                f"even folded, the tree does not fit {page[0] / 72:.3g} x {page[1] / 72:.3g} "
                f"inches with {floor:g} pt text; give it more room, "
                "or show less (path_only, legend=False)"
            )
        trials = self._trials(diagram(budget), page, cap, floor)
        best = next(trials)
        for trial in trials:
            if (
                trial.font_size > best.font_size * _WORTH_A_CHANGE
                or best.font_size < floor <= trial.font_size
            ):
                best = trial
        return self._on_page(best, page)

    def _trials(
        self, diagram: Diagram, page: tuple[float, float], cap: float, floor: float
    ) -> Iterator[_Trial]:
        """Every choice that the user left open, the plainest first."""
        options = self.options
        spacings = {None: (ROOMY, COMPACT, ONE_LINE), True: (COMPACT, ONE_LINE), False: (ROOMY,)}
        for spacing in spacings[options.compact]:
            tried = None
            for wrap in (options.wrap,) if options.wrap else _WRAPS:
                measured = self._measure(diagram, spacing, wrap)
                sizes = measured.boxes.tobytes() + measured.labels.tobytes()
                if sizes == tried:
                    continue
                tried = sizes
                directions = (options.direction,) if options.direction else ("down", "right")
                for direction, layout in product(
                    directions, (options.layout,) if options.layout else ("leaves", "tidy")
                ):
                    trial = self._place(measured, layout, direction)
                    yield replace(trial, font_size=self._font_size(trial, page, cap, floor))

    def _font_size(
        self, trial: _Trial, page: tuple[float, float], cap: float, floor: float
    ) -> float:
        width, height = (length + 2 * _PAGE_MARGIN for length in trial.at.extent)
        size, diagram = min(cap, page[0] / width, page[1] / height), trial.measured.diagram
        while size >= floor:
            room = page[0] / size - 2 * _PAGE_MARGIN
            above, below = (
                header(diagram, self.ruler, room),
                legend(diagram, self.ruler, room, self.marks),
            )
            allowed = page[1] / (height + above.height + below.height)
            if allowed >= size and max(above.width, below.width) <= room:
                return size
            # Smaller text needs fewer lines of legend, so the answer may lie above `allowed`.
            size = max(min(allowed, size * 0.999), size * 0.96, floor if size > floor else 0)
        return 0

    def _on_page(self, trial: _Trial, page: tuple[float, float]) -> Scene:
        measured, how, unit = trial.measured, trial.how, trial.font_size
        diagram, (width, height) = (
            measured.diagram,
            (side / unit - 2 * _PAGE_MARGIN for side in page),
        )
        above, below = (
            header(diagram, self.ruler, width),
            legend(diagram, self.ruler, width, self.marks),
        )
        room = np.array([width, height - above.height - below.height])
        # Room to spare goes into the gaps, so that the tree fills its page.
        across, along = oriented(np.array(trial.at.extent), how.direction)
        spare = oriented(room * 0.96 - trial.at.extent, how.direction).clip(0)
        extra = min(spare[1] / max(diagram.shape.depth.max(), 1), along * (_MOST_STRETCH - 1), 2.5)
        how = replace(
            how,
            spread=min(1 + spare[0] / across, _MOST_STRETCH),
            fork=how.fork + 0.7 * extra,
            stem=how.stem + 0.3 * extra,
        )
        at = place(diagram.shape, measured.boxes, measured.labels, how)
        left, top = _PAGE_MARGIN + (room - at.extent) / 2
        captions = (
            (above, _PAGE_MARGIN, _PAGE_MARGIN),
            (below, _PAGE_MARGIN, _PAGE_MARGIN + height - below.height),
        )
        return Scene(*page, unit, measured, how, at, (left, top + above.height), captions)


def largest_that(fits: Callable[[int], bool], most: int, guess: int) -> int:
    """About the largest number up to `most` that fits; 0 if even 1 does not."""
    if fits(most):
        return most
    low, high = 0, most
    while high - low > max(1, low // 40):
        middle = min(max(2 * low, guess), (low + high) // 2)
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low
