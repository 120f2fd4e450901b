"""Measuring and placing a Diagram: at its natural size, within a limit, or on a page."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from treeviz.layout.placement import (
    Arrangement,
    Connectors,
    Direction,
    Packing,
    Placement,
    oriented,
    place,
)
from treeviz.scene.canvas import CanvasLimit, Page
from treeviz.scene.captions import Caption, header, legend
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
from treeviz.views.tree.placed import ARROW_LENGTH, PlacedCaption, TreeLayout

_FONT_SIZE = 10.0
_MARGIN, _PAGE_MARGIN = 1.0, 0.6  # ems
_CAPTION_ROOM = 38.0  # captions may be this wide, however narrow the tree
_WRAPS = (WRAP, 17, 12)
# Square ems. These bound how many nodes can fit, so that a huge tree is never laid out whole.
_SMALLEST_FITTED_NODE, _SMALLEST_NATURAL_NODE = 5.0, 10.0
_MOST_STRETCH = 1.7
_WORTH_A_CHANGE = 1.02  # a plainer look is kept unless another's text is this much larger

FoldedTo: TypeAlias = Callable[[int], Diagram]  # from a number of nodes


class _Trial(NamedTuple):
    measured: Measured
    arrangement: Arrangement
    placement: Placement
    font_size: float = 0


class Fitter:
    def __init__(self, options: Options, ruler: Ruler, marks: bool) -> None:
        self.options, self.ruler, self.marks = options, ruler, marks

    def natural(self, diagram: Diagram) -> TreeLayout:
        """The canvas grows to hold the tree."""
        options = self.options
        spacing = CELLS if self.ruler.cells else COMPACT if options.compact else ROOMY
        measured, arrangement, placement, _ = self._place(
            self._measure(diagram, spacing, options.wrap),
            Packing(options.layout or Packing.LEAVES),
            Direction(options.direction or Direction.DOWN),
        )
        width, height = placement.extent
        if self.ruler.cells:
            columns = np.ceil(width) + 1
            return TreeLayout(columns, height, 1, arrangement, measured, placement, (0, 0), ())
        above, below = self._captions(diagram, max(width, _CAPTION_ROOM))
        inner, em = max(width, above.width, below.width), options.font_size or _FONT_SIZE
        top = _MARGIN + above.height
        bottom = top + height + 0.5 * bool(below.height)
        return TreeLayout(
            (inner + 2 * _MARGIN) * em,
            (bottom + below.height + _MARGIN) * em,
            em,
            arrangement,
            measured,
            placement,
            (_MARGIN + (inner - width) / 2, top),
            (PlacedCaption(above, _MARGIN, _MARGIN), PlacedCaption(below, _MARGIN, bottom)),
        )

    def within(self, folded: FoldedTo, n_nodes: int, limit: CanvasLimit) -> TreeLayout:
        """At its natural size, with as many nodes as the limit allows, or else as few as can be."""
        layout = cache(lambda budget: self.natural(folded(budget)))
        em = self.options.font_size or _FONT_SIZE
        most = min(n_nodes, int(limit.area / em**2 / _SMALLEST_NATURAL_NODE) + 1)
        budget = largest_that(lambda n: limit.allows(layout(n).width, layout(n).height), most, 512)
        return layout(max(budget, 1))

    def on_page(self, folded: FoldedTo, n_nodes: int, page: Page) -> TreeLayout:
        """With as many nodes as stay readable, and then the largest text."""
        floor = self.options.font_size or MIN_FONT_SIZE
        page = page._replace(largest_text=self.options.font_size or page.largest_text)
        most = min(n_nodes, int(page.width * page.height / floor**2 / _SMALLEST_FITTED_NODE) + 1)

        def fits(budget: int) -> bool:
            return any(t.font_size >= floor for t in self._trials(folded(budget), page, floor))

        budget = largest_that(fits, most, guess=64)
        if not budget:
            inches = f"{page.width / 72:.3g} x {page.height / 72:.3g} inches"
            raise OptionError(
                f"even folded, the tree does not fit {inches} with {floor:g} pt text; "
                "give it more room, or show less (path_only, legend=False)"
            )
        trials = self._trials(folded(budget), page, floor)
        best = next(trials)
        for trial in trials:
            is_much_larger = trial.font_size > best.font_size * _WORTH_A_CHANGE
            if is_much_larger or best.font_size < floor <= trial.font_size:
                best = trial
        return self._filling(best, page)

    def _measure(self, diagram: Diagram, spacing: Spacing, wrap: int | None) -> Measured:
        return measure(diagram, self.ruler, spacing, wrap, self.marks, self.options.wrap or WRAP)

    def _captions(self, diagram: Diagram, room: float) -> tuple[Caption, Caption]:
        return (
            header(diagram.title, diagram.subtitles, diagram.theme, self.ruler, room),
            legend(diagram.keys(self.marks), diagram.theme, self.ruler, room),
        )

    def _place(self, measured: Measured, packing: Packing, direction: Direction) -> _Trial:
        diagram, spacing, cells = measured.diagram, measured.spacing, self.ruler.cells
        themed = Connectors.STRAIGHT if diagram.theme.straight_edges else Connectors.SQUARE
        connectors = Connectors.SQUARE if cells else Connectors(self.options.connectors or themed)
        thickening = 0 if cells else max(style.width for style in diagram.edge_style.values) - 0.1
        arrangement = Arrangement(
            packing,
            direction,
            connectors,
            align_leaves=bool(self.options.align_leaves),
            gap=spacing.gap[direction is Direction.RIGHT],
            fork=spacing.fork * (1.8 if connectors is Connectors.STRAIGHT else 1) + thickening,
            stem=spacing.stem + ARROW_LENGTH * (diagram.theme.arrows and not cells),
        )
        placement = place(diagram.shape, measured.boxes, measured.labels, arrangement)
        return _Trial(measured, arrangement, placement)

    def _trials(self, diagram: Diagram, page: Page, floor: float) -> Iterator[_Trial]:
        """Every choice that the user left open, the plainest first."""
        options = self.options
        spacings = {None: (ROOMY, COMPACT, ONE_LINE), True: (COMPACT, ONE_LINE), False: (ROOMY,)}
        directions = [Direction(options.direction)] if options.direction else list(Direction)
        packings = [Packing(options.layout)] if options.layout else list(Packing)
        for spacing in spacings[options.compact]:
            tried = None
            for wrap in (options.wrap,) if options.wrap else _WRAPS:
                measured = self._measure(diagram, spacing, wrap)
                sizes = measured.boxes.tobytes() + measured.labels.tobytes()
                if sizes == tried:
                    continue
                tried = sizes
                for direction, packing in product(directions, packings):
                    trial = self._place(measured, packing, direction)
                    yield trial._replace(font_size=self._font_size(trial, page, floor))

    def _font_size(self, trial: _Trial, page: Page, floor: float) -> float:
        width, height = (length + 2 * _PAGE_MARGIN for length in trial.placement.extent)
        size = min(page.largest_text, page.width / width, page.height / height)
        while size >= floor:
            room = page.width / size - 2 * _PAGE_MARGIN
            above, below = self._captions(trial.measured.diagram, room)
            allowed = page.height / (height + above.height + below.height)
            if allowed >= size and max(above.width, below.width) <= room:
                return size
            # Smaller text needs fewer lines of legend, so the answer may lie above `allowed`.
            size = max(min(allowed, size * 0.999), size * 0.96, floor if size > floor else 0)
        return 0

    def _filling(self, trial: _Trial, page: Page) -> TreeLayout:
        """Room to spare goes into the gaps, so that the tree fills its page."""
        measured, tight, placement, em = trial
        shape = measured.diagram.shape
        width, height = (side / em - 2 * _PAGE_MARGIN for side in (page.width, page.height))
        above, below = self._captions(measured.diagram, width)
        room = np.array([width, height - above.height - below.height])
        across, along = oriented(np.array(placement.extent), tight.direction)
        spare_across, spare_along = oriented(room * 0.96 - placement.extent, tight.direction).clip(
            0
        )
        per_level = min(spare_along / max(shape.depth.max(), 1), along * (_MOST_STRETCH - 1), 2.5)
        arrangement = replace(
            tight,
            spread=min(1 + spare_across / across, _MOST_STRETCH),
            fork=tight.fork + 0.7 * per_level,
            stem=tight.stem + 0.3 * per_level,
        )
        placement = place(shape, measured.boxes, measured.labels, arrangement)
        left, top = _PAGE_MARGIN + (room - placement.extent) / 2
        captions = (
            PlacedCaption(above, _PAGE_MARGIN, _PAGE_MARGIN),
            PlacedCaption(below, _PAGE_MARGIN, _PAGE_MARGIN + height - below.height),
        )
        origin = left, top + above.height
        return TreeLayout(
            page.width, page.height, em, arrangement, measured, placement, origin, captions
        )


def largest_that(fits: Callable[[int], bool], most: int, guess: int) -> int:
    """About the largest number up to `most` that fits; 0 if even 1 does not."""
    if fits(most):
        return most
    low, high = 0, most
    while high - low > max(1, low // 40):
        middle = min(max(2 * low, guess), (low + high) // 2)
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low
