"""A Pipeline's drawing, dict rows and portable file agree with its live steps."""

import json

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import preprocessing as pre
from sklearn.datasets import load_breast_cancer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.tree import DecisionTreeClassifier

import treeviz
from support import outline
from treeviz import TreevizError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")


def fitted(table, y, *steps):
    final = [] if hasattr(steps[-1], "predict") else [DecisionTreeClassifier(random_state=0)]
    return make_pipeline(*steps, *final).fit(table.copy(), y)


def booster():
    return xgboost.XGBClassifier(n_estimators=1)


def assert_all_agree(model, table):
    leaves = np.ravel(model[-1].apply(model[:-1].transform(table.copy()))).tolist()
    live = treeviz.load(model, 0)
    for tree in (live, treeviz.load(json.loads(live.to_json()))):
        assert tree.apply(table).tolist() == leaves
        assert tree.apply(table.to_dict("records")).tolist() == leaves
    return live


def test_none_passes_an_imputer_that_fills_only_nan():
    table = pd.DataFrame({"city": ["Lima", "Oslo", None] * 36}, dtype=object)
    steps = SimpleImputer(strategy="constant", fill_value="Blank"), pre.OneHotEncoder()
    tree = assert_all_agree(fitted(table, [0, 0, 1] * 36, *steps), table)
    assert "city is None → 1 (n=36)" in outline(tree, details=["count"])


def test_zeros_of_a_sparse_union_are_missing_to_xgboost():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, 4, (500, 2)), columns=["a", "b"])
    steps = make_union(pre.OneHotEncoder(handle_unknown="ignore"), pre.MaxAbsScaler()), booster()
    assert_all_agree(fitted(table, (table["a"] == 0) ^ (table["b"] > 1), *steps), table)


def test_a_value_under_a_logarithms_floor_is_missing():
    table = pd.DataFrame({"gain": np.random.default_rng(0).normal(0, 3, 500)})
    y = (table["gain"] < -1) | (table["gain"] > 2)
    tree = assert_all_agree(fitted(table, y, pre.FunctionTransformer(np.log1p)), table)
    assert "A value under -1 counts as missing in: gain" in outline(tree)


@pytest.mark.parametrize("beside", [np.float32, np.float64])
def test_a_scaler_that_was_fitted_on_float32(beside):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(50, 3, (500, 2)).round(1), columns=["d", "e"])
    table = table.astype({"d": np.float32, "e": beside})
    model = fitted(table, rng.random(500) < (table["d"] - 45) / 10, pre.StandardScaler(), booster())
    tree = assert_all_agree(model, table)
    for step in (step for at in range(100) for step in tree.explain(table[at : at + 1]).steps):
        _, _, value, *_, sign, limit = step.text.replace(",", "").split()
        assert (float(value) < float(limit)) == (sign == "<") and len(value) <= 4


def test_steps_that_write_on_their_input_get_a_copy():
    rows = np.arange(40.0).reshape(20, 2)
    model, before = fitted(rows, np.arange(20) > 9, pre.StandardScaler(copy=False)), rows.copy()
    assert outline(model, data=rows, row=15)[0] == "Row 15: predicted True"
    np.testing.assert_array_equal(rows, before)


def test_a_power_transformer_on_values_of_any_size():
    data = load_breast_cancer(as_frame=True)
    table = data.data.assign(tiny=np.random.default_rng(0).gamma(2, 1e-6, 569) - 1e-5)
    for columns in (table, table[["tiny"]]):
        tree = assert_all_agree(fitted(columns, data.target, pre.PowerTransformer()), columns)
        assert "transformed" not in str(tree.rules())


def test_a_bin_starts_at_its_edge():
    table = pd.DataFrame({"rooms": np.arange(9.0).repeat(5)})
    model = fitted(table, table["rooms"] >= 4, pre.KBinsDiscretizer(2, encode="ordinal"))
    assert " < 4 → False" in outline(assert_all_agree(model, table))[1]


def test_a_column_that_disagrees_with_the_live_steps_keeps_its_encoded_name():
    table = pd.DataFrame({"a": np.arange(20.0)})
    model = fitted(table, table["a"] > 9, pre.StandardScaler())
    # Now the step's fitted numbers no longer say what it does to a named column.
    model[0].transform = lambda rows: (
        (rows["a"].to_numpy()[:, None] - 14) if hasattr(rows, "iloc") else rows
    )
    tree = treeviz.load(model)
    assert outline(tree)[1].startswith("a (transformed) ≤")
    assert tree.predict(table).tolist() == model.predict(table).tolist()
    with pytest.raises(TreevizError, match="route with the pipeline itself"):
        treeviz.load(json.loads(tree.to_json())).predict(table)
