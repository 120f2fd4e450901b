"""How each of scikit-learn's ensembles turns its trees' leaves into a prediction."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from treeviz.model.combination import Combination, Link, LiveModel, Pooling, of_one_tree
from treeviz.model.tree import TreeData
from treeviz.readers.models.sklearn_nodes import classes_of
from treeviz.util.columns import Array

_LINKS = {
    "IdentityLink": (Link.IDENTITY, 1.0),
    "LogLink": (Link.EXP, 1.0),
    "LogitLink": (Link.LOGISTIC, 1.0),
    "HalfLogitLink": (Link.LOGISTIC, 2.0),
    "MultinomialLogit": (Link.SOFTMAX, 1.0),
}
_ROUNDING = 1e-12  # an isolation forest's offset may be the very score of a training row


def combination_of(model: Any, forest: TreeData) -> Combination:
    n_trees = len(forest.shape.roots)
    if hasattr(model, "train_score_"):
        return _boosted(model, n_trees)
    if hasattr(model, "estimator_weights_"):
        return _adaptive(model, n_trees)
    if hasattr(model, "offset_"):
        usual = float(usual_depth(np.array(model.max_samples_)))
        return Combination(
            link=Link.ANOMALY,
            scale=1 / (usual or 1),
            divisor=n_trees,
            classes=((-1, 1),),
            cut=float(model.offset_) - _ROUNDING,
        )
    return replace(of_one_tree(forest), divisor=n_trees)


def as_it_answers(model: Any) -> Combination:
    """For a model whose answer is more than its trees can tell."""
    return Combination(classes=classes_of(model), live=LiveModel.of(model))


def _boosted(model: Any, n_trees: int) -> Combination:
    loss = getattr(model, "_loss", None)
    name = type(getattr(loss, "link", None)).__name__
    if hasattr(model, "_predictors"):
        base, cut = model._baseline_prediction, 0.5
    elif model.init is None or isinstance(model.init, str):
        # It gives the second class to a row that is right between the two.
        base = model._raw_predict_init(np.zeros((1, model.n_features_in_)))
        cut = math.nextafter(0.5, 0)
    else:  # it starts from another model's prediction for the row
        return as_it_answers(model)
    if name not in _LINKS:
        return as_it_answers(model)
    outputs = tuple(tree % base.size for tree in range(n_trees))
    link, scale = _LINKS[name]
    base = tuple(base.ravel().tolist())
    return Combination(base, link, scale, outputs=outputs, classes=classes_of(model), cut=cut)


def _adaptive(model: Any, n_trees: int) -> Combination:
    weights, classes = tuple(model.estimator_weights_[:n_trees].tolist()), classes_of(model)
    if not classes:
        return Combination(pooling=Pooling.MEDIAN, weights=weights)
    n_classes, total = len(classes[0]), float(model.estimator_weights_.sum())
    if getattr(model, "algorithm", "") == "SAMME.R" or n_classes < 2:
        return as_it_answers(model)
    votes = Combination(pooling=Pooling.VOTE, weights=weights, classes=classes)
    if n_classes == 2:  # its one score is the second class's votes less the first's
        return replace(votes, link=Link.LOGISTIC, divisor=total / 2)
    scale = 1 / (n_classes - 1)
    return replace(votes, base=(0.0,) * n_classes, link=Link.SOFTMAX, scale=scale, divisor=total)


def usual_depth(n_rows: Array) -> Array:
    """How deep a row lies, on average, in an isolation tree that is grown in full on so many."""
    depth = 2 * (np.log(np.maximum(n_rows - 1, 1)) + np.euler_gamma) - 2 * (n_rows - 1) / n_rows
    return np.where(n_rows > 2, depth, n_rows - 1)
