"""The commands that answer in words: explain, rules, info, convert and backends.

Each imports what only it needs as it runs, so that the other commands start quickly.
"""

import gc
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from treeviz.api.reading import read_data, read_model
from treeviz.cli import arguments
from treeviz.model.sources import Model
from treeviz.model.tree import TreeData
from treeviz.plugins.registry import registry, resolve
from treeviz.readers.options import LoadOptions
from treeviz.routing.route import route_row
from treeviz.routing.table_files import wanted_by
from treeviz.tables.options import TableOptions
from treeviz.util.errors import OptionError, RowError
from treeviz.util.text import counted, one_line
from treeviz.wording.origin import place_in_model, reading_notes, which_tree
from treeviz.wording.outcomes import meaning
from treeviz.wording.signs import UNICODE_SIGNS

_NAMES_LISTED = 30


@click.command()
@click.option(
    "--row",
    type=arguments.parse_row,
    metavar="ROW",
    help="name=value,... or a position in TABLE, from 0. Default: every row.",
)
@arguments.table_arguments()
@arguments.source_arguments()
@click.argument("table", type=Path, required=False)
def explain(
    source: str,
    table: Path | None,
    row: int | arguments.TypedRow | None,
    columns: list[str] | None,
    decimal: str | None,
    **given: Any,
) -> int:
    """Show each test that a row meets, and its leaf."""
    from treeviz.tables.reading import open_table
    from treeviz.wording.explanation import explain_row

    if (table is None) != isinstance(row, arguments.TypedRow):
        raise OptionError("give either --row name=value,... or a TABLE")
    tree = arguments.open_tree(source, LoadOptions(**given), table)
    signs = arguments.terminal_signs()
    reading = TableOptions(given["encoding"], columns, decimal, from_command=True)
    row = arguments.with_decimal(row, decimal)
    if table is None or row is not None:
        one = read_data(table, tree, reading).row(row) if table and isinstance(row, int) else row
        arguments.emit([f"{explain_row(route_row(tree, one), signs)}\n"])
        return 0
    failed = position = 0
    with open_table(table, wanted_by(tree), reading) as file:
        for batch in file.batches():
            for index, (cells, line) in enumerate(zip(batch.rows, batch.lines)):
                try:
                    if index in batch.faults:
                        raise RowError(batch.faults[index])
                    text = "The row is empty."
                    if index not in batch.empty:
                        text = str(explain_row(route_row(tree, file.table([cells])), signs))
                    arguments.emit([f"Row {position} (line {line})\n{text}\n\n"])
                except RowError as error:
                    click.echo(f"treeviz: line {line}: {error}", err=True)
                    failed = 1
                position += 1
            gc.collect(0)  # the command runs without the collector, but memory must stay level
    return failed


@click.command()
@arguments.output_argument("Write to this file; a .csv suffix picks CSV.")
@click.option("--format", type=click.Choice(["txt", "csv"]), help="Default: txt.")
@arguments.verbatim_argument()
@arguments.source_arguments()
def rules(
    source: str, output: Path | None, format: str | None, verbatim: bool, **given: Any
) -> None:
    """List one if-then rule for each leaf."""
    from treeviz.api.rules import Rules

    as_csv = format == "csv" or (
        format is None and output is not None and output.suffix.lower() == ".csv"
    )
    found = Rules(
        arguments.open_tree(source, LoadOptions(**given)),
        arguments.terminal_signs() if output is None and not as_csv else UNICODE_SIGNS,
    )
    arguments.deliver(
        found.csv_lines(verbatim) if as_csv else found.lines(), output, [source], utf8=as_csv
    )


@click.command()
@arguments.output_argument("Write to this file.")
@arguments.source_arguments()
def convert(source: str, output: Path | None, **given: Any) -> None:
    """Write the tree as portable JSON, which needs no model library."""
    from treeviz.exports.portable.writing import to_json

    arguments.deliver(
        [to_json(arguments.open_tree(source, LoadOptions(**given)))], output, [source], utf8=True
    )


@click.command()
@arguments.source_arguments()
def info(source: str, **given: Any) -> None:
    """Summarise a tree, or an ensemble and its trees."""
    reading = LoadOptions(**given)
    model = read_model(arguments.named_source(source), reading)
    whole = model.count > 1 and reading.index is None
    lines = _ensemble(model) if whole else _summary(model.tree(reading.index or 0))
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
            "features": _names(dict.fromkeys(tree.features[f].name for f in tree.tested)),
            "classes": "; ".join(map(_names, tree.outcomes.labels or [tree.origin.labels])),
            "leaf": "" if is_class else meaning(tree),
        }
    )
    refusals = {f"cannot route: {f.refusal}" for f in tree.features if f.refusal}
    yield from (*reading_notes(tree, arguments.terminal_signs()), *refusals)


def _ensemble(model: Model) -> Iterator[str]:
    first, last = model.tree(0), model.tree(model.count - 1)
    rounds = "" if last.origin.round is None else f" in {counted(last.origin.round + 1, 'round')}"
    yield from _fields(
        {
            "source": first.origin.source,
            "trees": f"{model.count}{rounds}",
            "features": _names(first.feature_names),
            "classes": "; ".join(map(_names, first.outcomes.labels or [first.origin.labels])),
        }
    )
    yield ""
    yield "index  leaves  depth  place and first split"
    for index in range(model.count):
        tree = model.tree(index)
        where = ", ".join(place_in_model(tree.origin))
        split = tree.features[tree.feature[0]].name if tree.n_nodes > 1 else "(none)"
        yield f"{index:>5}  {tree.n_leaves:>6}  {tree.depth:>5}  {where}{': ' * bool(where)}{split}"


@click.command()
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
