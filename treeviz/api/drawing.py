"""The functions that `import treeviz` gives."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from treeviz.layout.leaves import unit_coordinates
from treeviz.model.naming import name_classes, name_features
from treeviz.model.tree import Tree
from treeviz.plugins.job import Job, Stream
from treeviz.plugins.registry import registry, resolve
from treeviz.plugins.specs import Backend, Model
from treeviz.readers.opening import open_model
from treeviz.util.columns import Array
from treeviz.util.errors import OptionError, OutputError
from treeviz.util.files import Content, write_files
from treeviz.util.text import counted
from treeviz.views.options import LoadOptions, Options, split_options

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def load(
    source: Any,
    index: int = 0,
    feature_names: Sequence[str] | None = None,
    class_names: Sequence[Any] | Mapping[Any, Any] | None = None,
    *,
    trust_pickle: bool = False,
    encoding: str | None = None,
    swap_sides: bool = False,
) -> Tree:
    """Read a Tree, a nested dict, a fitted model or a file path into a Tree."""
    return load_with(
        source, LoadOptions(index, feature_names, class_names, trust_pickle, encoding, swap_sides)
    )


def model_of(source: Any, how: LoadOptions) -> Model:
    model = open_model(
        source,
        trust_pickle=bool(how.trust_pickle),
        encoding=how.encoding,
        swap_sides=bool(how.swap_sides),
    )

    def tree(index: int) -> Tree:
        if not -model.count <= index < model.count:
            span = f"use 0 to {model.count - 1}" if model.count > 1 else "leave index out"
            raise OptionError(
                f"there is no tree {index}: the source has {counted(model.count, 'tree')}; {span}"
            )
        found = model.tree(int(index) % model.count)
        if how.feature_names is not None:
            found = name_features(found, how.feature_names)
        return found if how.class_names is None else name_classes(found, how.class_names)

    return Model(model.count, tree)


def load_with(source: Any, how: LoadOptions) -> Tree:
    return model_of(source, how).tree(how.index or 0)


def coordinates(source: Any, **load_options: Any) -> Array:
    """The textbook's unit x and y for each node, in preorder."""
    return unit_coordinates(load(source, **load_options).shape)


def format_of(path: Path) -> str:
    if not path.suffix:
        raise OptionError(f"{path} has no suffix to pick the format; add one, such as .png")
    return path.suffix[1:].lower()


def plan(formats: Sequence[str], options: Options) -> list[tuple[Backend, Options]]:
    """A backend for each format, with the options it honours. Each option must suit one of them."""
    backends = [registry().backend_for(format, options.backend) for format in formats]
    honoured = [{"backend", *backend.formats[format]} for backend, format in zip(backends, formats)]
    given = options.given()
    for name in given:
        if not any(name in names for names in honoured):
            able = {
                f
                for b in registry().backends.values()
                for f, names in b.formats.items()
                if name in names
            }
            fix = f"it is for {', '.join(sorted(able - {'axes', *formats})) or 'another backend'}"
            raise OptionError(
                f"{name} does not apply to {' or '.join(dict.fromkeys(formats))} output; {fix}"
            )
    unset: list[dict[str, Any]] = [
        {name: None for name in given if name not in names} for names in honoured
    ]
    return [
        (backend, replace(options, **drop) if drop else options)
        for backend, drop in zip(backends, unset)
    ]


def produce(backend: Backend, job: Job) -> Content:
    content: Content = resolve(backend.name, backend.draw)(job)
    return content


def _draw(source: Any, format: str, given: Mapping[str, Any], **job: Any) -> Any:
    how, options = split_options(given)
    format = str(format).lower().lstrip(".")
    [(backend, options)] = plan([format], options)
    tree = load_with(source, how.beside(options.data))
    if isinstance(options.data, str | os.PathLike):
        from treeviz.tables.reading import TableOptions, read_table

        target = options.target if isinstance(options.target, str) else None
        table = read_table(Path(options.data), tree, TableOptions(how.encoding, target=target))
        options = replace(options, data=table)
    return produce(backend, Job(tree, format, options, **job))


def _whole(content: Content) -> str | bytes:
    if isinstance(content, str | bytes):
        return content
    text = ""
    for piece in content:
        text += piece  # grows in place, where join would hold a huge output twice
    return text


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


def refuse_overwrite(outputs: Iterable[Path], inputs: Sequence[Any]) -> None:
    for output in outputs:
        for given in inputs:
            if (
                isinstance(given, str | os.PathLike)
                and os.path.isfile(given)
                and output.is_file()
                and output.samefile(given)
            ):
                raise OutputError(f"{output} is also the input; write to another file")


def standard_output() -> Stream:
    return Stream(getattr(sys.stdout, "encoding", None) or "utf-8", sys.stdout.isatty())


def show(source: Any, format: str | None = None, **options: Any) -> None:
    """Print the tree, or in a notebook display it: as SVG, or with format="html" the explorer."""
    from treeviz.api.notebook import display, in_notebook

    if in_notebook():
        text_only = any(options.get(name) is not None for name in ("width", "charset", "color"))
        format = format or ("txt" if text_only or options.get("backend") == "ascii" else "svg")
        display(render(source, format, **options), format)
    elif format in (None, "txt"):
        sys.stdout.write(str(_whole(_draw(source, "txt", options, stream=standard_output()))))
    else:
        raise OptionError(
            f"outside a notebook, show prints text; use save(source, 'tree.{format}')"
        )


def plot(source: Any, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw on matplotlib Axes, fitted to them; without `ax`, on a new pyplot figure."""
    axes: Axes = _draw(source, "axes", options, axes=ax)
    return axes
