"""The colours and line widths of nodes and edges."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from treeviz.analysis.figures import Figures
from treeviz.analysis.folding import FoldedTree, NodeKind
from treeviz.scene.colors import mix, ramp, readable
from treeviz.scene.outlines import Outline
from treeviz.util.columns import Array, Coded
from treeviz.views.tree.palette import Palette

_STEPS = 24  # of a colour scale
_PURITY_STEPS, _PUREST = 6, 1.6  # a pure node has this many times the theme's tint
_LINE = 0.1
_WIDEST = 0.5


class Emphasis(IntEnum):
    NORMAL = 0
    ON_PATH = 1
    QUIET = 2  # off the highlighted row's path
    PRUNED = 3  # these three are differences from another tree
    ADDED = 4
    CHANGED = 5


class BoxStyle(NamedTuple):
    fill: str
    stroke: str
    stroke_width: float  # in ems, as all widths here are
    dashed: bool
    outline: Outline
    ink: str  # these three colour the heading, the detail and the note
    detail_ink: str
    note_ink: str
    on_path: bool


class EdgeStyle(NamedTuple):
    color: str
    width: float
    ink: str
    on_path: bool


class Styles(NamedTuple):
    boxes: Coded[BoxStyle]
    edges: Coded[EdgeStyle]


class ChartInks(NamedTuple):
    groups: list[str]  # one for each class, and a last for rows that have none
    line: str


class _Shade(NamedTuple):
    """None is for what a node does not have."""

    class_position: int | None
    step: int | None  # on the colour scale, or of that class's purity


class Styler:
    def __init__(self, figures: Figures, palette: Palette) -> None:
        self.figures, self.palette, self.theme = figures, palette, palette.theme
        self.class_colors = palette.class_colors(figures.facts)

    def styles(
        self, folded: FoldedTree, shown: Array, emphasis: Array, edge_emphasis: Array
    ) -> Styles:
        """`shown` is each node's class position or number; NaN where it shows no prediction."""
        edges = self._edges(edge_emphasis, self.figures.counts(folded.nodes))
        return Styles(self._boxes(folded, shown, emphasis), edges)

    def _boxes(self, folded: FoldedTree, shown: Array, emphasis: Array) -> Coded[BoxStyle]:
        classes, steps = (
            np.nan_to_num(own, nan=-1).astype(np.intp) + 1 for own in self._shades(folded, shown)
        )
        shades = Coded(classes, [None, *range(len(self.class_colors))]).pair(
            Coded(steps, [None, *range(_STEPS + 1)])
        )
        roles = Coded(folded.kind, list(NodeKind)).pair(Coded(emphasis, list(Emphasis)))
        return shades.pair(roles).map(lambda both: self._box(_Shade(*both[0]), *both[1]))

    def _shades(self, folded: FoldedTree, shown: Array) -> tuple[Array, Array]:
        figures, scale, none = self.figures, self.palette.scale, np.full(len(shown), np.nan)
        is_split, is_rest = folded.kind == NodeKind.SPLIT, folded.kind == NodeKind.REST
        if not self.palette.is_shaded:
            return none, none
        # One colour on every leaf would only draw the eye from the rates.
        classes = shown if figures.outcomes.is_class and not figures.only_rates_differ else none
        if scale is not None:
            own = (
                figures.rates(folded.nodes) if self.palette.by_rate else figures.means(folded.nodes)
            )
            own = none if own is None else np.where(is_rest, np.nan, own)
            values = own if self.palette.by_rate else np.where(is_split, own, shown)
            values = np.where(np.isfinite(values), values, np.nan)
            spread = (
                (values - scale.low) / (scale.high - scale.low)
                if scale.high > scale.low
                else values * 0 + 0.5
            )
            return classes, np.rint(np.clip(spread, 0, 1) * _STEPS)
        shares = figures.shares(folded.nodes)
        if shares is None:
            return classes, none
        classes = np.where(is_split & shares.any(axis=1), shares.argmax(axis=1), classes)
        own = shares[np.arange(len(shares)), np.nan_to_num(classes).astype(np.intp)]
        even = 1 / max(shares.shape[1], 2)
        purity = np.rint(np.clip((own - even) / (1 - even), 0, 1) * _PURITY_STEPS)
        return classes, purity * (_STEPS // _PURITY_STEPS) + classes * 0

    def _box(self, shade: _Shade, kind: NodeKind, emphasis: Emphasis) -> BoxStyle:
        theme = self.theme
        scale = self.palette.scale
        hides = kind in (NodeKind.FOLDED, NodeKind.REST, NodeKind.CUT_OFF)
        fill, stroke, width = theme.split_fill, theme.line, _LINE
        color = None if shade.class_position is None else self.class_colors[shade.class_position]
        if scale and shade.step is not None:
            fill = ramp(scale.stops, shade.step / _STEPS)
        elif color and not scale:
            strength = 1 if shade.step is None else _PUREST * shade.step / _STEPS
            fill = mix(theme.background, color, theme.tint * strength)
        if kind is not NodeKind.SPLIT and (color or shade.step is not None):
            stroke, width = color or mix(fill, theme.ink, 0.6), _LINE * 1.3
        if hides:
            stroke = mix(stroke, theme.ink, 0.25)
        ink = theme.ink
        if emphasis is Emphasis.ON_PATH:
            stroke, width = theme.accent, _LINE * 2
        elif emphasis is Emphasis.QUIET:
            fill, stroke, ink = theme.quieter(fill), theme.quieter(stroke), theme.muted
        elif emphasis is not Emphasis.NORMAL:
            stroke, width = theme.changes[emphasis - Emphasis.PRUNED], _LINE * 2
        ink = readable(fill, ink, theme.ink, theme.background)
        detail = (
            readable(fill, theme.muted, mix(theme.muted, ink, 0.5), ink)
            if ink in (theme.ink, theme.muted)
            else ink
        )
        note = (
            detail if emphasis in (Emphasis.NORMAL, Emphasis.QUIET) else readable(fill, stroke, ink)
        )
        outline = theme.split_outline if kind is NodeKind.SPLIT or hides else theme.leaf_outline
        return BoxStyle(
            fill, stroke, width, hides, outline, ink, detail, note, emphasis is Emphasis.ON_PATH
        )

    def _edges(self, emphasis: Array, counts: Array | None) -> Coded[EdgeStyle]:
        steps = np.zeros(len(emphasis), np.intp)
        if counts is not None:
            shares = np.nan_to_num(counts / (self.palette.most_rows or 1)).clip(0, 1)
            steps = np.rint(shares * _STEPS).astype(np.intp)
        widths = Coded(steps, range(_STEPS + 1))
        styles = widths.pair(Coded(emphasis, list(Emphasis))).map(lambda both: self._edge(*both))
        # The highlighted path comes last, so that it is painted over the edges that it shares.
        order = np.argsort([style.on_path for style in styles.values], kind="stable")
        return Coded(np.argsort(order)[styles.codes], [styles.values[code] for code in order])

    def chart_inks(self, n_classes: int, emphasis: Emphasis) -> ChartInks:
        theme = self.theme
        groups = [*self.class_colors[:n_classes], theme.line if n_classes else theme.rising[-2]]
        if emphasis is Emphasis.QUIET:
            return ChartInks(list(map(theme.quieter, groups)), theme.muted)
        return ChartInks(groups, theme.ink)

    def _edge(self, step: int, emphasis: Emphasis) -> EdgeStyle:
        theme, width = self.theme, round(_LINE + (_WIDEST - _LINE) * step / _STEPS, 3)
        if emphasis is Emphasis.ON_PATH:
            return EdgeStyle(theme.accent, max(width, _LINE * 2.2), theme.accent, True)
        if emphasis is Emphasis.QUIET:
            return EdgeStyle(mix(theme.background, theme.line, 0.6), width, theme.muted, False)
        if emphasis is not Emphasis.NORMAL:
            color = theme.changes[emphasis - Emphasis.PRUNED]
            return EdgeStyle(color, max(width, _LINE * 1.8), color, False)
        return EdgeStyle(theme.line, width, theme.ink, False)
