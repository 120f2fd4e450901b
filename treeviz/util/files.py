"""Bytes to text, and files replaced whole or not at all."""

import codecs
import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from treeviz.util.errors import OptionError, OutputError

Content = str | bytes | Iterable[str]

# Small files give a detector little to go on, so it chooses only among what editors and
# spreadsheets save.
_USUAL = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5", "cp932", "cp949", "cp1250", "cp1251", "cp1252", "mac-roman"),
)


def encoding_of(sample: bytes, override: str | None = None) -> str:
    if override is None:
        import chardet

        found = chardet.detect(
            sample, max_bytes=len(sample) + 1, compat_names=False, include_encodings=_USUAL
        )
        # A sample of plain ASCII says nothing against UTF-8 further on.
        return "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])
    try:
        "".encode(override)
    except LookupError:
        raise OptionError(f"unknown encoding {override!r}; try utf-8, gbk or cp1252") from None
    return "utf-8-sig" if codecs.lookup(override).name == "utf-8" else override


def refuse_overwrite(outputs: Iterable[Path], inputs: Sequence[Any]) -> None:
    for output in outputs:
        for given in inputs:
            if (
                isinstance(given, str | os.PathLike)
                and os.path.isfile(given)
                and output.is_file()
                and output.samefile(given)
            ):
                raise OutputError(f"{output} is also the input; write to another file")


def write_files(outputs: Iterable[tuple[Path, Content]]) -> None:
    """Write every file aside first, so that one failure leaves all of them as they were."""
    with ExitStack() as stack:
        for path, content in outputs:
            draft = stack.enter_context(_replacing(path))
            pieces: Iterable[str | bytes] = (
                [content] if isinstance(content, str | bytes) else content
            )
            with draft.open("wb") as file:
                for piece in pieces:
                    file.write(piece.encode() if isinstance(piece, str) else piece)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    try:
        if path.exists() and not path.is_file():
            yield path  # a device or pipe is written to, never replaced
            return
        target = Path(os.path.realpath(path))
        if target.exists() and not os.access(target, os.W_OK):
            raise OutputError(f"cannot write {path}: it is read-only")
        draft = target.with_name(f".treeviz-{os.urandom(6).hex()}.tmp")
        try:
            draft.touch(exist_ok=False)
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = "its folder does not exist" if error.errno == 2 else error.strerror
        raise OutputError(f"cannot write {path}: {reason}") from None
