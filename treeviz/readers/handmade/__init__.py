"""Trees that people build by hand, in every common dict shape."""

from treeviz.readers.handmade.walk import read_handmade, read_leaf

__all__ = ["read_handmade", "read_leaf"]
