"""What a Tree and an Ensemble answer in the same way."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from treeviz.model.combination import Link
from treeviz.model.ensemble import EnsembleData
from treeviz.model.predictions import labelled
from treeviz.routing.route import table_for
from treeviz.routing.scoring import model_answers, require_probabilities


def probabilities(model: EnsembleData, table: Any, features: Iterable[str] | None) -> Any:
    require_probabilities(model)
    blocks = []
    for answers in model_answers(model, table_for(model.sample, table, features)):
        answers.require_all()
        assert answers.probabilities is not None
        blocks.append(answers.probabilities())
    by_answer = list(map(np.concatenate, zip(*blocks)))
    if len(by_answer) == 1:
        return by_answer[0]
    if model.combination.link is Link.LOGISTIC:  # a yes or a no for each label
        return np.column_stack([own[:, 1] for own in by_answer])
    return by_answer


def class_labels(labels: Sequence[Sequence[Any]]) -> Any:
    """As scikit-learn's `classes_`: an array, or a list of them for several outputs."""
    arrays = [labelled(np.arange(len(own))[:, None], [own]) for own in labels]
    return arrays if len(arrays) > 1 else next(iter(arrays), None)
