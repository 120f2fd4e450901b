"""The small chart at each split: how the rows that reach it spread over its feature."""

import math
from typing import NamedTuple

import numpy as np

from treeviz.analysis.rows import RoutedRows
from treeviz.model.schema import Feature
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array
from treeviz.views.tree.styles import ChartInks
from treeviz.wording.categories import category_name
from treeviz.wording.dates import dates_near
from treeviz.wording.numbers import told_apart
from treeviz.wording.voice import UNICODE_VOICE

_BINS = 18
_DOTS = 160
_CATEGORIES = 5
_LONGEST_NAME = 16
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
    ends: tuple[str, ...] = ()
    row_at: float | None = None  # the highlighted row's x
    categories: tuple[str, ...] = ()
    row_category: int | None = None  # its position in `categories`


class _Stacks(NamedTuple):
    """One entry for each filled part of each bar."""

    bin: Array
    group: Array
    start: Array
    length: Array


class ChartMaker:
    def __init__(self, tree: TreeData, data: RoutedRows, row: RoutedRows | None) -> None:
        self.tree, self.data, self.row = tree, data, row
        target = data.target
        self.n_classes = len(target.classes) if target else 0
        # Rows without a class make a last group.
        self.groups = np.full(data.n_rows, self.n_classes)
        self.heights = None
        if target and target.classes:
            self.groups = np.nan_to_num(target.values, nan=self.n_classes).astype(np.intp)
        elif target and not np.isnan(target.values).all():
            low, high = np.nanmin(target.values), np.nanmax(target.values)
            self.heights = 0.95 - 0.9 * (target.values - low) / (high - low or 1)

    def chart(self, node: int, inks: ChartInks) -> Chart | None:
        tree, rows = self.tree, self.data.at(node)
        feature = int(tree.feature[node])
        row = self.row if self.row and len(self.row.at(node)) else None
        compared = [child for child in tree.shape.children(node) if tree.branches.compares[child]]
        values = self.data.numbers(feature)[rows] if compared else np.zeros(0)
        finite = np.isfinite(values)
        if finite.any():
            limits = (tree.branches.limits.get(child) for child in compared)
            marked = {
                *tree.edge_cuts[compared].tolist(),
                *(each.threshold for each in limits if each),
            }
            cuts = np.array([cut for cut in marked if abs(cut) < 1e300])
            own = float(row.numbers(feature)[0]) if row else math.nan
            unit = tree.features[feature].time_unit
            return self._numbers(rows[finite], values[finite], cuts, own, unit, inks)
        if len(rows) and tree.features[feature].categories:
            return self._categories(feature, rows, row, inks)
        return None

    def _numbers(
        self, rows: Array, values: Array, cuts: Array, own: float, time_unit: str, inks: ChartInks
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
        return Chart(
            bars, dots, inks.groups[-1], tuple(thresholds), _ends(low, high, time_unit), row_at
        )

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
        self, feature: int, rows: Array, row: RoutedRows | None, inks: ChartInks
    ) -> Chart:
        codes = np.nan_to_num(self.data.codes(feature)[rows], nan=_MISSING).astype(np.intp)
        present, bins, counts = np.unique(codes, return_inverse=True, return_counts=True)
        is_rows = np.isin(present, np.nan_to_num(row.codes(feature), nan=_MISSING) if row else [])
        kept = np.arange(len(present))
        if len(kept) > _CATEGORIES:
            kept = np.sort(np.lexsort((-counts, ~is_rows))[: _CATEGORIES - 1])
        kept = kept[np.argsort(present[kept] < 0, kind="stable")]  # missing and unseen come last
        names = [_bar_name(self.tree.features[feature], code) for code in present[kept].tolist()]
        names += ["others"] * (len(kept) < len(present))
        position = np.full(len(present), len(kept))
        position[kept] = np.arange(len(kept))
        stacks = self._stacks(position[bins], len(names), rows)
        bars = Bars(
            np.column_stack([stacks.start, (stacks.bin + 0.15) / len(names)]),
            np.column_stack([stacks.length, np.full(len(stacks.bin), 0.7 / len(names))]),
            [inks.groups[group] for group in stacks.group.tolist()],
        )
        own = int(position[is_rows][0]) if is_rows.any() else None
        return Chart(bars, categories=tuple(names), row_category=own)


def _bar_name(feature: Feature, code: int) -> str:
    if code in (_MISSING, _UNSEEN):
        return "missing" if code == _MISSING else "unseen"
    name = category_name(feature, code, UNICODE_VOICE).replace("\n", " ")
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def _ends(low: float, high: float, time_unit: str) -> tuple[str, ...]:
    if time_unit:
        return tuple(next(dates_near(end, time_unit))[0] for end in (low, high))
    return tuple(told_apart(low, high, 3))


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
