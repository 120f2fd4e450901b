"""Objects that hold tree models, and change or combine their answers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from treeviz.model.combination import Combination, Link
from treeviz.model.schema import Feature
from treeviz.model.sources import Committee, Wrapper
from treeviz.model.tree import TreeData
from treeviz.readers.models.common import model_inputs
from treeviz.readers.models.sklearn_objectives import as_it_answers
from treeviz.util.errors import SourceError

_THRESHOLDED = ("FixedThresholdClassifier", "TunedThresholdClassifierCV")
_SIDES = ("the rest", "this class")


def read_wrapper(model: Any) -> Wrapper | Committee | None:
    """None if it is none of scikit-learn's."""
    kinds = {kind.__name__ for kind in type(model).__mro__}
    if "FrozenEstimator" in kinds:  # it passes on every attribute, so it is looked for first
        return Wrapper(model.estimator)
    if hasattr(model, "best_estimator_"):
        return Wrapper(model.best_estimator_)
    try:
        members = _members(model, kinds)
    except AttributeError:
        raise SourceError(
            f"this {type(model).__name__} is not fitted; call its fit(X, y) first"
        ) from None
    if not members:
        return None
    combination = as_it_answers(model)
    if getattr(model, "multilabel_", False):
        combination = replace(
            combination, link=Link.LOGISTIC, classes=((0, 1),) * len(model.classes_)
        )
    keeps_scores = not kinds.isdisjoint(_THRESHOLDED)
    return Committee(type(model).__name__, members, combination, keeps_scores)


def read_folds(boosters: Any) -> Committee:
    refusal = "it has a model for each fold, and no one answer; load one, such as its boosters[0]"
    members = list(map(Wrapper, boosters.boosters))
    if not members:
        raise SourceError("this CVBooster has no models; train it with lightgbm.cv")
    return Committee("CVBooster", members, Combination(refusal=refusal))


def members_of(model: Any) -> list[Any]:
    """The models in a forest, a bag or a booster."""
    members = getattr(model, "estimators_", None)
    is_ensemble = any(hasattr(model, key) for key in ("n_estimators", "n_estimators_"))
    return list(getattr(members, "flat", members)) if is_ensemble and members is not None else []


def _members(model: Any, kinds: set[str]) -> list[Wrapper]:
    if "TransformedTargetRegressor" in kinds:
        return [Wrapper(model.regressor_)]
    if not kinds.isdisjoint(_THRESHOLDED):
        return [Wrapper(getattr(model, "estimator_", model.estimator))]
    if "CalibratedClassifierCV" in kinds:
        return [Wrapper(each.estimator) for each in model.calibrated_classifiers_]
    if "OneVsRestClassifier" in kinds:
        # A label that never varies gets a stand-in, which has no trees.
        varied = ((at, m) for at, m in enumerate(model.estimators_) if not hasattr(m, "y_"))
        return [Wrapper(member, partial(_against_the_rest, model, at)) for at, member in varied]
    if "_MultiOutputEstimator" in kinds:
        return [Wrapper(m, partial(_for_output, at)) for at, m in enumerate(model.estimators_)]
    members = members_of(model)
    if all(hasattr(member, "tree_") for member in members):
        return []
    return [Wrapper(member, partial(_in_bag, model, at)) for at, member in enumerate(members)]


def _for_output(output: int, tree: TreeData) -> TreeData:
    return replace(tree, origin=replace(tree.origin, output=output))


def _against_the_rest(model: Any, position: int, tree: TreeData) -> TreeData:
    """Each member was fitted on 0 and 1."""
    classes = tuple(model.classes_.tolist())
    if model.multilabel_:
        return _for_output(position, tree)
    if len(classes) == 2:
        return _with_classes(tree, classes)
    tree = _with_classes(tree, _SIDES)
    return replace(tree, origin=replace(tree.origin, classes=classes, class_index=position))


def _with_classes(tree: TreeData, classes: Sequence[Any]) -> TreeData:
    """For a member that knows each class only by its position."""
    own = tuple(classes[int(code)] for code in tree.classes_and_names[0])
    if tree.outcomes.is_class:
        return replace(tree, outcomes=replace(tree.outcomes, classes=(own,)))
    return replace(tree, origin=replace(tree.origin, classes=own))


def _in_bag(model: Any, position: int, tree: TreeData) -> TreeData:
    """A bag shows each member an array of some of the columns, in any order."""
    if not hasattr(model, "estimators_features_"):
        return tree
    columns = model.estimators_features_[position].tolist()
    outer = model_inputs(getattr(model, "feature_names_in_", None), model.n_features_in_)

    def placed(feature: Feature) -> Feature:
        if feature.statistic and not feature.made_by:
            parts = (part._replace(column=columns[part.column]) for part in feature.statistic.parts)
            statistic = replace(feature.statistic, parts=tuple(parts))
            return replace(feature, name=statistic.name(outer.names), statistic=statistic)
        if feature.made_by or feature.column < 0:
            return feature
        column = columns[feature.column]
        return replace(feature, name=outer.names[column], column=column)

    features = tuple(map(placed, tree.features))
    pipeline = tree.pipeline
    if pipeline is not None:
        transform = pipeline.transform
        pipeline = pipeline._replace(
            transform=lambda rows: transform(np.asarray(rows)[:, columns]),
            categories={columns[at]: known for at, known in pipeline.categories.items()},
        )
    inputs = replace(tree.inputs, names=outer.names, named=outer.named)
    tree = replace(tree, features=features, inputs=inputs, pipeline=pipeline)
    return _with_classes(tree, model.classes_.tolist()) if hasattr(model, "classes_") else tree
