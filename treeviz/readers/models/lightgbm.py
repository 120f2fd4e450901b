"""LightGBM: live models, and their text files."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from treeviz.model.binary import BinarySplits, CategorySplit
from treeviz.model.branches import Comparison
from treeviz.model.builder import TreeBuilder
from treeviz.model.cuts import LIGHTGBM_ZERO, cuts
from treeviz.model.origin import MissingRule, Origin, Trait
from treeviz.model.outcomes import Linear, OutcomeKind, Outcomes
from treeviz.model.schema import Coding, Feature, Precision
from treeviz.model.sources import FileContent, Model
from treeviz.model.tree import TreeData
from treeviz.readers.models.common import model_inputs, set_bits
from treeviz.util.columns import Array
from treeviz.util.errors import SourceError

_NO_MISSING, _ZERO_IS_MISSING = 0, 1
# The bits of a split's `decision_type`.
_BY_CATEGORY, _MISSING_LEFT, _MISSING_TYPE = 0b0001, 0b0010, 0b1100


def read(source: Any) -> Model:
    if isinstance(source, Mapping):
        raise SourceError("this is a LightGBM dump; save the model with save_model('model.txt')")
    if isinstance(source, FileContent):
        booster = _Booster(
            source.data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        )
    elif hasattr(source, "model_to_string"):
        booster = _Booster(source.model_to_string())
    elif getattr(source, "fitted_", False):
        booster = _Booster(source.booster_.model_to_string(), source)
    else:
        raise SourceError(f"this {type(source).__name__} is not a fitted model; call fit first")
    return Model(len(booster.blocks), booster.tree)


def _fields(block: str) -> dict[str, str]:
    return {
        key.strip(): value.strip(" ")
        for key, _, value in (line.partition("=") for line in block.split("\n"))
    }


class _Booster:
    def __init__(self, text: str, wrapper: Any = None) -> None:
        trees, end, tail = text.partition("\nend of trees")
        if not end or ("\nparameters:" in tail and "\nend of parameters" not in tail):
            raise SourceError("the model file is cut short; save it again")
        head, *self.blocks = trees.split("\nTree=")
        self.header, self.wrapper = _fields(head), wrapper
        names = self.header["feature_names"].split(" ")
        unnamed = names == [f"Column_{column}" for column in range(len(names))]
        self.inputs = model_inputs(
            None if unnamed else names, len(names), precision=Precision.LIGHTGBM
        )
        lists = tail.partition("\npandas_categorical:")[2]
        self.categorical = _assign(
            json.loads(lists or "null") or [], self.header["feature_infos"].split(" ")
        )

    def tree(self, index: int) -> TreeData:
        """Leaves keep their numbers, and the splits are numbered after them."""
        fields = _fields(self.blocks[index])
        n_leaves = int(fields["num_leaves"])

        def numbers(key: str, kind: type = np.intp) -> Array:
            return np.array(fields.get(key, "").split(), kind)

        def per_node(column: Array, at_leaves: int = 0) -> Array:
            if len(column) != n_leaves - 1:
                raise ValueError("a list of splits has the wrong length")
            return np.concatenate([np.full(n_leaves, at_leaves, column.dtype), column])

        left, right = (
            per_node(np.where(child < 0, ~child, child + n_leaves), -1)
            for child in (numbers("left_child"), numbers("right_child"))
        )
        feature, kind = per_node(numbers("split_feature")), per_node(numbers("decision_type"))
        threshold = per_node(numbers("threshold", float))
        by_category, missing_type = kind & _BY_CATEGORY > 0, (kind & _MISSING_TYPE) >> 2
        comparison = np.where(threshold == -LIGHTGBM_ZERO, Comparison.BELOW, Comparison.AT_MOST)
        threshold[np.abs(threshold) == LIGHTGBM_ZERO] = 0
        threshold[threshold >= 1e300] = np.inf
        cut = cuts(comparison, threshold, Precision.LIGHTGBM)
        missing_left = (
            np.where(missing_type == _NO_MISSING, cut >= 0, kind & _MISSING_LEFT > 0) & ~by_category
        )

        bounds, words = numbers("cat_boundaries"), numbers("cat_threshold", np.uint32)
        chosen = {
            node: set_bits(words[bounds[int(threshold[node])] : bounds[int(threshold[node]) + 1]])
            for node in np.flatnonzero(by_category).tolist()
        }
        features, categories = {}, {}
        for node in range(n_leaves, len(left)):
            column = int(feature[node])
            if column not in features:
                codes = [code for n in chosen if feature[n] == column for code in chosen[n]]
                features[column] = self._feature(column, codes, missing_type[node])
            count = len(features[column].categories)
            if node in chosen:
                categories[node] = CategorySplit.of(
                    chosen[node], count, left=True, unseen_left=False
                )
            elif count:  # an ordered category, which splits on its codes
                low = [code for code in range(count) if code <= cut[node]]
                if features[column].missing_values:
                    low = [code for code in low if code] + [0] * bool(missing_left[node])
                categories[node] = CategorySplit.of(
                    low, count, left=True, unseen_left=missing_left[node]
                )

        values, counts = np.zeros((len(left), 1)), None
        values[:n_leaves, 0] = numbers("leaf_value", float)
        if "leaf_count" in fields:
            counts = np.concatenate(
                [numbers("leaf_count"), numbers("internal_count")[: n_leaves - 1]]
            )
        return TreeBuilder.from_arrays(
            BinarySplits(
                left,
                right,
                feature,
                threshold,
                missing_left,
                missing_type > 0,
                comparison,
                categories,
                n_leaves if n_leaves > 1 else 0,
            ),
            Outcomes(
                OutcomeKind.CONTRIBUTION, values, support=counts, linear=_linear_leaves(fields)
            ),
            features,
            self.inputs,
            self._origin(index),
        )

    def _feature(self, column: int, codes: list[int], missing_type: int) -> Feature:
        zero = (0.0,) if missing_type == _ZERO_IS_MISSING and not codes else ()
        feature = Feature(self.inputs.names[column], column, missing_values=zero)
        names = self.categorical.get(column, ())
        if names:
            return replace(feature, categories=tuple(names), coding=Coding.NAMED_CODE)
        feature = replace(feature, categories=tuple(range(max(codes, default=-1) + 1)))
        if names is None:
            return replace(feature, coding=Coding.ARRAY_CODE)
        return replace(feature, coding=Coding.CODE) if codes else feature

    def _origin(self, index: int) -> Origin:
        per_round = int(self.header["num_tree_per_iteration"])
        objective = self.header.get("objective", "")
        if not 0 < per_round <= len(self.blocks):
            raise ValueError("the number of classes is out of range")
        classes = range(2 if objective.startswith("binary") else per_round * (per_round > 1))
        labels = getattr(self.wrapper, "classes_", np.array(classes))
        averaged = "average_output" in self.header
        return Origin(
            "LightGBM" if self.wrapper is None else type(self.wrapper).__name__,
            index,
            len(self.blocks),
            index // per_round,
            classes=tuple(labels.tolist()),
            class_index=index % per_round if per_round > 1 else None,
            notes=(Trait.AVERAGES_TREES,) if averaged else (),
            missing_rules=(MissingRule.AS_ZERO_OR_UNSEEN,),
        )


def _linear_leaves(fields: Mapping[str, str]) -> dict[int, Linear]:
    if fields.get("is_linear", "0") == "0":
        return {}
    features, weights = fields["leaf_features"].split(), fields["leaf_coeff"].split()
    leaves, start = {}, 0
    sizes = map(int, fields["num_features"].split())
    for leaf, (constant, size) in enumerate(zip(fields["leaf_const"].split(), sizes, strict=True)):
        span = slice(start, start := start + size)
        leaves[leaf] = Linear(
            float(constant), tuple(map(int, features[span])), tuple(map(float, weights[span]))
        )
    return leaves


def _assign(lists: list[list[Any]], infos: list[str]) -> dict[int, list[Any] | None]:
    """Which column each list of category names belongs to; None where it cannot be told.

    The file keeps the lists in column order, but does not say which columns have one.
    """
    for strictness in range(4):
        earliest = _match(lists, infos, range(len(infos)), strictness)
        latest = _match(lists[::-1], infos, range(len(infos))[::-1], strictness)[::-1]
        if len(earliest) == len(lists):
            break
    else:
        return dict.fromkeys(range(len(infos)))
    assigned: dict[int, list[Any] | None] = {}
    for names, first, last in zip(lists, earliest, latest):
        for column in range(first, last + 1):
            if _could_hold(infos[column], len(names), strictness):
                assigned[column] = names if first == last else None
    return assigned


def _match(lists: list[list[Any]], infos: list[str], columns: range, strictness: int) -> list[int]:
    found: list[int] = []
    for column in columns:
        if len(found) < len(lists) and _could_hold(
            infos[column], len(lists[len(found)]), strictness
        ):
            found.append(column)
    return found


def _could_hold(info: str, count: int, strictness: int) -> bool:
    """From 0 up, admits categorical columns, then full ranges of codes, unused ones, any range."""
    if info == "none":
        return strictness >= 2
    if not info.startswith("["):
        return max(map(int, info.split(":"))) < count
    span = re.fullmatch(r"\[(\d+):(\d+)\]", info)
    if span is None or int(span[2]) >= count:
        return False
    return strictness >= (1 if (int(span[1]), int(span[2])) == (0, count - 1) else 3)
