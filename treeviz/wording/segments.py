"""The table of segments, with names for programs and words for people."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from treeviz.analysis.segments import Segments
from treeviz.model.outcomes import SupportKind
from treeviz.util.columns import Array
from treeviz.util.text import one_line
from treeviz.wording.numbers import formatted, rate_percents
from treeviz.wording.outcomes import amount_texts, class_name, prediction_texts
from treeviz.wording.row import stuck_text
from treeviz.wording.rules import Rule
from treeviz.wording.voice import Voice

_CLASSES_SHOWN = 10


class TableColumn(NamedTuple):
    name: str
    values: Sequence[Any]  # NaN where a leaf has no rows
    heading: str = ""  # empty if it is for programs alone
    texts: Sequence[str] = ()
    is_number: bool = True


def percent_texts(shares: Array) -> list[str]:
    return rate_percents(shares).tolist()


def level_texts(segments: Segments, voice: Voice, levels: Array) -> list[str]:
    """Rates or means."""
    return amount_texts(levels, voice) if segments.event is None else percent_texts(levels)


def level_name(segments: Segments, voice: Voice) -> str:
    if segments.event is None:
        return voice.say("Median") if segments.figures.has_medians else voice.say("Mean")
    name = voice.say("Rate of {}", class_name(segments.facts.class_labels[segments.event], voice))
    return voice.say("{} by weight", name) if segments.figures.is_weighted else name


def size_name(kind: SupportKind, voice: Voice) -> str:
    names = {SupportKind.COVER: voice.say("Cover"), SupportKind.WEIGHT: voice.say("Weight")}
    names[SupportKind.PERCENT] = voice.say("Percent")
    return names.get(kind) or voice.say("Rows")


def _column(
    name: str,
    values: Array | None,
    heading: str = "",
    words: Callable[[Array], list[str]] = formatted,
) -> Iterator[TableColumn]:
    if values is not None:
        texts = np.where(np.isnan(values), "", words(np.nan_to_num(values))).tolist()
        is_count = words is formatted and not (values % 1).any()
        yield TableColumn(
            name, (values.astype(int) if is_count else values).tolist(), heading, texts
        )


def segment_columns(segments: Segments, rules: Sequence[Rule], voice: Voice) -> list[TableColumn]:
    tree, kind = segments.facts.tree, segments.figures.support_kind
    ids, premises = [rule.leaf for rule in rules], [rule.premise or "always" for rule in rules]
    answers = prediction_texts(tree, segments.leaves, voice=voice).map(one_line).tolist()
    level = "mean" if segments.event is None else "rate"
    words = partial(level_texts, segments, voice)
    size, trained = size_name(kind, voice), size_name(tree.outcomes.support_kind, voice).lower()
    by_weight = " by weight" * (tree.outcomes.only_weighted and segments.event is not None)
    return [
        TableColumn("leaf", ids, "Leaf", list(map(str, ids))),
        TableColumn("rule", premises, "Rule", premises, is_number=False),
        TableColumn("prediction", [rule.prediction for rule in rules], "Gives", answers, False),
        *_column(size.lower(), segments.own.rows, size),
        *_column("share", segments.shares, "Share", percent_texts),
        *_class_columns(segments, voice),
        *_column(level, segments.own.level, level_name(segments, voice), words),
        *_interval_columns(segments),
        *_column("lift", segments.lifts, "Lift", lambda lifts: [f"{lift:.2f}" for lift in lifts]),
        *_column("cumulative_gain", segments.gains, "Gain", percent_texts),
        *_column("mae", segments.errors, "MAE", words),
        *_column(f"training_{trained}", segments.training.rows, f"Training {trained}"),
        *_column(
            f"training_{level}", segments.training.level, f"Training {level}{by_weight}", words
        ),
        TableColumn("may_be_missing", [rule.may_be_missing for rule in rules]),
    ]


def _class_columns(segments: Segments, voice: Voice) -> Iterator[TableColumn]:
    counts, labels = segments.own.class_counts, segments.facts.class_labels
    if counts is not None and not segments.figures.is_weighted:
        for label, own in zip(labels, counts.T):
            heading = class_name(label, voice) * (len(labels) <= _CLASSES_SHOWN)
            yield from _column(f"rows_{label}", own, heading)
    if segments.event is not None:
        yield TableColumn("event", [labels[segments.event]] * len(segments.leaves))


def _interval_columns(segments: Segments) -> Iterator[TableColumn]:
    if segments.intervals:
        [low], [high] = (
            _column(name, ends, words=percent_texts)
            for name, ends in zip(("rate_low", "rate_high"), segments.intervals)
        )
        spans = [first and f"{first} to {last}" for first, last in zip(low.texts, high.texts)]
        yield from (low._replace(heading="95% interval", texts=spans), high)


def segment_notes(segments: Segments, voice: Voice) -> Iterator[str]:
    rows, _, level = segments.overall
    if rows is not None and level is not None and not np.isnan(level[0]):
        [text], name = level_texts(segments, voice, level), level_name(segments, voice)
        is_counted = segments.figures.support_kind is not SupportKind.PERCENT
        yield f"{name} in all{f' {rows[0]:,.0f}' * is_counted} rows: {text}"
    if segments.gains is not None:
        yield "Lift is the rate over that. Gain is the share of all such rows, down to this leaf"
    yield from left_out(segments, voice)


def left_out(segments: Segments, voice: Voice) -> Iterator[str]:
    """The rows of the data that some figures do not count."""
    if not (data := segments.facts.data):
        return
    if stuck := stuck_text(data, voice):
        yield stuck
    if data.target and (blank := int(np.isnan(data.target.values).sum())):
        yield voice.say("Without a target: {}", voice.counted(blank, "{} row", "{} rows"))
