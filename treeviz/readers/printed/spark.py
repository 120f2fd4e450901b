"""The outline in Spark's `toDebugString`, as text or from the live model."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from treeviz.model.branches import OPERATORS, Branch
from treeviz.model.builder import TreeBuilder
from treeviz.model.combination import Combination, Link
from treeviz.model.outcomes import OutcomeKind
from treeviz.model.questions import NUMBER
from treeviz.model.schema import ColumnOrder, Inputs
from treeviz.model.sources import Model, Whole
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
from treeviz.readers.printed.rounding import THRESHOLD
from treeviz.util.errors import SourceError

_HEADING = re.compile(
    r"(?P<name>(?:DecisionTree|RandomForest|GBT|TreeEnsemble)\w*Model)\b.*"
    r"(?:numNodes=|numTrees=|with \d+ (?:nodes|trees)).*"
)
_TREE = re.compile(rf"Tree \d+(?: \(weight ({NUMBER})\))?:")
_TEST = re.compile(rf"(If|Else) \((.+?) (?:(<=|>) ({THRESHOLD})|(in|not in) \{{(.*)\}})\)")
_LEAF = re.compile(rf"Predict: ({NUMBER})")


@dataclass
class _Printed:
    name: str = ""  # of the model's class
    heading: str = ""
    roots: list[PrintedNode] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)

    def stated(self, pattern: str) -> int | None:
        found = re.search(pattern, self.heading)
        return int(found[found.lastindex or 0]) if found else None


def read_live(model: Any) -> Model:
    text = getattr(model, "toDebugString", None)
    found = text and read(text() if callable(text) else text)
    if not found:
        fix = "pass the last of its stages" if hasattr(model, "stages") else "fit a tree first"
        raise SourceError(f"this {type(model).__name__} is not one of Spark's tree models; {fix}")
    return found


def read(text: str) -> Model | None:
    models: list[_Printed] = []
    outline, waiting = None, list[int]()  # the depth of each If that has had no Else yet
    for number, line in numbered_lines(text):
        test, leaf, tree = _TEST.fullmatch(line), _LEAF.fullmatch(line), _TREE.fullmatch(line)
        if not (test or leaf or tree):
            if heading := _HEADING.search(line):
                models.append(_Printed(heading["name"], heading[0]))
                outline = None
            continue
        if tree or outline is None:
            models += [_Printed()] * (not models)
            outline, waiting = Outline(number), []
            models[-1].roots.append(outline.root)
            models[-1].weights.append(float(tree[1] or 1) if tree else 1)
        if leaf:
            outline.end(outline.depth, number).prediction = float(leaf[1])
        elif test:
            waiting += [outline.depth + 1] * (test[1] == "If")
            depth = waiting[-1] if test[1] == "If" else waiting.pop() if waiting else 0
            outline.add(depth, PrintedNode(number, test[2], _branch(test)))
    if not any(node.children or model.name for model in models for node in model.roots):
        return None
    found = [_Reader(model).model() for model in models]
    if len(found) == 1:
        return found[0]
    return separate_trees([model.tree(at) for model in found for at in range(model.count)])


def _branch(test: re.Match[str]) -> Branch:
    if test[3]:
        return Branch(OPERATORS[test[3]], float(test[4]))
    if test[5] == "not in":
        return Branch(other=True)
    return Branch(values=tuple(int(float(code)) for code in re.findall(NUMBER, test[6])))


class _Reader:
    def __init__(self, printed: _Printed) -> None:
        self.printed, self.count = printed, len(printed.roots)
        nodes = [node for node, _ in preorder(printed.roots)]
        for pattern, count in (
            (r"numNodes=(\d+)|with (\d+) nodes", len(nodes)),
            (r"numTrees=(\d+)|with (\d+) trees", self.count),
        ):
            if printed.stated(pattern) not in (None, count):
                raise damaged("it has fewer trees or nodes than its first line says")
        leaves = [node for node in nodes if node.prediction is not None]
        self.is_boosted = printed.name.startswith("GBT")
        self.is_class = "egress" not in printed.heading and not self.is_boosted
        self.is_class &= not any(leaf.prediction % 1 for leaf in leaves)
        for leaf in leaves if self.is_class else ():
            leaf.prediction = int(leaf.prediction)
        self.classes = sorted({leaf.prediction for leaf in leaves})
        self.forest = self._trees(range(self.count))

    def model(self) -> Model:
        if self.count == 1 and not self.is_boosted:
            return Model(1, lambda _: self.forest)
        return Model(self.count, lambda at: self._trees(range(at, at + 1)), self._whole)

    def _trees(self, indices: range) -> TreeData:
        printed, first = self.printed, indices[0]
        builder = TreeBuilder(f"Spark's {printed.name or 'print-out'}", hand_made=True)
        builder.regression, builder.classes = not self.is_class, self.classes
        tree = assemble(printed.roots[first : indices.stop], builder, r"feature (\d+)").tree
        origin = replace(tree.origin, index=first, count=self.count)
        outcomes, inputs = tree.outcomes, tree.inputs
        if self.is_boosted:
            classes = (0, 1) if "Classif" in printed.name else ()
            origin = replace(origin, round=first, classes=classes)
            weights = np.array(printed.weights)[first + tree.shape.tree_number, None]
            values = outcomes.values * weights
            outcomes = replace(outcomes, kind=OutcomeKind.CONTRIBUTION, values=values)
        width = printed.stated(r"numFeatures=(\d{1,6})\b") or 0
        if not inputs.named and width >= max(len(inputs.names), 1):
            inputs = replace(inputs, names=Inputs.placeholders(width), order=ColumnOrder.EXACT)
        return replace(tree, origin=origin, outcomes=outcomes, inputs=inputs)

    def _whole(self) -> Whole:
        name = self.printed.name
        if name == "GBTClassificationModel":
            combination = Combination(link=Link.LOGISTIC, scale=2.0, classes=((0, 1),))
        elif name == "GBTRegressionModel":
            combination = Combination()
        elif name == "RandomForestRegressionModel":
            combination = Combination(divisor=self.count)
        elif name == "RandomForestClassificationModel":
            combination = Combination(refusal="Spark averages class shares that it does not print")
        else:
            combination = Combination(refusal="it does not say how its trees combine")
        return Whole(self.forest, combination)
