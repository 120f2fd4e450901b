"""`treeviz classify`: a table streamed through the tree."""

from __future__ import annotations

import gc
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from treeviz.analysis.target import read_target, unmatched
from treeviz.cli import arguments
from treeviz.model.tree import TreeData
from treeviz.readers.options import LoadOptions
from treeviz.routing.binding import Binding
from treeviz.routing.route import route_table
from treeviz.routing.table_files import wanted_by
from treeviz.tables.columns import ArrayColumn
from treeviz.tables.options import TableOptions
from treeviz.util.collector import without_collector
from treeviz.util.errors import OptionError
from treeviz.util.names import name_key
from treeviz.util.text import counted, one_line
from treeviz.views.options import Options
from treeviz.wording.numbers import short
from treeviz.wording.origin import caveat
from treeviz.wording.outcomes import meaning

if TYPE_CHECKING:
    from treeviz.tables.reading import Batch, TableFile
    from treeviz.tables.table import Table

_REASONS_SHOWN = 100
_QUIET_SECONDS = 0.7


@click.command()
@arguments.output_argument("Write the CSV to this file.")
@arguments.options_from(Options, "target")
@arguments.table_arguments()
@arguments.source_arguments()
@click.argument("table", type=Path)
def classify(
    source: str,
    table: Path,
    output: Path | None,
    target: str | None,
    columns: list[str] | None,
    decimal: str | None,
    **given: Any,
) -> int:
    """Add a prediction column to a CSV or TSV table."""
    from treeviz.tables.reading import open_table  # slow to import

    reading = LoadOptions(**given)
    tree = arguments.open_tree(source, reading, table)
    if target is not None and not tree.outcomes.kind.is_prediction:
        raise OptionError(
            f"--target cannot score this tree: a leaf is a {meaning(tree)}, not a prediction"
        )
    described = TableOptions(reading.encoding, columns, decimal, target)
    with open_table(table, wanted_by(tree), described) as file, without_collector():
        run = _Run(tree, file, target)
        arguments.deliver(run.csv(), output, [source, table], utf8=True)
    for line in run.summary():
        click.echo(f"treeviz: {one_line(line)}", err=True)
    return int(run.failed > 0)


class _Run:
    def __init__(self, tree: TreeData, file: TableFile, target: str | None) -> None:
        self.tree, self.file = tree, file
        self.target = None if target is None else file.table([]).require(target)
        self.rows = self.failed = self.judged = 0
        self.score, self.mismatch, self.matched = 0.0, "", False
        self.started, self.progress_shown = time.monotonic(), False

    def csv(self) -> Iterator[str]:
        from treeviz.tables.writing import csv_text  # slow to import

        layout = self.file.layout
        names = list(layout.names or (f"column {position}" for position in range(layout.width)))
        # An earlier run's column is kept, under another name.
        names = [f"earlier {name}" if name_key(name) == "prediction" else name for name in names]
        # A missing column must fail before there is any output.
        Binding(self.tree, self._inputs(self.file.table([[""] * layout.width]))).require_columns()
        yield csv_text([[*names, "prediction"]])
        for batch in self.file.batches():
            if batch.rows:
                for row, prediction in zip(batch.rows, self._predictions(batch)):
                    row.append(prediction)
                yield csv_text(batch.rows)
                gc.collect(0)  # once a batch, so that memory stays level
                self._show_progress()
        self._clear_progress()

    def _inputs(self, table: Table) -> Table:
        return table if self.target is None else table.without(self.target)

    def _predictions(self, batch: Batch) -> list[str]:
        table = self.file.table(batch.rows)
        routed = route_table(self.tree, self._inputs(table))
        found = routed.predictions(default="")
        if found.ndim > 1:
            texts = [" ".join(map(str, outputs)) for outputs in found.tolist()]
        else:
            texts = ArrayColumn(found).distinct().map(str).tolist()
        failures = sorted({*routed.stuck.tolist(), *batch.faults})
        for row in failures:
            texts[row] = ""
            self.failed += 1
            if self.failed <= _REASONS_SHOWN:
                self._clear_progress()
                reason = batch.faults.get(row) or routed.reason(row)
                click.echo(f"treeviz: line {batch.lines[row]}: {one_line(reason)}", err=True)
        self.rows += len(texts)
        if self.target is not None:
            answers = read_target(self.tree, table, self.target)
            scores = np.delete(answers.scores(routed), failures)
            self.judged += int((~np.isnan(scores)).sum())
            self.score += float(np.nansum(scores))
            self.mismatch = unmatched(self.tree, answers)
            self.matched |= not self.mismatch
        return texts

    def _show_progress(self) -> None:
        if (
            time.monotonic() - self.started > _QUIET_SECONDS
            and sys.stderr.isatty()
            and not sys.stdout.isatty()
        ):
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
        if self.failed:
            shown = f" (the first {_REASONS_SHOWN} are listed)" * (self.failed > _REASONS_SHOWN)
            yield f"{self.failed:,} of {counted(self.rows, 'row')} could not be classified{shown}"
        if self.mismatch and not self.matched:
            yield f"no accuracy: {self.mismatch}"
        elif self.judged and self.tree.outcomes.is_class:
            yield f"accuracy {int(self.score)}/{self.judged} ({self.score / self.judged:.1%})"
        elif self.judged:
            error = short(self.score / self.judged)
            yield f"mean absolute error {error} over {counted(self.judged, 'row')}"
        elif self.target is not None:
            yield "no row has both a prediction and a target"
