"""Files that are replaced whole or not at all."""

import io
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeAlias

from treeviz.util.errors import OptionError, OutputError, quoted

Content: TypeAlias = str | bytes | Iterable[str]

_OPEN_STREAM = re.compile(r"/dev/(std(out|err)|fd/\d+)|/proc/[^/]+/fd/\d+")


def without_sheet(path: Path) -> tuple[Path, str | None]:
    """`book.xlsx#test` is the sheet `test`, unless a file really has that name."""
    name, _, sheet = str(path).rpartition("#")
    names_a_sheet = not os.path.exists(path) and os.path.isfile(name)
    return (Path(name), sheet) if names_a_sheet else (path, None)


def refuse_overwrite(outputs: Sequence[Path], inputs: Sequence[Any]) -> None:
    """`-` stands for the standard streams, which may have been redirected to a file."""
    paths = (Path(given) for given in inputs if isinstance(given, str | os.PathLike))
    read = [_status(without_sheet(path)[0], sys.stdin) for path in paths]
    for output in outputs:
        written = _status(output, sys.stdout)
        if written and any(status and os.path.samestat(status, written) for status in read):
            name = "standard output" if output == Path("-") else output
            raise OutputError(f"{name} is also the input; write to another file")


def _status(path: str | os.PathLike[str], stream: Any) -> os.stat_result | None:
    """Of a regular file; None for anything else."""
    with suppress(OSError, ValueError, AttributeError):
        status = os.fstat(stream.fileno()) if str(path) == "-" else os.stat(path)
        return status if stat.S_ISREG(status.st_mode) else None
    return None


def write_content(file: BinaryIO, content: Content) -> None:
    pieces: Iterable[str | bytes] = [content] if isinstance(content, str | bytes) else content
    for piece in pieces:
        file.write(piece.encode() if isinstance(piece, str) else piece)


class _Draft(NamedTuple):
    path: Path  # as the user gave it
    target: Path
    new: Path
    old: Path


def write_files(outputs: Iterable[tuple[Path, Content]]) -> None:
    """Write every file aside first, so that one failure leaves all of them as they were."""
    drafts: list[_Draft] = []
    try:
        for path, content in outputs:
            with _naming(path):
                if _is_stream(path):
                    destination = path.open("ab")
                else:
                    drafts.append(_draft_for(path))
                    destination = drafts[-1].new.open("xb")
                    if drafts[-1].target.exists():
                        shutil.copymode(drafts[-1].target, drafts[-1].new)
                with destination:
                    write_content(destination, content)
        _put_in_place(drafts)
    finally:
        for draft in drafts:
            draft.new.unlink(missing_ok=True)
            draft.old.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """A device or a pipe is written to and never replaced, nor is the file behind a stream."""
    is_open = bool(_OPEN_STREAM.fullmatch(os.path.abspath(path)))
    return is_open or (path.exists() and not path.is_file())


def _draft_for(path: Path) -> _Draft:
    target, stem = Path(os.path.realpath(path)), f".treeviz-{os.urandom(6).hex()}"
    if target.exists() and not os.access(target, os.W_OK):
        raise OutputError(f"cannot write {path}: it is read-only")
    return _Draft(path, target, target.with_name(f"{stem}.tmp"), target.with_name(f"{stem}.old"))


def _put_in_place(drafts: list[_Draft]) -> None:
    """Windows will not replace a file that is open elsewhere, so the earlier ones may be undone."""
    done: list[_Draft] = []
    try:
        for draft in drafts:
            with _naming(draft.path):
                if draft is not drafts[-1] and draft.target.exists():
                    shutil.copy2(draft.target, draft.old)
                draft.new.replace(draft.target)
            done.append(draft)
    except BaseException:
        for draft in reversed(done):
            if draft.old.exists():
                draft.old.replace(draft.target)
            else:
                draft.target.unlink()
        raise


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = "its folder does not exist" if error.errno == 2 else error.strerror
        raise OutputError(f"cannot write {path}: {reason}") from None


def deliver_to(destination: Any, content: Content) -> None:
    """To a path, or to a file that the caller has opened, for text or for bytes."""
    if isinstance(destination, str | os.PathLike):
        write_files([(Path(destination), content)])
    elif not hasattr(destination, "write"):
        raise OptionError(f"give a path or an open file to write to, not {quoted(destination)}")
    elif not isinstance(destination, io.TextIOBase):
        write_content(destination, content)
    elif isinstance(content, bytes):
        raise OptionError("this format is not text; open the file with mode 'wb'")
    else:
        destination.writelines([content] if isinstance(content, str) else content)
