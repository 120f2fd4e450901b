"""The commands that answer in words: info and backends."""

from collections.abc import Iterable, Iterator
from typing import Any

import click

from treeviz.api.painting import Output, standard_output
from treeviz.api.pipeline import produce
from treeviz.api.reading import read_model
from treeviz.cli import arguments
from treeviz.cli.guidance import GuidedCommand
from treeviz.model.sources import Model
from treeviz.model.tree import TreeData
from treeviz.plugins.registry import registry, resolve
from treeviz.readers.options import LoadOptions
from treeviz.util.errors import OptionError
from treeviz.util.text import one_line
from treeviz.wording.origin import place_in_model, reading_notes, which_tree
from treeviz.wording.outcomes import meaning

_NAMES_LISTED = 30


@click.command(cls=GuidedCommand)
@click.option("--trees", is_flag=True, help="List every tree of an ensemble.")
@arguments.source_arguments()
def info(source: str, trees: bool, **given: Any) -> None:
    """Summarise a tree or a whole model.

    For a model, it gives the chief features and trees.
    """
    reading = LoadOptions(**given)
    model = read_model(arguments.named_source(source), reading)
    if reading.index is not None and trees:
        raise OptionError("--trees lists them all; drop it, or drop --index")
    if model.is_ensemble and reading.index is None and not trees:
        [text] = produce(model, [Output("txt", standard_output())], {"view": "overview"})
        arguments.emit(text)
        return
    lines = _tree_list(model) if trees else _summary(model.tree(reading.index or 0))
    arguments.emit(one_line(line) + "\n" for line in lines)


def _names(names: Iterable[Any]) -> str:
    texts = list(map(str, names))
    more = f" and {len(texts) - _NAMES_LISTED:,} more" * (len(texts) > _NAMES_LISTED)
    return ", ".join(texts[:_NAMES_LISTED]) + more


def _fields(fields: dict[str, object]) -> Iterator[str]:
    return (f"{name + ':':<10}{value}" for name, value in fields.items() if value != "")


def _summary(tree: TreeData) -> Iterator[str]:
    is_class = tree.outcomes.is_class
    yield from _fields(
        {
            "source": tree.origin.source,
            "tree": which_tree(tree.origin),
            "nodes": tree.n_nodes,
            "leaves": tree.n_leaves,
            "depth": tree.depth,
            "features": _names(dict.fromkeys(tree.shown_names[f] for f in tree.tested)),
            "classes": "; ".join(map(_names, tree.outcomes.labels or [tree.origin.labels])),
            "leaf": "" if is_class else meaning(tree),
            "notes": _names(tree.outcomes.notes),
        }
    )
    refusals = {f"cannot route: {f.refusal}" for f in tree.features if f.refusal}
    yield from (*reading_notes(tree, arguments.terminal_voice()), *refusals)


def _tree_list(model: Model) -> Iterator[str]:
    yield "index  leaves  depth  place and first split"
    for index in range(model.count):
        tree = model.tree(index)
        where = ", ".join(place_in_model(tree.origin))
        split = tree.shown_names[tree.feature[0]] if tree.n_nodes > 1 else "(none)"
        yield f"{index:>5}  {tree.n_leaves:>6}  {tree.depth:>5}  {where}{': ' * bool(where)}{split}"


@click.command(cls=GuidedCommand)
def backends() -> None:
    """List the backends, their formats and whether they can run."""
    found = registry()
    for backend in found.backends.values():
        try:
            status = backend.status() or "ready"
            resolve(backend.name, backend.draw)
        except Exception as error:  # a plugin's code may raise anything
            status = f"cannot run: {error}"
        formats = " ".join(format for format in backend.formats if format != "axes")
        arguments.emit([one_line(f"{backend.name:<12}{formats:<22}{status}") + "\n"])
    arguments.emit(
        one_line(f"{name:<34}broken plugin: {reason}") + "\n"
        for name, reason in found.broken.items()
    )
