"""Which encoding a file's bytes are in."""

import codecs

from treeviz.util.errors import OptionError

# Small files give a detector little to go on, so it chooses only among what editors and
# spreadsheets save.
_USUAL = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5", "cp932", "cp949", "cp1250", "cp1251", "cp1252", "mac-roman"),
)


def encoding_of(sample: bytes, override: str | None = None) -> str:
    if override is None:
        import chardet  # slow to import, and JSON needs none of this

        found = chardet.detect(
            sample, max_bytes=len(sample) + 1, compat_names=False, include_encodings=_USUAL
        )
        # A sample of plain ASCII says nothing against UTF-8 further on.
        return "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])
    try:
        "".encode(override)
    except LookupError:
        raise OptionError(f"unknown encoding {override!r}; try utf-8, gbk or cp1252") from None
    return "utf-8-sig" if codecs.lookup(override).name == "utf-8" else override


def is_binary(sample: bytes, encoding: str) -> bool:
    """Text holds no zero byte, unless its encoding has wide units."""
    return b"\0" in sample and not encoding.startswith(("utf-16", "utf-32"))
