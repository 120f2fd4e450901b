"""What a backend is handed: one tree, one format, and the means to get its Diagram or Scene."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from treeviz.scene.rulers import Ruler
from treeviz.util.columns import Array
from treeviz.util.errors import OutputError
from treeviz.util.limits import MAX_PIXELS, MAX_PIXELS_A_SIDE
from treeviz.views.options import Options
from treeviz.views.tree import details
from treeviz.views.tree.diagram import SPLIT, Diagram
from treeviz.views.tree.fitting import FONT_SIZE, Composer, largest_that
from treeviz.views.tree.placed import Scene
from treeviz.views.tree.presenter import Presenter

if TYPE_CHECKING:
    from treeviz.model.tree import Tree

_LARGEST_FITTED = 18.0  # points; a stump need not fill a slide with one word
_LARGEST_WITH_CHARTS = 13.0  # beyond this, room is better spent on the charts
_DPI, _LEAST_DPI = 150.0, 96.0
_SMALLEST_NODE = 10.0  # square ems, with its gaps and its edge


@dataclass(frozen=True)
class Stream:
    """Where text is going."""

    encoding: str = "utf-8"
    is_terminal: bool = False


@dataclass(frozen=True, eq=False)
class Job:
    tree: Tree
    format: str
    options: Options
    stream: Stream = Stream()
    axes: Any = None  # for the format "axes"
    _diagrams: dict[bool, Diagram] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def _presenter(self) -> Presenter:
        return Presenter(self.tree, self.options)

    def diagram(self, plain: bool = False) -> Diagram:
        """Words and styles alone. With `plain`, treeviz's own words are ASCII."""
        if plain not in self._diagrams:
            self._diagrams[plain] = self._presenter.diagram(plain=plain)
        return self._diagrams[plain]

    def scene(
        self,
        ruler: Ruler | None = None,
        *,
        marks: bool = True,
        plain: bool = False,
        page: tuple[float, float] | None = None,
        largest: float = _LARGEST_FITTED,
    ) -> Scene:
        """The finished geometry. Without `marks`, no room is left for bars and charts."""
        composer = Composer(self.options, ruler or Ruler(), marks)
        page = page or self.options.page()
        if page is None:
            return composer.natural(self.diagram(plain))
        diagram = cache(partial(self._folded, plain=plain, why="to fit the page"))
        if self.options.data is not None and marks:
            largest = min(largest, _LARGEST_WITH_CHARTS)
        return composer.fitted(diagram, self._n_shown, page, largest)

    @property
    def _n_shown(self) -> int:
        allowed = len(self._presenter.folder.allowed)
        return min(allowed, self.options.max_nodes or allowed)

    def _folded(self, budget: int, plain: bool, why: str) -> Diagram:
        return self._presenter.diagram(budget, plain, why if budget < self._n_shown else "")

    def raster(
        self, ruler: Ruler, *, marks: bool = True, side: int = MAX_PIXELS_A_SIDE
    ) -> tuple[Scene, float]:
        """A scene and its dpi, folded if the image would be too large to open."""
        dpi, composer = self.options.dpi or _LEAST_DPI, Composer(self.options, ruler, marks)
        why = "to keep the image small enough to open (SVG, PDF and HTML show all)"

        @cache
        def scene(budget: int) -> Scene:
            if self.options.size is not None:
                return self.scene(ruler, marks=marks)
            return composer.natural(self._folded(budget, False, why))

        em = (self.options.font_size or FONT_SIZE) * dpi / 72
        most = (
            1
            if self.options.size is not None
            else min(self._n_shown, int(MAX_PIXELS / em**2 / _SMALLEST_NODE) + 1)
        )
        budget = largest_that(lambda budget: _opens(scene(budget), dpi, side), most, guess=512)
        if not budget:
            raise OutputError(
                f"the image would pass the limit of {MAX_PIXELS:,} pixels or {side:,} "
                "a side; lower dpi, or write SVG, PDF, HTML or text"
            )
        sharper = self.options.dpi is None and _opens(scene(budget), _DPI, side)
        return scene(budget), _DPI if sharper else dpi

    def tooltips(self, diagram: Diagram) -> list[str]:
        return details.tooltips(self._presenter, diagram)

    def counts(self, diagram: Diagram) -> list[str]:
        """Each node's support and class shares, in words."""
        counts: list[str] = details.count_texts(self._presenter, diagram).tolist()
        return counts

    def rule_parts(self, diagram: Diagram) -> details.RuleParts:
        return details.rule_parts(self._presenter, diagram)

    def overview(self, diagram: Diagram, budget: int) -> Array:
        """Which of the diagram's nodes stay open when it is folded to `budget` nodes."""
        view = self._presenter.folder.view(budget)
        return np.isin(diagram.nodes, view.nodes[view.kind == SPLIT])


def _opens(scene: Scene, dpi: float, side: int) -> bool:
    width, height = scene.width * dpi / 72 + 1, scene.height * dpi / 72 + 1
    return width * height <= MAX_PIXELS and max(width, height) <= side
