"""XGBoost: live models, and their JSON and UBJSON files."""

import json
import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from treeviz.model.binary import BinarySplits
from treeviz.model.branches import Comparison
from treeviz.model.builder import TreeBuilder
from treeviz.model.origin import AfterBestRound, MissingRule, Origin, UntaughtMissing
from treeviz.model.outcomes import OutcomeKind, Outcomes, SupportKind
from treeviz.model.schema import Coding, Feature, Precision, lost_name
from treeviz.model.sources import FileContent, Model, Whole
from treeviz.model.tree import TreeData
from treeviz.readers.models.common import (
    category_split,
    codes_by_column,
    missing_sides,
    model_inputs,
)
from treeviz.readers.syntax.ubjson import parse_ubjson
from treeviz.util.columns import Array
from treeviz.util.errors import SourceError


def read(source: Any) -> Model:
    if isinstance(source, FileContent):
        booster = _Booster(parse_ubjson(source.data))
    elif isinstance(source, Mapping):
        booster = _Booster(source)
    elif hasattr(source, "save_raw"):
        if not _has_trees(source):
            raise SourceError("this Booster has no trees; train it first")
        booster = _Booster(parse_ubjson(bytes(source.save_raw("ubj"))))
    elif hasattr(source, "get_booster") and source.__sklearn_is_fitted__():
        booster = _Booster(parse_ubjson(bytes(source.get_booster().save_raw("ubj"))), source)
    else:
        raise SourceError(f"this {type(source).__name__} is not a fitted model; call fit first")
    return Model(booster.count, booster.tree, booster.whole)


def _has_trees(booster: Any) -> bool:
    try:
        return bool(booster.num_boosted_rounds())
    except ValueError:  # XGBoostError, from a Booster that was never set up
        return False


