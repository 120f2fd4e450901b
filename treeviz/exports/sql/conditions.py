"""Predicates as conditions on a table's columns. One that does not hold may be NULL."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from treeviz.exports.sql.dialects import Dialect, are_mixed
from treeviz.model.cuts import read_as
from treeviz.model.predicates import Interval, NoneOf, OneOf, Predicate, parts_of
from treeviz.model.schema import Coding, Feature
from treeviz.model.tree import TreeData
from treeviz.util.cells import MISSING_WORDS, loose_key
from treeviz.util.errors import OutputError, quoted

_LARGEST_WHOLE = 2**53
_NEVER = "1 = 0"


def _refusal(feature: Feature) -> str:
    if step := feature.made_by or feature.filled_by:
        return f"only the Pipeline's own {step} can work it out"
    if feature.statistic:
        return "CatBoost looks it up by hashes of the categories"
    if feature.coding is Coding.ANSWER:
        return "it is a question, and no column"
    if feature.time_unit:
        return "it holds dates"
    is_unnamed = feature.coding in (Coding.UNNAMED_CODE, Coding.ARRAY_CODE, Coding.PART_NAMED_CODE)
    if is_unnamed or feature.has_unnamed_hashes:
        return "the model does not keep the names of its categories"
    return feature.refusal


def _either(conditions: Sequence[str]) -> str:
    return f"({' OR '.join(conditions)})" if conditions[1:] else "".join(conditions) or _NEVER


class ColumnTests:
    """For one of a tree's features."""

    def __init__(self, tree: TreeData, position: int, dialect: Dialect) -> None:
        self.tree, self.feature, self.dialect = tree, tree.features[position], dialect
        if reason := _refusal(self.feature):
            raise OutputError(f"cannot write SQL for {quoted(self.feature.name)}: {reason}")
        self.column = dialect.identifier(self.feature.name)
        self._cuts = tree.edge_cuts[(tree.edge_feature == position) & tree.branches.compares]
        self._known = [value for value in self.feature.values if value is not None]
        self._lists_none = None in self.feature.values  # an encoder learned it as a category
        self._is_mixed = are_mixed(self._known)

    @cached_property
    def number(self) -> str:
        """NULL if it counts as missing."""
        feature, dialect, number = self.feature, self.dialect, self._plain_number
        absent = [self._reads_as(marker) for marker in feature.missing_values]
        if feature.floor is not None and feature.under_floor_is_missing:
            absent.append(f"{number} < {dialect.number(feature.floor)}")
        if self.tree.inputs.hand_made and (
            words := [v for v in self._known if isinstance(loose_key(v), str)]
        ):
            absent.append(self._listed(words))  # a binned table holds a branch's own text
        return f"CASE WHEN {_either(absent)} THEN NULL ELSE {number} END" if absent else number

    @cached_property
    def _may_be_boolean(self) -> bool:
        """The libraries cut a column of 0 and 1 at about 0, 0.5, 1 or 2."""
        gaps = np.abs(np.unique(self._cuts)[:, None] - (0, 0.5, 1, 2)).min(axis=1)
        return bool((gaps[np.isfinite(gaps)] < 1e-3).all())

    @cached_property
    def _plain_number(self) -> str:
        dialect = self.dialect
        number = dialect.number_in(self.column, self._may_be_boolean)
        if not self.feature.levels:
            return number
        text = dialect.as_text(self.column)
        words = (
            f"WHEN {dialect.literal(str(word))} THEN {code}"
            for code, word in enumerate(self.feature.levels)
        )
        return f"CASE {text} {' '.join(words)} ELSE {number} END"

    def _reads_as(self, marker: float) -> str:
        """After the model's own rounding."""
        return self._between(
            self._plain_number, Interval(*read_as(marker, self.tree.inputs.precision))
        )

    @cached_property
    def refused(self) -> str:
        """Holds for a value that no comparison takes. Empty if there is none."""
        feature, column, found = self.feature, self.column, []
        if feature.floor is not None and not feature.under_floor_is_missing:
            found.append(f"{self._plain_number} < {self.dialect.number(feature.floor)}")
        if not self.dialect.has_typed_columns and not feature.levels:  # a cast makes 0 of a word
            number = self.dialect.as_double(column)
            is_word = f"TYPEOF({column}) = 'text' AND {number} <> {column}"
            found.append(f"{is_word} AND {self.number} IS NOT NULL")
        return " OR ".join(found)

    def in_doubt(self, edge: int) -> str:
        """Holds for a value that lies within the rounding of an edge's threshold."""
        least, most = (float(form.edge_cuts[edge]) for form in self.tree.at_ends_of_doubt)
        return self._between(self.number, Interval(least, most, low_included=False))

    def condition(self, predicate: Predicate, compares: bool) -> str:
        """`compares` tells whether the edge's split does."""
        found = [text for part in parts_of(predicate.test) for text in self._part(part)]
        takes_null = predicate.takes_missing
        if not compares and self._lists_none:
            takes_null = predicate.test.holds(None)
        return _either(
            found + [f"{self.number if compares else self._category} IS NULL"] * takes_null
        )

    def _part(self, test: Interval | OneOf | NoneOf) -> Iterator[str]:
        if isinstance(test, Interval):
            if test.key:
                yield self._listed([test.key])
            # NaN is above every number, so a top end keeps it out, and the column can stand bare.
            is_bare = test.high < math.inf and self.number == self.dialect.number_in(self.column)
            is_bare &= self.dialect.has_typed_columns and not self._may_be_boolean
            inside = self._between(self.column if is_bare else self.number, test)
            yield (
                f"{inside} AND {self._listed(test.excluded, 'NOT IN')}" if test.excluded else inside
            )
        elif values := [value for value in test.values if value is not None]:
            yield self._listed(values, "NOT IN" if isinstance(test, NoneOf) else "IN")
        elif isinstance(test, NoneOf):
            yield f"{self._category} IS NOT NULL"

    def _between(self, number: str, test: Interval) -> str:
        limits, literal = [], self.dialect.number
        if test.low > -math.inf:
            limits.append(f"{number} {'>=' if test.low_included else '>'} {literal(test.low)}")
        if test.high < math.inf:
            limits.append(f"{number} {'<=' if test.high_included else '<'} {literal(test.high)}")
        return " AND ".join(limits) or f"{number} IS NOT NULL"

    @cached_property
    def _category(self) -> str:
        """What the categories are compared with. NULL if it counts as missing."""
        dialect, known = self.dialect, self._known
        if self.tree.inputs.hand_made:
            blanks = sorted(MISSING_WORDS - {str(value).lower() for value in known})
            is_blank = f"LOWER({self._trimmed}) IN ({', '.join(dialect.literals(blanks))})"
            return f"CASE WHEN {is_blank} THEN NULL ELSE {self._loose} END"
        if self.feature.coding is Coding.CODE:
            return self.number
        if known and all(type(v) in (int, float) and abs(v) < _LARGEST_WHOLE for v in known):
            return dialect.number_in(self.column)
        if self._is_mixed or self.feature.coding is Coding.HASH:
            return dialect.as_text(self.column)
        return self.column

    @property
    def _trimmed(self) -> str:
        return f"TRIM({self.dialect.as_text(self.column)})"

    @property
    def _loose(self) -> str:
        return f"LOWER({self._trimmed})" if self._ignores_case else self._trimmed

    @cached_property
    def _ignores_case(self) -> bool:
        """SQLite lowers only ASCII."""
        texts = {str(value) for value in self._known}
        are_plain = all(text.isascii() or text.lower() == text.upper() for text in texts)
        return are_plain and len({text.lower() for text in texts}) == len(texts)

    def _listed(self, values: Iterable[Any], operator: str = "IN") -> str:
        subject = self._category
        if self.tree.inputs.hand_made:
            subject = self._loose if operator == "IN" else subject
            values = [text for value in values for text in _spellings(value)]
            values = map(str.lower, values) if self._ignores_case else values
        elif self._is_mixed:
            values = map(str, values)
        literals = self.dialect.literals(dict.fromkeys(values))
        return f"{subject} {operator} ({', '.join(literals)})"


def _spellings(value: Any) -> list[str]:
    """A hand-made tree's `1` also takes `1.0` and `true`, whatever the column's type."""
    key = loose_key(value)
    found = [str(value).strip(), str(key)]
    if isinstance(key, int | float) and key % 1 == 0:
        found += [str(int(key)), f"{int(key)}.0", *{0: ["false"], 1: ["true"]}.get(int(key), [])]
    return found
