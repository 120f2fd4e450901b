"""What a tree or a whole model says of some rows."""

from collections.abc import Callable
from typing import Any, NamedTuple

from treeviz.model.predictions import labelled
from treeviz.util.columns import Array, objects
from treeviz.util.errors import RowError

NO_DEFAULT: Any = object()


class Answers(NamedTuple):
    values: Array  # for each row and answer, a number or a position in `labels`
    labels: tuple[tuple[Any, ...], ...]
    stuck: Array  # the rows that have none
    reason: Callable[[int], str]
    probabilities: Callable[[], list[Array]] | None = None  # for each answer, by row and class
    first_row: int | None = None  # where these lie in a longer table

    def require_all(self) -> None:
        is_part = self.first_row is not None
        require_all(self.stuck, self.reason, is_part or len(self.values) > 1, self.first_row or 0)

    def predictions(self, default: Any = NO_DEFAULT) -> Array:
        if default is NO_DEFAULT:
            self.require_all()
        found = labelled(self.values, self.labels)
        if len(self.stuck):
            found = found.astype(object)
            found[self.stuck] = objects([default])
        return found


def require_all(
    stuck: Array, reason: Callable[[int], str], is_table: bool, first_row: int = 0
) -> None:
    if len(stuck):
        raise RowError(f"row {first_row + stuck[0]}: " * is_table + reason(int(stuck[0])))
