"""Long output made column by column, which is much faster than a line at a time."""

import numpy as np

from treeviz.plugins import Array


def numerals(values: Array, places: int = 1) -> Array:
    """An object array of the same shape. Each distinct number is formatted once."""
    scale = 10**places
    distinct, codes = np.unique(
        np.rint(values.ravel() * scale).astype(np.int64), return_inverse=True
    )
    texts = ("%.12g " * len(distinct) % tuple((distinct / scale).tolist())).split()
    return np.array(texts, object).take(codes).reshape(values.shape)


def assembled(length: int, *columns: Array | str) -> Array:
    """A table of pieces of text, ready to be joined row by row or all at once."""
    table = np.empty((length, len(columns)), object)
    for position, column in enumerate(columns):
        table[:, position] = column
    return table


def joined(table: Array) -> str:
    return "".join(table.ravel().tolist())
