"""The one Tree that every source is read into."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from treeviz.model.cuts import cuts
from treeviz.model.parts import Branches, Encoder, Feature, Inputs, Origin, Outcomes
from treeviz.model.shape import Shape
from treeviz.util.columns import Array
from treeviz.util.limits import check_size
from treeviz.util.text import counted

if TYPE_CHECKING:
    from treeviz.api.rules import Rules
    from treeviz.routing.program import Program
    from treeviz.wording.explanation import Explanation

NO_DEFAULT: Any = object()
_NOTEBOOK_NODES = 5_000  # a picture of more would stall a notebook that only named the tree


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """An immutable decision tree. Make one with `treeviz.load`."""

    shape: Shape
    ids: Array  # leaves are numbered as the source library numbers them
    feature: Array  # position in `features`; -1 at leaves
    branches: Branches
    outcomes: Outcomes
    features: tuple[Feature, ...]
    inputs: Inputs
    origin: Origin
    encoder: Encoder | None = field(default=None)

    def __post_init__(self) -> None:
        check_size(self.n_nodes, self.depth)
        for part in (self, self.shape, self.branches, self.branches.members, self.outcomes):
            for column in vars(part).values():
                if isinstance(column, np.ndarray):
                    column.flags.writeable = False

    @staticmethod
    def leaf(label: object) -> Tree:
        """A tree of one node, which gives `label` for every row."""
        from treeviz.readers.handmade import read_leaf

        return read_leaf(label)

    @property
    def n_nodes(self) -> int:
        return self.shape.n_nodes

    @property
    def n_leaves(self) -> int:
        return int(self.shape.leaf_count[0])

    @property
    def depth(self) -> int:
        """The longest path from the root, in edges."""
        return int(self.shape.depth.max())

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.inputs.names

    @cached_property
    def tested(self) -> list[int]:
        """Positions in `features` of those that some split tests."""
        return np.flatnonzero(np.bincount(self.feature + 1)[1:]).tolist()

    @cached_property
    def edge_cuts(self) -> Array:
        """Each edge's comparison as an exact `value <= cut`, or the opposite of that."""
        return cuts(self.branches.op, self.branches.threshold, self.inputs.precision)

    @cached_property
    def program(self) -> Program:
        from treeviz.routing.program import compile_tree

        return compile_tree(self)

    def classify(
        self, row: Any, features: Sequence[str] | None = None, *, default: Any = NO_DEFAULT
    ) -> Any:
        """The prediction for one row: a mapping, or a sequence with its feature names.

        A value that no branch takes is an error, unless a `default` is given to return.
        """
        from treeviz.routing.route import route_row

        return route_row(self, row, features).predictions(default).tolist()[0]

    def predict(
        self, table: Any, features: Sequence[str] | None = None, *, default: Any = NO_DEFAULT
    ) -> Array:
        """A prediction for each row of an array, frame, sparse matrix or list of rows."""
        from treeviz.routing.route import route_table

        return route_table(self, table, features).predictions(default)

    def apply(self, table: Any, features: Sequence[str] | None = None) -> Array:
        """The id of each row's leaf."""
        from treeviz.routing.route import route_table

        return self.ids.take(route_table(self, table, features).leaves())

    def explain(self, row: Any, features: Sequence[str] | None = None) -> Explanation:
        """Each test that the row meets, with its value, and its leaf."""
        from treeviz.routing.route import route_row
        from treeviz.wording.explanation import explain

        return explain(route_row(self, row, features))

    def rules(self) -> Rules:
        """One if-then rule for each leaf."""
        from treeviz.api.rules import Rules

        return Rules(self)

    def to_json(self) -> str:
        """The portable form, which loads without the library that made the tree."""
        from treeviz.exports.portable import to_json

        return to_json(self)

    def __repr__(self) -> str:
        leaves = counted(self.n_leaves, "leaf", "leaves")
        size = f"{counted(self.n_nodes, 'node')}, {leaves}, depth {self.depth}"
        return f"<Tree from {self.origin.source}: {size}>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from treeviz.api.drawing import render

        if self.n_nodes > _NOTEBOOK_NODES:
            return {"text/plain": f"{self!r}\nExplore it with treeviz.show(tree, format='html')"}
        return {"image/svg+xml": render(self, "svg"), "text/plain": repr(self)}
