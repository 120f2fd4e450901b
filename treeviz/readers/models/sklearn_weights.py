"""Whether a classifier's shares are true rates, and if not, whether those can be recovered."""

from dataclasses import replace

import numpy as np

from treeviz.model.outcomes import Outcomes
from treeviz.util.columns import Array

_WHOLE = 1e-5  # how near a count must be to a whole number


def with_weighting(outcomes: Outcomes) -> Outcomes:
    counts, cover = outcomes.support, outcomes.cover
    if outcomes.shares is None or outcomes.n_outputs > 1 or counts is None or cover is None:
        return outcomes
    totals = outcomes.shares * cover[:, None]
    if outcomes.weight is None and _are_whole(totals):
        return outcomes
    return replace(outcomes, weighted=True, class_weights=_class_weights(totals, counts))


def _are_whole(numbers: Array) -> bool:
    return bool(np.abs(numbers - np.rint(numbers)).max() < _WHOLE)


def _class_weights(totals: Array, counts: Array) -> tuple[float, ...]:
    """The one weight for each class that turns every node's weighted totals into its true counts.

    Empty if there is none or more than one, as when rows were weighted one by one.
    """
    met = totals[0] > 0
    per_weight, _, rank, _ = np.linalg.lstsq(totals[:, met], counts, rcond=1e-9)
    true_counts = totals[:, met] * per_weight
    adds_up = np.abs(true_counts.sum(axis=1) - counts).max() < _WHOLE
    if rank < met.sum() or not (adds_up and _are_whole(true_counts) and (per_weight > 0).all()):
        return ()
    weights = np.ones(len(met))
    weights[met] = 1 / per_weight
    return tuple(weights.tolist())
