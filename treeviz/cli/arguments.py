"""Command-line options made from the option dataclasses, and the values that they are typed as."""

import csv
import errno
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from treeviz.api.reading import read_model, read_tree
from treeviz.model.sources import FileContent
from treeviz.model.tree import TreeData
from treeviz.readers.options import LoadOptions
from treeviz.tables.options import DECIMAL_FLAG, given_mark
from treeviz.util.cells import DecimalMark
from treeviz.util.errors import OptionError
from treeviz.util.files import refuse_overwrite, write_files
from treeviz.util.limits import MAX_FILE_BYTES
from treeviz.util.options import specs
from treeviz.wording.voice import ASCII_VOICE, UNICODE_VOICE, Voice, takes_signs

if TYPE_CHECKING:
    from treeviz.model.ensemble import EnsembleData

Decorator = Callable[[Any], Any]
_SWITCHED_OFF_TOO = ("legend", "color", "pinned", "compact")
_NOT_TEXT = (".xlsx", ".xls", ".ods", ".parquet", ".docx", ".pptx", ".pdf", ".png", ".svg")


def items(text: str) -> list[str]:
    """Comma-separated, with CSV's quoting."""
    separator = "，" if "，" in text and "," not in text else ","
    return [
        item.strip()
        for item in next(
            csv.reader([text.replace("\n", " ")], delimiter=separator, skipinitialspace=True), []
        )
    ]


def _list_or_pairs(text: str) -> list[str] | dict[str, str]:
    parts = items(text)
    if parts and all(part.find("=") > 0 and part[part.find("=") - 1] not in "<>" for part in parts):
        return {
            key.strip(): value.strip() for key, _, value in (part.partition("=") for part in parts)
        }
    return parts


def _feature_names(text: str) -> list[str] | dict[str, str]:
    """One-hot columns may be called `sex=f` and `sex=m`, and those are no pairs."""
    found = _list_or_pairs(text)
    return found if len(found) == len(items(text)) else items(text)


def _formats(text: str) -> dict[str, str]:
    """A format may hold commas, so only one that comes before another name parts two."""
    pairs = [part.partition("=") for part in re.split(r",(?=[^,={}]+=)(?![^{]*\})", text)]
    if not all(name.strip() and format for name, _, format in pairs):
        raise OptionError("write --formats as name=format, such as 'income=${:,.0f}'")
    return {name.strip(): format for name, _, format in pairs}


class TypedRow(NamedTuple):
    cells: list[str]
    names: tuple[str, ...] | None


def parse_row(text: str) -> int | TypedRow:
    """A position, a JSON object or list, `name=value` pairs, or values in order."""
    if text.strip().isdecimal():
        return int(text)
    values: Any = _list_or_pairs(text)
    if text.lstrip()[:1] in ("{", "["):
        try:
            values = json.loads(text)
        except (ValueError, RecursionError):
            raise OptionError(
                "--row is not valid JSON; or write it as name=value,name=value"
            ) from None
    cells = [
        "" if cell is None else str(cell)
        for cell in (values.values() if isinstance(values, dict) else values)
    ]
    names = tuple(values) if isinstance(values, dict) else None
    return TypedRow(cells, names)


_PARSERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "formats": (_formats, "A=FORMAT,..."),
    "feature_names": (_feature_names, "A,B,..."),
    "class_names": (_list_or_pairs, "A,B,..."),
    "class_colors": (_list_or_pairs, "A,B,..."),
    "features": (items, "A,B"),
    "details": (items, "A,B,..."),
    "event": (str, "CLASS"),
    "compare": (str, "SOURCE"),
    "row": (parse_row, "ROW"),
    "data": (Path, "TABLE"),
    "target": (str, "COLUMN"),
    "size": (str, "PAGE"),
}


def _stacked(decorators: Iterable[Decorator]) -> Decorator:
    ordered = list(decorators)[::-1]

    def decorate(function: Any) -> Any:
        for decorator in ordered:
            function = decorator(function)
        return function

    return decorate


