"""The figures that a node gives under its heading."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import partial
from typing import NamedTuple

import numpy as np

from treeviz.analysis.figures import Figures
from treeviz.analysis.folding import FoldedTree, NodeKind, node_scores
from treeviz.util.columns import Array, Coded, side_by_side
from treeviz.util.errors import OptionError
from treeviz.util.text import clean
from treeviz.wording.counts import Phrases, named_amounts
from treeviz.wording.numbers import formatted, percents, rate_percents, short
from treeviz.wording.outcomes import amount_texts, class_name
from treeviz.wording.voice import Voice


class Detail(StrEnum):
    COUNT = "count"
    SHARE = "share"
    RATE = "rate"
    IMPURITY = "impurity"
    GINI = "gini"
    ENTROPY = "entropy"
    ID = "id"
    BAR = "bar"
    CHART = "chart"
    NOTES = "notes"


class Details(NamedTuple):
    """Each is a Detail, or the name of one of the tree's own side notes."""

    at_splits: frozenset[str]
    at_ends: frozenset[str]  # leaves, and nodes that stand for hidden ones

    def without_rate_at_ends(self) -> "Details":
        return self._replace(at_ends=self.at_ends - {Detail.RATE})


class DetailWords(NamedTuple):
    """Each node's details, in two forms."""

    in_box: list[Coded[str]]  # a column for each phrase; a share stands in brackets after its count
    running: Coded[str]  # for a line of text

    def phrases(self) -> Coded[Phrases]:
        found: Coded[Phrases] = Coded.filled((), len(self.running))
        for column in self.in_box:
            found = found.pair(column).map(lambda both: both[0] + (both[1],) * bool(both[1]))
        return found

    def without(self, rows: list[int]) -> "DetailWords":
        """With nothing in the boxes of these rows."""
        blank = Coded.filled("", len(rows))
        return self._replace(in_box=[column.put(rows, blank) for column in self.in_box])


class _Sizes(NamedTuple):
    in_box: Coded[str]
    running: Coded[str]


