"""What the readers of several libraries need."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from treeviz.model.schema import Inputs
from treeviz.util.errors import SourceError


def set_bits(words: Any) -> list[int]:
    bits = np.unpackbits(np.array(words, "<u4").view(np.uint8), bitorder="little")
    return np.flatnonzero(bits).tolist()


def model_inputs(names: Sequence[Any] | None, count: int, **details: Any) -> Inputs:
    if not 0 <= count <= 100_000_000 or (names is not None and len(names) not in (0, count)):
        raise SourceError("the model's features and their names do not agree")
    if names is None or not len(names):
        return Inputs(Inputs.placeholders(count), named=False, **details)
    return Inputs(tuple(map(str, names)), **details)
