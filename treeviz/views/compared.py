"""Two trees side by side, at one scale and with one legend."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from treeviz.analysis.comparison import Change, changes_between
from treeviz.analysis.facts import Facts
from treeviz.analysis.figures import Figures
from treeviz.scene.canvas import CanvasLimit, Page
from treeviz.scene.captions import Caption, Key, header, legend
from treeviz.scene.joining import placed_together
from treeviz.scene.rulers import Ruler
from treeviz.scene.scene import Paint, Paths, Scene
from treeviz.scene.themes import THEMES
from treeviz.util.errors import OptionError
from treeviz.util.text import clean
from treeviz.views.options import Options
from treeviz.views.tree.differences import change_names
from treeviz.views.tree.fitting import Legend
from treeviz.views.tree.flatten import flatten
from treeviz.views.tree.palette import Palette
from treeviz.views.tree.placing import LEGEND_SIZE
from treeviz.views.tree.view import TreeView
from treeviz.views.voices import voice_for

_MARGIN, _TITLE_SIZE = 1.0, 1.2  # ems
_LEAST_SHARE = 0.3  # of a page's width


class ComparedView:
    def __init__(
        self, trees: Sequence[Facts], names: Sequence[str | None], options: Options
    ) -> None:
        """A tree that has no name is called the first or the second."""
        self.options, self.voice = options, voice_for(options)
        self.changes = changes_between(trees[0].tree, trees[1].tree)
        first, second = (replace(facts, changes=own) for facts, own in zip(trees, self.changes))
        self.figures = [Figures(first, options.event)]
        self.figures.append(Figures(second, _same_event(self.figures[0], second, options.event)))
        self.theme = THEMES[options.theme or "default"]
        if len({figures.outcomes.is_class for figures in self.figures}) > 1:
            raise OptionError(
                "compare needs two trees of one kind, and only one of these gives classes"
            )
        self.palette = Palette(self.figures, self.theme, options.class_colors)
        unnamed = self.voice.say("First tree"), self.voice.say("Second tree")
        self.names = [name or other for name, other in zip(names, unnamed)]

    def _view(self, side: int, **changed: Any) -> TreeView:
        options = replace(
            self.options, **{"title": self.names[side], "legend": False, "size": None, **changed}
        )
        return TreeView(self.figures[side], self.palette, options)

    def _change_keys(self) -> list[Key]:
        """What is pruned is counted in the first tree, and the rest in the second."""
        counts = {
            change: self.changes[change is not Change.PRUNED].count(change) for change in Change
        }
        keys = [
            Key(f"{name}: {counts[change]:,}", (color,))
            for (change, name), color in zip(change_names(self.voice).items(), self.theme.changes)
            if counts[change]
        ]
        return keys or [Key(self.voice.say("The trees are the same"), is_needed=True)]

    def parts(self) -> list[TreeView]:
        """For a backend that prints one under the other."""
        summary = ", ".join(key.text for key in self._change_keys())
        title = "\n".join(filter(None, (self.options.title, self.names[0])))
        return [
            self._view(0, title=title),
            self._view(1, title=f"{self.names[1]} ({summary})", legend=self.options.legend),
        ]

    def scene(self, ruler: Ruler, marks: bool, room: Page | CanvasLimit | None) -> Scene:
        page = room if isinstance(room, Page) else self.options.page()
        keys = [
            key for side in (0, 1) for key in self._view(side, legend=True).diagram().keys(marks)
        ]
        keys = [
            key
            for key in dict.fromkeys([*self._change_keys(), *keys])
            if not page or Legend.BRIEF.keeps(key)
        ]
        if page:
            return self._on_page(ruler, marks, page, keys)
        limit = (
            room._replace(area=room.area / 3, side=room.side / 2.1)
            if isinstance(room, CanvasLimit)
            else None
        )
        scenes = [self._view(side).scene(ruler, marks, limit) for side in (0, 1)]
        return self._joined(scenes, ruler, keys, scenes[0].font_size)

    def _captions(
        self, ruler: Ruler, keys: Sequence[Key], width: float, em: float
    ) -> tuple[Caption, Caption]:
        room, shown = width / em - 2 * _MARGIN, () if self.options.legend is False else keys
        below = legend(shown, self.theme, ruler, room / LEGEND_SIZE).scaled(LEGEND_SIZE)
        above = header(clean(self.options.title or ""), (), self.theme, ruler, room / _TITLE_SIZE)
        return above.scaled(_TITLE_SIZE), below

    def _on_page(self, ruler: Ruler, marks: bool, page: Page, keys: Sequence[Key]) -> Scene:
        """The tree that needs more room sets the text's size, the details and the direction."""
        sizes = np.sqrt([figures.tree.n_nodes for figures in self.figures])
        shares = np.clip(sizes / sizes.sum(), _LEAST_SHARE, 1 - _LEAST_SHARE)
        caption_em = min(self.options.font_size or page.largest_text, page.easy_text * 1.1)
        taken = _height_of(*self._captions(ruler, keys, page.bounds[0], caption_em)) * caption_em
        halves = [
            page._replace(width=page.width * share, height=page.height - taken, part_of=page)
            for share in shares
        ]
        fitted = [self._view(side).layout(ruler, marks, halves[side], False) for side in (0, 1)]
        tighter = min(fitted, key=lambda layout: (-layout.diagram.level, layout.font_size))
        em = min(layout.font_size for layout in fitted)
        scenes = []
        for side, layout in enumerate(fitted):
            view = self._view(side, font_size=em, direction=str(tighter.arrangement.direction))
            view.presenter.shed_to(tighter.diagram.level)
            with suppress(OptionError):  # it does not fit in that direction
                layout = view.layout(ruler, marks, halves[side], False)
            scenes.append(flatten(layout))
        return self._joined(scenes, ruler, keys, min(caption_em, em), page)

    def _joined(
        self,
        scenes: Sequence[Scene],
        ruler: Ruler,
        keys: Sequence[Key],
        em: float,
        page: Page | None = None,
    ) -> Scene:
        width, tallest = sum(scene.width for scene in scenes), max(scene.height for scene in scenes)
        above, below = self._captions(ruler, keys, width, em)
        top = (above.height + _MARGIN / 2) * bool(above.height)
        height = tallest + _height_of(above, below) * em
        height = page.height if page and math.isfinite(page.height) else height
        items, groups = placed_together(scenes, [(0, top * em), (scenes[0].width, top * em)])
        items += [
            *above.items(_MARGIN, _MARGIN / 2, em),
            *below.items(_MARGIN, height / em - below.height - _MARGIN / 2, em),
        ]
        x, line = scenes[0].width, Paint(stroke=self.theme.quieter(self.theme.line), width=em / 12)
        items.append(
            Paths(np.array([[(x, (top + _MARGIN) * em), (x, top * em + tallest - em)]]), line)
        )
        title = clean(self.options.title or " / ".join(self.names))
        description = "; ".join(scene.description for scene in scenes)
        return Scene(
            width,
            height,
            self.theme.background,
            scenes[0].font_size,
            title,
            description,
            items,
            groups,
        )


def _height_of(above: Caption, below: Caption) -> float:
    return sum((caption.height + _MARGIN / 2) * bool(caption.height) for caption in (above, below))


def _same_event(first: Figures, second: Facts, given: Any) -> Any:
    """So that both show the rate of one class, if the second tree can."""
    if given is not None or first.event is None:
        return given
    name = first.facts.class_labels[first.event]
    can_show = name in second.class_labels and Figures(second).event is not None
    return name if can_show else None
