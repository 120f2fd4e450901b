"""What colours and widths stand for. Trees that are shown together share one Palette."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from copy import copy
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from treeviz.analysis.facts import Facts
from treeviz.analysis.figures import Figures
from treeviz.model.naming import class_position, list_order
from treeviz.model.outcomes import OutcomeKind
from treeviz.scene.colors import mix, parse_color, ramp
from treeviz.scene.themes import Theme
from treeviz.util.cells import loose_key
from treeviz.util.columns import Array
from treeviz.util.errors import OptionError, listed

_STRONGEST_RATE = 0.68  # of the event's colour, so that a bar still shows on it


class ColorScale(NamedTuple):
    stops: tuple[str, ...]
    low: float
    high: float

    def swatches(self) -> tuple[str, ...]:
        return tuple(ramp(self.stops, step / 11) for step in range(12))


class Palette:
    def __init__(self, trees: Sequence[Figures], theme: Theme, own_colors: Any) -> None:
        self.theme, self._first = theme, trees[0]
        self.colors = _class_colors([figures.facts for figures in trees], theme, own_colors)
        outcomes = self._first.outcomes
        self.is_shaded = not theme.plain_leaves and outcomes.n_outputs == 1
        self.is_shaded &= outcomes.kind is not OutcomeKind.LEAF_ID
        self.by_rate = outcomes.is_class and self._first.event is not None
        self.scale = self._scale(trees) if self.is_shaded else None
        under_roots = (
            figures.counts(np.array(figures.tree.shape.children(0), np.intp)) for figures in trees
        )
        self.most_rows = max(
            0 if counts is None else counts.max(initial=0) for counts in under_roots
        )

    def class_colors(self, facts: Facts) -> tuple[str, ...]:
        return tuple(self.colors[loose_key(label)] for label in facts.class_labels)

    def with_rates_of(self, nodes: Array) -> "Palette":
        """A copy whose scale spans just these nodes of its one tree, if their rates differ."""
        narrowed, rates = copy(self), self._first.rates(nodes)
        if (
            self.scale
            and rates is not None
            and len(known := np.unique(rates[~np.isnan(rates)])) > 1
        ):
            narrowed.scale = self.scale._replace(low=float(known[0]), high=float(known[-1]))
        return narrowed

    def _scale(self, trees: Sequence[Figures]) -> ColorScale | None:
        """Of the event's rate, or of the numbers at the leaves."""
        first, theme = self._first, self.theme
        if first.outcomes.is_class and not self.by_rate:
            return None
        found = []
        for figures in trees:
            leaves = np.flatnonzero(figures.tree.shape.is_leaf)
            found.append(
                figures.rates(leaves) if self.by_rate else figures.outcomes.values[leaves, 0]
            )
        numbers = np.concatenate([own[np.isfinite(own)] for own in found if own is not None])
        low, high = (float(numbers.min()), float(numbers.max())) if len(numbers) else (0.0, 0.0)
        if first.outcomes.kind is OutcomeKind.CONTRIBUTION:
            return ColorScale(theme.signed, -max(-low, high), max(-low, high))
        if first.event is None or not self.by_rate or theme.is_grey:
            return ColorScale(theme.rising, low, high)
        strongest = mix(
            theme.background, self.class_colors(first.facts)[first.event], _STRONGEST_RATE
        )
        return ColorScale((theme.background, strongest), low, high)


def _class_colors(trees: Sequence[Facts], theme: Theme, own: Any) -> dict[Hashable, str]:
    """By the `loose_key` of each name. The order in which a tree lists them does not count."""
    labels: dict[Hashable, Any] = {}
    for facts in trees:
        for name, label in zip(facts.class_labels, facts.tree.classes_and_names[0]):
            labels.setdefault(loose_key(name), label)
    keys = list(map(loose_key, labels.values()))
    places: Sequence[Any] = keys
    if len(set(keys)) < len(keys) or not all(key in range(len(theme.palette)) for key in keys):
        places = list_order(list(labels.values()), 0, hand_made=True)
    colors = {name: theme.class_color(int(place)) for name, place in zip(labels, places)}
    free = (place for place in count() if place not in places)
    for name in (loose_key(name) for facts in trees for name in facts.class_labels):
        if name not in colors:  # only the target holds it
            colors[name] = theme.class_color(next(free))
    if own is not None:
        colors |= _own_colors(trees, own)
    return colors


def _own_colors(trees: Sequence[Facts], own: Any) -> dict[Hashable, str]:
    tree, names = trees[0].tree, [name for facts in trees for name in facts.class_labels]
    labels = tree.classes_and_names[0] if trees[0].class_labels else ()
    if not labels:
        raise OptionError("class_colors is for classifiers, and this tree predicts numbers")
    if isinstance(own, Mapping):
        return {
            loose_key(names[class_position(labels, names, given, "class_colors")]): parse_color(
                color
            )
            for given, color in own.items()
        }
    given = [] if isinstance(own, str) or not isinstance(own, Iterable) else list(own)
    order = tree.outcomes.listed_order or list_order(labels, len(given), tree.inputs.hand_made)
    if max(order) >= len(given):
        raise OptionError(f"class_colors needs a colour for each of {listed(names[: len(labels)])}")
    return {loose_key(name): parse_color(given[position]) for name, position in zip(names, order)}
