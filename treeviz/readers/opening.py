"""Handing a source to its reader, and opening files by their content."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from treeviz.model.sources import Committee, FileContent, Model, Wrapper
from treeviz.model.tree import TreeData
from treeviz.readers.files import parse_file, read_file
from treeviz.readers.handmade.walk import read_handmade
from treeviz.readers.options import LoadOptions
from treeviz.util.errors import OptionError, SourceError, quoted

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

    def _from_object(self, source: Any, leaf_allowed: bool) -> Model:
        if isinstance(source, TreeData):
            model: Model | None = Model(1, lambda _: source)
        else:
            model = source if isinstance(source, Model) else self._offer(source)
        if model is None:
            _check_could_be_hand_made(source, leaf_allowed)
            return Model(1, lambda _: read_handmade(source, bool(self.options.swap_sides)))
        if self.options.swap_sides:
            raise OptionError("swap_sides applies only to trees with 'left' and 'right' keys")
        return model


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
    if isinstance(source, list | tuple) or getattr(source, "ndim", 0) > 0:
        raise SourceError(
            "this looks like data rows, not a tree; a tree is a nested dict or a model"
        )
    if not isinstance(source, Mapping) and not (
        leaf_allowed and isinstance(source, str | int | float)
    ):
        raise SourceError(
            f"cannot read {quoted(source)}; give a nested dict, a file path or a fitted "
            "scikit-learn, XGBoost, LightGBM or CatBoost model"
        )
