"""What the colours of a map stand for."""

from collections.abc import Iterator

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.figures import Figures
from treeviz.scene.captions import Key
from treeviz.scene.colors import mix, ramp
from treeviz.scene.themes import THEMES
from treeviz.util.columns import Array, Coded
from treeviz.util.text import clean, one_line
from treeviz.views.options import Options
from treeviz.views.tree.captions import scale_key
from treeviz.views.tree.palette import Palette
from treeviz.wording.numbers import rate_percents
from treeviz.wording.outcomes import class_name, prediction_texts
from treeviz.wording.row import row_name, row_outcome
from treeviz.wording.voice import Voice

_TINT = 0.34


class Inks:
    def __init__(self, facts: Facts, options: Options, voice: Voice) -> None:
        self.facts, self.voice, self.outcomes = facts, voice, facts.tree.outcomes
        self.theme, self.figures = THEMES[options.theme or "default"], Figures(facts, options.event)
        palette = Palette([self.figures], self.theme, options.class_colors)
        self.target, self.colors = facts.data and facts.data.target, palette.class_colors(facts)
        # Where every leaf names one class, only the rates tell the regions apart.
        by_rate = self.figures.only_rates_differ or options.event is not None
        self.event = self.figures.event if self.outcomes.is_class and by_rate else None
        self.scale = palette.scale if self.event is not None or not self.outcomes.is_class else None
        if self.event is not None:
            faint = self.theme.quieter(self.theme.line)
            self.colors = tuple(
                c if at == self.event else faint for at, c in enumerate(self.colors)
            )

    def _shades(self, values: Array, otherwise: str) -> Coded[str]:
        if not (scale := self.scale):
            return Coded.filled(otherwise, len(values))
        places = ((values - scale.low) / (scale.high - scale.low or 1)).clip(0, 1).round(3)
        return Coded.distinct(places).map(
            lambda at: otherwise if np.isnan(at) else ramp(scale.stops, at)
        )

    def of_leaves(self, leaves: Array) -> tuple[list[str], list[str]]:
        """A colour and a label for each."""
        values, voice, plain = self.outcomes.values[leaves, 0], self.voice, self.theme.split_fill
        if not self.outcomes.is_class:
            texts = prediction_texts(self.facts.tree, leaves, voice=voice)
            return self._shades(values, plain).tolist(), texts.tolist()
        names = [class_name(label, voice) for label in self.facts.class_labels]
        if self.event is None or (rates := self.figures.rates(leaves)) is None:
            tints = [mix(self.theme.background, color, _TINT) for color in self.colors]
            return Coded(values, tints).tolist(), Coded(values, names).tolist()
        event = names[self.event]
        texts = rate_percents(rates).map(lambda rate: voice.say("{0} {1}", rate, event))
        return self._shades(rates, plain).tolist(), np.where(
            np.isnan(rates), "", texts.array()
        ).tolist()

    def are_events(self, rows: Array) -> Array:
        if self.event is None or not self.target:
            return np.zeros(len(rows), bool)
        found: Array = self.target.values[rows] == self.event
        return found

    def of_rows(self, rows: Array, by_value: bool) -> Coded[str]:
        target, plain = self.target, self.theme.line
        if target and target.classes:
            codes = np.nan_to_num(target.values[rows], nan=len(self.colors)).astype(np.intp)
            return Coded(codes, [*self.colors, plain])
        if target and by_value and self.outcomes.kind.is_prediction:
            return self._shades(target.values[rows], plain)
        return Coded.filled(plain, len(rows))

    def keys(self, with_scale: bool) -> Iterator[Key]:
        facts, scale, voice, say = self.facts, self.scale, self.voice, self.voice.say
        if self.target or self.event is None:
            yield from (Key(clean(name), (c,)) for name, c in zip(facts.class_labels, self.colors))
        if scale and with_scale:
            yield scale_key(facts, scale, self.event, voice)
        if facts.row:
            which = row_name(facts.row_number, voice)
            outcome = one_line(row_outcome(facts.tree, facts.row, voice))
            yield Key(say("{}: this tree gives {}", which, outcome), (self.theme.accent,))
