"""The format's keys and tokens. They are fixed, whatever the code's own names become."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.branches import Comparison
from treeviz.model.outcomes import Linear, OutcomeKind, SupportKind
from treeviz.model.schema import Coding, ColumnOrder, Precision
from treeviz.model.statistics import KeyPart, Statistic
from treeviz.util.errors import OutputError, quoted
from treeviz.wording.origin import missing_rule_text, note_text

VERSIONS = (1, 2)

COMPARISONS = {
    "": Comparison.NONE,
    "<=": Comparison.AT_MOST,
    ">": Comparison.ABOVE,
    "<": Comparison.BELOW,
    ">=": Comparison.AT_LEAST,
}
# An edge's `flags` is the sum of these, for the Branches columns that are true of it.
FLAGS = {"takes_missing": 1, "learned_missing": 2, "takes_other": 4}
LATER_NODE_LISTS = (
    *(
        "short_op",
        "short_threshold",
        "float32_threshold",
        "weight",
        "impurity",
        "encoded_column",
        "limits",
        "doubt",
        "errors",
        "cut_off",
        "notes",
    ),
)


class Codec(NamedTuple):
    """How one kind of value is written as JSON, and checked as it is read."""

    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


class Field(NamedTuple):
    key: str
    attribute: str
    codec: Codec
    since: int = 1  # a later field is written only if it says something


def write_record(record: object, schema: Sequence[Field]) -> dict[str, Any]:
    return {
        key: codec.write(getattr(record, attribute))
        for key, attribute, codec, since in schema
        if since == 1 or _says_something(record, attribute)
    }


def _says_something(record: Any, attribute: str) -> bool:
    value = getattr(record, attribute)
    return value is not None and value is not False and value not in ((), "")


def has_later_fields(record: Mapping[str, Any], schema: Sequence[Field]) -> bool:
    return any(field.since > 1 and field.key in record for field in schema)


def read_record(record: Mapping[str, Any], schema: Sequence[Field]) -> dict[str, Any]:
    """The attributes that the record gives; the rest keep their defaults."""
    if unknown := record.keys() - {field.key for field in schema}:
        raise ValueError(f"the key {quoted(min(unknown))} is unknown")
    attributes = {}
    for key, attribute, codec, _ in schema:
        if key in record:
            try:
                attributes[attribute] = codec.read(record[key])
            except (TypeError, KeyError):
                raise ValueError(f"{key} has a wrong value") from None
    return attributes


def _write_scalar(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    raise OutputError(f"JSON cannot hold {quoted(value)}; use text or numbers as labels")


def _scalar(*kinds: type) -> Codec:
    def read(value: Any) -> Any:
        value = float(value["float"]) if isinstance(value, dict) else value
        if type(value) not in kinds:
            raise TypeError(value)
        return value

    return Codec(_write_scalar, read)


def list_of(item: Codec) -> Codec:
    def read(values: Any) -> tuple[Any, ...]:
        if not isinstance(values, list | tuple):
            raise TypeError(values)
        return tuple(map(item.read, values))

    return Codec(lambda values: list(map(item.write, values)), read)


def record_of(kind: Callable[..., Any], schema: Sequence[Field]) -> Codec:
    return Codec(
        lambda record: write_record(record, schema),
        lambda given: kind(**read_record(given, schema)),
    )


def tokens(meanings: Mapping[str, Enum]) -> Codec:
    return Codec({meaning: token for token, meaning in meanings.items()}.get, meanings.__getitem__)


TEXT, TRUTH, WHOLE = _scalar(str), _scalar(bool), _scalar(int)
WHOLE_OR_NULL, NUMBER = _scalar(int, type(None)), _scalar(int, float)
LABELS = list_of(_scalar(str, int, float, bool, type(None)))

ORIGIN = (
    Field("source", "source", TEXT),
    Field("index", "index", WHOLE),
    Field("count", "count", WHOLE),
    Field("round", "round", WHOLE_OR_NULL),
    Field("classes", "classes", LABELS),
    Field("class_names", "class_names", LABELS, since=2),
    Field("class_index", "class_index", WHOLE_OR_NULL),
    Field("output", "output", WHOLE_OR_NULL),
    Field("includes_base_score", "includes_base_score", TRUTH, since=2),
    Field("is_wrapped", "is_wrapped", TRUTH, since=2),
    Field("notes", "notes", list_of(Codec(note_text, TEXT.read))),
    Field(
        "missing_rule",
        "missing_rules",
        Codec(missing_rule_text, lambda text: (text,) if TEXT.read(text) else ()),
    ),
)

_ORDERS = {"exact": ColumnOrder.EXACT, "open": ColumnOrder.OPEN, "unknown": ColumnOrder.UNKNOWN}
_PRECISIONS = {
    "float64": Precision.FLOAT64,
    "float32": Precision.FLOAT32,
    "lightgbm": Precision.LIGHTGBM,
}
INPUTS = (
    Field("names", "names", list_of(TEXT)),
    Field("named", "named", TRUTH),
    Field("order", "order", tokens(_ORDERS)),
    Field("precision", "precision", tokens(_PRECISIONS)),
    Field("sparse_is_missing", "sparse_is_missing", TRUTH),
    Field("hand_made", "hand_made", TRUTH),
    Field("shown_as", "shown_as", list_of(list_of(TEXT)), since=2),
)

_CODINGS = {
    "value": Coding.VALUE,
    "code": Coding.CODE,
    "named code": Coding.NAMED_CODE,
    "part-named code": Coding.PART_NAMED_CODE,
    "array code": Coding.ARRAY_CODE,
    "hash": Coding.HASH,
}
LATER_CODINGS = {"answer": Coding.ANSWER, "unnamed code": Coding.UNNAMED_CODE, "side": Coding.SIDE}
_KEY_PART = (
    Field("column", "column", WHOLE),
    Field("border", "border", NUMBER, since=2),
    Field("missing_is_high", "missing_is_high", TRUTH, since=2),
    Field("category", "category", WHOLE, since=2),
)
_STATISTIC = (
    Field("kind", "kind", TEXT),
    Field("variant", "variant", TEXT),
    Field("parts", "parts", list_of(record_of(KeyPart, _KEY_PART))),
    # As text, since many readers of JSON would round a number of 64 bits.
    Field("keys", "keys", list_of(Codec(str, int))),
    Field("values", "values", list_of(NUMBER)),
)
FEATURE = (
    Field("name", "name", TEXT),
    Field("column", "column", WHOLE),
    Field("categories", "categories", LABELS),
    Field("coding", "coding", tokens(_CODINGS | LATER_CODINGS)),
    Field("labels", "labels", LABELS),
    Field("closed", "closed", TRUTH),
    Field("missing_values", "missing_values", list_of(NUMBER)),
    Field("made_by", "made_by", TEXT),
    Field("refusal", "refusal", TEXT),
    Field("statistic", "statistic", record_of(Statistic, _STATISTIC), since=2),
    Field("levels", "levels", LABELS, since=2),
    Field("lists_all", "lists_all", TRUTH, since=2),
    Field("filled_with", "filled_with", LABELS, since=2),
    Field("filled_by", "filled_by", TEXT, since=2),
    Field("none_is_unseen", "none_is_unseen", TRUTH, since=2),
    Field("floor", "floor", NUMBER, since=2),
    Field("under_floor_is_missing", "under_floor_is_missing", TRUTH, since=2),
)

_KINDS = {
    "class": OutcomeKind.CLASS,
    "value": OutcomeKind.VALUE,
    "contribution": OutcomeKind.CONTRIBUTION,
    "path length": OutcomeKind.PATH_LENGTH,
}
LATER_KINDS = {"leaf id": OutcomeKind.LEAF_ID}
_SUPPORT_KINDS = {
    "samples": SupportKind.SAMPLES,
    "cover": SupportKind.COVER,
    "weight": SupportKind.WEIGHT,
}
LATER_SUPPORT_KINDS = {"percent": SupportKind.PERCENT}
_LINEAR = (
    Field("constant", "constant", NUMBER),
    Field("features", "features", list_of(WHOLE)),
    Field("weights", "weights", list_of(NUMBER)),
)


def _write_linear(leaves: Mapping[int, Linear]) -> list[dict[str, Any]]:
    return [{"node": node, **write_record(leaf, _LINEAR)} for node, leaf in leaves.items()]


def read_linear(records: Any) -> dict[int, Linear]:
    return {
        WHOLE.read(record.pop("node")): Linear(**read_record(record, _LINEAR))
        for record in map(dict, records)
    }


OUTCOMES = (
    Field("kind", "kind", tokens(_KINDS | LATER_KINDS)),
    Field("classes", "classes", list_of(LABELS)),
    Field("class_names", "class_names", list_of(LABELS)),
    Field("support_kind", "support_kind", tokens(_SUPPORT_KINDS | LATER_SUPPORT_KINDS)),
    Field("weighted", "weighted", TRUTH),
    Field("class_weights", "class_weights", list_of(NUMBER), since=2),
    Field("criterion", "criterion", TEXT, since=2),
    Field("linear", "linear", Codec(_write_linear, read_linear)),
)
