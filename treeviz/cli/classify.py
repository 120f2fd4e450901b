"""`treeviz classify`: a table streamed through a tree or a whole model."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import click
import numpy as np

from treeviz.cli import arguments
from treeviz.cli.guidance import GuidedCommand
from treeviz.cli.score import Score
from treeviz.model.ensemble import EnsembleData, as_ensemble
from treeviz.model.tree import TreeData
from treeviz.readers.options import LoadOptions
from treeviz.routing.binding import Binding
from treeviz.routing.route import route_table
from treeviz.routing.scoring import answers_for, require_answers, require_probabilities
from treeviz.routing.table_files import wanted_by
from treeviz.tables.batches import Batch
from treeviz.tables.columns import ArrayColumn
from treeviz.tables.options import TableOptions
from treeviz.tables.reading import AnyTableFile, open_table
from treeviz.tables.table import Table
from treeviz.tables.writing import csv_text
from treeviz.util.errors import OptionError, listed
from treeviz.util.names import name_key
from treeviz.util.progress import Progress
from treeviz.util.text import counted, one_line
from treeviz.views.options import Options
from treeviz.wording.model import early_stopping
from treeviz.wording.origin import caveat
from treeviz.wording.outcomes import meaning

_REASONS_SHOWN = 100


@click.command(cls=GuidedCommand)
@arguments.output_argument("Write the CSV to this file; a .tsv suffix gives tabs.")
@click.option("--proba", is_flag=True, help="Add a column with the probability of each class.")
@arguments.verbatim_argument()
@arguments.options_from(Options, "target")
@arguments.table_arguments()
@arguments.source_arguments()
@click.argument("table", type=Path)
def classify(
    source: str,
    table: Path,
    output: Path | None,
    proba: bool,
    verbatim: bool,
    target: str | None,
    columns: list[str] | None,
    decimal: str | None,
    **given: Any,
) -> int:
    """Add a prediction column to a table.

    TABLE is CSV, TSV, Excel or Parquet. The result is CSV.
    """
    reading = LoadOptions(**given)
    subject = arguments.open_subject(source, reading, table)
    if isinstance(subject, EnsembleData):
        require_answers(subject)
    elif target is not None and not subject.outcomes.kind.is_prediction:
        raise OptionError(
            f"--target cannot score this tree: a leaf is a {meaning(subject)}, not a prediction"
        )
    model = as_ensemble(subject)
    if proba:
        require_probabilities(model)
    described = TableOptions(reading.encoding, columns, decimal, target, from_command=True)
    shows_progress = arguments.is_file(output) or not sys.stdout.isatty()
    with (
        open_table(table, wanted_by(model.sample), described) as file,
        Progress(wanted=shows_progress) as progress,
    ):
        run = _Run(model if proba else subject, file, target, proba, progress)
        marked = arguments.is_file(output) and not file.is_plain_utf8 and not verbatim
        separator = "\t" if output and output.suffix.lower() == ".tsv" else ","
        pieces = chain(["\ufeff"] * marked, run.csv(verbatim, separator))
        arguments.deliver(pieces, output, [source, table], utf8=True)
    for line in run.summary():
        click.echo(f"treeviz: {one_line(line)}", err=True)
    return int(run.failed > 0)


class _Run:
    def __init__(
        self,
        subject: TreeData | EnsembleData,
        file: AnyTableFile,
        target: str | None,
        with_probabilities: bool,
        progress: Progress,
    ) -> None:
        self.subject, self.model, self.file = subject, as_ensemble(subject), file
        self.target = None if target is None else file.table([]).require(target)
        self.added = ["prediction", *(_probability_names(self.model) if with_probabilities else ())]
        self.score, self.progress = Score(subject), progress
        self.taken_in_order: Sequence[str] = ()
        self.rows = self.failed = self.empty = 0

    def csv(self, verbatim: bool, separator: str) -> Iterator[str]:
        file, taken = self.file, set(map(name_key, self.added))
        names = list(file.names or (f"column {position}" for position in range(file.width)))
        # An earlier run's columns are kept, under other names.
        names = [f"earlier {name}" if name_key(name) in taken else name for name in names]
        binding = Binding(self.model.sample, self._inputs(file.table([[""] * file.width])))
        binding.require_columns()
        self.taken_in_order = binding.match.names_ignored
        header = [[*names, *self.added]]  # held back, so that a refused table gives no output
        for batch in self.file.batches():
            if batch.rows:
                for column in self._added_columns(batch):
                    for row, cell in zip(batch.rows, column):
                        row.append(cell)
                yield csv_text(header + batch.rows, verbatim, separator)
                header = []
                self.progress.advance(len(batch.rows), self.file.share_read)
                batch.rows.clear()  # so that the next batch reuses memory that is still in cache
                gc.collect(0)  # the command runs without the collector, but memory must stay level
        if header:
            yield csv_text(header, verbatim, separator)

    def _inputs(self, table: Table) -> Table:
        return table if self.target is None else table.without(self.target)

    def _added_columns(self, batch: Batch) -> list[list[str]]:
        """Empty rows keep their places, but are not routed and count in no figure."""
        if batch.typed is not None:
            return self._answered(batch.typed, batch.faults, batch.lines)
        empty = set(batch.empty)
        self.empty += len(empty)
        places = [at for at in range(len(batch.rows)) if at not in empty] if empty else None
        table = self.file.table(batch.rows if places is None else [batch.rows[at] for at in places])
        if places is None:
            return self._answered(table, batch.faults, batch.lines)
        faults = {row: batch.faults[at] for row, at in enumerate(places) if at in batch.faults}
        columns = self._answered(table, faults, [batch.lines[at] for at in places])
        by_place = (dict(zip(places, texts)) for texts in columns)
        return [[texts.get(at, "") for at in range(len(batch.rows))] for texts in by_place]

    def _answered(
        self, table: Table, faults: dict[int, str], lines: Sequence[int]
    ) -> list[list[str]]:
        if isinstance(self.subject, TreeData):
            answers = route_table(self.subject, self._inputs(table)).answers()
        else:
            answers = answers_for(self.subject, self._inputs(table))
        found = answers.predictions(default="")
        if found.ndim > 1:
            columns = [[" ".join(map(str, outputs)) for outputs in found.tolist()]]
        else:
            columns = [ArrayColumn(found).distinct().map(str).tolist()]
        if len(self.added) > 1 and answers.probabilities:
            columns += [
                list(map(str, own)) for own in np.hstack(answers.probabilities()).T.tolist()
            ]
        failures = sorted({*answers.stuck.tolist(), *faults})
        for row in failures:
            for column in columns:
                column[row] = ""
            self.failed += 1
            if self.failed <= _REASONS_SHOWN:
                self.progress.clear()
                reason = faults.get(row) or answers.reason(row)
                click.echo(f"treeviz: line {lines[row]}: {one_line(reason)}", err=True)
        self.rows += table.n_rows
        if self.target is not None and table.n_rows:
            self.score.add(answers, table.only(self.target), failures)
        return columns

    def summary(self) -> Iterator[str]:
        model = self.model
        if note := early_stopping(model) if model.is_ensemble else caveat(model.sample.origin):
            yield note
        if self.taken_in_order:
            names = listed(self.taken_in_order, 6)
            yield f"the model has no column names, so it takes these in order: {names}"
        if self.empty:
            yield f"{counted(self.empty, 'empty row')} got no prediction"
        if self.failed:
            shown = f" (the first {_REASONS_SHOWN} are listed)" * (self.failed > _REASONS_SHOWN)
            yield f"{self.failed:,} of {counted(self.rows, 'row')} could not be classified{shown}"
        if self.target is not None:
            yield self.score.text(some_failed=self.failed > 0)


def _probability_names(model: EnsembleData) -> Iterator[str]:
    for output, labels in enumerate(all_labels := model.combination.labels):
        where = f" in output {output}" * (len(all_labels) > 1)
        yield from (f"probability of {label}{where}" for label in labels)
