"""A Pipeline's steps compute in the type of their input, which moves its cuts a little."""

from dataclasses import replace

import numpy as np

from treeviz.model.branches import ties_go_high
from treeviz.model.tree import TreeData
from treeviz.routing.binding import Binding

_ROUNDING = 1e-5  # cuts that differ by more may have other values between them


def forms_for(binding: Binding) -> list[TreeData]:
    """The tree with each set of cuts that may apply to the table."""
    tree, branches = binding.tree, binding.tree.branches
    if branches.float32_threshold is None:
        return [tree, *tree.at_ends_of_doubt]
    narrow = [at for at, column in binding.raw_columns().items() if column.is_float32]
    if not narrow:
        return [tree]
    if _is_all_float32(binding):
        return [tree.for_float32]
    # In a mixed table, the type that a step computes in depends on its other columns. But a cut
    # at a training value sends that value high in whichever type it was, so the lower cut serves.
    is_narrow, is_at_a_value = np.isin(tree.edge_feature, narrow), ties_go_high(branches.comparison)
    is_at_a_value &= np.isclose(branches.threshold, branches.float32_threshold, _ROUNDING, 0)
    lower = np.minimum(branches.threshold, branches.float32_threshold)
    cuts = (
        np.where(is_narrow, np.where(is_at_a_value, lower, either), branches.threshold)
        for either in (branches.threshold, branches.float32_threshold)
    )
    return [replace(tree, branches=replace(branches, threshold=each)) for each in cuts]


def _is_all_float32(binding: Binding) -> bool:
    """Columns of words do not count, since no step takes them together with numbers."""
    listed = {feature.column for feature in binding.tree.features if feature.lists_all}
    places = map(binding.match.position, set(range(len(binding.tree.inputs.names))) - listed)
    columns = (binding.table.column(at) for at in places if at is not None)
    return all(c.is_float32 or isinstance(c.cell(0), str | None) for c in columns)
