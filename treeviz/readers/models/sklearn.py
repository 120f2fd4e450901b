"""scikit-learn's trees, the ensembles of them, and the wrappers around those."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from treeviz.model.binary import BinarySplits, CategorySplit
from treeviz.model.builder import TreeBuilder
from treeviz.model.origin import MissingRule, Origin, Trait, VoteWeight
from treeviz.model.outcomes import OutcomeKind, Outcomes
from treeviz.model.schema import Feature, Inputs, Precision
from treeviz.model.sources import Model, Wrapper
from treeviz.model.tree import TreeData
from treeviz.readers.models.common import model_inputs, set_bits
from treeviz.util.cells import is_missing
from treeviz.util.columns import Array
from treeviz.util.errors import SourceError

_WHOLE = 1e-5  # how near a count must be to a whole number
_BITSET, _HASHED = 1, 2  # values of `split_kind`


def read(model: Any) -> Model | Wrapper:
    name = type(model).__name__
    if hasattr(model, "best_estimator_"):
        return Wrapper(model.best_estimator_)
    if hasattr(model, "tree_"):
        _require_sklearn_tree(model)
        return Model(1, lambda _: _classic_tree(model, model, _origin(model)))
    if hasattr(model, "_predictors"):
        return Model(sum(map(len, model._predictors)), partial(_histogram_tree, model))
    members = getattr(model, "estimators_", None)
    members = [] if members is None else list(getattr(members, "flat", members))
    ensemble = any(hasattr(model, key) for key in ("n_estimators", "n_estimators_"))
    if members and ensemble and all(hasattr(member, "tree_") for member in members):
        _require_sklearn_tree(members[0])
        return Model(len(members), partial(_member, model, members))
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


def _origin(model: Any, index: int = 0, count: int = 1) -> Origin:
    return Origin(type(model).__name__, index, count, missing_rules=(MissingRule.LARGER_BRANCH,))


def _boosted(model: Any, index: int, count: int, per_round: int) -> Origin:
    return replace(
        _origin(model, index, count),
        round=index // per_round,
        classes=tuple(model.classes_.tolist()) if hasattr(model, "classes_") else (),
        class_index=index % per_round if per_round > 1 else None,
    )


def _inputs(model: Any, **details: Any) -> Inputs:
    return model_inputs(getattr(model, "feature_names_in_", None), model.n_features_in_, **details)


def _member(model: Any, members: list[Any], index: int) -> TreeData:
    origin, columns = _origin(model, index, len(members)), None
    if hasattr(model, "train_score_"):
        origin = _boosted(model, index, len(members), model.estimators_.shape[1])
    elif hasattr(model, "estimator_weights_"):
        weight = VoteWeight(float(model.estimator_weights_[index]))
        origin = replace(origin, round=index, notes=(weight,))
    elif hasattr(model, "estimators_features_"):
        columns = np.asarray(model.estimators_features_[index])
    return _classic_tree(model, members[index], origin, columns)


def _classic_tree(
    model: Any, member: Any, origin: Origin, columns: Array | None = None
) -> TreeData:
    nodes, inputs = member.tree_, _inputs(model, precision=Precision.FLOAT32)
    left, right, counts = nodes.children_left, nodes.children_right, nodes.n_node_samples
    feature = nodes.feature if columns is None else columns[np.maximum(nodes.feature, 0)]
    missing_left = nodes.missing_go_to_left.astype(bool)

    holder = model if getattr(model, "_categorical_encoder", None) is not None else member
    features = {}
    if getattr(holder, "_categorical_encoder", None) is not None:
        categorical = np.flatnonzero(holder.is_categorical_)
        if holder is not model and columns is not None:
            categorical = columns[categorical]
        features = _categorical(inputs, categorical, holder._categorical_encoder)
    categories = {}
    kinds = getattr(nodes, "split_kind", np.zeros(0))
    for node in np.flatnonzero(kinds > 0).tolist():
        count, words = len(features[feature[node]].categories), nodes._left_cat_bitset[node]
        chosen = set_bits(words) if kinds[node] == _BITSET else _hashed_left(words[0], count)
        categories[node] = CategorySplit.of(
            chosen, count, left=True, unseen_left=missing_left[node]
        )

    splits = BinarySplits(
        left, right, feature, nodes.threshold, missing_left, False, categories=categories
    )
    splits = replace(splits, learned_missing=_learned(splits, counts))
    if hasattr(model, "train_score_") and not _takes_missing(model):
        splits, origin = replace(splits, missing_left=None), replace(origin, missing_rules=())
    outcomes = _outcomes(model, member)
    if outcomes.class_weights and not np.allclose(
        outcomes.class_weights, outcomes.class_weights[0]
    ):
        origin = replace(origin, notes=(*origin.notes, Trait.WEIGHS_CLASSES))
    tree = TreeBuilder.from_arrays(splits, outcomes, features, inputs, origin)
    return _with_path_lengths(tree) if hasattr(model, "offset_") else tree


def _takes_missing(model: Any) -> bool:
    return hasattr(model, "__sklearn_tags__") and model.__sklearn_tags__().input_tags.allow_nan


def _categorical(inputs: Inputs, columns: Array, encoder: Any) -> dict[int, Feature]:
    return {
        column: Feature(
            inputs.names[column],
            column,
            tuple(c for c in known.tolist() if not is_missing(c)),
            lists_all=True,
        )
        for column, known in zip(columns.tolist(), encoder.categories_)
    }


def _hashed_left(seed: int, count: int) -> list[int]:
    """Extra trees send a category left if the lowbias32 hash of `seed ^ code` is odd."""
    mixed = np.arange(count, dtype=np.uint32) ^ np.uint32(seed)
    for shift, factor in ((16, 0x7FEB352D), (15, 0x846CA68B), (16, 1)):
        mixed = (mixed ^ mixed >> shift) * np.uint32(factor)
    return np.flatnonzero(mixed & 1).tolist()


def _learned(splits: BinarySplits, counts: Array) -> Array:
    """Untaught, missing values follow the majority; so a feature that does not had some."""
    departs = splits.missing_left != (counts[splits.left] > counts[splits.right])
    taught = (splits.left >= 0) & (departs | np.isposinf(splits.threshold))
    return np.isin(splits.feature, splits.feature[taught])


def _outcomes(model: Any, member: Any) -> Outcomes:
    nodes = member.tree_
    counts, value = nodes.n_node_samples, nodes.value
    if hasattr(model, "train_score_"):
        return Outcomes(
            OutcomeKind.CONTRIBUTION, value[:, :, 0] * model.learning_rate, support=counts
        )
    if hasattr(model, "one_hot_encoder_"):  # RandomTreesEmbedding, whose targets are random
        return Outcomes(
            OutcomeKind.LEAF_ID, np.arange(len(counts), dtype=float)[:, None], support=counts
        )
    if not hasattr(member, "classes_"):
        return Outcomes(OutcomeKind.VALUE, value[:, :, 0].copy(), support=counts)
    if member.n_outputs_ > 1:
        classes = tuple(tuple(labels.tolist()) for labels in model.classes_)
        return Outcomes(OutcomeKind.CLASS, value.argmax(axis=2), classes, support=counts)
    shares = value[:, 0] / np.maximum(value[:, 0].sum(axis=1, keepdims=True), 1e-300)
    if shares.shape[1] < len(model.classes_):  # a bagged member may not have met every class
        met, shares = shares, np.zeros((len(shares), len(model.classes_)))
        shares[:, member.classes_.astype(int)] = met
    totals = shares * nodes.weighted_n_node_samples[:, None]
    is_plain = np.array_equal(nodes.weighted_n_node_samples, counts) and _are_whole(totals)
    weights = () if is_plain else _class_weights(totals, counts)
    return Outcomes(
        OutcomeKind.CLASS,
        shares.argmax(axis=1)[:, None],
        (tuple(model.classes_.tolist()),),
        shares=shares,
        support=counts,
        weighted=not is_plain,
        class_weights=weights,
    )


def _are_whole(numbers: Array) -> bool:
    return bool(np.abs(numbers - np.rint(numbers)).max() < _WHOLE)


def _class_weights(totals: Array, counts: Array) -> tuple[float, ...]:
    """The one weight for each class that turns every node's weighted totals into its true counts.

    Empty if there is none or more than one, as when rows were weighted one by one.
    """
    met = totals[0] > 0
    per_weight, _, rank, _ = np.linalg.lstsq(totals[:, met], counts, rcond=1e-9)
    true_counts = totals[:, met] * per_weight
    adds_up = np.abs(true_counts.sum(axis=1) - counts).max() < _WHOLE
    if rank < met.sum() or not (adds_up and _are_whole(true_counts) and (per_weight > 0).all()):
        return ()
    weights = np.ones(len(met))
    weights[met] = 1 / per_weight
    return tuple(weights.tolist())


def _with_path_lengths(tree: TreeData) -> TreeData:
    """An isolation tree's leaf stands for its depth plus the usual depth of what it holds."""
    n = np.asarray(tree.outcomes.support)
    rest = 2 * (np.log(np.maximum(n - 1, 1)) + np.euler_gamma) - 2 * (n - 1) / n
    lengths = tree.shape.depth + np.where(n > 2, rest, n - 1)
    return replace(tree, outcomes=Outcomes(OutcomeKind.PATH_LENGTH, lengths[:, None], support=n))


