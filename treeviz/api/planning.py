"""Keywords sorted into options, and a backend chosen for each format."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from treeviz.plugins.registry import registry
from treeviz.plugins.specs import Backend
from treeviz.readers.options import LoadOptions
from treeviz.util.errors import OptionError, did_you_mean
from treeviz.util.options import specs
from treeviz.views.options import Options


class Plan(NamedTuple):
    backend: Backend
    options: Options  # those that it honours


def split_options(keywords: Mapping[str, Any]) -> tuple[LoadOptions, Options]:
    loading, drawing = specs(LoadOptions), specs(Options)
    for name in keywords:
        if name not in loading and name not in drawing:
            raise OptionError(
                f"unknown option {name!r}; {did_you_mean(name, [*loading, *drawing])}"
            )
    if isinstance(view := keywords.get("view"), str) and view == "tree":  # every backend draws that
        keywords = {**keywords, "view": None}
    return (
        LoadOptions(**{name: keywords[name] for name in keywords if name in loading}),
        Options(**{name: keywords[name] for name in keywords if name in drawing}),
    )


def format_of(path: Path) -> str:
    if not path.suffix:
        raise OptionError(f"{path} has no suffix to pick the format; add one, such as .png")
    return path.suffix[1:].lower()


def choose_backends(formats: Sequence[str], options: Options) -> list[Plan]:
    """Each option that is given must suit at least one of the formats."""
    backends = [registry().backend_for(format, options.backend) for format in formats]
    honoured = [{"backend", *backend.formats[format]} for backend, format in zip(backends, formats)]
    given = options.given()
    for name in {"view", "compare"}.intersection(given):  # else one file would hold another picture
        if unable := [format for format, names in zip(formats, honoured) if name not in names]:
            raise _does_not_apply(name, unable)
    for name in given:
        if not any(name in names for names in honoured):
            raise _does_not_apply(name, formats)
    plans = []
    for backend, names in zip(backends, honoured):
        unset: dict[str, Any] = {name: None for name in given if name not in names}
        plans.append(Plan(backend, replace(options, **unset) if unset else options))
    return plans


def _does_not_apply(name: str, formats: Sequence[str]) -> OptionError:
    suited = {
        format
        for backend in registry().backends.values()
        for format, names in backend.formats.items()
        if name in names
    }
    fix = f"it is for {', '.join(sorted(suited - {'axes', *formats})) or 'another backend'}"
    asked = " or ".join(dict.fromkeys(formats))
    return OptionError(f"{name} does not apply to {asked} output; {fix}")
