"""Leaves as labels, records or class counts, and the side notes of any record."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from treeviz.readers.handmade.keys import Malformed, single_value
from treeviz.readers.handmade.nodes import Leaf
from treeviz.readers.handmade.spellings import Record, Role, fields_of, plain_name
from treeviz.util.errors import listed, quoted

_SIDES = Role.LEFT, Role.RIGHT, Role.TRUE, Role.FALSE
_OF_NODES = Role.LABEL, Role.NAME, Role.FEATURE, Role.QUESTION
_MOST_WRAPPINGS = 3


def _is_amount(value: Any) -> bool:
    is_number: bool = isinstance(value, Real) and not isinstance(value, bool)
    return is_number and abs(value) < 1e300


def flat(value: Any) -> Any:
    """Without the lists of one item that numpy and scikit-learn put around numbers."""
    value = np.asarray(value).ravel().tolist() if isinstance(value, np.ndarray) else value
    for _ in range(_MOST_WRAPPINGS):
        if isinstance(value, list | tuple):
            value = [v[0] if isinstance(v, list | tuple) and len(v) == 1 else v for v in value]
            value = value[0] if len(value) == 1 else value
    return value


def numbers_in(value: Any) -> tuple[float, ...]:
    """Empty unless it is a list of several."""
    value = flat(value)
    are_numbers = isinstance(value, list) and all(map(_is_amount, value))
    return tuple(map(float, value)) if are_numbers else ()


def _counts_in(value: Any) -> dict[Any, float] | None:
    found = value if isinstance(value, Mapping) else dict(enumerate(numbers_in(value)))
    if not found or not all(_is_amount(count) and count >= 0 for count in found.values()):
        return None
    return {single_value(label, "a class"): float(count) for label, count in found.items()}


def _largest(counts: Mapping[Any, float]) -> Any:
    return max(counts, key=counts.__getitem__)


def plain_leaf(value: Any) -> Leaf:
    """A label, a label with its confidence, or a list of class counts."""
    value = flat(value)
    if not isinstance(value, list):
        return Leaf(value)
    if len(value) == 2 and _is_amount(value[1]):
        is_share = isinstance(value[0], int) and isinstance(value[1], float) and value[1] <= 1
        if is_share or isinstance(value[0], str):
            return Leaf(value[0], notes={"score": value[1]})
    counts = _counts_in(value)
    return Leaf(value) if counts is None else Leaf(_largest(counts), counts)


def record_leaf(record: Record, by_name: bool) -> Leaf:
    """`by_name` is for d3, where a leaf's name is what it shows."""
    roles = (Role.NAME,) * by_name + (Role.LABEL, Role.COUNTS, Role.NAME, Role.VALUE, Role.QUESTION)
    if not any(map(record.keys, (*roles, Role.MEASURE, Role.FEATURE))):
        counts = _counts_in(record.fields)
        if counts is not None:
            return Leaf(_largest(counts), counts)
    record.read |= {key for key in record.keys(Role.IS_LEAF) if type(record.fields[key]) is bool}
    counts = None
    for key in (key for role in roles for key in record.keys(role)):
        if counts is None and (counts := _counts_in(record.fields[key])):
            record.read.add(key)
    has_label = record.has(*(role for role in roles if role is not Role.COUNTS))
    label = flat(record.take(*(role for role in roles if role is not Role.COUNTS or not has_label)))
    total = record.take(Role.SAMPLES) if _is_amount(record.peek(Role.SAMPLES)) else None
    notes = side_notes(record)
    if isinstance(label, Mapping):
        label, more = _described(Record(label))
        notes = {**notes, **more}
    if label is None and counts:
        label = _largest(counts)
    if label is None and not record.keys(Role.LABEL):
        raise Malformed(
            "a record needs a 'label', or a 'feature' with children, "
            f"but this has only {listed(list(record.fields), 6) or 'no key'}"
        )
    return Leaf(label, counts, total, notes=notes)


def _described(result: Record) -> tuple[Any, Mapping[str, Any]]:
    """A result that is itself a record goes by its name, or else by its first text."""
    key = result.key(Role.LABEL, Role.NAME)
    key = key or next((k for k, value in result.fields.items() if isinstance(value, str)), None)
    if key is None:
        raise Malformed("a leaf must be a single value, or a record that has a name")
    result.read.add(key)
    return result.fields[key], side_notes(result)


def side_notes(record: Record) -> dict[str, Any]:
    """The plain values that nothing has read. More nodes would be drawn as less than they are."""
    notes = {}
    for key, value in record.unread().items():
        is_side = any(key in record.keys(side) for side in _SIDES)
        if (is_side and not isinstance(value, bool | None)) or _holds_nodes(value):
            raise Malformed(
                f"the node holds more of the tree under {quoted(key)}, in a form that treeviz does "
                "not read; write each split as {'x <= 5': [if_true, if_false]}"
            )
        if isinstance(key, str) and (note := as_note(value)) is not None:
            notes[note_name(key)] = note
    return notes


def as_note(value: Any) -> float | str | None:
    if _is_amount(value) and math.isfinite(value):
        return int(value) if isinstance(value, int | np.integer) else float(value)
    return value if isinstance(value, str) else None


def note_name(key: str) -> str:
    return key.strip("_=:： ").lower() or plain_name(key)


def _holds_nodes(value: Any) -> bool:
    """Counts for each class, and rows of data, are only side notes."""
    if isinstance(value, list | tuple) and not hasattr(value, "_fields"):
        return any(isinstance(item, Mapping) or _is_node(item) for item in value)
    if isinstance(value, Mapping):
        is_counts = all(isinstance(item, Real) for item in value.values())
        return not is_counts or not {"label", "name", "feature"}.isdisjoint(value)
    return _is_node(value)


def _is_node(value: Any) -> bool:
    fields = None if hasattr(value, "shape") else fields_of(value)
    return fields is not None and any(map(Record(fields).keys, _OF_NODES + _SIDES))
