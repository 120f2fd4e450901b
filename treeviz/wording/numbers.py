"""Numbers as people read them: short, but never so short that they mislead."""

from __future__ import annotations

import math

import numpy as np

from treeviz.util.columns import Array, Coded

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


def as_float32(value: float) -> str:
    """Enough digits to tell the value from any other that a float32 can hold."""
    with np.errstate(over="ignore"):
        narrowed = float(str(np.float32(value)))
    return exact(narrowed if math.isfinite(narrowed) else value)


def has_digits(values: Array, digits: int) -> Array:
    """Whether each value is, but for noise, a decimal of at most this many significant digits."""
    with np.errstate(all="ignore"):
        scaled = values * 10.0 ** (digits - 1 - np.floor(np.log10(np.abs(values))))
        short_enough: Array = np.abs(scaled - np.rint(scaled)) < 10.0 ** (digits - 14)
    return short_enough


def digits_down_to(values: Array, place: Array) -> Array:
    """The significant digits that reach a place as small as this; 0 where that is NaN."""
    with np.errstate(all="ignore"):
        digits = np.floor(np.log10(np.abs(values))) - np.floor(np.log10(place)) + 1
    return np.where(np.isfinite(digits), digits, 0).astype(np.intp)


def digits_to_differ(values: Array, others: Array) -> Array:
    """The significant digits at which each value surely reads differently from the other."""
    return digits_down_to(values, np.abs(values - others))


def told_apart(low: float, high: float, digits: int, signed: bool = False) -> list[str]:
    ends = np.array([low, high])
    tries = (formatted(ends, each, signed) for each in range(digits, ALL_DIGITS))
    return next((texts for texts in tries if texts[0] != texts[1]), formatted(ends, digits, signed))


def percents(shares: Array, decimals: int = 0) -> Coded[str]:
    """With so many decimals, but with two digits of what is left within 1% of either end."""
    percent = np.clip(np.nan_to_num(shares), 0, 1) * 100
    rest = np.minimum(percent, 100 - percent)
    near_an_end = (rest < 1) & (rest > 1e-10)
    scale = np.where(
        near_an_end, 10.0 ** (1 - np.floor(np.log10(np.maximum(rest, 1e-10)))), 10**decimals
    )
    cleared = (percent * scale).round(8)  # so that 12.5 rounds one way, however it was summed
    distinct, codes = np.unique(np.rint(cleared) / scale, return_inverse=True)
    texts = (f"{value:.12f}".rstrip("0") for value in distinct.tolist())
    whole = "." + "0" * decimals if decimals else ""
    return Coded(codes, [f"{t[:-1]}{whole}%" if t[-1] == "." else f"{t}%" for t in texts])


def rate_percents(shares: Array) -> Coded[str]:
    """With a decimal under 10%, where whole percentages would hide a doubling."""
    small = np.flatnonzero((shares >= 0.01) & (shares < 0.0995))
    tenths = percents(shares[small], decimals=1).map(lambda text: text.replace(".0%", "%"))
    return percents(shares).put(small, tenths)


def shown_value(value: float, thresholds: list[float], precision: int | None = None) -> str:
    """A row's value, long enough to stay on its own side of the thresholds shown beside it."""
    if not math.isfinite(value):
        return str(value)
    usual = TYPED_DIGITS if float(short(value, TYPED_DIGITS)) == value else DIGITS
    for digits in range(precision or usual, ALL_DIGITS):
        text = short(value, digits)
        if all(np.sign(float(text) - bound) == np.sign(value - bound) for bound in thresholds):
            return text
    return exact(value)


def with_same_decimals(
    values: Array, step: float, signed: bool = False, digits: int | None = None
) -> list[str]:
    """With the decimals that show `step` to some three digits, so that they are seen to add up."""
    places = (digits or 3) - 1 - math.floor(math.log10(step)) if 0 < step < math.inf else 0
    if not -12 < places < 9:
        return formatted(values, signed=signed)
    return [f"{value:{'+' * signed},.{max(places, 0)}f}" for value in values.tolist()]


def grouped(values: Array) -> list[str]:
    """With commas between the thousands."""
    return [
        f"{value:,.0f}" if 1e3 <= abs(value) < 1e15 else text
        for value, text in zip(values.tolist(), formatted(values))
    ]


def round_numbers(low: float, high: float) -> list[float]:
    """Some five of them, for the ticks of an axis."""
    if not 0 < high - low < math.inf:
        return []
    unit = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(s for s in (unit, 2 * unit, 5 * unit, 10 * unit) if (high - low) / s <= 7)
    return [
        float(f"{n * step:.12g}") for n in range(math.ceil(low / step), math.floor(high / step) + 1)
    ]
