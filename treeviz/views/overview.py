"""The overview: a model's features by rank, where their thresholds fall, and its chief trees."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from treeviz.analysis.overview import FeatureUse, Overview, overview_of
from treeviz.model.combination import Combination, Pooling
from treeviz.model.ensemble import EnsembleData
from treeviz.model.origin import Trait
from treeviz.routing.links import by_answer, outputs_of
from treeviz.scene.captions import Key
from treeviz.scene.themes import THEMES, Theme
from treeviz.util.columns import Array
from treeviz.util.text import clean, counted, isolated, one_line
from treeviz.views.options import Options
from treeviz.views.sheet.parts import Bar, Grid, GridColumn, Plot, Row, Sheet, Words
from treeviz.views.sheet.view import SheetView
from treeviz.wording.model import chances, early_stopping, model_name, scale_name, some_of
from treeviz.wording.numbers import (
    DIGITS,
    TYPED_DIGITS,
    grouped,
    percents,
    short,
    told_apart,
    with_same_decimals,
)
from treeviz.wording.outcomes import class_name

_N_FEATURES, _N_FEATURES_IN_CELLS, _N_TREES = 12, 8, 4
_BINS = 24
_LEAST_HEIGHT = 0.12  # one threshold among thousands still shows
_POOLINGS = {Pooling.VOTE: "Its trees vote", Pooling.MEDIAN: "It takes its trees' weighted median"}


def overview_view(model: EnsembleData, options: Options, in_cells: bool) -> SheetView:
    make = partial(_sheet, overview_of(model, _N_TREES), THEMES[options.theme or "default"])
    return SheetView(make, _N_FEATURES_IN_CELLS if in_cells else _N_FEATURES, options)


def _sheet(overview: Overview, theme: Theme, n_features: int) -> Sheet:
    model, grids, keys = overview.model, [], []
    if overview.features:
        grids.append(_features(overview, theme, n_features))
        of_what = "the variance explained" if overview.by_variance else "all splits"
        keys.append(Key(f"Share: of {of_what}"))
    if overview.trees and model.count > 1:
        grids.append(_trees(overview, theme, max(n_features // 3 + 1, 1)))
        keys.append(Key("Spread: standard deviation of what it adds"))
    title = f"{model_name(model)}: {counted(len(overview.features), 'feature')} in use"
    return Sheet(title, list(filter(None, _subtitles(overview))), grids, keys, theme)


def _subtitles(overview: Overview) -> Iterator[str]:
    model, combination = overview.model, overview.model.combination
    if combination.refusal and model.is_ensemble:
        yield f"It gives no prediction here: {combination.refusal}"
    elif combination.live and model.forest is None:
        yield f"The {combination.live.name} makes its own answer of its trees"
    elif model.is_ensemble:
        yield _how_it_combines(model)
    if overview.typical is not None:
        yield _typical(combination, outputs_of(combination, overview.typical[None]))
    elif combination.classes:
        yield f"Classes: {some_of([one_line(label) for label in combination.labels[0]])}"
    yield early_stopping(model)


def _how_it_combines(model: EnsembleData) -> str:
    combination, origin = model.combination, model.sample.origin
    if combination.pooling in _POOLINGS:
        return _POOLINGS[combination.pooling]
    if combination.divisor != 1 or origin.round is None or Trait.AVERAGES_TREES in origin.notes:
        return "It averages its trees"
    if origin.includes_base_score:
        return "It adds up its trees, and the first round holds the base score"
    scale = scale_name(combination.link) if combination.scale == 1 else "raw score"
    base = some_of(grouped(np.array(combination.base)))
    return f"It adds its trees to a base score of {base}" + f" ({scale})" * (
        scale not in ("", "raw score")
    )


def _typical(combination: Combination, outputs: Array) -> str:
    if not (combination.classes and combination.link.gives_probabilities):
        what = "score" if combination.classes else "prediction"
        return f"Typical {what}: {some_of(grouped(outputs[0]))}"
    first, *others = by_answer(combination, outputs)
    pairs = zip(map(class_name, combination.labels[0]), chances(first[0]))
    return (
        f"Typical prediction{' of output 0' * bool(others)}: {some_of(list(map(' '.join, pairs)))}"
    )


def _features(overview: Overview, theme: Theme, most: int) -> Grid:
    uses = overview.features
    shown, rest = (uses, []) if len(uses) <= most + 1 else (uses[:most], uses[most:])
    rows = [_feature_row(use, uses[0].share or 1, theme) for use in shown]
    if rest:
        [share] = percents(np.array([sum(use.share for use in rest)])).tolist()
        words = counted(len(rest), "other feature"), share, f"{sum(use.n_splits for use in rest):,}"
        name, total, n_splits = (Words(text, theme.muted) for text in words)
        rows.append(Row([name, total, Plot(), n_splits, Words(), Plot(), Words()]))
    columns = [
        GridColumn("Feature"),
        GridColumn("Share", flush_right=True),
        GridColumn(plot_width=9),
        GridColumn("Splits", flush_right=True, is_optional=True),
        GridColumn("From", flush_right=True),
        GridColumn("Thresholds", plot_width=14),
        GridColumn("To"),
    ]
    return Grid(columns, rows)


def _feature_row(use: FeatureUse, largest: float, theme: Theme) -> Row:
    low = high = ""
    if not len(use.thresholds):
        strip = Plot(words="by category")
    elif use.thresholds.min() == use.thresholds.max():
        strip = Plot(words=f"all at {short(use.thresholds[0], TYPED_DIGITS)}")
    else:
        low, high = told_apart(use.thresholds.min(), use.thresholds.max(), DIGITS)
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


def _trees(overview: Overview, theme: Theme, most: int) -> Grid:
    model, trees = overview.model, overview.trees[:most]
    combination, spreads = model.combination, np.array([tree.spread for tree in trees])

    def place(number: int) -> str:
        if not model.tree_outputs.any():
            return ""
        output = int(model.tree_outputs[number])
        by_class = len(combination.classes) == 1
        return (
            f", for {class_name(combination.labels[0][output]) if by_class else f'output {output}'}"
        )

    rows = [
        Row(
            [
                Words(f"index {tree.number}{place(tree.number)}"),
                Words(spread),
                Plot([Bar(0, tree.spread / spreads[0], theme.falls)]),
                Words(f"{tree.n_leaves:,}", theme.muted),
                Words(isolated(clean(tree.first_feature)), theme.muted),
            ]
        )
        for tree, spread in zip(trees, with_same_decimals(spreads, spreads[0]))
    ]
    columns = [
        GridColumn("Trees that matter most"),
        GridColumn("Spread", flush_right=True),
        GridColumn(plot_width=9),
        GridColumn("Leaves", flush_right=True, is_optional=True),
        GridColumn("First split"),
    ]
    return Grid(columns, rows)
