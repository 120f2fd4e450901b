"""`treeviz draw`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from treeviz.api.drawing import format_of, plan, produce, refuse_overwrite, standard_output
from treeviz.cli import arguments
from treeviz.plugins.job import Job
from treeviz.plugins.registry import registry
from treeviz.util.errors import OptionError
from treeviz.util.files import write_files
from treeviz.views.options import Options, split_options


@click.command()
@arguments.output_argument(
    "A file to write; its suffix picks the format. Repeatable.", multiple=True
)
@click.option("--format", help="txt, png, svg, pdf, html, dot, or a plugin's. Default: by suffix.")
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
    """Draw the tree in the terminal, or to files."""
    how, options = split_options(given)
    paths = list(output) or [Path("-")]
    formats = [
        format.lower()
        if format
        else _stream_format(options)
        if path == Path("-")
        else format_of(path)
        for path in paths
    ]
    if "axes" in formats:
        raise OptionError("axes is not a file format; in Python, use treeviz.plot")
    if options.data is None and (columns or decimal):
        raise OptionError("--columns and --decimal describe a table; give --data as well")
    planned = plan(formats, options)
    refuse_overwrite(paths, [source, options.data])
    tree = arguments.open_tree(source, how, options.data)
    if options.data is not None:
        from treeviz.tables.reading import TableOptions, read_table

        table = read_table(
            options.data, tree, TableOptions(how.encoding, columns, decimal, options.target)
        )
        planned = [(b, o if o.data is None else replace(o, data=table)) for b, o in planned]

    files, printed = [], []
    for path, kind, (backend, honoured) in zip(paths, formats, planned):
        if path == Path("-"):
            job = Job(tree, kind, honoured, standard_output())
            printed.append((kind, produce(backend, job)))
        else:
            files.append((path, produce(backend, Job(tree, kind, honoured))))
    write_files(files)
    for kind, content in printed:
        if not isinstance(content, bytes):
            arguments.emit([content] if isinstance(content, str) else content, utf8=kind != "txt")
        elif sys.stdout.isatty():
            raise OptionError(f"{kind} is not text; write it to a file with -o tree.{kind}")
        else:
            sys.stdout.buffer.write(content)


def _stream_format(options: Options) -> str:
    backend = registry().backends.get(options.backend or "")
    return next(iter(backend.formats)) if backend else "txt"
