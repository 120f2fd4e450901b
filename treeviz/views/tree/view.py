"""The tree view: a Diagram, then its layout at the size that is asked for, then a flat Scene."""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from treeviz.analysis.facts import Facts
from treeviz.analysis.figures import Figures
from treeviz.scene.canvas import CanvasLimit, Page
from treeviz.scene.rulers import Ruler
from treeviz.scene.scene import Scene
from treeviz.scene.themes import THEMES
from treeviz.views.options import Options
from treeviz.views.tree.diagram import Diagram
from treeviz.views.tree.fitting import PageFitter, Source, within
from treeviz.views.tree.flatten import flatten
from treeviz.views.tree.palette import Palette
from treeviz.views.tree.placed import TreeLayout
from treeviz.views.tree.placing import Placer
from treeviz.views.tree.presenter import Look, Presenter
from treeviz.views.voices import voice_for

if TYPE_CHECKING:
    from treeviz.model.ensemble import EnsembleData

_LARGEST_WITH_CHARTS = 13.0  # points; beyond this, room is better spent on the charts


class Members(NamedTuple):
    """The whole model that a tree was taken from, for a backend that can show all of it."""

    model: "Callable[[], EnsembleData]"
    facts: Callable[[int], Facts]  # of each tree, with the data


class TreeView:
    def __init__(
        self, figures: Figures, palette: Palette, options: Options, members: Members | None = None
    ) -> None:
        self.members = members
        self.options, self.presenter = options, Presenter(figures, palette, options)
        self._voice = cache(partial(voice_for, options))
        self._diagram = cache(self.presenter.diagram)

    @staticmethod
    def of(facts: Facts, options: Options, members: Members | None = None) -> "TreeView":
        figures = Figures(facts, options.event)
        palette = Palette([figures], THEMES[options.theme or "default"], options.class_colors)
        return TreeView(figures, palette, options, members)

    def diagram(self, ascii_only: bool = False, whole_tests: bool = False) -> Diagram:
        return self._diagram(self._voice(ascii_only), Look(whole_tests=whole_tests))

    def folded_diagram(self, whole_tests: bool) -> Diagram:
        """Every split as it looks when it is folded."""
        return self._diagram(
            self._voice(False), Look(whole_tests=whole_tests, each_folded=True, is_picture=True)
        )

    def layout(
        self, ruler: Ruler, marks: bool, room: Page | CanvasLimit | None, ascii_only: bool
    ) -> TreeLayout:
        placer, presenter = Placer(self.options, ruler, marks), self.presenter
        n_nodes = presenter.folding.most_nodes

        def diagram(look: Look) -> Diagram:
            if (look.budget or n_nodes) >= n_nodes:
                look = look._replace(budget=None, why_folded="")
            return self._diagram(self._voice(ascii_only), look._replace(is_picture=marks))

        source = Source(diagram, n_nodes, len(presenter.levels))
        room = room if isinstance(room, Page) else self.options.page() or room
        if isinstance(room, Page):
            if self.options.data is not None and marks:
                room = room._replace(largest_text=min(room.largest_text, _LARGEST_WITH_CHARTS))
            return PageFitter(placer, source, room).layout()
        if room is None:
            return placer.natural(
                diagram(Look(whole_tests=placer.needs_whole_tests(self.options.direction)))
            )
        return within(placer, source, room)

    def scene(self, ruler: Ruler, marks: bool, room: Page | CanvasLimit | None) -> Scene:
        return flatten(self.layout(ruler, marks, room, ascii_only=False))
