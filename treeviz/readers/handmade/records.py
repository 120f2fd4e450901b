"""Splits as records, whether dicts or objects: something to test, and children."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from treeviz.model.branches import OPERATORS, Branch, Comparison
from treeviz.model.questions import parse_question
from treeviz.readers.handmade.id3 import feature_of, keyed_split
from treeviz.readers.handmade.keys import Malformed, single_value
from treeviz.readers.handmade.leaves import side_notes
from treeviz.readers.handmade.nodes import Dialect, Sides, Split
from treeviz.readers.handmade.spellings import Record, Role, fields_of, plain_name
from treeviz.util.cells import to_number
from treeviz.util.errors import quoted

# The two whose books say which side is which, by their keys for the feature and the threshold.
_CONVENTIONS = {
    ("spind", "spval"): (Dialect.SP_IND, Comparison.ABOVE),
    ("index", "value"): (Dialect.INDEX_VALUE, Comparison.BELOW),
}
_EQUALS, _DIFFERS = ("=", "=="), ("!=", "≠")


class SideOptions(NamedTuple):
    left: Comparison | None = None
    swapped: bool = False


class _Pair(NamedTuple):
    """Two children, either of which may be None."""

    children: Sequence[Any]
    names: tuple[str, str]
    is_true_first: bool


class _Test(NamedTuple):
    subject: Any  # a feature, or a whole question
    value: Any = None
    operator: str | None = None
    convention: tuple[Dialect, Comparison] | None = None


def convention_of(record: Record) -> tuple[Dialect, Comparison] | None:
    keys = record.key(Role.FEATURE), record.key(Role.THRESHOLD, Role.VALUE)
    return _CONVENTIONS.get((plain_name(keys[0] or ""), plain_name(keys[1] or "")))


def record_split(record: Record, options: SideOptions, by_name: bool) -> Split:
    """`by_name` is for d3, whose nodes hold values that are no part of any test."""
    pair = _pair(record)
    many: Any = None if pair else record.take(Role.CHILDREN)
    if isinstance(many, list | tuple) and not by_name:
        many = _by_edge(many) or many
    has_threshold = record.has(Role.THRESHOLD) and record.has(Role.FEATURE)
    if isinstance(many, Mapping) and has_threshold and len(many) == 2:
        pair = _pair(Record(many))
    elif isinstance(many, list | tuple) and len(many) == 2 and (options.left or not by_name):
        pair = _Pair(many, ("first", "second"), is_true_first=False)
    test = _test(record, is_two_sided=pair is not None)
    if pair:
        split = _two_sided(test, pair, options)
    elif isinstance(many, Mapping):
        split = _keyed(test, many, record.take(Role.DEFAULT))
    else:
        name, blanks = str(test.subject), [Branch()] * len(many)
        split = Split(Dialect.D3, name, blanks, many, range(len(many)), Sides.NOTHING)
    record.read |= {*record.keys(Role.LABEL), *record.keys(Role.COUNTS)}
    return split._replace(notes=side_notes(record))


def _pair(record: Record) -> _Pair | None:
    if record.has(Role.LEFT, Role.RIGHT):
        return _Pair([record.take(Role.LEFT), record.take(Role.RIGHT)], ("left", "right"), False)
    if record.has(Role.TRUE, Role.FALSE):
        return _Pair([record.take(Role.TRUE), record.take(Role.FALSE)], ("true", "false"), True)
    return None


def _by_edge(items: Sequence[Any]) -> dict[Any, Any] | None:
    """A list of children that each say which value leads to them, or of such pairs."""
    found = {}
    for item in items:
        fields = fields_of(item)
        if fields is None and isinstance(item, list | tuple) and len(item) == 2:
            edge, child = item if fields_of(item[1]) else (None, None)
        elif fields is None:
            return None
        elif (record := Record(fields)).has(Role.NEXT) and not record.is_split:
            child = record.take(Role.NEXT)
            edge = record.take(Role.EDGE, Role.VALUE, Role.LABEL, Role.QUESTION, Role.NAME)
        else:
            edge, child = record.take(Role.EDGE, Role.VALUE), item
            is_spare = record.is_split or record.has(Role.LABEL, Role.COUNTS, Role.NAME)
            edge = edge if is_spare else None
        if not isinstance(edge, str | int | float) or edge in found:
            return None
        found[edge] = child
    return found


def _test(record: Record, is_two_sided: bool) -> _Test:
    if not record.has(Role.FEATURE) and (inner := fields_of(record.peek(Role.QUESTION))):
        record.take(Role.QUESTION)
        record = Record(inner)
    if not record.has(Role.FEATURE):
        subject = record.take(Role.QUESTION, Role.NAME, Role.LABEL, Role.VALUE)
        if subject is None:
            raise Malformed("the split has no 'feature'")
        return _Test(single_value(subject, "a question"), record.take(Role.THRESHOLD))
    convention, feature = (
        convention_of(record),
        single_value(record.take(Role.FEATURE), "a feature"),
    )
    value = record.take(Role.THRESHOLD, *[Role.VALUE] * is_two_sided)
    operator = single_value(record.take(Role.OPERATOR), "an operator")
    if operator is not None and operator not in (*OPERATORS, *_EQUALS, *_DIFFERS):
        raise Malformed(f"the operator {quoted(operator)} is not one of <=, <, >, >=, == and !=")
    return _Test(feature, value, operator, convention)


def _keyed(test: _Test, branches: Mapping[Any, Any], default: Any) -> Split:
    if test.value is not None and all(key in OPERATORS for key in branches):
        branches = {f"{key}{_threshold(test.value)!r}": node for key, node in branches.items()}
    split = keyed_split(Dialect.RECORDS, test.subject, branches)
    if test.value is not None and split.dialect is not Dialect.THRESHOLD_KEYS:
        raise Malformed(
            "the record has a threshold, but its children's keys are no sides; "
            f"write them as {{'<={test.value}': ..., '>{test.value}': ...}}"
        )
    if default is None:
        return split
    claimed = any(branch.missing for branch in split.branches)
    tests = [*split.branches, Branch(other=True, missing=not claimed)]
    children, keys = [*split.children, default], [*split.keys, "default"]
    return Split(Dialect.RECORDS, split.feature, tests, children, keys)


def _threshold(value: Any) -> float:
    threshold = to_number(single_value(value, "a threshold"))
    if threshold is None or threshold != threshold:
        raise Malformed(f"a threshold must be a number, not {quoted(value)}")
    return threshold


def _two_sided(test: _Test, pair: _Pair, options: SideOptions) -> Split:
    dialect = test.convention[0] if test.convention else Dialect.TWO_SIDES
    if test.convention and any(child is None for child in pair.children):
        raise Malformed(f"the split has no {pair.names[pair.children[0] is not None]!r}")
    feature, branches, sides = _sides(test, pair, options)
    kept = [at for at, child in enumerate(pair.children) if child is not None]
    children, names = ([own[at] for at in kept] for own in pair[:2])
    return Split(dialect, feature, [branches[at] for at in kept], children, names, sides)


def _sides(
    test: _Test, pair: _Pair, options: SideOptions
) -> tuple[str | int, Sequence[Branch], Sides]:
    subject, value, operator, convention = test
    if value is None and (question := parse_question(subject)):
        if pair.is_true_first:
            return question.feature, question[1:], Sides.SAID
        yes, no = question[1:]
        subject = question.feature
        value = yes.threshold if yes.comparison else (yes.values or no.values)[0]
        operator = "!=" if yes.other and options.left else None
    feature = feature_of(subject)
    if value is None:
        names = ("yes", "no") if pair.is_true_first else pair.names
        branches = [Branch(values=(name,)) for name in names]
        return feature, branches, Sides.YES_AND_NO if pair.is_true_first else Sides.NOTHING

    value = single_value(value, "a threshold")
    is_category = isinstance(value, bool) or (isinstance(value, str) and to_number(value) is None)
    if operator in _EQUALS + _DIFFERS or (is_category and not convention and not operator):
        if operator or pair.is_true_first or options.left:
            branches = [Branch(values=(value,)), Branch(other=True)]
            return feature, branches[:: -1 if operator in _DIFFERS else 1], Sides.SAID
    else:
        value, left = _threshold(value), OPERATORS.get(operator or "", options.left)
        if left is None and convention:
            left = convention[1].opposite if options.swapped else convention[1]
        if left is not None:
            return feature, [Branch(left, value), Branch(left.opposite, value)], Sides.SAID
    branches = [Branch(values=(name, value)) for name in pair.names]
    return feature, branches, Sides.NOT_THE_COMPARISON
