"""Where a tree came from, and what a reader should know of its model."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple, TypeAlias


class Trait(Enum):
    AVERAGES_TREES = auto()
    WEIGHS_CLASSES = auto()
    SIDES_ARE_UNSAID = auto()


class VoteWeight(NamedTuple):
    weight: float


class AfterBestRound(NamedTuple):
    """Early stopping chose an earlier round than this tree's."""

    best_round: int


class UntaughtMissing(NamedTuple):
    """XGBoost sends missing numbers to one side wherever it has not learned better."""

    goes_low: bool


class MissingRule(Enum):
    """Where missing values go at the splits that never met one."""

    LARGER_BRANCH = auto()
    LOW_BRANCH = auto()
    HIGH_BRANCH = auto()
    FIRST_BRANCH = auto()
    AS_ZERO_OR_UNSEEN = auto()
    CATEGORY_AS_UNSEEN = auto()


# A portable file holds its notes and rules as sentences, and those are shown as they are.
Note: TypeAlias = Trait | UntaughtMissing | VoteWeight | AfterBestRound | str


@dataclass(frozen=True)
class Origin:
    source: str
    index: int = 0  # among the `count` trees of an ensemble
    count: int = 1
    round: int | None = None
    classes: tuple[Any, ...] = ()  # a booster's; its leaves hold no class
    class_names: tuple[Any, ...] = ()
    class_index: int | None = None
    output: int | None = None
    includes_base_score: bool = False  # LightGBM adds it to the leaves of its first round
    is_wrapped: bool = False  # something around it has the last word, even if it is the only tree
    notes: tuple[Note, ...] = ()
    missing_rules: tuple[MissingRule | str, ...] = ()

    @property
    def labels(self) -> tuple[Any, ...]:
        """The classes as the user wants them shown."""
        return self.class_names or self.classes

    @property
    def stands_alone(self) -> bool:
        return self.count == 1 and self.round is None and not self.is_wrapped
