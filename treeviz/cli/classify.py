"""`treeviz classify`: a table streamed through the tree."""

from __future__ import annotations

import gc
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import click

from treeviz.cli import arguments
from treeviz.cli.score import Score
from treeviz.model.tree import TreeData
from treeviz.readers.options import LoadOptions
from treeviz.routing.binding import Binding
from treeviz.routing.route import route_table
from treeviz.routing.table_files import wanted_by
from treeviz.tables.columns import ArrayColumn
from treeviz.tables.options import TableOptions
from treeviz.tables.reading import Batch, TableFile, open_table
from treeviz.tables.table import Table
from treeviz.tables.writing import csv_text
from treeviz.util.errors import OptionError
from treeviz.util.names import name_key
from treeviz.util.text import counted, one_line
from treeviz.views.options import Options
from treeviz.wording.origin import caveat
from treeviz.wording.outcomes import meaning

_REASONS_SHOWN = 100
_QUIET_SECONDS = 0.7


@click.command()
@arguments.output_argument("Write the CSV to this file.")
@arguments.verbatim_argument()
@arguments.options_from(Options, "target")
@arguments.table_arguments()
@arguments.source_arguments()
@click.argument("table", type=Path)
def classify(
    source: str,
    table: Path,
    output: Path | None,
    verbatim: bool,
    target: str | None,
    columns: list[str] | None,
    decimal: str | None,
    **given: Any,
) -> int:
    """Add a prediction column to a CSV or TSV table."""
    reading = LoadOptions(**given)
    tree = arguments.open_tree(source, reading, table)
    if target is not None and not tree.outcomes.kind.is_prediction:
        raise OptionError(
            f"--target cannot score this tree: a leaf is a {meaning(tree)}, not a prediction"
        )
    described = TableOptions(reading.encoding, columns, decimal, target, from_command=True)
    with open_table(table, wanted_by(tree), described) as file:
        run = _Run(tree, file, target)
        marked = arguments.is_file(output) and not file.is_plain_utf8 and not verbatim
        pieces = chain(["\ufeff"] * marked, run.csv(verbatim))
        arguments.deliver(pieces, output, [source, table], utf8=True)
    for line in run.summary():
        click.echo(f"treeviz: {one_line(line)}", err=True)
    return int(run.failed > 0)


class _Run:
    def __init__(self, tree: TreeData, file: TableFile, target: str | None) -> None:
        self.tree, self.file = tree, file
        self.target = None if target is None else file.table([]).require(target)
        self.score = Score()
        self.rows = self.failed = self.empty = 0
        self.started, self.progress_shown = time.monotonic(), False

    def csv(self, verbatim: bool) -> Iterator[str]:
        layout = self.file.layout
        names = list(layout.names or (f"column {position}" for position in range(layout.width)))
        # An earlier run's column is kept, under another name.
        names = [f"earlier {name}" if name_key(name) == "prediction" else name for name in names]
        Binding(self.tree, self._inputs(self.file.table([[""] * layout.width]))).require_columns()
        header = [[*names, "prediction"]]  # held back, so that a refused table gives no output
        for batch in self.file.batches():
            if batch.rows:
                for row, prediction in zip(batch.rows, self._predictions(batch)):
                    row.append(prediction)
                yield csv_text(header + batch.rows, verbatim)
                header = []
                gc.collect(0)  # the command runs without the collector, but memory must stay level
                self._show_progress()
        self._clear_progress()
        if header:
            yield csv_text(header, verbatim)

    def _inputs(self, table: Table) -> Table:
        return table if self.target is None else table.without(self.target)

    def _predictions(self, batch: Batch) -> list[str]:
        """Empty rows keep their places, but are not routed and count in no figure."""
        empty = set(batch.empty)
        self.empty += len(empty)
        places = [at for at in range(len(batch.rows)) if at not in empty] if empty else None
        table = self.file.table(batch.rows if places is None else [batch.rows[at] for at in places])
        if places is None:
            return self._routed_texts(table, batch.faults, batch.lines)
        faults = {row: batch.faults[at] for row, at in enumerate(places) if at in batch.faults}
        texts = self._routed_texts(table, faults, [batch.lines[at] for at in places])
        by_place = dict(zip(places, texts))
        return [by_place.get(at, "") for at in range(len(batch.rows))]

    def _routed_texts(
        self, table: Table, faults: dict[int, str], lines: Sequence[int]
    ) -> list[str]:
        routed = route_table(self.tree, self._inputs(table))
        found = routed.answers().predictions(default="")
        if found.ndim > 1:
            texts = [" ".join(map(str, outputs)) for outputs in found.tolist()]
        else:
            texts = ArrayColumn(found).distinct().map(str).tolist()
        failures = sorted({*routed.stuck.tolist(), *faults})
        for row in failures:
            texts[row] = ""
            self.failed += 1
            if self.failed <= _REASONS_SHOWN:
                self._clear_progress()
                reason = faults.get(row) or routed.reason(row)
                click.echo(f"treeviz: line {lines[row]}: {one_line(reason)}", err=True)
        self.rows += len(texts)
        if self.target is not None and texts:
            self.score.add(routed, table.only(self.target), failures)
        return texts

    def _show_progress(self) -> None:
        is_long = time.monotonic() - self.started > _QUIET_SECONDS
        if is_long and sys.stderr.isatty() and not sys.stdout.isatty():
            share = f" ({self.file.raw.consumed / self.file.size:.0%})" if self.file.size else ""
            click.echo(f"\r{self.rows:,} rows{share}", err=True, nl=False)
            self.progress_shown = True

    def _clear_progress(self) -> None:
        if self.progress_shown:
            click.echo("\r" + " " * 30 + "\r", err=True, nl=False)
            self.progress_shown = False

    def summary(self) -> Iterator[str]:
        if warning := caveat(self.tree.origin):
            yield warning
        if self.empty:
            yield f"{counted(self.empty, 'empty row')} got no prediction"
        if self.failed:
            shown = f" (the first {_REASONS_SHOWN} are listed)" * (self.failed > _REASONS_SHOWN)
            yield f"{self.failed:,} of {counted(self.rows, 'row')} could not be classified{shown}"
        if self.target is not None:
            yield self.score.text()
