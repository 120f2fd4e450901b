"""The outline that scikit-learn's `export_text` writes."""

import re
from dataclasses import replace

import numpy as np

from treeviz.model.branches import OPERATORS, Branch
from treeviz.model.builder import TreeBuilder
from treeviz.model.outcomes import SupportKind
from treeviz.model.questions import NUMBER
from treeviz.model.schema import Precision
from treeviz.model.sources import Model
from treeviz.model.tree import TreeData
from treeviz.readers.models.sklearn_arrays import with_gaps_marked
from treeviz.readers.printed.outline import (
    Outline,
    PrintedNode,
    as_labels,
    assemble,
    class_order,
    damaged,
    numbered_lines,
    preorder,
    separate_trees,
)
from treeviz.readers.printed.rounding import THRESHOLD, places, to_places

_LINE = re.compile(r"((?:\|\s+)*+)\|[-–—]+\s+(.*)")
_TEST = re.compile(rf"(.+) (<=|>)\s+({THRESHOLD})")
_LEAF = re.compile(
    r"(?:weights: \[(?P<weights>[^]]*)\] )?class: (?P<label>.+)"
    r"|value: \[(?P<value>[^]]*)\]|truncated branch of depth (?P<depth>\d+)"
)


def read(text: str) -> Model | None:
    outlines: list[Outline] = []
    for number, line in numbered_lines(text):
        found = _LINE.fullmatch(line)
        leaf = found and _LEAF.fullmatch(found[2])
        test = found and not leaf and _TEST.fullmatch(found[2])
        if not found or not (leaf or test):
            continue
        depth = found[1].count("|")
        if not outlines or (not depth and (leaf or len(outlines[-1].root.children) == 2)):
            outlines.append(Outline(number))
        if test:
            name, operator, threshold = test.groups()
            doubt = to_places(float(threshold), places([threshold]))
            branch = Branch(OPERATORS[operator], float(threshold), doubt=doubt)
            outlines[-1].add(depth + 1, PrintedNode(number, name, branch))
        elif leaf:
            _describe(outlines[-1].end(depth, number), leaf)
    if not outlines:
        return None
    return separate_trees([_tree(outline.root) for outline in outlines])


def _describe(node: PrintedNode, leaf: re.Match[str]) -> None:
    if leaf["depth"]:
        node.is_cut_off = True
    elif leaf["label"]:
        node.prediction = leaf["label"]
        node.class_counts = [*map(float, re.findall(NUMBER, leaf["weights"] or ""))] or None
    else:
        node.prediction = tuple(map(float, re.findall(NUMBER, leaf["value"])))


def _tree(root: PrintedNode) -> TreeData:
    leaves = [node for node, _ in preorder([root]) if node.prediction is not None]
    kinds = {0 if isinstance(leaf.prediction, str) else len(leaf.prediction) for leaf in leaves}
    if len(kinds) > 1 or len({len(leaf.class_counts or ()) for leaf in leaves}) > 1:
        raise damaged("its leaves are not all alike")
    builder = TreeBuilder(
        "scikit-learn's export_text",
        regression=kinds != {0},
        precision=Precision.FLOAT32,
        hand_made=True,  # so that a list of class names may hold some that no leaf has
    )
    if not builder.regression:
        labels = as_labels([leaf.prediction for leaf in leaves])
        for leaf, label in zip(leaves, labels):
            leaf.prediction = label
        weights = [leaf.class_counts for leaf in leaves if leaf.class_counts]
        builder.classes = class_order(np.array(weights), labels) if weights else sorted({*labels})
    tree = with_gaps_marked(assemble([root], builder, r"feature_(\d+)").tree)
    if not any(count % 1 for leaf in leaves for count in leaf.class_counts or ()):
        return tree
    outcomes = replace(tree.outcomes, support_kind=SupportKind.WEIGHT, weighted=True)
    return replace(tree, outcomes=outcomes)
