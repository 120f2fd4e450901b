"""Regions: all that is true of a row that reaches a node, merged into one predicate a feature."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias, TypeVar

from treeviz.model.predicates import Predicate
from treeviz.model.splits import EdgePredicates, edge_predicates
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array

T = TypeVar("T")

Region: TypeAlias = dict[int, Predicate]  # by position in the tree's features, oldest first


def walk_regions(
    tree: TreeData,
    nodes: Array,
    describe: Callable[[int, Predicate], T],
    predicates: EdgePredicates | None = None,
    subjects: Array | None = None,
) -> Iterator[Mapping[int, T]]:
    """Each node's region, with every predicate in the form that `describe` gives it.

    `nodes` start at the root, are in preorder and hold all their ancestors. A step down changes one
    predicate, so only that one is described, and the same mapping is yielded each time.
    `predicates` are those of the edges, if more is known of them than the tree says.
    `subjects` has a key for each edge in place of its feature; only edges of one key are merged.
    """
    edges = nodes[1:]
    region: Region = {}
    described: dict[int, T] = {}
    trail: list[tuple[int, tuple[Predicate, T] | None]] = []  # what each step down replaced
    yield described
    features = tree.edge_feature[edges]
    for depth, feature, key, predicate in zip(
        tree.shape.depth[edges].tolist(),
        features.tolist(),
        (features if subjects is None else subjects).tolist(),
        predicates or edge_predicates(tree, edges),
    ):
        while len(trail) >= depth:
            changed, before = trail.pop()
            if before is None:
                del region[changed], described[changed]
            else:
                region[changed], described[changed] = before
        if key in region:
            trail.append((key, (region[key], described[key])))
            predicate = region[key].meet(predicate)
        else:
            trail.append((key, None))
        region[key], described[key] = predicate, describe(feature, predicate)
        yield described
