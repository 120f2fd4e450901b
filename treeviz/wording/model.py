"""The words for a whole model, and for what it answers."""

from collections.abc import Sequence

import numpy as np

from treeviz.model.combination import Link
from treeviz.model.ensemble import EnsembleData
from treeviz.routing.answers import Answers
from treeviz.util.columns import Array
from treeviz.util.errors import TreevizError
from treeviz.util.text import clean, counted
from treeviz.wording.numbers import grouped, percents
from treeviz.wording.origin import caveat
from treeviz.wording.outcomes import class_name
from treeviz.wording.voice import Voice

_ANSWERS_TOLD = 6
_SCALES = {
    Link.LOGISTIC: "log-odds",
    Link.SOFTMAX: "raw score",
    Link.SHARES: "points",
    Link.EXP: "log scale",
    Link.SOFTPLUS: "raw score",
    Link.SIGNED_SQUARE: "square root",
    Link.ANOMALY: "path length",
}


def scale_name(link: Link) -> str:
    """What a score is, where it is not the output itself."""
    return _SCALES.get(link, "")


def chances(probabilities: Array) -> list[str]:
    return percents(probabilities, decimals=1).tolist()


def some_of(texts: Sequence[str]) -> str:
    more = f" and {len(texts) - _ANSWERS_TOLD:,} more" * (len(texts) > _ANSWERS_TOLD)
    return ", ".join(texts[:_ANSWERS_TOLD]) + more


def answer_text(answers: Answers, with_chance: bool = True) -> str:
    """Of the first row."""
    if not answers.labels:
        return some_of(grouped(answers.values[0]))
    chosen = answers.values[0].tolist()
    texts = [class_name(labels[code]) for labels, code in zip(answers.labels, chosen)]
    if with_chance and answers.probabilities:
        own = np.array([each[0, code] for each, code in zip(answers.probabilities(), chosen)])
        texts = [f"{text} (probability {chance})" for text, chance in zip(texts, chances(own))]
    return some_of(texts)


def verdict_text(verdict: Answers | TreevizError, voice: Voice) -> str:
    if isinstance(verdict, TreevizError):
        return f"No answer from the whole model: {verdict}"
    return f"The whole model predicts {answer_text(verdict)}"


def model_name(model: EnsembleData) -> str:
    """Such as `XGBClassifier, 300 trees`. One tree of a larger model says that it is."""
    if not model.is_ensemble:
        return caveat(model.sample.origin) or clean(model.source)
    return f"{clean(model.source)}, {counted(model.count, 'tree')}"


def early_stopping(model: EnsembleData) -> str:
    """Empty if there was none."""
    combination = model.combination
    if combination.best_round is None:
        return ""
    text = f"Early stopping chose round {combination.best_round}"
    if unused := combination.weights.count(0):
        text += f", so the last {counted(unused, 'tree')} {'is' if unused == 1 else 'are'} not used"
    return text
