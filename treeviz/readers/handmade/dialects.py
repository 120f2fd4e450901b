"""Which way a hand-made tree spells its nodes. Its root decides for all of them."""

from collections.abc import Mapping
from functools import partial
from numbers import Real
from typing import Any

from treeviz.model.questions import parse_question
from treeviz.readers.handmade.id3 import keyed_split, measures_beside
from treeviz.readers.handmade.keys import Malformed
from treeviz.readers.handmade.leaves import (
    as_note,
    note_name,
    numbers_in,
    plain_leaf,
    record_leaf,
)
from treeviz.readers.handmade.nodes import Dialect, Leaf, Parser, Split
from treeviz.readers.handmade.records import SideOptions, convention_of, record_split
from treeviz.readers.handmade.spellings import Record, Role, fields_of
from treeviz.util.errors import listed

_OF_RECORDS = Role.FEATURE, Role.QUESTION, Role.NAME, Role.LABEL, Role.COUNTS, Role.VALUE
_MOST_FIELDS = 12  # a dict of more branches than this is never a record in disguise


def parser_for(root: Any, options: SideOptions) -> Parser:
    if is_tuple_split(root):
        return partial(_tuple, options, len(root))
    fields = fields_of(root)
    if fields is None or is_one_key(root):
        return partial(_one_key, options)
    record = Record(fields)
    if not any(map(record.keys, _OF_RECORDS)):
        return partial(_one_key, options)
    by_name = record.has(Role.NAME) and not record.has(Role.FEATURE, Role.LABEL, Role.THRESHOLD)
    by_name &= isinstance(record.peek(Role.CHILDREN), list | tuple) or not record.is_split
    convention = convention_of(record)
    has_formulas = convention is not None and convention[0] is Dialect.SP_IND
    return partial(_record, options, by_name, has_formulas)


def is_one_key(node: Any) -> bool:
    """Whether it is a dict of a feature and its branches, with at most some measures beside."""
    if not isinstance(node, Mapping) or len(node) - len(measures_beside(node)) != 1:
        return False
    return any(isinstance(value, Mapping | list | tuple) for value in node.values())


def is_record(node: Any) -> bool:
    fields = fields_of(node)
    return fields is not None and any(map(Record(fields).keys, _OF_RECORDS))


def is_tuple_split(node: Any) -> bool:
    """A row of data is a list too, but holds no list and asks no question."""
    if not isinstance(node, list | tuple) or hasattr(node, "_fields") or not node:
        return False
    if not isinstance(node[0], str | int) or len(node) not in (2, 3, 4):
        return False
    if len(node) == 2:
        return isinstance(node[1], Mapping)
    nests = any(isinstance(child, list | tuple | Mapping) for child in node[-2:])
    if len(node) == 3:
        return nests or _asks(node[0])
    return isinstance(node[1], Real) and (nests or all(isinstance(node[at], str) for at in (0, 3)))


def _asks(subject: Any) -> bool:
    return isinstance(subject, str) and (subject[-1:] in "?？" or bool(parse_question(subject)))


def _one_key(options: SideOptions, node: Any) -> Split | Leaf:
    if not isinstance(node, Mapping):
        return Leaf(node)
    measures = measures_beside(node)
    if len(node) - len(measures) != 1:
        found = f"{len(node)} keys ({listed(list(node), 5)})" if node else "no key"
        are_counts = node and all(isinstance(value, Real) for value in node.values())
        fix = "; if these are class counts, write the leaf as one label" * bool(are_counts)
        raise Malformed(f"a split is a dict with one key, the feature, but this has {found}{fix}")
    [(name, branches)] = (
        [i for i in node.items() if i[0] not in measures] if measures else node.items()
    )
    if name == "label" and isinstance(branches, str | int | float):
        return Leaf(branches)
    if isinstance(branches, Mapping) and _is_record_in_disguise(branches):
        return record_split(Record({"feature": name, **_with_sides(branches)}), options, False)
    split = keyed_split(Dialect.ID3, name, branches)
    if not measures:
        return split
    return split._replace(notes={note_name(key): as_note(node[key]) for key in measures})


def _is_record_in_disguise(branches: Mapping[Any, Any]) -> bool:
    """`{'threshold': 5, 'left': 'a', 'right': 'b'}` is a split, not a set of branches."""
    if not 2 < len(branches) <= _MOST_FIELDS or all(
        isinstance(v, str | dict) for v in branches.values()
    ):
        return False
    record = Record(branches)
    if not isinstance(record.peek(Role.THRESHOLD, Role.VALUE), Real):
        return False
    pairs = (Role.LEFT, Role.RIGHT), (Role.TRUE, Role.FALSE)
    return "threshold" in branches or any(all(map(record.keys, pair)) for pair in pairs)


def _with_sides(fields: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """Keys such as `<=` beside a threshold are its children."""
    if Record(fields).is_split:
        return fields
    children = {key: value for key, value in fields.items() if key != "threshold"}
    return {"threshold": fields["threshold"], "children": children}


def _record(options: SideOptions, by_name: bool, has_formulas: bool, node: Any) -> Split | Leaf:
    fields = fields_of(node)
    if fields is None:
        weights = numbers_in(node) if has_formulas else ()
        return Leaf(weights[0], weights=weights) if weights else plain_leaf(node)
    record = Record(fields)
    if record.peek(Role.IS_LEAF) is True:  # pruning may have left its children in place
        for role in (Role.LEFT, Role.RIGHT, Role.TRUE, Role.FALSE, Role.CHILDREN):
            record.read.update(record.keys(role))
    if record.is_split:
        return record_split(record, options, by_name)
    if not isinstance(node, Mapping) and not is_record(node):
        return Leaf(node)
    return record_leaf(record, by_name)


def _tuple(options: SideOptions, width: int, node: Any) -> Split | Leaf:
    """`(feature, branches)`, `(question, yes, no)` or `(feature, threshold, left, right)`."""
    if not isinstance(node, list | tuple):
        return _record(options, False, False, node)
    if node and all(item is None for item in node[1:]):
        return Leaf(node[0])
    if len(node) != width or (width == 2 and not isinstance(node[1], Mapping)):
        return plain_leaf(node)
    keys = {
        2: ("feature", "children"),
        3: ("question", "yes", "no") if _asks(node[0]) else ("feature", "left", "right"),
        4: ("feature", "threshold", "left", "right"),
    }[width]
    return _record(options, False, False, dict(zip(keys, node)))
