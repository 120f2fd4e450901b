"""Cells matched to a feature's categories, as the model's library matches them."""

import math
from collections.abc import Callable, Container, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from treeviz.model.questions import answer_of
from treeviz.model.schema import Coding, Feature, Inputs, Precision, lost_name
from treeviz.routing.cityhash import category_hash
from treeviz.tables.table import Numbers, Table
from treeviz.util.cells import Matcher, is_blank, is_missing, loose_key
from treeviz.util.errors import RowError, quoted

_UNSEEN = -1
_ALWAYS_CODED = (Coding.CODE, Coding.ARRAY_CODE, Coding.UNNAMED_CODE)
_NAMED = (Coding.NAMED_CODE, Coding.PART_NAMED_CODE)

matcher_for = lru_cache(maxsize=256)(Matcher)


def category_codes(
    feature: Feature, inputs: Inputs, table: Table, position: int, numbers: Callable[[], Numbers]
) -> Numbers:
    """Positions in the feature's categories: -1 for unseen values, NaN for missing ones."""
    column = table.column(position)
    own = column.categories()
    if own is not None and _keeps_codes(feature, own.values):
        return _from_codes(feature, inputs, Numbers(np.where(own.codes < 0, np.nan, own.codes)))
    if feature.coding is Coding.UNNAMED_CODE and not table.all_numbers:
        raise RowError(
            f"cannot route on {quoted(feature.name)}: the model holds only its category codes; "
            "give a pandas category column with the training categories, or an array of codes"
        )
    if feature.coding in _ALWAYS_CODED or (feature.coding in _NAMED and table.all_numbers):
        return _from_codes(feature, inputs, numbers())
    codes = column.distinct().map(_coder(feature, inputs, table)).array(float)
    return Numbers(codes, (codes < 0) if feature.closed else None)


def _from_codes(feature: Feature, inputs: Inputs, cells: Numbers) -> Numbers:
    whole = np.trunc(cells.values)
    if inputs.precision is Precision.FLOAT32:
        whole = np.floor(np.clip(cells.values, -1, 1e9).astype(np.float32)).astype(float)
    # A feature that has no names lists just the codes that its splits name.
    listed = range(len(feature.categories)) if feature.coding in _NAMED else feature.categories
    known = np.array([*listed, np.nan], float)
    order = np.argsort(known)
    at = order[np.searchsorted(known[order[:-1]], whole)]
    return Numbers(np.where(known[at] == whole, at, whole * 0 + _UNSEEN), cells.invalid)


def _coder(feature: Feature, inputs: Inputs, table: Table) -> Callable[[Any], float]:
    if feature.coding is Coding.ANSWER:
        answers = {True: 0, False: 1, None: _UNSEEN}
        return lambda cell: math.nan if is_blank(cell) else answers[answer_of(cell)]
    if feature.coding is Coding.HASH:
        hashes = {value: code for code, value in enumerate(feature.categories)}
        return lambda cell: (
            math.nan
            if is_missing(cell)
            else hashes.get(known_hash(cell, hashes, table.is_text), _UNSEEN)
        )
    matcher, loose = matcher_for(feature.categories), table.is_text or inputs.hand_made
    if feature.none_is_unseen and table.native is not None:
        return lambda cell: _UNSEEN if cell is None else matcher.code(cell, loose)
    return lambda cell: matcher.code(cell, loose, table.decimal)


def known_hash(cell: Any, hashes: Container[int], is_text: bool) -> int:
    """Text from a file may stand for a number, or have gained or lost a space on the way."""
    spellings = [cell]
    if is_text:
        spellings += [cell.strip(), f" {cell.strip()}", loose_key(cell)]
    found = (category_hash(spelling) for spelling in spellings)
    return next((value for value in found if value in hashes), category_hash(cell))


def _keeps_codes(feature: Feature, given: Sequence[Any]) -> bool:
    """Whether a pandas column's own codes must do, because the model lacks the names."""
    if feature.coding is not Coding.PART_NAMED_CODE:
        return feature.coding in (Coding.CODE, Coding.UNNAMED_CODE)
    return len(given) == len(feature.categories) and all(
        known in (name, lost_name(code))
        for code, (known, name) in enumerate(zip(feature.categories, given))
    )
