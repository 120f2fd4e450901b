"""Pickles. By default only plain data opens, and no class or function in the file is called.

The opcodes come from `pickletools`, which only decodes them. `pickle.Unpickler` is not used even
with `find_class` closed, because a few bytes can still make it take gigabytes or crash.
"""

import io
import pickle
import pickletools
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from treeviz.util.encodings import encoding_of
from treeviz.util.errors import SourceError
from treeviz.util.limits import MAX_SLOW_PARSE_BYTES, check_bytes

_PLAIN = re.compile(
    r"collections\.(OrderedDict|defaultdict)|(builtins|__builtin__)\.(dict|list|int|str|bytes)"
    r"|_codecs\.encode|numpy\.(dtype|ndarray|matrix)"
    r"|numpy\._?core\.(multiarray\.(scalar|_reconstruct)|numeric\._frombuffer)"
)
# An author's own classes. Their instances are read as dicts of attributes, and never made.
_OWN_CLASS = re.compile(
    r"__main__\..*|(?!sklearn|xgboost|lightgbm|catboost).*\.\w*(Node|Leaf|Tree|Question)\w*"
)
_MAKES_INSTANCE = re.compile(r"copy_?reg\._reconstructor|(builtins|__builtin__)\.object")
_INSTANCE = "a class of its own"
_VALUES = re.compile(r"(SHORT_)?(BIN)?(INT|LONG|FLOAT|UNICODE|BYTES)\d?|BYTEARRAY8")
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
_TUPLES = {"EMPTY_TUPLE": 0, "TUPLE1": 1, "TUPLE2": 2, "TUPLE3": 3}


class _Instance(dict[str, Any]):
    """The attributes of an object."""


class _NeedsTrust(Exception):
    """The pickle is more than plain data."""


@dataclass(eq=False)
class _Named:
    """A class or function that the pickle names, or a numpy object not yet filled in."""

    name: str
    value: Any = None


def read_pickle(data: bytes, trusted: bool, encoding: str | None) -> Any:
    try:
        if data[:1] not in b"\x80(}c":
            raise _NeedsTrust("is compressed")
        return _Machine(encoding, trusted).run(data)
    except _NeedsTrust as reason:
        if not trusted:
            raise SourceError(
                f"this pickle {reason}, and opening it could run any code; if you trust the file, "
                "add --trust-pickle (trust_pickle=True)"
            ) from None
    return _load_trusted(data)


def _load_trusted(data: bytes) -> Any:
    try:
        if data[:1] in b"\x80(}c" and b"joblib.numpy_pickle" not in data:
            return pickle.loads(data)
        import joblib

        return joblib.load(io.BytesIO(data))
    except ModuleNotFoundError as error:
        raise SourceError(_needs(error.name or "", data)) from None
    except Exception as error:  # a pickle may raise anything
        raise SourceError(f"the pickle did not load ({type(error).__name__}: {error})") from error


def _needs(module: str, data: bytes) -> str:
    """A private module, or one inside an installed package, means another version of that."""
    package = module.partition(".")[0]
    if not module.startswith("_") and package not in sys.modules:
        return f"this pickle needs {package}; install that first"
    version = re.search(rb"_sklearn_version.{1,8}?(\d+\.\d+[\w.]*)", data, re.DOTALL)
    library = "scikit-learn" if version else "its library" if module.startswith("_") else package
    which = f" ({version[1].decode()})" if version else ""
    return (
        f"this pickle was made by another version of {library}{which}; "
        "install that version, and there save the tree with treeviz convert"
    )


