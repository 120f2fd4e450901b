"""The functions that draw."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, Unpack, overload

from treeviz.api import notebook
from treeviz.api.painting import Output, standard_output
from treeviz.api.pipeline import produce
from treeviz.api.planning import format_of, split_options
from treeviz.api.reading import read_tree
from treeviz.layout.leaves import unit_coordinates
from treeviz.readers.options import LoadOptions
from treeviz.util.columns import Array
from treeviz.util.errors import OptionError
from treeviz.util.files import Content, deliver_to, refuse_overwrite
from treeviz.util.options import lists_options
from treeviz.views.options import Options

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from treeviz.api.keywords import Keywords, LoadKeywords


@lists_options(LoadOptions)
def coordinates(source: Any, **options: Unpack[LoadKeywords]) -> Array:
    """The textbook's unit x and y for each node, in preorder."""
    reading, drawing = split_options(options)
    for name in drawing.given():
        raise OptionError(f"{name} does not apply to coordinates, which are the textbook's")
    return unit_coordinates(read_tree(source, reading).shape)


@overload
def render(
    source: Any,
    format: Literal["txt", "dot", "svg", "html", "tex"] = ...,
    **options: Unpack[Keywords],
) -> str: ...
@overload
def render(
    source: Any, format: Literal["png", "pdf", "eps", "pptx"], **options: Unpack[Keywords]
) -> bytes: ...
@overload
def render(source: Any, format: str, **options: Unpack[Keywords]) -> str | bytes: ...
@lists_options(LoadOptions, Options)
def render(source: Any, format: str = "txt", **options: Unpack[Keywords]) -> str | bytes:
    """The drawing: a str for txt, dot, svg, html and tex, and bytes for the other formats."""
    return _whole(_draw(source, format, options))


@lists_options(LoadOptions, Options)
def save(
    source: Any,
    path: str | os.PathLike[str] | IO[Any],
    *,
    format: str | None = None,
    **options: Unpack[Keywords],
) -> None:
    """Draw to a file, in the format that its suffix names. The file is replaced atomically.

    `path` may also be an open file, with `format`.
    """
    if isinstance(path, str | os.PathLike):
        refuse_overwrite([Path(path)], [source, options.get("data"), options.get("compare")])
        format = format or format_of(Path(path))
    elif format is None:
        raise OptionError("save needs a path, or an open file and a format such as format='png'")
    deliver_to(path, _draw(source, format, options))


@lists_options(LoadOptions, Options)
def show(source: Any, format: str | None = None, **options: Unpack[Keywords]) -> None:
    """Print the tree, or in a notebook display it: as SVG, or with format="html" the explorer."""
    if notebook.in_notebook():
        text_only = any(options.get(name) is not None for name in ("width", "charset", "color"))
        format = format or ("txt" if text_only or options.get("backend") == "ascii" else "svg")
        notebook.display(render(source, format, **options), format)
    elif format in (None, "txt"):
        [text] = produce(source, [Output("txt", standard_output())], options)
        print(_whole(text), end="")
    else:
        raise OptionError(
            f"outside a notebook, show prints text; use save(source, 'tree.{format}')"
        )


@lists_options(LoadOptions, Options)
def plot(source: Any, ax: Axes | None = None, **options: Unpack[Keywords]) -> Axes:
    """Draw on matplotlib Axes, fitted to them; without `ax`, on a new pyplot figure."""
    paint_on: Callable[[Axes | None], Axes] = _draw(source, "axes", options)
    return paint_on(ax)


def _draw(source: Any, format: str, options: Mapping[str, Any]) -> Any:
    [result] = produce(source, [Output(str(format).lower().lstrip("."))], options)
    return result


def _whole(content: Content) -> str | bytes:
    if isinstance(content, str | bytes):
        return content
    text = ""
    for piece in content:
        text += piece  # grows in place, where join would hold a huge output twice
    return text
