"""scikit-learn's arrays of nodes without their model: a bare `tree_`, or one saved as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.binary import BinarySplits
from treeviz.model.branches import Comparison
from treeviz.model.builder import TreeBuilder
from treeviz.model.origin import MissingRule, Origin
from treeviz.model.outcomes import OutcomeKind, Outcomes
from treeviz.model.schema import ColumnOrder, Inputs, Precision
from treeviz.model.sources import Model
from treeviz.model.tree import TreeData
from treeviz.readers.models.common import model_inputs
from treeviz.readers.models.sklearn_nodes import learned_missing
from treeviz.readers.models.sklearn_weights import with_weighting
from treeviz.util.columns import Array
from treeviz.util.errors import SourceError

_UNLISTED = "scikit-learn leaves out which categories go where; use the model itself"
_SPELLINGS = {
    "feature": ("feature", "features"),
    "threshold": ("threshold", "thresholds"),
    "value": ("value", "values"),
    "n_node_samples": ("n_node_samples", "samples"),
}


class NodeArrays(NamedTuple):
    """As a `tree_` has them. Any that may be None is often not saved."""

    children_left: Array
    children_right: Array
    feature: Array
    threshold: Array
    value: Array  # by node, output and class
    n_node_samples: Array | None = None
    weighted_n_node_samples: Array | None = None
    impurity: Array | None = None
    missing_go_to_left: Array | None = None


def read(source: Any) -> Model:
    def given(*names: str) -> Any:
        found = (source.get(n) if is_saved else getattr(source, n, None) for n in names)
        return next((each for each in found if each is not None), None)

    is_saved = isinstance(source, Mapping)
    columns = {name: given(*_SPELLINGS.get(name, (name,))) for name in NodeArrays._fields}
    for name, column in columns.items():
        if column is None and name not in NodeArrays._field_defaults:
            raise SourceError(f"these are scikit-learn's arrays, but {name} is not among them")
        if column is not None and np.size(column) < np.size(columns["children_left"]):
            raise SourceError(f"scikit-learn's {name} is cut short; save the arrays again")
    try:
        arrays = _typed(columns)
    except (TypeError, ValueError):
        raise SourceError("scikit-learn's arrays must hold numbers, for each node alike") from None
    width, names = given("n_features"), given("feature_names", "feature_names_in_")
    count = width or int(arrays.feature.max()) + 1 if names is None else len(names)
    if arrays.feature.max() >= max(count, 0):
        raise SourceError("the arrays test more features than they name")
    inputs = model_inputs(names, max(count, 0), precision=Precision.FLOAT32)
    if width is None and names is None:
        inputs = replace(inputs, order=ColumnOrder.OPEN)
    outcomes = outcomes_of(arrays, given("classes", "classes_", "class_names"))
    tree = tree_of(arrays, outcomes, inputs, "scikit-learn's arrays")
    return Model(1, lambda _: tree)


def _typed(columns: Mapping[str, Any]) -> NodeArrays:
    n_nodes, typed = np.size(columns["children_left"]), dict[str, Any]()
    for name, column in columns.items():
        kind = np.intp if name.startswith(("children", "feature")) else float
        if column is not None and name != "value":
            typed[name] = np.array(column, kind).reshape(n_nodes)
    value = np.array(columns["value"], float)
    if value.ndim < 3:
        value = value.reshape(n_nodes, 1, -1)
    if value.shape[0] != n_nodes or value.ndim != 3:
        raise ValueError("value")
    return NodeArrays(value=value, **typed)


def outcomes_of(arrays: NodeArrays, labels: Sequence[Any] | None) -> Outcomes:
    """Without `labels`, classes are known by their positions."""
    value, counts, weights = arrays.value, arrays.n_node_samples, arrays.weighted_n_node_samples
    n_outputs, n_classes = value.shape[1:]
    if n_classes == 1:
        found = Outcomes(OutcomeKind.VALUE, value[:, :, 0], support=counts, weight=weights)
        criterion = "impurity" * (arrays.impurity is not None)
        return replace(found, impurity=arrays.impurity, criterion=criterion)
    if not (value >= 0).all():
        raise SourceError("value must hold each class's count or share, or one number")
    own = tuple(range(n_classes) if labels is None else np.asarray(labels, object).tolist())
    if len(set(own)) != n_classes:
        raise SourceError(f"value has {n_classes} classes, so it needs as many distinct names")
    totals = value.sum(axis=2, keepdims=True)
    if totals.max() > 1.5:  # counts, and not shares that may have been rounded
        weights = totals[:, 0, 0]
        counts = weights if counts is None else counts
    shares = (value / np.maximum(totals, 1e-300)).reshape(len(value), -1)
    is_weighted = weights is not None and counts is not None and not np.allclose(weights, counts)
    return Outcomes(
        OutcomeKind.CLASS,
        value.argmax(axis=2),
        (own,) * n_outputs,
        shares=shares,
        support=counts,
        weight=weights if is_weighted else None,
        criterion="entropy" * _is_entropy(shares[0, :n_classes], arrays.impurity),
    )


def _is_entropy(shares: Array, impurity: Array | None) -> bool:
    if impurity is None:
        return False
    gini, entropy = 1 - shares @ shares, -shares @ np.log2(np.maximum(shares, 1e-300))
    return bool(abs(impurity[0] - entropy) < abs(impurity[0] - gini))


def tree_of(
    arrays: NodeArrays, outcomes: Outcomes, inputs: Inputs, source: str, doubt: Array | None = None
) -> TreeData:
    left, right, feature, threshold, _, counts, _, _, missing_left = arrays
    splits = BinarySplits(left, right, feature, threshold, missing_left, False, doubt=doubt)
    rules = () if missing_left is None else (MissingRule.LARGER_BRANCH,)
    if missing_left is not None and counts is not None:
        splits = replace(splits, learned_missing=learned_missing(splits, counts))
    if doubt is None or outcomes.weight is not None:  # rounded shares never give whole counts
        outcomes = with_weighting(outcomes)
    origin = Origin(source, missing_rules=rules)
    return with_gaps_marked(TreeBuilder.from_arrays(splits, outcomes, {}, inputs, origin))


def with_gaps_marked(tree: TreeData) -> TreeData:
    """A threshold of inf sets missing values apart, and -inf stands for a list of categories."""
    branches, threshold = tree.branches, tree.branches.threshold
    takes_missing = np.isposinf(threshold) & tree.shape.is_last_child
    by_category = np.isneginf(threshold)
    unlisted = set(tree.edge_feature[by_category].tolist())
    branches = replace(
        branches,
        comparison=np.where(by_category, Comparison.NONE, branches.comparison).astype(np.uint8),
        takes_missing=branches.takes_missing | takes_missing,
        learned_missing=branches.learned_missing | takes_missing,
    )
    features = (
        replace(f, refusal=_UNLISTED) if at in unlisted else f for at, f in enumerate(tree.features)
    )
    return replace(tree, branches=branches, features=tuple(features))
