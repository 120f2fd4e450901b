"""The words for a whole model, and for what it answers."""

from collections.abc import Sequence

import numpy as np

from treeviz.model.combination import Combination, Link, Pooling
from treeviz.model.ensemble import EnsembleData
from treeviz.model.origin import Trait
from treeviz.routing.answers import Answers
from treeviz.routing.links import by_answer, outputs_of
from treeviz.util.columns import Array
from treeviz.util.errors import TreevizError
from treeviz.util.text import clean
from treeviz.wording.numbers import grouped, percents
from treeviz.wording.origin import caveat
from treeviz.wording.outcomes import amount_texts, class_name
from treeviz.wording.voice import PREDICTION, UNICODE_VOICE, Voice

_ANSWERS_TOLD = 6


def scale_name(link: Link, voice: Voice) -> str:
    """What a score is, where it is not the output itself."""
    say = voice.say
    names = {
        Link.LOGISTIC: say("log-odds"),
        Link.SOFTMAX: say("raw score"),
        Link.SOFTPLUS: say("raw score"),
        Link.EXP: say("log scale"),
        Link.SIGNED_SQUARE: say("square root"),
        Link.ANOMALY: say("path length"),
    }
    return names.get(link, "")


def chances(probabilities: Array) -> list[str]:
    return percents(probabilities, decimals=1).tolist()


def amounts(values: Array, voice: Voice) -> list[str]:
    """In the units of the prediction."""
    is_plain = not (voice.precision or voice.format_for(PREDICTION))
    return grouped(values) if is_plain else amount_texts(values, voice)


def some_of(texts: Sequence[str], voice: Voice) -> str:
    more = voice.say(" and {} more", f"{len(texts) - _ANSWERS_TOLD:,}")
    return voice.joined(texts[:_ANSWERS_TOLD]) + more * (len(texts) > _ANSWERS_TOLD)


def answer_text(answers: Answers, voice: Voice, with_chance: bool = True) -> str:
    """Of the first row."""
    if not answers.labels:
        return some_of(amounts(answers.values[0], voice), voice)
    chosen = answers.values[0].tolist()
    texts = [class_name(labels[code], voice) for labels, code in zip(answers.labels, chosen)]
    if with_chance and answers.probabilities:
        own = np.array([each[0, code] for each, code in zip(answers.probabilities(), chosen)])
        texts = [voice.say("{} (probability {})", *both) for both in zip(texts, chances(own))]
    return some_of(texts, voice)


def verdict_text(verdict: Answers | TreevizError, voice: Voice) -> str:
    if isinstance(verdict, TreevizError):
        return voice.say("No answer from the whole model: {}", verdict)
    return voice.say("The whole model predicts {}", answer_text(verdict, voice))


def model_name(model: EnsembleData, voice: Voice) -> str:
    """Such as `XGBClassifier, 300 trees`. One tree of a larger model says that it is."""
    if not model.is_ensemble:
        return caveat(model.sample.origin, voice) or clean(model.source)
    return f"{clean(model.source)}, {voice.counted(model.count, '{} tree', '{} trees')}"


def early_stopping(model: EnsembleData, voice: Voice = UNICODE_VOICE) -> str:
    """Empty if there was none."""
    combination = model.combination
    if combination.best_round is None:
        return ""
    text = voice.say("Early stopping chose round {}", combination.best_round)
    if unused := combination.weights.count(0):
        text += voice.counted(
            unused, ", so the last {} tree is not used", ", so the last {} trees are not used"
        )
    return text


def how_it_combines(model: EnsembleData, voice: Voice) -> str:
    combination, origin, say = model.combination, model.sample.origin, voice.say
    if combination.refusal:
        return say("It gives no prediction here: {}", combination.refusal)
    if combination.live and model.forest is None:
        return say("The {} makes its own answer of its trees", combination.live.name)
    if combination.pooling is Pooling.VOTE:
        return say("Its trees vote")
    if combination.pooling is Pooling.MEDIAN:
        return say("It takes its trees' weighted median")
    if combination.divisor != 1 or origin.round is None or Trait.AVERAGES_TREES in origin.notes:
        return say("It averages its trees")
    if origin.includes_base_score:
        return say("It adds up its trees, and the first round holds the base score")
    base = some_of(grouped(np.array(combination.base)), voice)
    has_unit = combination.scale == 1 and combination.link in (Link.LOGISTIC, Link.EXP)
    unit = f" ({scale_name(combination.link, voice)})" * has_unit
    return say("It adds its trees to a base score of {}", base) + unit


def typical_answer(combination: Combination, scores: Array, voice: Voice) -> str:
    outputs, say = outputs_of(combination, scores[None]), voice.say
    if not combination.classes:
        return say("Typical prediction: {}", some_of(amounts(outputs[0], voice), voice))
    if not combination.link.gives_probabilities:
        return say("Typical score: {}", some_of(grouped(outputs[0]), voice))
    first, *others = by_answer(combination, outputs)
    pairs = zip(combination.labels[0], chances(first[0]))
    text = say(
        "Typical prediction: {}",
        some_of([say("{} at {}", class_name(c, voice), p) for c, p in pairs], voice),
    )
    return text + f" ({say('output {}', 0)})" * bool(others)
