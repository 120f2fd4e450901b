"""XGBoost: live models, and their JSON and UBJSON files."""

import math
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from treeviz.model.binary import BinarySplits, CategorySplit
from treeviz.model.branches import Comparison
from treeviz.model.builder import TreeBuilder
from treeviz.model.origin import AfterBestRound, MissingRule, Origin, Trait
from treeviz.model.outcomes import OutcomeKind, Outcomes, SupportKind
from treeviz.model.schema import Coding, Feature, Precision
from treeviz.model.sources import FileContent, Model
from treeviz.model.tree import TreeData
from treeviz.readers.models.common import model_inputs
from treeviz.readers.syntax.ubjson import parse_ubjson
from treeviz.util.columns import Array
from treeviz.util.errors import SourceError

_MAX_CATEGORY = 1 << 24


def read(source: Any) -> Model:
    if isinstance(source, FileContent):
        booster = _Booster(parse_ubjson(source.data))
    elif isinstance(source, Mapping):
        booster = _Booster(source)
    elif hasattr(source, "save_raw"):
        if not source.num_boosted_rounds():
            raise SourceError("this Booster has no trees; train it first")
        booster = _Booster(parse_ubjson(bytes(source.save_raw("ubj"))))
    elif hasattr(source, "get_booster") and source.__sklearn_is_fitted__():
        booster = _Booster(parse_ubjson(bytes(source.get_booster().save_raw("ubj"))), source)
    else:
        raise SourceError(f"this {type(source).__name__} is not a fitted model; call fit first")
    return Model(len(booster.model["trees"]), booster.tree)


