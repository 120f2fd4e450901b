"""How far a printed threshold may lie from the model's own."""

import math
from collections.abc import Iterable
from decimal import Decimal

from treeviz.model.branches import Doubt
from treeviz.model.questions import NUMBER

THRESHOLD = rf"(?:{NUMBER}|[-+]?[iI]nf(?:inity)?)"


def places(texts: Iterable[str]) -> int:
    """The most decimal places that any of these numbers has."""
    exponents = (Decimal(text).as_tuple().exponent for text in texts)
    return max((-each for each in exponents if isinstance(each, int)), default=0)


def digits(text: str) -> int:
    """The significant digits that a number is printed with."""
    return len(Decimal(text).as_tuple().digits)


def to_places(threshold: float, count: int) -> Doubt:
    half = 0.5 * 10.0 ** -max(count, -300)
    if math.isinf(threshold):
        return Doubt(threshold, threshold)
    slack = 2 * math.ulp(abs(threshold) + half)  # for the rounding of this very sum
    return Doubt(threshold - half - slack, threshold + half + slack)


def to_digits(threshold: float, count: int) -> Doubt:
    if not threshold or math.isinf(threshold):
        return Doubt(threshold, threshold)
    return to_places(threshold, count - 1 - math.floor(math.log10(abs(threshold))))