def _histogram_tree(model: Any, index: int) -> TreeData:
    per_round = len(model._predictors[0])
    predictor = model._predictors[index // per_round][index % per_round]
    nodes, inputs = predictor.nodes, _inputs(model)
    feature, features = nodes["feature_idx"].astype(np.intp), {}
    if model.is_categorical_ is not None:
        # The model moves its categorical columns to the front.
        feature = np.argsort(~model.is_categorical_, kind="stable")[feature]
        encoder = model._preprocessor.named_transformers_["encoder"]
        features = _categorical(inputs, np.flatnonzero(model.is_categorical_), encoder)
    is_leaf, missing_left = nodes["is_leaf"].astype(bool), nodes["missing_go_to_left"].astype(bool)
    categories = {
        node: CategorySplit.of(
            set_bits(predictor.raw_left_cat_bitsets[nodes["bitset_idx"][node]]),
            len(features[feature[node]].categories),
            left=True,
            unseen_left=missing_left[node],
        )
        for node in np.flatnonzero(nodes["is_categorical"].astype(bool) & ~is_leaf).tolist()
    }
    left, right = (np.where(is_leaf, -1, nodes[side].astype(np.intp)) for side in ("left", "right"))
    splits = BinarySplits(
        left, right, feature, nodes["num_threshold"], missing_left, False, categories=categories
    )
    return TreeBuilder.from_arrays(
        replace(splits, learned_missing=_learned(splits, nodes["count"])),
        Outcomes(OutcomeKind.CONTRIBUTION, nodes["value"][:, None], support=nodes["count"]),
        features,
        inputs,
        _boosted(model, index, len(model._predictors) * per_round, per_round),
    )
