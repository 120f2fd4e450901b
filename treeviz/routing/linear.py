"""Leaves that hold a formula, as LightGBM's linear trees do."""

import numpy as np

from treeviz.routing.binding import Binding
from treeviz.util.columns import Array


def linear_outputs(binding: Binding, nodes: Array, plain: Array) -> Array:
    """`plain` is what each of `nodes` gives a row that lacks a value for its formula."""
    tree, leaves = binding.tree, binding.tree.outcomes.linear
    most_terms = max(len(leaf.features) for leaf in leaves.values())
    constants, weights = np.full(tree.n_nodes, np.nan), np.zeros((most_terms, tree.n_nodes))
    features = np.full(weights.shape, -1)  # a short formula is filled up with a column of zeros
    for node, leaf in leaves.items():
        terms = slice(len(leaf.features)), node
        constants[node], features[terms], weights[terms] = (
            leaf.constant,
            leaf.features,
            leaf.weights,
        )

    values = np.zeros((len(tree.features) + 1, binding.table.n_rows))
    for position in np.unique(features[features >= 0]).tolist():
        values[position] = binding.numbers(tree.features[position]).values
    total, rows = constants[nodes], np.arange(binding.table.n_rows)
    for feature, weight in zip(features, weights):
        total += weight[nodes] * values[feature[nodes], rows]
    return np.where(np.isnan(total), plain, total)
