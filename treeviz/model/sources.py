"""What readers are given, and what they give back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from treeviz.model.tree import TreeData


@dataclass(frozen=True)
class FileContent:
    """Offered to readers before a file is parsed as JSON, a literal or a pickle."""

    name: str
    data: bytes


@dataclass(frozen=True)
class Model:
    """One or more trees, each built only when it is asked for."""

    count: int
    tree: Callable[[int], TreeData]

    def map(self, change: Callable[[TreeData], TreeData]) -> "Model":
        return Model(self.count, lambda index: change(self.tree(index)))


class Wrapper(NamedTuple):
    """A source that holds another, as a Pipeline holds its model. Any reader may know the inner."""

    inner: Any
    restate: Callable[[TreeData], TreeData] | None = None
