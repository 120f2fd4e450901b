"""The why view: a waterfall from the typical prediction to one row's."""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from treeviz.analysis.contributions import why_no_contributions
from treeviz.analysis.reasons import Reasons, Story
from treeviz.analysis.rows import RoutedRows
from treeviz.model.combination import Link
from treeviz.model.outcomes import SupportKind
from treeviz.scene.captions import Key
from treeviz.scene.colors import readable
from treeviz.scene.themes import THEMES, Theme
from treeviz.util.cells import is_blank, to_number
from treeviz.util.columns import Array
from treeviz.util.text import clean, counted, isolated, one_line
from treeviz.views.options import Options
from treeviz.views.sheet.parts import Bar, Grid, GridColumn, Plot, Row, Sheet, Tick, Words
from treeviz.views.sheet.view import SheetView
from treeviz.wording.model import answer_text, chances, early_stopping, model_name, scale_name
from treeviz.wording.numbers import round_numbers, short, with_same_decimals
from treeviz.wording.outcomes import class_name
from treeviz.wording.row import row_value
from treeviz.wording.voice import UNICODE_VOICE

N_FEATURES = 10
_TREES_NAMED = 3
_AXIS_MARGIN = 0.03
_ROUND_CHANCES = (0.5, 0.9, 0.1, 0.99, 0.01, 0.999, 0.001, 0.75, 0.25, 0.9999, 0.0001)
_LONGEST_VALUE = 40


class _Step(NamedTuple):
    name: str
    value: str
    effect: float


def why_view(reasons: Reasons, options: Options) -> SheetView:
    return SheetView(
        partial(_sheet, reasons, THEMES[options.theme or "default"]), N_FEATURES, options
    )


def trees_that_moved(reasons: Reasons) -> list[int]:
    """The row's first answer, most."""
    if not reasons.stories or reasons.model.count == 1:
        return []
    sizes = np.abs(reasons.stories[0].tree_effects)
    return list(
        map(int, np.argsort(-sizes, kind="stable")[: min(_TREES_NAMED, np.count_nonzero(sizes))])
    )


