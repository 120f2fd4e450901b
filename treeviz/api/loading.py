"""`treeviz.load`."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any, Literal, TypeAlias, overload

from treeviz.api.ensemble import Ensemble
from treeviz.api.reading import read_model
from treeviz.api.tree import Tree, with_methods
from treeviz.model.ensemble import as_ensemble
from treeviz.readers.options import LoadOptions

Left: TypeAlias = Literal["<=", "<", ">", ">="]


@overload
def load(
    source: Any,
    index: int,
    feature_names: Iterable[str] | Mapping[Any, str] | None = ...,
    class_names: Iterable[Any] | Mapping[Any, Any] | None = ...,
    *,
    trust_pickle: bool = ...,
    encoding: str | None = ...,
    swap_sides: bool = ...,
    left: Left | None = ...,
) -> Tree: ...
@overload
def load(
    source: Any,
    index: None = ...,
    feature_names: Iterable[str] | Mapping[Any, str] | None = ...,
    class_names: Iterable[Any] | Mapping[Any, Any] | None = ...,
    *,
    trust_pickle: bool = ...,
    encoding: str | None = ...,
    swap_sides: bool = ...,
    left: Left | None = ...,
) -> Tree | Any: ...  # a plain union would make callers check which they have
def load(
    source: Any,
    index: int | None = None,
    feature_names: Iterable[str] | Mapping[Any, str] | None = None,
    class_names: Iterable[Any] | Mapping[Any, Any] | None = None,
    *,
    trust_pickle: bool = False,
    encoding: str | None = None,
    swap_sides: bool = False,
    left: Left | None = None,
) -> Tree | Ensemble:
    """Read a hand-made tree, a fitted model, the text of a print-out, or a file path.

    The result is an Ensemble if the source is one and no `index` is given, and otherwise a Tree.
    """
    options = LoadOptions(
        index, feature_names, class_names, trust_pickle, encoding, swap_sides, left
    )
    model = read_model(source, options)
    if index is not None or not model.is_ensemble:
        return with_methods(model.tree(index or 0))
    stored = as_ensemble(model)
    return Ensemble(**{column.name: getattr(stored, column.name) for column in fields(stored)})
