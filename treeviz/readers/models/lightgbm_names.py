"""Which column each of LightGBM's lists of category names belongs to.

The file keeps the lists in column order, but does not say which columns have one. It does say
which columns are split as categories. An ordered category has a list too, but is split as a number.
"""

import re
from typing import Any, NamedTuple

import numpy as np

from treeviz.util.cells import to_number
from treeviz.util.columns import Array

_RANGE = re.compile(r"\[(\d+):(\d+)\]")


class Names(NamedTuple):
    possible: tuple[list[Any], ...] = ()  # the lists that the column may have
    certain: bool = False  # it has the only one


def is_number(value: Any) -> bool:
    return to_number(value) is not None


def assign_names(lists: list[list[Any]], infos: list[str], declared: str) -> dict[int, Names]:
    """`infos` describes each column's values, and `declared` lists the categorical columns."""
    if not lists:
        return {}
    categorical = {int(column) for column in re.findall(r"\b\d+\b", declared)}
    categorical |= {at for at, info in enumerate(infos) if info != "none" and info[0] != "["}
    fits = np.array([[_could_hold(info, len(names)) for info in infos] for names in lists])
    # Of all the ways to place the lists in order, those that cover most categorical columns count.
    gain = np.where(fits, [at in categorical for at in range(len(infos))], -np.inf)
    before, after = _best_gains(gain), _best_gains(gain[::-1, ::-1])[::-1, ::-1]
    best = before[-1, -1]
    if best == -np.inf:
        return dict.fromkeys(range(len(infos)), Names(tuple(lists) * 2))
    possible = before[:-1, :-1] + gain + after[1:, 1:] == best
    has_one_place = possible.sum(axis=1) == 1
    return {
        column: Names(
            tuple(lists[at] for at in np.flatnonzero(possible[:, column])),
            certain=bool((possible[:, column] & has_one_place).any()),
        )
        for column in np.flatnonzero(possible.any(axis=0)).tolist()
    }


def _best_gains(gain: Array) -> Array:
    """At [i, j], the most that the first i lists can gain in the first j columns."""
    n_lists, n_columns = gain.shape
    best = np.full((n_lists + 1, n_columns + 1), -np.inf)
    best[0] = 0
    for at in range(n_lists):
        best[at + 1, 1:] = np.maximum.accumulate(best[at, :-1] + gain[at])
    return best


def _could_hold(info: str, count: int) -> bool:
    """Whether a column's values could be codes for this many names."""
    if info == "none":  # too rare or too constant to split on
        return True
    if not info.startswith("["):
        return max(map(int, info.split(":"))) < count
    span = _RANGE.fullmatch(info)
    return span is not None and int(span[2]) < count
