"""A file's bytes, parsed by what they hold. Each parser is imported only when it is needed."""

import os
import re
import stat
from pathlib import Path
from typing import Any

from treeviz.model.sources import FileContent
from treeviz.readers.options import LoadOptions
from treeviz.util.errors import SourceError
from treeviz.util.limits import MAX_FILE_BYTES, MAX_SLOW_PARSE_BYTES, check_bytes

# Protocols 2 and up; a dict or an object in protocols 0 and 1; joblib's compressors.
_PICKLE = re.compile(
    rb"\x80[\x02-\x05]|\(dp?\d*\r?\n?[^ ]|\}[q(]|c[\w.]+\r?\n\w+\r?\n[p(q]"
    rb"|\x78[\x01\x5e\x9c\xda][^ -~]|\x78[\x9c\xda]|\x1f\x8b|BZh|\xfd7zXZ|\x5d\0\0|\x04\x22\x4d\x18"
)
_READS = "it reads JSON, Python literals, pickles, model files, and the print-outs of "
_READS += "scikit-learn, rpart, Weka, Spark and XGBoost"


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


def parse_file(file: FileContent, options: LoadOptions) -> Any:
    """Plain values, a pickled object, or the Model of a print-out."""
    check_bytes(len(file.data), MAX_FILE_BYTES, "a tree file")
    if file.name.lower().endswith((".rds", ".rda", ".rdata")):  # they are packed as pickles are
        _refuse_known(b"RDX3\n")
    if _PICKLE.match(file.data):
        from treeviz.readers.syntax.pickles import read_pickle

        return read_pickle(file.data, bool(options.trust_pickle), options.encoding)
    from treeviz.readers.syntax.literal import parse_json

    parsed = None if options.encoding else parse_json(file.data)
    try:
        parsed = _parse_text(file.data, options.encoding) if parsed is None else parsed
    except SourceError:
        if file.name.lower().endswith((".csv", ".tsv", ".xlsx")):
            raise SourceError("this looks like a table of data; the tree comes first") from None
        raise
    # A notebook shows a print-out that was not printed as one long string.
    return (isinstance(parsed, str) and "\n" in parsed and _printed(parsed)) or parsed


def _parse_text(data: bytes, encoding: str | None) -> Any:
    from treeviz.readers.syntax.literal import ONLY_THE_TREE, parse_literal, starts_as_literal

    text = _decoded(data, encoding)
    try:
        return parse_literal(text)
    except SourceError as error:
        if (printed := _printed(text)) is not None:
            return printed
        if starts_as_literal(text):
            raise
        _refuse_known(data)
        _refuse_known(text.encode(errors="replace"))
        is_program = re.search(r"(?m)^(?:def|import|from) \w", text)
        fix = ONLY_THE_TREE if is_program else _READS
        raise SourceError(f"treeviz finds no tree here; {fix}") from error


def _decoded(data: bytes, encoding: str | None) -> str:
    from treeviz.util.encodings import encoding_of, is_binary

    check_bytes(len(data), MAX_SLOW_PARSE_BYTES, "a tree that is not plain JSON")
    codec = encoding_of(data, encoding)
    if is_binary(data, codec):
        _refuse_known(data)
        raise SourceError(
            "this is a binary file of a kind that treeviz does not read; save the model as JSON"
        )
    try:
        return data.decode(codec)
    except UnicodeError:
        _refuse_known(data)
        raise SourceError(f"this is not {codec} text; name its encoding") from None


def _printed(text: str) -> Any:
    from treeviz.readers.printed.finding import read_printed

    return read_printed(text)


def _refuse_known(data: bytes) -> None:
    from treeviz.readers.unread import refuse_known

    refuse_known(data)
