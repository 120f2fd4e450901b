"""The data's rows as points on a map."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.plane import Plane, Span
from treeviz.util.columns import Array
from treeviz.views.regions.scales import placed
from treeviz.wording.voice import Voice

_MOST_POINTS = 3_000
_SCATTER = 0.36  # of a category's width, to either side of its middle
_RUG = 0.03  # how far up a row lies, if nothing gives it a height


class Points(NamedTuple):
    places: Array
    rows: Array
    notes: list[str]


def scattered(facts: Facts, plane: Plane, spans: Sequence[Span], voice: Voice) -> Points:
    """Over one feature, a row's height is its target."""
    if not (data := facts.data):
        return Points(np.zeros((0, 2)), np.zeros(0, np.intp), [])
    rng, say = np.random.default_rng(0), voice.say

    def spread(values: Array, span: Span, are_categories: bool) -> Array:
        return placed(values + rng.uniform(-_SCATTER, _SCATTER, len(values)) * are_categories, span)

    columns = [spread(axis.places(data), axis.span, bool(axis.categories)) for axis in plane.axes]
    if data.target and facts.tree.outcomes.kind.is_prediction:
        are_classes = bool(data.target.classes)
        columns.append(spread(data.target.values + are_classes / 2, spans[-1], are_classes))
    places = np.column_stack([*columns, np.full(data.n_rows, _RUG)][:2])
    rows = rng.permutation(np.flatnonzero(((places >= 0) & (places <= 1)).all(axis=1)))

    notes = [say("points: rows, whatever their other values")] * bool(plane.held)
    if len(rows) > _MOST_POINTS:
        notes.append(say("shown: {} of {} rows, at random", f"{_MOST_POINTS:,}", f"{len(rows):,}"))
    if lacking := data.n_rows - len(rows):
        counted = voice.counted(lacking, "{} row", "{} rows")
        notes.append(say("Not shown, for want of a value: {}", counted))
    return Points(places[rows[:_MOST_POINTS]], rows[:_MOST_POINTS], notes)
