"""What a tree's nodes predict, and how many rows stand behind that."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np

from treeviz.util.columns import Array


class OutcomeKind(Enum):
    CLASS = auto()
    VALUE = auto()
    CONTRIBUTION = auto()  # a booster's tree gives only a part of the raw score
    PATH_LENGTH = auto()  # in an isolation tree
    LEAF_ID = auto()  # the tree only sorts rows into groups

    @property
    def is_prediction(self) -> bool:
        """Whether a leaf can be right or wrong about a row's true answer."""
        return self in (OutcomeKind.CLASS, OutcomeKind.VALUE)


class SupportKind(Enum):
    SAMPLES = auto()
    COVER = auto()  # XGBoost's sum of hessians
    WEIGHT = auto()
    PERCENT = auto()  # of all the training rows, whose number is not known

    @property
    def has_shares(self) -> bool:
        """Whether a node's part of the root's amount is worth giving beside its own."""
        return self in (SupportKind.SAMPLES, SupportKind.WEIGHT)


@dataclass(frozen=True)
class Linear:
    """A leaf whose output is `constant + weights · features`."""

    constant: float
    features: tuple[int, ...]
    weights: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Each array has a row for each node."""

    kind: OutcomeKind
    values: Array  # a column for each output; a class is held as its position in `classes`
    classes: tuple[tuple[Any, ...], ...] = ()  # for each output
    class_names: tuple[tuple[Any, ...], ...] = ()
    listed_order: tuple[int, ...] = ()  # where each class stood in the caller's list of names
    shares: Array | None = None  # a column for each class, output after output
    support: Array | None = None  # NaN at and over a branch that is cut off without its count
    weight: Array | None = None  # of the training rows, where that is not their number
    support_kind: SupportKind = SupportKind.SAMPLES
    weighted: bool = False  # the shares follow sample, class or bootstrap weights
    class_weights: tuple[float, ...] = ()  # if those are all that the weights were
    criterion: str = ""  # of impurity; for classes it is "entropy", or empty for gini
    impurity: Array | None = None  # of numbers; that of classes follows from their shares
    linear: Mapping[int, Linear] = field(default_factory=dict)
    errors: Array | None = None  # how many training rows are of other classes, if that is all known
    cut_off: Array | None = None  # the leaves that stand for branches which the file leaves out
    notes: Mapping[str, Array] = field(default_factory=dict)  # such as gain; None where it has none

    @property
    def is_class(self) -> bool:
        return self.kind is OutcomeKind.CLASS

    @property
    def n_outputs(self) -> int:
        return int(self.values.shape[1])

    @property
    def labels(self) -> tuple[tuple[Any, ...], ...]:
        """The classes as the user wants them shown."""
        return self.class_names or self.classes

    @cached_property
    def row_shares(self) -> Array | None:
        """Each class's share of the rows where that is known, and else the weighted share."""
        if self.n_outputs > 1:
            return None
        if self.shares is None or not self.class_weights:
            return self.shares
        rows = self.shares / self.class_weights
        shares: Array = rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-300)
        return shares

    def share_right(self, nodes: Array, predicted: Array) -> Array | None:
        """Of the training rows at each node, those that have the class which it predicts."""
        if self.row_shares is not None:
            shares: Array = self.row_shares[nodes, predicted]
            return np.where(self.row_shares[nodes].any(axis=1), shares, np.nan)
        if self.errors is None or self.support is None:
            return None
        return np.asarray(1 - self.errors[nodes] / np.fmax(self.support[nodes], 1e-300))

    @property
    def only_weighted(self) -> bool:
        return self.weighted and not self.class_weights

    @property
    def cover(self) -> Array | None:
        """What each node weighs in a mean over the training rows."""
        return self.support if self.weight is None else self.weight
