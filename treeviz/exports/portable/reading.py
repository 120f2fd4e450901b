"""Portable JSON read back, and checked for all that routing and drawing take for granted."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np

from treeviz.exports.portable import schema
from treeviz.model.branches import Branches, Limit
from treeviz.model.origin import Origin
from treeviz.model.outcomes import OutcomeKind, Outcomes
from treeviz.model.schema import Feature, Inputs
from treeviz.model.shape import Shape
from treeviz.model.sources import Model
from treeviz.model.tree import TreeData
from treeviz.util.columns import Array, Coded, objects, ranks_within
from treeviz.util.errors import SourceError, quoted
from treeviz.util.limits import check_size


def read(document: Mapping[str, Any]) -> Model:
    require_known_version(document)
    with naming_damage():
        features, inputs = read_schema(document)
        tree = read_trees([document], features, inputs, [range(len(features))])
    return Model(1, lambda _: tree)


def require_known_version(document: Mapping[str, Any]) -> None:
    if document["treeviz"] not in schema.VERSIONS:
        found, newest = quoted(document["treeviz"]), schema.VERSIONS[-1]
        raise SourceError(f"this file has format version {found}, past {newest}; upgrade treeviz")


@contextmanager
def naming_damage() -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        lack = f"it lacks {quoted(error.args[0])}"
        raise SourceError(f"this treeviz file is damaged ({lack}); convert it again") from error
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise SourceError(f"this treeviz file is damaged ({error}); convert it again") from error


def read_schema(document: Mapping[str, Any]) -> tuple[tuple[Feature, ...], Inputs]:
    features = (Feature(**schema.read_record(f, schema.FEATURE)) for f in document["features"])
    return tuple(features), Inputs(**schema.read_record(document["inputs"], schema.INPUTS))


class _Lists:
    """The lists of several trees' nodes, end to end."""

    def __init__(self, records: Sequence[Mapping[str, Any]]) -> None:
        self.nodes = [record["nodes"] for record in records]
        self.sizes = [len(nodes["parent"]) for nodes in self.nodes]
        self.starts = list(accumulate(self.sizes[:-1], initial=0))
        check_size(sum(self.sizes), n_trees=len(records))

    def cells(self, key: str, otherwise: str | None = None) -> list[Any]:
        """A tree that lacks the list has the same in the list `otherwise`."""
        parts = [nodes.get(key) or nodes[otherwise or key] for nodes in self.nodes]
        if list(map(len, parts)) != self.sizes or not all(self.sizes):
            raise ValueError(f"{key} has the wrong length")
        return list(chain.from_iterable(parts))

    def column(
        self, key: str, kind: type, dimensions: int = 1, otherwise: str | None = None
    ) -> Array:
        array: Array = np.array(self.cells(key, otherwise), kind)
        if array.ndim != dimensions or not array.size:
            raise ValueError(f"{key} has the wrong length")
        return array

    def has(self, key: str) -> bool:
        return any(nodes.get(key) is not None for nodes in self.nodes)

    def optional(self, key: str, dimensions: int = 1, otherwise: str | None = None) -> Array | None:
        return self.column(key, float, dimensions, otherwise) if self.has(key) else None

    def cut_off(self) -> Array | None:
        listed = zip(self.starts, self.nodes)
        at = [start + node for start, nodes in listed for node in nodes.get("cut_off", ())]
        return np.isin(np.arange(sum(self.sizes)), at) if at else None

    def notes(self) -> dict[str, Array]:
        """Only a single tree shows any."""
        given = self.nodes[0].get("notes", {}) if len(self.nodes) == 1 else {}
        return {name: objects(schema.LABELS.read(column)) for name, column in given.items()}

    def comparisons(self, key: str) -> Array:
        return np.fromiter(map(schema.COMPARISONS.__getitem__, self.cells(key, "op")), np.uint8)

    def shape(self) -> Shape:
        parent, own = self.column("parent", np.intp), ranks_within(np.array(self.sizes))
        if ((parent >= own) | ((parent < 0) != (own == 0)) | (parent < -1)).any():
            raise ValueError("the nodes are not in preorder")
        return Shape(np.where(own == 0, -1, parent + np.repeat(self.starts, self.sizes)))

    def branches(self) -> Branches:
        flags, members = self.column("flags", np.uint8), Coded.of(map(tuple, self.cells("members")))
        return Branches(
            comparison=self.comparisons("op"),
            short_comparison=self.comparisons("short_op") if self.has("short_op") else None,
            threshold=self.column("threshold", float),
            members=members.map(lambda codes: tuple(map(int, codes))),
            short_threshold=self.optional("short_threshold", otherwise="threshold"),
            float32_threshold=self.optional("float32_threshold", otherwise="threshold"),
            doubt=self.optional("doubt", 2),
            limits={
                start + int(node): Limit(schema.COMPARISONS[op], float(threshold))
                for start, nodes in zip(self.starts, self.nodes)
                for node, op, threshold in nodes.get("limits", ())
            },
            **{name: flags & bit > 0 for name, bit in schema.FLAGS.items()},
        )


