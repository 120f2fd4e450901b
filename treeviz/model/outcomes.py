"""What a tree's nodes predict, and how many rows stand behind that."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from treeviz.util.columns import Array


class OutcomeKind(Enum):
    CLASS = auto()
    VALUE = auto()
    CONTRIBUTION = auto()  # a booster's tree gives only a part of the raw score
    PATH_LENGTH = auto()  # in an isolation tree

    @property
    def is_prediction(self) -> bool:
        """Whether a leaf can be right or wrong about a row's true answer."""
        return self in (OutcomeKind.CLASS, OutcomeKind.VALUE)


class SupportKind(Enum):
    SAMPLES = auto()
    COVER = auto()  # XGBoost's sum of hessians
    WEIGHT = auto()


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
    shares: Array | None = None  # a column for each class
    support: Array | None = None
    support_kind: SupportKind = SupportKind.SAMPLES
    weighted: bool = False  # the shares follow sample, class or bootstrap weights
    linear: Mapping[int, Linear] = field(default_factory=dict)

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
