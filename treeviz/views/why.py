"""The why view: a waterfall from the typical prediction to one row's."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from treeviz.analysis.reasons import Reasons, Story
from treeviz.model.combination import Link
from treeviz.scene.captions import Key
from treeviz.scene.colors import readable
from treeviz.scene.themes import THEMES, Theme
from treeviz.views.options import Options
from treeviz.views.sheet.parts import Bar, Grid, GridColumn, Plot, Row, Sheet, Tick, Words
from treeviz.views.sheet.view import SheetView
from treeviz.views.voices import voice_for
from treeviz.wording.numbers import round_numbers
from treeviz.wording.why import WhyWording

_N_FEATURES = 10
_AXIS_MARGIN = 0.03
_ROUND_CHANCES = (0.5, 0.9, 0.1, 0.99, 0.01, 0.999, 0.001, 0.75, 0.25, 0.9999, 0.0001)


class _Step(NamedTuple):
    name: str
    value: str
    effect: float


def why_view(reasons: Reasons, options: Options) -> SheetView:
    words = WhyWording(reasons, voice_for(options))
    return SheetView(
        partial(_sheet, words, THEMES[options.theme or "default"]), _N_FEATURES, options
    )


def _sheet(words: WhyWording, theme: Theme, n_features: int) -> Sheet:
    stories = words.reasons.stories
    grids = [_grid(words, story, theme, max(n_features // len(stories), 1)) for story in stories]
    colors = [
        Key(words.say("raises it"), (theme.rises,), about_marks=True),
        Key(words.say("lowers it"), (theme.falls,), about_marks=True),
    ]
    keys = [*(colors if stories else ()), *map(Key, words.notes())]
    return Sheet(words.title(), [words.subtitle()], grids, keys, theme)


def _steps(words: WhyWording, story: Story, most: int) -> list[_Step]:
    """The largest first, then the rest together."""
    sizes = np.abs(story.effects)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist()
    n_shown = len(order) if len(order) <= most else max(most - 1, 1)
    steps = [_Step(*words.name_and_value(at), story.effects[at]) for at in order[:n_shown]]
    if rest := order[n_shown:]:
        name = words.voice.counted(len(rest), "{} other feature", "{} other features")
        steps.append(_Step(name, "", story.effects[rest].sum()))
    if story.rivals:
        steps.append(_Step(words.say("the other classes' scores"), "", story.rivals))
    return steps


def _grid(words: WhyWording, story: Story, theme: Theme, most: int) -> Grid:
    steps, say = _steps(words, story, most), words.say
    effects = np.array([step.effect for step in steps])
    scores = story.start + np.cumsum([0, *effects])
    margin = (np.ptp(scores) or abs(story.start) or 1) * _AXIS_MARGIN
    low, high = scores.min() - margin, scores.max() + margin
    places, so_far = ((scores - low) / (high - low)).tolist(), words.outputs(story, scores)

    def total(name: str, plot: Plot, text: str) -> Row:
        return Row([Words(name), Words(), plot, Words(), Words(text)], is_total=True)

    rows = [total(say("Typical"), Plot(dot=places[0], thread=places[0]), so_far[0])]
    for step, change, (start, stop), text in zip(
        steps, words.changes(story, effects), pairwise(places), so_far[1:]
    ):
        color = theme.rises if step.effect > 0 else theme.falls
        name = Words(step.name, None if step.value else theme.muted)
        plot = Plot([Bar(start, stop, color, is_pointed=True)], thread=stop)
        effect = Words(change, readable(theme.background, color, theme.ink))
        rows.append(Row([name, Words(step.value), plot, effect, Words(text, theme.muted)]))
    rows.append(total(say("This row"), Plot(dot=places[-1]), so_far[-1]))

    unit = words.unit(story)
    columns = [
        GridColumn(say("Feature")),
        GridColumn(say("Value"), flush_right=True),
        GridColumn(words.subject(story), plot_width=24, ticks=_ticks(words, story, low, high)),
        GridColumn(unit.capitalize() or say("Change"), flush_right=True, is_optional=bool(unit)),
        GridColumn(say("So far"), flush_right=True),
    ]
    return Grid(columns, rows)


def _ticks(words: WhyWording, story: Story, low: float, high: float) -> list[Tick]:
    """Round outputs, at the scores that give them."""
    places = np.linspace(0, 1, 2_001)
    outputs = story.outputs(low + places * (high - low))
    wanted = [chance for chance in _ROUND_CHANCES if outputs[0] <= chance <= outputs[-1]]
    if story.curve.link is not Link.LOGISTIC or len(wanted) < 3:
        wanted = round_numbers(outputs[0], outputs[-1])
    return [
        Tick(float(np.interp(output, outputs, places)), words.tick(story, output))
        for output in wanted
    ]
