"""`treeviz draw`."""

import sys
from pathlib import Path
from typing import Any

import click

from treeviz.api.painting import Output, standard_output
from treeviz.api.pipeline import produce
from treeviz.api.planning import format_of
from treeviz.cli import arguments
from treeviz.cli.guidance import GuidedCommand
from treeviz.plugins.registry import registry
from treeviz.tables.options import TableOptions
from treeviz.util.errors import OptionError
from treeviz.util.files import refuse_overwrite, write_files
from treeviz.views.options import Options

_PIPE = Path("-")


@click.command(cls=GuidedCommand)
@arguments.output_argument(
    "A file to write; its suffix picks the format. Repeatable.", multiple=True
)
@click.option("--format", help="txt, png, svg, pdf, html, dot and more. Default: by suffix.")
@arguments.options_from(Options)
@arguments.table_arguments()
@arguments.source_arguments()
def draw(
    source: str,
    output: tuple[Path, ...],
    format: str | None,
    columns: list[str] | None,
    decimal: str | None,
    **given: Any,
) -> None:
    """Draw a tree, or a view of a whole model.

    It draws in the terminal, or with -o to files.
    """
    paths = list(output) or [_PIPE]
    outputs = [
        Output(format.lower() if format else _stream_format(given["backend"]), standard_output())
        if path == _PIPE
        else Output(format.lower() if format else format_of(path))
        for path in paths
    ]
    if any(each.format == "axes" for each in outputs):
        raise OptionError("axes is not a file format; in Python, use treeviz.plot")
    given["row"] = arguments.with_decimal(given["row"], decimal)
    if given["data"] is None and (columns or (decimal and given["row"] is None)):
        raise OptionError("--columns and --decimal describe a table; give --data as well")
    refuse_overwrite(paths, [source, given["data"], given["compare"]])
    table = TableOptions(columns=columns, decimal=decimal, from_command=True)
    contents = produce(arguments.named_source(source, given["data"]), outputs, given, table)
    write_files((path, content) for path, content in zip(paths, contents) if path != _PIPE)
    for path, (kind, _), content in zip(paths, outputs, contents):
        if path != _PIPE:
            continue
        if not isinstance(content, bytes):
            arguments.emit([content] if isinstance(content, str) else content, utf8=kind != "txt")
        elif sys.stdout.isatty():
            raise OptionError(f"{kind} is not text; write it to a file with -o tree.{kind}")
        else:
            arguments.emit_bytes([content])


def _stream_format(backend_name: str | None) -> str:
    backend = registry().backends.get(backend_name or "")
    return next(iter(backend.formats)) if backend else "txt"
