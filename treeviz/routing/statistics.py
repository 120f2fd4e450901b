"""A CatBoost statistic, looked up for each row."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from treeviz.model.statistics import KeyPart, Statistic
from treeviz.routing.categories import known_hash
from treeviz.routing.cityhash import category_hash
from treeviz.tables.table import Table
from treeviz.util.cells import is_missing, loose_key
from treeviz.util.columns import Array, Coded

_MULTIPLIER = np.uint64(0x4906BA494954CB65)
# Text from a file may stand for a number, or have gained a space on the way.
_SPELLINGS: Sequence[Callable[[Any], Any]] = (lambda cell: cell, str.strip, loose_key)

_hash_of = lru_cache(maxsize=1 << 16, typed=True)(category_hash)
_as_arrays = lru_cache(maxsize=1024)(
    lambda own: (np.array([*own.keys, 2**64 - 1], np.uint64), np.array(own.values))
)


class Lookup:
    def __init__(self, table: Table) -> None:
        self.table = table
        self._distinct = lru_cache(maxsize=None)(lambda at: table.column(at).distinct())

    def values(self, statistic: Statistic, positions: Sequence[int]) -> Array:
        """`positions` has the table's column for each part. NaN for a row that lacks a category."""
        keys, values = _as_arrays(statistic)
        places = np.full(self.table.n_rows, len(keys) - 1)
        for spelled in reversed(_SPELLINGS[: None if self.table.is_text else 1]):
            own: Array = np.zeros(self.table.n_rows, np.uint64)
            for part, position in zip(statistic.parts, positions):
                own = _MULTIPLIER * (own + _MULTIPLIER * self._added(part, position, spelled))
            at = np.searchsorted(keys, own)
            places = np.where(keys[at] == own, at, places)
        found: Array = values[places]
        for part, position in zip(statistic.parts, positions):
            found[self._is_unfit(part, position)] = np.nan
        return found

    def _added(self, part: KeyPart, position: int, spelled: Callable[[Any], Any]) -> Array:
        if part.border is not None:
            with np.errstate(over="ignore"):
                numbers = self.table.numbers(position).values.astype(np.float32)
            is_high = np.where(
                np.isnan(numbers), part.missing_is_high, numbers > np.float32(part.border)
            )
            return is_high.astype(np.uint64)
        cells: Coded[Any] = self._distinct(position)
        if part.category is None:
            hashes = cells.map(lambda cell: _hash_of(spelled(cell))).array(np.uint32)
            return hashes.view(np.int32).astype(np.uint64)  # CatBoost widens them with their sign
        wanted, is_text = {part.category}, self.table.is_text
        return cells.map(lambda cell: known_hash(cell, wanted, is_text) in wanted).array(np.uint64)

    def _is_unfit(self, part: KeyPart, position: int) -> Array:
        if part.border is None:
            return self._distinct(position).map(is_missing).array(bool)
        invalid = self.table.numbers(position).invalid
        return np.zeros(self.table.n_rows, bool) if invalid is None else invalid
