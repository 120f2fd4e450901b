"""Every option, declared once for Python, the command line and the reference page."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from treeviz.util.errors import OptionError, did_you_mean, quoted

if TYPE_CHECKING:
    from treeviz.views.tree.diagram import NodeInfo

PAGES = {"slide": (40 / 3, 7.5), "a4": (8.27, 11.69), "letter": (8.5, 11.0)}


@dataclass(frozen=True)
class Spec:
    help: str
    kind: type | None = None  # None: checked where it is used
    choices: tuple[str, ...] = ()
    span: tuple[float, float] = (-math.inf, math.inf)
    python_only: bool = False


def _option(help: str, kind: type | None = None, **details: Any) -> Any:
    return field(default=None, metadata={"spec": Spec(help, kind, **details)})


def specs(options: type) -> dict[str, Spec]:
    return {option.name: option.metadata["spec"] for option in fields(options)}


def _check(options: Any) -> None:
    for name, spec in specs(type(options)).items():
        value, (low, high) = getattr(options, name), spec.span
        if value is None or spec.kind is None:
            continue
        kinds: dict[type, Any] = {int: Integral, float: Real, bool: bool | np.bool_}
        wrong_truth = isinstance(value, bool) and spec.kind is not bool
        if wrong_truth or not isinstance(value, kinds.get(spec.kind, spec.kind)):
            wanted = {int: "a whole number", float: "a number", bool: "True or False", str: "text"}
            raise OptionError(f"{name} must be {wanted[spec.kind]}, not {quoted(value)}")
        if spec.choices and value not in spec.choices:
            raise OptionError(
                f"unknown {name} {quoted(value)}; choose from {', '.join(spec.choices)}"
            )
        if spec.kind in (int, float) and not low <= value <= high:
            span = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
            raise OptionError(f"{name} must be {span}, not {quoted(value)}")


@dataclass(frozen=True, eq=False)
class LoadOptions:
    index: int | None = _option("Which tree of an ensemble, counted from 0. Default: 0.", int)
    feature_names: Sequence[str] | None = _option("A name for each column, in order.")
    class_names: Sequence[Any] | Mapping[Any, Any] | None = _option(
        "A name for each class, in order, or by label: 0=no,1=yes."
    )
    trust_pickle: bool | None = _option("Open a pickle that can run code, such as a model's.", bool)
    encoding: str | None = _option(
        "The encoding of the table or, without one, of the tree file. Default: detected.", str
    )
    swap_sides: bool | None = _option("Swap 'left' and 'right' in spInd and index trees.", bool)

    def __post_init__(self) -> None:
        _check(self)

    def beside(self, table: object) -> LoadOptions:
        """For the tree, when `table` may be a file that the encoding describes."""
        return replace(self, encoding=None) if isinstance(table, str | os.PathLike) else self


@dataclass(frozen=True, eq=False)
class Options:
    """How to draw. None means that the option was not given."""

    backend: str | None = _option("The backend that draws. Default: chosen by the format.", str)
    theme: str | None = _option("The look.", str, choices=("default", "dark", "print", "classic"))
    title: str | None = _option("A heading above the tree.", str)
    legend: bool | None = _option("Explain the numbers and colours. Default: on.", bool)
    class_colors: Sequence[str] | Mapping[Any, str] | None = _option(
        "A colour for each class, in order, or by class: yes=teal,no=#d55e00."
    )
    label: Callable[[NodeInfo], str | None] | None = _option(
        "A function from a NodeInfo to that node's text, or to None to keep it.", python_only=True
    )
    font: str | None = _option("A font family. Default: DejaVu Sans.", str)
    font_size: float | None = _option(
        "Text size in points. Default: 10, or with size the largest that fits.",
        float,
        span=(4, 200),
    )
    dpi: float | None = _option(
        "Pixels an inch. Default: 150, or 96 for a very large picture.", float, span=(24, 2400)
    )
    width: int | None = _option(
        "Columns of text. Default: the terminal's.", int, span=(2, math.inf)
    )
    charset: str | None = _option(
        "Characters for lines. Default: unicode, if the stream takes it.",
        str,
        choices=("unicode", "ascii"),
    )
    color: bool | None = _option(
        "Colour text. Default: on a terminal, unless NO_COLOR is set.", bool
    )
    pinned: bool | None = _option("Put our positions in DOT. Turn off for hand editing.", bool)
    layout: str | None = _option(
        "Share room by leaf count, or pack subtrees tightly.", str, choices=("leaves", "tidy")
    )
    direction: str | None = _option("The way the tree grows.", str, choices=("down", "right"))
    connectors: str | None = _option("The shape of edges.", str, choices=("square", "straight"))
    align_leaves: bool | None = _option("Put all leaves on one baseline.", bool)
    wrap: int | None = _option(
        "Wrap labels at this many columns. Default: 28.", int, span=(2, 2000)
    )
    compact: bool | None = _option("Put each node on one line, with little padding.", bool)
    size: str | tuple[float, float] | None = _option(
        "Fit a page: slide, a4, letter, or inches such as 8x5."
    )
    max_depth: int | None = _option("Fold the splits at this depth.", int, span=(0, math.inf))
    max_nodes: int | None = _option(
        "Fold the least-populated subtrees, to show at most this many nodes.",
        int,
        span=(1, math.inf),
    )
    root: int | None = _option("Start at the node with this id.", int)
    merge: bool | None = _option("Merge each split whose leaves all agree.", bool)
    row: Any = _option("Highlight one row's path: name=value,... or its position in data, from 0.")
    path_only: bool | None = _option("Show the row's path alone.", bool)
    data: Any = _option("A table to route through the tree and chart on it.")
    target: Any = _option("The column of data that holds the true answers.")

    def __post_init__(self) -> None:
        _check(self)
        for name, needed in (("target", "data"), ("path_only", "row")):
            value = getattr(self, name)
            if value is not None and value is not False and getattr(self, needed) is None:
                raise OptionError(f"{name} needs {needed} as well")
        if self.label is not None and not callable(self.label):
            raise OptionError("label must be a function that takes a NodeInfo")
        self.page()

    def given(self) -> list[str]:
        return [name for name, value in vars(self).items() if value is not None]

    def page(self) -> tuple[float, float] | None:
        """The page's width and height in points."""
        size: Any = self.size
        if size is None:
            return None
        if isinstance(size, str):
            size = PAGES.get(size.lower()) or re.split("[x×,]", size.lower())
        try:
            width, height = map(float, size)
        except (TypeError, ValueError):
            width = height = 0
        if not (0.5 <= width <= 200 and 0.5 <= height <= 200):
            raise OptionError(
                "size must be slide, a4, letter, or a width and height of 0.5 to 200 inches"
            )
        return width * 72, height * 72


def split_options(given: Mapping[str, Any]) -> tuple[LoadOptions, Options]:
    loading, drawing = specs(LoadOptions), specs(Options)
    for name in given:
        if name not in loading and name not in drawing:
            raise OptionError(
                f"unknown option {name!r}; {did_you_mean(name, [*loading, *drawing])}"
            )
    return (
        LoadOptions(**{name: given[name] for name in given if name in loading}),
        Options(**{name: given[name] for name in given if name in drawing}),
    )


# Sets of options, for a backend to say which it honours.
CONTENT = frozenset(
    {"backend", "title", "legend", "label", "max_depth", "max_nodes", "root", "merge"}
    | {"row", "path_only", "data", "target", "theme", "class_colors"}
)
GEOMETRY = frozenset({"layout", "direction", "align_leaves", "wrap"})
PICTURE = CONTENT | GEOMETRY | {"font", "font_size", "connectors", "compact", "size"}
