"""Handing a source to its reader, and opening files by their content."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from treeviz.model.sources import Committee, FileContent, Model, Wrapper
from treeviz.model.tree import TreeData
from treeviz.readers.handmade.walk import read_handmade
from treeviz.readers.options import LoadOptions
from treeviz.util.errors import OptionError, SourceError, quoted
from treeviz.util.limits import MAX_FILE_BYTES, check_bytes

# Protocols 2 and up; a dict or an object in protocols 0 and 1; joblib's compressors.
_PICKLE = re.compile(
    rb"\x80[\x02-\x05]|\(dp?\d*\r?\n?[^ ]|\}[q(]|c[\w.]+\r?\n\w+\r?\n[p(q]"
    rb"|\x78[\x01\x5e\x9c\xda][^ -~]|\x78[\x9c\xda]|\x1f\x8b|BZh|\xfd7zXZ|\x5d\0\0|\x04\x22\x4d\x18"
)
_DAMAGE = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)


Read: TypeAlias = Callable[[Any], Model | Wrapper | Committee]


class Opener(NamedTuple):
    reader_for: Callable[[Any], Read | None]
    options: LoadOptions

    def open(self, source: Any) -> Model:
        if isinstance(source, str | os.PathLike):
            source = read_file(Path(source))
        if not isinstance(source, FileContent):
            return self._from_object(source, leaf_allowed=False)
        with _naming(source.name):
            model = self._offer(source) or self._from_object(
                _parse(source, self.options), leaf_allowed=True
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


def read_file(path: Path) -> FileContent:
    try:
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            check_bytes(status.st_size, MAX_FILE_BYTES, "a tree file")
            endless = not stat.S_ISREG(status.st_mode)
            return FileContent(str(path), file.read(MAX_FILE_BYTES + 1 if endless else -1))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        hint = "; a string is a path, so pass the dict itself" if "{" in str(path) else ""
        raise SourceError(f"cannot open {str(path)[:200]}: {reason}{hint}") from None


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except SourceError as error:
        raise SourceError(f"{name}: {error}") from None
    except _DAMAGE as error:
        reason = f"{type(error).__name__}: {str(error)[:100]}"
        raise SourceError(f"{name} is damaged or cut short ({reason}); save it again") from error


def _parse(file: FileContent, options: LoadOptions) -> Any:
    # Each parser is imported only when it is needed, to keep start-up short.
    check_bytes(len(file.data), MAX_FILE_BYTES, "a tree file")
    if _PICKLE.match(file.data):
        from treeviz.readers.syntax.pickles import read_pickle

        return read_pickle(file.data, bool(options.trust_pickle), options.encoding)
    from treeviz.readers.syntax.literal import read_text

    try:
        return read_text(file.data, options.encoding)
    except SourceError:
        if file.name.lower().endswith((".csv", ".tsv", ".xlsx")):
            raise SourceError("this looks like a table of data; the tree comes first") from None
        raise


def _check_could_be_hand_made(source: Any, leaf_allowed: bool) -> None:
    if isinstance(source, list | tuple) or getattr(source, "ndim", 0) > 0:
        if (
            isinstance(source, list)
            and source
            and isinstance(source[0], dict)
            and "nodeid" in source[0]
        ):
            raise SourceError("this is an XGBoost dump; save the model with save_model('m.json')")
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
