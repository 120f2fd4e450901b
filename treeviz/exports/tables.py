"""Columns as aligned text, Markdown, HTML and CSV."""

import html
import re
from collections.abc import Iterator, Sequence

from treeviz.scene.rulers import CellRuler, wrap_line
from treeviz.tables.writing import csv_text
from treeviz.util.cells import is_missing
from treeviz.wording.segments import TableColumn

_MARKDOWN = re.compile(r"[\\`*\[\]|~$&]|<(?! )|(?<![^\W_])_|_(?![^\W_])")
_GAP = "  "


def _shown(columns: Sequence[TableColumn]) -> list[TableColumn]:
    return [column for column in columns if column.heading]


def _aligned(column: TableColumn) -> list[str]:
    texts = [column.heading, *column.texts]
    widths = CellRuler().widths(texts).astype(int)
    pads = [" " * spare for spare in (widths.max() - widths).tolist()]
    return [pad + text if column.is_number else text + pad for pad, text in zip(pads, texts)]


def text_table(columns: Sequence[TableColumn], longest: str, width: int) -> Iterator[str]:
    """The column named `longest` goes last, or under each row if the lines would be too wide."""
    [long] = (column for column in columns if column.name == longest)
    cells = [_aligned(column) for column in _shown(columns) if column is not long]
    heading, *rows = map(_GAP.join, zip(*cells))
    lines = [row + _GAP + text for row, text in zip(rows, long.texts)]
    if CellRuler().widths(lines).max() <= width:
        yield from (f"{line}\n" for line in (heading + _GAP + long.heading, *lines))
        return
    indent = " " * len(cells[0][0]) + _GAP
    yield heading.rstrip() + "\n"
    for row, text in zip(rows, long.texts):
        yield row.rstrip() + "\n"
        yield from (f"{indent}{line}\n" for line in wrap_line(text, max(width - len(indent), 20)))


def markdown_table(columns: Sequence[TableColumn], notes: Sequence[str]) -> Iterator[str]:
    def escaped(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", text)

    shown = _shown(columns)
    yield f"| {' | '.join(escaped(column.heading) for column in shown)} |\n"
    yield f"|{'|'.join('--:' if column.is_number else '---' for column in shown)}|\n"
    for row in zip(*(column.texts for column in shown)):
        yield f"| {' | '.join(map(escaped, row))} |\n"
    yield from (f"\n{escaped(note)}\n" for note in notes)


def html_table(columns: Sequence[TableColumn], notes: Sequence[str], most: int) -> str:
    shown = _shown(columns)

    def line(tag: str, texts: Sequence[str]) -> str:
        sides = ("right" if column.is_number else "left" for column in shown)
        cells = (
            f'<{tag} style="text-align:{side}">{html.escape(text)}</{tag}>'
            for side, text in zip(sides, texts)
        )
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join(line("td", row) for row in zip(*(column.texts[:most] for column in shown)))
    head = line("th", [column.heading for column in shown])
    below = "".join(f"<p>{html.escape(note)}</p>" for note in notes)
    # The classes stop a notebook from reading text between dollar signs as mathematics.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<table><thead>{head}</thead><tbody>{body}</tbody></table>{below}</div>"
    )


def csv_table(columns: Sequence[TableColumn], verbatim: bool) -> str:
    cells = (
        [column.name, *("" if is_missing(value) else str(value) for value in column.values)]
        for column in columns
    )
    return csv_text(list(map(list, zip(*cells))), verbatim)
