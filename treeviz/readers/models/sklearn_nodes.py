"""The nodes of one of scikit-learn's trees, of the classic kind or from a histogram booster."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.binary import BinarySplits, CategorySplit
from treeviz.model.outcomes import OutcomeKind, Outcomes
from treeviz.model.schema import Feature, Inputs
from treeviz.readers.models.common import set_bits
from treeviz.util.cells import is_missing
from treeviz.util.columns import Array

_BITSET, _HASHED = 1, 2  # values of `split_kind`
CRITERIA = {
    "squared_error": "MSE",
    "friedman_mse": "MSE",
    "mse": "MSE",
    "absolute_error": "MAE",
    "poisson": "poisson",
}


class Part(NamedTuple):
    """One tree, in the library's order of nodes."""

    splits: BinarySplits
    outcomes: Outcomes
    features: dict[int, Feature]  # those that are more than a plain number, by column


def classic_part(model: Any, member: Any, inputs: Inputs, columns: Array | None = None) -> Part:
    """`columns` are those of the model that the member saw, if it did not see all in order."""
    nodes = member.tree_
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
    splits = replace(splits, learned_missing=learned_missing(splits, counts))
    if not takes_missing(model):
        splits = replace(splits, missing_left=None)
    return Part(splits, _outcomes(model, member), features)


def takes_missing(model: Any) -> bool:
    """Gradient boosting refuses them, though its trees would not."""
    if not hasattr(model, "train_score_"):
        return True
    return hasattr(model, "__sklearn_tags__") and model.__sklearn_tags__().input_tags.allow_nan


def histogram_part(model: Any, predictor: Any, inputs: Inputs) -> Part:
    nodes = predictor.nodes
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
    return Part(
        replace(splits, learned_missing=learned_missing(splits, nodes["count"])),
        Outcomes(OutcomeKind.CONTRIBUTION, nodes["value"][:, None], support=nodes["count"]),
        features,
    )


def side_by_side(parts: Sequence[Part], n_columns: int) -> Part:
    """Members may each know other categories of one column, so features are numbered afresh."""
    numbers: dict[Feature, int] = {}
    categories: dict[int, CategorySplit] = {}
    tested, start = [], 0
    for splits, _, features in parts:
        tested.append(splits.feature.copy())
        for column, feature in features.items():
            number = numbers.setdefault(feature, n_columns + len(numbers))
            tested[-1][splits.feature == column] = number
        categories |= {start + node: split for node, split in splits.categories.items()}
        start += len(splits.left)

    def joined(records: Sequence[Any], *names: str) -> dict[str, Any]:
        present = (name for name in names if getattr(records[0], name) is not None)
        return {name: np.concatenate([getattr(r, name) for r in records]) for name in present}

    all_splits, all_outcomes, _ = zip(*parts)
    return Part(
        replace(
            all_splits[0],
            **joined(all_splits, "left", "right", "threshold", "missing_left", "learned_missing"),
            feature=np.concatenate(tested),
            categories=categories,
            sizes=[len(splits.left) for splits in all_splits],
        ),
        replace(
            all_outcomes[0],
            **joined(all_outcomes, "values", "shares", "support", "impurity"),
            weight=np.concatenate([outcomes.cover for outcomes in all_outcomes]),
        ),
        {number: feature for feature, number in numbers.items()},
    )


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


def learned_missing(splits: BinarySplits, counts: Array) -> Array:
    """Untaught, missing values follow the majority; so a feature that does not had some."""
    departs = splits.missing_left != (counts[splits.left] > counts[splits.right])
    taught = (splits.left >= 0) & (departs | np.isposinf(splits.threshold))
    return np.isin(splits.feature, splits.feature[taught])


def _outcomes(model: Any, member: Any) -> Outcomes:
    nodes = member.tree_
    counts, value, weights = nodes.n_node_samples, nodes.value, nodes.weighted_n_node_samples
    weight = None if np.array_equal(weights, counts) else weights.copy()
    found = Outcomes(OutcomeKind.VALUE, value[:, :, 0].copy(), support=counts, weight=weight)
    if hasattr(model, "train_score_"):
        scaled = found.values * model.learning_rate
        return replace(found, kind=OutcomeKind.CONTRIBUTION, values=scaled)
    if hasattr(model, "one_hot_encoder_"):  # RandomTreesEmbedding, whose targets are random
        numbers = np.arange(len(counts), dtype=float)[:, None]
        return Outcomes(OutcomeKind.LEAF_ID, numbers, support=counts)
    if hasattr(model, "offset_"):  # an isolation forest's targets are random too
        return found
    if not hasattr(member, "classes_"):
        criterion = CRITERIA.get(str(member.criterion), "impurity")
        return replace(found, criterion=criterion, impurity=np.maximum(nodes.impurity, 0))
    found = replace(found, criterion="entropy" * (member.criterion in ("entropy", "log_loss")))

    totals = value.sum(axis=2, keepdims=True)
    if np.abs(totals - 1).max() > 1e-9:  # before 1.4, these were sums of weights
        value = value / np.maximum(totals, 1e-300)
    classes = classes_of(model)
    if member.n_outputs_ == 1 and value.shape[2] < len(classes[0]):
        # A bagged member may not have met every class.
        met, value = value, np.zeros((len(value), 1, len(classes[0])))
        value[..., member.classes_.astype(int)] = met
    shares = np.hstack([value[:, output, : len(own)] for output, own in enumerate(classes)])
    return replace(
        found, kind=OutcomeKind.CLASS, values=value.argmax(axis=2), classes=classes, shares=shares
    )


def classes_of(model: Any) -> tuple[tuple[Any, ...], ...]:
    """For each output; none for a regressor."""
    classes = getattr(model, "classes_", [])
    return tuple(
        tuple(own.tolist()) for own in (classes if isinstance(classes, list) else [classes])
    )
