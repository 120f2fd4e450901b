"""The overview: a model's features by rank, where their thresholds fall, and its chief trees."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from treeviz.analysis.overview import FeatureUse, Overview, overview_of
from treeviz.model.ensemble import EnsembleData
from treeviz.scene.captions import Key
from treeviz.scene.themes import THEMES, Theme
from treeviz.util.text import clean, isolated, one_line
from treeviz.views.options import Options
from treeviz.views.sheet.parts import Bar, Grid, GridColumn, Plot, Row, Sheet, Words
from treeviz.views.sheet.view import SheetView
from treeviz.views.voices import voice_for
from treeviz.wording.model import (
    early_stopping,
    how_it_combines,
    model_name,
    some_of,
    typical_answer,
)
from treeviz.wording.numbers import (
    DIGITS,
    TYPED_DIGITS,
    percents,
    short,
    told_apart,
    with_same_decimals,
)
from treeviz.wording.outcomes import class_name
from treeviz.wording.voice import Voice

_N_FEATURES, _N_FEATURES_IN_CELLS, _N_TREES = 12, 8, 4
_BINS = 24
_LEAST_HEIGHT = 0.12  # one threshold among thousands still shows


def overview_view(model: EnsembleData, options: Options, in_cells: bool) -> SheetView:
    theme, voice = THEMES[options.theme or "default"], voice_for(options)
    make = partial(_sheet, overview_of(model, _N_TREES), theme, voice)
    return SheetView(make, _N_FEATURES_IN_CELLS if in_cells else _N_FEATURES, options)


def features_view(overview: Overview, options: Options) -> SheetView:
    """Without the trees, for a page that lists them itself."""
    theme, voice = THEMES[options.theme or "default"], voice_for(options)
    return SheetView(
        partial(_sheet, overview._replace(trees=[]), theme, voice), _N_FEATURES, options
    )


def _sheet(overview: Overview, theme: Theme, voice: Voice, n_features: int) -> Sheet:
    model, say, grids, keys = overview.model, voice.say, [], []
    if overview.features:
        grids.append(_features(overview, theme, voice, n_features))
        by_variance = say("Share: of the variance explained")
        keys.append(Key(by_variance if overview.by_variance else say("Share: of all splits")))
    if overview.trees and model.count > 1:
        grids.append(_trees(overview, theme, voice, n_features // 3 + 1))
        keys.append(Key(say("Spread: standard deviation of what it adds")))
    in_use = voice.counted(len(overview.features), "{} feature in use", "{} features in use")
    subtitles = list(filter(None, _subtitles(overview, voice)))
    return Sheet(f"{model_name(model, voice)}: {in_use}", subtitles, grids, keys, theme)


def _subtitles(overview: Overview, voice: Voice) -> Iterator[str]:
    model, combination = overview.model, overview.model.combination
    if model.is_ensemble:
        yield how_it_combines(model, voice)
    if overview.typical is not None:
        yield typical_answer(combination, overview.typical, voice)
    elif combination.classes:
        yield voice.say("Classes: {}", some_of(list(map(one_line, combination.labels[0])), voice))
    yield early_stopping(model, voice)


def _features(overview: Overview, theme: Theme, voice: Voice, most: int) -> Grid:
    uses = overview.features
    shown, rest = (uses, []) if len(uses) <= most + 1 else (uses[:most], uses[most:])
    rows = [_feature_row(use, uses[0].share or 1, theme, voice) for use in shown]
    if rest:
        [share] = percents(np.array([sum(use.share for use in rest)])).tolist()
        others = voice.counted(len(rest), "{} other feature", "{} other features")
        words = others, share, f"{sum(use.n_splits for use in rest):,}"
        name, total, n_splits = (Words(text, theme.muted) for text in words)
        rows.append(Row([name, total, Plot(), n_splits, Words(), Plot(), Words()]))
    columns = [
        GridColumn(voice.say("Feature")),
        GridColumn(voice.say("Share"), flush_right=True),
        GridColumn(plot_width=9),
        GridColumn(voice.say("Splits"), flush_right=True, is_optional=True),
        GridColumn(voice.say("From"), flush_right=True),
        GridColumn(voice.say("Thresholds"), plot_width=14),
        GridColumn(voice.say("To")),
    ]
    return Grid(columns, rows)


def _feature_row(use: FeatureUse, largest: float, theme: Theme, voice: Voice) -> Row:
    low = high = ""
    format = voice.format_for(use.column, use.name)
    if not len(use.thresholds):
        strip = Plot(words=voice.say("by category"))
    elif use.thresholds.min() == use.thresholds.max():
        only = format(use.thresholds[0]) if format else short(use.thresholds[0], TYPED_DIGITS)
        strip = Plot(words=voice.say("all at {}", only))
    else:
        ends = use.thresholds.min(), use.thresholds.max()
        low, high = map(format, ends) if format else told_apart(*ends, voice.precision or DIGITS)
        spread = (use.thresholds / 2 - use.thresholds.min() / 2) / np.ptp(use.thresholds / 2)
        counts = np.bincount(np.minimum(spread * _BINS, _BINS - 1).astype(np.intp))
        heights = np.clip(counts / counts.max(), _LEAST_HEIGHT, 0.99)
        strip = Plot(
            [
                Bar(at / _BINS, (at + 0.88) / _BINS, theme.muted, heights[at])
                for at in np.flatnonzero(counts).tolist()
            ],
            has_floor=True,
        )
    return Row(
        [
            Words(isolated(clean(use.name))),
            Words(percents(np.array([use.share]))[0]),
            Plot([Bar(0, use.share / largest, theme.falls)]),
            Words(f"{use.n_splits:,}", theme.muted),
            Words(low, theme.muted),
            strip,
            Words(high, theme.muted),
        ]
    )


def _trees(overview: Overview, theme: Theme, voice: Voice, most: int) -> Grid:
    model, trees = overview.model, overview.trees[:most]
    combination, spreads = model.combination, np.array([tree.spread for tree in trees])

    def place(number: int) -> str:
        if not model.tree_outputs.any():
            return ""
        output = int(model.tree_outputs[number])
        if len(combination.classes) == 1:
            return voice.say(", for {}", class_name(combination.labels[0][output], voice))
        return voice.say(", for {}", voice.say("output {}", output))

    rows = [
        Row(
            [
                Words(voice.say("index {}", tree.number) + place(tree.number)),
                Words(spread),
                Plot([Bar(0, tree.spread / spreads[0], theme.falls)]),
                Words(f"{tree.n_leaves:,}", theme.muted),
                Words(isolated(clean(tree.first_feature)), theme.muted),
            ]
        )
        for tree, spread in zip(trees, with_same_decimals(spreads, spreads[0]))
    ]
    columns = [
        GridColumn(voice.say("Trees that matter most")),
        GridColumn(voice.say("Spread"), flush_right=True),
        GridColumn(plot_width=9),
        GridColumn(voice.say("Leaves"), flush_right=True, is_optional=True),
        GridColumn(voice.say("First split")),
    ]
    return Grid(columns, rows)
