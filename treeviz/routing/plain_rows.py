"""One row of plain numbers, stepped through a Program without making a table of it.

Only the values on the row's path are read, so the time does not depend on how many it holds.
Whatever needs preparing or explaining is left to `route_row`.
"""

from __future__ import annotations

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from treeviz.model.predictions import predictions_at
from treeviz.model.schema import ColumnOrder
from treeviz.model.tree import TreeData
from treeviz.routing.compiler import program_for
from treeviz.routing.program import STOPPED, Verdict
from treeviz.routing.running import needs_preparing

_EXACT_WHOLE = 1 << 24  # whole numbers up to this are the same in every type of float
_WHOLE = (int, bool, np.int64, np.bool_)
_LOW, _HIGH, _MISSING = int(Verdict.LOW), int(Verdict.HIGH), int(Verdict.MISSING)

_prepared: WeakKeyDictionary[TreeData, _Walker | None] = WeakKeyDictionary()


def plain_predictions(tree: TreeData, row: Any) -> list[Any]:
    """A list of the row's prediction. It is empty if the tree or the row is not plain."""
    if tree not in _prepared:
        _prepared[tree] = _Walker(tree) if _only_compares(tree) else None
    walker = _prepared[tree]
    return walker.predictions(row) if walker else []


def _only_compares(tree: TreeData) -> bool:
    features = [tree.features[at] for at in tree.tested]
    return (
        bool(features)
        and not (tree.inputs.hand_made or tree.outcomes.linear or tree.at_ends_of_doubt)
        and tree.inputs.order is not ColumnOrder.UNKNOWN
        and not any(needs_preparing(f) or f.refusal or f.filled_by or f.levels for f in features)
        and not any(reading.as_category for reading in program_for(tree).readings)
    )


class _Walker:
    def __init__(self, tree: TreeData) -> None:
        program, names = program_for(tree), tree.inputs.names
        # Python reads single items from a memoryview much faster than from an array.
        self._reads, self._cut, self._jump = program.reads.data, program.cut.data, program.jump.data
        self._columns = [tree.features[reading.feature].column for reading in program.readings]
        self._names = [names[column] for column in self._columns]
        self._width = len(names)
        self._takes_names = len(set(names)) == len(names)
        self._is_named = tree.inputs.named
        # A Pipeline's steps compute in the type of their input, which moves its cuts.
        has_steps = tree.pipeline is not None or tree.branches.float32_threshold is not None
        self._array_types = (np.float64,) if has_steps else (np.float64, np.float32)
        self._takes_frames = not has_steps
        self._has_answer = tree.has_answer
        self._answers = predictions_at(tree, np.arange(tree.n_nodes))

    def predictions(self, row: Any) -> list[Any]:
        """A list of the row's prediction; it is empty if the row is not plain."""
        kind = type(row)
        if kind is np.ndarray and row.dtype in self._array_types:
            if row.shape == (1, self._width):
                row = row[0]
            if row.ndim == 1:
                row, kind = row.data, list
        if kind is dict and self._takes_names:
            return self._walk(row.get, self._names)
        if kind in (list, tuple) and len(row) == self._width:
            return self._walk(row.__getitem__, self._columns)
        return self._from_pandas(row) if hasattr(row, "iloc") and self._is_named else []

    def _from_pandas(self, row: Any) -> list[Any]:
        """A Series, or a frame of one row. Its labels must be the tree's own names."""
        if row.ndim == 2 and not (self._takes_frames and len(row) == 1):
            return []
        labels, cells = row.axes[-1], row.to_numpy()
        if not (
            self._takes_names and labels.is_unique and cells.dtype in (object, *self._array_types)
        ):
            return []
        try:
            return self._walk(lambda name: cells.item(labels.get_loc(name)), self._names)
        except (KeyError, TypeError):  # the long way matches names loosely, or says which is absent
            return []

    def _walk(self, value_of: Any, keys: list[int] | list[str]) -> list[Any]:
        reads, cut, jump, state = self._reads, self._cut, self._jump, 0
        while (reading := reads[state]) != STOPPED:
            value = value_of(keys[reading])
            if not (
                isinstance(value, float) or (type(value) in _WHOLE and abs(value) < _EXACT_WHOLE)
            ):
                return []
            verdict = _HIGH if value > cut[state] else _LOW if value == value else _MISSING
            state = jump[state, verdict]
        is_answered = state < len(self._answers) and self._has_answer[state]
        return self._answers[state : state + 1].tolist() if is_answered else []
