"""CatBoost: live models, and their JSON and binary files."""

import json
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import replace
from importlib.util import find_spec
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
from treeviz.readers.models.catboost_statistics import Statistics
from treeviz.readers.models.common import model_inputs
from treeviz.routing.cityhash import category_hash
from treeviz.util.errors import SourceError
from treeviz.util.limits import check_size

_KINDS = ("float_features", "categorical_features", "text_features", "embedding_features")
_REFUSAL = "CatBoost computes it from a text or an embedding; use the model's own predict"
_CONVERT = (
    "import sys, catboost; "
    "catboost.CatBoost().load_model(sys.argv[1]).save_model(sys.argv[2], format='json')"
)


class _Test(NamedTuple):
    """What one split asks. A symmetric tree asks it all across a level."""

    feature: int
    threshold: float = 0
    missing_left: bool = True
    learned_missing: bool = False
    category: CategorySplit | None = None


def read(source: Any) -> Model:
    if isinstance(source, FileContent):
        booster = _Booster(_converted(source.data), "CatBoost")
    elif isinstance(source, Mapping):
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


def _converted(data: bytes) -> Any:
    """In a process of its own, since a damaged file can crash CatBoost."""
    if find_spec("catboost") is None:
        raise SourceError(
            "this binary CatBoost file needs CatBoost; pip install catboost, "
            "or save the model with save_model(path, format='json')"
        )
    with TemporaryDirectory() as folder:
        binary, path = Path(folder, "model.cbm"), Path(folder, "model.json")
        binary.write_bytes(data)
        command = [sys.executable, "-P", "-c", _CONVERT, str(binary), str(path)]
        done = subprocess.run(command, capture_output=True, cwd=folder, check=False)
        if done.returncode:
            reason = "".join(done.stderr.decode(errors="replace").splitlines()[-1:])[-200:]
            raise SourceError(f"CatBoost cannot read it ({reason or 'it crashed'}); save it again")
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
        self.statistics = Statistics(document, self.numeric, self.categorical)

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
        tree = TreeBuilder.from_arrays(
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
        # A statistic is missing only if a category is, and CatBoost refuses that.
        is_plain = np.array([f.statistic is None for f in tree.features] + [True])
        takes_missing = tree.branches.takes_missing & is_plain[tree.edge_feature]
        return replace(tree, branches=replace(tree.branches, takes_missing=takes_missing))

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
        number = self.statistics.number_of(split["split_index"])
        column = len(self.inputs.names) + (split["split_index"] if number is None else number)
        if number is None:
            features[column] = Feature("computed feature", -1, refusal=_REFUSAL)
        elif column not in features:
            statistic = self.statistics.statistic(number)
            features[column] = Feature(statistic.name(self.inputs.names), -1, statistic=statistic)
        return _Test(column, split.get("border", 0))

    def _one_hot(self, details: Mapping[str, Any]) -> Feature:
        names = {category_hash(value): str(value) for value in (*range(-1, 256), "True", "False")}
        names |= {e["hash"] % 2**32: e["value"] for e in self.info.get("cat_features_hash", ())}
        hashes = tuple(value % 2**32 for value in details["values"])
        labels = tuple(names.get(value, unnamed_hash(value)) for value in hashes)
        column = details["flat_feature_index"]
        return Feature(self.inputs.names[column], column, hashes, Coding.HASH, labels)

    def _origin(self, index: int) -> Origin:
        details = self.document.get("model_info", {}).get("class_params", {})
        classes = tuple(details.get("class_names") or details.get("class_to_label", ()))
        rules = (MissingRule.FIRST_BRANCH,)
        return Origin(self.source, index, len(self.trees), index, classes, missing_rules=rules)
