"""The options, for type checkers. Written by docs/make_options.py."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from treeviz.views.options import NodeInfo


class LoadKeywords(TypedDict, total=False):
    index: int | None
    """Which tree of an ensemble, counted from 0. Default: the whole model, or to draw, tree 0."""
    feature_names: Iterable[str] | Mapping[Any, str] | None
    """A name for each column, in order; or names to show for some: int_rate=Interest rate."""
    class_names: Iterable[Any] | Mapping[Any, Any] | None
    """A name for each class, in order, or by label: 0=no,1=yes."""
    trust_pickle: bool | None
    """Open a pickle that can run code, such as a model's."""
    encoding: str | None
    """The encoding of the table or, without one, of the tree file. Default: detected."""
    swap_sides: bool | None
    """Swap 'left' and 'right' in spInd and index trees."""
    left: Literal["<=", "<", ">", ">="] | None
    """The comparison that sends a row left, or to the true branch, in a tree that does not say."""


class Keywords(LoadKeywords, total=False):
    backend: str | None
    """The backend that draws. Default: chosen by the format."""
    view: Literal["tree", "segments", "regions", "why", "overview"] | None
    """The tree, its leaves by rate, or its regions; or why a model says so, or its overview."""
    features: Sequence[str] | None
    """The one or two features of the regions view. Default: those that matter most."""
    theme: Literal["default", "dark", "print", "classic"] | None
    """The look."""
    title: str | None
    """A heading above the picture."""
    legend: bool | None
    """Explain the numbers and colours. Default: on."""
    details: Collection[str] | None
    """What nodes show, of count, share, rate, impurity, gini, entropy, id, bar, chart and notes."""
    event: Any
    """The class whose rate is shown. Default: the rarer of two."""
    class_colors: Sequence[str] | Mapping[Any, str] | None
    """A colour for each class, in order, or by class: yes=teal,no=#d55e00."""
    label: Callable[[NodeInfo], str | None] | None
    """A function from a NodeInfo to that node's text, or to None to keep it."""
    language: Literal["en", "zh"] | None
    """The language of treeviz's own words."""
    formats: Mapping[str, str | Callable[[float], str]] | None
    """A number format for each column, or for the prediction: income=${:,.0f}."""
    precision: int | None
    """Significant digits for other numbers. Default: 4, or more where needed."""
    font: str | None
    """A font family. Default: DejaVu Sans, or on Axes that of rcParams."""
    font_size: float | None
    """Text size in points. Default: 10, or with size the largest that fits."""
    dpi: float | None
    """Pixels an inch. Default: 150, or 96 for a very large picture."""
    width: int | None
    """Columns of text. Default: the terminal's."""
    charset: Literal["unicode", "ascii"] | None
    """Characters for lines. Default: unicode, if the stream takes it."""
    color: bool | None
    """Colour text. Default: on a terminal, unless NO_COLOR is set."""
    pinned: bool | None
    """Put our positions in DOT. Turn off for hand editing."""
    layout: Literal["leaves", "tidy"] | None
    """Share room by leaf count, or pack subtrees tightly."""
    direction: Literal["down", "right"] | None
    """The way the tree grows."""
    connectors: Literal["square", "straight"] | None
    """The shape of edges."""
    align_leaves: bool | None
    """Put all leaves on one baseline."""
    wrap: int | None
    """Wrap labels at this many columns. Default: 28."""
    compact: bool | None
    """Put each node on one line, with little padding."""
    size: str | tuple[float | None, float | None] | None
    """Fit a page: slide, a4, letter, or inches such as 8x5; 3.4x fixes the width alone."""
    max_depth: int | None
    """Fold the splits at this depth."""
    max_nodes: int | None
    """Fold the splits that explain least, to show at most this many nodes."""
    root: int | None
    """Start at the node with this id."""
    merge: bool | None
    """Merge each split whose leaves all agree."""
    compare: Any
    """A second tree, to draw beside this one with the differences marked."""
    row: Any
    """Highlight one row's path: name=value,... or its position in data, from 0."""
    path_only: bool | None
    """Show the row's path alone."""
    data: Any
    """A table to route through the tree and chart on it."""
    target: Any
    """The column of data that holds the true answers."""
