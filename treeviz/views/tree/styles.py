"""The colours and line widths of nodes and edges."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from treeviz.model.tree import Tree
from treeviz.scene.themes import Theme, mix, parse_color, ramp, readable
from treeviz.util.cells import Matcher
from treeviz.util.columns import Array, Coded
from treeviz.util.errors import OptionError, listed, quoted
from treeviz.views.tree.diagram import FOLDED, REST, SPLIT, BoxStyle, EdgeStyle, Key
from treeviz.wording.numbers import short
from treeviz.wording.outcomes import meaning

NORMAL, ON_PATH, QUIET = range(3)
_STEPS = 24  # of a colour scale
_LINE = 0.1
_WIDEST = 0.6


def class_colors(
    theme: Theme, labels: Sequence[Any], originals: Sequence[Any], own: Any
) -> tuple[str, ...]:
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
    elif isinstance(own, str) or not hasattr(own, "__len__") or len(own) < len(originals):
        raise OptionError(f"class_colors needs a colour for each of {listed(labels)}")
    else:
        colors[: len(own)] = map(parse_color, list(own)[: len(colors)])
    return tuple(colors)


def quieter(theme: Theme, color: str) -> str:
    return mix(theme.background, color, 0.45)


class Styler:
    def __init__(self, tree: Tree, theme: Theme, colors: tuple[str, ...]) -> None:
        self.tree, self.theme, self.colors = tree, theme, colors
        outcomes = tree.outcomes
        self.by_class = outcomes.kind == "class"
        self.stops = theme.signed if outcomes.kind == "contribution" else theme.rising
        numbers = outcomes.values[tree.shape.is_leaf, 0]
        numbers = numbers[np.isfinite(numbers)]
        self.low, self.high = (
            (float(numbers.min()), float(numbers.max())) if len(numbers) else (0.0, 0.0)
        )
        if outcomes.kind == "contribution":
            self.high = max(-self.low, self.high)
            self.low = -self.high
        self.colored = not theme.plain_leaves and outcomes.values.shape[1] == 1

    def scale(self) -> list[Key]:
        if self.by_class or not self.colored or self.low == self.high:
            return []
        signed = self.tree.outcomes.kind == "contribution"
        swatches = tuple(ramp(self.stops, step / 11) for step in range(12))
        ends = [short(end, 3, signed) for end in (self.low, self.high)]
        return [Key(ends[1], swatches, f"{meaning(self.tree)}: {ends[0]}", about_marks=True)]

    def boxes(self, kind: Array, values: Array, emphasis: Array) -> Coded[BoxStyle]:
        """`values` is each node's class code or number; NaN where it shows no prediction."""
        tone = np.full(len(kind), -1)
        known = np.isfinite(values)
        if self.colored and self.by_class:
            tone[known] = values[known]
        elif self.colored:
            spread = (
                (values[known] - self.low) / (self.high - self.low) if self.high > self.low else 0.5
            )
            tone[known] = np.rint(np.clip(spread, 0, 1) * _STEPS)
        keys = Coded.distinct(((tone + 1) * 5 + kind) * 3 + emphasis)
        return keys.map(lambda key: self._box(key // 15 - 1, key // 3 % 5, key % 3))

    def _box(self, tone: int, kind: int, emphasis: int) -> BoxStyle:
        theme, hides = self.theme, kind in (FOLDED, REST)
        fill, stroke, width = theme.split_fill, theme.line, _LINE
        if tone >= 0 and self.by_class:
            stroke, width = self.colors[tone], _LINE * 1.2
            fill = mix(theme.background, stroke, theme.tint)
        elif tone >= 0:
            fill = ramp(self.stops, tone / _STEPS)
            stroke = mix(fill, theme.ink, 0.35)
        if hides:
            fill, stroke = mix(theme.background, fill, 0.45), mix(stroke, theme.ink, 0.25)
        ink = theme.ink
        if emphasis == ON_PATH:
            stroke, width = theme.accent, _LINE * 2
        elif emphasis == QUIET:
            fill, stroke, ink = quieter(theme, fill), quieter(theme, stroke), theme.muted
        ink = readable(fill, ink, theme.ink, theme.background)
        detail = (
            readable(fill, theme.muted, mix(theme.muted, ink, 0.5), ink)
            if ink in (theme.ink, theme.muted)
            else ink
        )
        note = readable(fill, theme.accent, ink) if emphasis == ON_PATH else detail
        outline = theme.split_outline if kind == SPLIT or hides else theme.leaf_outline
        return BoxStyle(fill, stroke, width, hides, outline, ink, detail, note, emphasis == ON_PATH)

    def edges(self, emphasis: Array, counts: Array | None) -> Coded[EdgeStyle]:
        steps = np.zeros(len(emphasis), np.intp)
        if counts is not None:
            steps = np.rint(counts / max(counts[1:].max(initial=0), 1) * _STEPS).astype(np.intp)
        return Coded.distinct(np.minimum(steps, _STEPS) * 3 + emphasis).map(
            lambda key: self._edge(*divmod(key, 3))
        )

    def _edge(self, step: int, emphasis: int) -> EdgeStyle:
        theme, width = self.theme, round(_LINE + (_WIDEST - _LINE) * step / _STEPS, 3)
        if emphasis == ON_PATH:
            return EdgeStyle(theme.accent, max(width, _LINE * 2.2), theme.accent, True)
        if emphasis == QUIET:
            return EdgeStyle(mix(theme.background, theme.line, 0.6), width, theme.muted, False)
        return EdgeStyle(theme.line, width, theme.ink, False)
