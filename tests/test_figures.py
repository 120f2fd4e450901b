"""The rates, shares and other figures in the nodes, and their colours."""

import re

import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_iris

import treeviz
from support import SKY, fitted, job_of, layout_of, loans, outline
from treeviz import TreevizError
from treeviz.plugins import channels
from treeviz.wording.numbers import rate_percents


def nodes(source, **options):
    return list(job_of(source, **options).diagram())


def rate_of(node, name="Default"):
    return float(re.search(rf"([\d.]+)% {name}", node.text)[1])


def is_rounded(shown, value):
    return abs(shown - value) <= (0.5 if value >= 9.95 else 0.05) + 1e-9


@pytest.mark.parametrize("with_data", [False, True])
@pytest.mark.parametrize("weight", [None, "balanced", {"Default": 7, "Repaid": 1}])
def test_each_node_gives_the_rate_of_its_rows_and_the_riskiest_leaf_is_darkest(weight, with_data):
    model, rows, target = loans(class_weight=weight)
    drawn = nodes(model, **({"data": rows, "target": target} if with_data else {}))
    reached = model.decision_path(rows).toarray().astype(bool)
    rates = {node.id: 100 * (target[reached[:, node.id]] == "Default").mean() for node in drawn}
    assert all(is_rounded(rate_of(node), rates[node.id]) for node in drawn)
    leaves = sorted((node for node in drawn if node.is_leaf), key=lambda node: rates[node.id])
    lightness = [sum(channels(node.style.fill)) for node in leaves]
    assert len(leaves) == 8
    assert lightness == sorted(lightness, reverse=True)
    assert lightness[0] - lightness[-1] > 200


def test_event_chooses_the_class():
    model, _, target = loans()
    assert is_rounded(
        rate_of(nodes(model, event="repaid")[0], "Repaid"), 100 * np.mean(target == "Repaid")
    )
    with pytest.raises(TreevizError, match="Default"):
        treeviz.render(model, event="Late")


def test_shares_and_edge_widths_follow_the_rows_without_data():
    model, rows, _ = loans()
    _, *drawn = nodes(model)
    counts = model.tree_.n_node_samples
    for node in drawn:
        count, share = re.search(r"n=(\d+), ([\d.]+)% of rows", node.text).groups()
        assert int(count) == counts[node.id]
        assert is_rounded(float(share), 100 * counts[node.id] / len(rows))
    widths = [node.edge_style.width for node in sorted(drawn, key=lambda node: counts[node.id])]
    assert widths == sorted(widths)
    assert widths[-1] > 3 * widths[0]


def test_regression_splits_give_their_mean():
    model, data = fitted(load_diabetes, 2)
    assert f"mean {data.target.mean():.4g}" in nodes(model)[0].text


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("named", [False, True])
def test_impurity_is_scikit_learns(criterion, named):
    model, _ = fitted(load_iris, 3, criterion=criterion)
    for node in nodes(model, details=[criterion if named else "impurity"]):
        name, value = node.text.splitlines()[1].split("=")
        assert name == criterion
        assert float(value) == pytest.approx(model.tree_.impurity[node.id], rel=5e-3)


def test_details_can_turn_charts_off_and_a_chart_marks_its_threshold():
    model, data = fitted(load_iris, 1)
    drawn = treeviz.render(model, "svg", data=data.frame, target="target")
    plain = treeviz.render(model, "svg", data=data.frame, target="target", details=["count"])
    assert (">0.8<" in drawn, "chart:" in drawn) == (True, True)
    assert (">0.8<" in plain, "chart:" in plain) == (False, False)
    with pytest.raises(TreevizError, match="unknown detail 'ginni'"):
        treeviz.render(model, details=["ginni"])


