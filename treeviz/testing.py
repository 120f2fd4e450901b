"""Checks that any backend should pass. Call `check_backend("name")` from a plugin's tests."""

import html
import re
import warnings
from collections.abc import Callable
from typing import Any

from treeviz.api.drawing import render
from treeviz.api.tree import Tree
from treeviz.plugins.registry import registry
from treeviz.plugins.specs import Backend
from treeviz.util.errors import TreevizWarning

AWKWARD_LABELS = (
    *("price $5-$10", "a<b & c>d", 'say "hi"', "C:\\new\\", "\\N", "<b>x</b>", "&amp;", "a:b"),
    *("{x|y}", "[red]", "#35;", "`code`", "好瓜", "한국어", "مرحبا", "two\nlines"),
    "</script><img src=x>",
)
_WEATHER = {"sky": {"sun": "go", "rain": {"wind": {"weak": "walk", "strong": "stay"}}}}
_ROW = {"sky": "rain", "wind": "weak"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# For each option that must show in the output: the options before, and the change.
_CHANGES: dict[str, tuple[dict[str, Any], Any]] = {
    "title": ({}, "A title"),
    "max_depth": ({}, 1),
    "max_nodes": ({}, 3),
    "root": ({}, 2),
    "row": ({}, _ROW),
    "path_only": ({"row": _ROW}, True),
    "data": ({}, [_ROW]),
    "direction": ({}, "right"),
    "label": ({}, lambda node: f"node {node.id}"),
}


def check_backend(backend: str | Backend, read_text: Callable[[Any], str] | None = None) -> None:
    """Raises AssertionError, naming the format and the fault, unless the backend is sound.

    It must be installed. `read_text` turns an output into the text that a viewer would show; with
    it, awkward labels must come back as typed. Without it, plain words are sought in text formats.
    """
    name = backend if isinstance(backend, str) else backend.name
    found = registry().backends.get(name)
    _require(found is not None, f"no backend {name!r} is installed; broken: {registry().broken}")
    assert found is not None
    for format, honoured in found.formats.items():
        if format == "axes":
            continue
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", TreevizWarning)
                _check_format(name, format, set(honoured), read_text)
        except AssertionError as fault:
            raise AssertionError(f"{name}, {format}: {fault}") from None


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise AssertionError(fault)


def _check_format(
    name: str, format: str, honoured: set[str], read_text: Callable[[Any], str] | None
) -> None:
    def draw(source: Any, **options: Any) -> str | bytes:
        output = render(source, format, backend=name, **options)
        _require(len(output), "the output is empty")
        return (
            re.sub(rb"/CreationDate \(.*?\)", b"", output) if isinstance(output, bytes) else output
        )

    usual = draw(_WEATHER)
    _require(format == "pdf" or usual == draw(_WEATHER), "two runs give different output")
    if read_text or isinstance(usual, str):
        shown = read_text(usual) if read_text else html.unescape(str(usual))
        for word in ("sky", "sun", "go", "rain", "wind", "weak", "walk", "strong", "stay"):
            _require(word in shown, f"the label {word!r} is lost")

    output = draw({"label": {label: label for label in AWKWARD_LABELS}})
    for label in AWKWARD_LABELS if read_text else ():
        shown = read_text(output) if read_text else ""
        _require(
            all(line in shown for line in label.split("\n")), f"{label!r} is not shown as typed"
        )
    output = draw({"a\x1b[31m": {"b\x00": "c\x07\ud800"}})
    _require(
        isinstance(output, bytes) or not _CONTROL.search(output), "a control character got out"
    )

    chain: Any = "end"
    for level in range(60 if isinstance(usual, bytes) else 1_500):
        chain = {f"f{level}": {"on": chain}}
    for extreme in (Tree.leaf("alone"), chain, {"wide": {f"v{i}": i for i in range(60)}}):
        draw(extreme)

    for option, (before, value) in _CHANGES.items():
        if honoured >= {option, *before}:
            changed = draw(_WEATHER, **before, **{option: value}) != draw(_WEATHER, **before)
            _require(changed, f"it claims the option {option}, but ignores it")
