"""Universal Binary JSON, as XGBoost writes it. Typed arrays stay numpy views of the file."""

import struct
from typing import Any

import numpy as np

from treeviz.util.errors import SourceError

_NUMBERS = {ord(mark): struct.Struct(f">{code}") for mark, code in zip("iUIlLdD", "bBhiqfd")}
_CONSTANTS = {ord("Z"): None, ord("T"): True, ord("F"): False}
_MAX_NESTING = 50  # a model needs 8


def parse_ubjson(data: bytes) -> Any:
    try:
        return _Cursor(data).value(0)
    except (struct.error, IndexError, ValueError):
        raise SourceError("the model file is damaged or cut short; save it again") from None


class _Cursor:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def _accept(self, mark: str) -> bool:
        found = self.data[self.at] == ord(mark)
        self.at += found
        return found

    def _length(self) -> int:
        number = _NUMBERS[self.data[self.at]]
        [length] = number.unpack_from(self.data, self.at + 1)
        self.at += 1 + number.size
        if not 0 <= length <= len(self.data) - self.at:
            raise ValueError(length)
        return int(length)

    def _text(self) -> str:
        length = self._length()
        self.at += length
        return self.data[self.at - length : self.at].decode()

    def value(self, depth: int) -> Any:
        mark = self.data[self.at]
        self.at += 1
        if depth > _MAX_NESTING:
            raise ValueError(depth)
        if mark == ord("["):
            return self._array(depth + 1)
        if mark == ord("{"):
            mapping = {}
            while not self._accept("}"):
                key = self._text()
                mapping[key] = self.value(depth + 1)
            return mapping
        if mark == ord("S"):
            return self._text()
        if mark in _CONSTANTS:
            return _CONSTANTS[mark]
        self.at += _NUMBERS[mark].size
        return _NUMBERS[mark].unpack_from(self.data, self.at - _NUMBERS[mark].size)[0]

    def _array(self, depth: int) -> Any:
        if self._accept("$"):
            number = _NUMBERS[self.data[self.at]]
            self.at += 2
            length = self._length()
            array = np.frombuffer(self.data, number.format, length, self.at)
            self.at += array.nbytes
            return array
        if self._accept("#"):
            return [self.value(depth) for _ in range(self._length())]
        items = []
        while not self._accept("]"):
            items.append(self.value(depth))
        return items
