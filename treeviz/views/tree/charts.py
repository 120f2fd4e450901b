"""The small chart at each split: how the rows that reach it spread over its feature."""

import math

import numpy as np

from treeviz.analysis.rows import Rows
from treeviz.model.parts import NO_OP
from treeviz.model.tree import Tree
from treeviz.util.columns import Array
from treeviz.views.tree.diagram import Chart
from treeviz.wording.edges import category_name
from treeviz.wording.numbers import formatted

_BINS = 18
_DOTS = 160
_CATEGORIES = 5
_NO_DOTS = np.zeros((0, 2))
_LEAST_HEIGHT = 0.035  # one row among thousands still shows


class Charter:
    def __init__(self, tree: Tree, data: Rows, row: Rows | None) -> None:
        self.tree, self.data, self.row = tree, data, row
        target, n_rows = data.target, len(data.order)
        self.heights = None
        self.n_groups = len(target.classes) if target else 0
        # Rows without a class make a last group.
        self.groups = np.full(n_rows, self.n_groups)
        if target and target.classes:
            self.groups = np.nan_to_num(target.values, nan=self.n_groups).astype(np.intp)
        elif target and not np.isnan(target.values).all():
            low, high = np.nanmin(target.values), np.nanmax(target.values)
            self.heights = 0.95 - 0.9 * (target.values - low) / (high - low or 1)

    def chart(self, node: int, colors: list[str], ink: str) -> Chart | None:
        """`colors` has one for each class, and a last for rows that have none."""
        tree, rows = self.tree, self.data.at(node)
        feature, children = int(tree.feature[node]), tree.shape.children(node)
        on_path = self.row is not None and len(self.row.at(node)) > 0
        compared = [child for child in children if tree.branches.op[child] != NO_OP]
        values = self.data.numbers(feature)[rows] if compared else np.zeros(0)
        if not np.isfinite(values).any():
            if not len(rows) or not tree.features[feature].categories:
                return None
            own = self.row.codes(feature)[0] if self.row and on_path else None
            return self._categories(feature, rows, own, colors)
        rows, values = rows[np.isfinite(values)], values[np.isfinite(values)]
        cuts = np.array([cut for cut in set(tree.edge_cuts[compared].tolist()) if abs(cut) < 1e300])
        own = float(self.row.numbers(feature)[0]) if self.row and on_path else math.nan
        shown = np.concatenate([values, cuts, [own] if math.isfinite(own) else []])
        low, high = shown.min(), shown.max()
        # The margin holds the bins, which are shifted to meet at the threshold.
        step = (high - low or 1) / (_BINS - 2)
        start, span = low - step, step * _BINS
        x, marks = (values - start) / span, np.sort(cuts - start) / span
        if self.heights is None:
            bars, bar_colors = self._histogram(x, rows, marks, colors)
            dots = _NO_DOTS
        else:
            dots = np.column_stack([x, self.heights[rows]])[~np.isnan(self.heights[rows])]
            bars = _means(dots, marks)
            bar_colors = [ink] * len(bars)
            dots = dots[np.linspace(0, len(dots) - 1, min(len(dots), _DOTS)).astype(np.intp)]
        row_at = (own - start) / span if math.isfinite(own) else None
        ends = next(
            (
                texts
                for digits in (3, 4, 6)
                if len(set(texts := formatted(np.array([low, high]), digits))) == 2
            ),
            formatted(np.array([low, high])),
        )
        return Chart(
            bars, bar_colors, dots, [colors[-1]] * len(dots), tuple(marks), row_at, tuple(ends)
        )

    def _stacks(self, bins: Array, n_bins: int, rows: Array) -> tuple[Array, Array, Array, Array]:
        """For each filled part of each bar: its bin, its group, where it starts and its length."""
        width = self.n_groups + 1
        counts = np.bincount(bins * width + self.groups[rows], minlength=n_bins * width).reshape(
            n_bins, -1
        )
        lengths = np.where(counts, np.maximum(counts / counts.sum(axis=1).max(), _LEAST_HEIGHT), 0)
        lengths /= lengths.sum(axis=1).max()
        at, group = np.nonzero(counts)
        return at, group, (np.cumsum(lengths, axis=1) - lengths)[at, group], lengths[at, group]

    def _histogram(
        self, x: Array, rows: Array, marks: Array, colors: list[str]
    ) -> tuple[Array, list[str]]:
        anchor = marks[0] if len(marks) else 0
        before = math.floor(anchor * _BINS)
        bins = np.clip(np.ceil((x - anchor) * _BINS).astype(np.intp) - 1 + before, 0, _BINS - 1)
        at, group, start, length = self._stacks(bins, _BINS, rows)
        left = anchor + (at - before + 0.06) / _BINS
        bars = np.column_stack([left, 1 - start - length, np.full(len(at), 0.88 / _BINS), length])
        return bars, [colors[g] for g in group.tolist()]

    def _categories(self, feature: int, rows: Array, own: float | None, colors: list[str]) -> Chart:
        codes = np.nan_to_num(self.data.codes(feature)[rows], nan=-2).astype(np.intp)
        present, bins, counts = np.unique(codes, return_inverse=True, return_counts=True)
        mine = present == (-3 if own is None else -2 if math.isnan(own) else own)
        kept = np.arange(len(present))
        if len(kept) > _CATEGORIES:
            kept = np.sort(np.lexsort((-counts, ~mine))[: _CATEGORIES - 1])
        kept = kept[np.argsort(present[kept] < 0, kind="stable")]  # missing and unseen come last
        described = self.tree.features[feature]
        names = [
            category_name(described, code) if code >= 0 else ("missing", "unseen")[code]
            for code in present[kept].tolist()
        ] + ["others"] * (len(kept) < len(present))
        position = np.full(len(present), len(kept))
        position[kept] = np.arange(len(kept))
        at, group, start, length = self._stacks(position[bins], len(names), rows)
        bars = np.column_stack(
            [start, (at + 0.15) / len(names), length, np.full(len(at), 0.7 / len(names))]
        )
        names = [
            name if len(name) <= 16 else name[:15] + "…"
            for name in (n.replace("\n", " ") for n in names)
        ]
        row_at = float(position[mine][0]) if mine.any() else None
        return Chart(
            bars,
            [colors[g] for g in group.tolist()],
            _NO_DOTS,
            [],
            row_at=row_at,
            rows=tuple(names),
        )


def _means(dots: Array, marks: Array) -> Array:
    """A level line at the mean on each side of the thresholds."""
    bounds, side = np.concatenate([[0], marks, [1]]), np.searchsorted(marks, dots[:, 0])
    lines = [
        (bounds[i], dots[side == i, 1].mean() - 0.012, bounds[i + 1] - bounds[i], 0.024)
        for i in np.unique(side).tolist()
    ]
    return np.array(lines).reshape(-1, 4)
