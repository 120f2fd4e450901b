"""CatBoost: live models, and their JSON files."""

import json
from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.binary import BinarySplits, CategorySplit
from treeviz.model.builder import TreeBuilder
from treeviz.model.origin import MissingRule, Origin
from treeviz.model.outcomes import OutcomeKind, Outcomes, SupportKind
from treeviz.model.schema import Coding, ColumnOrder, Feature, Precision, unnamed_hash
from treeviz.model.sources import FileContent, Model, Whole
from treeviz.model.tree import TreeData
from treeviz.readers.models.catboost_nodes import catboost_nodes
from treeviz.readers.models.common import model_inputs
from treeviz.routing.cityhash import category_hash
from treeviz.util.errors import SourceError
from treeviz.util.limits import check_size

_KINDS = ("float_features", "categorical_features", "text_features", "embedding_features")
_REFUSAL = "CatBoost computes it from its training data; use the model's own predict"


class _Test(NamedTuple):
    """What one split asks. A symmetric tree asks it all across a level."""

    feature: int
    threshold: float = 0
    missing_left: bool = True
    learned_missing: bool = False
    category: CategorySplit | None = None


def read(source: Any) -> Model:
    if isinstance(source, FileContent):
        raise SourceError("this is a binary CatBoost file; use save_model(path, format='json')")
    if isinstance(source, Mapping):
        booster = _Booster(source, "CatBoost")
    elif hasattr(source, "is_fitted") and source.is_fitted():
        booster = _Booster(_exported(source), type(source).__name__)
    else:
        raise SourceError(f"this {type(source).__name__} is not a fitted model; call fit first")
    return Model(len(booster.trees), booster.tree, booster.whole)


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
        return self._trees(range(index, index + 1))

    def whole(self) -> Whole:
        from treeviz.readers.models.catboost_objectives import combination_of

        forest = self._trees(range(len(self.trees)))
        return Whole(forest, combination_of(self.document, forest))

    def _trees(self, indices: range) -> TreeData:
        parts = [catboost_nodes(self.trees[index]) for index in indices]
        sizes = [len(part.left) for part in parts]
        check_size(sum(sizes), n_trees=len(parts))
        features: dict[int, Feature] = {}
        tests = [self._test(split, features) for part in parts for split in part.splits]
        firsts = accumulate((len(part.splits) for part in parts), initial=0)
        asks = np.concatenate([part.asks + first for part, first in zip(parts, firsts)])
        left = np.concatenate([part.left for part in parts])
        asks[left < 0] = len(tests)
        *columns, sides = zip(*tests, _Test(0))
        feature, threshold, missing_left, learned = (np.array(column)[asks] for column in columns)
        by_category = np.flatnonzero(np.array([side is not None for side in sides])[asks])

        values = np.concatenate([part.values for part in parts])
        return TreeBuilder.from_arrays(
            BinarySplits(
                left,
                np.concatenate([part.right for part in parts]),
                feature,
                threshold.astype(np.float32).astype(float),
                missing_left,
                learned,
                categories={node: sides[asks[node]] for node in by_category.tolist()},
                root=np.array([part.root for part in parts]),
                sizes=sizes,
            ),
            Outcomes(
                OutcomeKind.CONTRIBUTION,
                values * self.document["scale_and_bias"][0],
                support=np.concatenate([part.weights for part in parts]),
                support_kind=SupportKind.WEIGHT,
            ),
            features,
            self.inputs,
            self._origin(indices[0]),
        )

    def _test(self, split: Mapping[str, Any], features: dict[int, Feature]) -> _Test:
        """It adds to `features` any that is more than a plain number."""
        if split["split_type"] == "FloatFeature":
            details = self.numeric[split["float_feature_index"]]
            missing_left = details["nan_value_treatment"] != "AsTrue"
            column = details["flat_feature_index"]
            return _Test(column, split["border"], missing_left, details["has_nans"])
        if split["split_type"] == "OneHotFeature":
            details = self.categorical[split["cat_feature_index"]]
            column = details["flat_feature_index"]
            if column not in features:
                features[column] = self._one_hot(details)
            chosen = features[column].categories.index(split["value"] % 2**32)
            return _Test(column, category=CategorySplit((), (chosen,), unseen_left=True))
        column = len(self.inputs.names) + split["split_index"]
        features[column] = Feature(self._statistic(split["split_index"]), -1, refusal=_REFUSAL)
        return _Test(column, split.get("border", 0))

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
