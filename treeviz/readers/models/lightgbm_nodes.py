"""The lists in LightGBM's text, as columns over the nodes of several trees."""

import io
from collections.abc import Mapping, Sequence
from itertools import chain, groupby

import numpy as np

from treeviz.model.outcomes import Linear, OutcomeKind, Outcomes
from treeviz.readers.models.common import set_bits
from treeviz.util.columns import Array, ranks_within
from treeviz.util.limits import check_size


class LightgbmNodes:
    """In each tree the leaves keep their numbers, and the splits are numbered after them."""

    def __init__(self, records: Sequence[Mapping[str, str]]) -> None:
        self.records = records
        self.n_leaves = np.array([int(record["num_leaves"]) for record in records])
        self.sizes = 2 * self.n_leaves - 1
        check_size(int(self.sizes.sum()), n_trees=len(records))
        self.starts = np.cumsum(self.sizes) - self.sizes
        self._first_split = np.repeat(self.n_leaves, self.sizes)
        self._is_leaf = ranks_within(self.sizes) < self._first_split

    def _column(self, key: str, kind: type, at_leaves: bool, if_empty: str = "") -> Array:
        counts = (self.n_leaves - (not at_leaves)).tolist()
        # A lone leaf has no splits, whatever some versions write for them.
        lists = [
            (r.get(key) or if_empty).split() if n else [] for r, n in zip(self.records, counts)
        ]
        if list(map(len, lists)) != counts:
            raise ValueError(f"{key} has the wrong length")
        column: Array = np.zeros(len(self._is_leaf), kind)
        column[self._is_leaf == at_leaves] = list(map(float, chain.from_iterable(lists)))
        return column

    def at_splits(self, key: str, kind: type = np.intp) -> Array:
        return self._column(key, kind, at_leaves=False)

    def children(self, key: str) -> Array:
        child = self.at_splits(key)
        return np.where(self._is_leaf, -1, np.where(child < 0, ~child, child + self._first_split))

    def chosen_codes(self, by_category: Array, threshold: Array) -> dict[int, list[int]]:
        """The codes that each split on a category sends left. Its threshold says which set."""
        chosen, nodes = dict[int, list[int]](), np.flatnonzero(by_category).tolist()
        for tree, own in groupby(nodes, lambda node: self.starts.searchsorted(node, "right") - 1):
            record = self.records[tree]
            if "category_lists" in record:  # a dump has them written out
                lists = record["category_lists"].split()
                first = self.starts[tree] + self.n_leaves[tree]
                chosen |= {node: [*map(int, lists[node - first].split("||"))] for node in own}
                continue
            bounds = list(map(int, record["cat_boundaries"].split()))
            words = _words(record.get("cat_threshold", ""))
            for node in own:
                at = int(threshold[node])
                chosen[node] = set_bits(words[bounds[at] : bounds[at + 1]])
        return chosen

    def outcomes(self) -> Outcomes:
        return Outcomes(
            OutcomeKind.CONTRIBUTION,
            self._column("leaf_value", float, at_leaves=True)[:, None],
            support=self._counts(),
            linear={
                start + node: leaf
                for start, record in zip(self.starts.tolist(), self.records)
                for node, leaf in _linear_leaves(record).items()
            },
        )

    def _counts(self) -> Array | None:
        """Some versions leave a lone leaf's count empty."""
        if not any(record.get("leaf_count") for record in self.records):
            return None
        at_leaves = self._column("leaf_count", float, at_leaves=True, if_empty="0")
        counts: Array = at_leaves + self.at_splits("internal_count", float)
        return counts


def _words(text: str) -> Array:
    """A set of large category ids is millions of zeros, which must not each become an object."""
    return (
        np.loadtxt(io.StringIO(text.replace(" ", "\n")), np.uint32, ndmin=1)
        if text
        else np.zeros(0)
    )


def _linear_leaves(fields: Mapping[str, str]) -> dict[int, Linear]:
    if fields.get("is_linear", "0") == "0":
        return {}
    features, weights = fields["leaf_features"].split(), fields["leaf_coeff"].split()
    leaves, start = {}, 0
    sizes = map(int, fields["num_features"].split())
    for leaf, (constant, size) in enumerate(zip(fields["leaf_const"].split(), sizes, strict=True)):
        span = slice(start, start := start + size)
        leaves[leaf] = Linear(
            float(constant), tuple(map(int, features[span])), tuple(map(float, weights[span]))
        )
    return leaves