def read_trees(
    records: Sequence[Mapping[str, Any]],
    features: tuple[Feature, ...],
    inputs: Inputs,
    own_features: Sequence[Sequence[int]],
) -> TreeData:
    """One tree, or a forest. Each tree numbers its own features, which lie among `features`."""
    lists = _Lists(records)
    tested, counts = lists.column("feature", np.intp), np.array(list(map(len, own_features)))
    if ((tested < -1) | (tested >= np.repeat(counts, lists.sizes))).any():
        raise ValueError("its features do not fit the rest")
    numbers = np.array([*chain.from_iterable(own_features), -1])
    firsts = np.repeat(np.cumsum(counts) - counts, lists.sizes)

    described = schema.read_record(records[0]["outcomes"], schema.OUTCOMES)
    described["linear"] = {
        start + node: replace(leaf, features=tuple(own[f] for f in leaf.features))
        for start, record, own in zip(lists.starts, records, own_features)
        for node, leaf in schema.read_linear(record["outcomes"].get("linear", ())).items()
    }
    is_class = described["kind"] is OutcomeKind.CLASS
    tree = TreeData(
        lists.shape(),
        lists.column("id", np.intp),
        numbers[np.where(tested < 0, -1, tested + firsts)],
        lists.branches(),
        Outcomes(
            values=lists.column("values", np.intp if is_class else float, 2),
            shares=lists.optional("shares", 2),
            support=lists.optional("support"),
            weight=lists.optional("weight", otherwise="support"),
            impurity=lists.optional("impurity"),
            errors=lists.optional("errors"),
            cut_off=lists.cut_off(),
            notes=lists.notes(),
            **described,
        ),
        features,
        inputs,
        Origin(**schema.read_record(records[0]["origin"], schema.ORIGIN)),
        encoded_column=lists.column("encoded_column", np.int32).astype(np.intp)
        if lists.has("encoded_column")
        else None,
    )
    _check(tree)
    return tree


def _check(tree: TreeData) -> None:
    shape, outcomes, origin = tree.shape, tree.outcomes, tree.origin
    members, at_leaves = tree.branches.members, outcomes.values[tree.has_answer]
    counts = np.array([len(feature.categories) for feature in tree.features] + [0])
    highest = members.map(lambda codes: max(codes, default=-1)).array(np.intp)
    n_classes = list(map(len, outcomes.classes))
    holds = {
        "nodes": shape.is_in_preorder,
        "features": ((tree.feature == -1) == shape.is_leaf).all()
        and all(_is_sound(feature, tree.inputs) for feature in tree.features),
        "categories": (highest < counts[tree.edge_feature]).all()
        and all(min(codes, default=0) >= 0 for codes in members.values),
        "thresholds": not np.isnan(tree.branches.threshold).any()
        and len(tree.at_ends_of_doubt) in (0, 2),
        "notes": all(len(column) == tree.n_nodes for column in outcomes.notes.values()),
        "names": all(len(pair) == 2 for pair in tree.inputs.shown_as),
        "limits": all(0 < node < tree.n_nodes for node in tree.branches.limits),
        "origin": origin.class_index in (None, *range(len(origin.classes)))
        and len(origin.labels) == len(origin.classes),
        "linear leaves": all(
            0 <= node < tree.n_nodes and all(0 <= f < len(tree.features) for f in leaf.features)
            for node, leaf in outcomes.linear.items()
        ),
        "classes": not outcomes.is_class
        or (
            outcomes.n_outputs == len(n_classes)
            and list(map(len, outcomes.labels)) == n_classes
            and ((at_leaves >= 0) & (at_leaves < n_classes)).all()
        ),
        "class weights": len(outcomes.class_weights) in (0, *n_classes[:1])
        and all(weight > 0 for weight in outcomes.class_weights),
        "shares": outcomes.shares is None or outcomes.shares.shape[1] == sum(n_classes),
    }
    for subject, sound in holds.items():
        if not sound:
            raise ValueError(f"its {subject} do not fit the rest")


def _is_sound(feature: Feature, inputs: Inputs) -> bool:
    is_input = not (feature.made_by or feature.refusal)
    has_column = not is_input or all(0 <= at < len(inputs.names) for at in feature.columns)
    if own := feature.statistic:
        has_column &= len(own.values) == len(own.keys) + 1 and bool(own.parts)
        has_column &= all(low < high for low, high in pairwise([-1, *own.keys, 2**64 - 1]))
    return has_column and len(feature.values) == len(feature.categories)
