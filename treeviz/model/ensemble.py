"""A whole model: its trees one by one, all of them as a forest, and how they combine."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.model.combination import Combination, Pooling, of_one_tree
from treeviz.model.sources import Model, Whole
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array

_UNKNOWN = Combination(refusal="its reader does not say how its trees combine")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EnsembleData(Model):
    """`treeviz.Ensemble` adds the methods that users call."""

    forest: TreeData | None
    combination: Combination

    @cached_property
    def sample(self) -> TreeData:
        """Some of its trees, to tell the columns that it takes and where it came from."""
        return self.forest or self.tree(0)

    def forests(self) -> Iterable[TreeData]:
        """All its trees, together if they can be and else one by one."""
        return [self.forest] if self.forest else map(self.tree, range(self.count))

    @cached_property
    def node_scores(self) -> Array:
        """For each of its tree's scores and each node of the forest, what a row there adds."""
        assert self.forest is not None
        outcomes, combination = self.forest.outcomes, self.combination
        scores = outcomes.values.T
        if combination.pooling is Pooling.VOTE:
            n_classes = len(combination.classes[0])
            scores = np.where(scores == np.arange(n_classes)[:, None], 1, -1 / (n_classes - 1))
            scores = scores[-len(combination.base) :]
        elif outcomes.shares is not None:
            scores = outcomes.shares.T
        if combination.weights and combination.pooling is not Pooling.MEDIAN:
            scores = scores * np.array(combination.weights)[self.forest.shape.tree_number]
        return np.ascontiguousarray(scores, float)

    @cached_property
    def is_finite(self) -> bool:
        assert self.forest is not None
        at_leaves = self.node_scores[:, self.forest.shape.is_leaf]
        return bool(np.isfinite(at_leaves).all() and np.isfinite(self.combination.base).all())

    @cached_property
    def tree_outputs(self) -> Array:
        """For each tree, the first score that it adds to."""
        return np.array(self.combination.outputs or [0] * self.count, np.intp)

    @property
    def source(self) -> str:
        """To follow "this" in a sentence."""
        return self.sample.origin.source.removeprefix("a ")


def whole_of(model: Model) -> Whole:
    """A single tree counts as a model of one."""
    if model.whole is not None:
        return model.whole()
    if model.count > 1:
        return Whole(None, _UNKNOWN)
    tree = model.tree(0)
    return Whole(tree, of_one_tree(tree))


def as_ensemble(source: Model | TreeData) -> EnsembleData:
    if isinstance(source, EnsembleData):
        return source
    model = source if isinstance(source, Model) else Model(1, lambda _: source)
    whole = whole_of(model)
    known = (lambda: whole) if model.is_ensemble else None
    return EnsembleData(model.count, model.tree, known, **whole._asdict())
