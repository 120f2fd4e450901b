"""A table's cells, handed to a tree's Program."""

from collections.abc import Iterable

import numpy as np

from treeviz.model.schema import Feature
from treeviz.routing.binding import Binding
from treeviz.routing.compiler import program_for
from treeviz.routing.program import Cells
from treeviz.util.columns import Array

_DENSE_CELLS = 1 << 23  # a sparse matrix is made dense this many cells at a time


def run(binding: Binding) -> Array:
    """The node where each row stops. A forest gives a row of those for each tree."""
    stops = _stops(binding)
    return stops[0] if len(stops) == 1 else stops


def _stops(binding: Binding) -> Array:
    tree, table = binding.tree, binding.table
    program = program_for(tree)
    if not table.n_rows:
        return np.zeros((len(program.roots), 0), np.intp)
    if (columns := _columns_as_they_are(binding)) is not None:
        return program.run(table.native, columns, None)

    step = max(1, _DENSE_CELLS // max(len(program.readings), 1))
    if table.is_sparse and table.n_rows > step:
        return np.hstack([_stops(Binding(tree, block)) for block in table.blocks(step)])
    values, invalid = _read(binding, range(len(program.readings)))
    return program.run(values.T, np.arange(len(values)), None if invalid is None else invalid.T)


def all_cells(binding: Binding) -> Cells:
    return _cells(binding, range(len(program_for(binding.tree).readings)))


def next_nodes(binding: Binding, splits: Array, rows: Array) -> Array:
    """The child that each row goes to from the split beside it; that split if none takes it."""
    program, tested = program_for(binding.tree), set(binding.tree.feature[splits].tolist())
    needed = [at for at, reading in enumerate(program.readings) if reading.feature in tested]
    return program.children(splits, rows, _cells(binding, needed))


def _cells(binding: Binding, needed: Iterable[int]) -> Cells:
    """At least the readings that are needed."""
    if (columns := _columns_as_they_are(binding)) is not None:
        return Cells(binding.table.native.T[columns].astype(float, order="C", copy=False), None)
    return _read(binding, needed)


def _read(binding: Binding, needed: Iterable[int]) -> Cells:
    readings = program_for(binding.tree).readings
    values, invalid = np.empty((len(readings), binding.table.n_rows)), None
    for at in needed:
        values[at], faults = binding.read(readings[at])
        if faults is not None and faults.any():
            invalid = np.zeros(values.shape, bool) if invalid is None else invalid
            invalid[at] = faults
    return Cells(values, invalid)


def _columns_as_they_are(binding: Binding) -> Array | None:
    """The array's column for each reading, if its numbers need no preparing."""
    array, tree = binding.table.native, binding.tree
    readings = program_for(tree).readings
    is_usable = (
        isinstance(array, np.ndarray)
        and array.dtype.kind == "f"
        and not (tree.inputs.hand_made and array.dtype == np.float32)
        and (array.flags.c_contiguous or array.flags.f_contiguous)
        and not any(reading.as_category for reading in readings)
        and not binding.match.keys
        and not any(map(needs_preparing, binding.needed))
    )
    if not is_usable:
        return None
    return np.array([tree.features[reading.feature].column for reading in readings], np.intp)


def needs_preparing(feature: Feature) -> bool:
    """Whether the tree compares something else than the number in the feature's column."""
    is_made = feature.made_by or feature.statistic or feature.time_unit
    return bool(is_made or feature.missing_values or feature.floor is not None)
