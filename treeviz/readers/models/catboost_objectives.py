"""How each of CatBoost's losses turns a sum of leaves into a prediction."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from treeviz.model.combination import Combination, Link
from treeviz.model.tree import TreeData
from treeviz.readers.models.common import classes_for, unknown_objective

_LINKS = {
    name: link
    for link, names in {
        Link.IDENTITY: "RMSE MAE MAPE Quantile MultiQuantile Expectile Huber Lq LogCosh "
        "LogLinQuantile MultiRMSE MultiRMSEWithMissingValues Cox SurvivalAft YetiRank "
        "YetiRankPairwise PairLogit PairLogitPairwise QueryRMSE QuerySoftMax LambdaMart "
        "StochasticFilter StochasticRank GroupQuantile PythonUserDefinedPerObject",
        Link.EXP: "Poisson Tweedie",
        Link.MEAN_AND_VARIANCE: "RMSEWithUncertainty",
        Link.LOGISTIC: "Logloss CrossEntropy Focal MultiClassOneVsAll MultiLogloss "
        "MultiCrossEntropy",
        Link.SOFTMAX: "MultiClass",
    }.items()
    for name in names.split()
}
_YES_OR_NO_FOR_EACH = ("MultiLogloss", "MultiCrossEntropy")


def combination_of(document: Mapping[str, Any], forest: TreeData) -> Combination:
    info, width = document.get("model_info", {}), forest.outcomes.n_outputs
    name = info.get("params", {}).get("loss_function", {}).get("type", "unknown")
    bias = np.broadcast_to(np.array(document["scale_and_bias"][1] or 0, float), width)
    found = Combination(tuple(bias.tolist()))
    if name not in _LINKS:
        return replace(found, refusal=unknown_objective(name))

    link, labels = _LINKS[name], forest.origin.classes
    if name == "PythonUserDefinedPerObject" and labels:
        link = Link.SOFTMAX if width > 1 else Link.LOGISTIC
    if not link.gives_probabilities:
        return replace(found, link=link)
    classes: tuple[tuple[Any, ...], ...] = (labels,)
    if name in _YES_OR_NO_FOR_EACH or not labels:
        classes = classes_for(width, one_of_many=width > 1 and name not in _YES_OR_NO_FOR_EACH)
    elif len(labels) != max(width, 2):
        raise ValueError("its classes do not fit its leaves")
    cut = float(info.get("binclass_probability_threshold", 0.5))
    return replace(found, link=link, classes=classes, cut=cut)
