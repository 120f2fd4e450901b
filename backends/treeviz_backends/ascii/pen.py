"""Which characters and colours a text drawing may use."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from treeviz.plugins import BoxStyle, Job, OptionError, channels

_LINES = "─│┌┐└┘├┤┬┴┼╭╮╰╯╌╎━┃┏┓┗┛┯┷→▶≤≥≈…"
_ASCII = str.maketrans("─│┌┐└┘├┤┬┴┼╭╮╰╯╌╎━┃┏┓┗┛┯┷▶", "-|+++++++++..''.:=#####++*")
_BLOCKS = "▁▂▃▄▅▆▇█▌▐●"
_ASCII_BLOCKS = str.maketrans(_BLOCKS, "..:::#####o")
_CUBE = (0, 95, 135, 175, 215, 255)


class Run(NamedTuple):
    column: int
    width: int
    painted: str


def line_of(runs: Iterable[Run]) -> str:
    pieces, column = [], 0
    for start, width, text in sorted(runs):
        pieces += [" " * (start - column), text]
        column = start + width
    return "".join(pieces).rstrip(" ") + "\n"


class Pen:
    def __init__(self, job: Job) -> None:
        options, stream = job.options, job.stream
        takes_lines = _LINES.encode(stream.encoding, "ignore").decode(stream.encoding) == _LINES
        if options.charset == "unicode" and not takes_lines:
            raise OptionError(
                f"this stream is {stream.encoding}; use charset ascii, or set PYTHONUTF8=1"
            )
        self.ascii_only = options.charset == "ascii" or not takes_lines
        takes_blocks = _BLOCKS.encode(stream.encoding, "ignore").decode(stream.encoding) == _BLOCKS
        self._plain_blocks = self.ascii_only or not takes_blocks
        wanted = (
            stream.is_terminal
            and not os.environ.get("NO_COLOR")
            and os.environ.get("TERM") != "dumb"
        )
        self.colored = wanted if options.color is None else options.color
        self._greys = options.theme in ("print", "classic")

    def lines(self, drawing: str) -> str:
        return drawing.replace("→", "->").translate(_ASCII) if self.ascii_only else drawing

    def blocks(self, drawing: str) -> str:
        return drawing.translate(_ASCII_BLOCKS) if self._plain_blocks else drawing

    def paint(self, text: str, color: str | None, bold: bool = False) -> str:
        """Only colours from the 256-colour cube, which every terminal over SSH has."""
        if not self.colored or not text or not (color or bold):
            return text
        codes = ["1"] * bold
        if color and not self._greys:
            red, green, blue = (
                min(range(6), key=lambda i: abs(_CUBE[i] - c)) for c in channels(color)
            )
            codes.append(f"38;5;{16 + 36 * red + 6 * green + blue}")
        return f"\x1b[{';'.join(codes)}m{text}\x1b[0m" if codes else text


def node_color(style: BoxStyle, is_leaf: bool) -> str | None:
    """Splits keep the terminal's own colour, which suits its background."""
    return style.stroke if is_leaf or style.on_path else None
