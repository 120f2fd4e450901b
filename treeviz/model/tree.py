"""The stored tree that every source is read into."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.branches import Branches
from treeviz.model.cuts import cuts
from treeviz.model.origin import Origin
from treeviz.model.outcomes import Outcomes
from treeviz.model.schema import Feature, Inputs
from treeviz.model.shape import Shape
from treeviz.util.columns import Array
from treeviz.util.limits import check_size


class LivePipeline(NamedTuple):
    """A fitted Pipeline's steps, and its tree as that reads their output."""

    transform: Callable[[Any], Any]
    tree: TreeData
    features: tuple[Feature, ...]  # that tree's, named for the steps that make them
    categories: Mapping[int, tuple[Any, ...]]  # those that its encoders know, by raw column


@dataclass(frozen=True, eq=False, repr=False)
class TreeData:
    """Read-only columns with one entry for each node, in preorder. `treeviz.Tree` adds methods.

    A forest is one of these too, with several roots, so it is named, restated and routed at once.
    """

    shape: Shape
    ids: Array  # leaves are numbered as the source library numbers them
    feature: Array  # position in `features`; -1 at leaves
    branches: Branches
    outcomes: Outcomes
    features: tuple[Feature, ...]
    inputs: Inputs
    origin: Origin
    pipeline: LivePipeline | None = None
    encoded_column: Array | None = (
        None  # behind a Pipeline, the column that each split really tests
    )

    def __post_init__(self) -> None:
        check_size(self.n_nodes, self.depth, len(self.shape.roots))
        for part in (self, self.shape, self.branches, self.branches.members, self.outcomes):
            for column in vars(part).values():
                if isinstance(column, np.ndarray):
                    column.flags.writeable = False

    @property
    def n_nodes(self) -> int:
        """How many splits and leaves it has."""
        return self.shape.n_nodes

    @property
    def n_leaves(self) -> int:
        """How many leaves it has."""
        return int(np.count_nonzero(self.shape.is_leaf))

    @cached_property
    def depth(self) -> int:
        """The longest path from the root, in edges."""
        return int(self.shape.depth.max())

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The names of the columns that it takes, in their order."""
        return self.inputs.names

    @cached_property
    def shown_names(self) -> Sequence[str]:
        """What to call each of `features`. Rows know it by its own name."""
        return [self.inputs.shown_name(feature.name) for feature in self.features]

    @property
    def classes_and_names(self) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
        """The first output's classes, or a booster's, and what to call them."""
        if self.outcomes.is_class:
            return self.outcomes.classes[0], self.outcomes.labels[0]
        return self.origin.classes, self.origin.labels

    @cached_property
    def for_float32(self) -> TreeData:
        """With the cuts for a Pipeline whose steps compute in float32."""
        thresholds = self.branches.float32_threshold
        if thresholds is None:
            return self
        branches = replace(self.branches, threshold=thresholds, float32_threshold=None)
        return replace(self, branches=branches)

    @cached_property
    def at_ends_of_doubt(self) -> list[TreeData]:
        """With the least thresholds that the model may have, and with the most."""
        branches = self.branches
        ends = () if branches.doubt is None else branches.doubt.T
        return [replace(self, branches=replace(branches, threshold=t, doubt=None)) for t in ends]

    @cached_property
    def has_answer(self) -> Array:
        """For each node, whether it is a leaf of the model, and not only of a file that stops."""
        cut_off = self.outcomes.cut_off
        return self.shape.is_leaf if cut_off is None else self.shape.is_leaf & ~cut_off

    @cached_property
    def tested(self) -> list[int]:
        """Positions in `features` of those that some split tests."""
        return np.flatnonzero(np.bincount(self.feature + 1)[1:]).tolist()

    @cached_property
    def edge_feature(self) -> Array:
        """For each node, the feature that the edge into it tests; -1 for the root."""
        return self.feature.take(self.shape.parent)

    @cached_property
    def edge_cuts(self) -> Array:
        """Each edge's comparison as an exact `value <= cut`, or the opposite of that."""
        return cuts(self.branches.comparison, self.branches.threshold, self.inputs.precision)
