"""`treeviz convert`."""

from pathlib import Path
from typing import Any

import click

from treeviz.cli import arguments
from treeviz.cli.guidance import GuidedCommand
from treeviz.exports.portable.ensembles import ensemble_json
from treeviz.exports.portable.writing import to_json
from treeviz.exports.sql.answers import select
from treeviz.model.tree import TreeData
from treeviz.readers.options import LoadOptions
from treeviz.util.errors import OptionError


@click.command(cls=GuidedCommand)
@arguments.output_argument("Write to this file.")
@click.option("--table", metavar="NAME", help="Write SQL that selects from this table.")
@click.option("--dialect", help="The SQL's engine, such as postgres or duckdb. Default: sqlite.")
@click.option(
    "--select",
    "outputs",
    type=arguments.items,
    metavar="A,B,...",
    help="The columns to add, of prediction, probability and leaf. Default: prediction.",
)
@click.option("--event", metavar="CLASS", help="Whose probability. Default: the second of two.")
@arguments.source_arguments()
def convert(
    source: str,
    output: Path | None,
    table: str | None,
    dialect: str | None,
    outputs: list[str] | None,
    event: str | None,
    **given: Any,
) -> None:
    """Write a tree or a whole model as portable JSON or SQL.

    Give --table for SQL.
    """
    suffix = output.suffix.lower() if output else ""
    if not table and (dialect or outputs or event or suffix == ".sql"):
        raise OptionError("SQL needs --table, to name the table that it selects from")
    if table and suffix == ".json":
        raise OptionError("--table writes SQL; give the file the suffix .sql")
    subject = arguments.open_subject(source, LoadOptions(**given))
    if table:
        outputs = outputs or ["prediction"]
        outputs += ["probability"] * (event is not None and "probability" not in outputs)
        text = select(subject, dialect or "sqlite", table, outputs, event)
    else:
        text = to_json(subject) if isinstance(subject, TreeData) else ensemble_json(subject)
    arguments.deliver([text], output, [source], utf8=True)
