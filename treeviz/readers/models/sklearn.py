"""scikit-learn's trees, and its ensembles of them."""

import copy
from dataclasses import replace
from typing import Any

import numpy as np

from treeviz.model.builder import TreeBuilder
from treeviz.model.origin import MissingRule, Origin, Trait, VoteWeight
from treeviz.model.outcomes import OutcomeKind
from treeviz.model.schema import Precision
from treeviz.model.sources import Committee, Model, Whole, Wrapper
from treeviz.model.tree import TreeData
from treeviz.readers.models.common import model_inputs
from treeviz.readers.models.sklearn_nodes import (
    Part,
    classes_of,
    classic_part,
    histogram_part,
    side_by_side,
    takes_missing,
)
from treeviz.readers.models.sklearn_objectives import combination_of, usual_depth
from treeviz.readers.models.sklearn_weights import with_weighting
from treeviz.readers.models.wrappers import members_of, read_wrapper
from treeviz.util.errors import SourceError


def read(model: Any) -> Model | Wrapper | Committee:
    name = type(model).__name__
    if (wrapper := read_wrapper(model)) is not None:
        return wrapper
    if hasattr(model, "tree_"):
        _require_sklearn_tree(model)
        return Model(1, _Trees(model, [model]).tree)
    members = members_of(model)
    if hasattr(model, "_predictors"):
        members = [predictor for of_round in model._predictors for predictor in of_round]
    elif members:
        _require_sklearn_tree(members[0])
    if members:
        trees = _Trees(model, members)
        return Model(len(members), trees.tree, trees.whole)
    if hasattr(model, "cv_results_"):
        raise SourceError(f"this {name} kept no model; fit it with refit=True")
    tree_like = any(word in name for word in ("Tree", "Forest", "Boost", "Bagging", "Search"))
    if tree_like and hasattr(model, "fit") and not hasattr(model, "n_features_in_"):
        raise SourceError(f"this {name} is not fitted; call its fit(X, y) first")
    raise SourceError(
        f"{name} is not a decision tree or an ensemble of them; if it holds one, pass that"
    )


def _require_sklearn_tree(model: Any) -> None:
    """Other libraries keep a `tree_` too, whose values may be survival curves or effects."""
    known = ("DecisionTreeClassifier", "DecisionTreeRegressor")
    if not any(
        k.__name__ in known and k.__module__.startswith("sklearn.") for k in type(model).__mro__
    ):
        raise SourceError(
            f"{type(model).__name__} is not one of scikit-learn's trees, so what its leaves hold "
            "is unknown; a reader plugin can add it"
        )


class _Trees:
    def __init__(self, model: Any, members: list[Any]) -> None:
        # Trees are built later, and by then the model may have been fitted again.
        self.model, self.members = copy.copy(model), members
        self.is_histogram = hasattr(model, "_predictors")
        self.inputs = model_inputs(
            getattr(model, "feature_names_in_", None),
            model.n_features_in_,
            precision=Precision.FLOAT64 if self.is_histogram else Precision.FLOAT32,
        )

    def tree(self, index: int) -> TreeData:
        part, origin = self._part(index), self._origin(index)
        outcomes = with_weighting(part.outcomes)
        if outcomes.class_weights and not np.allclose(
            outcomes.class_weights, outcomes.class_weights[0]
        ):
            origin = replace(origin, notes=(*origin.notes, Trait.WEIGHS_CLASSES))
        return self._built(part._replace(outcomes=outcomes), origin)

    def whole(self) -> Whole:
        parts = list(map(self._part, range(len(self.members))))
        forest = self._built(side_by_side(parts, len(self.inputs.names)), self._origin(0))
        combination = combination_of(self.model, forest)
        return Whole(None if combination.live else forest, combination)

    def _part(self, index: int) -> Part:
        model, member = self.model, self.members[index]
        if self.is_histogram:
            return histogram_part(model, member, self.inputs)
        subsets = getattr(model, "estimators_features_", None)
        columns = None if subsets is None else np.asarray(subsets[index])
        return classic_part(model, member, self.inputs, columns)

    def _built(self, part: Part, origin: Origin) -> TreeData:
        tree = TreeBuilder.from_arrays(*part, self.inputs, origin)
        if not hasattr(self.model, "offset_"):
            return tree
        # An isolation tree's leaf stands for its depth plus the usual depth of what it holds.
        lengths = tree.shape.depth + usual_depth(np.asarray(tree.outcomes.support))
        outcomes = replace(tree.outcomes, kind=OutcomeKind.PATH_LENGTH, values=lengths[:, None])
        return replace(tree, outcomes=outcomes)

    def _origin(self, index: int) -> Origin:
        model = self.model
        rules = (MissingRule.LARGER_BRANCH,) if takes_missing(model) else ()
        origin = Origin(type(model).__name__, index, len(self.members), missing_rules=rules)
        if hasattr(model, "estimator_weights_"):
            weight = VoteWeight(float(model.estimator_weights_[index]))
            return replace(origin, round=index, notes=(weight,))
        if not hasattr(model, "train_score_"):
            return origin
        per_round = len(model._predictors[0] if self.is_histogram else model.estimators_[0])
        return replace(
            origin,
            round=index // per_round,
            classes=next(iter(classes_of(model)), ()),
            class_index=index % per_round if per_round > 1 else None,
        )