def test_node_info_follows_the_data():
    model, rows, target = loans()
    for options, labels in (
        ({}, target),
        ({"data": rows[:900], "target": target[:900]}, target[:900]),
    ):
        told = {}
        treeviz.render(
            model, label=lambda node, told=told: told.setdefault(node.id, node).text, **options
        )
        names, counts = np.unique(labels, return_counts=True)
        assert told[0].class_counts == pytest.approx(dict(zip(names, counts)))
        assert told[0].support == len(labels)
        assert told[0].impurity == pytest.approx(1 - ((counts / len(labels)) ** 2).sum())
        assert told[0].threshold == pytest.approx(model.tree_.threshold[0])


def test_a_label_keeps_its_colour_from_tree_to_tree():
    def fills(tree):
        return {node.text: node.style.fill for node in nodes(tree) if node.is_leaf}

    assert fills(SKY) == fills({"wind": {"strong": "stay", "weak": "go"}})


def test_an_outline_never_sets_a_threshold_beside_another_feature():
    model, _ = fitted(load_iris, 2)
    assert outline(model, details=[], legend=False)[1:] == [
        "petal width (cm) ≤ 0.8 → 0",
        "petal width (cm) > 0.8",
        "petal width (cm) ≤ 1.75 → 1",
        "petal width (cm) > 1.75 → 2",
    ]


def test_hundreds_of_classes_are_not_tallied_unless_one_is_the_event():
    labels = [f"city {number}" for number in range(300)]
    tree = {"code": dict(enumerate(labels))}
    rows = {"data": {"code": list(range(300)) * 2, "city": labels * 2}, "target": "city"}
    assert "class shares" not in treeviz.render(tree, "svg", **rows)
    assert "n=2" in treeviz.render(tree, "txt", **rows)
    assert "city 7" in treeviz.render(tree, "txt", view="segments", event="city 7", **rows)
    with pytest.raises(treeviz.TreevizError, match="name it as event"):
        treeviz.render(tree, "txt", view="segments", **rows)


@pytest.mark.parametrize("size", [None, "slide", (3.4, 2.6), (2.4, 1.6)])
def test_where_every_leaf_names_one_class_a_picture_heads_each_with_its_rate(size):
    model, rows, _ = loans()
    drawn = layout_of(model, **({"size": size} if size else {})).diagram
    rates = model.tree_.value[:, 0, 0] * 100
    for node in filter(lambda node: node.is_leaf, drawn):
        assert is_rounded(float(re.match(r"([\d.]+)%\sDefault", node.text)[1]), rates[node.id])
        assert node.text.count("Default") == 1
    assert set(model.predict(rows)) == {"Repaid"}
    assert "every leaf predicts Repaid" in drawn.notes() or size == (2.4, 1.6)
    assert sum("→ Repaid" in line for line in outline(model)) == 8
    assert layout_of(model, merge=True).diagram.heading[0] == "Repaid"


def test_a_weighted_rare_event_keeps_its_rates_longer_than_its_counts():
    drawn = layout_of(loans(class_weight="balanced", max_leaf_nodes=14)[0], size="3.4x").diagram
    leaves = [node.text for node in drawn if node.is_leaf]
    assert all("% Default" in text and "n=" not in text for text in leaves)


def test_a_folded_trees_scale_spans_the_nodes_that_show():
    model = loans(max_leaf_nodes=None, min_samples_leaf=1)[0]
    drawn = job_of(model, max_depth=2).diagram()
    [scale] = [key for key in drawn.legend if key.before]
    assert float(scale.text[:-1]) == max(map(rate_of, drawn)) < 100


def test_accuracy_says_that_it_leaves_out_the_rows_that_reach_no_leaf():
    rows = [{"a": "x", "y": "p"}, {"a": "z", "y": "p"}, {"a": "new", "y": "p"}]
    text = treeviz.render({"a": {"x": "p", "z": "q"}}, data=rows, target="y")
    assert "50% right of the rows that reach a leaf" in text


def test_a_share_that_ends_in_a_half_rounds_one_way():
    assert rate_percents(np.array([0.125, np.nextafter(0.125, 1)])).tolist() == ["12%", "12%"]
