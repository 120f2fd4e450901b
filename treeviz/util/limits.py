"""The stated limits; docs/limits.md gives the reasons."""

from treeviz.util.errors import SourceError

MAX_NODES = 2_000_000
MAX_FOREST_NODES = 20_000_000
MAX_DEPTH = 10_000
MAX_NESTING = 3 * MAX_DEPTH + 10
MAX_FEATURES_ON_A_PATH = 256  # for contributions, whose cost grows with its square
MAX_FILE_BYTES = 1 << 30
MAX_SLOW_PARSE_BYTES = 1 << 27  # literals and plain pickles are parsed in Python
MAX_PIXELS = 89_000_000  # Pillow warns on opening more
MAX_PIXELS_A_SIDE = 65_535  # browsers stop here


def check_size(n_nodes: int, depth: int = 0, n_trees: int = 1) -> None:
    if n_trees > 1 and n_nodes > MAX_FOREST_NODES:
        raise SourceError(
            f"the model is past the limit of {MAX_FOREST_NODES:,} nodes; open one tree with index"
        )
    if n_trees == 1 and n_nodes > MAX_NODES:
        raise SourceError(f"the tree is past the limit of {MAX_NODES:,} nodes; prune it first")
    if depth > MAX_DEPTH:
        raise SourceError(f"the tree is past the depth limit of {MAX_DEPTH:,}; prune it first")


def check_bytes(size: int, limit: int, kind: str) -> None:
    if size > limit:
        raise SourceError(f"past the size limit of {limit >> 20:,} MiB for {kind}")
