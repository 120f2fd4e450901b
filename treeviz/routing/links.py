"""From a model's scores to its outputs, and from those to classes and probabilities."""

import numpy as np

from treeviz.model.combination import Combination, Link
from treeviz.util.columns import Array


def outputs_of(combination: Combination, scores: Array) -> Array:
    """Both have a row for each row, and a column for each score."""
    x = scores * combination.scale
    with np.errstate(over="ignore"):
        match combination.link:
            case Link.LOGISTIC:
                x = 1 / (1 + np.exp(-x))
            case Link.SOFTMAX:
                x = np.exp(x - x.max(axis=1, keepdims=True))
                x /= x.sum(axis=1, keepdims=True)
            case Link.EXP:
                x = np.exp(x)
            case Link.SOFTPLUS:
                x = np.logaddexp(0, x)
            case Link.SIGNED_SQUARE:
                x *= np.abs(x)
            case Link.SORTED:
                x.sort(axis=1)
            case Link.MEAN_AND_VARIANCE:
                x[:, 1:] = np.exp(2 * x[:, 1:])
            case Link.ANOMALY:
                x = -np.exp2(-x)
    return x


def decided(combination: Combination, outputs: Array) -> Array:
    """The numbers themselves, or the position of each answer's class."""
    if not combination.classes:
        return outputs
    if combination.has_a_score_for_each_class:
        return np.column_stack([own.argmax(axis=1) for own in by_answer(combination, outputs)])
    return (outputs > combination.cut).astype(np.intp)


def by_answer(combination: Combination, probabilities: Array) -> list[Array]:
    """For each answer, a column for each of its classes."""
    if probabilities.shape[1] == sum(counts := list(map(len, combination.classes))):
        return np.split(probabilities, np.cumsum(counts)[:-1], axis=1)
    return [np.column_stack([1 - second, second]) for second in probabilities.T]
