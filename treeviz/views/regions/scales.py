"""The ticks of an axis."""

import math
from typing import TypeVar

import numpy as np

from treeviz.analysis.plane import Span
from treeviz.util.columns import Array
from treeviz.views.sheet.parts import Tick
from treeviz.wording.dates import dates_near
from treeviz.wording.voice import NumberFormat

_MOST_TICKS = 8
Placed = TypeVar("Placed", Array, float)


def placed(values: Placed, span: Span) -> Placed:
    """From 0 to 1."""
    return (values - span.low) / (span.high - span.low)


def number_ticks(span: Span, format: NumberFormat | None, are_whole: bool = False) -> list[Tick]:
    """At multiples of 1, 2 or 5 times a power of ten."""
    least = max((span.high - span.low) / _MOST_TICKS, are_whole)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * times for times in (1, 2, 5, 10) if power * times >= least)
    values = np.arange(math.ceil(span.low / step), math.floor(span.high / step) + 1) * step + 0.0
    texts = map(format or "{:,.12g}".format, values.tolist())
    return list(map(Tick, placed(values, span).tolist(), texts))


def date_ticks(span: Span, unit: str) -> list[Tick]:
    """To the day, or as finely as tells them apart."""
    inner = np.linspace(*span, 7)[1:-1].tolist()
    for dates in zip(*(dates_near(count, unit) for count in inner)):
        if len(set(dates)) == len(inner):
            break
    return [Tick(float(placed(count, span)), text) for text, count in dates if count >= span.low]
