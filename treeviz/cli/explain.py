"""`treeviz explain`."""

import gc
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from treeviz.analysis.contributions import Explainer, why_no_contributions
from treeviz.analysis.reasons import find_reasons
from treeviz.api.model_views import as_text
from treeviz.api.painting import standard_output
from treeviz.api.reading import read_data
from treeviz.cli import arguments
from treeviz.cli.guidance import GuidedCommand
from treeviz.model.ensemble import EnsembleData, as_ensemble
from treeviz.model.tree import TreeData
from treeviz.readers.options import LoadOptions
from treeviz.routing.route import route_row
from treeviz.routing.scoring import require_answers
from treeviz.routing.table_files import wanted_by
from treeviz.tables.options import TableOptions
from treeviz.tables.reading import open_table
from treeviz.util.errors import OptionError, RowError
from treeviz.util.progress import Progress
from treeviz.views.options import Options
from treeviz.views.voices import voice_of
from treeviz.wording.explanation import explain_row
from treeviz.wording.voice import ASCII_VOICE


@click.command(cls=GuidedCommand)
@click.option(
    "--row",
    type=arguments.parse_row,
    metavar="ROW",
    help="name=value,... or a position in TABLE, from 0. Default: every row.",
)
@arguments.options_from(Options, "formats", "event")
@arguments.table_arguments()
@arguments.source_arguments()
@click.argument("table", type=Path, required=False)
def explain(
    source: str,
    table: Path | None,
    row: int | arguments.TypedRow | None,
    columns: list[str] | None,
    decimal: str | None,
    formats: dict[str, str] | None,
    event: str | None,
    **given: Any,
) -> int:
    """Say why a row gets its prediction.

    It gives the row's path in a tree, or each feature's part in a model.
    """
    if (table is None) != isinstance(row, arguments.TypedRow):
        raise OptionError("give either --row name=value,... or a TABLE")
    subject = arguments.open_subject(source, LoadOptions(**given), table)
    tell, tree = (
        _teller(subject, Options(formats=formats, event=event)),
        as_ensemble(subject).sample,
    )
    reading = TableOptions(given["encoding"], columns, decimal, from_command=True)
    row = arguments.with_decimal(row, decimal)
    if table is None or row is not None:
        one = read_data(table, tree, reading).row(row) if table and isinstance(row, int) else row
        arguments.emit([tell(one, row if isinstance(row, int) else None)])
        return 0
    failed = position = 0
    with (
        open_table(table, wanted_by(tree), reading) as file,
        Progress(wanted=not sys.stdout.isatty()) as progress,
    ):
        for batch in file.batches():
            for index, (cells, line) in enumerate(zip(batch.rows, batch.lines)):
                try:
                    if index in batch.faults:
                        raise RowError(batch.faults[index])
                    text = "The row is empty.\n"
                    if index not in batch.empty:
                        text = tell(file.table([cells]), None)
                    arguments.emit([f"Row {position} (line {line})\n{text}\n"])
                except RowError as error:
                    progress.clear()
                    click.echo(f"treeviz: line {line}: {error}", err=True)
                    failed = 1
                position += 1
                progress.advance(1)
            gc.collect(0)  # the command runs without the collector, but memory must stay level
    return failed


def _teller(subject: TreeData | EnsembleData, options: Options) -> Callable[[Any, int | None], str]:
    """From a row, and its position in the table, to its explanation."""
    if isinstance(subject, TreeData):
        voice = voice_of(subject, options, arguments.terminal_voice() is ASCII_VOICE)
        return lambda row, _: f"{explain_row(route_row(subject, row), voice, options.event)}\n"

    require_answers(subject)
    explainer = None if why_no_contributions(subject) else Explainer(subject)
    return lambda row, number: as_text(
        find_reasons(subject, explainer, row, number, options.event),
        standard_output(),
        options.formats,
    )
