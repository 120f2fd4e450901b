"""What `Tree.rules` returns."""

import os
import shutil
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import IO, Any, overload

from treeviz.analysis.facts import Facts
from treeviz.analysis.segments import Segments
from treeviz.exports.rules_csv import rules_csv
from treeviz.exports.tables import csv_table, html_table, markdown_table, text_table
from treeviz.util.errors import OutputError
from treeviz.util.files import deliver_to
from treeviz.wording.rules import Rule, leaf_rules, require_rules, rule_lines, rule_notes, rules_of
from treeviz.wording.segments import TableColumn, segment_columns, segment_notes
from treeviz.wording.voice import UNICODE_VOICE, Voice

_NOTEBOOK_ROWS = 200


class Rules(Sequence[Rule]):
    """One rule for each leaf; with data, a table of segments. Print it for text."""

    def __init__(self, facts: Facts, voice: Voice = UNICODE_VOICE, event: Any = None) -> None:
        require_rules(facts.tree)
        self._facts, self._tree, self._voice = facts, facts.tree, voice
        is_table = facts.data is not None or event is not None
        self._ranked = Segments(facts, event, ranked=True) if is_table else None

    @cached_property
    def _segments(self) -> Segments:
        return self._ranked or Segments(self._facts, None, ranked=False)

    def __len__(self) -> int:
        return self._tree.n_leaves

    def __iter__(self) -> Iterator[Rule]:
        return iter(self._all) if self._ranked else leaf_rules(self._facts, self._voice)

    @cached_property
    def _all(self) -> list[Rule]:
        return rules_of(self._facts, self._segments.leaves, self._voice)

    @overload
    def __getitem__(self, position: int) -> Rule: ...
    @overload
    def __getitem__(self, position: slice) -> list[Rule]: ...
    def __getitem__(self, position: int | slice) -> Rule | list[Rule]:
        return self._all[position]

    @cached_property
    def _columns(self) -> list[TableColumn]:
        return segment_columns(self._segments, self._all, self._voice)

    def _notes(self) -> list[str]:
        return [*segment_notes(self._segments, self._voice), *rule_notes(self._tree, self._voice)]

    def lines(self) -> Iterator[str]:
        if self._ranked:
            yield from text_table(self._columns, "rule", shutil.get_terminal_size((100, 0)).columns)
            yield from (f"# {note}\n" for note in self._notes())
        else:
            yield from rule_lines(self._facts, self._voice)
            yield from (f"# {note}\n" for note in rule_notes(self._tree, self._voice))

    def csv_lines(self, verbatim: bool = False) -> Iterator[str]:
        if self._ranked:
            return iter([csv_table(self._columns, verbatim)])
        return rules_csv(self, self._tree.outcomes.support_kind, verbatim)

    def to_markdown(self) -> str:
        """A Markdown table with a row for each rule."""
        return "".join(markdown_table(self._columns, self._notes()))

    def to_frame(self) -> Any:
        """A pandas frame with a row for each rule."""
        try:
            import pandas
        except ModuleNotFoundError:
            raise OutputError("to_frame needs pandas; install it, or use to_csv") from None
        return pandas.DataFrame({column.name: column.values for column in self._columns})

    def _repr_html_(self) -> str:
        rest = [f"The first {_NOTEBOOK_ROWS} of {len(self):,} leaves"] * (
            len(self) > _NOTEBOOK_ROWS
        )
        return html_table(self._columns, rest + self._notes(), _NOTEBOOK_ROWS)

    @overload
    def to_csv(self, path: None = None) -> str: ...
    @overload
    def to_csv(self, path: str | os.PathLike[str] | IO[Any]) -> None: ...
    def to_csv(self, path: str | os.PathLike[str] | IO[Any] | None = None) -> str | None:
        """Returns the CSV, or with a path or an open file writes it there."""
        if path is None:
            return "".join(self.csv_lines())
        deliver_to(path, self.csv_lines())
        return None

    def __str__(self) -> str:
        return "".join(self.lines()).rstrip("\n")

    __repr__ = __str__
