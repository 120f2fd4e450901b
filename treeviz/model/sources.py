"""What readers are given, and what they give back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from treeviz.model.tree import TreeData

if TYPE_CHECKING:
    from treeviz.model.combination import Combination


@dataclass(frozen=True)
class FileContent:
    """Offered to readers before a file is parsed as JSON, a literal or a pickle."""

    name: str
    data: bytes


class Whole(NamedTuple):
    """An ensemble as one model. It has no forest if its trees' scores do not lead to its answer."""

    forest: TreeData | None
    combination: "Combination"


@dataclass(frozen=True, eq=False)
class Model:
    """One or more trees, each built only when it is asked for."""

    count: int
    tree: Callable[[int], TreeData]
    whole: Callable[[], Whole] | None = None

    @property
    def is_ensemble(self) -> bool:
        return self.count > 1 or self.whole is not None


class Wrapper(NamedTuple):
    """A source that holds another, as a Pipeline holds its model. Any reader may know the inner."""

    inner: Any
    restate: Callable[[TreeData], TreeData] | None = None
    transform: Callable[[Any], Any] | None = None  # from the wrapper's rows to the inner model's


class Committee(NamedTuple):
    """A source that makes an answer of its own from the models that it holds."""

    name: str
    members: Sequence[Wrapper]
    combination: "Combination"
    keeps_scores: bool = False  # it only chooses the class from its one member's probabilities
