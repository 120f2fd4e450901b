"""What a hand-made tree's leaves and splits said beyond their labels, put on the built tree."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from treeviz.model.origin import Trait
from treeviz.model.outcomes import Linear
from treeviz.model.schema import Coding, Feature, Inputs
from treeviz.model.tallies import Tally, with_tallies
from treeviz.model.tree import TreeData
from treeviz.readers.handmade.nodes import Leaf, Sides
from treeviz.util.cells import loose_key
from treeviz.util.errors import SourceError

_REFUSALS = {
    Sides.NOT_THE_COMPARISON: "the tree does not say which comparison sends a row left (or to its "
    "true branch); give left as one of <=, <, > and >=, such as --left '<='",
    Sides.NOTHING: "the tree does not say which child is which side; if its names are tests such "
    "as 'x <= 1', give left, and otherwise export the model itself",
}
_MOST_CELLS = 50_000_000  # of a table of every node and class


def with_sides(tree: TreeData, sides: Mapping[int, Sides]) -> TreeData:
    features = list(tree.features)
    # A refusal comes last, so that it stands.
    for node, own in sorted(sides.items(), key=lambda item: item[1].value):
        feature = features[at := tree.feature[node]]
        if own is Sides.YES_AND_NO and feature.categories == ("yes", "no"):
            features[at] = replace(feature, coding=Coding.ANSWER)
        elif own is not Sides.YES_AND_NO and feature.refusal != _REFUSALS[own]:
            coding = Coding.SIDE if own is Sides.NOT_THE_COMPARISON else feature.coding
            features[at] = replace(feature, coding=coding, refusal=_REFUSALS[own])
    notes = (Trait.SIDES_ARE_UNSAID,) * (Sides.NOT_THE_COMPARISON in sides.values())
    return replace(tree, features=tuple(features), origin=replace(tree.origin, notes=notes))


def with_counts(tree: TreeData, leaves: Mapping[int, Leaf]) -> TreeData:
    """Only if every leaf has one, since a sum of some would be false."""
    outcomes, given = tree.outcomes, list(leaves.values())
    if len(given) < tree.n_leaves:
        return tree
    sums = [sum(leaf.counts.values()) if leaf.counts else None for leaf in given]
    are_shares = all(own is None or abs(own - 1) < 0.02 or not own for own in sums)
    totals = [
        own if leaf.total is None and not are_shares else leaf.total
        for leaf, own in zip(given, sums)
    ]
    nodes, tallies = np.array(list(leaves)), [Tally(total, None) for total in totals]
    classes = {loose_key(label): label for own in outcomes.classes for label in own}
    for leaf in given:
        classes |= {key: c for c in leaf.counts or () if (key := loose_key(c)) not in classes}
    by_key = [{loose_key(c): n for c, n in (leaf.counts or {}).items()} for leaf in given]
    has_classes = outcomes.is_class and len(classes) * tree.n_nodes <= _MOST_CELLS
    if has_classes and all(loose_key(leaf.label) in own for leaf, own in zip(given, by_key)):
        outcomes = replace(outcomes, classes=(tuple(classes.values()),))
        scales = ((total or 1) / (own or 1) for total, own in zip(totals, sums))
        tallies = [
            Tally(None, [own.get(key, 0) * scale for key in classes])
            for own, scale in zip(by_key, scales)
        ]
    elif None in totals or (outcomes.is_class and not has_classes):
        return tree
    found = with_tallies(outcomes, tree.shape, nodes, tallies)
    if None in totals and found.shares is not None:  # a split's shares would need its leaves' sizes
        shares = found.shares * tree.shape.is_leaf[:, None]
        found = replace(outcomes, shares=shares)
    return replace(tree, outcomes=found)


def with_formulas(tree: TreeData, leaves: Mapping[int, Leaf]) -> TreeData:
    weights = {node: leaf.weights for node, leaf in leaves.items() if leaf.weights}
    if not weights:
        return tree
    if tree.inputs.named or tree.outcomes.is_class:
        raise SourceError("leaves with linear models need column numbers, and no text beside them")
    width = max(map(len, weights.values())) - 1
    names = Inputs.placeholders(max(width, len(tree.inputs.names)))
    features = {feature.column: feature for feature in tree.features}
    features |= {at: Feature(names[at], at) for at in range(width) if at not in features}
    positions = np.argsort(list(features)).tolist()
    linear = {
        node: Linear(own[0], tuple(positions[: len(own) - 1]), own[1:])
        for node, own in weights.items()
    }
    values = tree.outcomes.values.copy()
    values[list(linear)] = np.nan
    return replace(
        tree,
        features=tuple(features.values()),
        inputs=replace(tree.inputs, names=names),
        outcomes=replace(tree.outcomes, values=values, linear=linear),
    )
