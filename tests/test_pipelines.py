"""Pipelines read in the user's own terms, and route as they predict."""

import json
import pickle
import re

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xgboost
from sklearn import preprocessing as pre
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import treeviz
from support import run
from test_models import probes
from treeviz import TreevizError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")


def customers(missing=True):
    rng = np.random.default_rng(3)
    table = pd.DataFrame(
        {
            "tenure": rng.integers(1, 72, 600).astype(float),
            "city": rng.choice(
                ["Lima", "Oslo", "Pune", "Rome", "Rare"], 600, p=[0.3, 0.3, 0.2, 0.19, 0.01]
            ),
            "spend": rng.lognormal(3, 1, 600),
            "plan": rng.choice(["basic", "plus", "pro"], 600),
        }
    )
    churn = (table["tenure"] <= 32) ^ (table["city"] == "Lima") | (table["spend"] > 60) & (
        table["plan"] != "plus"
    )
    if missing:
        table.loc[:40, "spend"] = np.nan
        table.loc[30:70, "city"] = np.nan
        churn[:40] = True
    return table, (churn ^ (rng.random(600) < 0.05)).astype(int)


def pipeline(numeric, categorical, model=None, **details):
    steps = [
        ("num", make_pipeline(*numeric), ["tenure", "spend"]),
        ("cat", make_pipeline(*categorical), ["city", "plan"]),
    ]
    return make_pipeline(
        ColumnTransformer(steps, **details),
        DecisionTreeClassifier(max_depth=6, random_state=0) if model is None else model,
    )


def usual(model=None, **details):
    encoder = pre.OneHotEncoder(handle_unknown="ignore")
    return pipeline(
        [SimpleImputer(), pre.StandardScaler()],
        [SimpleImputer(strategy="most_frequent"), encoder],
        model,
        **details,
    )


def assert_alike(model, table, missing=True, strangers=True, leaves=None):
    """The portable form has no live steps, so it tests the translated conditions alone."""
    found = treeviz.load(model, 0)
    rows = probes(found, table, missing)
    rows = rows[~(rows["tenure"] < 0.5) & ~(rows["spend"] < 1e-3)]
    if strangers:
        rows = pd.concat([rows, table.assign(city="Nowhere")], ignore_index=True)
    expected = np.asarray((leaves or model[-1].apply)(model[:-1].transform(rows))).reshape(
        len(rows), -1
    )[:, 0]
    for tree in (found, treeviz.load(json.loads(found.to_json()))):
        np.testing.assert_array_equal(tree.apply(rows), expected)
    np.testing.assert_array_equal(found.apply(rows.to_dict("records")), expected)
    return found


def test_no_encoded_name_or_scaled_number_is_in_sight():
    table, churn = customers()
    model = usual().fit(table, churn)
    found = assert_alike(model, table)
    np.testing.assert_array_equal(found.predict(table), model.predict(table))
    np.testing.assert_array_equal(
        found.predict(pl.DataFrame(table.dropna().to_dict("list"))), model.predict(table.dropna())
    )
    text = treeviz.render(found, direction="right", width=300)
    assert "≤ 32.5" in text and "is Lima" in text and "is not Lima" in text
    assert "or missing:" not in text and "or missing →" not in text
    assert not re.search(r"__|city_|plan_|[≤>] -?0\.5\b|[≤>] -", text)
    assert "city is Lima" in str(found.rules())
    assert found.classify({"tenure": 9, "city": "Oslo", "spend": None, "plan": "pro"}) == 1


SCALERS = [
    *(pre.MinMaxScaler(), pre.RobustScaler(), pre.MaxAbsScaler(), pre.PowerTransformer()),
    *(pre.PowerTransformer("box-cox"), pre.QuantileTransformer(n_quantiles=50)),
    *(
        pre.FunctionTransformer(np.log1p),
        pre.KBinsDiscretizer(encode="ordinal"),
        pre.Binarizer(threshold=30),
    ),
]


@pytest.mark.parametrize("scaler", SCALERS, ids=str)
def test_scalers(scaler):
    table, churn = customers()
    model = pipeline(
        [SimpleImputer(add_indicator=scaler is SCALERS[0]), scaler],
        [pre.OneHotEncoder(handle_unknown="ignore")],
    )
    assert {f.name for f in assert_alike(model.fit(table, churn), table).features} <= set(table)


ENCODERS = [
    [pre.OneHotEncoder(drop="first", handle_unknown="ignore")],
    [pre.OneHotEncoder(min_frequency=120, handle_unknown="infrequent_if_exist")],
    [pre.OneHotEncoder(handle_unknown="ignore", sparse_output=False), pre.StandardScaler()],
    [pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)],
    [SimpleImputer(strategy="constant", fill_value="unknown"), pre.TargetEncoder()],
]


@pytest.mark.parametrize("encoder", ENCODERS, ids=str)
def test_encoders(encoder):
    table, churn = customers()
    found = assert_alike(pipeline([pre.StandardScaler()], encoder).fit(table, churn), table)
    assert {f.name for f in found.features} == set(table)


