"""Dates, which models see as counts of seconds or smaller units since 1970."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any, cast

import numpy as np

UNITS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}  # in a second
_YEAR = 365.25 * 86_400
_ISO = re.compile(r"\d{4}-\d\d-\d\d")


def _parsed(value: Any) -> Any:
    if isinstance(value, str) and _ISO.match(value.strip()):
        with suppress(ValueError):
            return datetime.fromisoformat(value.strip())
    return value


def has_zone(value: Any) -> bool:
    return getattr(_parsed(value), "tzinfo", None) is not None


def to_time(value: Any) -> np.datetime64 | None:
    """A date, a timestamp or ISO text, in UTC if it has a zone; None for anything else."""
    value = _parsed(value)
    if isinstance(value, datetime) and value.tzinfo:
        value = value.astimezone(UTC).replace(tzinfo=None)
    if not isinstance(value, date | np.datetime64):
        return None
    return cast("np.datetime64", np.array(value, "datetime64[us]")[()])


def ticks(time: np.datetime64, unit: str) -> float:
    return float(time.astype(np.int64)) * UNITS[unit] / UNITS["us"]


def likely_unit(size: float) -> str | None:
    """The unit in which a number is 1 to 300 years from 1970. At most one unit can do that."""
    return next((u for u, n in UNITS.items() if _YEAR <= abs(size) / n <= 300 * _YEAR), None)
