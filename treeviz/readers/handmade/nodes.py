"""What each dialect's parser makes of one node."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto
from types import MappingProxyType
from typing import Any, NamedTuple

from treeviz.model.branches import Branch

_NO_NOTES: Mapping[str, Any] = MappingProxyType({})


class Dialect(Enum):
    """The values are the names that the manual and `info` use."""

    ID3 = "ID3"
    THRESHOLD_KEYS = "threshold in the branch key"
    TEST_IN_NAME = "test in the name"
    QUESTION = "question and two answers"
    SP_IND = "spInd/spVal"
    INDEX_VALUE = "index/value"
    TWO_SIDES = "two sides"
    RECORDS = "records"
    D3 = "d3"


class Sides(Enum):
    """How much a split says of which rows take each branch."""

    SAID = auto()
    YES_AND_NO = auto()
    NOT_THE_COMPARISON = auto()  # the option `left` can say it
    NOTHING = auto()


class Split(NamedTuple):
    dialect: Dialect
    feature: str | int
    branches: Iterable[Branch]
    children: Sequence[Any]
    keys: Sequence[Any]  # how the file reaches each child, for messages
    sides: Sides = Sides.SAID
    notes: Mapping[str, Any] = _NO_NOTES


class Leaf(NamedTuple):
    label: Any
    counts: Mapping[Any, float] | None = None  # or shares, of each class
    total: float | None = None
    weights: tuple[float, ...] = ()  # of a linear model: a constant, then one for each column
    notes: Mapping[str, Any] = _NO_NOTES


Parser = Callable[[Any], Split | Leaf]
