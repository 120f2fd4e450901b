"""The options for drawing, declared once for Python, the command line and the reference page."""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from treeviz.scene.canvas import Page
from treeviz.util.errors import OptionError
from treeviz.util.options import check_options, option

NATURAL_TEXT = 10.0  # points
PAGES = {"slide": (40 / 3, 7.5), "a4": (8.27, 11.69), "letter": (8.5, 11.0)}
_OF_EVERY_VIEW = {"backend", "view", "theme", "title", "legend", "font", "font_size", "dpi", "size"}
_OF_EVERY_VIEW |= {"width", "charset", "color", "language", "formats", "precision"}
_VIEW_OPTIONS = {
    "why": _OF_EVERY_VIEW | {"row", "data", "target", "event"},
    "overview": _OF_EVERY_VIEW,
    "segments": _OF_EVERY_VIEW | {"data", "target", "event"},
    "regions": _OF_EVERY_VIEW | {"features", "row", "data", "target", "event", "class_colors"},
}


@dataclass(frozen=True)
class NodeInfo:
    """What the `label` callback is told about a node."""

    id: int
    depth: int
    is_leaf: bool
    feature: str | None
    prediction: Any
    support: float | None
    text: str
    class_counts: Mapping[Any, float] | None = None
    threshold: float | None = None
    impurity: float | None = None


@dataclass(frozen=True, eq=False)
class Options:
    """How to draw. None means that the option was not given."""

    backend: str | None = option("The backend that draws. Default: chosen by the format.")
    view: Literal["tree", "segments", "regions", "why", "overview"] | None = option(
        "The tree, its leaves by rate, or its regions; or why a model says so, or its overview."
    )
    features: Sequence[str] | None = option(
        "The one or two features of the regions view. Default: those that matter most."
    )
    theme: Literal["default", "dark", "print", "classic"] | None = option("The look.")
    title: str | None = option("A heading above the picture.")
    legend: bool | None = option("Explain the numbers and colours. Default: on.")
    details: Collection[str] | None = option(
        "What nodes show, of count, share, rate, impurity, gini, entropy, id, bar, chart and notes."
    )
    event: Any = option("The class whose rate is shown. Default: the rarer of two.")
    class_colors: Sequence[str] | Mapping[Any, str] | None = option(
        "A colour for each class, in order, or by class: yes=teal,no=#d55e00."
    )
    label: Callable[[NodeInfo], str | None] | None = option(
        "A function from a NodeInfo to that node's text, or to None to keep it.", python_only=True
    )
    language: Literal["en", "zh"] | None = option("The language of treeviz's own words.")
    formats: Mapping[str, str | Callable[[float], str]] | None = option(
        "A number format for each column, or for the prediction: income=${:,.0f}."
    )
    precision: int | None = option(
        "Significant digits for other numbers. Default: 4, or more where needed.", least=1, most=15
    )
    font: str | None = option("A font family. Default: DejaVu Sans, or on Axes that of rcParams.")
    font_size: float | None = option(
        "Text size in points. Default: 10, or with size the largest that fits.", least=4, most=200
    )
    dpi: float | None = option(
        "Pixels an inch. Default: 150, or 96 for a very large picture.", least=24, most=2400
    )
    width: int | None = option("Columns of text. Default: the terminal's.", least=2)
    charset: Literal["unicode", "ascii"] | None = option(
        "Characters for lines. Default: unicode, if the stream takes it."
    )
    color: bool | None = option("Colour text. Default: on a terminal, unless NO_COLOR is set.")
    pinned: bool | None = option("Put our positions in DOT. Turn off for hand editing.")
    layout: Literal["leaves", "tidy"] | None = option(
        "Share room by leaf count, or pack subtrees tightly."
    )
    direction: Literal["down", "right"] | None = option("The way the tree grows.")
    connectors: Literal["square", "straight"] | None = option("The shape of edges.")
    align_leaves: bool | None = option("Put all leaves on one baseline.")
    wrap: int | None = option("Wrap labels at this many columns. Default: 28.", least=2, most=2000)
    compact: bool | None = option("Put each node on one line, with little padding.")
    size: str | tuple[float | None, float | None] | None = option(
        "Fit a page: slide, a4, letter, or inches such as 8x5; 3.4x fixes the width alone."
    )
    max_depth: int | None = option("Fold the splits at this depth.", least=0)
    max_nodes: int | None = option(
        "Fold the splits that explain least, to show at most this many nodes.", least=1
    )
    root: int | None = option("Start at the node with this id.")
    merge: bool | None = option("Merge each split whose leaves all agree.")
    compare: Any = option("A second tree, to draw beside this one with the differences marked.")
    row: Any = option("Highlight one row's path: name=value,... or its position in data, from 0.")
    path_only: bool | None = option("Show the row's path alone.")
    data: Any = option("A table to route through the tree and chart on it.")
    target: Any = option("The column of data that holds the true answers.")

    def __post_init__(self) -> None:
        check_options(self)
        for name, needed in (("target", "data"), ("path_only", "row")):
            value = getattr(self, name)
            if value is not None and value is not False and getattr(self, needed) is None:
                raise OptionError(f"{name} needs {needed} as well")
        if self.features is not None and self.view != "regions":
            raise OptionError(
                "features is for the regions view; to name columns, use feature_names"
            )
        if self.view == "why" and self.row is None:
            raise OptionError("the why view needs row as well")
        for name in self.given() if self.view in _VIEW_OPTIONS else ():
            if name not in _VIEW_OPTIONS[str(self.view)]:
                raise OptionError(f"{name} does not apply to the {self.view} view")
        if self.label is not None and not callable(self.label):
            raise OptionError("label must be a function that takes a NodeInfo")
        self.page()

    def given(self) -> list[str]:
        return [name for name, value in vars(self).items() if value is not None]

    def page(self) -> Page | None:
        size: Any = self.size
        if size is None:
            return None
        if isinstance(size, str):
            size = PAGES.get(size.lower()) or re.split("[x×,]", size.lower())
        try:
            width, height = (math.inf if side in (None, "") else float(side) for side in size)
        except (TypeError, ValueError):
            width = height = 0
        given = [side for side in (width, height) if side != math.inf]
        if not given or not all(0.5 <= side <= 200 for side in given):
            raise OptionError(
                "size must be slide, a4, letter, or a width and height of 0.5 to 200 inches"
            )
        page = Page(width * 72, height * 72)
        return page._replace(largest_text=NATURAL_TEXT) if page.is_open else page


# Sets of options, for a backend to say which it honours.
CONTENT = frozenset(
    {"backend", "title", "legend", "label", "max_depth", "max_nodes", "root", "merge"}
    | {"row", "path_only", "data", "target", "theme", "class_colors"}
    | {"details", "event", "language", "formats", "precision"}
)
GEOMETRY = frozenset({"layout", "direction", "align_leaves", "wrap"})
PICTURE = CONTENT | GEOMETRY | {"font", "font_size", "connectors", "compact", "size"}
SCENE = PICTURE | {"view", "features", "compare"}
