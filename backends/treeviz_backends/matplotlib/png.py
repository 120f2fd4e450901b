"""Pixels as a PNG file.

Pillow tries a filter on every row, which for flat colour takes ten times as long as compressing
and gives a larger file. So the rows go to zlib-ng unfiltered.
"""

import struct
from collections.abc import Iterable

from PIL import Image
from zlib_ng import zlib_ng

from treeviz.plugins import Array

_RGB = 2


def encode(strips: Iterable[Array], width: int, height: int, dpi: float) -> bytes:
    """`strips` are RGBA rows, from the top."""
    packer, pieces = zlib_ng.compressobj(4), []
    for strip in strips:
        # Each row starts with a zero, for "no filter": the padding that ends the row before it.
        rows = Image.fromarray(strip).tobytes("raw", "RGB", 3 * width + 1)
        pieces += [packer.compress(b"\0"), packer.compress(memoryview(rows)[:-1])]
    per_metre = round(dpi / 0.0254)
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, _RGB, 0, 0, 0),
        b"pHYs" + struct.pack(">IIB", per_metre, per_metre, 1),
        b"".join([b"IDAT", *pieces, packer.flush()]),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib_ng.crc32(chunk))
        for chunk in chunks
    )
