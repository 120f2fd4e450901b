"""Names meet the thing that they name."""

from collections import namedtuple

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.datasets import load_iris
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.tree import DecisionTreeClassifier

import treeviz
from support import outline
from treeviz import TreevizError

IRIS = load_iris(as_frame=True)
X, Y = IRIS.data.set_axis(["sl", "sw", "pl", "pw"], axis=1), IRIS.target
MODEL = DecisionTreeClassifier(random_state=0).fit(X, Y)


def test_a_models_own_labels_keep_their_classes_in_any_order():
    labels = np.array(["virginica", "setosa", "versicolor"])[Y]
    model = DecisionTreeClassifier(random_state=0).fit(X, labels)
    assert treeviz.load(model, class_names=pd.unique(labels)).predict(X).tolist() == list(labels)
    with pytest.raises(TreevizError, match="would give the label 'setosa' to another class"):
        treeviz.load(model, class_names=["other", "setosa", "virginica"])


def test_a_models_own_feature_names_keep_their_columns_in_any_order():
    tree = treeviz.load(MODEL, feature_names=sorted(X.columns))
    assert tree.predict(X).tolist() == list(Y) and outline(tree) == outline(MODEL)


def test_rows_with_names_are_read_by_name():
    Row = namedtuple("Row", "pw pl sw sl")
    rows = [Row(*values[::-1]) for values in X.to_numpy().tolist()]
    assert treeviz.load(MODEL).predict(rows).tolist() == list(Y)
    assert treeviz.load(MODEL).classify(rows[-1]) == 2
    numbered = treeviz.load({1: {"a": "x", "b": "y"}})
    assert numbered.predict(pd.DataFrame({1: ["a"], 2: ["b"]})).tolist() == ["x"]


def test_a_target_is_aligned_by_its_index():
    shuffled = Y.sample(frac=1, random_state=0)
    assert "100% right in all" in outline(MODEL, data=X, target=shuffled)


def test_a_target_may_hold_the_given_names():
    assert "100% right in all" in outline(MODEL, class_names=[1, 2, 3], data=X, target=Y + 1)
    assert "100% right in all" in outline(MODEL, class_names=[1, 2, 3], data=X, target=Y)
    with pytest.raises(TreevizError, match="class_names"):
        outline(MODEL, class_names=[1, 2, 3], data=X[50:], target=Y[50:])


def test_names_and_colours_have_one_order():
    nodes = treeviz.render(
        {"f": {"a": "yes", "b": "no"}}, "dot", class_names=["N", "Y"], class_colors=["red", "green"]
    ).splitlines()
    [yes] = [line for line in nodes if '"Y"' in line or ">Y<" in line][:1]
    assert "#008000" in yes and "#ff0000" not in yes


@pytest.mark.parametrize(
    "model",
    [
        GradientBoostingClassifier(n_estimators=1),
        HistGradientBoostingClassifier(max_iter=1),
        xgboost.XGBClassifier(n_estimators=1),
        lightgbm.LGBMClassifier(n_estimators=1, verbose=-1),
    ],
)
def test_a_boosted_classifier_takes_class_names_with_a_target(model):
    names = IRIS.target_names
    for target in (Y, names[Y]):
        picture = treeviz.render(model.fit(X, Y), "svg", class_names=names, data=X, target=target)
        assert all(f">{name}<" in picture for name in names)


@pytest.mark.parametrize("vip", ["rare", "constant", "ordered"])
def test_lightgbm_category_names_go_to_the_category(vip):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"male": rng.integers(0, 2, 600)})
    table["vip"] = {
        "rare": pd.Categorical(["yes"] * 3 + ["no"] * 597),
        "constant": pd.Categorical(["no"] * 600, ["no", "yes"]),
        "ordered": pd.Categorical(rng.choice(["no", "yes"], 600), ["yes", "spare", "no"], True),
    }[vip]
    model = lightgbm.LGBMRegressor(n_estimators=1, verbose=-1)
    model.fit(table, table["male"] + (table["vip"] == "yes") / 2)
    tree, leaves = treeviz.load(model, 0), model.predict(table, pred_leaf=True)[:, 0].tolist()
    assert "male ≤ 0" in str(tree.rules()) and "male is" not in str(tree.rules())
    assert tree.apply(table).tolist() == tree.apply(table.to_dict("records")).tolist() == leaves