def _sheet(reasons: Reasons, theme: Theme, n_features: int) -> Sheet:
    model, stories = reasons.model, reasons.stories
    which = "this row" if reasons.row_number is None else f"row {reasons.row_number}"
    is_answer = model.is_ensemble or model.sample.origin.stands_alone
    says = "the model predicts" if is_answer else "this tree gives"
    subtitles = [
        ". ".join(filter(None, (model_name(model), early_stopping(model), _rule(reasons))))
    ]
    if not stories:
        title = f"{says.capitalize()} {answer_text(reasons.answers)} for {which}"
        keys = [Key(f"It cannot be broken down by feature: {why_no_contributions(model)}")]
        return Sheet(title, subtitles, [], keys, theme)
    grids = [_grid(reasons, story, theme, max(n_features // len(stories), 1)) for story in stories]
    answer = answer_text(reasons.answers, with_chance=False)
    title = f"Why {says} {answer} for {which}{_chance(reasons)}"
    return Sheet(title, subtitles, grids, list(_keys(reasons, theme)), theme)


def _chance(reasons: Reasons) -> str:
    """The one that the waterfall ends in, which for two classes may be the other class's."""
    story, answers = reasons.stories[0], reasons.answers
    if len(reasons.stories) > 1 or story.class_position is None or not answers.probabilities:
        return ""
    [chance] = chances(answers.probabilities()[0][:, story.class_position])
    if story.class_position == answers.values[0, 0]:
        return f", with probability {chance}"
    return f", giving {class_name(answers.labels[0][story.class_position])} {chance}"


def _rule(reasons: Reasons) -> str:
    """How the class is chosen, unless it is simply the likeliest."""
    combination = reasons.model.combination
    if combination.live and reasons.stories:
        return f"The {combination.live.name} has a threshold of its own"
    if combination.link is Link.ANOMALY:
        return f"A score under {short(combination.cut)} is an outlier, class -1"
    if combination.link is Link.LOGISTIC and not math.isclose(combination.cut, 0.5):
        return f"Its threshold is {chances(np.array([combination.cut]))[0]}"
    return ""


def _value(row: RoutedRows, split: int) -> str:
    tree = row.routed.tree
    feature = tree.features[tree.feature[split]]
    cell = row.routed.binding.cell(0, feature)
    # No edge stands beside it here, so a word need not become the model's code for it.
    is_word = isinstance(cell, str) and not is_blank(cell) and to_number(cell) is None
    text = one_line(
        cell if is_word or isinstance(cell, bool) else row_value(tree, row, UNICODE_VOICE, split)
    )
    return isolated(text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 3] + "...")


def _steps(reasons: Reasons, story: Story, most: int) -> list[_Step]:
    """The largest first, then the rest together."""
    row, sizes = reasons.row, np.abs(story.effects)
    assert row is not None
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist()
    n_shown = len(order) if len(order) <= most else max(most - 1, 1)
    steps = [
        _Step(
            isolated(clean(reasons.names[at])), _value(row, reasons.splits[at]), story.effects[at]
        )
        for at in order[:n_shown]
    ]
    rest = order[n_shown:]
    if rest:
        steps.append(_Step(counted(len(rest), "other feature"), "", story.effects[rest].sum()))
    if story.rivals:
        steps.append(_Step("the other classes' scores", "", story.rivals))
    return steps


def _grid(reasons: Reasons, story: Story, theme: Theme, most: int) -> Grid:
    steps, link = _steps(reasons, story, most), story.curve.link
    effects = np.array([step.effect for step in steps])
    scores = story.start + np.cumsum([0, *effects])
    margin = (np.ptp(scores) or abs(story.start) or 1) * _AXIS_MARGIN
    low, high = scores.min() - margin, scores.max() + margin
    places, so_far = ((scores - low) / (high - low)).tolist(), _output_texts(story, scores)

    rows = [
        Row(
            [
                Words("Typical"),
                Words(),
                Plot(dot=places[0], thread=places[0]),
                Words(),
                Words(so_far[0]),
            ],
            True,
        )
    ]
    for at, (step, change) in enumerate(zip(steps, _changes(story, effects))):
        color = theme.rises if step.effect > 0 else theme.falls
        plot = Plot(
            [Bar(places[at], places[at + 1], color, is_pointed=True)], thread=places[at + 1]
        )
        name = Words(step.name, None if step.value else theme.muted)
        ink = readable(theme.background, color, theme.ink)
        rows.append(
            Row(
                [
                    name,
                    Words(step.value),
                    plot,
                    Words(change, ink),
                    Words(so_far[at + 1], theme.muted),
                ]
            )
        )
    rows.append(
        Row([Words("This row"), Words(), Plot(dot=places[-1]), Words(), Words(so_far[-1])], True)
    )

    unit = "" if link is Link.EXP else scale_name(link)
    columns = [
        GridColumn("Feature"),
        GridColumn("Value", flush_right=True),
        GridColumn(_subject(reasons, story), plot_width=24, ticks=_ticks(story, low, high)),
        GridColumn(unit.capitalize() or "Change", flush_right=True, is_optional=bool(unit)),
        GridColumn("So far", flush_right=True),
    ]
    return Grid(columns, rows)


def _subject(reasons: Reasons, story: Story) -> str:
    """What the axis measures."""
    combination, link = reasons.model.combination, story.curve.link
    several = f" in output {story.answer}" if reasons.answers.values.shape[1] > 1 else ""
    if link is Link.ANOMALY:
        return "Score (low is anomalous)"
    if story.class_position is None:
        is_part = not reasons.model.is_ensemble and not reasons.model.sample.origin.stands_alone
        return ("The tree's output" if is_part else "Prediction") + several
    name = class_name(combination.labels[story.answer][story.class_position])
    return f"{'Probability of' if link.gives_probabilities else 'Score for'} {name}{several}"


def _changes(story: Story, effects: Array) -> list[str]:
    if story.curve.link is Link.EXP:  # each feature multiplies the prediction
        percent = np.expm1(np.minimum(effects, 700)) * 100
        return [
            f"{text}%" for text in with_same_decimals(percent, np.abs(percent).max(initial=0), True)
        ]
    shown = effects * (100 if story.curve.link is Link.SHARES else 1)
    return with_same_decimals(shown, np.abs(shown).max(initial=0), signed=True)


def _output_texts(story: Story, scores: Array) -> list[str]:
    outputs = story.outputs(scores)
    if story.curve.link is Link.SHARES and not -1e-9 < outputs.min() <= outputs.max() < 1 + 1e-9:
        return [f"{100 * output + 0:.1f}%" for output in outputs.round(9).tolist()]  # on the way
    if story.curve.link.gives_probabilities:
        return chances(outputs)
    return with_same_decimals(
        outputs, np.abs(np.diff(outputs)).max(initial=0) or abs(outputs[0]) / 10
    )


def _ticks(story: Story, low: float, high: float) -> list[Tick]:
    """Round outputs, at the scores that give them."""
    places = np.linspace(0, 1, 2_001)
    outputs, link = story.outputs(low + places * (high - low)), story.curve.link
    wanted = np.array(
        _ROUND_CHANCES if link is Link.LOGISTIC else round_numbers(outputs[0], outputs[-1])
    )
    wanted = wanted[(outputs[0] <= wanted) & (wanted <= outputs[-1])]
    if link is Link.LOGISTIC and len(wanted) < 3:
        wanted = np.array(round_numbers(outputs[0], outputs[-1]))
    if link.gives_probabilities:
        texts = [f"{100 * chance:.10g}%" for chance in wanted.tolist()]
    else:
        texts = [f"{number:,.12g}" for number in wanted.tolist()]
    return list(map(Tick, np.interp(wanted, outputs, places).tolist(), texts))


def _keys(reasons: Reasons, theme: Theme) -> Iterator[Key]:
    story, n_answers = reasons.stories[0], reasons.answers.values.shape[1]
    yield Key("raises it", (theme.rises,), about_marks=True)
    yield Key("lowers it", (theme.falls,), about_marks=True)
    scale = "" if story.curve.link is Link.SHARES else scale_name(story.curve.link)
    by_cover = reasons.model.sample.outcomes.support_kind is SupportKind.COVER
    how = ", ".join(filter(None, (scale, "weighted by cover" * by_cover)))
    yield Key("Typical: the mean over the training rows" + f" ({how})" * bool(how))
    if n_answers > len(reasons.stories):
        yield Key(f"The first {len(reasons.stories)} of {n_answers} outputs are shown")
    if trees := trees_that_moved(reasons):
        moves = zip(trees, _changes(story, story.tree_effects[trees]))
        named = ", ".join(f"{tree} ({change})" for tree, change in moves)
        yield Key(f"Trees that moved it most, by index: {named}")
