"""The small chart at each split: how the rows that reach it spread over its feature."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from treeviz.analysis.figures import Figures
from treeviz.analysis.rows import RoutedRows
from treeviz.model.schema import Feature
from treeviz.scene.rulers import Ruler
from treeviz.util.columns import Array
from treeviz.views.tree.styles import ChartInks
from treeviz.wording.categories import absence, category_name
from treeviz.wording.dates import dates_near
from treeviz.wording.numbers import exact, told_apart
from treeviz.wording.thresholds import feature_format
from treeviz.wording.voice import Voice

_BINS = 18
_DOTS = 160
_CATEGORIES = 5
_LONGEST_NAME, _KEPT_START = 16, 5
_NO_DOTS = np.zeros((0, 2))
_LEAST_HEIGHT = 0.035  # one row among thousands still shows
_MISSING, _UNSEEN = -2, -1  # stand among a feature's category codes


class Bars(NamedTuple):
    corners: Array  # the x and y of each top left
    sizes: Array
    colors: list[str]


class Chart(NamedTuple):
    """Marks in a unit square, y downwards. Its x axis has `ends`, or its bars have `categories`."""

    bars: Bars
    dots: Array = _NO_DOTS  # x and y
    dot_color: str = ""
    thresholds: tuple[float, ...] = ()
    threshold_texts: tuple[str, ...] = ()
    ends: tuple[str, ...] = ()
    row_at: float | None = None  # the highlighted row's x
    categories: tuple[str, ...] = ()
    row_category: int | None = None  # its position in `categories`

    def spelled(self, ruler: Ruler) -> "Chart":
        texts, ends, names = (
            tuple(ruler.spell(own)) for own in (self.threshold_texts, self.ends, self.categories)
        )
        return self._replace(threshold_texts=texts, ends=ends, categories=names)


class _Stacks(NamedTuple):
    """One entry for each filled part of each bar."""

    bin: Array
    group: Array
    start: Array
    length: Array


class ChartMaker:
    def __init__(self, figures: Figures, data: RoutedRows, voice: Voice) -> None:
        self.tree, self.data, self.row, self.voice = figures.tree, data, figures.facts.row, voice
        target = data.target if figures.tallies_classes else None
        self.n_classes = len(target.classes) if target else 0
        # Rows without a class make a last group.
        self.groups = np.full(data.n_rows, self.n_classes)
        self.heights = None
        if target and target.classes:
            self.groups = np.nan_to_num(target.values, nan=self.n_classes).astype(np.intp)
        elif target and not np.isnan(target.values).all():
            low, high = np.nanmin(target.values), np.nanmax(target.values)
            self.heights = 0.95 - 0.9 * (target.values - low) / (high - low or 1)

    def chart(
        self, node: int, inks: ChartInks, numbers: Mapping[int, str], answers: Mapping[int, str]
    ) -> Chart | None:
        """By edge, these have its threshold's text, and its word if it takes just yes or no."""
        tree, rows = self.tree, self.data.at(node)
        feature = int(tree.feature[node])
        row = self.row if self.row and len(self.row.at(node)) else None
        compared = [child for child in tree.shape.children(node) if tree.branches.compares[child]]
        values = self.data.numbers(feature)[rows] if compared else np.zeros(0)
        finite = np.isfinite(values)
        if len(rows) and node + 1 in answers:
            words = {
                0: self.voice.say("no"),
                1: self.voice.say("yes"),
                _MISSING: absence(self.voice),
            }
            return self._categories(
                values, rows, row.numbers(feature) if row else None, words.__getitem__, inks
            )
        if finite.any():
            limits = (tree.branches.limits.get(child) for child in compared)
            marked = {each.threshold: exact(each.threshold) for each in limits if each}
            marked |= {tree.edge_cuts[child]: numbers.get(child, "") for child in compared}
            cuts = sorted(cut for cut in marked if abs(cut) < 1e300)
            own = float(row.numbers(feature)[0]) if row else math.nan
            chart = self._numbers(rows[finite], values[finite], np.array(cuts), own, feature, inks)
            return chart._replace(threshold_texts=tuple(map(marked.__getitem__, cuts)))
        if len(rows) and tree.features[feature].categories:
            name = partial(_bar_name, tree.features[feature], self.voice)
            codes = self.data.codes(feature)[rows]
            return self._categories(codes, rows, row.codes(feature) if row else None, name, inks)
        return None

    def _numbers(
        self, rows: Array, values: Array, cuts: Array, own: float, feature: int, inks: ChartInks
    ) -> Chart:
        """A histogram, or with a numeric target a scatter plot."""
        shown = np.concatenate([values, cuts, [own] if math.isfinite(own) else []])
        low, high = shown.min(), shown.max()
        # The margin holds the bins, which are shifted to meet at the threshold.
        step = (high - low or 1) / (_BINS - 2)
        start, span = low - step, step * _BINS
        x, thresholds = (values - start) / span, np.sort(cuts - start) / span
        if self.heights is None:
            bars, dots = self._histogram(x, rows, thresholds, inks), _NO_DOTS
        else:
            dots = np.column_stack([x, self.heights[rows]])[~np.isnan(self.heights[rows])]
            bars = _means(dots, thresholds, inks.line)
            dots = dots[np.linspace(0, len(dots) - 1, min(len(dots), _DOTS)).astype(np.intp)]
        row_at = (own - start) / span if math.isfinite(own) else None
        ends = self._ends(low, high, feature)
        return Chart(bars, dots, inks.groups[-1], tuple(thresholds), ends=ends, row_at=row_at)

    def _ends(self, low: float, high: float, position: int) -> tuple[str, ...]:
        if unit := self.tree.features[position].time_unit:
            return tuple(next(dates_near(end, unit))[0] for end in (low, high))
        format = feature_format(self.tree, position, self.voice)
        return (format(low), format(high)) if format else tuple(told_apart(low, high, 3))

    def _stacks(self, bins: Array, n_bins: int, rows: Array) -> _Stacks:
        shape = n_bins, self.n_classes + 1
        cells = np.ravel_multi_index((bins, self.groups[rows]), shape)
        counts = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)
        lengths = np.where(counts, np.maximum(counts / counts.sum(axis=1).max(), _LEAST_HEIGHT), 0)
        lengths /= lengths.sum(axis=1).max()
        at, group = np.nonzero(counts)
        starts = np.cumsum(lengths, axis=1) - lengths
        return _Stacks(at, group, starts[at, group], lengths[at, group])

    def _histogram(self, x: Array, rows: Array, thresholds: Array, inks: ChartInks) -> Bars:
        anchor = thresholds[0] if len(thresholds) else 0
        before = math.floor(anchor * _BINS)
        bins = np.clip(np.ceil((x - anchor) * _BINS).astype(np.intp) - 1 + before, 0, _BINS - 1)
        stacks = self._stacks(bins, _BINS, rows)
        left = anchor + (stacks.bin - before + 0.06) / _BINS
        return Bars(
            np.column_stack([left, 1 - stacks.start - stacks.length]),
            np.column_stack([np.full(len(left), 0.88 / _BINS), stacks.length]),
            [inks.groups[group] for group in stacks.group.tolist()],
        )

    def _categories(
        self,
        codes: Array,
        rows: Array,
        own: Array | None,
        name: Callable[[int], str],
        inks: ChartInks,
    ) -> Chart:
        codes = np.nan_to_num(codes, nan=_MISSING).astype(np.intp)
        present, bins, counts = np.unique(codes, return_inverse=True, return_counts=True)
        is_rows = np.isin(present, [] if own is None else np.nan_to_num(own, nan=_MISSING))
        kept = np.arange(len(present))
        if len(kept) > _CATEGORIES:
            kept = np.sort(np.lexsort((-counts, ~is_rows))[: _CATEGORIES - 1])
        kept = kept[np.argsort(present[kept] < 0, kind="stable")]  # missing and unseen come last
        names = _shortened(list(map(name, present[kept].tolist())))
        names += [self.voice.say("others")] * (len(kept) < len(present))
        position = np.full(len(present), len(kept))
        position[kept] = np.arange(len(kept))
        stacks = self._stacks(position[bins], len(names), rows)
        bars = Bars(
            np.column_stack([stacks.start, (stacks.bin + 0.15) / len(names)]),
            np.column_stack([stacks.length, np.full(len(stacks.bin), 0.7 / len(names))]),
            [inks.groups[group] for group in stacks.group.tolist()],
        )
        at_row = int(position[is_rows][0]) if is_rows.any() else None
        return Chart(bars, categories=tuple(names), row_category=at_row)


