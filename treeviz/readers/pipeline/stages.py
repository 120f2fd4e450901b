"""What each kind of step does to one column, as a function of that column alone."""

import copy
import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from treeviz.tables.intake import as_table
from treeviz.util.cells import is_missing
from treeviz.util.columns import Array, objects

Stage: TypeAlias = Callable[[Array], Array]

# Each with the least value that it takes.
RISING_FUNCTIONS = {np.log: 0.0, np.log2: 0.0, np.log10: 0.0, np.sqrt: 0.0, np.log1p: -1.0}
LINEAR_SCALERS = {"StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler"}
_BLOCK_CELLS = 1 << 22


@dataclass(eq=False)
class Scaling:
    """A fitted scaler on some of its columns. The values go to those columns in turn."""

    step: Any
    columns: Array

    def __call__(self, values: Array) -> Array:
        values = as_floats(values)
        limits = np.finfo(values.dtype)
        least = limits.tiny if getattr(self.step, "method", "") == "box-cox" else limits.min / 4
        rows = np.clip(values, least, limits.max / 4).reshape(-1, len(self.columns))
        return np.asarray(self._narrowed.transform(rows)).ravel()

    @cached_property
    def _narrowed(self) -> Any:
        return _for_columns(self.step, self.columns)


def _for_columns(step: Any, columns: Array) -> Any:
    """A copy that knows only these columns, so that probing it costs little."""
    width, narrowed = step.n_features_in_, copy.copy(step)
    for name, value in vars(step).items():
        is_fitted = name.endswith("_") and name != "references_"
        if is_fitted and isinstance(value, np.ndarray) and value.shape[-1:] == (width,):
            setattr(narrowed, name, value.take(columns, axis=-1))
        elif hasattr(value, "n_features_in_"):
            setattr(narrowed, name, _for_columns(value, columns))
    narrowed.n_features_in_ = len(columns)
    for name in ("feature_names_in_", "_sklearn_output_config"):
        vars(narrowed).pop(name, None)
    return narrowed


def function_stage(function: Any) -> Stage:
    """Values under its floor are raised to it, so that the stage never falls."""
    return lambda values: function(np.maximum(as_floats(values), RISING_FUNCTIONS[function]))


def as_floats(values: Array) -> Array:
    return values if values.dtype.kind == "f" else values.astype(float)


def absent(values: Array, marker: Any) -> Array:
    """The cells that an imputer takes for missing. To it, None and NaN are not the same."""
    if values.dtype.kind == "f":
        return np.isnan(values)
    if marker is not None and not isinstance(marker, Real | str):  # pandas.NA stands for both
        return np.array(list(map(is_missing, values)), bool)
    return np.array([is_missing(v) and (v is not None or marker is None) for v in values], bool)


@dataclass(eq=False)
class Filling:
    """An imputer on some of its columns, with what it fills each with."""

    fills: Array
    marker: Any

    def __call__(self, values: Array) -> Array:
        filled = values.astype(object if isinstance(self.fills[0], str) else values.dtype)
        gaps = np.flatnonzero(absent(values, self.marker))
        filled[gaps] = self.fills[gaps % len(self.fills)]
        return filled


def family(stage: Stage) -> Hashable | None:
    """Stages of one family can be `joined`. None if this one is better called alone."""
    if isinstance(stage, Scaling) and type(stage.step).__name__ in LINEAR_SCALERS:
        return id(stage.step)
    if isinstance(stage, Filling) and isinstance(stage.fills[0], float):
        return Filling if isinstance(stage.marker, float) and math.isnan(stage.marker) else None
    return None


def joined(stages: Sequence[Any], owners: Array) -> Stage:
    """One stage whose values go in turn to the stages that `owners` picks."""
    if isinstance(stages[0], Scaling):
        return Scaling(stages[0].step, np.take([s.columns[0] for s in stages], owners))
    return Filling(np.take([s.fills[0] for s in stages], owners), math.nan)


def indicator_stage(marker: Any) -> Stage:
    return lambda values: absent(values, marker).astype(float)


def present_only(values: Array) -> Array:
    if absent(values, math.nan).any():
        raise ValueError("where a missing value goes depends on the rest of its row")
    return values


def encoder_stage(step: Any, at: int, output: int) -> Stage:
    """One output as its input `at` varies, with a known category in each other input."""

    def encode(values: Array) -> Array:
        filler = objects([known[0] for known in step.categories_])
        block, results = max(1, _BLOCK_CELLS // max(len(filler), output + 1)), []
        for start in range(0, len(values), block):
            rows = np.tile(filler, (len(values[start : start + block]), 1))
            rows[:, at] = values[start : start + block]
            results.append(as_table(step.transform(rows)).numbers(output).values)
        return np.concatenate(results)

    return encode
