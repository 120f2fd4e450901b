"""CatBoost's binary files, and the statistics that it splits categories by."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

import treeviz
from support import run
from treeviz import TreevizError

catboost = pytest.importorskip("catboost")
CATEGORIES = ["city", "plan", "flag"]


def table(size, seed, unseen=()):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "age": np.where(rng.random(size) < 0.1, np.nan, rng.normal(size=size).round(2)),
            "city": rng.choice(["Lima", "Oslo", "北京", "Pune", "Accra", *unseen], size),
            "plan": rng.integers(0, 7 + len(unseen), size),
            "flag": rng.choice(["a", "b"], size),
        }
    )
    mixed = rows.city.isin(["Lima", "北京"]) ^ (rows.plan < 3)
    return rows, ((rows.age > 0) * 1 + mixed + ((rows.flag == "a") ^ (rows.city > "M"))) % 3


def fit(kind="CatBoostClassifier", classes=2, **settings):
    rows, target = table(1_500, 0)
    settings = {"iterations": 210, "depth": 4, "learning_rate": 0.2, **settings}
    model = getattr(catboost, kind)(
        cat_features=CATEGORIES, verbose=0, allow_writing_files=False, thread_count=1, **settings
    )
    return model.fit(rows, target % classes)


@pytest.fixture(scope="module")
def model():
    return fit()


ROWS = table(400, 1, unseen=["never seen"])[0]


@pytest.mark.parametrize(
    "settings",
    [
        {"classes": 3, "nan_mode": "Max"},
        {"kind": "CatBoostRegressor", "classes": 3, "grow_policy": "Depthwise", "iterations": 30},
        {"simple_ctr": ["Buckets", "BinarizedTargetMeanValue", "Counter"], "iterations": 30},
    ],
)
def test_rows_reach_catboosts_leaves(settings):
    fitted = fit(**settings)
    expected = fitted.calc_leaf_indexes(catboost.Pool(ROWS, cat_features=CATEGORIES))
    loaded = treeviz.load(fitted)
    assert any(feature.statistic for feature in loaded.forest.features)
    np.testing.assert_array_equal(loaded.apply(ROWS), expected)


def test_combined_statistics_route_and_explain_as_in_catboost(model):
    loaded = treeviz.load(model)
    parts = [p for f in loaded.forest.features if f.statistic for p in f.statistic.parts[1:]]
    assert any(p.border is not None for p in parts) and any(p.category for p in parts)
    for found in (loaded, treeviz.load(json.loads(loaded.to_json()))):
        np.testing.assert_allclose(found.predict_proba(ROWS), model.predict_proba(ROWS), atol=1e-9)
    pool = catboost.Pool(ROWS, cat_features=CATEGORIES)
    expected = model.get_feature_importance(pool, type="ShapValues")
    np.testing.assert_allclose(loaded.contributions(ROWS).values, expected[:, :-1], atol=1e-6)


def test_explanations_name_the_rows_own_categories(model):
    row = {"age": 0.5, "city": "Lima", "plan": 2, "flag": "a"}
    assert re.search(r"city +Lima", str(treeviz.load(model).explain(row)))
    steps = [step for index in range(9) for step in treeviz.load(model, index).explain(row).steps]
    assert any("target statistic of city" in s.text and "(for Lima" in s.text for s in steps)
    assert "reached no leaf" not in treeviz.render(model, data=ROWS, width=200)
    with pytest.raises(TreevizError, match="'city' is missing"):
        treeviz.load(model).classify({**row, "city": None})


def test_statistics_behind_a_pipeline():
    rows, target = table(500, 0)
    steps = make_column_transformer(
        (SimpleImputer(), ["age"]), remainder="passthrough", verbose_feature_names_out=False
    ).set_output(transform="pandas")
    booster = catboost.CatBoostRegressor(
        20, cat_features=CATEGORIES, verbose=0, allow_writing_files=False
    )
    pipeline = make_pipeline(steps, booster).fit(rows, target)
    loaded = treeviz.load(pipeline)
    np.testing.assert_allclose(loaded.predict(ROWS), pipeline.predict(ROWS))
    found = loaded.contributions(ROWS)
    np.testing.assert_allclose(found.base + found.values.sum(axis=1), pipeline.predict(ROWS))
    assert "target statistic of" in str(loaded.explain(ROWS.iloc[0]))


def test_a_binary_file_classifies_a_csv(model, tmp_path):
    model.save_model(tmp_path / "model.cbm")
    ROWS.to_csv(tmp_path / "rows.csv", index=False)
    lines = run("classify", "model.cbm", "rows.csv", cwd=tmp_path).out.splitlines()[1:]
    assert [int(line.rpartition(",")[2]) for line in lines] == model.predict(ROWS).tolist()


def test_a_damaged_binary_file_is_an_error(model, tmp_path):
    model.save_model(path := tmp_path / "model.cbm")
    path.write_bytes(path.read_bytes()[:2_000])
    with pytest.raises(TreevizError, match="CatBoost cannot read it"):
        treeviz.load(path)


def test_a_binary_file_without_catboost(monkeypatch, tmp_path):
    monkeypatch.setattr("treeviz.readers.models.catboost.find_spec", lambda _: None)
    (tmp_path / "model.cbm").write_bytes(b"CBM1" + bytes(20))
    with pytest.raises(TreevizError, match="pip install catboost"):
        treeviz.load(tmp_path / "model.cbm")
