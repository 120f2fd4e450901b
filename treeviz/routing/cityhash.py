"""CatBoost's category hash: the low 32 bits of the first release of CityHash64."""

import numpy as np

_MASK = (1 << 64) - 1
_K0, _K1 = 0xC3A5C85C97CB3127, 0xB492B66FBE98F273
_K2, _K3 = 0x9AE16A3B2F90404F, 0xC949D7C7509E6557


def category_hash(value: object) -> int:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        value = int(value)
    data = str(value).encode("utf-8", "replace")
    return (_long(data) if len(data) > 64 else _short(data)) & 0xFFFFFFFF


def _word(data: bytes, start: int, size: int = 8) -> int:
    start %= len(data)
    return int.from_bytes(data[start : start + size], "little")


def _turn(value: int, bits: int) -> int:
    value &= _MASK
    return (value >> bits | value << (64 - bits)) & _MASK


def _fold(value: int) -> int:
    value &= _MASK
    return value ^ value >> 47


def _combine(u: int, v: int) -> int:
    factor = 0x9DDFEA08EB382D69
    return _fold((v ^ _fold((u ^ v) * factor)) * factor) * factor & _MASK


def _short(data: bytes) -> int:
    n = len(data)
    if n == 0:
        return _K2
    if n < 4:
        return _fold((data[0] + (data[n >> 1] << 8)) * _K2 ^ (n + (data[-1] << 2)) * _K3) * _K2
    if n <= 8:
        return _combine(n + (_word(data, 0, 4) << 3), _word(data, -4, 4))
    last = _word(data, -8)
    if n <= 16:
        return _combine(_word(data, 0), _turn(last + n, n)) ^ last
    if n <= 32:
        a, b, c, d = _word(data, 0) * _K1, _word(data, 8), last * _K2, _word(data, -16) * _K0
        return _combine(_turn(a - b, 43) + _turn(c, 30) + d, a + _turn(b ^ _K3, 20) - c + n)
    head = _half(data, _word(data, 0) + (n + _word(data, -16)) * _K0, 8, _word(data, 24))
    tail = _half(data, _word(data, 16) + _word(data, -32), -24, last)
    mixed = _fold((head[0] + tail[1]) * _K2 + (tail[0] + head[1]) * _K0)
    return _fold(mixed * _K0 + head[1]) * _K2


def _half(data: bytes, a: int, start: int, z: int) -> tuple[int, int]:
    b = a + _word(data, start)
    c = b + _word(data, start + 8)
    return c + z, _turn(a + z, 52) + _turn(c, 31) + _turn(a, 37) + _turn(b, 7)


def _block(data: bytes, start: int, a: int, b: int) -> tuple[int, int]:
    w, x, y, z = (_word(data, start + offset) for offset in (0, 8, 16, 24))
    a += w
    return (a + x + y + z) & _MASK, (_turn(b + a + z, 21) + _turn(a + x + y, 44) + a) & _MASK


def _long(data: bytes) -> int:
    n = len(data)
    y, z = _word(data, -16) ^ _K1, _word(data, -56) ^ _K0
    v, w = _block(data, -64, n, y), _block(data, -32, n * _K1, _K0)
    z += _fold(v[1]) * _K1
    x, y = _turn(z + _word(data, 0), 39) * _K1, _turn(y, 33) * _K1
    for start in range(0, (n - 1) & ~63, 64):
        x = _turn(x + y + v[0] + _word(data, start + 16), 37) * _K1 ^ w[1]
        y = _turn(y + v[1] + _word(data, start + 48), 42) * _K1 ^ v[0]
        z = _turn(z ^ w[0], 33)
        v, w = _block(data, start, v[1] * _K1, x + w[0]), _block(data, start + 32, z + w[1], y)
        x, z = z, x
    return _combine(_combine(v[0], w[0]) + _fold(y) * _K1 + z, _combine(v[1], w[1]) + x)
