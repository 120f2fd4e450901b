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
from treeviz.model.schema import Coding, Feature, Precision
from treeviz.model.sources import Committee, FileContent, Model, Whole
from treeviz.model.tree import TreeData
from treeviz.readers.models.common import category_split, codes_by_column, model_inputs
from treeviz.readers.models.lightgbm_names import Names, assign_names, is_number
from treeviz.readers.models.lightgbm_nodes import LightgbmNodes
from treeviz.util.errors import SourceError

_NO_MISSING, _ZERO_IS_MISSING = 0, 1
# The bits of a split's `decision_type`.
_BY_CATEGORY, _MISSING_LEFT, _MISSING_TYPE = 0b0001, 0b0010, 0b1100


def read(source: Any) -> Model | Committee:
    if isinstance(source, Mapping):
        raise SourceError("this is a LightGBM dump; save the model with save_model('model.txt')")
    if isinstance(source, FileContent):
        booster = _Booster(
            source.data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        )
    elif "boosters" in vars(source):
        from treeviz.readers.models.wrappers import read_folds

        return read_folds(source)
    elif hasattr(source, "model_to_string"):
        booster = _Booster(source.model_to_string(), best=source.best_iteration)
    elif getattr(source, "fitted_", False):
        booster = _Booster(
            source.booster_.model_to_string(), source, source.booster_.best_iteration
        )
    else:
        raise SourceError(f"this {type(source).__name__} is not a fitted model; call fit first")
    return Model(len(booster.blocks), booster.tree, booster.whole)


def _fields(block: str) -> dict[str, str]:
    return {
        key.strip(): value.strip(" ")
        for key, _, value in (line.partition("=") for line in block.split("\n"))
    }


class _Booster:
    def __init__(self, text: str, wrapper: Any = None, best: int = 0) -> None:
        """`best` counts the rounds that early stopping kept, if it was used."""
        trees, end, tail = text.partition("\nend of trees")
        if not end:  # before 2.2, the feature importances came straight after the trees
            trees, end, tail = text.partition("\nfeature importances:")
        if not end or ("\nparameters:" in tail and "\nend of parameters" not in tail):
            raise SourceError("the model file is cut short; save it again")
        self.parameters = dict(re.findall(r"^\[(\w+): (.*)\] *$", tail, re.MULTILINE))
        head, *self.blocks = trees.split("\nTree=")
        self.header, self.wrapper, self.best = _fields(head), wrapper, best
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
        return self._trees(range(index, index + 1))

    def whole(self) -> Whole:
        from treeviz.readers.models.lightgbm_objectives import combination_of

        forest = self._trees(range(len(self.blocks)))
        combination = combination_of(self.header, len(self.blocks), self.wrapper)
        return Whole(
            forest, replace(combination, best_round=self.best - 1 if self.best > 0 else None)
        )

    def _trees(self, indices: range) -> TreeData:
        nodes = LightgbmNodes([_fields(self.blocks[index]) for index in indices])
        left, right = map(nodes.children, ("left_child", "right_child"))
        feature, kind = nodes.at_splits("split_feature"), nodes.at_splits("decision_type")
        threshold = nodes.at_splits("threshold", float)
        by_category, missing_type = kind & _BY_CATEGORY > 0, (kind & _MISSING_TYPE) >> 2
        comparison = np.where(threshold == -LIGHTGBM_ZERO, Comparison.BELOW, Comparison.AT_MOST)
        threshold[np.abs(threshold) == LIGHTGBM_ZERO] = 0
        threshold[threshold >= 1e300] = np.inf
        cut = cuts(comparison, threshold, Precision.LIGHTGBM)
        missing_left = (
            np.where(missing_type == _NO_MISSING, cut >= 0, kind & _MISSING_LEFT > 0) & ~by_category
        )

        chosen = nodes.chosen_codes(by_category, threshold)
        named, splits = codes_by_column(chosen, feature), np.flatnonzero(left >= 0)
        columns, first = np.unique(feature[splits], return_index=True)
        features = {
            column: self._feature(column, named.get(column, []), missing_type[node])
            for column, node in zip(columns.tolist(), splits[first].tolist())
        }
        categories = {
            node: category_split(features[feature[node]], codes, left=True, unseen_left=False)
            for node, codes in chosen.items()
        }
        coded = [column for column, f in features.items() if f.coding is Coding.NAMED_CODE]
        for node in splits[np.isin(feature[splits], coded) & ~by_category[splits]].tolist():
            categories[node] = _ordered_split(
                features[feature[node]], cut[node], missing_left[node]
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
                root=np.where(nodes.n_leaves > 1, nodes.n_leaves, 0),
                sizes=nodes.sizes.tolist(),
            ),
            nodes.outcomes(),
            features,
            self.inputs,
            self._origin(indices[0], nodes.records[0]),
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


def _ordered_split(feature: Feature, cut: float, missing_left: bool) -> CategorySplit:
    """An ordered category is split on its codes, as numbers."""
    count = len(feature.categories)
    low = [code for code in range(count) if code <= cut]
    if feature.missing_values:
        low = [code for code in low if code] + [0] * bool(missing_left)
    return CategorySplit.of(low, count, left=True, unseen_left=missing_left)
