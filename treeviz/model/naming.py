"""The caller's feature and class names, put on a tree."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from treeviz.model.outcomes import OutcomeKind
from treeviz.model.questions import with_answer_columns
from treeviz.model.schema import ColumnOrder, Feature
from treeviz.model.tree import TreeData
from treeviz.util.cells import Matcher, loose_key
from treeviz.util.columns import Coded
from treeviz.util.errors import OptionError, listed, quoted
from treeviz.util.names import NameIndex, in_own_order, name_key
from treeviz.util.text import counted

if TYPE_CHECKING:
    from treeviz.model.combination import Combination


def _as_list(names: Any, option: str) -> list[Any]:
    if isinstance(names, str | set | Mapping) or not hasattr(names, "__iter__"):
        raise OptionError(f"{option} must be a list of names, not {quoted(names)}")
    return names.tolist() if hasattr(names, "tolist") else list(names)


def name_features(tree: TreeData, feature_names: Any) -> TreeData:
    if isinstance(feature_names, Mapping):
        return _with_shown_names(tree, feature_names)
    names = tuple(map(str, _as_list(feature_names, "feature_names")))
    if len(set(names)) < len(names):
        raise OptionError("feature_names holds a name twice; give each column its own")
    tree = with_answer_columns(tree, names)
    inputs = tree.inputs
    if inputs.order is ColumnOrder.UNKNOWN:
        return _with_column_order(tree, names)
    expected = len(inputs.names)
    if len(names) < expected or (len(names) > expected and inputs.order is ColumnOrder.EXACT):
        counts = f"{counted(len(names), 'feature name')} for {counted(expected, 'feature')}"
        raise OptionError(f"{counts}; give one name for each column, in order")
    if inputs.named:
        names = in_own_order(names, inputs.names, "feature_names")
    features = (_renamed(feature, names) for feature in tree.features)
    return replace(tree, features=tuple(features), inputs=replace(inputs, names=names, named=True))


def _renamed(feature: Feature, names: Sequence[str]) -> Feature:
    if feature.statistic and not feature.made_by:
        return replace(feature, name=feature.statistic.name(names))
    if feature.made_by or feature.column < 0:
        return feature
    return replace(feature, name=names[feature.column])


def _with_shown_names(tree: TreeData, names: Mapping[Any, Any]) -> TreeData:
    """One mapping may serve several trees, so it may name columns that this one lacks."""
    inputs = tree.inputs
    by_position = dict(enumerate(inputs.names)) if inputs.order is not ColumnOrder.UNKNOWN else {}
    pairs = {name_key(name): (name, shown) for name, shown in inputs.shown_as}
    for column, shown in names.items():
        name = str(column) if str(column) in inputs.names else by_position.get(column, str(column))
        pairs[name_key(name)] = name, str(shown)
    own = [*inputs.names, *(feature.name for feature in tree.features)]
    if names and own and inputs.named and pairs.keys().isdisjoint(map(name_key, own)):
        raise OptionError(f"feature_names renames none of the columns {listed(inputs.names)}")
    return replace(tree, inputs=replace(inputs, shown_as=tuple(pairs.values())))


def _with_column_order(tree: TreeData, names: tuple[str, ...]) -> TreeData:
    """The tree has its names already; these say in what order rows hold the values."""
    header, columns, ordered = NameIndex(names), {}, list(names)
    for name in tree.inputs.names:
        position = header.find(name)
        if position is None:
            raise OptionError(f"the tree tests {quoted(name)}, which feature_names lacks")
        columns[name], ordered[position] = position, name
    return replace(
        tree,
        features=tuple(replace(f, column=columns[f.name]) for f in tree.features),
        inputs=replace(tree.inputs, names=tuple(ordered), named=True, order=ColumnOrder.OPEN),
    )


def name_classes(tree: TreeData, class_names: Any) -> TreeData:
    tree = as_classifier(tree)
    outcomes, origin = tree.outcomes, tree.origin
    if origin.output is not None and _is_nested(class_names):
        class_names = list(class_names)[origin.output]
    if origin.classes:
        names, order = _named(origin.classes, class_names, hand_made=False)
        named = outcomes if outcomes.is_class else replace(outcomes, listed_order=order)
        return replace(tree, origin=replace(origin, class_names=names), outcomes=named)
    if not outcomes.is_class:
        raise OptionError("class_names is for classifiers, and this tree predicts numbers")
    all_names, orders = _for_each_output(outcomes.classes, class_names, tree.inputs.hand_made)
    return replace(tree, outcomes=replace(outcomes, class_names=all_names, listed_order=orders[0]))


def name_answers(combination: "Combination", class_names: Any) -> "Combination":
    if combination.refusal:
        return combination
    if not combination.classes:
        raise OptionError("class_names is for classifiers, and this model predicts numbers")
    names, _ = _for_each_output(combination.classes, class_names, hand_made=False)
    return replace(combination, class_names=names)


def _is_nested(names: Any) -> bool:
    lists = isinstance(names, list | tuple) and names
    return bool(lists) and all(
        isinstance(each, list | tuple | Mapping | np.ndarray) for each in names
    )


def _for_each_output(
    classes: Sequence[Sequence[Any]], class_names: Any, hand_made: bool
) -> tuple[tuple[tuple[Any, ...], ...], tuple[tuple[int, ...], ...]]:
    per_output = [class_names]
    if len(classes) > 1:
        per_output = _as_list(class_names, "class_names")
        if len(per_output) != len(classes):
            raise OptionError(f"give {len(classes)} lists of class_names, one per output")
    names, orders = zip(*map(partial(_named, hand_made=hand_made), classes, per_output))
    return names, orders


def _named(
    classes: Sequence[Any], names: Any, hand_made: bool
) -> tuple[tuple[Any, ...], tuple[int, ...]]:
    """Each class's name, and its position in the caller's list if that is what they gave."""
    keys = list(map(loose_key, classes))
    if isinstance(names, Mapping):
        lookup = {loose_key(label): name for label, name in names.items()}
        if not lookup.keys() & set(keys):
            raise OptionError(f"class_names names none of the classes {listed(classes)}")
        return tuple(lookup.get(key, label) for key, label in zip(keys, classes)), ()
    names = _as_list(names, "class_names")
    given = {_caseless(loose_key(name)): position for position, name in enumerate(names)}
    own = [given.get(_caseless(key)) for key in keys]
    if None not in own and len(set(own)) == len(own) and (hand_made or len(own) == len(names)):
        order = tuple(at for at in own if at is not None)  # the labels themselves, in any order
    else:
        order = list_order(classes, len(names), hand_made)
        if max(order) >= len(names) or (
            len(names) > len(classes) and not _index(keys, len(names), hand_made)
        ):
            wanted = counted(len(classes), "class", "classes")
            counts = f"{counted(len(names), 'class name')} for {wanted}"
            raise OptionError(f"{counts}; name each of {listed(classes)}")
        _refuse_swapped_words(classes, own, order)
    return tuple(names[position] for position in order), order


def _caseless(key: Hashable) -> Hashable:
    return key.casefold() if isinstance(key, str) else key


def _refuse_swapped_words(
    classes: Sequence[Any], own: Sequence[int | None], order: Sequence[int]
) -> None:
    """Numbers may be shifted on purpose, as in 1, 2, 3 for 0, 1, 2. Words never are."""
    for label, named_at, position in zip(classes, own, order):
        if isinstance(loose_key(label), str) and named_at not in (None, position):
            raise OptionError(
                f"class_names would give the label {quoted(label)} to another class; "
                f"list names in the order {listed(classes)}, or give them as label=name"
            )


def _index(keys: Sequence[Hashable], length: int, hand_made: bool) -> bool:
    """Whether a hand-made tree's labels are positions in a list of this length."""
    return hand_made and all(key in range(length) for key in keys)


