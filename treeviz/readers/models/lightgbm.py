"""LightGBM: live models, their text files and their dumps."""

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
from treeviz.readers.models.lightgbm_files import (
    BY_CATEGORY,
    MISSING_LEFT,
    MISSING_TYPE,
    LightgbmFile,
    from_dump,
    from_text,
)
from treeviz.readers.models.lightgbm_names import Names, assign_names, is_number
from treeviz.readers.models.lightgbm_nodes import LightgbmNodes
from treeviz.util.errors import SourceError

_NO_MISSING, _ZERO_IS_MISSING = 0, 1


def read(source: Any) -> Model | Committee:
    if isinstance(source, Mapping):
        booster = _Booster(from_dump(source))
    elif isinstance(source, FileContent):
        text = source.data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        booster = _Booster(from_text(text))
    elif "boosters" in vars(source):
        from treeviz.readers.models.wrappers import read_folds

        return read_folds(source)
    elif hasattr(source, "model_to_string"):
        booster = _Booster(from_text(source.model_to_string()), best=source.best_iteration)
    elif getattr(source, "fitted_", False):
        booster = _Booster(
            from_text(source.booster_.model_to_string()), source, source.booster_.best_iteration
        )
    else:
        raise SourceError(f"this {type(source).__name__} is not a fitted model; call fit first")
    return Model(booster.count, booster.tree, booster.whole)


class _Booster:
    def __init__(self, file: LightgbmFile, wrapper: Any = None, best: int = 0) -> None:
        """`best` counts the rounds that early stopping kept, if it was used."""
        self.file, self.wrapper, self.best = file, wrapper, best
        self.header, self.parameters, self.count = file.header, file.parameters, file.n_trees
        names = self.header["feature_names"].split(" ")
        unnamed = names == [f"Column_{column}" for column in range(len(names))]
        self.inputs = model_inputs(
            None if unnamed else names, len(names), precision=Precision.LIGHTGBM
        )
        self.names = assign_names(
            file.category_names,
            self.header["feature_infos"].split(" "),
            self.parameters.get("categorical_feature", ""),
        )

    def tree(self, index: int) -> TreeData:
        return self._trees(range(index, index + 1))

    def whole(self) -> Whole:
        from treeviz.readers.models.lightgbm_objectives import combination_of

        forest = self._trees(range(self.count))
        combination = combination_of(self.header, self.count, self.wrapper)
        combination = replace(combination, refusal=self.file.refusal or combination.refusal)
        return Whole(
            forest, replace(combination, best_round=self.best - 1 if self.best > 0 else None)
        )

    def _trees(self, indices: range) -> TreeData:
        nodes = LightgbmNodes(list(map(self.file.tree, indices)))
        left, right = map(nodes.children, ("left_child", "right_child"))
        feature, kind = nodes.at_splits("split_feature"), nodes.at_splits("decision_type")
        threshold = nodes.at_splits("threshold", float)
        by_category, missing_type = kind & BY_CATEGORY > 0, (kind & MISSING_TYPE) >> 2
        comparison = np.where(threshold == -LIGHTGBM_ZERO, Comparison.BELOW, Comparison.AT_MOST)
        threshold[np.abs(threshold) == LIGHTGBM_ZERO] = 0
        threshold[threshold >= 1e300] = np.inf
        cut = cuts(comparison, threshold, Precision.LIGHTGBM)
        missing_left = (
            np.where(missing_type == _NO_MISSING, cut >= 0, kind & MISSING_LEFT > 0) & ~by_category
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
        if not 0 < per_round <= self.count:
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
            self.count,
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
