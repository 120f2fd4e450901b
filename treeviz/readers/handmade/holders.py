"""Dicts and objects that hold a tree or a model, with perhaps its names beside it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from treeviz.model.naming import name_classes, name_features
from treeviz.model.sources import Wrapper
from treeviz.model.tree import TreeData
from treeviz.readers.handmade.dialects import is_one_key, is_record, is_tuple_split
from treeviz.readers.handmade.id3 import measures_beside
from treeviz.readers.handmade.spellings import Record, Role, fields_of
from treeviz.util.errors import OptionError, SourceError, listed, quoted
from treeviz.util.limits import MAX_NESTING


def held_by(source: Any, has_reader: Callable[[Any], bool]) -> Wrapper | None:
    """None if the source is no holder, but may be a tree itself."""
    fields = None if hasattr(source, "shape") else fields_of(source)
    if not fields:
        return None
    record = Record(fields)
    models = [
        key
        for key, value in fields.items()
        if (hasattr(value, "predict") or hasattr(value, "children_left")) and has_reader(value)
    ]
    if models[1:]:
        raise SourceError(f"this holds several models ({listed(models)}); load one of them")
    # Some nodes keep their children under "tree", where a holder keeps the root.
    may_hold = record.key(Role.CHILDREN) in record.keys(Role.TREE) and not record.has(Role.FEATURE)
    if not models and record.is_split and not may_hold:
        return None
    trees = (key for key in record.keys(Role.TREE) if _is_held(source, fields[key], has_reader))
    key = next(iter(models), None) or next(trees, None)
    return None if key is None else Wrapper(fields[key], partial(_with_names, record, key))


def _is_held(holder: Any, value: Any, has_reader: Callable[[Any], bool]) -> bool:
    if not is_one_key(holder):
        return fields_of(value) is not None or is_tuple_split(value) or has_reader(value)
    # An ID3 tree's first feature may itself be called root, as a melon's is.
    if is_one_key(value):
        return _has_even_levels(value)
    fields = fields_of(value)
    if isinstance(value, Mapping) and fields and not has_reader(value):
        return Record(fields).is_split and Record(fields).has(
            Role.FEATURE, Role.QUESTION, Role.NAME
        )
    return is_record(value) or is_tuple_split(value) or has_reader(value)


def _has_even_levels(node: Any) -> bool:
    """A whole ID3 tree has two levels of dicts for each split: the feature and its branches."""
    for level in range(MAX_NESTING):
        if not isinstance(node, Mapping) or not node:
            return (level + isinstance(node, list | tuple)) % 2 == 0
        measures = measures_beside(node)
        node = next(value for key, value in node.items() if key not in measures)
    return False


def _names_in(record: Record, role: Role) -> list[Any] | None:
    names = record.peek(role)
    names = names.tolist() if hasattr(names, "tolist") else names
    is_list = isinstance(names, list | tuple)
    return list(names) if is_list and all(np.isscalar(name) for name in names) else None


def _with_names(holder: Record, key: Any, tree: TreeData) -> TreeData:
    """Names that do not fit the tree are left out, since they may describe something else."""
    features, classes = _names_in(holder, Role.FEATURE_NAMES), _names_in(holder, Role.CLASS_NAMES)
    if features and (tree.inputs.hand_made or not tree.inputs.named):
        with suppress(OptionError):
            tree = name_features(tree, features)
    labels = tree.outcomes.classes[0] if tree.origin.stands_alone and tree.outcomes.is_class else ()
    if classes and labels and all(type(label) is int for label in labels):
        with suppress(OptionError):
            tree = name_classes(tree, classes)
    steps = [
        name
        for name, value in holder.fields.items()
        if name != key
        and hasattr(value, "fit_transform")
        and not type(value).__name__.startswith("Label")
    ]
    if not steps:
        return tree
    refusal = (
        f"{quoted(steps[0])}, saved beside the model, may have to change the rows first; "
        f"put the two in a Pipeline, or pass {quoted(key)} alone"
    )
    return replace(tree, features=tuple(replace(f, refusal=refusal) for f in tree.features))
