"""Each chart's unit square, mapped into its node's box."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from treeviz.scene.scene import BASELINE, Dots, Item, Rectangles, TextRole, Texts, filled
from treeviz.util.columns import Coded
from treeviz.views.tree.charts import Chart
from treeviz.views.tree.interiors import Interiors
from treeviz.views.tree.measure import CHART_GAP

_DOT_RADIUS, _PIN_RADIUS, _RULE = 0.13, 0.3, 0.1  # ems
_CLEAR_OF_BORDER = 0.2


class _Area(NamedTuple):
    """Where a chart plots, in ems."""

    x: float
    y: float
    width: float
    height: float


class _Mark(NamedTuple):
    area: _Area
    color: str
    node: int


class _Word(NamedTuple):
    text: str
    color: str
    x: float
    middle: float
    width: float
    node: int


def chart_items(interiors: Interiors) -> Iterator[Item]:
    """Panels, dots, bars, then axes and thresholds, then the row's pin, then the words."""
    charts, em = interiors.measured.charts, interiors.em
    if not charts:
        return
    areas = {node: _plot_area(interiors, node, chart) for node, chart in charts.items()}
    corners, sizes = np.split(np.array(list(areas.values())) * em, 2, axis=1)
    nodes, theme = np.array(list(charts)), interiors.diagram.theme
    # On a shaded box, the marks need a plain ground.
    shaded = np.flatnonzero(
        [interiors.diagram.style[node].fill != theme.split_fill for node in charts]
    )
    if len(shaded):
        x, y = (corners[shaded] - _RULE * em).T
        width, height = (sizes[shaded] + 2 * _RULE * em).T
        inside = (interiors.y + interiors.height - _CLEAR_OF_BORDER)[nodes[shaded]] * em
        height = np.minimum(height, inside - y)
        yield Rectangles(
            x, y, width, height, filled(Coded.filled(theme.background, len(x))), nodes[shaded]
        )

    owner = np.repeat(np.arange(len(charts)), [len(chart.dots) for chart in charts.values()])
    if len(owner):
        dots = np.concatenate([chart.dots for chart in charts.values()])
        x, y = (corners[owner] + dots * sizes[owner]).T
        colors = Coded(owner, [chart.dot_color for chart in charts.values()])
        yield Dots(x, y, _DOT_RADIUS * em, filled(colors), nodes[owner])

    all_bars = [chart.bars for chart in charts.values()]
    owner = np.repeat(np.arange(len(charts)), [len(bars.colors) for bars in all_bars])
    x, y = (corners[owner] + np.concatenate([bars.corners for bars in all_bars]) * sizes[owner]).T
    width, height = (np.concatenate([bars.sizes for bars in all_bars]) * sizes[owner]).T
    colors = Coded.of(color for bars in all_bars for color in bars.colors)
    yield Rectangles(x, y, width, height, filled(colors), nodes[owner])

    rules = [rule for node in charts for rule in _rules(interiors, node, areas[node])]
    if rules:
        x, y, width, height = np.array([rule.area for rule in rules]).T * em
        colors, owners = Coded.of(r.color for r in rules), np.array([r.node for r in rules])
        yield Rectangles(x, y, width, height, filled(colors), owners)

    pins = {
        node: (areas[node].x + chart.row_at * areas[node].width, areas[node].y + _PIN_RADIUS / 2)
        for node, chart in charts.items()
        if chart.row_at is not None
    }
    if pins:
        x, y = np.array(list(pins.values())).T * em
        accent = Coded.filled(interiors.diagram.theme.accent, len(pins))
        yield Dots(x, y, _PIN_RADIUS * em, filled(accent), np.array(list(pins)))

    words = [word for node in charts for word in _words(interiors, node, areas[node])]
    x, middle, width = np.array([(word.x, word.middle, word.width) for word in words]).T
    yield Texts(
        Coded.of(word.text for word in words),
        Coded.of(word.color for word in words),
        x * em,
        (middle + BASELINE) * em,
        width * em,
        em,
        TextRole.MARK,
        np.array([word.node for word in words]),
    )


def _plot_area(interiors: Interiors, node: int, chart: Chart) -> _Area:
    measured, padding = interiors.measured, interiors.measured.spacing.padding[0]
    x, width = float(interiors.x[node]) + padding, float(interiors.width[node]) - 2 * padding
    top = float(interiors.text_bottom[node]) + CHART_GAP
    if not chart.categories:
        return _Area(x, top, width, measured.spacing.chart[1])
    names = float(measured.ruler.widths(chart.categories).max()) + 0.4
    return _Area(x + names, top, width - names, measured.chart_heights[node])


def _rules(interiors: Interiors, node: int, area: _Area) -> Iterator[_Mark]:
    """The axis, a line at each threshold, and one at the row's value."""
    chart, theme = interiors.measured.charts[node], interiors.diagram.theme
    x, y, width, height = area
    if not chart.categories:
        yield _Mark(_Area(x, y + height, width, _RULE * 0.7), theme.line, node)
    for at in chart.thresholds:
        line = _Area(x + at * width - _RULE / 2, y - 0.1, _RULE, height + 0.35)
        yield _Mark(line, theme.ink, node)
    if chart.row_at is not None:
        line = _Area(x + chart.row_at * width - _RULE * 0.8, y + 0.2, _RULE * 1.6, height - 0.2)
        yield _Mark(line, theme.accent, node)


def _words(interiors: Interiors, node: int, area: _Area) -> Iterator[_Word]:
    """Each category to the left of its bar. Or under the axis, its thresholds and its two ends."""
    chart, style = interiors.measured.charts[node], interiors.diagram.style[node]
    ruler, line = interiors.measured.ruler, interiors.line_height
    for rank, (text, width) in enumerate(zip(chart.categories, ruler.widths(chart.categories))):
        ink = style.note_ink if rank == chart.row_category else style.detail_ink
        yield _Word(text, ink, area.x - 0.4 - width / 2, area.y + (rank + 0.5) * line, width, node)

    texts, middle = [*chart.threshold_texts, *chart.ends], area.y + area.height + 0.3 + line / 2
    placed: list[_Word] = []
    for rank, (text, at, width) in enumerate(
        zip(texts, [*chart.thresholds, 0, 1], ruler.widths(texts))
    ):
        x = area.x + min(max(at * area.width, width / 2), area.width - width / 2)
        is_clear = all(abs(x - other.x) > (width + other.width) / 2 + 0.5 for other in placed)
        if text and is_clear and width <= area.width:
            ink = style.ink if rank < len(chart.thresholds) else style.detail_ink
            placed.append(_Word(text, ink, x, middle, width, node))
    yield from placed
