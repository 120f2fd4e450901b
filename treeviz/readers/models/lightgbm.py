"""LightGBM: live models, and their text files."""

import io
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
from treeviz.readers.models.common import category_split, model_inputs, set_bits
from treeviz.readers.models.lightgbm_names import Names, assign_names, is_number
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
    elif "boosters" in vars(source):
        raise SourceError(
            "a CVBooster holds a model for each fold; pass one, such as its boosters[0]"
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
        if not end:  # before 2.2, the feature importances came straight after the trees
            trees, end, tail = text.partition("\nfeature importances:")
        if not end or ("\nparameters:" in tail and "\nend of parameters" not in tail):
            raise SourceError("the model file is cut short; save it again")
        self.parameters = dict(re.findall(r"^\[(\w+): (.*)\] *$", tail, re.MULTILINE))
        head, *self.blocks = trees.split("\nTree=")
        self.header, self.wrapper = _fields(head), wrapper
        names = self.header["feature_names"].split(" ")
        unnamed = names == [f"Column_{column}" for column in range(len(names))]
        self.inputs = model_inputs(
            None if unnamed else names, len(names), precision=Precision.LIGHTGBM
        )
        lists = tail.partition("\npandas_categorical:")[2]
        self.names = assign_names(
            json.loads(lists or "null") or [],
            self.header["feature_infos"].split(" "),
            self.parameters.get("categorical_feature", ""),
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

        bounds, words = numbers("cat_boundaries"), _words(fields.get("cat_threshold", ""))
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
                categories[node] = category_split(
                    features[column], chosen[node], left=True, unseen_left=False
                )
            elif (
                features[column].coding is Coding.NAMED_CODE
            ):  # an ordered category, which splits on its codes
                low = [code for code in range(count) if code <= cut[node]]
                if features[column].missing_values:
                    low = [code for code in low if code] + [0] * bool(missing_left[node])
                categories[node] = CategorySplit.of(
                    low, count, left=True, unseen_left=missing_left[node]
                )

        values, counts = np.zeros((len(left), 1)), None
        values[:n_leaves, 0] = numbers("leaf_value", float)
        if fields.get("leaf_count"):  # some versions leave it empty for a lone leaf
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
            self._origin(index, fields),
        )

    def _feature(self, column: int, codes: list[int], missing_type: int) -> Feature:
        zero = (0.0,) if missing_type == _ZERO_IS_MISSING and not codes else ()
        feature = Feature(self.inputs.names[column], column, missing_values=zero)
        names = self.names.get(column, Names())
        if names.certain:
            return replace(feature, categories=tuple(names.possible[0]), coding=Coding.NAMED_CODE)
        if len(names.possible) == 1 and not codes and not any(map(is_number, names.possible[0])):
            return replace(feature, levels=tuple(names.possible[0]))
        feature = replace(feature, categories=tuple(sorted(set(codes))))
        if names.possible:
            return replace(feature, coding=Coding.ARRAY_CODE)
        return replace(feature, coding=Coding.CODE) if codes else feature

    def _origin(self, index: int, fields: Mapping[str, str]) -> Origin:
        per_round = int(self.header["num_tree_per_iteration"])
        objective = self.header.get("objective", "")
        if not 0 < per_round <= len(self.blocks):
            raise ValueError("the number of classes is out of range")
        classes = range(2 if objective.startswith("binary") else per_round * (per_round > 1))
        labels = getattr(self.wrapper, "classes_", np.array(classes))
        averaged = "average_output" in self.header
        # Adding the base score resets a tree's shrinkage to 1, though DART may scale it again.
        has_base = fields.get("shrinkage") == "1" or self.parameters.get("boosting") == "dart"
        has_base &= self.parameters.get("boost_from_average") != "0" and objective not in (
            "",
            "custom",
        )
        return Origin(
            "LightGBM" if self.wrapper is None else type(self.wrapper).__name__,
            index,
            len(self.blocks),
            index // per_round,
            classes=tuple(labels.tolist()),
            class_index=index % per_round if per_round > 1 else None,
            includes_base_score=has_base and (averaged or index < per_round),
            notes=(Trait.AVERAGES_TREES,) if averaged else (),
            missing_rules=(MissingRule.AS_ZERO_OR_UNSEEN,),
        )


def _words(text: str) -> Array:
    """A set of large category ids is millions of zeros, which must not each become an object."""
    return (
        np.loadtxt(io.StringIO(text.replace(" ", "\n")), np.uint32, ndmin=1)
        if text
        else np.zeros(0)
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