def _bar_name(feature: Feature, voice: Voice, code: int) -> str:
    if code in (_MISSING, _UNSEEN):
        return absence(voice) if code == _MISSING else voice.say("unseen")
    return category_name(feature, code, voice).replace("\n", " ")


def _shortened(names: list[str]) -> list[str]:
    """Names that start alike lose some of that start, and keep the part that tells them apart."""

    def clipped(text: str, length: int) -> str:
        return text if len(text) <= length else text[: length - 1] + "…"

    texts = [clipped(name, _LONGEST_NAME) for name in names]
    for text in {text for text in texts if texts.count(text) > 1 and text.endswith("…")}:
        alike = [at for at, own in enumerate(texts) if own == text]
        letters = zip(*(names[at] for at in alike))
        shared = "".join(own[0] for own in takewhile(lambda own: len(set(own)) == 1, letters))
        last_word = shared.rfind(" ", max(len(shared) - _KEPT_START, _KEPT_START)) + 1
        rests = [names[at][last_word or len(shared) :] for at in alike]
        ends = _shortened(rests) if len(set(rests)) > 1 else rests
        for at, end in zip(alike, ends):
            texts[at] = f"{shared[:_KEPT_START].rstrip()}…{end}"
    return texts


def _means(dots: Array, thresholds: Array, color: str) -> Bars:
    """A level line at the mean on each side of the thresholds."""
    bounds, side = np.concatenate([[0], thresholds, [1]]), np.searchsorted(thresholds, dots[:, 0])
    sides, thickness = np.unique(side), 0.024
    levels = np.array([dots[side == each, 1].mean() for each in sides.tolist()])
    return Bars(
        np.column_stack([bounds[sides], levels - thickness / 2]),
        np.column_stack([np.diff(bounds)[sides], np.full(len(sides), thickness)]),
        [color] * len(sides),
    )
