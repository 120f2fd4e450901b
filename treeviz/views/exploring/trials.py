"""A form for one row, and how each of its answers enters the routing table."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.cuts import read_as
from treeviz.model.schema import Feature
from treeviz.model.tree import TreeData
from treeviz.routing.binding import Binding
from treeviz.routing.categories import matcher_for
from treeviz.routing.compiler import program_for
from treeviz.routing.program import Program, Reading, Verdict
from treeviz.tables.table import Table
from treeviz.util.cells import to_number
from treeviz.util.columns import Array
from treeviz.util.dates import UNITS
from treeviz.util.errors import TreevizError
from treeviz.util.text import one_line
from treeviz.wording.categories import value_name
from treeviz.wording.dates import date_text
from treeviz.wording.numbers import exact
from treeviz.wording.voice import Voice

_UNSEEN = -1


class Answer(NamedTuple):
    """What a field holds."""

    text: str = ""
    is_missing: bool = False
    is_other: bool = False  # a category that the tree does not list


class Field(NamedTuple):
    column: str
    name: str
    choices: list[str]
    numbers: list[float | None]  # that each choice is, so that a typed number finds it
    suggested: list[str]  # the words that a field of numbers takes too
    takes_numbers: bool
    takes_other: bool
    ticks_a_millisecond: float  # 0 unless it holds dates
    start: Answer | None


class Uncompared(NamedTuple):
    """A range of numbers that count as missing or invalid."""

    least: float
    most: float
    verdict: Verdict


class FieldReading(NamedTuple):
    """One of the Program's readings. Its values are NaN if missing, and None if invalid."""

    field: int
    as_category: bool
    of_choices: list[float | None]
    of_other: float | None
    of_missing: float
    uncompared: list[Uncompared]
    refusal: str


class Trial(NamedTuple):
    fields: list[Field]
    readings: list[FieldReading]
    program: Program
    doubt: list[Array]  # each state's least and most cut, if thresholds are rounded
    has_answer: Array


def trial_of(tree: TreeData, row: Table | None, voice: Voice, order: Sequence[str] = ()) -> Trial:
    """`order` names the columns that come first."""
    program, ranks = program_for(tree), {name: rank for rank, name in enumerate(order)}
    by_column: dict[str, list[Reading]] = {}
    for reading in program.readings:
        by_column.setdefault(tree.features[reading.feature].name, []).append(reading)
    maker, fields, readings = _FieldMaker(tree, row, voice), list[Field](), {}
    for column in sorted(by_column, key=lambda name: ranks.get(name, len(ranks))):
        values = maker.values(by_column[column])
        for reading in by_column[column]:
            readings[reading] = _field_reading(tree, reading, len(fields), list(values))
        fields.append(maker.field(by_column[column], values))
    doubt = [program_for(form).cut for form in tree.at_ends_of_doubt]
    return Trial(
        fields, [readings[each] for each in program.readings], program, doubt, tree.has_answer
    )


class _FieldMaker:
    def __init__(self, tree: TreeData, row: Table | None, voice: Voice) -> None:
        self.tree, self.voice, branches = tree, voice, tree.branches
        self.open_ended = set(tree.edge_feature[branches.takes_other].tolist())
        keyed = np.flatnonzero(branches.compares & (branches.member_counts > 0))
        self.keys = {
            (tree.edge_feature[edge], branches.members[edge][0]) for edge in keyed.tolist()
        }
        try:
            self.row = None if row is None else Binding(tree, row)
        except TreevizError:  # one tree may take a row that the whole model does not
            self.row = None

    def values(self, readings: Sequence[Reading]) -> dict[Any, str]:
        """All that the column's features list, each with its name."""
        features = dict.fromkeys(reading.feature for reading in readings)
        return {
            value: one_line(value_name(feature, value, self.voice))
            for feature in map(self.tree.features.__getitem__, features)
            for value in (*feature.values, *feature.levels)
            if value is not None and value == value
        }

    def field(self, readings: Sequence[Reading], values: dict[Any, str]) -> Field:
        tree, numeric = self.tree, [each for each in readings if not each.as_category]
        position = (numeric or readings)[0].feature
        feature = tree.features[position]
        keys = {v for code, v in enumerate(feature.values) if (position, code) in self.keys}
        numbers = [None if n is None or not math.isfinite(n) else n for n in map(to_number, values)]
        return Field(
            feature.name,
            one_line(tree.shown_names[position]),
            list(values.values()),
            numbers,
            [name for (v, name), n in zip(values.items(), numbers) if n is None and v not in keys],
            bool(numeric),
            any(each.feature in self.open_ended for each in readings) and not feature.closed,
            UNITS[feature.time_unit] / 1000 if feature.time_unit else 0,
            self._start(self.row, feature, bool(numeric), values) if self.row else None,
        )

    def _start(
        self, row: Binding, feature: Feature, is_number: bool, values: dict[Any, str]
    ) -> Answer | None:
        if _refusal(feature) or row.source(feature)[1] is None:
            return None
        cell = row.cell(0, feature)
        if not is_number:
            code = row.codes(feature).values[0]
            if code >= 0 and feature.values[int(code)] in values:
                return Answer(values[feature.values[int(code)]])
            return Answer(is_missing=not code < 0, is_other=bool(code < 0))
        if isinstance(cell, str) and to_number(cell) is None and cell.strip() in values:
            return Answer(values[cell.strip()])
        number = float(row.numbers(feature).values[0])
        if math.isnan(number) and not row.omits_zeros(feature):
            number = float(np.array(to_number(cell), float))  # it may only count as missing
        if math.isnan(number):
            return Answer(is_missing=True)
        if feature.time_unit:
            return Answer(date_text(number, feature.time_unit))
        printed = float(str(np.float32(number))) if row.is_float32(feature) else number
        cuts = self.tree.edge_cuts[self.tree.branches.compares]
        return Answer(exact(number if ((cuts < printed) != (cuts < number)).any() else printed))


def _refusal(feature: Feature) -> str:
    if feature.made_by or feature.statistic:
        return f"only {feature.made_by or 'CatBoost'} itself can work it out, in Python"
    return feature.refusal


def _field_reading(tree: TreeData, reading: Reading, field: int, values: list[Any]) -> FieldReading:
    feature = tree.features[reading.feature]
    if not reading.as_category:
        levels = matcher_for(feature.levels)
        numbers = [code if (code := levels.code(v, False)) >= 0 else to_number(v) for v in values]
        uncompared = list(_uncompared(tree, feature))
        return FieldReading(field, False, numbers, None, math.nan, uncompared, _refusal(feature))
    matcher, unseen = matcher_for(feature.values), None if feature.closed else _UNSEEN
    codes = (matcher.code(value, tree.inputs.hand_made) for value in values)
    of_choices = [unseen if code < 0 else code for code in codes]
    return FieldReading(
        field, True, of_choices, unseen, matcher.code(None, False), [], _refusal(feature)
    )


def _uncompared(tree: TreeData, feature: Feature) -> Iterator[Uncompared]:
    for marker in feature.missing_values:
        yield Uncompared(*read_as(marker, tree.inputs.precision), Verdict.MISSING)
    if feature.floor is not None:
        verdict = Verdict.MISSING if feature.under_floor_is_missing else Verdict.INVALID
        yield Uncompared(-math.inf, math.nextafter(feature.floor, -math.inf), verdict)
