"""A whole model as portable JSON: its trees, the features that they share, and how they combine."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from treeviz.exports.portable import schema
from treeviz.exports.portable.reading import (
    naming_damage,
    read_schema,
    read_trees,
    require_known_version,
)
from treeviz.exports.portable.schema import (
    LABELS,
    NUMBER,
    TEXT,
    WHOLE,
    WHOLE_OR_NULL,
    Field,
    list_of,
    tokens,
)
from treeviz.exports.portable.writing import as_json, tree_record
from treeviz.model.combination import Combination, Link, Pooling
from treeviz.model.ensemble import EnsembleData
from treeviz.model.schema import Feature
from treeviz.model.sources import Model, Whole
from treeviz.model.tree import TreeData
from treeviz.util.progress import Progress

_LINKS = {
    "identity": Link.IDENTITY,
    "shares": Link.SHARES,
    "logistic": Link.LOGISTIC,
    "softmax": Link.SOFTMAX,
    "exp": Link.EXP,
    "softplus": Link.SOFTPLUS,
    "signed square": Link.SIGNED_SQUARE,
    "sorted": Link.SORTED,
    "mean and variance": Link.MEAN_AND_VARIANCE,
    "anomaly": Link.ANOMALY,
}
_POOLINGS = {"sum": Pooling.SUM, "vote": Pooling.VOTE, "median": Pooling.MEDIAN}
_COMBINATION = (
    Field("base", "base", list_of(NUMBER)),
    Field("link", "link", tokens(_LINKS)),
    Field("scale", "scale", NUMBER),
    Field("divisor", "divisor", NUMBER),
    Field("pooling", "pooling", tokens(_POOLINGS)),
    Field("weights", "weights", list_of(NUMBER)),
    Field("outputs", "outputs", list_of(WHOLE)),
    Field("classes", "classes", list_of(LABELS)),
    Field("class_names", "class_names", list_of(LABELS)),
    Field("cut", "cut", NUMBER),
    Field("best_round", "best_round", WHOLE_OR_NULL),
    Field("refusal", "refusal", TEXT),
)


def ensemble_json(model: EnsembleData) -> str:
    combination = model.combination
    if combination.live:
        refusal = f"only the live {combination.live.name} can work out its answer"
        combination = replace(combination, refusal=refusal)
    numbers: dict[Feature, int] = {}
    trees = []
    with Progress(model.count, "trees") as progress:
        for tree in map(model.tree, range(model.count)):
            features = [numbers.setdefault(feature, len(numbers)) for feature in tree.features]
            trees.append({**tree_record(tree), "features": features})
            progress.advance(1)
    return as_json(
        {
            "treeviz": 2,
            "combination": schema.write_record(combination, _COMBINATION),
            "inputs": schema.write_record(model.sample.inputs, schema.INPUTS),
            "features": [schema.write_record(feature, schema.FEATURE) for feature in numbers],
            "trees": trees,
        }
    )


def read_ensemble(document: Mapping[str, Any]) -> Model:
    require_known_version(document)
    with naming_damage():
        records, (features, inputs) = list(document["trees"]), read_schema(document)
        combination = Combination(**schema.read_record(document["combination"], _COMBINATION))
        if not records:
            raise ValueError("it has no trees")

    def own_features(record: Mapping[str, Any]) -> list[int]:
        numbers = list(map(WHOLE.read, record["features"]))
        if not all(0 <= number < len(features) for number in numbers):
            raise ValueError("its features do not fit the rest")
        return numbers

    @naming_damage()
    def tree(index: int) -> TreeData:
        own = tuple(features[number] for number in own_features(records[index]))
        return read_trees([records[index]], own, inputs, [range(len(own))])

    @naming_damage()
    def whole() -> Whole:
        if combination.refusal:
            return Whole(None, combination)
        forest = read_trees(records, features, inputs, list(map(own_features, records)))
        if not _fits(combination, forest):
            raise ValueError("its combination does not fit its trees")
        return Whole(forest, combination)

    return Model(len(records), tree, whole)


def _fits(combination: Combination, forest: TreeData) -> bool:
    outcomes, n_trees, n_scores = forest.outcomes, len(forest.shape.roots), len(combination.base)
    counts, outputs = list(map(len, combination.classes)), combination.outputs or (0,)
    width = outcomes.n_outputs if outcomes.shares is None else outcomes.shares.shape[1]
    if combination.pooling is Pooling.VOTE:
        width = n_scores
        if (
            not outcomes.is_class
            or counts != [*map(len, outcomes.classes)]
            or counts != [max(n_scores, 2)]
        ):
            return False
    if combination.pooling is Pooling.MEDIAN and not (combination.weights and n_scores == 1):
        return False
    return (
        {len(combination.weights), len(combination.outputs)} <= {0, n_trees}
        and 0 <= min(outputs) <= max(outputs) <= n_scores - width
        and combination.divisor > 0
        and (not counts or (sum(counts) == n_scores and all(counts)) or counts == [2] * n_scores)
        and list(map(len, combination.labels)) == counts
    )
