"""Following each column through a pipeline's steps, back to the raw column that it comes from."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from treeviz.util.cells import is_missing
from treeviz.util.columns import Array

_RISING = {"StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler", "Binarizer"}
_RISING |= {"PowerTransformer", "QuantileTransformer"}
_RISING_FUNCTIONS = {np.log: 0, np.log2: 0, np.log10: 0, np.sqrt: 0, np.log1p: -1}  # with floors
_ENCODERS = {"OneHotEncoder", "OrdinalEncoder", "TargetEncoder"}
_BLOCK_CELLS = 1 << 22
_HUGE = 1e300


class Untraceable(Exception):
    """A step does not say how many columns it makes."""


@dataclass(frozen=True)
class TracedColumn:
    """A column at some point in the pipeline. Without a `source`, it mixes several raw ones."""

    name: str
    source: int | None
    stages: tuple[Callable[[Array], Array], ...] = ()
    categories: tuple[Any, ...] | None = None
    missing_values: tuple[Any, ...] = ()
    handles_missing: bool = False  # a step fills them in, or makes a category of them
    needs_row: bool = False  # to fill them in
    made_by: str = ""

    def forward(self, values: Array) -> Array:
        for stage in self.stages:
            values = stage(values)
        return values

    def then(self, stage: Callable[[Array], Array]) -> TracedColumn:
        return replace(self, stages=(*self.stages, stage))


def trace(step: Any, columns: list[TracedColumn]) -> list[TracedColumn]:
    # By exact name, since a subclass may transform in any way.
    kind = (
        type(step).__name__ if type(step).__module__.startswith(("sklearn.", "imblearn.")) else ""
    )
    if isinstance(step, str) or not hasattr(step, "transform"):
        return [] if step == "drop" else columns
    if kind == "Pipeline":
        for _, inner in step.steps:
            columns = trace(inner, columns)
        return columns
    if kind == "ColumnTransformer" and not step.transformer_weights:
        return [
            column
            for name, inner, _ in step.transformers_
            if (chosen := step._transformer_to_input_indices[name])
            for column in trace(inner, [columns[position] for position in chosen])
        ]
    if kind == "FeatureUnion" and not step.transformer_weights:
        return [column for _, inner in step.transformer_list for column in trace(inner, columns)]
    if hasattr(step, "get_support"):
        return [column for column, kept in zip(columns, step.get_support()) if kept]
    if kind == "FunctionTransformer" and step.func is None:
        return columns
    if kind == "FunctionTransformer" and step.func in _RISING_FUNCTIONS:
        return [column.then(partial(_apply_function, step.func)) for column in columns]
    if kind in _RISING or (kind == "KBinsDiscretizer" and step.encode == "ordinal"):
        return [column.then(partial(_scale, step, at)) for at, column in enumerate(columns)]
    if kind == "SimpleImputer":
        return _imputed(step, columns)
    if kind in ("KNNImputer", "IterativeImputer") and is_missing(step.missing_values):
        return _imputed_from_rows(step, columns)
    if kind == "MissingIndicator":
        return _indicators(step, columns)
    if kind in _ENCODERS:
        return _encoded(step, columns)
    return _mixed(step, columns)


def _output_names(step: Any, columns: list[TracedColumn]) -> list[str]:
    names = getattr(step, "feature_names_in_", [column.name for column in columns])
    try:
        return list(map(str, step.get_feature_names_out(names)))
    except (AttributeError, TypeError, ValueError):
        raise Untraceable from None


def _mixed(step: Any, columns: list[TracedColumn]) -> list[TracedColumn]:
    return [
        TracedColumn(name, None, made_by=type(step).__name__)
        for name in _output_names(step, columns)
    ]


def _transform_one(step: Any, filler: Array, at: int, output: int, values: Array) -> Array:
    """One output of `step` as its input `at` varies, with values it accepts in the others."""
    block, results = max(1, _BLOCK_CELLS // max(len(filler), output + 1)), []
    for start in range(0, len(values), block):
        rows = np.tile(filler, (len(values[start : start + block]), 1))
        rows[:, at] = values[start : start + block]
        result = step.transform(rows)
        result = (
            result.tocsc()[:, [output]].toarray()
            if hasattr(result, "tocsc")
            else np.asarray(result)[:, [output]]
        )
        results.append(result.ravel().astype(float))
    return np.concatenate(results)


def _scale(step: Any, at: int, values: Array) -> Array:
    floor = 1e-300 if getattr(step, "method", "") == "box-cox" else -_HUGE
    values = np.clip(values.astype(float), floor, _HUGE)
    return _transform_one(step, np.ones(step.n_features_in_), at, at, values)


def _apply_function(function: Any, values: Array) -> Array:
    result: Array = function(np.maximum(values.astype(float), _RISING_FUNCTIONS[function]))
    return result


def _absent(values: Array) -> Array:
    return np.isnan(values) if values.dtype.kind == "f" else np.array(list(map(is_missing, values)))


def _marking(step: Any, column: TracedColumn) -> TracedColumn:
    marker = step.missing_values
    markers = column.missing_values if is_missing(marker) else (marker,)
    return replace(column, missing_values=markers, handles_missing=True)


def _fill(statistic: Any, values: Array) -> Array:
    values = values.astype(object if isinstance(statistic, str) else values.dtype)
    values[_absent(values)] = statistic
    return values


def _imputed(step: Any, columns: list[TracedColumn]) -> list[TracedColumn]:
    filled = [
        _marking(step, column).then(partial(_fill, statistic))
        for column, statistic in zip(columns, step.statistics_)
        if not is_missing(statistic)  # a column that was always empty is dropped
    ]
    return filled + (_indicators(step.indicator_, columns) if step.add_indicator else [])


def _present_only(values: Array) -> Array:
    if _absent(values).any():
        raise ValueError("where a missing value goes depends on the rest of its row")
    return values


def _imputed_from_rows(step: Any, columns: list[TracedColumn]) -> list[TracedColumn]:
    """Present values pass unchanged; only the live step can say where missing ones go."""
    names, kept = (
        getattr(step, "feature_names_in_", [c.name for c in columns]),
        _output_names(step, columns),
    )
    filled = [
        replace(column.then(_present_only), needs_row=True)
        for column, name in zip(columns, names)
        if name in kept
    ]
    return filled + (_indicators(step.indicator_, columns) if step.add_indicator else [])


def _indicators(step: Any, columns: list[TracedColumn]) -> list[TracedColumn]:
    return [
        _marking(step, columns[at]).then(lambda v: _absent(v).astype(float))
        for at in step.features_
    ]


def _encoded(step: Any, columns: list[TracedColumn]) -> list[TracedColumn]:
    names = _output_names(step, columns)
    widths = getattr(step, "_n_features_outs", [len(names) // len(columns)] * len(columns))
    filler = np.array([known[0] for known in step.categories_], object)
    encoded = []
    for output, at in enumerate(np.repeat(np.arange(len(columns)), widths).tolist()):
        column = columns[at]
        keeps_values = all(getattr(stage, "func", None) is _fill for stage in column.stages)
        if column.source is None or not (keeps_values or column.categories is not None):
            encoded.append(TracedColumn(names[output], None, made_by=type(step).__name__))
            continue
        if column.categories is None:
            # NaN is routed as missing, but to an encoder None is a category of its own.
            known = step.categories_[at].tolist()
            present = tuple(value for value in known if value is None or not is_missing(value))
            handles_missing = column.handles_missing or len(present) < len(known)
            column = replace(column, categories=present, handles_missing=handles_missing)
        encoded.append(column.then(partial(_transform_one, step, filler, at, output)))
    return encoded
