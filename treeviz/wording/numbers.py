"""Numbers as people read them: short, but never so short that they mislead."""

from __future__ import annotations

import math

import numpy as np

from treeviz.util.columns import Array

DIGITS = 4
ALL_DIGITS = 17
TYPED_DIGITS = 6  # a float32 keeps any decimal this short


def whole_digits(values: Array) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        whole = np.floor(np.log10(np.abs(values) + 0.5)) + 1
    return np.where(whole <= 15, whole, 0).astype(np.intp)


def formatted(values: Array, digits: Array | int = DIGITS, signed: bool = False) -> list[str]:
    """Significant digits, but the whole part is never rounded away."""
    arguments = np.empty((len(values), 2), object)
    arguments[:, 0], arguments[:, 1] = np.maximum(digits, whole_digits(values)), values + 0.0
    template = "%+.*g\n" if signed else "%.*g\n"
    return (template * len(values) % tuple(arguments.ravel().tolist())).split("\n")[:-1]


def short(value: float, digits: int = DIGITS, signed: bool = False) -> str:
    return formatted(np.array([value], float), digits, signed)[0]


def exact(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def percents(shares: Array) -> Array:
    """Whole percentages that say 0 or 100 only when they mean it."""
    rounded = np.clip(np.rint(np.nan_to_num(shares) * 100), 1, 99)
    return np.where(shares >= 1 - 1e-12, 100, np.where(shares > 0, rounded, 0)).astype(np.intp)


def shown_value(value: float, thresholds: list[float]) -> str:
    """A row's value, long enough to stay on its own side of the thresholds shown beside it."""
    if not math.isfinite(value):
        return str(value)
    for digits in range(
        TYPED_DIGITS if float(short(value, TYPED_DIGITS)) == value else DIGITS, ALL_DIGITS
    ):
        text = short(value, digits)
        if all(np.sign(float(text) - bound) == np.sign(value - bound) for bound in thresholds):
            return text
    return exact(value)
