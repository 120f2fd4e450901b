"""The words and numbers of a waterfall."""

import math
from collections.abc import Iterator

import numpy as np

from treeviz.analysis.contributions import why_no_contributions
from treeviz.analysis.reasons import Reasons, Story
from treeviz.model.combination import Link
from treeviz.model.outcomes import SupportKind
from treeviz.model.schema import Feature
from treeviz.util.cells import is_blank, to_number
from treeviz.util.columns import Array
from treeviz.util.text import clean, isolated, one_line
from treeviz.wording.model import answer_text, chances, early_stopping, model_name, scale_name
from treeviz.wording.numbers import short, with_same_decimals
from treeviz.wording.outcomes import class_name
from treeviz.wording.row import row_value
from treeviz.wording.voice import PREDICTION, NumberFormat, Voice

_LONGEST_VALUE = 40


class WhyWording:
    def __init__(self, reasons: Reasons, voice: Voice) -> None:
        self.reasons, self.model, self.voice, self.say = reasons, reasons.model, voice, voice.say
        self.is_final = self.model.is_ensemble or self.model.sample.origin.stands_alone

    def title(self) -> str:
        reasons, say = self.reasons, self.say
        which = say("this row") if reasons.row_number is None else say("row {}", reasons.row_number)
        answer = answer_text(reasons.answers, self.voice, with_chance=not reasons.stories)
        if not reasons.stories:
            return say("The model predicts {0} for {1}", answer, which)
        if not self.is_final:
            return say("Why this tree gives {0} for {1}", answer, which) + self._chance()
        return say("Why the model predicts {0} for {1}", answer, which) + self._chance()

    def _chance(self) -> str:
        """The one that the waterfall ends in, which need not be that of the predicted class."""
        (story, *others), answers = self.reasons.stories, self.reasons.answers
        if others or story.class_position is None or not answers.probabilities:
            return ""
        [chance] = chances(answers.probabilities()[0][:, story.class_position])
        if story.class_position == answers.values[0, 0]:
            return self.say(", with probability {}", chance)
        return self.say(
            ", with {} at {}",
            class_name(answers.labels[0][story.class_position], self.voice),
            chance,
        )

    def subtitle(self) -> str:
        parts = (
            model_name(self.model, self.voice),
            early_stopping(self.model, self.voice),
            self._rule(),
        )
        return ". ".join(filter(None, parts))

    def _rule(self) -> str:
        """How the class is chosen, unless it is simply the likeliest."""
        combination = self.model.combination
        if combination.live and self.reasons.stories:
            return self.say("The {} has a threshold of its own", combination.live.name)
        if combination.link is Link.ANOMALY:
            return self.say("A score under {} is an outlier, class -1", short(combination.cut))
        if combination.link is Link.LOGISTIC and not math.isclose(combination.cut, 0.5):
            return self.say("Its threshold is {}", chances(np.array([combination.cut]))[0])
        return ""

    def name_and_value(self, column: int) -> tuple[str, str]:
        row, split = self.reasons.row, self.reasons.splits.get(column)
        assert row is not None
        tree = row.routed.tree
        if split is None:  # only CatBoost's statistics read it
            feature = Feature(tree.inputs.names[column], column)
            name = tree.inputs.shown_name(feature.name)
        else:
            feature, name = (
                tree.features[tree.feature[split]],
                tree.shown_names[tree.feature[split]],
            )
        cell = row.routed.binding.cell(0, feature)
        # No edge stands beside it here, so a word need not become the model's code for it.
        if isinstance(cell, bool):
            text = self.say("yes") if cell else self.say("no")
        elif isinstance(cell, str) and not is_blank(cell) and to_number(cell) is None:
            text = one_line(cell)
        elif split is None:
            text = short(cell, 7) if isinstance(cell, float) else one_line(str(cell))
        else:
            text = one_line(row_value(tree, row, self.voice, split))
        text = text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 3] + "..."
        return isolated(clean(name)), isolated(text)

    def subject(self, story: Story) -> str:
        """What the axis measures."""
        link, say = story.curve.link, self.say
        if link is Link.ANOMALY:
            return say("Score (low is anomalous)")
        text = say("Prediction") if self.is_final else say("The tree's output")
        if story.class_position is not None:
            name = class_name(
                self.model.combination.labels[story.answer][story.class_position], self.voice
            )
            text = (
                say("Probability of {}", name)
                if link.gives_probabilities
                else say("Score for {}", name)
            )
        has_several = self.reasons.answers.values.shape[1] > 1
        return f"{text} ({say('output {}', story.answer)})" if has_several else text

    def unit(self, story: Story) -> str:
        """Of the changes; empty if they are in the terms of the prediction."""
        if story.curve.link is Link.SHARES:
            return self.say("points")
        return "" if story.curve.link is Link.EXP else scale_name(story.curve.link, self.voice)

    def _own_format(self, story: Story) -> NumberFormat | None:
        return self.voice.format_for(PREDICTION) if story.class_position is None else None

    def changes(self, story: Story, effects: Array) -> list[str]:
        link, format = story.curve.link, self._own_format(story)
        if format and link is Link.IDENTITY:
            return [
                f"{'-' if effect < 0 else '+'}{format(abs(effect))}" for effect in effects.tolist()
            ]
        if link is Link.EXP:  # each feature multiplies the prediction
            effects = np.expm1(np.minimum(effects, 700))
        shown = effects * (100 if link in (Link.SHARES, Link.EXP) else 1)
        texts = with_same_decimals(shown, np.abs(shown).max(initial=0), True, self.voice.precision)
        return [text + "%" * (link is Link.EXP) for text in texts]

    def outputs(self, story: Story, scores: Array) -> list[str]:
        outputs, link = story.outputs(scores), story.curve.link
        if link is Link.SHARES and not -1e-9 < outputs.min() <= outputs.max() < 1 + 1e-9:
            # On the way, a sum of shares can pass 0% or 100%.
            return [f"{100 * output + 0:.1f}%" for output in outputs.round(9).tolist()]
        if link.gives_probabilities:
            return chances(outputs)
        if format := self._own_format(story):
            return list(map(format, outputs.tolist()))
        step = np.abs(np.diff(outputs)).max(initial=0) or abs(outputs[0]) / 10
        return with_same_decimals(outputs, step, digits=self.voice.precision)

    def tick(self, story: Story, output: float) -> str:
        if story.curve.link.gives_probabilities:
            return f"{100 * output:.10g}%"
        return (self._own_format(story) or "{:,.12g}".format)(output)

    def notes(self) -> Iterator[str]:
        reasons, say = self.reasons, self.say
        if not reasons.stories:
            yield say(
                "It cannot be broken down by feature: {}",
                self.voice.respelled(why_no_contributions(self.model)),
            )
            return
        story, n_answers = reasons.stories[0], reasons.answers.values.shape[1]
        by_cover = self.model.sample.outcomes.support_kind is SupportKind.COVER
        how = self.voice.joined(
            filter(
                None,
                (scale_name(story.curve.link, self.voice), say("weighted by cover") * by_cover),
            )
        )
        yield say("Typical: the mean over the training rows") + f" ({how})" * bool(how)
        if n_answers > len(reasons.stories):
            yield say("The first {} of {} outputs are shown", len(reasons.stories), n_answers)
        if trees := reasons.trees_that_moved():
            moves = zip(trees, self.changes(story, story.tree_effects[trees]))
            named = self.voice.joined(f"{tree} ({change})" for tree, change in moves)
            yield say("Trees that moved it most, by index: {}", named)
