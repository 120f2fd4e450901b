"""Building a tree a node at a time, or from the arrays that model libraries keep."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.binary import binary_tree
from treeviz.model.branches import Branch, Branches, Comparison, Doubt
from treeviz.model.origin import Origin
from treeviz.model.outcomes import OutcomeKind, Outcomes
from treeviz.model.schema import ColumnOrder, Feature, Inputs, Precision
from treeviz.model.shape import Shape
from treeviz.model.tallies import Tally, with_tallies
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded, objects
from treeviz.util.errors import SourceError, listed, quoted
from treeviz.util.limits import check_size

_MAX_COLUMN = 1_000_000


_UNCONDITIONAL = Branch()


class _Typed(NamedTuple):
    value: Any
    kind: type


class _BranchColumns:
    """Branches as flat lists. Keeping a tuple for each would keep the garbage collector busy."""

    def __init__(self) -> None:
        self.comparisons: list[Comparison] = []
        self.thresholds: list[float] = []
        self.values: list[Any] = []
        self.n_values: list[int] = []
        self.special: dict[int, Branch] = {}  # those for missing or other values, or a range
        self.doubts: dict[int, Doubt] = {}

    def add(self, branch: Branch) -> None:
        comparison, threshold, values, missing, other, limit, doubt = branch
        if doubt:
            self.doubts[len(self.thresholds)] = doubt
        if missing or other or limit:
            self.special[len(self.thresholds)] = branch
        self.comparisons.append(comparison)
        self.thresholds.append(threshold)
        self.values += values
        self.n_values.append(len(values))

    def stored(
        self, ids: Array, features: Array, n_features: int
    ) -> tuple[Branches, list[tuple[Any, ...]]]:
        """The branches in the order of `ids`, and the categories listed for each feature."""
        position = np.argsort(ids)
        known: list[dict[Any, int]] = [{} for _ in range(n_features)]
        owners = np.repeat(features[position], self.n_values).tolist()
        # 1, 1.0 and True are equal in Python but are drawn differently, so the type is in the key.
        keys = (v if type(v) in (str, int) else _Typed(v, type(v)) for v in self.values)
        codes = (known[f].setdefault(key, len(known[f])) for f, key in zip(owners, keys))
        members = Coded.of(tuple(islice(codes, count)) if count else () for count in self.n_values)
        branches = replace(
            Branches.blank(len(ids)),
            comparison=np.fromiter(self.comparisons, np.uint8, len(ids))[ids],
            threshold=np.array(self.thresholds, float)[ids],
            members=Coded(members.codes[ids], members.values),
            limits={int(position[n]): b.limit for n, b in self.special.items() if b.limit},
        )
        for node, branch in self.special.items():
            at = position[node]
            branches.takes_missing[at] = branches.learned_missing[at] = branch.missing
            branches.takes_other[at] = branch.other
        if self.doubts:
            doubt = np.column_stack([branches.threshold] * 2)
            doubt[position[list(self.doubts)]] = list(self.doubts.values())
            branches = replace(branches, doubt=doubt)
        if np.isnan(branches.threshold).any():
            raise SourceError("the tree has a threshold that is no number")
        return branches, [
            tuple(k.value if type(k) is _Typed else k for k in each) for each in known
        ]


class TreeBuilder:
    """Add the root, then each node under its parent, and call `build`.

    With `classes`, leaves predict one of those. Without, they predict numbers if `regression` is
    set, and otherwise their own labels are the classes. Features are names or column numbers.
    """

    def __init__(
        self,
        source: str,
        feature_names: Sequence[str] | None = None,
        *,
        classes: Sequence[Any] | None = None,
        regression: bool = False,
        precision: Precision = Precision.FLOAT64,
        hand_made: bool = False,
    ) -> None:
        self.source, self.feature_names = source, feature_names
        self.classes, self.regression = classes, regression
        self.precision, self.hand_made = precision, hand_made
        self._parents: list[int] = []
        self._branches = _BranchColumns()
        self._contents: list[Any] = []  # a split's feature, or a leaf's prediction
        self._splits: list[int] = []
        self._tallies: dict[int, Tally] = {}
        self._cut_off: list[int] = []
        self._notes: dict[str, dict[int, Any]] = {}

    from_arrays = staticmethod(binary_tree)

    def split(self, feature: str | int, parent: int = -1, branch: Branch = _UNCONDITIONAL) -> int:
        """Adds a node that tests a feature, and returns it for use as a `parent`."""
        node = self.leaf(feature, parent, branch)
        self._splits.append(node)
        return node

    def leaf(
        self,
        prediction: Any,
        parent: int = -1,
        branch: Branch = _UNCONDITIONAL,
        count: float | None = None,
        class_counts: Sequence[float] | None = None,
    ) -> int:
        """Adds a leaf, with the number of training rows in it, or the number for each class."""
        node = len(self._parents)
        self._parents.append(parent)
        self._branches.add(branch if parent >= 0 else _UNCONDITIONAL)
        self._contents.append(prediction)
        if count is not None or class_counts is not None:
            self._tallies[node] = Tally(count, class_counts)
        return node

    def cut_off(self, parent: int, branch: Branch) -> int:
        """Adds a node for a branch that the source leaves out. Rows that reach it are refused."""
        self._cut_off.append(self.leaf(None, parent, branch))
        return self._cut_off[-1]

    def note(self, node: int, name: str, value: float | str) -> None:
        """Keeps a side note, such as a split's gain, which `details` can show."""
        self._notes.setdefault(name, {})[node] = value

    def build(self, n_trees: int = 1) -> TreeData:
        """Node ids are the order in which the nodes were added.

        Several trees, each added whole and in preorder, make a forest.
        """
        check_size(len(self._parents), n_trees=n_trees)
        ids, shape = self._outline(n_trees)
        contents = objects(self._contents)[ids]
        tested = Coded.of(contents[~shape.is_leaf].tolist())
        feature = np.full(shape.n_nodes, -1)
        feature[~shape.is_leaf] = tested.codes
        inputs, columns = self._inputs(list(tested.values))
        branches, categories = self._branches.stored(ids, feature[shape.parent], len(columns))
        if np.bincount(shape.parent[branches.takes_missing], minlength=1).max() > 1:
            raise SourceError("two branches of one split take missing values; keep one")
        features = tuple(
            Feature(inputs.names[column], column, known)
            for column, known in zip(columns, categories)
        )
        outcomes = self._outcomes(contents, ids, shape)
        origin = Origin(self.source)
        return TreeData(shape, ids, feature, branches, outcomes, features, inputs, origin)

    def _outline(self, n_trees: int) -> tuple[Array, Shape]:
        """The nodes in preorder, and their shape."""
        parents = np.array(self._parents, np.intp)
        if not len(parents) or parents[0] != -1:
            raise SourceError("a tree starts with its root, which has no parent")
        if np.count_nonzero(parents < 0) > n_trees or (parents >= np.arange(len(parents))).any():
            raise SourceError("every node after the root needs a parent that was added before it")
        shape = Shape(parents)
        if not np.array_equal(np.flatnonzero(~shape.is_leaf), self._splits):
            raise SourceError("every split needs a child, and a leaf can have none")
        if shape.is_in_preorder:
            return np.arange(len(parents)), shape
        return _in_preorder(shape)

    def _inputs(self, tested: list[Any]) -> tuple[Inputs, list[int]]:
        """The inputs, and the column of each tested feature."""
        inputs = Inputs(precision=self.precision, hand_made=self.hand_made)
        if self.feature_names is not None:
            names = tuple(self.feature_names)
            columns: dict[Any, int] = {name: at for at, name in enumerate(names)}
            columns |= {at: at for at in range(len(names))}
            for feature in tested:
                if feature not in columns:
                    raise SourceError(f"a split tests {quoted(feature)}, which is not a feature")
            return replace(inputs, names=names), [columns[feature] for feature in tested]
        if all(isinstance(feature, int) and 0 <= feature < _MAX_COLUMN for feature in tested):
            names = Inputs.placeholders(max(tested, default=-1) + 1)
            return replace(inputs, names=names, named=False, order=ColumnOrder.OPEN), tested
        inputs = replace(inputs, names=tuple(map(str, tested)), order=ColumnOrder.UNKNOWN)
        return inputs, list(range(len(tested)))

    def _outcomes(self, contents: Array, ids: Array, shape: Shape) -> Outcomes:
        cut_off = np.isin(ids, self._cut_off) if self._cut_off else None
        leaves = np.flatnonzero(shape.is_leaf if cut_off is None else shape.is_leaf & ~cut_off)
        notes = {name: objects([*map(own.get, ids.tolist())]) for name, own in self._notes.items()}
        outcomes = self._predictions(contents[leaves].tolist(), leaves, shape.n_nodes)
        outcomes = replace(outcomes, cut_off=cut_off, notes=notes)
        if not self._tallies:
            return outcomes
        tallies = list(map(self._tallies.get, ids[leaves].tolist()))
        return with_tallies(outcomes, shape, leaves, tallies)

    def _predictions(self, predictions: list[Any], leaves: Array, n_nodes: int) -> Outcomes:
        if self.regression:
            numbers = np.array(predictions, float)
            values = np.full((n_nodes, numbers[:1].size or 1), np.nan)
            values[leaves] = numbers.reshape(-1, values.shape[1])
            return Outcomes(OutcomeKind.VALUE, values)
        known = [] if self.classes is None else list(self.classes)
        labels = Coded.of(known + predictions)
        if known and len(labels.values) != len(known):
            raise SourceError(f"a leaf must predict one of the distinct classes {listed(known)}")
        codes = np.full((n_nodes, 1), -1)
        codes[leaves, 0] = labels.codes[len(known) :]
        return Outcomes(OutcomeKind.CLASS, codes, (tuple(labels.values),))


def _in_preorder(added: Shape) -> tuple[Array, Shape]:
    """`added` has its parents before their children, so its subtree sizes are right."""
    position, next_free = [0] * added.n_nodes, [1] * added.n_nodes
    for node, (parent, size) in enumerate(zip(added.parent.tolist(), added.size.tolist())):
        if node:
            position[node] = next_free[parent]
            next_free[parent] += size
            next_free[node] = position[node] + 1
    ids = np.argsort(position)
    return ids, Shape(np.append(position, -1)[added.parent[ids]])
