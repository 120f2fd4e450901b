"""Counts of time since 1970, written as dates."""

from collections.abc import Iterator

import numpy as np

from treeviz.util.dates import UNITS, ticks

_GRAINS = ("D", "m", "s", "ms", "us")


def dates_near(count: float, unit: str, round_up: bool = False) -> Iterator[tuple[str, float]]:
    """The time to the day, then to the minute and finer, each with the count that it stands for."""
    time = np.datetime64(round(np.clip(count * UNITS["us"] / UNITS[unit], -4e18, 4e18)), "us")
    if not round_up and ticks(time, unit) > count:
        time = np.datetime64(int(time.astype(np.int64)) - 1, "us")
    for grain in _GRAINS:
        rounded = time.astype(f"datetime64[{grain}]")
        rounded += np.array(round_up and rounded < time).astype(f"timedelta64[{grain}]")
        yield str(rounded).replace("T", " "), ticks(rounded.astype("datetime64[us]"), unit)


def date_text(count: float, unit: str) -> str:
    """As coarsely as is exact."""
    tries = list(dates_near(count, unit))
    return next(text for text, value in tries if value == tries[-1][1])
