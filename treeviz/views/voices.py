"""The Voice that the options ask for."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from treeviz.model.tree import TreeData
from treeviz.util.errors import OptionError, did_you_mean, quoted
from treeviz.util.names import name_key
from treeviz.util.text import one_line
from treeviz.views.options import Options
from treeviz.wording.voice import ASCII_VOICE, PREDICTION, UNICODE_VOICE, NumberFormat, Voice

Formats: TypeAlias = Mapping[str, str | NumberFormat]


def voice_of(tree: TreeData, options: Options, ascii_only: bool = False) -> Voice:
    check_format_names(options, tree)
    return voice_for(options, ascii_only)


def voice_for(options: Options, ascii_only: bool = False) -> Voice:
    voice = ASCII_VOICE if ascii_only else UNICODE_VOICE
    if options.language == "zh":
        from treeviz.wording.chinese import PHRASES

        voice = replace(voice, phrases=PHRASES)
    if options.formats is None and options.precision is None:
        return voice
    if not isinstance(options.formats or {}, Mapping):
        raise OptionError("formats must map each column to a format, as in income=${:,.0f}")
    formats = {
        name_key(name): _format(name, given) for name, given in (options.formats or {}).items()
    }
    if isinstance(options.target, str) and name_key(options.target) in formats:
        formats.setdefault(PREDICTION, formats[name_key(options.target)])
    return replace(voice, formats=formats, precision=options.precision)


def check_format_names(options: Options, tree: TreeData) -> None:
    """A hand-made tree does not know the columns that it never tests."""
    if not isinstance(options.formats, Mapping) or tree.inputs.hand_made:
        return
    names = [*tree.inputs.names, *(feature.name for feature in tree.features), *tree.shown_names]
    names += [PREDICTION, options.target] if isinstance(options.target, str) else [PREDICTION]
    for name in options.formats:
        if name_key(name) not in map(name_key, names):
            problem = f"formats names {quoted(name)}, which is no column of the model"
            raise OptionError(f"{problem}; {did_you_mean(name, list(dict.fromkeys(names)))}")


def _format(name: str, given: Any) -> NumberFormat:
    function = given
    if isinstance(given, str):
        function = (given if "{" in given else f"{{:{given}}}").format

    def formatted(value: float) -> str:
        try:
            try:
                return one_line(function(value + 0.0))
            except ValueError:  # a format such as {:d} takes only whole numbers
                return one_line(function(round(value)))
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
            problem = f"the format for {quoted(name)} fails ({error})"
            raise OptionError(f"{problem}; write one such as '{{:,.0f}}' or '{{:.1%}}'") from None

    formatted(1.0)
    return lambda value: formatted(value) if math.isfinite(value) else str(value)