def list_order(classes: Sequence[Any], length: int, hand_made: bool) -> tuple[int, ...]:
    """Where each class stands in a list of names or colours."""
    if not hand_made:
        return tuple(range(len(classes)))
    keys: list[Any] = list(map(loose_key, classes))
    if _index(keys, length, hand_made):
        return tuple(map(int, keys))
    numbers_first = [(0, k, "") if isinstance(k, int | float) else (1, 0, str(k)) for k in keys]
    return tuple(np.argsort(sorted(range(len(keys)), key=numbers_first.__getitem__)).tolist())


def class_position(labels: Sequence[Any], names: Sequence[Any], given: Any, option: str) -> int:
    """Of the class that an option calls by its name or its label."""
    if not labels:
        raise OptionError(f"{option} is for classifiers, and this one predicts numbers")
    for own in (names, labels):
        if (code := Matcher(own).code(given, True)) >= 0:
            return int(code)
    raise OptionError(f"{option} names {quoted(given)}; the classes are {listed(names)}")


def _may_be_either(tree: TreeData) -> bool:
    """A print-out or class counts say which kind of tree it is."""
    outcomes = tree.outcomes
    is_known = outcomes.shares is not None or tree.branches.doubt is not None
    return tree.inputs.hand_made and not is_known and outcomes.kind.is_prediction


def as_classifier(tree: TreeData) -> TreeData:
    """A hand-made tree whose leaves are whole numbers can be meant either way."""
    outcomes, at_leaves = tree.outcomes, tree.outcomes.values[tree.shape.is_leaf, 0]
    if outcomes.is_class or not _may_be_either(tree) or (at_leaves % 1 != 0).any():
        return tree
    labels, codes = Coded.of(at_leaves.tolist()), np.full((tree.n_nodes, 1), -1)
    codes[tree.shape.is_leaf, 0] = labels.codes
    classes = (tuple(labels.values),)
    changed = replace(outcomes, kind=OutcomeKind.CLASS, values=codes, classes=classes)
    return replace(tree, outcomes=changed)


def as_regressor(tree: TreeData) -> TreeData:
    """The reverse, for a tree whose classes have no names."""
    outcomes = tree.outcomes
    if not outcomes.is_class or not _may_be_either(tree) or outcomes.class_names:
        return tree
    if not all(type(label) in (int, float) for label in outcomes.classes[0]):
        return tree
    values = np.append(np.array(outcomes.classes[0], float), np.nan)[outcomes.values]
    values[~tree.shape.is_leaf] = np.nan
    changed = replace(outcomes, kind=OutcomeKind.VALUE, values=values, classes=())
    return replace(tree, outcomes=changed)
