"""Whether rows pass edges' own tests, on their paths or off them."""

import numpy as np

from treeviz.model.splits import is_plain_pair
from treeviz.model.tree import TreeData
from treeviz.routing.compiler import program_for
from treeviz.routing.program import Cells, Verdict
from treeviz.util.columns import Array

_CELLS = 1 << 16  # tested together


class EdgeTests:
    """A plain comparison is made directly, since that is most of them and twenty times as fast."""

    def __init__(self, tree: TreeData, edges: Array) -> None:
        self.program, self.edges = program_for(tree), edges
        self.splits = splits = tree.shape.parent[edges]
        self.reads, self.cut = self.program.reads[splits], self.program.cut[splits, None]
        jump = self.program.jump[splits]
        self.is_low = (jump[:, Verdict.LOW] == edges)[:, None]
        self.turns_if_missing = (jump[:, Verdict.MISSING] == edges)[:, None] != self.is_low
        by_category = np.array([r.as_category for r in self.program.readings], bool)[self.reads]
        is_pair = is_plain_pair(tree, splits)
        self.compounds = np.flatnonzero(by_category | ~is_pair)

    def passed(self, cells: Cells, out: Array) -> Array:
        """For each edge and row."""
        n_rows, missing = cells.values.shape[1], np.isnan(cells.values)
        passed, step = out, _CELLS // n_rows + 1
        for start in range(0, len(self.edges), step):
            at = slice(start, start + step)
            np.greater(cells.values.take(self.reads[at], axis=0), self.cut[at], out=passed[at])
            passed[at] ^= self.is_low[at]
            passed[at] ^= missing.take(self.reads[at], axis=0) & self.turns_if_missing[at]
            if cells.invalid is not None:
                passed[at] &= ~cells.invalid[self.reads[at]]
        for start in range(0, len(self.compounds), step):
            some = self.compounds[start : start + step]
            splits, which = np.unique(self.splits[some], return_inverse=True)
            rows = np.tile(np.arange(n_rows), len(splits))
            children = self.program.children(np.repeat(splits, n_rows), rows, cells)
            passed[some] = children.reshape(-1, n_rows)[which] == self.edges[some, None]
        return passed
