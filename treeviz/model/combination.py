"""How a model turns its trees' leaves into its own answer.

score  = base + (sum over the trees of weight × leaf) / divisor
output = link(scale × score)
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from treeviz.model.outcomes import OutcomeKind
from treeviz.model.tree import TreeData


class Pooling(Enum):
    SUM = auto()  # of the leaves' numbers, or of their class shares
    VOTE = auto()  # a leaf counts +1 for its class, and -1 shared among the others
    MEDIAN = auto()  # the weighted median takes the place of the sum


class Link(Enum):
    IDENTITY = auto()
    SHARES = auto()  # the scores are probabilities already
    LOGISTIC = auto()
    SOFTMAX = auto()
    EXP = auto()
    SOFTPLUS = auto()
    SIGNED_SQUARE = auto()
    SORTED = auto()  # quantiles are put in order
    MEAN_AND_VARIANCE = auto()  # the second score is the logarithm of a standard deviation
    ANOMALY = auto()  # an isolation forest's score, from -1 for the most anomalous up to 0

    @property
    def gives_probabilities(self) -> bool:
        return self in (Link.SHARES, Link.LOGISTIC, Link.SOFTMAX)


class LiveModel(NamedTuple):
    """A fitted object's own methods, where its answer is more than its trees can tell."""

    name: str
    predict: Callable[[Any], Any]
    predict_proba: Callable[[Any], Any] | None

    @staticmethod
    def of(model: Any) -> "LiveModel":
        return LiveModel(type(model).__name__, model.predict, getattr(model, "predict_proba", None))

    def behind(self, transform: Callable[[Any], Any]) -> "LiveModel":
        predict, proba = self.predict, self.predict_proba
        return LiveModel(
            self.name,
            lambda rows: predict(transform(rows)),
            proba and (lambda rows: proba(transform(rows))),
        )


@dataclass(frozen=True)
class Combination:
    base: tuple[float, ...] = (0.0,)  # one for each score
    link: Link = Link.IDENTITY
    scale: float = 1.0
    divisor: float = 1.0
    pooling: Pooling = Pooling.SUM
    weights: tuple[float, ...] = ()  # for each tree; empty if all are 1
    outputs: tuple[int, ...] = ()  # for each tree, the first score that it adds to; empty if all 0
    classes: tuple[tuple[Any, ...], ...] = ()  # for each answer; empty if the answers are numbers
    class_names: tuple[tuple[Any, ...], ...] = ()
    cut: float = 0.5  # where one output decides between two classes, more than this is the second
    best_round: int | None = None  # if early stopping chose one; later trees weigh nothing
    refusal: str = ""  # why there is no answer, if so
    live: LiveModel | None = None

    @property
    def labels(self) -> tuple[tuple[Any, ...], ...]:
        """The classes as the user wants them shown."""
        return self.class_names or self.classes

    @property
    def has_a_score_for_each_class(self) -> bool:
        return len(self.base) == sum(map(len, self.classes))


def of_one_tree(tree: TreeData) -> Combination:
    """A tree's own output, as a model of one tree would give it."""
    outcomes = tree.outcomes
    if outcomes.kind is OutcomeKind.LEAF_ID:
        return Combination(refusal="it only sorts rows into groups, which apply gives")
    if not outcomes.is_class:
        return Combination((0.0,) * outcomes.n_outputs)
    if outcomes.shares is None:
        return Combination(refusal="it does not say how many training rows of each class it met")
    base = (0.0,) * outcomes.shares.shape[1]
    return Combination(
        base, Link.SHARES, classes=outcomes.classes, class_names=outcomes.class_names
    )