class _Booster:
    def __init__(self, document: Mapping[str, Any], wrapper: Any = None) -> None:
        self.learner, self.version = document["learner"], tuple(document["version"])
        self.wrapper = wrapper
        booster = self.learner["gradient_booster"]
        if booster["name"] == "gblinear":
            raise SourceError("this XGBoost model is linear (gblinear), so it has no trees")
        self.model = booster.get("gbtree", booster)["model"]
        self.weights = booster.get("weight_drop", self.model.get("weight_drop", ()))
        self.parameters = self.learner["learner_model_param"]
        self.inputs = model_inputs(
            self.learner.get("feature_names"),
            int(self.parameters["num_feature"]),
            precision=Precision.FLOAT32,
            sparse_is_missing=True,
        )

    @cached_property
    def learned_missing(self) -> bool:
        """Untaught, missing values go right at every numeric split of every tree."""
        return any(
            default and not kind and left >= 0
            for tree in self.model["trees"]
            for default, kind, left in zip(
                tree["default_left"], tree["split_type"], tree["left_children"]
            )
        )

    def tree(self, index: int) -> TreeData:
        nodes = self.model["trees"][index]
        left, right, feature = (
            np.array(nodes[key], np.intp)
            for key in ("left_children", "right_children", "split_indices")
        )
        with np.errstate(over="ignore"):
            conditions = np.array(nodes["split_conditions"], np.float32).astype(float)
        chosen = {
            int(node): [int(code) for code in nodes["categories"][start : start + size]]
            for node, start, size in zip(
                nodes["categories_nodes"], nodes["categories_segments"], nodes["categories_sizes"]
            )
            if left[node] >= 0
        }
        features = {
            column: self._feature(
                column, [c for n in chosen if feature[n] == column for c in chosen[n]]
            )
            for column in set(feature[left >= 0].tolist())
        }
        categories = {
            node: CategorySplit.of(
                codes, len(features[feature[node]].categories), left=False, unseen_left=True
            )
            for node, codes in chosen.items()
        }
        learned = self.learned_missing | np.isin(np.arange(len(left)), list(chosen))
        missing_left = np.array(nodes["default_left"], bool)
        splits = BinarySplits(
            left, right, feature, conditions, missing_left, learned, Comparison.BELOW, categories
        )
        values = _leaf_values(nodes, conditions, left, right)
        values *= self.weights[index] if len(self.weights) else 1
        cover = np.array(nodes["sum_hessian"], np.float32) if "sum_hessian" in nodes else None
        if cover is not None and len(cover) != len(left):
            cover = None
        outcomes = Outcomes(
            OutcomeKind.CONTRIBUTION, values, support=cover, support_kind=SupportKind.COVER
        )
        origin = self._origin(index, values.shape[1] > 1)
        if not self.learned_missing and any(not f.categories for f in features.values()):
            origin = replace(origin, notes=(*origin.notes, Trait.MET_NO_MISSING_NUMBERS))
        return TreeBuilder.from_arrays(splits, outcomes, features, self.inputs, origin)

    def _feature(self, column: int, codes: list[int]) -> Feature:
        missing = getattr(self.wrapper, "missing", None)
        sentinels = () if missing is None or math.isnan(missing) else (float(np.float32(missing)),)
        feature = Feature(self.inputs.names[column], column, missing_values=sentinels)
        if not codes:
            return feature
        encodings = self.model.get("cats", {}).get("enc", ())
        names = self._names(encodings[column]) if len(encodings) else []
        if not names:
            if max(codes) > _MAX_CATEGORY:
                raise ValueError("a category code is out of range")
            return replace(feature, categories=tuple(range(max(codes) + 1)), coding=Coding.CODE)
        filled = tuple(f"category {i}" if name is None else name for i, name in enumerate(names))
        feature = replace(feature, categories=filled, coding=Coding.NAMED_CODE, closed=True)
        return replace(feature, coding=Coding.PART_NAMED_CODE) if None in names else feature

    def _names(self, encoding: Mapping[str, Any]) -> list[Any]:
        values = [int(value) for value in encoding["values"]]
        if "offsets" not in encoding:
            return values
        data, spans = bytes(value % 256 for value in values), list(pairwise(encoding["offsets"]))
        if self.version >= (3, 3):
            return [data[start:stop].decode(errors="replace") for start, stop in spans]
        # Earlier versions count characters but cut bytes, so they lose the last non-ASCII names.
        text = data.decode(errors="ignore")
        return [text[start:stop] if stop <= len(text) else None for start, stop in spans]

    def _origin(self, index: int, vector_leaves: bool) -> Origin:
        n_classes, group = int(self.parameters["num_class"]), int(self.model["tree_info"][index])
        n_targets = int(self.parameters.get("num_target", 1))
        binary = self.learner["objective"]["name"].startswith("binary:") and n_targets == 1
        per_round = int(self.model["gbtree_model_param"].get("num_parallel_tree", 1))
        starts = self.model.get("iteration_indptr")
        if starts is None:
            starts = range(0, index + 1, per_round * max(n_classes, n_targets))
        number = bisect_right(starts, index) - 1
        best = self.learner["attributes"].get("best_iteration")
        late = best is not None and number > int(best)
        if n_classes > 1_000_000 or group >= max(n_classes, n_targets) or group < 0:
            raise ValueError("a class is out of range")
        return Origin(
            "XGBoost" if self.wrapper is None else type(self.wrapper).__name__,
            index,
            len(self.model["trees"]),
            number,
            classes=tuple(range(2 if binary else n_classes)),
            class_index=group if n_classes > 1 and not vector_leaves else None,
            output=group if n_targets > 1 and not vector_leaves else None,
            notes=(AfterBestRound(int(best)),) if late else (),
            missing_rules=(MissingRule.HIGH_BRANCH,),
        )


def _leaf_values(nodes: Mapping[str, Any], conditions: Array, left: Array, right: Array) -> Array:
    width = int(nodes["tree_param"]["size_leaf_vector"])
    if width <= 1:
        return conditions[:, None].copy()
    if "leaf_weights" not in nodes:
        return np.array(nodes["base_weights"], np.float32).astype(float).reshape(-1, width)
    weights = np.array(nodes["leaf_weights"], np.float32).astype(float).reshape(-1, width)
    values: Array = weights[np.where(left < 0, right, 0)]
    return values
