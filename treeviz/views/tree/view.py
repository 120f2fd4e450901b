"""The tree view: a Diagram, then its layout at the size that is asked for, then a flat Scene."""

from functools import cache, partial

from treeviz.analysis.facts import Facts
from treeviz.scene.canvas import CanvasLimit, Page
from treeviz.scene.rulers import Ruler
from treeviz.scene.scene import Scene
from treeviz.views.options import Options
from treeviz.views.tree.diagram import Diagram
from treeviz.views.tree.fitting import Fitter
from treeviz.views.tree.flatten import flatten
from treeviz.views.tree.placed import TreeLayout
from treeviz.views.tree.presenter import Presenter
from treeviz.views.voices import voice_for

_LARGEST_WITH_CHARTS = 13.0  # points; beyond this, room is better spent on the charts


class TreeView:
    def __init__(self, facts: Facts, options: Options) -> None:
        self.options, self.presenter = options, Presenter(facts, options)
        self._voice = cache(partial(voice_for, options))
        self._diagram = cache(self.presenter.diagram)

    def diagram(self, ascii_only: bool = False) -> Diagram:
        return self._diagram(self._voice(ascii_only))

    def layout(
        self, ruler: Ruler, marks: bool, room: Page | CanvasLimit | None, ascii_only: bool
    ) -> TreeLayout:
        fitter, n_nodes = Fitter(self.options, ruler, marks), self.presenter.folding.most_nodes

        def folded(why: str, budget: int) -> Diagram:
            if budget >= n_nodes:
                return self.diagram(ascii_only)
            return self._diagram(self._voice(ascii_only), budget, why)

        if not isinstance(room, Page) and (size := self.options.page()):
            room = Page(*size)
        if isinstance(room, Page):
            if self.options.data is not None and marks:
                room = room._replace(largest_text=min(room.largest_text, _LARGEST_WITH_CHARTS))
            return fitter.on_page(partial(folded, "to fit the page"), n_nodes, room)
        if room is None:
            return fitter.natural(self.diagram(ascii_only))
        return fitter.within(partial(folded, room.reason), n_nodes, room)

    def scene(self, ruler: Ruler, marks: bool, room: Page | CanvasLimit | None) -> Scene:
        return flatten(self.layout(ruler, marks, room, ascii_only=False))
