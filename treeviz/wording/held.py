"""The words for the features that a map holds still."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from treeviz.analysis.plane import UNSEEN, Held
from treeviz.model.tree import TreeData
from treeviz.util.text import isolated, one_line
from treeviz.wording.categories import absence, value_name
from treeviz.wording.dates import date_text
from treeviz.wording.numbers import shown_value
from treeviz.wording.thresholds import feature_format
from treeviz.wording.voice import Voice

_NAMED = 8


def held_texts(tree: TreeData, held: Mapping[int, Held], voice: Voice) -> Iterator[str]:
    for is_the_rows in (True, False):
        own = {tree.shown_names[at]: at for at in held if held[at].is_the_rows == is_the_rows}
        texts = [
            " = ".join(
                isolated(one_line(each)) for each in (name, _value(tree, at, held[at].value, voice))
            )
            for name, at in islice(own.items(), _NAMED)
        ]
        named = voice.joined(texts)
        named += voice.say(" and {} more", len(own) - _NAMED) * (len(own) > _NAMED)
        if texts and is_the_rows:
            yield voice.say("Held at the row's values: {}", named)
        elif texts:
            yield voice.say("Held at typical values: {}", named)


def _value(tree: TreeData, position: int, value: Any, voice: Voice) -> str:
    feature = tree.features[position]
    if value is None or value is UNSEEN:
        return absence(voice) if value is None else voice.say("unseen")
    if isinstance(value, bool):
        return voice.say("yes") if value else voice.say("no")
    if not isinstance(value, float):
        return value_name(feature, value, voice)
    if feature.time_unit:
        return date_text(value, feature.time_unit)
    if format := feature_format(tree, position, voice):
        return format(value)
    thresholds = tree.branches.threshold[(tree.edge_feature == position) & tree.branches.compares]
    return shown_value(value, list(set(thresholds.tolist())), voice.precision)
