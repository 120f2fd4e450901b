"""The words for the exact cuts that intervals hold."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from treeviz.analysis.edges import Gaps
from treeviz.model.branches import ties_go_high
from treeviz.model.cuts import boundaries
from treeviz.model.decimals import short_limits
from treeviz.model.predicates import Interval
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded, objects
from treeviz.wording.numbers import exact
from treeviz.wording.thresholds import feature_format, separates, shown_thresholds
from treeviz.wording.voice import Voice


class CutWords(NamedTuple):
    text: str
    ties_go_high: bool | None = None  # None if the number is written with the cut's own operator


def cut_words(tree: TreeData, edges: Array, text: Coded[str], comparison: Array) -> Array:
    """A CutWords for each edge, whose number is to be read with the comparison beside it."""
    changes = ties_go_high(comparison) != ties_go_high(tree.branches.comparison[edges])
    sides = np.where(changes, ties_go_high(comparison), objects([None]))
    return objects(list(map(CutWords, text.tolist(), sides)))


def _exact_words(tree: TreeData, edges: Array, gaps: Gaps | None) -> Array:
    """The shortest decimal, with the operator that sends that very value the right way."""
    comparison, threshold = short_limits(tree, edges)
    words = cut_words(tree, edges, Coded.distinct(threshold).map(exact), comparison)
    if gaps is not None:
        is_date = np.array([bool(f.time_unit) for f in tree.features])[tree.edge_feature[edges]]
        at = np.flatnonzero(~separates(comparison, threshold, gaps) | is_date)
        if len(at):
            shown = shown_thresholds(tree, edges[at], gaps.take(at))
            words[at] = cut_words(tree, edges[at], shown.text, shown.comparison)
    return words


class CutWording:
    """Knows the words for the cuts of some edges; any other cut is written in full."""

    def __init__(self, tree: TreeData, edges: Array, words: Iterable[CutWords]) -> None:
        comparison, threshold = tree.branches.comparison[edges], tree.branches.threshold[edges]
        cuts = boundaries(comparison, threshold, tree.inputs.precision).tolist()
        keys = zip(tree.edge_feature[edges].tolist(), cuts, ties_go_high(comparison).tolist())
        self._known = dict(zip(keys, words))

    @staticmethod
    def of(
        tree: TreeData, edges: Array, gaps: Gaps | None, voice: Voice, exact: bool
    ) -> "CutWording":
        """Unless `exact`, or if its feature has a format, a cut is as short as on its edge."""
        words = _exact_words(tree, edges, gaps) if exact else np.empty(len(edges), object)
        rounded = [at for at in tree.tested if not exact or feature_format(tree, at, voice)]
        if len(at := np.flatnonzero(np.isin(tree.edge_feature[edges], rounded))):
            shown = shown_thresholds(tree, edges[at], gaps and gaps.take(at), voice)
            words[at] = cut_words(tree, edges[at], shown.text, shown.comparison)
        return CutWording(tree, edges, words)

    def floor(self, feature: int, interval: Interval) -> tuple[str, bool]:
        """The low end's text, and whether that number is included."""
        return self._words(feature, interval.low, interval.low_included)

    def ceiling(self, feature: int, interval: Interval) -> tuple[str, bool]:
        text, goes_high = self._words(feature, interval.high, not interval.high_included)
        return text, not goes_high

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

    def _words(self, feature: int, cut: float, goes_high: bool) -> tuple[str, bool]:
        text, ties = self._known.get((feature, cut, goes_high)) or CutWords(exact(cut))
        return text, goes_high if ties is None else ties
