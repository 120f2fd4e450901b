"""The outlines that Weka prints for J48, and for REPTree, RandomTree and Id3."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from treeviz.model.branches import OPERATORS, Branch, Doubt
from treeviz.model.builder import TreeBuilder
from treeviz.model.questions import NUMBER
from treeviz.model.sources import Model
from treeviz.model.tree import TreeData
from treeviz.readers.printed.outline import (
    Outline,
    PrintedNode,
    assemble,
    damaged,
    numbered_lines,
    preorder,
    separate_trees,
)
from treeviz.readers.printed.rounding import places, to_places

_HEADING = re.compile(r"(J48) (?:un)?pruned tree|(REPTree|RandomTree|Id3)")
_SIZE = re.compile(r"Size of the tree\s*:\s*(\d+)")
_CLASS = re.compile(r"[\d\s.]+\|\s+[a-z]+ = (.+)")  # a row of the confusion matrix
_COUNTS = rf"\s\((?P<count>{NUMBER})(?:/(?P<errors>{NUMBER}))?\)(?:\s\[[\d./]+\])?"
_TEST = r"(?P<guides>(?:\|\s*)*+)(?>(?P<feature>.+?) (?P<operator><=|>=|<|>|=|!=) )(?P<value>.+?)"
_LINE = re.compile(rf"(?:{_TEST})?(?P<gap> )?: (?P<label>.+?){_COUNTS}")
_LINE_WITHOUT_COUNTS = re.compile(rf"{_TEST}(?:: (?P<label>.+))?")
_LONGEST_LINE = 2_000  # any text is tried as Weka's, and a longer line would be slow to rule out
_TOLERANCE = 1e-6  # before 3.7, Weka takes values this close for equal


@dataclass
class _Printed:
    learner: str
    outline: Outline
    size: int | None = None
    is_followed: bool = False  # by a blank line and more text, so that nothing was cut from its end


def read(text: str) -> Model | None:
    lines = [entry for entry in numbered_lines(text) if len(entry[1]) < _LONGEST_LINE]
    has_counts = any(found and found["feature"] for found in (_LINE.fullmatch(t) for _, t in lines))
    if not has_counts and not any(_HEADING.fullmatch(line) for _, line in lines):
        return None
    classes = {found[1] for _, line in lines if (found := _CLASS.fullmatch(line))}
    trees = [_tree(printed, classes) for printed in _printed_trees(lines)]
    return separate_trees(trees) if trees else None


def _printed_trees(lines: list[tuple[int, str]]) -> Iterator[_Printed]:
    """Without a heading, a tree is known by the counts at its first leaf."""
    learner, run, printed = "", [], None
    for number, line in [*lines, (0, "")]:
        found = _LINE.fullmatch(line) or _LINE_WITHOUT_COUNTS.fullmatch(line)
        if found and not line.startswith("===") and not _CLASS.fullmatch(line):
            run.append((number, found.groupdict()))
            continue
        if any(fields.get("count") or (learner == "Id3" and fields["label"]) for _, fields in run):
            if printed:
                yield printed
            printed = _Printed(learner, _outline(run, learner), is_followed=number > run[-1][0] + 1)
            learner = ""
        run = []
        if heading := _HEADING.fullmatch(line):
            learner = heading[1] or heading[2]
        elif printed and (size := _SIZE.fullmatch(line)):
            printed.size = int(size[1])
    if learner:
        raise damaged(f"no tree follows the heading {learner}")
    if printed:
        yield printed


def _outline(run: list[tuple[int, dict[str, str]]], learner: str) -> Outline:
    outline = Outline(run[0][0])
    is_j48 = not any(fields.get("gap") for _, fields in run)
    for number, fields in run:
        node = outline.root
        if fields["feature"]:
            branch = _branch(fields["operator"], fields["value"], is_j48, number)
            depth = fields["guides"].count("|") + 1
            node = outline.add(depth, PrintedNode(number, fields["feature"], branch))
        if fields.get("count"):
            node.count, node.errors = float(fields["count"]), float(fields["errors"] or 0)
        elif fields["label"] and learner != "Id3":
            raise damaged("this leaf has no count", number)
        node.prediction = fields["label"]
    return outline


def _branch(operator: str, value: str, is_j48: bool, line: int) -> Branch:
    if operator in ("=", "!="):
        return Branch(values=(value,)) if operator == "=" else Branch(other=True)
    if not re.fullmatch(NUMBER, value):
        raise damaged("this threshold is no number", line)
    threshold = float(value)
    if not is_j48:
        return Branch(OPERATORS[operator], threshold, doubt=to_places(threshold, 2))
    # J48 cuts at a value of its training rows, so one that prints short is that very number.
    least, most = to_places(threshold, 6)
    least = threshold if places([value]) < 5 else least
    return Branch(OPERATORS[operator], threshold, doubt=Doubt(least, most + _TOLERANCE))


def _tree(printed: _Printed, classes: set[str]) -> TreeData:
    root = printed.outline.root
    nodes = [node for node, _ in preorder([root])]
    if printed.size not in (None, len(nodes)):
        raise damaged(f"it has {len(nodes)} nodes, and not {printed.size}")
    if printed.learner and not printed.is_followed and _may_go_on(root):
        raise damaged("it stops before the line 'Size of the tree'")
    leaves = [node for node in nodes if node.prediction is not None]
    builder = TreeBuilder(f"Weka's {printed.learner or 'print-out'}", hand_made=True)
    builder.regression = _are_amounts(leaves, printed.learner, classes)
    if len(classes) == 2 and all(leaf.count is not None for leaf in leaves):
        builder.classes = sorted(classes)
        for leaf in leaves:
            right, wrong = (leaf.count or 0) - leaf.errors, leaf.errors
            leaf.class_counts = [right if c == leaf.prediction else wrong for c in builder.classes]
    tree = assemble([root], builder).tree
    if builder.regression or builder.classes or tree.outcomes.support is None:
        return tree
    errors = np.array([np.nan if node.children else node.errors for node in nodes])
    return replace(tree, outcomes=replace(tree.outcomes, errors=errors))


def _may_go_on(node: PrintedNode) -> bool:
    """Whether a split on the way to the last line could have more branches."""
    while node.children:
        node = node.children[-1]
        if node.branch.values:
            return True
    return False


def _are_amounts(leaves: list[PrintedNode], learner: str, classes: set[str]) -> bool:
    """REPTree and RandomTree also predict numbers, and print them as they print classes."""
    if learner in ("J48", "Id3") or classes:
        return False
    are_numbers = all(re.fullmatch(NUMBER, leaf.prediction) for leaf in leaves)
    return are_numbers and any(float(leaf.prediction) % 1 for leaf in leaves)
