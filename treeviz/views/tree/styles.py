"""The colours and line widths of nodes and edges."""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.folding import NodeKind
from treeviz.model.naming import list_order
from treeviz.model.outcomes import OutcomeKind
from treeviz.model.tree import TreeData
from treeviz.scene.colors import mix, parse_color, ramp, readable
from treeviz.scene.outlines import Outline
from treeviz.scene.themes import Theme
from treeviz.util.cells import Matcher
from treeviz.util.columns import Array, Coded
from treeviz.util.errors import OptionError, listed, quoted

_STEPS = 24  # of a colour scale
_LINE = 0.1
_WIDEST = 0.6


class Emphasis(IntEnum):
    NORMAL = 0
    ON_PATH = 1
    QUIET = 2  # off the highlighted row's path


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


class ChartInks(NamedTuple):
    groups: list[str]  # one for each class, and a last for rows that have none
    line: str


class ColorScale(NamedTuple):
    stops: tuple[str, ...]
    low: float
    high: float

    def swatches(self) -> tuple[str, ...]:
        return tuple(ramp(self.stops, step / 11) for step in range(12))


def _class_colors(facts: Facts, theme: Theme, own: Any) -> tuple[str, ...]:
    tree, labels = facts.tree, facts.class_labels
    originals = tree.classes_and_names[0] if labels else ()
    colors = [theme.class_color(position) for position in range(len(labels))]
    if own is None:
        return tuple(colors)
    if not labels:
        raise OptionError("class_colors is for classifiers, and this tree predicts numbers")
    if isinstance(own, Mapping):
        matchers = Matcher(labels), Matcher(originals)
        for label, color in own.items():
            codes = [int(code) for m in matchers if (code := m.code(label, True)) >= 0]
            if not codes:
                raise OptionError(
                    f"class_colors names {quoted(label)}; the classes are {listed(labels)}"
                )
            colors[codes[0]] = parse_color(color)
        return tuple(colors)
    given = [] if isinstance(own, str) or not isinstance(own, Iterable) else list(own)
    order = tree.outcomes.listed_order or list_order(originals, len(given), tree.inputs.hand_made)
    if max(order) >= len(given):
        raise OptionError(f"class_colors needs a colour for each of {listed(labels)}")
    colors[: len(order)] = (parse_color(given[position]) for position in order)
    return tuple(colors)


def _color_scale(tree: TreeData, theme: Theme) -> ColorScale:
    numbers = tree.outcomes.values[tree.shape.is_leaf, 0]
    numbers = numbers[np.isfinite(numbers)]
    low, high = (float(numbers.min()), float(numbers.max())) if len(numbers) else (0.0, 0.0)
    if tree.outcomes.kind is OutcomeKind.CONTRIBUTION:
        return ColorScale(theme.signed, -max(-low, high), max(-low, high))
    return ColorScale(theme.rising, low, high)


class Styler:
    def __init__(self, facts: Facts, theme: Theme, own_colors: Any) -> None:
        outcomes = facts.tree.outcomes
        self.theme, self.by_class = theme, outcomes.is_class
        self.class_colors = _class_colors(facts, theme, own_colors)
        self.colored = not theme.plain_leaves and outcomes.n_outputs == 1
        self.colored &= outcomes.kind is not OutcomeKind.LEAF_ID
        self._scale = _color_scale(facts.tree, theme)

    @property
    def scale(self) -> ColorScale | None:
        """What the legend must show, if the leaves are shaded by their numbers."""
        varies = self.colored and not self.by_class and self._scale.low < self._scale.high
        return self._scale if varies else None

    def boxes(self, kind: Array, values: Array, emphasis: Array) -> Coded[BoxStyle]:
        """`values` is each node's class code or number; NaN where it shows no prediction."""
        known = np.isfinite(values) & self.colored
        steps, (_, low, high) = values[known], self._scale
        if not self.by_class:
            spread = (steps - low) / (high - low) if high > low else np.full(len(steps), 0.5)
            steps = np.rint(np.clip(spread, 0, 1) * _STEPS)
        n_tones = len(self.class_colors) if self.by_class else _STEPS + 1
        no_tone: Coded[int | None] = Coded.filled(None, len(kind))
        tones = no_tone.put(np.flatnonzero(known), Coded(steps.astype(np.intp), range(n_tones)))
        roles = Coded(kind, list(NodeKind)).pair(Coded(emphasis, list(Emphasis)))
        return tones.pair(roles).map(lambda both: self._box(both[0], *both[1]))

    def _box(self, tone: int | None, kind: NodeKind, emphasis: Emphasis) -> BoxStyle:
        theme, hides = self.theme, kind in (NodeKind.FOLDED, NodeKind.REST)
        fill, stroke, width = theme.split_fill, theme.line, _LINE
        if tone is not None and self.by_class:
            stroke, width = self.class_colors[tone], _LINE * 1.2
            fill = mix(theme.background, stroke, theme.tint)
        elif tone is not None:
            fill = ramp(self._scale.stops, tone / _STEPS)
            stroke = mix(fill, theme.ink, 0.35)
        if hides:
            fill, stroke = mix(theme.background, fill, 0.45), mix(stroke, theme.ink, 0.25)
        ink = theme.ink
        if emphasis is Emphasis.ON_PATH:
            stroke, width = theme.accent, _LINE * 2
        elif emphasis is Emphasis.QUIET:
            fill, stroke, ink = theme.quieter(fill), theme.quieter(stroke), theme.muted
        ink = readable(fill, ink, theme.ink, theme.background)
        detail = (
            readable(fill, theme.muted, mix(theme.muted, ink, 0.5), ink)
            if ink in (theme.ink, theme.muted)
            else ink
        )
        note = readable(fill, theme.accent, ink) if emphasis is Emphasis.ON_PATH else detail
        outline = theme.split_outline if kind is NodeKind.SPLIT or hides else theme.leaf_outline
        return BoxStyle(
            fill, stroke, width, hides, outline, ink, detail, note, emphasis is Emphasis.ON_PATH
        )

    def edges(self, emphasis: Array, counts: Array | None) -> Coded[EdgeStyle]:
        steps = np.zeros(len(emphasis), np.intp)
        if counts is not None:
            steps = np.rint(counts / max(counts[1:].max(initial=0), 1) * _STEPS).astype(np.intp)
        widths = Coded(np.minimum(steps, _STEPS), range(_STEPS + 1))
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
        return EdgeStyle(theme.line, width, theme.ink, False)
