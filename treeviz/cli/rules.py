"""`treeviz rules`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from treeviz.analysis.gathering import gather_facts
from treeviz.api.reading import read_data
from treeviz.api.rules import Rules
from treeviz.cli import arguments
from treeviz.cli.guidance import GuidedCommand
from treeviz.readers.options import LoadOptions
from treeviz.tables.options import TableOptions
from treeviz.views.options import Options
from treeviz.views.voices import voice_of
from treeviz.wording.voice import ASCII_VOICE

_SHAPING = ("data", "target", "event", "formats")


@click.command(cls=GuidedCommand)
@arguments.output_argument("Write to this file; a .csv or .md suffix picks that format.")
@click.option("--format", type=click.Choice(["txt", "csv", "md"]), help="Default: txt.")
@arguments.options_from(Options, *_SHAPING)
@arguments.verbatim_argument()
@arguments.table_arguments()
@arguments.source_arguments()
def rules(
    source: str,
    output: Path | None,
    format: str | None,
    verbatim: bool,
    columns: list[str] | None,
    decimal: str | None,
    **given: Any,
) -> None:
    """List one if-then rule for each leaf.

    With --data, they make a table of segments.
    """
    options = Options(**{name: given.pop(name) for name in _SHAPING})
    format = format or (output.suffix.lower()[1:] if output else "txt")
    tree, data = arguments.open_tree(source, LoadOptions(**given), options.data), None
    if options.data:
        reading = TableOptions(given["encoding"], columns, decimal, from_command=True)
        data = read_data(options.data, tree, reading._replace(target=options.target))
    facts = gather_facts(tree, None, data, options.target)
    is_file = output is not None or format != "txt"
    voice = voice_of(facts.tree, options, not is_file and arguments.terminal_voice() is ASCII_VOICE)
    found = Rules(facts, voice, options.event)
    pieces: Iterable[str] = found.csv_lines(verbatim) if format == "csv" else found.lines()
    if format == "md":
        pieces = [found.to_markdown()]
    arguments.deliver(pieces, output, [source, options.data], utf8=format in ("csv", "md"))