class DetailWording:
    def __init__(self, figures: Figures, folded: FoldedTree, shown: Array, voice: Voice) -> None:
        """`shown` is the class or the number that each node shows as its prediction, or NaN."""
        self.figures, self.folded, self.shown, self.voice = figures, folded, shown, voice
        self.nodes, self.is_split = folded.nodes, folded.kind == NodeKind.SPLIT
        self.is_end = ~self.is_split & (folded.kind != NodeKind.REST)

    def words(self, details: Details) -> DetailWords:
        is_end = self.is_end

        def asked(detail: str) -> Array:
            wanted: Array = self.is_split & (detail in details.at_splits)
            return wanted | is_end if detail in details.at_ends else wanted

        before = [self._rates(asked(Detail.RATE)), self._means(asked(Detail.RATE))]
        # Of two classes, the rate says how right a leaf is too.
        is_binary = self.figures.event is not None and len(self.figures.facts.class_labels) == 2
        after = [None if is_binary else self._scores(asked(Detail.RATE) & is_end)]
        notes = self.figures.outcomes.notes
        for detail in (Detail.IMPURITY, Detail.GINI, Detail.ENTROPY):
            if detail not in notes:
                after.append(self._impurities(asked(detail), detail))
        after += [self._notes(asked(name) | asked(Detail.NOTES), name) for name in notes]
        is_one_node = self.is_split | (self.folded.kind == NodeKind.LEAF)
        at = np.flatnonzero(asked(Detail.ID) & is_one_node)
        after.append(
            self._column(at, Coded.of(f"#{id}" for id in self.figures.tree.ids[self.nodes[at]]))
        )

        sizes = self._sizes(asked(Detail.COUNT), asked(Detail.SHARE))
        in_box = list(filter(None, [*before, sizes.in_box, *after]))
        return DetailWords(in_box, _running([*before, sizes.running, *after]))

    def rates_at_ends(self) -> tuple[Array, Coded[str]]:
        """The positions of those that have a rate, and its words."""
        rates = self._rates(self.is_end) or Coded.filled("", len(self.nodes))
        at = np.flatnonzero(rates.map(bool).array(bool))
        return at, rates.take(at)

    def counts(self) -> Coded[str]:
        """Each node's count, and with data how right it is, as the start of a tooltip."""
        everyone = self.folded.kind != NodeKind.REST
        counts = self._sizes(everyone, np.zeros_like(everyone)).running
        return _running([counts, self._scores(everyone) if self.figures.data else None])

    def summaries(self) -> Coded[str]:
        """Those counts, after the mean at a split."""
        return _running([self._means(self.is_split), self.counts()])

    def _column(self, at: Array, texts: Coded[str]) -> Coded[str] | None:
        return Coded.filled("", len(self.nodes)).put(at, texts) if len(at) else None

    def _where_known(
        self, wanted: Array, figure: Callable[[Array], Array | None]
    ) -> tuple[Array, Array]:
        values = figure(self.nodes[wanted]) if wanted.any() else None
        if values is None:
            return np.zeros(0, np.intp), np.zeros(0)
        return np.flatnonzero(wanted)[~np.isnan(values)], values[~np.isnan(values)]

    def _rates(self, wanted: Array) -> Coded[str] | None:
        figures, voice = self.figures, self.voice
        at, rates = self._where_known(wanted, figures.rates)
        if figures.event is None:
            return None
        name = class_name(figures.facts.class_labels[figures.event], voice)
        name = voice.say("{} by weight", name) if figures.is_weighted else name
        return self._column(
            at, rate_percents(rates).map(lambda rate: voice.say("{0} {1}", rate, name))
        )

    def _means(self, wanted: Array) -> Coded[str] | None:
        at, means = self._where_known(wanted & self.is_split, self.figures.means)
        if not len(at):
            return None
        distinct, codes = np.unique(means, return_inverse=True)
        word = self.voice.say("median") if self.figures.has_medians else self.voice.say("mean")
        return self._column(
            at, Coded(codes, [f"{word} {text}" for text in amount_texts(distinct, self.voice)])
        )

    def _scores(self, wanted: Array) -> Coded[str] | None:
        """How right the predictions are."""
        figures, say = self.figures, self.voice.say
        if figures.data:
            scores = node_scores(figures.data, self.folded, self.shown)
            at = np.flatnonzero(wanted & ~np.isnan(scores))
            if figures.data.target and figures.data.target.classes:
                return self._column(
                    at, percents(scores[at]).map(lambda share: say("{} right", share))
                )
            errors = amount_texts(np.round(scores[at], 12), self.voice, 3)
            return self._column(at, Coded.of(say("MAE {}", error) for error in errors))
        at = np.flatnonzero(wanted & ~np.isnan(self.shown))
        if not figures.outcomes.is_class:
            return None
        right = figures.outcomes.share_right(self.nodes[at], self.shown[at].astype(np.intp))
        if right is None:
            return None
        texts = percents(right[is_mixed := right < 1 - 1e-12]).map(
            lambda share: say("{} right", share)
        )
        return self._column(
            at[is_mixed],
            texts.map(lambda text: say("{} by weight", text)) if figures.is_weighted else texts,
        )

    def _impurities(self, wanted: Array, detail: Detail) -> Coded[str] | None:
        if not wanted.any():
            return None
        criterion = self.figures.criterion if detail is Detail.IMPURITY else str(detail)
        if self.figures.impurity(self.nodes[:1], criterion) is None:
            raise OptionError(
                f"this tree has no {detail} to show; that needs its rows, as data and target"
            )
        at, values = self._where_known(wanted, partial(self.figures.impurity, criterion=criterion))
        name = self.voice.respelled(criterion)
        texts = formatted(values.round(12), self.voice.precision or 3)
        return self._column(at, Coded.of(f"{name}={text}" for text in texts))

    def _notes(self, wanted: Array, name: str) -> Coded[str] | None:
        def text(value: float | str | None) -> str:
            if isinstance(value, float):
                value = short(value, self.voice.precision or 3)
            return "" if value is None else clean(f"{name}={value}")

        values = self.figures.outcomes.notes[name][self.nodes[wanted]]
        return self._column(np.flatnonzero(wanted), Coded.of(values).map(text))

    def _sizes(self, with_count: Array, with_share: Array) -> _Sizes:
        figures, blank = self.figures, Coded.filled("", len(self.nodes))
        sizes = _Sizes(blank, blank)
        counts, totals = figures.counts(self.nodes), figures.counts(np.zeros(1, np.intp))
        if counts is None or totals is None:
            return sizes
        # The root's share says nothing.
        with_share = (
            with_share & (self.nodes > 0) & (totals[0] > 0) & figures.support_kind.has_shares
        )
        for has_count, has_share in ((True, True), (True, False), (False, True)):
            at = np.flatnonzero(
                (with_count == has_count) & (with_share == has_share) & ~np.isnan(counts)
            )
            if not len(at):
                continue
            amounts, codes = np.unique(counts[at], return_inverse=True)
            in_box = running = named_amounts(figures.support_kind, amounts, self.voice)
            if has_share:
                shares = rate_percents(amounts / totals[0])
                of_rows = shares.map(partial(self.voice.say, "{} of rows")).tolist()
                if has_count:
                    in_box = list(map("{} ({})".format, running, shares.tolist()))
                    running = list(map("{}, {}".format, running, of_rows))
                else:
                    in_box = running = of_rows
            sizes = _Sizes(
                sizes.in_box.put(at, Coded(codes, in_box)),
                sizes.running.put(at, Coded(codes, running)),
            )
        return sizes


def _running(columns: Iterable[Coded[str] | None]) -> Coded[str]:
    return side_by_side(filter(None, columns), ", ")
