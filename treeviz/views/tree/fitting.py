"""A tree fitted to a page, or kept within a limit.

On a page it gives up first the legend's words, then its details, then the ease of its text, and
only then nodes.
"""

import math
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import product, tee
from typing import NamedTuple

import numpy as np

from treeviz.layout.placement import Direction, Packing, oriented, place
from treeviz.scene.canvas import CanvasLimit, Page
from treeviz.scene.captions import Caption, Key
from treeviz.util.errors import OptionError
from treeviz.views.options import NATURAL_TEXT
from treeviz.views.tree.diagram import Diagram
from treeviz.views.tree.measure import COMPACT, ONE_LINE, ROOMY, STACKED, WRAP, Spacing
from treeviz.views.tree.placed import PlacedCaption, TreeLayout
from treeviz.views.tree.placing import LEGEND_SIZE, Placed, Placer
from treeviz.views.tree.presenter import Look

_PAGE_MARGIN = 0.6  # ems
_SPACINGS: dict[bool | None, tuple[Spacing, ...]] = {
    None: (ROOMY, STACKED, COMPACT, ONE_LINE),
    True: (COMPACT, ONE_LINE),
    False: (ROOMY,),
}
_WRAPS: tuple[int, ...] = (WRAP, 17, 12, 8)
# Square ems. These bound how many nodes can fit, so that a huge tree is never laid out whole.
_SMALLEST_FITTED_NODE, _SMALLEST_NATURAL_NODE = 5.0, 10.0
_MOST_STRETCH = 1.7
_WORTH_A_CHANGE = 1.02  # a plainer look is kept unless another's text is this much larger
_WORTH_A_DETAIL = 1.08
_LARGEST_LEGEND, _LEAST_OPEN_WIDTH = 0.95, 20.0


class Legend(Enum):
    FULL = auto()
    BRIEF = auto()  # the colours, and what the picture could mislead without
    COLOURS = auto()

    def keeps(self, key: Key) -> bool:
        return self is Legend.FULL or bool(key.swatches) or (key.is_needed and self is Legend.BRIEF)


class Source(NamedTuple):
    """Makes the Diagrams to choose from."""

    diagram: Callable[[Look], Diagram]
    n_nodes: int
    n_levels: int


class _Trial(NamedTuple):
    placed: Placed
    font_size: float
    level: int
    unabridged: Placed  # with the whole legend


def within(placer: Placer, source: Source, limit: CanvasLimit) -> TreeLayout:
    """At its natural size, with as many nodes as the limit allows, or else as few as can be."""
    look = Look(
        why_folded=limit.reason, whole_tests=placer.needs_whole_tests(placer.options.direction)
    )
    layout = cache(lambda budget: placer.natural(source.diagram(look._replace(budget=budget))))
    em = placer.options.font_size or NATURAL_TEXT
    most = min(source.n_nodes, int(limit.area / em**2 / _SMALLEST_NATURAL_NODE) + 1)
    budget = largest_that(lambda n: limit.allows(layout(n).width, layout(n).height), most, 512)
    return layout(max(budget, 1))


