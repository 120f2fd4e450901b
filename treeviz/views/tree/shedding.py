"""Which details to show, from all that were asked for down to none."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from treeviz.analysis.figures import Figures
from treeviz.util.errors import OptionError, did_you_mean, quoted
from treeviz.wording.details import Detail, Details

_USUAL = frozenset({Detail.COUNT, Detail.SHARE, Detail.RATE, Detail.BAR, Detail.CHART})


def detail_levels(asked: Any, figures: Figures) -> list[Details]:
    """The fullest first. The caller's own choice is the only one."""
    if asked is not None:
        own = _checked(asked, figures.outcomes.notes)
        return [Details(own, own)]
    if figures.counts(np.zeros(1, np.intp)) is None:
        return [Details(_USUAL, _USUAL)]  # and none of them is there to shed
    # Of two classes, the rate and its shade say all that a bar would.
    needs_bar = not (figures.outcomes.is_class and len(figures.facts.class_labels) == 2)
    bar, none = frozenset({Detail.BAR} if needs_bar else ()), frozenset[Detail]()
    usual, marks = _USUAL - {Detail.BAR} | bar, bar | {Detail.CHART}
    point = frozenset({Detail.RATE if figures.has_rare_event else Detail.COUNT})
    levels = [
        Details(usual, usual),
        Details(marks | {Detail.RATE}, usual),
        Details(marks | {Detail.RATE}, usual - {Detail.SHARE}),
        Details(marks, usual - {Detail.SHARE}),
        Details(bar, bar | point),
        Details(none, point),
        Details(none, none),
    ]
    return list(dict.fromkeys(levels))


def _checked(asked: Any, notes: Iterable[str]) -> frozenset[str]:
    names = asked.split(",") if isinstance(asked, str) else asked
    if not isinstance(names, Iterable):
        raise OptionError(f"details must be a list of names, not {quoted(asked)}")
    names = {str(name).strip().lower() for name in names} - {"", "none"}
    known = [*map(str, Detail), *notes]
    for name in sorted(names.difference(known)):
        raise OptionError(f"unknown detail {quoted(name)}; {did_you_mean(name, known)}")
    return frozenset(names)
