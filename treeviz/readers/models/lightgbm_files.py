"""LightGBM's text file and its JSON dump, each as the same plain fields."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from treeviz.util.errors import SourceError
from treeviz.util.limits import check_size

# The bits of a split's `decision_type`.
BY_CATEGORY, MISSING_LEFT, MISSING_TYPE = 0b0001, 0b0010, 0b1100
_MISSING_TYPES = {"None": 0b0000, "Zero": 0b0100, "NaN": 0b1000}

Fields = Mapping[str, str]


class LightgbmFile(NamedTuple):
    header: Fields
    parameters: Fields
    category_names: list[list[Any]]
    n_trees: int
    tree: Callable[[int], Fields]
    refusal: str = ""  # why it gives no prediction, if so


def from_text(text: str) -> LightgbmFile:
    trees, end, tail = text.partition("\nend of trees")
    if not end:  # before 2.2, the feature importances came straight after the trees
        trees, end, tail = text.partition("\nfeature importances:")
    if not end or ("\nparameters:" in tail and "\nend of parameters" not in tail):
        raise SourceError("the model file is cut short; save it again")
    head, *blocks = trees.split("\nTree=")
    return LightgbmFile(
        _fields(head),
        dict(re.findall(r"^\[(\w+): (.*)\] *$", tail, re.MULTILINE)),
        json.loads(tail.partition("\npandas_categorical:")[2] or "null") or [],
        len(blocks),
        lambda index: _fields(blocks[index]),
    )


def _fields(block: str) -> dict[str, str]:
    return {
        key.strip(): value.strip(" ")
        for key, _, value in (line.partition("=") for line in block.split("\n"))
    }


def from_dump(dump: Mapping[str, Any]) -> LightgbmFile:
    try:
        trees, names = list(map(_tree_fields, dump["tree_info"])), dump["feature_names"]
        infos = dump.get("feature_infos", {})
        header = {
            "feature_names": " ".join(name.replace(" ", "_") for name in names),
            "feature_infos": " ".join(_info(infos.get(name)) for name in names),
            "num_tree_per_iteration": str(dump["num_tree_per_iteration"]),
            "objective": dump.get("objective", ""),
        }
    except (LookupError, TypeError, AttributeError):
        raise SourceError("this LightGBM dump is damaged; dump the model again") from None
    header |= {"average_output": ""} if dump.get("average_output") else {}
    refusal = "the dump does not name its objective; save the model with save_model"
    lists = dump.get("pandas_categorical") or []
    return LightgbmFile(
        header, {}, lists, len(trees), trees.__getitem__, refusal * (not header["objective"])
    )


def _info(info: Mapping[str, Any] | None) -> str:
    if info is None:
        return "none"
    return ":".join(map(str, info["values"])) or f"[{info['min_value']}:{info['max_value']}]"


def _tree_fields(tree: Mapping[str, Any]) -> Fields:
    found, stack = dict[int, Mapping[str, Any]](), [tree["tree_structure"]]
    while stack:
        if _number(node := stack.pop()) in found:
            raise KeyError("a node is there twice")
        found[_number(node)] = node
        check_size(len(found))
        stack += [node["left_child"], node["right_child"]] if "split_index" in node else []
    splits = [found[at] for at in range(len(found) // 2)]
    leaves = [found[~at] for at in range(len(splits) + 1)]
    lists: dict[str, Iterable[Any]] = {
        "split_feature": (split["split_feature"] for split in splits),
        "threshold": (0 if _by_category(s) else s["threshold"] for s in splits),
        "category_lists": (s["threshold"] if _by_category(s) else "-" for s in splits),
        "decision_type": map(_decision_type, splits),
        "left_child": (_number(split["left_child"]) for split in splits),
        "right_child": (_number(split["right_child"]) for split in splits),
        "internal_count": (split["internal_count"] for split in splits),
        "leaf_value": (leaf["leaf_value"] for leaf in leaves),
        "leaf_count": (leaf.get("leaf_count", "") for leaf in leaves),
        "num_leaves": [len(leaves)],
        "shrinkage": [f"{tree['shrinkage']:g}"],
    }
    if "leaf_const" in leaves[0]:
        lists |= {
            "is_linear": [1],
            "leaf_const": (leaf["leaf_const"] for leaf in leaves),
            "num_features": (len(leaf["leaf_features"]) for leaf in leaves),
            "leaf_features": (each for leaf in leaves for each in leaf["leaf_features"]),
            "leaf_coeff": (each for leaf in leaves for each in leaf["leaf_coeff"]),
        }
    return {key: " ".join(map(str, values)) for key, values in lists.items()}


def _number(node: Mapping[str, Any]) -> int:
    """As the text file numbers children. A lone leaf has no index."""
    return int(node["split_index"]) if "split_index" in node else ~int(node.get("leaf_index", 0))


def _by_category(split: Mapping[str, Any]) -> bool:
    return bool(split["decision_type"] == "==")


def _decision_type(split: Mapping[str, Any]) -> int:
    sides = BY_CATEGORY * _by_category(split) | MISSING_LEFT * bool(split["default_left"])
    return sides | _MISSING_TYPES[split["missing_type"]]
