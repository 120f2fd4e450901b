"""The caller's feature and class names, put on a tree."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from treeviz.model.questions import with_answer_columns
from treeviz.model.schema import ColumnOrder
from treeviz.model.tree import TreeData
from treeviz.util.cells import loose_key
from treeviz.util.errors import OptionError, listed, quoted
from treeviz.util.names import NameIndex
from treeviz.util.text import counted


def _as_list(names: Any, option: str) -> list[Any]:
    if isinstance(names, str | set | Mapping) or not hasattr(names, "__iter__"):
        raise OptionError(f"{option} must be a list of names, not {quoted(names)}")
    return names.tolist() if hasattr(names, "tolist") else list(names)


def name_features(tree: TreeData, feature_names: Any) -> TreeData:
    names = tuple(map(str, _as_list(feature_names, "feature_names")))
    tree = with_answer_columns(tree, names)
    inputs = tree.inputs
    if len(set(names)) < len(names):
        raise OptionError("feature_names holds a name twice; give each column its own")
    if inputs.order is ColumnOrder.UNKNOWN:
        # The tree has its names already; these say in what order rows hold the values.
        header = NameIndex(names)
        positions = [header.find(name) for name in inputs.names]
        if None in positions:
            absent = quoted(inputs.names[positions.index(None)])
            raise OptionError(f"the tree tests {absent}, which feature_names lacks")
        features = [replace(f, column=positions[f.column] or 0) for f in tree.features]
        own = dict(zip(positions, inputs.names))
        names = tuple(own.get(position, name) for position, name in enumerate(names))
        inputs = replace(inputs, order=ColumnOrder.OPEN)
    else:
        expected = len(inputs.names)
        if len(names) < expected or (len(names) > expected and inputs.order is ColumnOrder.EXACT):
            counts = f"{counted(len(names), 'feature name')} for {counted(expected, 'feature')}"
            raise OptionError(f"{counts}; give one name for each column, in order")
        features = [
            f if f.made_by or f.column < 0 else replace(f, name=names[f.column])
            for f in tree.features
        ]
    return replace(tree, features=tuple(features), inputs=replace(inputs, names=names, named=True))


def name_classes(tree: TreeData, class_names: Any) -> TreeData:
    outcomes, origin = tree.outcomes, tree.origin
    if not outcomes.is_class:
        if not origin.classes:
            raise OptionError("class_names is for classifiers, and this tree predicts numbers")
        return replace(tree, origin=replace(origin, classes=_named(origin.classes, class_names)))
    per_output = [class_names]
    if len(outcomes.classes) > 1:
        per_output = _as_list(class_names, "class_names")
        if len(per_output) != len(outcomes.classes):
            raise OptionError(f"give {len(outcomes.classes)} lists of class_names, one per output")
    named = tuple(
        _named(classes, names, tree.inputs.hand_made)
        for classes, names in zip(outcomes.classes, per_output)
    )
    return replace(tree, outcomes=replace(outcomes, class_names=named))


def _named(classes: Sequence[Any], names: Any, hand_made: bool = False) -> tuple[Any, ...]:
    keys = [loose_key(label) for label in classes]
    if isinstance(names, Mapping):
        lookup = {loose_key(label): name for label, name in names.items()}
        if not lookup.keys() & set(keys):
            raise OptionError(f"class_names names none of the classes {listed(classes)}")
        return tuple(lookup.get(key, label) for key, label in zip(keys, classes))
    names = _as_list(names, "class_names")
    if hand_made and all(key in range(len(names)) for key in keys):
        return tuple(names[range(len(names)).index(key)] for key in keys)  # type: ignore[arg-type]
    if len(names) != len(classes):
        counts = (
            f"{counted(len(names), 'class name')} for {counted(len(classes), 'class', 'classes')}"
        )
        raise OptionError(f"{counts}; name each of {listed(classes)}")
    if not hand_made:
        return tuple(names)
    ordered = sorted(
        keys, key=lambda key: (0, key, "") if isinstance(key, int | float) else (1, 0, str(key))
    )
    return tuple(names[ordered.index(key)] for key in keys)
