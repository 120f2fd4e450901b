"""JSON and Python literals.

Python's own parser stops at 200 levels of nesting and its JSON parser at the recursion limit, far
short of the depth limit. So what the JSON parser refuses is read here, with an explicit stack.
"""

import ast
import json
import math
import re
import warnings
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from treeviz.util.errors import SourceError, quoted
from treeviz.util.limits import MAX_NESTING

# Space, comments, and the fences of a pasted code block.
_SKIP = r"(?:[\s\ufeff\x1a]++|(?:\#|//|```)[^\r\n]*+|\\\r?\n)*+"
# A name that it is assigned to, or the words that a program printed before it.
_PREFIX = rf"{_SKIP}(?:[^\W\d][\w.]*+\s*+=|[^\W\d][\w ]{{0,60}}+[:：=](?=\s*+\{{))?"
# Compiled on first use, since plain JSON does not need it.
_TOKEN = (
    _SKIP
    + r"""(?:
      (?P<mark>[][{}():,;])
    | (?P<text>[uUrR]?(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"))
    | (?P<number>[-+]?(?:(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?|inf\b|Infinity\b))L?
    | (?P<ignored>dtype=(?:'[^']*'|[\w.]+)|<(?:class|type|function)\ (?:[^<>\n]|<\w+>)*+>)
    | (?:(?:np|numpy|collections)\.)?(?P<name>[^\W\d][\w.]*+)(?P<call>\s*\()?
    | (?P<end>\Z)
    | (?P<other>.)
    )"""
)
_CONSTANTS = {"true": True, "false": False, "none": None, "null": None}
_CONSTANTS |= {"true_": True, "false_": False}
_SCALAR = re.compile(r"(u?int|float)\d*|str_|bool_?|longlong")
_WRAPPERS = ("array", "matrix", "OrderedDict", "defaultdict", "dict")
_CLOSERS = {"{": "}", "[": "]", "(": ")"}
_IGNORED = object()
ONLY_THE_TREE = "no code is run, so keep only the tree in the file"


def parse_json(data: bytes) -> Any:
    """None if it is not plain JSON, or is too deep for Python's parser."""
    with suppress(ValueError, RecursionError):
        return json.loads(data, object_pairs_hook=_as_dict)
    return None


def starts_as_literal(text: str) -> bool:
    """Whether a fault in it is more likely a slip of the hand than another kind of file."""
    return bool(re.match(rf"""{_PREFIX}{_SKIP}(?:[\w.]*+\s*+[\[{{(]|[uUrR]?['"]|\Z)""", text))


def _as_dict(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise SourceError(f"the key {quoted(key)} appears twice in one dict; remove one")
    return mapping


@dataclass(slots=True)
class _Open:
    opener: str
    wrapper: str = ""
    items: list[Any] = field(default_factory=list)
    has_comma: bool = False

    def close(self) -> Any:
        items = [item for item in self.items if item is not _IGNORED]
        if self.opener == "{":
            return _from_pairs(list(zip(self.items[::2], self.items[1::2], strict=True)))
        if not self.wrapper:
            return (
                items[0] if self.opener == "(" and len(items) == 1 and not self.has_comma else items
            )
        value = items[-1]
        if self.wrapper in ("array", "matrix"):
            while isinstance(value, list) and len(value) == 1:
                value = value[0]
        elif self.wrapper in _WRAPPERS and isinstance(value, list):
            value = _from_pairs([(key, item) for key, item in value])
        elif self.wrapper == "float32":
            value = float(np.float32(min(max(value, -3e38), 3e38)))
        return value


def _from_pairs(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    if any(isinstance(key, list | dict) for key, _ in pairs):
        raise SourceError("a dict key must be a single value")
    return _as_dict(pairs)


def parse_literal(text: str) -> Any:
    prefix = re.match(_PREFIX, text)
    stack, after_value, previous = [_Open("")], False, None
    for token in re.compile(_TOKEN, re.VERBOSE | re.DOTALL).finditer(
        text, prefix.end() if prefix else 0
    ):
        kind, top = token.lastgroup or "", stack[-1]
        word, wants_colon = token[kind], top.opener == "{" and len(top.items) % 2 == 1
        try:
            if kind == "end":
                if len(stack) == 1 and top.items and top.items[0] is not _IGNORED:
                    return top.items[0]
                if len(stack) == 1:
                    raise SourceError("the file holds no tree")
                raise SourceError(f"the file ends before a closing {_CLOSERS[top.opener]!r}")
            if kind == "mark" and word == _CLOSERS.get(top.opener) and not wants_colon:
                value = stack.pop().close()
                stack[-1].items.append(value)
                after_value = True
            elif after_value and kind == previous == "text":
                top.items[-1] += _string(word)
            elif after_value:
                expected = ":" if wants_colon else "," if top.opener else ";"
                if word != expected:
                    wanted = repr(expected) if top.opener else "the end of the file"
                    fix = "" if top.opener else f"; {ONLY_THE_TREE}"
                    raise SourceError(f"expected {wanted}, not {quoted(word)}{fix}")
                top.has_comma, after_value = True, not top.opener
            elif kind == "call" or word in _CLOSERS:
                stack.append(_Open("(", _wrapper(token["name"])) if kind == "call" else _Open(word))
                if len(stack) > MAX_NESTING:
                    raise SourceError(f"past the limit of {MAX_NESTING:,} levels of nesting")
            else:
                top.items.append(_atom(kind, word))
                after_value = True
        except (SourceError, ValueError, SyntaxError, TypeError, IndexError) as error:
            at = token.start(kind)
            line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
            reason = error if isinstance(error, SourceError) else f"cannot read {quoted(word)}"
            raise SourceError(f"line {line}, column {column}: {reason}") from None
        previous = kind
    raise AssertionError("the token pattern matches the end of the text")


def _wrapper(name: str) -> str:
    if name not in _WRAPPERS and not _SCALAR.fullmatch(name):
        raise SourceError(f"{name[:60]}(...) is code, and treeviz runs none; write plain values")
    return name


def _atom(kind: str, word: str) -> Any:
    if kind == "text":
        return _string(word)
    if kind == "number":
        return int(word) if word.lstrip("+-").isdecimal() else float(word)
    if kind == "ignored":
        return _IGNORED
    if word.lower() in _CONSTANTS or word.lower() == "nan":
        return _CONSTANTS.get(word.lower(), math.nan)
    hint = "; put text in quotes" if kind == "name" else "; close each string with a straight quote"
    raise SourceError(f"expected a value, not {quoted(word)}{'' if kind == 'mark' else hint}")


def _string(word: str) -> Any:
    if "\\" not in word:
        return word.lstrip("uUrR")[1:-1]
    with suppress(ValueError):
        return json.loads(word)  # which alone joins surrogate pairs and knows "\/"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.literal_eval(word)
