"""Pixels as a PNG file.

Pillow tries a filter on every row, which for flat colour takes ten times as long as compressing
and gives a larger file. So the rows go to zlib-ng unfiltered.
"""

import struct
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from PIL import Image
from zlib_ng import zlib_ng

from treeviz.plugins import Array

_RGB = 2


def encode(strips: Iterable[Array], width: int, height: int, dpi: float) -> bytes:
    """`strips` are RGBA rows, from the top."""
    per_metre = round(dpi / 0.0254)
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, _RGB, 0, 0, 0),
        b"pHYs" + struct.pack(">IIB", per_metre, per_metre, 1),
        b"".join([b"IDAT", *_compressed(strips, width)]),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib_ng.crc32(chunk))
        for chunk in chunks
    )


def _compressed(strips: Iterable[Array], width: int) -> list[bytes]:
    """Each strip is compressed in a second thread while the next one is painted."""
    packer, pieces = zlib_ng.compressobj(4), list[Future[bytes]]()
    with ThreadPoolExecutor(1) as worker:
        for strip in strips:
            # Each row starts with a zero, for "no filter": the padding that ends the row before it.
            rows = Image.fromarray(strip).tobytes("raw", "RGB", 3 * width + 1)
            wait(pieces[-1:])  # so that strips do not pile up
            pieces.append(worker.submit(_pack, packer, rows))
    return [*(piece.result() for piece in pieces), packer.flush()]


def _pack(packer: Any, rows: bytes) -> bytes:
    packed: bytes = packer.compress(b"\0") + packer.compress(memoryview(rows)[:-1])
    return packed
