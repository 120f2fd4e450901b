"""Plain values and arrays, packed into one compressed text that `unpack.js` reads back."""

import base64
import json
import math
from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
from zlib_ng import zlib_ng

from treeviz.plugins import Array


def packed(value: Any) -> str:
    """The length of a JSON text in four bytes, that text, and then the bytes that it refers to."""
    # Arrays under one key are alike, so they pack better side by side.
    by_key: dict[str, list[tuple[dict[str, Any], bytes]]] = {}

    def plain(own: Any, key: str) -> Any:
        if isinstance(own, bytes | np.ndarray):
            kind, data = ("bytes", own) if isinstance(own, bytes) else _byte_planes(own)
            reference = {"$": kind, "length": len(data)}
            by_key.setdefault(key, []).append((reference, data))
            return reference
        if isinstance(own, float) and not math.isfinite(own):
            return {"$": "number", "text": json.dumps(own)}
        if hasattr(own, "_asdict"):
            own = {_camel_case(name): each for name, each in own._asdict().items()}
        if isinstance(own, Mapping):
            return {name: plain(each, name) for name, each in own.items()}
        if isinstance(own, list | tuple):
            return own if set(map(type, own)) <= {str} else [plain(each, key) for each in own]
        return own.item() if isinstance(own, np.generic) else own

    document, arrays = plain(value, ""), bytearray()
    for reference, data in chain.from_iterable(by_key.values()):
        reference["start"] = len(arrays)
        arrays += data
    text = json.dumps(document, separators=(",", ":")).encode()
    whole = len(text).to_bytes(4, "little") + text + arrays
    return base64.b64encode(zlib_ng.compress(whole, 7)).decode()


def _byte_planes(array: Array) -> tuple[str, bytes]:
    """With each number's first bytes together, and then its second, they pack twice as well."""
    kind = "<f8" if array.dtype.kind == "f" else "<i4"
    return kind, np.ascontiguousarray(array, kind).reshape(-1, 1).view(np.uint8).T.tobytes()


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.capitalize, rest))
