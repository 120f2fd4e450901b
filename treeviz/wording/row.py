"""The highlighted row's value at each split that it passes."""

import math
from collections.abc import Iterator

import numpy as np

from treeviz.analysis.rows import RoutedRows
from treeviz.model.schema import Coding
from treeviz.model.tree import TreeData
from treeviz.util.cells import is_blank
from treeviz.util.columns import Array
from treeviz.util.text import clean
from treeviz.wording.categories import absence, category_name
from treeviz.wording.dates import date_text
from treeviz.wording.numbers import short, shown_value
from treeviz.wording.outcomes import prediction_texts
from treeviz.wording.thresholds import feature_format
from treeviz.wording.voice import UNICODE_VOICE, Voice


def row_values(
    tree: TreeData, row: RoutedRows, splits: Array, thresholds: Array, voice: Voice
) -> list[str]:
    """`thresholds` are those shown on the edges that it takes, which its values must agree with."""
    return [
        row_value(tree, row, voice, split, threshold, *typed_limits(tree, split))
        for split, threshold in zip(splits.tolist(), thresholds.tolist())
    ]


def typed_limits(tree: TreeData, split: int) -> Iterator[float]:
    """Of a hand-made split, where a branch may have two ends or start where another stops."""
    branches = tree.branches
    for edge in tree.shape.children(split) if tree.inputs.hand_made else ():
        if branches.compares[edge]:
            yield float(branches.threshold[edge])
        if edge in branches.limits:
            yield branches.limits[edge].threshold


def row_value(tree: TreeData, row: RoutedRows, voice: Voice, split: int, *thresholds: float) -> str:
    position = int(tree.feature[split])
    feature = tree.features[position]
    cell = row.routed.binding.cell(0, feature)
    if tree.branches.compares[split + 1] and not np.isnan(number := row.numbers(position)[0]):
        if feature.time_unit:
            return date_text(float(number), feature.time_unit) + " UTC" * feature.in_utc
        number = row.as_printed(position, float(number))
        format = feature_format(tree, position, voice)
        shown = [threshold for threshold in thresholds if not math.isnan(threshold)]
        if format and all(number == each or format(number) != format(each) for each in shown):
            return format(number)
        text = shown_value(number, shown, voice.precision)
        if feature.statistic:
            cells = (row.routed.binding.cell(0, each) for each in feature.key_parts)
            words = (short(own) if isinstance(own, float) else clean(own) for own in cells)
            return voice.say("{} (for {})", text, voice.joined(words))
        return voice.say("{} (code {})", clean(cell), text) if cell in feature.levels else text

    code = row.codes(position)[0] if feature.categories else np.nan
    if np.isnan(code):
        absent = absence(voice, row.routed.binding.omits_zeros(feature))
        text = short(cell, 7) if isinstance(cell, float) else clean(cell)
        return absence(voice) if is_blank(cell) else f"{text} ({absent})"
    if code >= 0 and feature.coding not in (Coding.VALUE, Coding.HASH):
        return category_name(feature, int(code), voice)
    return clean(cell)


def row_outcome(tree: TreeData, row: RoutedRows, voice: Voice = UNICODE_VOICE) -> str:
    """What the tree gives the row. A linear leaf's formula is worked out."""
    text = prediction_texts(tree, row.stops, voice=voice)[0]
    if int(row.stops[0]) in tree.outcomes.linear:
        is_signed = not tree.outcomes.kind.is_prediction
        return f"{text} = {short(row.routed.answers().predictions()[0], signed=is_signed)}"
    return text


def row_name(number: int | None, voice: Voice) -> str:
    return voice.say("This row") if number is None else voice.say("Row {}", number)


def stuck_text(data: RoutedRows, voice: Voice) -> str:
    """Empty if every row reached a leaf."""
    if not len(stuck := data.routed.stuck):
        return ""
    rows = voice.counted(len(stuck), "{} row", "{} rows")
    if voice.phrases:  # the reason is an error's, which is always in English
        return voice.say("{} reached no leaf", rows)
    reason = data.routed.reason(int(stuck[0]))
    return clean(f"{rows} reached no leaf; in the first, {reason}")