def options_from(declared: type, *only: str) -> Decorator:
    decorators = []
    for name, spec in specs(declared).items():
        if spec.python_only or (only and name not in only):
            continue
        flag = name.replace("_", "-")
        details: dict[str, Any] = {
            "type": click.Choice(spec.choices, case_sensitive=False) if spec.choices else spec.kind
        }
        if spec.kind is bool:
            details = {"is_flag": True}
            flag += f"/--no-{flag}" * (name in _SWITCHED_OFF_TOO)
        elif name in _PARSERS:
            details = dict(zip(("type", "metavar"), _PARSERS[name]))
        decorators.append(click.option(f"--{flag}", default=None, help=spec.help, **details))
    return _stacked(decorators)


def source_arguments() -> Decorator:
    return _stacked([click.argument("source"), options_from(LoadOptions)])


def table_arguments() -> Decorator:
    return _stacked(
        [
            click.option(
                "--columns",
                type=items,
                metavar="A,B,...",
                help="Column names, for a table with no header.",
            ),
            click.option(
                "--decimal",
                type=click.Choice([".", ","]),
                help="The table's decimal mark. Default: detected.",
            ),
        ]
    )


def output_argument(help: str, multiple: bool = False) -> Decorator:
    kind = click.Path(dir_okay=False, readable=False, path_type=Path)
    return click.option("-o", "--output", type=kind, multiple=multiple, help=help)


def verbatim_argument() -> Decorator:
    help = "Write cells as they are, for programs. A spreadsheet may then run some as formulas."
    return click.option("--verbatim", is_flag=True, help=help)


def with_decimal(row: Any, decimal: str | None) -> Any:
    """A row that was typed, read with the decimal mark that was given."""
    if not isinstance(row, TypedRow):
        return row
    from treeviz.tables.table import Table  # slow to import, and most drawings have no row

    mark = given_mark(decimal) or DecimalMark.LIKELY_POINT
    typed = Table.of_text(1, len(row.cells), lambda at: [row.cells[at]], row.names, mark)
    return replace(typed, ordered=row.names is None, decimal_advice=DECIMAL_FLAG)


def is_file(output: Path | None) -> bool:
    return output not in (None, Path("-"))


def named_source(source: str, table: Path | None = None) -> str | FileContent:
    if source != "-":
        return source
    if table == Path("-"):
        raise OptionError("the tree and the table cannot both come from standard input")
    return FileContent("standard input", sys.stdin.buffer.read(MAX_FILE_BYTES + 1))


def open_tree(source: str, reading: LoadOptions, table: Path | None = None) -> TreeData:
    return read_tree(named_source(source, table), reading.beside(table))


def open_subject(
    source: str, reading: LoadOptions, table: Path | None = None
) -> "TreeData | EnsembleData":
    """The whole model, unless the source is one tree or an index picks one."""
    model = read_model(named_source(source, table), reading.beside(table))
    if reading.index is not None or not model.is_ensemble:
        return model.tree(reading.index or 0)
    from treeviz.model.ensemble import as_ensemble  # slow to import, and one tree does without

    return as_ensemble(model)


def deliver(pieces: Iterable[str], output: Path | None, inputs: list[Any], utf8: bool) -> None:
    refuse_overwrite([output or Path("-")], inputs)
    if output and output.suffix.lower() in _NOT_TEXT:
        raise OptionError(
            f"this command writes text, not {output.suffix} files; "
            "use a suffix such as .csv, which spreadsheets open"
        )
    if output and is_file(output):
        write_files([(output, pieces)])
    else:
        emit(pieces, utf8)


def emit(pieces: Iterable[str], utf8: bool = False) -> None:
    """Files piped out are UTF-8; text for people is in the stream's own encoding."""
    encoding = "utf-8" if utf8 and not sys.stdout.isatty() else sys.stdout.encoding
    emit_bytes(piece.encode(encoding, "backslashreplace") for piece in pieces)


def emit_bytes(pieces: Iterable[bytes]) -> None:
    for piece in pieces:
        with _closed_pipe_by_any_name():
            sys.stdout.buffer.write(piece)
    with _closed_pipe_by_any_name():
        sys.stdout.buffer.flush()


@contextmanager
def _closed_pipe_by_any_name() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.EINVAL:  # as Windows reports it
            raise BrokenPipeError(errno.EPIPE, "the pipe is closed") from error
        raise


def terminal_voice() -> Voice:
    return UNICODE_VOICE if takes_signs(sys.stdout.encoding) else ASCII_VOICE
