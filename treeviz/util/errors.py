"""Every error that a user can cause, and the pieces that their messages share."""

from collections.abc import Sequence

from treeviz.util.text import one_line


class TreevizError(Exception):
    """Base of every error a user can cause. The message is one printable line."""

    def __init__(self, message: str) -> None:
        super().__init__(one_line(message))


class SourceError(TreevizError):
    """The tree, model or file cannot be read."""


class RowError(TreevizError):
    """A row or table cannot be routed through the tree."""


class OptionError(TreevizError):
    """An option is unknown, out of range or not honoured by the format."""


class OutputError(TreevizError):
    """The output cannot be made or written."""


class TreevizWarning(UserWarning):
    """The output was made, but something in it or around it needs attention."""


def quoted(value: object) -> str:
    """A value as a message shows it: short, even if it is huge or endlessly nested."""
    if hasattr(value, "item") and getattr(value, "ndim", None) == 0:
        value = value.item()
    if isinstance(value, str):
        return repr(value if len(value) <= 60 else value[:57] + "...")
    if isinstance(value, int) and value.bit_length() > 200:
        return "a huge integer"
    if value is None or isinstance(value, int | float):
        return repr(value)
    return f"a value of type {type(value).__name__}"


def listed(values: Sequence[object], most: int = 12) -> str:
    shown = ", ".join(map(quoted, values[:most]))
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def did_you_mean(word: str, choices: Sequence[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word, choices, n=1)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices)}"