class _Machine:
    def __init__(self, encoding: str | None, trusted: bool) -> None:
        self.trusted = trusted
        self.stack: list[Any] = []
        self.marks: list[int] = []
        self.memo: dict[int, Any] = {}
        self.encoding = encoding and encoding_of(b"", encoding)
        self.raw: dict[str, bytes] = {}  # Python 2 strings, which may be text or numpy's bytes

    def run(self, data: bytes) -> Any:
        if data[:1] in b"(c" and b"\r\n" in data[:40]:
            data = data.replace(b"\r\n", b"\n")  # protocol 0, saved in text mode on Windows
        for position, (name, argument) in enumerate(self._opcodes(data)):
            if position == 1_000:  # late enough for a model to have asked for trust
                check_bytes(len(data), MAX_SLOW_PARSE_BYTES, "a plain pickle")
            self._step(name, argument)
        return _filled(self.stack.pop())

    def _opcodes(self, data: bytes) -> Iterator[tuple[str, Any]]:
        file = io.BytesIO(data)
        while (code := file.read(1)) != b".":
            if not code:
                raise SourceError("the pickle is cut short; save it again")
            opcode = pickletools.code2op[code.decode("latin-1")]  # type: ignore[attr-defined]
            if code == b"S":  # pickletools would insist on ASCII
                yield "STRING", file.readline().rstrip(b"\n")[1:-1].decode("unicode_escape")
            else:
                yield opcode.name, opcode.arg and opcode.arg.reader(file)

    def _pop(self, count: int | None = None) -> list[Any]:
        start = self.marks.pop() if count is None else len(self.stack) - count
        items = self.stack[start:]
        del self.stack[start:]
        return items

    def _step(self, name: str, argument: Any) -> None:
        stack = self.stack
        if name == "MEMOIZE" or name.endswith("PUT"):
            self.memo[len(self.memo) if argument is None else argument] = stack[-1]
        elif name.endswith("GET"):
            stack.append(self.memo[argument])
        elif name == "MARK":
            self.marks.append(len(stack))
        elif name in ("EMPTY_DICT", "DICT", "SETITEM", "SETITEMS"):
            items = self._pop({"EMPTY_DICT": 0, "SETITEM": 2}.get(name))
            if name.endswith("DICT"):
                stack.append({})
            stack[-1].update(zip(map(_filled, items[::2]), map(_filled, items[1::2]), strict=True))
        elif _VALUES.fullmatch(name):
            stack.append(argument)
        elif name.endswith("STRING"):
            stack.append(self._old_string(argument.encode("latin-1")))
        elif name in _CONSTANTS:
            stack.append(_CONSTANTS[name])
        elif name in ("EMPTY_LIST", "LIST", "TUPLE", *_TUPLES):
            # Tuples become lists: hashing a deeply nested tuple would overflow the C stack.
            stack.append(self._pop(0 if name == "EMPTY_LIST" else _TUPLES.get(name)))
        elif name in ("APPEND", "APPENDS"):
            items = self._pop(1 if name == "APPEND" else None)
            stack[-1].extend(map(_filled, items))
        elif name in ("GLOBAL", "STACK_GLOBAL"):
            stack.append(self._named(".".join(argument.split() if argument else self._pop(2))))
        elif name == "REDUCE":
            function, arguments = self._pop(2)
            stack.append(self._make(function.name, arguments))
        elif name == "NEWOBJ":
            kind, arguments = self._pop(2)
            stack.append(self._make("_reconstructor", [kind, _Named("object"), *arguments]))
        elif name == "BUILD":
            self._fill(stack[-2], stack.pop())
        elif name not in ("PROTO", "FRAME"):
            raise _NeedsTrust(f"holds more than plain data ({name})")

    def _named(self, path: str) -> _Named:
        if _PLAIN.fullmatch(path) or _MAKES_INSTANCE.fullmatch(path):
            return _Named(path.rpartition(".")[2])
        # A trusted pickle gets its real classes, but no other program has the author's __main__.
        if _OWN_CLASS.fullmatch(path) and (not self.trusted or _is_lost(path)):
            return _Named(_INSTANCE)
        raise _NeedsTrust(f"needs {path[:100]}")

    def _old_string(self, data: bytes) -> str:
        text = data.decode(self.encoding or "utf-8", "backslashreplace")
        self.raw[text] = data
        return text

    def _array(self, data: Any, dtype: _Named) -> Any:
        values = data
        if not isinstance(data, list):
            data = self.raw[data] if isinstance(data, str) else data
            if "U" in dtype.value and len(data) <= 4 * int(dtype.value[2:]):
                return data.decode("utf-32-be" if ">" in dtype.value else "utf-32-le").rstrip("\0")
            values = np.frombuffer(data, dtype.value.replace("U", "V")).tolist()
        return values[0] if len(values) == 1 else values

    def _make(self, name: str, arguments: list[Any]) -> Any:
        if name == "OrderedDict" and arguments:
            return {_filled(key): _filled(value) for key, value in arguments[0]}
        if name in ("OrderedDict", "defaultdict"):
            return {}
        if name == "_reconstructor" and arguments[0].name == _INSTANCE and not any(arguments[2:]):
            return _Instance()
        if name == "encode":
            return str.encode(arguments[0], "latin-1")
        if name == "dtype" and re.fullmatch(r"[biufUO](0|[1-9]\d{0,5})", arguments[0]):
            return _Named(name, arguments[0])
        if name == "scalar":
            return self._array(arguments[1], arguments[0])
        if name == "_frombuffer":
            return self._array(arguments[0], arguments[1])
        if name == "_reconstruct":
            return _Named("array")
        if name == "bytes" and not arguments:
            return b""
        raise _NeedsTrust(f"calls {name}")

    def _fill(self, target: Any, state: Any) -> None:
        if isinstance(target, _Named) and target.name == "dtype" and state[1] in ("<", ">", "|"):
            target.value = state[1] + target.value.lstrip("<>|")
        elif isinstance(target, _Named) and target.name == "array":
            target.value = self._array(state[4], state[2])
        elif isinstance(target, _Instance):
            for part in state if isinstance(state, list) else [state]:  # its dict, and its slots
                target.update(part or ())
        elif state:
            raise _NeedsTrust("sets attributes")


def _is_lost(path: str) -> bool:
    module, _, name = path.partition(".")
    return module == "__main__" and not hasattr(sys.modules.get(module), name)


def _filled(value: Any) -> Any:
    return value.value if isinstance(value, _Named) else value