class PageFitter:
    def __init__(
        self, placer: Placer, source: Source, page: Page, is_indented: bool = False
    ) -> None:
        self.placer, self.source, self.page, self.is_indented = placer, source, page, is_indented
        fixed = placer.options.font_size
        # The legend is smaller than the rest, and must be readable too.
        least = page.least_text / (1 if placer.options.legend is False else _LARGEST_LEGEND)
        self.floor, self.largest = fixed or least, fixed or page.largest_text
        self.easy = min(max(page.easy_text, self.floor), self.largest)
        # Each is worked out as far as it is read, and can be read again for another legend.
        self._placements = lru_cache(maxsize=2)(lambda look: tee(self._place(look), 1)[0])

    def layout(self) -> TreeLayout:
        width, height = self.page.bounds
        most = min(
            self.source.n_nodes, int(width * height / self.floor**2 / _SMALLEST_FITTED_NODE) + 1
        )
        best = self._whole_in_either_form() if most == self.source.n_nodes else None
        return self._filling(self._best_explained(best or self._folded(most)))

    def _whole_in_either_form(self) -> _Trial | None:
        """On a narrow page, an indented list may keep the figures or size that a tree cannot."""
        options, best = self.placer.options, self._whole()
        wishes = options.layout, options.align_leaves, options.connectors, options.compact is False
        is_fixed = any(wishes) or options.direction == "down" or self.placer.wants_straight_edges

        def worth(trial: _Trial | None) -> tuple[float, bool]:
            if trial is None:
                return 0, False
            return min(trial.font_size, self.easy), trial.level < max(self.source.n_levels - 1, 1)

        if is_fixed or not self.page.is_narrow or worth(best) == (self.easy, True):
            return best
        return max(best, PageFitter(self.placer, self.source, self.page, True)._whole(), key=worth)

    def _whole(self) -> _Trial | None:
        leanest = self.source.n_levels - 1
        stages = [(0, Legend.FULL), *((level, Legend.BRIEF) for level in range(leanest + 1))]
        best = None
        for level, legend in [*stages, (leanest, Legend.COLOURS)]:
            if level == 1 and not best and not self._fits(Look(level=leanest), Legend.COLOURS):
                return None
            trial = self._best(Look(level=level), legend)
            if trial and trial.font_size >= self.easy:
                return trial
            if trial and (not best or trial.font_size > best.font_size * _WORTH_A_DETAIL):
                best = trial
        return best

    def _folded(self, most: int) -> _Trial:
        """Since it must fold anyway, it keeps one figure in each leaf."""
        leanest = self.source.n_levels - 1
        for level, legend in ((max(leanest - 1, 0), Legend.BRIEF), (leanest, Legend.COLOURS)):
            if trial := self._most_that_fits(Look(most, "to fit the page", level), legend):
                return trial
        size = self.placer.options.font_size or self.page.least_text
        raise OptionError(
            f"even folded, the tree does not fit {self.page} with {size:g} pt text; "
            "give it more room, or show less (path_only, legend=False)"
        )

    def _most_that_fits(self, look: Look, legend: Legend) -> _Trial | None:
        most = look.budget or 1
        budget = largest_that(lambda n: self._fits(look._replace(budget=n), legend), most, guess=64)
        return self._best(look._replace(budget=budget), legend) if budget else None

    def _fits(self, look: Look, legend: Legend) -> bool:
        return any(True for _ in self._trials(look, legend))

    def _best(self, look: Look, legend: Legend) -> _Trial | None:
        best = None
        for trial in self._trials(look, legend):
            best = best or trial
            is_much_larger = trial.font_size > best.font_size * _WORTH_A_CHANGE
            if is_much_larger or best.font_size < self.easy <= trial.font_size:
                best = trial
            if best.font_size >= self.largest:
                break
        return best

    def _trials(self, look: Look, legend: Legend) -> Iterator[_Trial]:
        """Those that can be read."""
        for unabridged in copy(self._placements(look)):
            if size := self._font_size(placed := _with_legend(unabridged, legend)):
                yield _Trial(placed, size, look.level, unabridged)

    def _best_explained(self, trial: _Trial) -> _Trial:
        """The legend gets back the words that there is room for, beside the tree as it stands."""
        for legend in (Legend.FULL, Legend.BRIEF):
            placed = _with_legend(trial.unabridged, legend)
            if (size := self._font_size(placed)) >= trial.font_size:
                return trial._replace(placed=placed, font_size=size)
        return trial

    def _place(self, look: Look) -> Iterator[Placed]:
        """Every choice that the user left open, the plainest first."""
        options = self.placer.options
        spacings = _SPACINGS[options.compact]
        directions = [Direction(options.direction)] if options.direction else list(Direction)
        packings = [Packing(options.layout)] if options.layout else [Packing.LEAVES, Packing.TIDY]
        wraps = _WRAPS
        if self.is_indented:
            directions, packings = [Direction.RIGHT], [Packing.INDENTED]
            spacings, wraps = (COMPACT, ONE_LINE), (2 * WRAP, WRAP)
        for spacing, direction in product(spacings, directions):
            whole_tests = self.placer.needs_whole_tests(direction)
            diagram, tried = self.source.diagram(look._replace(whole_tests=whole_tests)), None
            for wrap in (options.wrap,) if options.wrap else wraps:
                measured = self.placer.measure(diagram, spacing, wrap)
                if tried != (tried := measured.boxes.tobytes() + measured.labels.tobytes()):
                    yield from (self.placer.place(measured, each, direction) for each in packings)

    def _captions(self, diagram: Diagram, room: float, em: float) -> tuple[Caption, Caption]:
        legend_size = min(max(LEGEND_SIZE, self.page.least_text / em), _LARGEST_LEGEND)
        return self.placer.captions(diagram, room, legend_size)

    def _font_size(self, placed: Placed) -> float:
        """0 if it would be under the floor."""
        width, height = (length + 2 * _PAGE_MARGIN for length in placed.placement.extent)
        page_width, page_height = self.page.bounds
        size = min(self.largest, page_width / width, page_height / height)
        while size >= self.floor:
            room = self._inner_width(placed, size)
            above, below = self._captions(placed.measured.diagram, room, size)
            allowed = page_height / (height + above.height + below.height)
            if allowed >= size and max(above.width, below.width) <= room:
                return size
            # Smaller text needs fewer lines of legend, so the answer may lie above `allowed`.
            size = max(
                min(allowed, size * 0.999), size * 0.96, self.floor if size > self.floor else 0
            )
        return 0

    def _inner_width(self, placed: Placed, em: float) -> float:
        if math.isinf(self.page.width):
            return max(placed.placement.extent[0], _LEAST_OPEN_WIDTH)
        return self.page.width / em - 2 * _PAGE_MARGIN

    def _filling(self, trial: _Trial) -> TreeLayout:
        """Room to spare goes into the gaps, so that the tree fills its page."""
        (measured, tight, placement), em, *_ = trial
        shape, width = measured.diagram.shape, self._inner_width(trial.placed, em)
        above, below = self._captions(measured.diagram, width, em)
        height = self.page.height / em - 2 * _PAGE_MARGIN
        if math.isinf(height):
            height = above.height + placement.extent[1] + below.height
        room = np.array([width, height - above.height - below.height])
        across, along = oriented(np.array(placement.extent), tight.direction)
        spare = (room * 0.96 - placement.extent).clip(0)
        spare_across, spare_along = oriented(spare, tight.direction)
        # An indented list is read as text, so it is not stretched sideways.
        spare_along *= tight.packing is not Packing.INDENTED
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
        page_width, page_height = (
            side if math.isfinite(side) else (used + 2 * _PAGE_MARGIN) * em
            for side, used in ((self.page.width, width), (self.page.height, height))
        )
        origin = left, top + above.height
        return TreeLayout(
            page_width, page_height, em, arrangement, measured, placement, origin, captions
        )


def _with_legend(placed: Placed, legend: Legend) -> Placed:
    diagram = placed.measured.diagram
    diagram = replace(diagram, legend=tuple(filter(legend.keeps, diagram.legend)))
    return placed._replace(measured=placed.measured._replace(diagram=diagram))


def largest_that(fits: Callable[[int], bool], most: int, guess: int) -> int:
    """About the largest number up to `most` that fits; 0 if even 1 does not."""
    if fits(most):
        return most
    low, high = 0, most
    while high - low > max(1, low // 40):
        middle = min(max(2 * low, guess), (low + high) // 2)
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low