class _Booster:
    def __init__(self, document: Mapping[str, Any], wrapper: Any = None) -> None:
        self.learner, self.version = document["learner"], tuple(document["version"])
        self.wrapper = wrapper
        booster = self.learner["gradient_booster"]
        if booster["name"] == "gblinear":
            raise SourceError("this XGBoost model is linear (gblinear), so it has no trees")
        self.model = booster.get("gbtree", booster)["model"]
        self.weights = booster.get("weight_drop", self.model.get("weight_drop", ()))
        self.count = len(self.model["trees"])
        self.parameters = self.learner["learner_model_param"]
        self.inputs = model_inputs(
            self.learner.get("feature_names"),
            int(self.parameters["num_feature"]),
            precision=Precision.FLOAT32,
            sparse_is_missing=True,
        )

    @cached_property
    def _missing_sides(self) -> tuple[bool, set[int]]:
        feature, goes_left, left, by_category = (
            np.concatenate([tree[key] for tree in self.model["trees"]]).astype(np.intp)
            for key in ("split_indices", "default_left", "left_children", "split_type")
        )
        numeric = (left >= 0) & (by_category == 0)
        return missing_sides(feature[numeric], goes_left[numeric])

    @cached_property
    def _settings(self) -> Mapping[str, Any]:
        """XGBoost 1.x keeps all its scikit-learn settings in the file; later versions keep few."""
        settings: dict[str, Any] = json.loads(self.learner["attributes"].get("scikit_learn", "{}"))
        if self.wrapper is not None:
            kind = "classifier" if hasattr(self.wrapper, "predict_proba") else "regressor"
            settings |= {"missing": self.wrapper.missing, "_estimator_type": kind}
        return settings

    @cached_property
    def _missing_value(self) -> float:
        missing = self._settings.get("missing")
        return math.nan if missing is None else float(np.float32(missing))

    def tree(self, index: int) -> TreeData:
        return self._trees(range(index, index + 1))

    def whole(self) -> Whole:
        from treeviz.readers.models.xgboost_objectives import combination_of

        forest = self._trees(range(self.count))
        rounds = list(map(self._round, range(self.count)))
        kind = self._settings.get("_estimator_type")
        outputs = tuple(map(self._group, range(self.count)))
        combination = combination_of(self.learner, self.version, kind, rounds, outputs)
        if max(outputs) + forest.outcomes.n_outputs > len(combination.base):
            raise ValueError("a tree has too many outputs")
        return Whole(forest, combination)

    def _trees(self, indices: range) -> TreeData:
        records = [self.model["trees"][index] for index in indices]
        sizes = [len(record["left_children"]) for record in records]
        starts = list(accumulate(sizes, initial=0))

        def column(key: str, kind: type) -> Array | None:
            parts = [record.get(key, ()) for record in records]
            with np.errstate(over="ignore"):
                return np.concatenate(parts).astype(kind) if [*map(len, parts)] == sizes else None

        def needed(key: str, kind: type = np.intp) -> Array:
            if (found := column(key, kind)) is None:
                raise ValueError(f"{key} has the wrong length")
            return found

        left, right, feature = map(needed, ("left_children", "right_children", "split_indices"))
        conditions = needed("split_conditions", np.float32).astype(float)
        chosen = {
            start + node: codes
            for start, record in zip(starts, records)
            for node, codes in _chosen_codes(record)
        }
        named = codes_by_column(chosen, feature)
        features = {
            column: self._feature(column, named.get(column, []))
            for column in np.unique(feature[left >= 0]).tolist()
        }
        categories = {
            node: category_split(features[feature[node]], codes, left=False, unseen_left=True)
            for node, codes in chosen.items()
        }
        usually_left, taught = self._missing_sides
        learned = np.isin(feature, list(taught)) | np.isin(np.arange(len(left)), list(chosen))
        past_every_value = _lies_past_every_value(conditions) & (left >= 0)
        learned |= past_every_value
        splits = BinarySplits(
            left,
            right,
            feature,
            conditions,
            needed("default_left", bool),
            learned,
            Comparison.BELOW,
            categories,
            sizes=sizes,
        )
        values = conditions[:, None].copy()
        if int(records[0]["tree_param"]["size_leaf_vector"]) > 1:
            values = np.concatenate(list(map(_leaf_vectors, records)))
        if len(self.weights):
            values *= np.repeat([self.weights[index] for index in indices], sizes)[:, None]
        cover = column("sum_hessian", np.float32)
        outcomes = Outcomes(
            OutcomeKind.CONTRIBUTION, values, support=cover, support_kind=SupportKind.COVER
        )
        rule = MissingRule.LOW_BRANCH if usually_left else MissingRule.HIGH_BRANCH
        origin = replace(self._origin(indices[0], values.shape[1] > 1), missing_rules=(rule,))
        if past_every_value.any() or not learned[left >= 0].all():
            origin = replace(origin, notes=(*origin.notes, UntaughtMissing(usually_left)))
        return TreeBuilder.from_arrays(splits, outcomes, features, self.inputs, origin)

    def _feature(self, column: int, codes: list[int]) -> Feature:
        sentinels = () if math.isnan(self._missing_value) else (self._missing_value,)
        feature = Feature(self.inputs.names[column], column, missing_values=sentinels)
        if not codes:
            return feature
        encodings = self.model.get("cats", {}).get("enc", ())
        names = self._names(encodings[column]) if len(encodings) else []
        if not names:
            # Before 3.1 no names were kept, so the codes may stand for anything.
            coding = Coding.CODE if self.version >= (3, 1) else Coding.UNNAMED_CODE
            return replace(feature, categories=tuple(sorted(set(codes))), coding=coding)
        filled = tuple(lost_name(i) if name is None else name for i, name in enumerate(names))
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

    @cached_property
    def _n_groups(self) -> int:
        return max(int(self.parameters["num_class"]), int(self.parameters.get("num_target", 1)))

    def _group(self, index: int) -> int:
        """The class or the output that a tree adds to."""
        group = int(self.model["tree_info"][index])
        if not 0 <= group < self._n_groups <= 1_000_000:
            raise ValueError("a class is out of range")
        return group

    def _round(self, index: int) -> int:
        starts = self.model.get("iteration_indptr")
        if starts is not None:
            return bisect_right(starts, index) - 1
        side_by_side = int(self.model["gbtree_model_param"].get("num_parallel_tree", 1))
        return index // (side_by_side * self._n_groups)

    def _origin(self, index: int, vector_leaves: bool) -> Origin:
        n_classes, group = int(self.parameters["num_class"]), self._group(index)
        n_targets, number = int(self.parameters.get("num_target", 1)), self._round(index)
        binary = self.learner["objective"]["name"].startswith("binary:") and n_targets == 1
        best = self.learner["attributes"].get("best_iteration")
        late = best is not None and number > int(best)
        return Origin(
            "XGBoost" if self.wrapper is None else type(self.wrapper).__name__,
            index,
            self.count,
            number,
            classes=tuple(range(2 if binary else n_classes)),
            class_index=group if n_classes > 1 and not vector_leaves else None,
            output=group if n_targets > 1 and not vector_leaves else None,
            notes=(AfterBestRound(int(best)),) if late else (),
        )


def _lies_past_every_value(thresholds: Array) -> Array:
    """To set missing values apart, XGBoost cuts a hair over twice the largest value (2.00001 for
    a column of ones), or with its exact method a millionth under zero.
    """
    excess = np.nan_to_num(thresholds) % 2
    is_over = (thresholds > 1) & (excess > 0) & (excess < 2e-5)
    found: Array = is_over | np.isclose(thresholds, -1e-6, rtol=0.05, atol=0)
    return found


def _chosen_codes(nodes: Mapping[str, Any]) -> Iterator[tuple[int, list[int]]]:
    """Each split on a category, with the codes that it sends right."""
    spans = zip(nodes["categories_segments"], nodes["categories_sizes"])
    for node, (start, size) in zip(nodes["categories_nodes"], spans):
        if node >= 0 and nodes["left_children"][node] >= 0:
            yield int(node), [int(code) for code in nodes["categories"][start : start + size]]


def _leaf_vectors(nodes: Mapping[str, Any]) -> Array:
    width, left = int(nodes["tree_param"]["size_leaf_vector"]), np.array(nodes["left_children"])
    if "leaf_weights" not in nodes:
        return np.array(nodes["base_weights"], np.float32).astype(float).reshape(len(left), width)
    weights = np.array(nodes["leaf_weights"], np.float32).astype(float).reshape(-1, width)
    values: Array = weights[np.where(left < 0, nodes["right_children"], 0)]
    return values
