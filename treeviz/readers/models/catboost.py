"""CatBoost: live models, and their JSON files."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from treeviz.model.binary import BinarySplits, CategorySplit
from treeviz.model.builder import TreeBuilder
from treeviz.model.origin import MissingRule, Origin
from treeviz.model.outcomes import OutcomeKind, Outcomes, SupportKind
from treeviz.model.schema import Coding, ColumnOrder, Feature, Precision, unnamed_hash
from treeviz.model.sources import FileContent, Model
from treeviz.model.tree import TreeData
from treeviz.readers.models.common import model_inputs
from treeviz.routing.cityhash import category_hash
from treeviz.util.errors import SourceError
from treeviz.util.limits import check_size

_KINDS = ("float_features", "categorical_features", "text_features", "embedding_features")
_REFUSAL = "CatBoost computes it from its training data; use the model's own predict"
_Node = tuple[Any, int, int]  # a split with its children, or a leaf's record with -1 twice


def read(source: Any) -> Model:
    if isinstance(source, FileContent):
        raise SourceError("this is a binary CatBoost file; use save_model(path, format='json')")
    if isinstance(source, Mapping):
        booster = _Booster(source, "CatBoost")
    elif hasattr(source, "is_fitted") and source.is_fitted():
        booster = _Booster(_exported(source), type(source).__name__)
    else:
        raise SourceError(f"this {type(source).__name__} is not a fitted model; call fit first")
    return Model(len(booster.trees), booster.tree)


def _exported(model: Any) -> Any:
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        try:
            model.save_model(str(path), format="json")
        except Exception as error:  # CatBoostError, which cannot be imported here
            raise SourceError(f"CatBoost cannot export this model: {error}") from error
        return json.loads(path.read_bytes())


class _Booster:
    def __init__(self, document: Mapping[str, Any], source: str) -> None:
        self.document, self.source, self.info = document, source, document["features_info"]
        self.trees = document.get("oblivious_trees") or document["trees"]
        columns = {f["flat_feature_index"]: f for kind in _KINDS for f in self.info.get(kind, ())}
        # After drop_unused_features, some columns are no longer described.
        width = max(columns, default=-1) + 1
        given = {
            at: f["feature_id"]
            for at, f in columns.items()
            if f.get("feature_id", "") not in ("", str(at))
        }
        inputs = model_inputs(None, width, precision=Precision.FLOAT32)
        names = tuple(given.get(at, name) for at, name in enumerate(inputs.names))
        was_pruned = len(columns) < width or all(
            f.get("borders") or f.get("values") for f in columns.values()
        )
        order = ColumnOrder.OPEN if was_pruned else ColumnOrder.EXACT
        self.inputs = replace(inputs, names=names, named=bool(given), order=order)
        self.numeric, self.categorical = (
            {f["feature_index"]: f for f in self.info.get(kind, ())} for kind in _KINDS[:2]
        )

    def tree(self, index: int) -> TreeData:
        record = self.trees[index]
        nodes = _symmetric(record) if "leaf_values" in record else _nested(record)
        n_leaves = (len(nodes) + 1) // 2
        feature, threshold = np.zeros(len(nodes), np.intp), np.zeros(len(nodes))
        missing_left, learned = np.ones(len(nodes), bool), np.zeros(len(nodes), bool)
        features: dict[int, Feature] = {}
        categories = {}
        for node, (split, _, _) in enumerate(nodes[n_leaves:], n_leaves):
            if split["split_type"] == "OneHotFeature":
                details = self.categorical[split["cat_feature_index"]]
                column = details["flat_feature_index"]
                if column not in features:
                    features[column] = self._one_hot(details)
                hashes = features[column].categories
                chosen = [hashes.index(split["value"] % 2**32)]
                categories[node] = CategorySplit((), tuple(chosen), unseen_left=True)
            elif split["split_type"] == "FloatFeature":
                details = self.numeric[split["float_feature_index"]]
                column, learned[node] = details["flat_feature_index"], details["has_nans"]
                missing_left[node] = details["nan_value_treatment"] != "AsTrue"
            else:
                column = len(self.inputs.names) + split["split_index"]
                features[column] = Feature(
                    self._statistic(split["split_index"]), -1, refusal=_REFUSAL
                )
            feature[node], threshold[node] = column, np.float32(split.get("border", 0))

        left, right = np.array([node[1:] for node in nodes]).T
        leaves = [leaf for leaf, _, _ in nodes[:n_leaves]]
        outputs = np.array([leaf["value"] for leaf in leaves], float).reshape(n_leaves, -1)
        values, weights = np.zeros((len(nodes), outputs.shape[1])), np.zeros(len(nodes))
        values[:n_leaves] = outputs * self.document["scale_and_bias"][0]
        weights[:n_leaves] = [leaf.get("weight", 0) for leaf in leaves]
        for node in range(len(nodes) - 1, n_leaves - 1, -1):
            weights[node] = weights[left[node]] + weights[right[node]]
        root = n_leaves if n_leaves > 1 else 0
        return TreeBuilder.from_arrays(
            BinarySplits(
                left,
                right,
                feature,
                threshold,
                missing_left,
                learned,
                categories=categories,
                root=root,
            ),
            Outcomes(
                OutcomeKind.CONTRIBUTION, values, support=weights, support_kind=SupportKind.WEIGHT
            ),
            features,
            self.inputs,
            self._origin(index),
        )

    def _one_hot(self, details: Mapping[str, Any]) -> Feature:
        names = {category_hash(value): str(value) for value in (*range(-1, 256), "True", "False")}
        names |= {e["hash"] % 2**32: e["value"] for e in self.info.get("cat_features_hash", ())}
        hashes = tuple(value % 2**32 for value in details["values"])
        labels = tuple(names.get(value, unnamed_hash(value)) for value in hashes)
        column = details["flat_feature_index"]
        return Feature(self.inputs.names[column], column, hashes, Coding.HASH, labels)

    def _statistic(self, split_index: int) -> str:
        """Splits are numbered through the borders, then the one-hot values, then the statistics."""
        categorical, numeric = self.categorical, self.numeric
        split_index -= sum(len(f.get("borders") or ()) for f in numeric.values())
        split_index -= sum(len(f.get("values", ())) for f in categorical.values())
        for statistic in self.info.get("ctrs", ()):
            split_index -= len(statistic["borders"])
            if split_index < 0:
                parts = (
                    categorical[e["cat_feature_index"]]
                    if "cat_feature_index" in e
                    else numeric[e["float_feature_index"]]
                    for e in statistic["elements"]
                )
                names = dict.fromkeys(
                    self.inputs.names[part["flat_feature_index"]] for part in parts
                )
                kind = "frequency" if statistic["ctr_type"] == "Counter" else "target statistic"
                return f"{kind} of {' and '.join(names)}"
        return "computed feature"

    def _origin(self, index: int) -> Origin:
        details = self.document.get("model_info", {}).get("class_params", {})
        classes = tuple(details.get("class_names") or details.get("class_to_label", ()))
        rules = (MissingRule.FIRST_BRANCH,)
        return Origin(self.source, index, len(self.trees), index, classes, missing_rules=rules)


def _symmetric(record: Mapping[str, Any]) -> list[_Node]:
    """Leaves first, then splits from the root down. Split `d` sets bit `d` of the leaf's number."""
    splits = record["splits"] or []
    n_leaves = 1 << len(splits)
    check_size(2 * n_leaves - 1)
    values = np.reshape(record["leaf_values"], (n_leaves, -1))
    weights = record.get("leaf_weights") or [0] * n_leaves
    nodes: list[_Node] = [
        ({"value": v, "weight": w}, -1, -1) for v, w in zip(values, weights, strict=True)
    ]
    for heap in range(1, n_leaves):
        shift = -n_leaves if 2 * heap >= n_leaves else n_leaves - 1
        nodes.append((splits[-heap.bit_length()], 2 * heap + shift, 2 * heap + 1 + shift))
    return nodes


def _nested(root: Mapping[str, Any]) -> list[_Node]:
    """CatBoost numbers leaves depth first, except that a leaf comes before a sibling split."""
    leaves, splits, stack = [], [], [root]
    while stack:
        node = stack.pop()
        if "split" in node:
            splits.append(node)
            stack += sorted((node["left"], node["right"]), key=lambda child: "split" in child)[::-1]
        else:
            leaves.append(node)
        check_size(len(leaves) + len(splits))
    number = {id(node): position for position, node in enumerate(leaves + splits)}
    return [(leaf, -1, -1) for leaf in leaves] + [
        (node["split"], number[id(node["left"])], number[id(node["right"])]) for node in splits
    ]
