"""Why one row gets its prediction."""

from dataclasses import dataclass
from typing import Any

from treeviz.analysis.rows import Rows, with_category_names
from treeviz.routing.route import Routed
from treeviz.util.text import isolated, one_line
from treeviz.wording.numbers import short
from treeviz.wording.outcomes import caveat, meaning, prediction_texts, support_texts
from treeviz.wording.trail import row_values, true_edge_texts


@dataclass(frozen=True)
class Step:
    node: int
    feature: str
    value: Any
    condition: str
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Explanation:
    """Print it for text."""

    steps: tuple[Step, ...]
    leaf: int
    prediction: Any
    conclusion: str

    def __repr__(self) -> str:
        return "\n".join(
            [*(f"{n}. {step}" for n, step in enumerate(self.steps, 1)), self.conclusion]
        )


def explain(routed: Routed, plain: bool = False) -> Explanation:
    leaf, row = routed.leaves(), Rows(routed)
    tree = with_category_names(routed.tree, routed)
    path = tree.shape.path(int(leaf[0]))
    conditions = true_edge_texts(tree, path[1:], [row], plain).tolist()
    steps = []
    for node, condition, value in zip(
        path, conditions, row_values(tree, row, path[:-1], conditions)
    ):
        feature = tree.features[tree.feature[node]]
        text = f"{isolated(feature.name)} = {isolated(value)}"
        if condition not in (value, f"is {value}"):
            text += f", so the branch {isolated(condition)}"
        cell = routed.binding.cell(0, feature)
        steps.append(Step(int(tree.ids[node]), feature.name, cell, condition, one_line(text)))

    prediction, outcome = routed.predictions().tolist()[0], prediction_texts(tree, leaf)[0]
    if int(leaf[0]) in tree.outcomes.linear:
        outcome += f" = {short(prediction, signed=True)}"
    support, warning = support_texts(tree, leaf)[0], caveat(tree.origin)
    what = meaning(tree).replace("prediction", "output") if warning else meaning(tree)
    line = f"{what}: {isolated(outcome)} (leaf #{tree.ids[leaf[0]]}{', ' * bool(support)}{support})"
    conclusion = "\n".join(one_line(part) for part in (line[0].upper() + line[1:], warning) if part)
    return Explanation(tuple(steps), int(tree.ids[leaf[0]]), prediction, conclusion)
