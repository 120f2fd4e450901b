"""Rules and explanations, followed as a reader would follow them."""

import csv
import io
import operator
import re

import numpy as np
import pytest
import xgboost
from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris
from sklearn.tree import DecisionTreeRegressor

import treeviz
from support import SKY, fitted
from test_models import frame, numbers

COMPARE = {"≤": operator.le, ">": operator.gt, "<": operator.lt, "≥": operator.ge}


def holds(clause, table):
    if match := re.fullmatch(r"\((.+) is missing, or (not .+)\)", clause):
        return holds(f"{match[1]} is {match[2]}", table) | table[match[1]].isna()
    if clause.endswith(" or missing)"):
        inner = clause[1:].removesuffix(" or missing)")
        name = next(name for name in table if name in inner)
        return holds(inner, table) | table[name].isna()
    if match := re.fullmatch(r"(.+) is (missing|present)", clause):
        return table[match[1]].isna() == (match[2] == "missing")
    if match := re.fullmatch(r"(.+?) is (not )?(?:in )?\{?([^{}]+)\}?", clause):
        among = table[match[1]].astype(str).isin(match[3].split(", "))
        return (among != bool(match[2])) & table[match[1]].notna()
    low, low_sign, name, sign, bound = re.fullmatch(
        r"(?:(\S+) ([<≤]) )?(.+) ([<≤>≥]) (\S+)", clause
    ).groups()
    return COMPARE[sign](table[name], float(bound)) & (
        COMPARE[low_sign](float(low), table[name]) if low else True
    )


def follow(tree, table):
    leaves = np.full(len(table), -1)
    printed = [line for line in str(tree.rules()).splitlines() if not line.startswith("#")]
    for line, rule in zip(printed, tree.rules(), strict=True):
        clauses = line.partition(": if ")[2].partition(" then ")[0].split(" and ")
        chosen = np.all([holds(clause, table) for clause in clauses], axis=0)
        assert (leaves[chosen] == -1).all()
        leaves[chosen] = rule.leaf
    return leaves


@pytest.mark.parametrize("loader", [load_breast_cancer, load_diabetes])
def test_printed_rules_send_every_training_row_to_its_leaf(loader):
    model, data = fitted(loader, None)
    np.testing.assert_array_equal(follow(treeviz.load(model), data.data), model.apply(data.data))


def test_rules_with_missing_values_and_categories():
    table, signal, _ = frame()
    model = xgboost.XGBRegressor(n_estimators=2, max_depth=7, enable_categorical=True).fit(
        table, signal
    )
    np.testing.assert_array_equal(follow(treeviz.load(model, 0), table), model.apply(table)[:, 0])
    model = DecisionTreeRegressor(random_state=0).fit(table := table[["age", "net pay"]], signal)
    np.testing.assert_array_equal(follow(treeviz.load(model), table), model.apply(table))


def test_conditions_on_one_feature_are_merged():
    model = DecisionTreeRegressor().fit([[2], [3], [5]], [0, 1, 9])
    rules = treeviz.load(model, feature_names=["x"]).rules()
    assert str(rules[1]) == "if 2.5 < x ≤ 4 then 1 (n=1)"
    assert len(rules) == 3


def test_rules_as_csv_are_inert():
    rows = list(csv.reader(io.StringIO(treeviz.load({"x <= -1": ["=cmd()", -2]}).rules().to_csv())))
    assert rows[0][:3] == ["leaf", "rule", "prediction"]
    assert [row[:3] for row in rows[1:]] == [["1", "x ≤ -1", "'=cmd()"], ["2", "x > -1", "-2"]]


def test_explain():
    explanation = treeviz.load(SKY).explain({"sky": "rain", "wind": "weak"})
    assert str(explanation).splitlines() == [
        "1. sky = rain",
        "2. wind = weak",
        "Prediction: go (leaf #3)",
        "sky is rain, and wind is weak, so the tree gives go.",
    ]
    model, data = fitted(load_iris, 2)
    explanation = treeviz.load(model, class_names=data.target_names).explain(data.data.iloc[0])
    assert str(explanation.steps[0]) == "petal width (cm) = 0.2, so the branch ≤ 0.8"
    assert (explanation.leaf, explanation.prediction) == (1, "setosa")


def test_one_tree_of_an_ensemble_is_not_called_the_prediction():
    X, signal, _ = numbers()
    text = str(treeviz.load(xgboost.XGBRegressor(n_estimators=5).fit(X, signal), 3).explain(X[0]))
    assert "= missing" in text and "Contribution" in text
    assert "tree 3 of 5, round 3: this tree's output, not the model's prediction" in text


def test_a_right_to_left_name_does_not_turn_the_comparison():
    assert (
        str(treeviz.load({"عمر <= 9.5": ["a", "b"]}).rules()[0])
        == "if \u200eعمر\u200e ≤ 9.5 then a"
    )
