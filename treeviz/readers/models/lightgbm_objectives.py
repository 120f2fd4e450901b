"""How each of LightGBM's objectives turns a sum of leaves into a prediction."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from treeviz.model.combination import Combination, Link
from treeviz.readers.models.common import classes_for, unknown_objective

_LINKS = {
    name: link
    for link, names in {
        Link.IDENTITY: "regression regression_l1 huber fair quantile mape lambdarank rank_xendcg "
        "custom",
        Link.EXP: "poisson gamma tweedie",
        Link.LOGISTIC: "binary cross_entropy multiclassova",
        Link.SOFTPLUS: "cross_entropy_lambda",
        Link.SOFTMAX: "multiclass",
    }.items()
    for name in names.split()
}
_FOR_CLASSES = ("binary", "multiclass", "multiclassova")


def combination_of(header: Mapping[str, str], n_trees: int, wrapper: Any) -> Combination:
    """There is no base score, since the first trees hold it."""
    name, *settings = header.get("objective", "").split() or ["custom"]
    width = int(header["num_tree_per_iteration"])
    found = Combination((0.0,) * width, outputs=tuple(tree % width for tree in range(n_trees)))
    if name not in _LINKS:
        return replace(found, refusal=unknown_objective(name))

    # The raw score of its random forest is the sum, though the prediction is made of the mean.
    scale = width / n_trees if "average_output" in header else 1.0
    scale *= float(dict(s.split(":", 1) for s in settings if ":" in s).get("sigmoid", 1))
    link = Link.SIGNED_SQUARE if "sqrt" in settings else _LINKS[name]
    classes: tuple[tuple[Any, ...], ...] = ()
    if wrapper is None and name in _FOR_CLASSES:
        classes = classes_for(width, one_of_many=width > 1)
    elif hasattr(wrapper, "classes_") and name != "custom":  # else its predict gives raw scores
        classes = (tuple(wrapper.classes_.tolist()),)
        classes = classes if len(classes[0]) > 1 else (classes[0] * 2,)
    return replace(found, link=link, scale=scale, classes=classes)
