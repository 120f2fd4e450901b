"""The segments view: each leaf's rule, size and rate, the highest rate first."""

from collections.abc import Iterator

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.segments import Segments
from treeviz.scene.captions import Key
from treeviz.scene.colors import mix
from treeviz.scene.themes import THEMES
from treeviz.util.columns import Array
from treeviz.util.errors import OptionError
from treeviz.views.options import Options
from treeviz.views.sheet.parts import Bar, Grid, GridColumn, Plot, Row, Sheet, Words
from treeviz.views.sheet.view import SheetView
from treeviz.views.tree.palette import Palette
from treeviz.views.voices import voice_for
from treeviz.wording.numbers import formatted
from treeviz.wording.origin import caveat, feature_notes
from treeviz.wording.rules import Rule, require_rules, rules_of
from treeviz.wording.segments import left_out, level_name, level_texts, percent_texts, size_name

_MOST_LEAVES = 20


def segments_view(facts: Facts, options: Options, ascii_only: bool) -> SheetView:
    require_rules(facts.tree)
    chart = _Chart(Segments(facts, options.event), options, ascii_only)
    return SheetView(chart.sheet, min(_MOST_LEAVES, facts.tree.n_leaves), options)


class _Chart:
    def __init__(self, segments: Segments, options: Options, ascii_only: bool) -> None:
        (rows, _, level), (total, _, base) = segments.own, segments.overall
        if rows is None or level is None or total is None or base is None or np.isnan(total[0]):
            if not segments.figures.tallies_classes:
                raise OptionError("the segments view charts one of many classes; name it as event")
            raise OptionError("the segments view needs each leaf's rows; give data and target")
        self.segments, self.rows, self.level = segments, rows, level
        self.total, self.base = total[0], base[0]
        self.theme, self.voice = THEMES[options.theme or "default"], voice_for(options, ascii_only)
        self.color = self.theme.falls
        if segments.event is not None and not self.theme.is_grey:  # as the tree shows that class
            palette = Palette([segments.figures], self.theme, options.class_colors)
            self.color = palette.class_colors(segments.facts)[segments.event]
        self.rules = rules_of(segments.facts, segments.leaves, self.voice, exact=False)

    def sheet(self, most: int) -> Sheet:
        """With the largest leaves, since a small one's rate says little."""
        segments, say, theme = self.segments, self.voice.say, self.theme
        shown = np.sort(np.argsort(-self.rows, kind="stable")[:most])
        name, tree = level_name(segments, self.voice), segments.facts.tree
        subtitles = [caveat(tree.origin, self.voice), *left_out(segments, self.voice)]
        if most < len(self.rows):
            [share] = percent_texts(self.rows[shown].sum(keepdims=True) / self.total)
            counts = most, f"{len(self.rows):,}", share
            subtitles.append(say("The {} largest of {} leaves, with {} of the rows", *counts))
        keys = [
            Key(say("line: all rows"), (theme.accent,), about_marks=True),
            Key(say("above it"), (self._bar_color(True),), about_marks=True),
            Key(say("not above it"), (self._bar_color(False),), about_marks=True),
        ]
        keys += [Key(say("whisker: 95% interval"), about_marks=True)] * bool(segments.intervals)
        keys += map(Key, feature_notes(tree, self.voice))
        columns = [
            GridColumn(say("Leaf"), flush_right=True, is_optional=True),
            GridColumn(say("Rule")),
            GridColumn(size_name(segments.figures.support_kind, self.voice), flush_right=True),
            GridColumn(say("Share"), flush_right=True, is_optional=True),
            GridColumn(name, plot_width=16),
            GridColumn(flush_right=True),
        ]
        grid = Grid(columns, list(self._rows(shown)))
        return Sheet(
            say("{} in each leaf", name), list(filter(None, subtitles)), [grid], keys, theme
        )

    def _rows(self, shown: Array) -> Iterator[Row]:
        theme, intervals = self.theme, self.segments.intervals
        levels, sizes = (
            np.append(self.level[shown], self.base),
            np.append(self.rows[shown], self.total),
        )
        spans = np.column_stack(intervals)[shown] if intervals else np.zeros((0, 2))
        low, high = np.nanmin([0, *levels]), np.nanmax([0, *levels, *spans.ravel()])

        def place(value: float) -> float:
            return float((value - low) / (high - low or 1))

        texts = level_texts(self.segments, self.voice, np.nan_to_num(levels))
        figures = zip(levels, texts, formatted(sizes), percent_texts(sizes / self.total))
        for rank, (level, text, size, share) in enumerate(figures):
            is_total = rank == len(shown)
            color = theme.line if is_total else self._bar_color(level > self.base)
            plot = Plot(gauge=place(self.base))
            if not np.isnan(level):
                whisker = (
                    (place(spans[rank, 0]), place(spans[rank, 1])) if rank < len(spans) else None
                )
                plot = plot._replace(
                    bars=[Bar(place(0), place(level), color)] * bool(level), whisker=whisker
                )
            names = (
                [Words(), Words(self.voice.say("all rows"))]
                if is_total
                else self._names(self.rules[shown[rank]])
            )
            cells = Words(size, theme.muted), Words(share, theme.muted), plot
            yield Row([*names, *cells, Words("" if np.isnan(level) else text)], is_total)

    def _bar_color(self, is_above: bool) -> str:
        return mix(self.theme.background, self.color, 0.8 if is_above else 0.35)

    def _names(self, rule: Rule) -> list[Words]:
        joint = self.voice.say(" and ").lstrip()
        phrases = [joint * bool(at) + each.text for at, each in enumerate(rule.conditions)]
        return [Words(f"#{rule.leaf}", self.theme.muted), Words(phrases=phrases)]
