"""What `Tree.rules` returns."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import IO, Any, overload

from treeviz.exports.rules_csv import rules_csv
from treeviz.model.tree import TreeData
from treeviz.util.errors import RowError
from treeviz.util.files import deliver_to
from treeviz.wording.rules import Rule, leaf_rules, rule_notes
from treeviz.wording.voice import UNICODE_VOICE, Voice


class Rules(Sequence[Rule]):
    """One rule for each leaf. Print it for text."""

    def __init__(self, tree: TreeData, voice: Voice = UNICODE_VOICE) -> None:
        for feature in tree.features:
            if feature.refusal and feature.column >= 0:
                raise RowError(f"cannot write rules: {feature.refusal}")
        self._tree, self._voice = tree, voice

    def __len__(self) -> int:
        return self._tree.n_leaves

    def __iter__(self) -> Iterator[Rule]:
        return leaf_rules(self._tree, self._voice)

    @cached_property
    def _all(self) -> list[Rule]:
        return list(self)

    @overload
    def __getitem__(self, position: int) -> Rule: ...
    @overload
    def __getitem__(self, position: slice) -> list[Rule]: ...
    def __getitem__(self, position: int | slice) -> Rule | list[Rule]:
        return self._all[position]

    def lines(self) -> Iterator[str]:
        yield from (f"{rule}\n" for rule in self)
        yield from (f"# {note}\n" for note in rule_notes(self._tree, self._voice))

    def csv_lines(self, verbatim: bool = False) -> Iterator[str]:
        return rules_csv(self, self._tree.outcomes.support_kind, verbatim)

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
