"""The options for reading a source."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from treeviz.util.errors import OptionError
from treeviz.util.options import check_options, option


@dataclass(frozen=True, eq=False)
class LoadOptions:
    index: int | None = option(
        "Which tree of an ensemble, counted from 0. Default: the whole model, or to draw, tree 0."
    )
    feature_names: Iterable[str] | Mapping[Any, str] | None = option(
        "A name for each column, in order; or names to show for some: int_rate=Interest rate."
    )
    class_names: Iterable[Any] | Mapping[Any, Any] | None = option(
        "A name for each class, in order, or by label: 0=no,1=yes."
    )
    trust_pickle: bool | None = option("Open a pickle that can run code, such as a model's.")
    encoding: str | None = option(
        "The encoding of the table or, without one, of the tree file. Default: detected."
    )
    swap_sides: bool | None = option("Swap 'left' and 'right' in spInd and index trees.")
    left: Literal["<=", "<", ">", ">="] | None = option(
        "The comparison that sends a row left, or to the true branch, in a tree that does not say."
    )

    def __post_init__(self) -> None:
        check_options(self)
        if self.left and self.swap_sides:
            raise OptionError("left says all that swap_sides would; give only one")

    def beside(self, table: object) -> "LoadOptions":
        """For the tree, when `table` may be a file that the encoding describes."""
        return replace(self, encoding=None) if isinstance(table, str | os.PathLike) else self
