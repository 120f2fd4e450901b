"""The functions that draw."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from treeviz.api import notebook
from treeviz.api.pipeline import Output, produce
from treeviz.api.planning import format_of
from treeviz.api.reading import read_tree
from treeviz.layout.leaves import unit_coordinates
from treeviz.plugins.job import Stream
from treeviz.readers.options import LoadOptions
from treeviz.util.columns import Array
from treeviz.util.errors import OptionError
from treeviz.util.files import Content, refuse_overwrite, write_files

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def coordinates(source: Any, **options: Any) -> Array:
    """The textbook's unit x and y for each node, in preorder. It takes the options of `load`."""
    return unit_coordinates(read_tree(source, LoadOptions(**options)).shape)


@overload
def render(
    source: Any, format: Literal["txt", "dot", "svg", "html"] = ..., **options: Any
) -> str: ...
@overload
def render(source: Any, format: Literal["png", "pdf"], **options: Any) -> bytes: ...
@overload
def render(source: Any, format: str, **options: Any) -> str | bytes: ...
def render(source: Any, format: str = "txt", **options: Any) -> str | bytes:
    """The drawing: a str for txt, dot, svg and html, and bytes for png and pdf."""
    return _whole(_draw(source, format, options))


def save(
    source: Any, path: str | os.PathLike[str], *, format: str | None = None, **options: Any
) -> None:
    """Draw to a file, in the format that its suffix names. The file is replaced atomically."""
    refuse_overwrite([Path(path)], [source, options.get("data")])
    write_files([(Path(path), _draw(source, format or format_of(Path(path)), options))])


def show(source: Any, format: str | None = None, **options: Any) -> None:
    """Print the tree, or in a notebook display it: as SVG, or with format="html" the explorer."""
    if notebook.in_notebook():
        text_only = any(options.get(name) is not None for name in ("width", "charset", "color"))
        format = format or ("txt" if text_only or options.get("backend") == "ascii" else "svg")
        notebook.display(render(source, format, **options), format)
    elif format in (None, "txt"):
        [text] = produce(source, [Output("txt", standard_output())], options)
        sys.stdout.write(str(_whole(text)))
    else:
        raise OptionError(
            f"outside a notebook, show prints text; use save(source, 'tree.{format}')"
        )


def plot(source: Any, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw on matplotlib Axes, fitted to them; without `ax`, on a new pyplot figure."""
    paint_on: Callable[[Axes | None], Axes] = _draw(source, "axes", options)
    return paint_on(ax)


def standard_output() -> Stream:
    return Stream(getattr(sys.stdout, "encoding", None) or "utf-8", sys.stdout.isatty())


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
