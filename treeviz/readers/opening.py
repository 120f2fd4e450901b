"""Handing a source to its reader, and opening files by their content."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from treeviz.model.branches import OPERATORS
from treeviz.model.sources import Committee, FileContent, Model, Wrapper
from treeviz.model.tree import TreeData
from treeviz.readers.files import parse_file, read_file
from treeviz.readers.handmade.dialects import is_record, is_tuple_split
from treeviz.readers.handmade.holders import held_by
from treeviz.readers.handmade.records import SideOptions
from treeviz.readers.handmade.walk import NO_SIDES_TO_SAY, NO_SIDES_TO_SWAP, read_handmade
from treeviz.readers.options import LoadOptions
from treeviz.util.errors import OptionError, SourceError, quoted

_MOST_HOLDERS = 8
_DAMAGE = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)


Read: TypeAlias = Callable[[Any], Model | Wrapper | Committee]


class Opener(NamedTuple):
    reader_for: Callable[[Any], Read | None]
    options: LoadOptions

    def open(self, source: Any) -> Model:
        if isinstance(source, str) and "\n" in source and not os.path.exists(source):
            text = FileContent("the text", source.encode(errors="replace"))
            return self._replace(options=replace(self.options, encoding="utf-8")).open(text)
        if isinstance(source, str | os.PathLike):
            source = read_file(Path(source))
        if not isinstance(source, FileContent):
            return self._from_object(source, leaf_allowed=False)
        with _naming(source.name):
            model = self._offer(source) or self._from_object(
                parse_file(source, self.options), leaf_allowed=True
            )

        naming = _naming(source.name)  # a fault may show only once a tree is built
        return Model(model.count, naming(model.tree), model.whole and naming(model.whole))

    def _offer(self, source: Any) -> Model | None:
        read = self.reader_for(source)
        found = None if read is None else read(source)
        if found is None or isinstance(found, Model):
            return found
        from treeviz.readers.nesting import in_committee, seen_through  # few sources are nested

        def opened(wrapper: Wrapper) -> Model:
            return seen_through(self._from_object(wrapper.inner, leaf_allowed=False), wrapper)

        if isinstance(found, Wrapper):
            return opened(found)
        return in_committee(list(map(opened, found.members)), found)

    def _from_object(self, source: Any, leaf_allowed: bool, depth: int = 0) -> Model:
        """`depth` counts the holders around the source."""
        if isinstance(source, TreeData):
            model: Model | None = Model(1, lambda _: source)
        else:
            model = source if isinstance(source, Model) else self._offer(source)
        left, swapped = self.options.left, bool(self.options.swap_sides)
        if model is None:
            return self._by_hand(source, leaf_allowed, depth)
        if swapped or left:
            raise OptionError(NO_SIDES_TO_SAY if left else NO_SIDES_TO_SWAP)
        return model

    def _by_hand(self, source: Any, leaf_allowed: bool, depth: int) -> Model:
        holder = held_by(source, lambda held: self.reader_for(held) is not None)
        if holder is None:
            _check_could_be_hand_made(source, leaf_allowed)
            sides = SideOptions(
                OPERATORS.get(self.options.left or ""), bool(self.options.swap_sides)
            )
            return Model(1, lambda _: read_handmade(source, sides))
        if depth == _MOST_HOLDERS:
            raise SourceError("the source holds itself, or holds its tree too deep; pass the tree")
        from treeviz.readers.nesting import seen_through

        return seen_through(self._from_object(holder.inner, False, depth + 1), holder)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except SourceError as error:
        raise SourceError(f"{name}: {error}") from None
    except _DAMAGE as error:
        reason = f"{type(error).__name__}: {str(error)[:100]}"
        raise SourceError(f"{name} is damaged or cut short ({reason}); save it again") from error


def _check_could_be_hand_made(source: Any, leaf_allowed: bool) -> None:
    if is_tuple_split(source) or (not hasattr(source, "shape") and is_record(source)):
        return
    if isinstance(source, list | tuple) or getattr(source, "ndim", 0) > 0:
        raise SourceError(
            "this looks like data rows, not a tree; a tree is a nested dict or a model"
        )
    if not isinstance(source, Mapping) and not (
        leaf_allowed and isinstance(source, str | int | float)
    ):
        raise SourceError(
            f"cannot read {quoted(source)}; give a nested dict or its nodes, a file path, "
            "or a fitted scikit-learn, XGBoost, LightGBM or CatBoost model"
        )
