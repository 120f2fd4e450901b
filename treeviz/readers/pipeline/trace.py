"""Following each column through a pipeline's steps, back to the raw column that it comes from."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cache, reduce
from typing import Any

import numpy as np

from treeviz.readers.pipeline import stages
from treeviz.readers.pipeline.search import last_at_most
from treeviz.readers.pipeline.stages import Stage
from treeviz.tables.columns import unboxed
from treeviz.util.cells import is_missing
from treeviz.util.columns import Array, objects

_RISING = {*stages.LINEAR_SCALERS, "Binarizer", "PowerTransformer", "QuantileTransformer"}
_ENCODERS = {"OneHotEncoder", "OrdinalEncoder", "TargetEncoder"}


class Untraceable(Exception):
    """A step does not say how many columns it makes."""


@dataclass(frozen=True)
class TracedColumn:
    """A column at some point in the pipeline. Without a `source`, it mixes several raw ones."""

    name: str
    source: int | None
    stages: tuple[Stage, ...] = ()
    made_by: str = ""  # the last step that changed it
    encoded_name: str = ""  # what that step calls it, if not by its raw name
    keeps_values: bool = True  # no step has changed the values that are present
    categories: tuple[Any, ...] | None = None
    missing_values: tuple[Any, ...] = ()
    met_missing: bool = False  # an encoder has a category for missing values
    filled_with: tuple[Any, ...] = ()  # in raw units
    filled_by: str = ""
    is_indicator: bool = False
    fitted_on_float32: bool = False
    loses_digits: bool = False  # a power transform that works in float32 may cancel most of them
    floor: Callable[[], float] | None = None  # the least raw value that a logarithm takes
    under_floor_is_missing: bool = True

    def forward(self, values: Array) -> Array:
        for stage in self.stages:
            values = stage(values)
        return values

    @property
    def family(self) -> tuple[Hashable, ...]:
        """Columns of numbers that have the same can be sent through their stages together."""
        families = tuple(map(stages.family, self.stages))
        is_numbers = self.source is not None and self.categories is None
        return families if is_numbers and None not in families else ()

    def then(self, step: Any, stage: Stage, keeps_values: bool = False) -> TracedColumn:
        return replace(
            self,
            stages=(*self.stages, stage),
            made_by=type(step).__name__,
            keeps_values=self.keeps_values and keeps_values,
        )

    def as_encoded(self) -> TracedColumn:
        """The column as the model gets it, with no claim about the raw one."""
        if self.source is None:
            return self
        name = self.encoded_name or f"{self.name} (transformed)"
        return TracedColumn(name, None, made_by=self.made_by or "Pipeline")


class Tracer:
    def __init__(self) -> None:
        self.samples: dict[int, Any] = {}  # for some raw columns, a value that the steps accept
        self.categories: dict[int, tuple[Any, ...]] = {}  # of the raw columns that are encoded

    def trace(self, step: Any, columns: list[TracedColumn]) -> list[TracedColumn]:
        # By exact name, since a subclass may transform in any way.
        is_known = type(step).__module__.startswith(("sklearn.", "imblearn."))
        kind = type(step).__name__ if is_known else ""
        if isinstance(step, str) or not hasattr(step, "transform"):
            return [] if step == "drop" else columns
        if kind == "Pipeline":
            return reduce(lambda done, named: self.trace(named[1], done), step.steps, columns)
        if kind == "ColumnTransformer" and not step.transformer_weights:
            return [
                column
                for name, inner, _ in step.transformers_
                if (chosen := step._transformer_to_input_indices[name])
                for column in self.trace(inner, [columns[position] for position in chosen])
            ]
        if kind == "FeatureUnion" and not step.transformer_weights:
            return [c for _, inner in step.transformer_list for c in self.trace(inner, columns)]
        if hasattr(step, "get_support"):
            return [column for column, kept in zip(columns, step.get_support()) if kept]
        if kind == "FunctionTransformer" and step.func is None:
            return columns
        if kind == "FunctionTransformer" and step.func in stages.RISING_FUNCTIONS:
            return [_through_function(step, column) for column in columns]
        if kind in _RISING and _holds_float32(step):
            columns = [replace(column, fitted_on_float32=True) for column in columns]
            if kind == "PowerTransformer":
                columns = [replace(column, loses_digits=True) for column in columns]
        if kind in _RISING or (kind == "KBinsDiscretizer" and step.encode == "ordinal"):
            return [
                c.then(step, stages.Scaling(step, np.array([at]))) for at, c in enumerate(columns)
            ]
        if kind == "SimpleImputer":
            self._note_samples(
                columns, [v if isinstance(v, str) else None for v in step.statistics_]
            )
            return _imputed(step, columns)
        if kind in ("KNNImputer", "IterativeImputer") and is_missing(step.missing_values):
            return _imputed_from_rows(step, columns)
        if kind == "MissingIndicator":
            return _indicators(step, columns)
        if kind in _ENCODERS:
            self._note_categories(columns, step.categories_)
            return _encoded(step, columns)
        if hasattr(step, "build_analyzer"):
            self._note_samples(columns, ["word"] * len(columns))
        return [
            TracedColumn(name, None, made_by=type(step).__name__) for name in _names(step, columns)
        ]

    def _note_categories(self, columns: list[TracedColumn], lists: list[Array]) -> None:
        for column, known in zip(columns, lists):
            if column.source is not None and column.keeps_values:
                self.samples[column.source] = known[0]
                if known.dtype.kind not in "Mm":
                    self.categories[column.source] = _present(known)

    def _note_samples(self, columns: list[TracedColumn], values: list[Any]) -> None:
        for column, value in zip(columns, values):
            if column.source is not None and column.keeps_values and value is not None:
                self.samples.setdefault(column.source, value)


def _present(known: Array) -> tuple[Any, ...]:
    """NaN is routed as missing, but to an encoder None is a category of its own."""
    return tuple(v for v in known.tolist() if v is None or not is_missing(v))


def _holds_float32(step: Any) -> bool:
    return any(isinstance(v, np.ndarray) and v.dtype == np.float32 for v in vars(step).values())


def _input_names(step: Any, columns: list[TracedColumn]) -> Any:
    return getattr(step, "feature_names_in_", [column.name for column in columns])


def _names(step: Any, columns: list[TracedColumn]) -> list[str]:
    try:
        return list(map(str, step.get_feature_names_out(_input_names(step, columns))))
    except (AttributeError, TypeError, ValueError):
        raise Untraceable from None


def _through_function(step: Any, column: TracedColumn) -> TracedColumn:
    least = stages.RISING_FUNCTIONS[step.func]

    def floor() -> float:
        [under] = last_at_most(column.forward, np.nextafter([least], -np.inf))
        return math.nextafter(under, math.inf) + 0.0 if under > -math.inf else under

    changed = column.then(step, stages.function_stage(step.func))
    takes_numbers = column.categories is None and not column.is_indicator
    return replace(changed, floor=cache(floor)) if takes_numbers else changed


def _marking(step: Any, column: TracedColumn) -> TracedColumn:
    marker = step.missing_values
    return column if is_missing(marker) else replace(column, missing_values=(marker,))


def _imputed(step: Any, columns: list[TracedColumn]) -> list[TracedColumn]:
    def filled(column: TracedColumn, value: Any) -> TracedColumn:
        stage = stages.Filling(objects([value]), step.missing_values)
        done = _marking(step, column).then(step, stage, keeps_values=True)
        if column.filled_with or column.filled_by or column.met_missing:
            return done
        # After a scaler the value is in other units, so the edges say where missing values go.
        if not column.keeps_values:
            return replace(done, met_missing=True)
        return replace(done, filled_with=(unboxed(value),))

    # A column that was always empty is dropped.
    kept = [
        filled(c, value) for c, value in zip(columns, step.statistics_) if not is_missing(value)
    ]
    return kept + (_indicators(step.indicator_, columns) if step.add_indicator else [])


def _imputed_from_rows(step: Any, columns: list[TracedColumn]) -> list[TracedColumn]:
    """Present values pass unchanged; only the live step can say where missing ones go."""
    kept = _names(step, columns)
    filled = [
        replace(column.then(step, stages.present_only, True), filled_by=type(step).__name__)
        for column, name in zip(columns, _input_names(step, columns))
        if name in kept
    ]
    return filled + (_indicators(step.indicator_, columns) if step.add_indicator else [])


def _indicators(step: Any, columns: list[TracedColumn]) -> list[TracedColumn]:
    stage = stages.indicator_stage(step.missing_values)
    return [
        replace(
            _marking(step, columns[at]).then(step, stage),
            encoded_name=f"missingindicator_{columns[at].name}",
            is_indicator=True,
        )
        for at in step.features_
    ]


def _encoded(step: Any, columns: list[TracedColumn]) -> list[TracedColumn]:
    names = _names(step, columns)
    widths = getattr(step, "_n_features_outs", [len(names) // len(columns)] * len(columns))
    encoded = []
    for output, at in enumerate(np.repeat(np.arange(len(columns)), widths).tolist()):
        column, known = columns[at], step.categories_[at]
        sees_raw_values = column.keeps_values or column.categories is not None
        if column.source is None or not sees_raw_values or known.dtype.kind in "Mm":
            name = names[output] + " (transformed)" * (names[output] == column.name)
            encoded.append(TracedColumn(name, None, made_by=type(step).__name__))
            continue
        if column.categories is None:
            present = _present(known)
            column = replace(column, categories=present, met_missing=len(present) < len(known))
        own_name = "" if names[output].endswith(column.name) else names[output]
        column = replace(column, encoded_name=own_name)
        encoded.append(column.then(step, stages.encoder_stage(step, at, output)))
    return encoded
