"""A map at its natural size or on a page, as a Scene. Lengths are in ems until the last step."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from treeviz.scene.canvas import CanvasLimit, Page
from treeviz.scene.captions import Caption, header, legend
from treeviz.scene.colors import mix, readable
from treeviz.scene.rulers import Ruler
from treeviz.scene.scene import Dots, Flush, Groups, Item, Paint, Paths, Rectangles, Scene, filled
from treeviz.util.columns import Array, Coded
from treeviz.util.errors import OptionError
from treeviz.util.text import clean
from treeviz.views.options import NATURAL_TEXT, Options
from treeviz.views.regions.labels import HALF_HEIGHT, Labeller, Spot
from treeviz.views.regions.parts import Map, Stroke
from treeviz.views.sheet.marks import Box, Line, Marks
from treeviz.views.sheet.parts import Tick

_NATURAL = 52.0, 38.0
_EASY, _LEAST = (40.0, 30.0), (8.0, 6.0)  # the whole picture; and the plot within it
_MARGIN, _GAP, _LINE, _LEGEND = 1.0, 0.4, 1.25, 0.9
_LONGEST_TICK = 22
_MOST_LABELS, _PADDING = 60, 0.2
_TRIES = (0.5, 0.85, 0.15, 0.7, 0.3, 0.97, 0.03)  # places along a cut, or across an area


class _Frame(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    def at(self, places: Array) -> Array:
        points: Array = (self.left, self.top + self.height) + places * (self.width, -self.height)
        return points


class RegionsView:
    def __init__(self, map: Map, options: Options) -> None:
        if options.title is not None:
            map = map._replace(title=clean(options.title), subtitles=[map.title, *map.subtitles])
        self.map, self.options = (
            map._replace(legend=()) if options.legend is False else map,
            options,
        )

    def scene(self, ruler: Ruler, marks: bool, room: Page | CanvasLimit | None) -> Scene:
        if ruler.cells:
            raise OptionError(
                "the regions view cannot be shown as text; write it to a .png or .svg"
            )
        page, em = room if isinstance(room, Page) else self.options.page(), self.options.font_size
        width, height = _NATURAL
        if page:
            easy = min(page.width / _EASY[0], page.height / _EASY[1])
            em = em or max(min(easy, page.largest_text), page.least_text / _LEGEND)
            width = (
                page.width / em if math.isfinite(page.width) else page.height / em * width / height
            )
            height = page.height / em if math.isfinite(page.height) else min(width, height)
        painter = _Painter(self.map, ruler, width, height)
        if painter.frame.width < _LEAST[0] or painter.frame.height < _LEAST[1]:
            raise OptionError(f"the regions view does not fit {page}; give it more room")
        return painter.scene(em or NATURAL_TEXT)


class _Painter:
    def __init__(self, map: Map, ruler: Ruler, width: float, height: float) -> None:
        self.map, self.theme, self.size = map, map.theme, (width, height)
        room, self.marks = width - 2 * _MARGIN, Marks()
        self.above: Caption = header(map.title, map.subtitles, map.theme, ruler, room)
        self.below = legend(map.legend, map.theme, ruler, room / _LEGEND).scaled(_LEGEND)
        ticks = [_shortened(tick.text) for tick in (*map.up.ticks, *map.across.ticks)]
        labels = [area.text for area in map.areas] + [each.text for each in (*map.cuts, *map.steps)]
        texts = list({map.up.name, map.across.name, *ticks, *labels})
        self.spelled = dict(zip(texts, ruler.spell(texts)))
        self.widths = dict(zip(texts, ruler.widths(list(self.spelled.values())).tolist()))
        self.up_ticks = self._measured(map.up.ticks)
        left = _MARGIN + max((wide for _, wide in self.up_ticks), default=0) + _GAP
        top = _MARGIN + self.above.height + _LINE + _GAP
        bottom = height - _MARGIN - self.below.height - 2 * _LINE - _GAP
        self.frame = _Frame(left, top, width - _MARGIN - left, bottom - top)
        self.points = self.frame.at(map.points)

    def _measured(self, ticks: Sequence[Tick]) -> list[tuple[Tick, float]]:
        shortened = (Tick(at, _shortened(text)) for at, text in ticks)
        return [(tick, self.widths[tick.text]) for tick in shortened]

    def scene(self, em: float) -> Scene:
        map, (width, height) = self.map, self.size
        shapes = list(self._shapes(em))
        self._write_axes()
        self._write_labels()
        items = [
            *self.above.items(_MARGIN, _MARGIN, em),
            *shapes,
            *self.marks.items(em),
            *self.below.items(_MARGIN, height - _MARGIN - self.below.height, em),
        ]
        groups, described = Groups(np.zeros((0, 2)), list, list), " ".join(map.subtitles)
        return Scene(
            width * em, height * em, self.theme.background, em, map.title, described, items, groups
        )

    def _ends(self, strokes: Sequence[Stroke]) -> Array:
        return self.frame.at(np.array([stroke[:2] for stroke in strokes]).reshape(-1, 2, 2))

    def _shapes(self, em: float) -> Iterator[Item]:
        map, theme = self.map, self.theme
        if map.areas:
            low, high = (
                self.frame.at(np.array([area[at : at + 2] for area in map.areas])) * em
                for at in (0, 2)
            )
            paints = Coded.of(
                Paint(area.color, mix(area.color, theme.ink, 0.25), em / 30) for area in map.areas
            )
            width, height = np.abs(high - low).T
            yield Rectangles(low[:, 0], high[:, 1], width, height, paints)
        x, y, width, height = np.array(self.frame)[:, None] * em
        yield Rectangles(x, y, width, height, Coded.of([Paint(stroke=theme.line, width=em / 12)]))
        if len(self.points):
            radius = float(np.clip(6 / len(self.points) ** 0.5, 0.14, 0.3))
            paints = map.point_colors.map(
                lambda fill: Paint(fill, mix(fill, theme.ink, 0.45), radius * em / 6)
            )
            for layer in filter(np.any, (~map.is_on_top, map.is_on_top)):
                x, y = self.points[layer].T * em
                yield Dots(x, y, radius * em, paints.take(layer))
        if map.cuts:
            yield Paths(
                self._ends(map.cuts) * em,
                Paint(stroke=theme.line if map.steps else theme.muted, width=em / 14),
            )
        if map.steps:
            yield Paths(self._ends(map.steps) * em, Paint(stroke=theme.falls, width=em / 4))
        if map.row:
            spot = self.frame.at(np.array([map.row]))
            x, y = spot.T * em
            yield Dots(x, y, 0.62 * em, filled(Coded.of([theme.background])))
            yield Dots(x, y, 0.48 * em, filled(Coded.of([theme.accent])))

    def _write(self, text: str, x: float, y: float, ink: str, flush: Flush = Flush.NEITHER) -> None:
        if text:
            width = self.widths[text]
            line = Line(x - flush * width / 2, y, width, self.spelled[text], ink)
            self.marks.words.setdefault(flush, []).append(line)

    def _write_axes(self) -> None:
        """A tick that would touch the one before it is left out."""
        (left, top, width, height), theme = self.frame, self.theme
        self._write(self.map.up.name, _MARGIN, top - _LINE, theme.ink, Flush.LEFT)
        self._write(
            self.map.across.name, left + width / 2, top + height + _GAP + 1.5 * _LINE, theme.ink
        )
        free = 0.0
        for (at, text), wide in self._measured(self.map.across.ticks):
            x = left + at * width
            if free <= x - wide / 2 and x + wide / 2 <= self.size[0]:
                self._write(text, x, top + height + _GAP + _LINE / 2, theme.muted)
                self.marks.under.append(Box(x - 0.04, top + height, 0.08, 0.3, theme.line))
                free = x + wide / 2 + _GAP
        free = math.inf
        for (at, text), _ in self.up_ticks:
            if (y := top + (1 - at) * height) <= free:
                self._write(text, left - _GAP, y, theme.muted, Flush.RIGHT)
                self.marks.under.append(Box(left - 0.3, y - 0.04, 0.3, 0.08, theme.line))
                free = y - 1.05

    def _write_labels(self) -> None:
        """On the chief cuts, then the steps, then the largest areas."""
        map, theme, (left, top, width, height) = self.map, self.theme, self.frame
        labeller = Labeller(self.points, *self.size)
        if map.row:
            x, y = self.frame.at(np.array(map.row)).tolist()
            labeller.take(Spot(x, y, 0.7))
        for strokes, rise, ink in ((map.cuts, 0, theme.ink), (map.steps, 0.85, theme.falls)):
            ends = np.sort(self._ends(strokes[:_MOST_LABELS]) - (0, rise), axis=1).tolist()
            for stroke, ((x, y), (right, bottom)) in zip(strokes, ends):
                half = self.widths[stroke.text] / 2 + _PADDING
                is_inside = top + HALF_HEIGHT <= y <= top + height - HALF_HEIGHT
                xs, ys = _tries(x, right, half), [y] * is_inside
                if x == right:
                    xs, ys = (
                        [x] * (left + half <= x <= left + width - half),
                        _tries(y, bottom, HALF_HEIGHT),
                    )
                if spot := labeller.place(product(xs, ys), half):
                    self._label(stroke.text, spot, ink, theme.background)
        by_size = sorted(map.areas, key=lambda a: (a.left - a.right) * (a.top - a.bottom))
        corners = self.frame.at(
            np.array([area[:4] for area in by_size[:_MOST_LABELS]]).reshape(-1, 2, 2)
        )
        for area, ((x, bottom), (right, y)) in zip(by_size, corners.tolist()):
            half = self.widths[area.text] / 2 + _PADDING
            if spot := labeller.place(
                product(_tries(x, right, half), _tries(y, bottom, HALF_HEIGHT)), half
            ):
                self._label(
                    area.text,
                    spot,
                    readable(area.color, theme.ink),
                    area.color * bool(spot.n_hidden),
                )

    def _label(self, text: str, spot: Spot, ink: str, backing: str) -> None:
        x, y, half, _ = spot
        if text and backing:
            self.marks.bars.append(
                Box(x - half, y - HALF_HEIGHT, 2 * half, 2 * HALF_HEIGHT, backing)
            )
        self._write(text, x, y, ink)


def _tries(low: float, high: float, half: float) -> list[float]:
    """Middles for a label that must lie between two ends."""
    spare = high - low - 2 * half
    return [low + half + share * spare for share in _TRIES] if spare >= 0 else []


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TICK else text[: _LONGEST_TICK - 1] + "…"
