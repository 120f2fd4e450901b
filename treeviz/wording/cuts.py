"""The words for the exact cuts that intervals hold."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from treeviz.analysis.edges import Gaps
from treeviz.model.branches import ties_go_high
from treeviz.model.cuts import boundaries
from treeviz.model.decimals import short_limits
from treeviz.model.predicates import Interval
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded
from treeviz.wording.numbers import exact
from treeviz.wording.thresholds import ShownThresholds, feature_format, separates, shown_thresholds
from treeviz.wording.voice import Voice


class CutWords(NamedTuple):
    """For each of some edges, its cut as a number, and the comparison to read it with."""

    text: Array
    comparison: Array

    def put(self, at: Array, shown: ShownThresholds) -> None:
        self.text[at], self.comparison[at] = shown.text.array(), shown.comparison


def _exact_words(tree: TreeData, edges: Array, gaps: Gaps | None) -> CutWords:
    """The shortest decimal, with the operator that sends that very value the right way."""
    comparison, threshold = short_limits(tree, edges)
    words = CutWords(Coded.distinct(threshold).map(exact).array(), comparison)
    if gaps is not None:
        is_date = np.array([bool(f.time_unit) for f in tree.features])[tree.edge_feature[edges]]
        at = np.flatnonzero(~separates(comparison, threshold, gaps) | is_date)
        if len(at):
            words.put(at, shown_thresholds(tree, edges[at], gaps.take(at)))
    return words


class CutWording:
    """Knows the words for the cuts of some edges; any other cut is written in full."""

    def __init__(self, tree: TreeData, edges: Array, words: CutWords) -> None:
        comparison, threshold = tree.branches.comparison[edges], tree.branches.threshold[edges]
        cuts = boundaries(comparison, threshold, tree.inputs.precision).tolist()
        keys = zip(tree.edge_feature[edges].tolist(), cuts, ties_go_high(comparison).tolist())
        shown = zip(words.text.tolist(), ties_go_high(words.comparison).tolist())
        self._known: dict[tuple[int, float, bool], tuple[str, bool]] = dict(zip(keys, shown))

    @staticmethod
    def of(
        tree: TreeData, edges: Array, gaps: Gaps | None, voice: Voice, exact: bool
    ) -> "CutWording":
        """Unless `exact`, or if its feature has a format, a cut is as short as on its edge."""
        blank = CutWords(np.empty(len(edges), object), tree.branches.comparison[edges])
        words = _exact_words(tree, edges, gaps) if exact else blank
        rounded = [at for at in tree.tested if not exact or feature_format(tree, at, voice)]
        if len(at := np.flatnonzero(np.isin(tree.edge_feature[edges], rounded))):
            words.put(at, shown_thresholds(tree, edges[at], gaps and gaps.take(at), voice))
        return CutWording(tree, edges, words)

    def floor(self, feature: int, interval: Interval) -> tuple[str, bool]:
        """The low end's text, and whether that number is included."""
        low, included = interval.low, interval.low_included
        return self._known.get((feature, low, included)) or (exact(low), included)

    def ceiling(self, feature: int, interval: Interval) -> tuple[str, bool]:
        high, is_above = interval.high, not interval.high_included
        text, is_above = self._known.get((feature, high, is_above)) or (exact(high), is_above)
        return text, not is_above

    def limits(
        self,
        feature: int,
        interval: Interval,
        over: Callable[[bool], str],
        under: Callable[[bool], str],
    ) -> Iterator[str]:
        """Each end that it has, after the word for whether that number is included."""
        if interval.low > -math.inf:
            text, included = self.floor(feature, interval)
            yield f"{over(included)} {text}"
        if interval.high < math.inf:
            text, included = self.ceiling(feature, interval)
            yield f"{under(included)} {text}"