def test_a_category_that_the_pipeline_refuses_is_named():
    table, churn = customers(missing=False)
    model = pipeline([pre.StandardScaler()], [pre.OneHotEncoder()]).fit(table, churn)
    found = assert_alike(model, table, strangers=False)
    with pytest.raises(TreevizError, match="'city' is 'Nowhere'"):
        found.predict(table.assign(city="Nowhere"))
    assert str(found.rules()).endswith("the branch of an unseen value, if it is a category")


@pytest.mark.parametrize("sparse_threshold", [0, 1])
@pytest.mark.parametrize(
    "numeric", [[pre.MinMaxScaler()], [SimpleImputer(), pre.MinMaxScaler()]], ids=str
)
def test_xgboost_after_sparse_or_dense_steps(sparse_threshold, numeric):
    table, churn = customers()
    booster = xgboost.XGBClassifier(n_estimators=2, max_depth=5)
    model = pipeline(
        numeric,
        [pre.OneHotEncoder(handle_unknown="ignore")],
        booster,
        sparse_threshold=sparse_threshold,
    )
    assert_alike(model.fit(table, churn), table)


def test_lightgbm_after_a_selector_and_pandas_output():
    table, churn = customers()
    model = usual(lightgbm.LGBMClassifier(n_estimators=2, verbose=-1), sparse_threshold=0)
    model.steps.insert(1, ("select", SelectKBest(k=6)))
    model.set_params(columntransformer__cat__onehotencoder__sparse_output=False).set_output(
        transform="pandas"
    )
    assert_alike(
        model.fit(table, churn), table, leaves=lambda rows: model[-1].predict(rows, pred_leaf=True)
    )


def test_float32_rows_follow_the_pipelines_own_arithmetic():
    rows = np.random.default_rng(0).normal(50, 9, (900, 3)).astype(np.float32)
    model = make_pipeline(pre.StandardScaler(), xgboost.XGBRegressor(n_estimators=1)).fit(
        rows, np.sin(rows).sum(axis=1)
    )
    np.testing.assert_array_equal(
        treeviz.load(model, 0).apply(rows), model[-1].apply(model[0].transform(rows)).ravel()
    )


def test_a_step_that_mixes_columns_keeps_its_names_and_routes(tmp_path):
    table, churn = customers()
    model = pipeline([SimpleImputer(), PCA(2)], [pre.OneHotEncoder(handle_unknown="ignore")]).fit(
        table, churn
    )
    found = treeviz.load(model)
    np.testing.assert_array_equal(found.predict(table), model.predict(table))
    text = treeviz.render(found, row=dict(table.iloc[99]), width=200)
    assert "pca0" in text and "is Lima" in text and "Made by PCA" in text
    with pytest.raises(TreevizError, match="comes from the step PCA"):
        treeviz.load(json.loads(found.to_json())).predict(table)
    (tmp_path / "m.pkl").write_bytes(pickle.dumps(model))
    table.to_csv(tmp_path / "t.csv", index=False)
    lines = run("classify", tmp_path / "m.pkl", tmp_path / "t.csv", "--trust-pickle").out.split()
    assert [int(line[-1]) for line in lines[1:]] == model.predict(table).tolist()


def test_a_search_around_a_pipeline_with_a_sentinel_for_missing():
    table, churn = customers()
    table["spend"] = table["spend"].fillna(-1)
    model = pipeline([SimpleImputer(missing_values=-1), pre.StandardScaler()], ENCODERS[0])
    search = GridSearchCV(model, {"decisiontreeclassifier__max_depth": [6]}, cv=2).fit(table, churn)
    portable = treeviz.load(json.loads(treeviz.load(search).to_json()))
    np.testing.assert_array_equal(portable.predict(table), search.predict(table))
    assert "-1 counts as missing" in treeviz.render(portable)


def test_an_imputer_that_reads_the_rest_of_the_row():
    table, churn = customers()
    model = pipeline([KNNImputer(), pre.StandardScaler()], ENCODERS[0]).fit(table, churn)
    found = treeviz.load(model)
    assert "≤ 32.5" in treeviz.render(found)
    for rows in (table, table.to_dict("records")):
        np.testing.assert_array_equal(found.predict(rows), model.predict(table))
    with pytest.raises(TreevizError, match="'spend' is missing"):
        treeviz.load(json.loads(found.to_json())).predict(table)


class AddRatio(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X[["tenure"]].assign(ratio=X["spend"] / X["tenure"])


def test_a_step_of_the_users_own():
    table, churn = customers()
    model = make_pipeline(AddRatio(), pre.StandardScaler(), DecisionTreeClassifier(max_depth=3))
    found = treeviz.load(model.fit(table, churn))
    assert "tenure (transformed)" in treeviz.render(found, direction="right")
    for rows in (table, table.to_dict("records")):
        np.testing.assert_array_equal(found.predict(rows), model.predict(table))


def test_a_pipeline_of_documents():
    documents = ["cheap pills", "lunch today", "cheap watches", "notes from today"]
    model = make_pipeline(CountVectorizer(), DecisionTreeClassifier(random_state=0))
    found = treeviz.load(model.fit(documents, ["spam", "ham", "spam", "ham"]))
    assert found.features[0].name in ("cheap", "today")
    assert found.predict(documents).tolist() == ["spam", "ham", "spam", "ham"]
    assert found.classify(["cheap lunch"]) == model.predict(["cheap lunch"])[0]
