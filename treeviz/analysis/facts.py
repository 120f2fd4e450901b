"""A tree together with the row and the data that are to be shown on it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from treeviz.analysis.rows import RoutedRows
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array
from treeviz.util.errors import TreevizError

if TYPE_CHECKING:
    from treeviz.analysis.comparison import Changes
    from treeviz.routing.answers import Answers


@dataclass(frozen=True, eq=False)
class Facts:
    tree: TreeData  # with any names that the rows supply
    row: RoutedRows | None = None
    data: RoutedRows | None = None
    row_number: int | None = None  # its position in the data, if that is where it came from
    verdict: "Answers | TreevizError | None" = None  # of the whole model, on the row
    changes: "Changes | None" = None  # from or to the tree that it is shown beside
    unmarked_row: RoutedRows | None = None  # the words must hold for it, but nothing points it out

    @property
    def shown_rows(self) -> list[RoutedRows]:
        return [rows for rows in (self.row, self.unmarked_row, self.data) if rows]

    @cached_property
    def path(self) -> Array:
        """The nodes that the row passes, if there is one."""
        return self.tree.shape.path(int(self.row.stops[0])) if self.row else np.zeros(0, np.intp)

    @property
    def class_labels(self) -> tuple[Any, ...]:
        """The tree's classes, and after them any others that the target holds."""
        if self.data and self.data.target and self.data.target.classes:
            return self.data.target.classes
        return self.tree.outcomes.labels[0] if self.tree.outcomes.is_class else ()
