"""The views of a whole model, and the explanation of a row that is printed from one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from treeviz.analysis.contributions import Explainer
from treeviz.analysis.gathering import chosen_row
from treeviz.analysis.reasons import Reasons, find_reasons
from treeviz.api.painting import Output, paint
from treeviz.model.ensemble import EnsembleData
from treeviz.model.naming import name_features
from treeviz.plugins.job import Stream
from treeviz.plugins.registry import registry
from treeviz.routing.answers import Answers
from treeviz.routing.scoring import answers_for
from treeviz.tables.table import Table
from treeviz.util.errors import TreevizError
from treeviz.views.options import Options
from treeviz.views.overview import overview_view
from treeviz.views.sheet.view import SheetView
from treeviz.views.voices import Formats
from treeviz.views.why import why_view


@dataclass(frozen=True, repr=False)
class ModelExplanation:
    """Why a whole model gives a row its prediction. Print it for text."""

    prediction: Any
    trees: tuple[int, ...]  # those that moved the row most, by index
    _reasons: Reasons

    def __repr__(self) -> str:
        return as_text(self._reasons, Stream()).rstrip("\n")


def model_view(model: EnsembleData, options: Options, data: Any, in_cells: bool) -> SheetView:
    if options.view == "overview":
        return overview_view(model, options, in_cells)
    model, row, number = _with_row(model, options, data)
    return why_view(find_reasons(model, Explainer(model), row, number, options.event), options)


def _with_row(
    model: EnsembleData, options: Options, data: Any
) -> tuple[EnsembleData, Table, int | None]:
    row, number, names = chosen_row(model.sample, options.row, data, options.target)
    if names and model.forest and not model.combination.live:
        model = replace(model, forest=name_features(model.forest, names))
    return model, row, number


def verdict_on(
    whole: Callable[[], EnsembleData], options: Options, data: Any
) -> Answers | TreevizError:
    """One tree can be drawn for a row that the whole model has no answer for."""
    try:
        model, row, _ = _with_row(whole(), options, data)
        answers = answers_for(model, row)
        answers.require_all()
    except TreevizError as error:
        return error
    return answers


def explanation_of(reasons: Reasons) -> ModelExplanation:
    prediction = reasons.answers.predictions().tolist()[0]
    return ModelExplanation(prediction, tuple(reasons.trees_that_moved()), reasons)


def as_text(reasons: Reasons, stream: Stream, formats: Formats | None = None) -> str:
    options = Options(view="why", row=reasons.answers, formats=formats)
    backend = registry().backend_for("txt", "ascii")
    return "".join(paint(backend, why_view(reasons, options), Output("txt", stream), options))
