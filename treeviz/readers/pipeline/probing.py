"""A restated tree checked against the live steps, split by split.

Each restated feature depends on one raw column, so one table of probes tries all columns at once.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.schema import Feature, Inputs
from treeviz.model.tree import TreeData
from treeviz.readers.pipeline.restate import stranger_among
from treeviz.routing.binding import Binding
from treeviz.routing.running import next_nodes
from treeviz.tables.intake import as_table
from treeviz.tables.table import Table
from treeviz.util.columns import Array, objects

_NEAR = 1e-3  # a probe this far from a cut shows that the steps keep rising there
_WORDS = (str, type(None))


class Probe(NamedTuple):
    """Values for one raw column. Each is tried at the split beside it, or at every split."""

    source: int
    values: list[Any]
    splits: Array
    one_for_each_split: bool = False
    may_be_refused: bool = False  # the steps need not take it
    is_under_floor: bool = False

    def pairs(self) -> tuple[Array, Array]:
        """Splits, and the position of the value to try at each."""
        rows = np.arange(len(self.values))
        if self.one_for_each_split:
            return self.splits, rows
        return self.splits.repeat(len(rows)), np.arange(len(rows) * len(self.splits)) % len(rows)


class Verdicts(NamedTuple):
    """Splits, by their nodes."""

    wrong: set[int]
    wrong_under_floor: set[int]


class Prober:
    def __init__(
        self, transform: Callable[[Any], Any], inputs: Inputs, samples: Mapping[int, Any]
    ) -> None:
        self.transform, self.inputs = transform, inputs
        # A step that is not seen through may want a number, a date or a word.
        for filler in (1.0, np.datetime64("2020-01-01", "us"), "word"):
            self.base = [samples.get(column, filler) for column in range(len(inputs.names))]
            self.usual = self._encoded(self._table({}, 1, np.float64))
            if self.usual is not None:
                break

    @property
    def is_sparse(self) -> bool:
        return self.usual is not None and self.usual.is_sparse

    def check(self, encoded: TreeData, restated: TreeData, splits: Array) -> Verdicts:
        """`splits` are those that were restated. Both trees have the same shape."""
        verdicts = Verdicts(set(), set())
        if self.usual is None:
            verdicts.wrong.update(splits.tolist())
            return verdicts
        rounds: dict[tuple[Any, ...], list[Probe]] = {}
        splits = splits[np.argsort(restated.feature[splits], kind="stable")]
        for form, kind, probes in (
            (
                restated,
                np.float64,
                chain(_at_cuts(restated, splits, np.float64), _others(restated, splits)),
            ),
            (restated.for_float32, np.float32, _at_cuts(restated.for_float32, splits, np.float32)),
        ):
            taken: Counter[tuple[str, int]] = Counter()
            for name, probe in probes:
                taken[name, probe.source] += 1  # two features of one column take turns
                rounds.setdefault((form, kind, name, taken[name, probe.source]), []).append(probe)
        for (form, kind, *_), together in rounds.items():
            self._try(encoded, form, together, kind, verdicts)
        return verdicts

    def _try(
        self,
        encoded: TreeData,
        restated: TreeData,
        probes: list[Probe],
        kind: type,
        verdicts: Verdicts,
    ) -> None:
        n_rows = max(len(probe.values) for probe in probes)
        raw = self._table({probe.source: probe.values for probe in probes}, n_rows, kind)
        through_steps = self._encoded(raw)
        if through_steps is None and len(probes) > 1:
            for half in (probes[::2], probes[1::2]):
                self._try(encoded, restated, half, kind, verdicts)
            return
        if through_steps is None:
            verdicts.wrong.update(() if probes[0].may_be_refused else probes[0].splits.tolist())
            return
        live, own = Binding(encoded, through_steps), Binding(restated, as_table(raw))
        splits, rows = map(np.concatenate, zip(*(probe.pairs() for probe in probes)))
        differs = next_nodes(live, splits, rows) != next_nodes(own, splits, rows)
        found = verdicts.wrong_under_floor if probes[0].is_under_floor else verdicts.wrong
        found.update(splits[differs].tolist())

    def _table(self, varied: Mapping[int, list[Any]], n_rows: int, kind: type) -> Any:
        columns, rows = [], np.arange(n_rows)
        for position, usual in enumerate(self.base):
            values = varied.get(position, [usual])
            types = set(map(type, values))
            is_numbers = all(issubclass(each, float) for each in types)
            is_words = any(issubclass(each, _WORDS) for each in (*types, type(usual)))
            column = objects(values) if is_words else np.array(values, kind if is_numbers else None)
            columns.append(column.take(rows, mode="wrap"))
        if not self.inputs.named:
            return np.stack(columns).T
        import pandas  # optional; a Pipeline that has column names was fitted on a frame

        return pandas.DataFrame(
            {name: pandas.Series(c, dtype=c.dtype) for name, c in zip(self.inputs.names, columns)}
        )

    def _encoded(self, rows: Any) -> Table | None:
        try:
            return replace(as_table(self.transform(rows)), names=None)
        except Exception:  # the steps are the user's, and may raise anything
            return None


def _by_feature(tree: TreeData, splits: Array) -> Iterator[tuple[Feature, slice]]:
    """`splits` are in the order of their features."""
    positions, starts = np.unique(tree.feature[splits], return_index=True)
    for position, span in zip(positions.tolist(), pairwise([*starts.tolist(), len(splits)])):
        yield tree.features[position], slice(*span)


def _at_cuts(tree: TreeData, splits: Array, kind: type) -> Iterator[tuple[str, Probe]]:
    """For each threshold, the numbers right on either side of it, and two a little further."""
    splits = splits[tree.branches.compares[splits + 1]]
    floors = np.array([feature.floor for feature in tree.features], float)[tree.feature[splits]]
    cuts = tree.edge_cuts[splits + 1]
    cuts = np.where(np.abs(cuts) < 1e30, cuts, 1.0 + np.nan_to_num(floors))
    low: Array = cuts.astype(kind)
    low = np.where(low > cuts, np.nextafter(low, -np.inf), low)
    near = np.abs(low) * _NEAR
    values = np.column_stack([low, np.nextafter(low, np.inf), low - near, low + near])
    usable = ~(values <= floors[:, None].astype(kind))
    splits, tried = splits.repeat(usable.sum(axis=1)), values[usable].astype(kind).tolist()
    for feature, own in _by_feature(tree, splits):
        yield "cuts", Probe(feature.column, tried[own], splits[own], True, kind is np.float32)


def _others(tree: TreeData, splits: Array) -> Iterator[tuple[str, Probe]]:
    for feature, own in _by_feature(tree, splits):
        yield from _odd_values(feature, splits[own], tree.branches.compares[splits[own.start] + 1])


def _odd_values(feature: Feature, splits: Array, compares: bool) -> Iterator[tuple[str, Probe]]:
    """The values that a feature lists, and those that are missing, unseen or under its floor."""
    source = feature.column
    if listed := [*feature.categories, *feature.missing_values]:
        yield "listed", Probe(source, listed, splits)
    if compares and listed:  # a step that is flat there treats their neighbours as it does them
        around = [value + side * max(abs(value), 1) * 0.3 for value in listed for side in (-1, 1)]
        inside = [value for value in around if feature.floor is None or value > feature.floor]
        yield "around", Probe(source, inside, splits, may_be_refused=True)
    odd: dict[str, Any] = {} if feature.filled_by else {"missing": math.nan}
    if not compares:
        odd |= {"unseen": stranger_among(feature.categories)}
        odd |= {"none": None} if any(isinstance(v, str) for v in feature.categories) else {}
    for name, value in odd.items():
        yield name, Probe(source, [value], splits, may_be_refused=True)
    if feature.floor is not None and feature.under_floor_is_missing:
        under = feature.floor - max(abs(feature.floor), 1) * 0.7
        yield "floor", Probe(source, [under], splits, may_be_refused=True, is_under_floor=True)
