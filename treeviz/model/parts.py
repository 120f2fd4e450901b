"""What a Tree is made of. Every array has one row for each node, in preorder."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from treeviz.util.columns import Array, Coded

if TYPE_CHECKING:
    from treeviz.model.tree import Tree

# Comparisons. `op ^ 1` is the opposite one.
NO_OP, LE, GT, LT, GE = 0, 2, 3, 4, 5
OPERATORS = {"<=": LE, "≤": LE, ">": GT, "<": LT, ">=": GE, "≥": GE}

# Flags of a branch.
MISSING = 1  # missing values take it
LEARNED = 2  # and the model chose that from its data, so pictures say it
OTHER = 4  # values that no sibling claims take it

Precision = Literal["float64", "float32", "lightgbm"]
Coding = Literal["value", "named code", "part-named code", "code", "array code", "hash"]


@dataclass(frozen=True)
class Feature:
    """One way of reading one input column. docs/portable-format.md explains each field."""

    name: str
    column: int
    categories: tuple[Any, ...] = ()
    coding: Coding = "value"
    labels: tuple[str, ...] = ()
    closed: bool = False
    missing_values: tuple[float, ...] = ()
    made_by: str = ""
    refusal: str = ""

    @property
    def shown_categories(self) -> tuple[Any, ...]:
        return self.labels or self.categories


@dataclass(frozen=True)
class Inputs:
    """The columns of a row. Without `named`, the names are placeholders for positions."""

    names: tuple[str, ...] = ()
    named: bool = True
    order: Literal["exact", "open", "unknown"] = "exact"  # "open": rows may be longer
    precision: Precision = "float64"
    sparse_is_missing: bool = False
    hand_made: bool = False  # so values match loosely: "1" is 1, and "sunny" is "Sunny"

    @staticmethod
    def placeholders(count: int) -> tuple[str, ...]:
        return tuple(f"feature {column}" for column in range(count))


@dataclass(frozen=True, eq=False)
class Branches:
    """The condition on the edge that leads into each node."""

    op: Array
    threshold: Array
    members: Coded[tuple[int, ...]]  # positions in the feature's categories
    flags: Array

    @staticmethod
    def blank(n_nodes: int) -> Branches:
        none: tuple[int, ...] = ()
        op, flags = np.zeros((2, n_nodes), np.uint8)
        return Branches(op, np.zeros(n_nodes), Coded.filled(none, n_nodes), flags)


@dataclass(frozen=True)
class Linear:
    """A leaf whose output is `constant + weights · features`."""

    constant: float
    features: tuple[int, ...]
    weights: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What the leaves say. `values` has a column for each output; for classes it holds codes."""

    kind: Literal["class", "value", "contribution", "path length"]
    values: Array
    classes: tuple[tuple[Any, ...], ...] = ()
    class_names: tuple[tuple[Any, ...], ...] = ()
    shares: Array | None = None
    support: Array | None = None
    support_kind: Literal["samples", "cover", "weight"] = "samples"
    weighted: bool = False
    linear: Mapping[int, Linear] = field(default_factory=dict)

    @property
    def labels(self) -> tuple[tuple[Any, ...], ...]:
        return self.class_names or self.classes


@dataclass(frozen=True)
class Origin:
    """Where a tree came from, and its place in an ensemble."""

    source: str
    index: int = 0
    count: int = 1
    round: int | None = None
    classes: tuple[Any, ...] = ()
    class_index: int | None = None
    output: int | None = None
    notes: tuple[str, ...] = ()
    missing_rule: str = ""  # where missing values go at splits that do not say


@dataclass(frozen=True)
class Encoder:
    """A live pipeline: its steps, and the tree as it reads their output."""

    transform: Callable[[Any], Any]
    tree: Tree
    always: bool = False  # a step fills missing values from the rest of the row
