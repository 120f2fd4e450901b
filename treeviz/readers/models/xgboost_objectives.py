"""How each of XGBoost's objectives turns a sum of leaves into a prediction."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from treeviz.model.combination import Combination, Link
from treeviz.readers.models.common import classes_for, unknown_objective

_LINKS = {
    name: link
    for link, names in {
        Link.IDENTITY: "reg:squarederror reg:linear reg:squaredlogerror reg:pseudohubererror "
        "reg:absoluteerror reg:quantileerror reg:expectileerror rank:pairwise rank:ndcg rank:map "
        "binary:logitraw binary:hinge",
        Link.LOGISTIC: "binary:logistic reg:logistic",
        Link.EXP: "count:poisson reg:gamma reg:tweedie survival:cox survival:aft",
        Link.SOFTMAX: "multi:softprob multi:softmax",
    }.items()
    for name in names.split()
}
_GIVES_LABELS = ("binary:hinge", "multi:softmax")  # even to a regressor
_GIVES_PROBABILITIES = ("binary:logistic", "multi:softprob")
_FIRST_TO_SORT_QUANTILES = (3, 4)


def combination_of(
    learner: Mapping[str, Any],
    version: tuple[int, ...],
    kind: str | None,
    rounds: Sequence[int],
    outputs: tuple[int, ...],
) -> Combination:
    """`kind` is that of the scikit-learn wrapper, if one made the model."""
    name, parameters = learner["objective"]["name"], learner["learner_model_param"]
    width = max(1, int(parameters["num_class"]), int(parameters.get("num_target", 1)))
    found = Combination((0.0,) * width, outputs=outputs)
    if name not in _LINKS or (name == "reg:expectileerror" and width > 1):
        return replace(found, refusal=unknown_objective(name, with_several=name in _LINKS))

    link = _LINKS[name]
    if name == "reg:quantileerror" and width > 1 and version >= _FIRST_TO_SORT_QUANTILES:
        link = Link.SORTED
    found = replace(found, link=link, base=_base(parameters["base_score"], link, width))
    is_classifier = kind == "classifier" or (kind is None and name in _GIVES_PROBABILITIES)
    if is_classifier or name in _GIVES_LABELS:
        classes = classes_for(width, one_of_many=int(parameters["num_class"]) > 1)
        found = replace(found, classes=classes, cut=0.0 if name == "binary:hinge" else 0.5)

    if (best := learner["attributes"].get("best_iteration")) is not None:
        weights = tuple(float(number <= int(best)) for number in rounds)
        found = replace(found, weights=weights, best_round=int(best))
    return found


def _base(text: str, link: Link, width: int) -> tuple[float, ...]:
    """The file holds it as a prediction, except for several classes."""
    saved = np.array(text.strip("[]").split(","), np.float32).astype(float)
    with np.errstate(all="ignore"):
        if link is Link.LOGISTIC:
            saved = np.log(saved / (1 - saved))
        elif link is Link.EXP:
            saved = np.log(saved)
    return tuple(np.broadcast_to(saved, width).tolist())
