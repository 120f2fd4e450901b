"""Writes version-1/: a portable file from every reader, with its library's answers for rows.csv.

The files in the repository were written by treeviz 0.1.0. They stand for what users have saved,
so they are never written again; this script records how they were made.
"""

import json
from pathlib import Path

import catboost
import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn import ensemble, tree
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

import treeviz

FOLDER = Path(__file__).with_name("version-1")
NUMBERS = ["age", "pay"]


def made_up_rows():
    rng = np.random.default_rng(1)
    rows = pd.DataFrame({"age": rng.integers(18, 80, 160), "pay": rng.lognormal(3, 0.6, 160)})
    rows["city"] = rng.choice(["Lima", "Oslo", "Pune", "Rome"], 160)
    rows["pay"] = rows["pay"].round(2).mask(rng.random(160) < 0.15)
    score = (rows["age"] - 45) / 15 + 2 * rows["city"].isin(["Lima", "Rome"])
    rows["spend"] = (score + rows["pay"].fillna(60) / 15 + rng.normal(size=160) / 2).round(2)
    rows["plan"] = pd.qcut(rows["spend"], [0, 0.5, 0.85, 1], ["basic", "plus", "pro"]).astype(str)
    return rows


def models(rows):
    """Each model with the index to save, and that tree's leaves by the library's own account."""
    numbers, plan, spend = rows[NUMBERS], rows["plan"], rows["spend"]
    mixed, full = rows[[*NUMBERS, "city"]].astype({"city": "category"}), numbers.fillna(0)
    small = {"max_leaf_nodes": 5, "random_state": 0}

    model = tree.DecisionTreeClassifier(**small).fit(numbers, plan)
    yield "classifier", model, 0, model.apply(numbers)
    model = tree.DecisionTreeRegressor(**small).fit(numbers, spend)
    yield "regressor", model, 0, model.apply(numbers)
    model = tree.DecisionTreeClassifier(**small).fit(numbers, rows[["plan", "city"]])
    yield "two-outputs", model, 0, model.apply(numbers)
    model = ensemble.RandomForestClassifier(3, **small).fit(numbers, plan)
    yield "forest", model, 1, model.apply(numbers)[:, 1]
    model = ensemble.AdaBoostClassifier(n_estimators=3, random_state=0).fit(full, plan)
    yield "adaboost", model, 1, model.estimators_[1].apply(numbers.to_numpy())
    model = ensemble.IsolationForest(n_estimators=2, max_samples=8, random_state=0).fit(full)
    yield "isolation", model, 1, model.estimators_[1].apply(numbers.to_numpy())
    model = ensemble.GradientBoostingRegressor(n_estimators=2, max_depth=2, random_state=0)
    yield "gradient-boosting", model.fit(rows[["age"]], spend), 1, model.apply(rows[["age"]])[:, 1]
    model = ensemble.HistGradientBoostingRegressor(max_iter=2, max_leaf_nodes=5)
    yield "histogram-boosting", model.fit(mixed, spend), 1, None

    model = xgboost.XGBClassifier(n_estimators=2, max_depth=2, enable_categorical=True)
    model.fit(mixed, plan.astype("category").cat.codes)
    yield "xgboost", model, 3, model.apply(mixed)[:, 3]
    model = xgboost.XGBRegressor(n_estimators=1, max_depth=2).fit(rows[["age"]], spend)
    yield "xgboost-complete", model, 0, model.apply(rows[["age"]]).ravel()

    quiet = {"n_estimators": 2, "num_leaves": 5, "min_child_samples": 8, "verbose": -1}
    model = lightgbm.LGBMRegressor(min_data_per_group=5, **quiet).fit(mixed, spend)
    yield "lightgbm", model, 1, model.predict(mixed, pred_leaf=True)[:, 1]
    model = lightgbm.LGBMRegressor(linear_tree=True, **quiet).fit(numbers, spend)
    yield "lightgbm-linear", model, 1, model.predict(numbers, pred_leaf=True)[:, 1]

    quiet = {"iterations": 2, "depth": 3, "verbose": 0, "allow_writing_files": False}
    model = catboost.CatBoostRegressor(one_hot_max_size=9, cat_features=["city"], **quiet)
    yield "catboost", model.fit(mixed, spend), 1, model.calc_leaf_indexes(mixed)[:, 1]
    model = catboost.CatBoostRegressor(cat_features=["city"], **quiet)
    yield "catboost-statistics", model.fit(mixed[["city"]], spend), 0, None

    def piped(numeric, final, **details):
        encoder = OneHotEncoder(handle_unknown="ignore")
        steps = [(make_pipeline(*numeric), NUMBERS), (encoder, ["city"])]
        return make_pipeline(make_column_transformer(*steps, **details), final).fit(mixed, spend)

    model = piped([SimpleImputer(), StandardScaler()], tree.DecisionTreeRegressor(max_depth=3))
    yield "pipeline", model, 0, model[-1].apply(model[0].transform(mixed))
    booster = xgboost.XGBRegressor(n_estimators=1, max_depth=3)
    model = piped([SimpleImputer(), MinMaxScaler()], booster, sparse_threshold=1)
    yield "pipeline-sparse", model, 0, model[-1].apply(model[0].transform(mixed)).ravel()
    model = piped([SimpleImputer(), PCA(2)], tree.DecisionTreeRegressor(max_depth=2))
    yield "pipeline-pca", model, 0, None


HAND_MADE = {
    "id3": {"city": {"Lima": "好", "Oslo": "no", "Pune": "no", "Rome": {"pay": {None: "?"}}}},
    "keys": {"age": {"<=30": "young", ">30": {"city": {"=Lima": "near", "!=Lima": "far"}}}},
    "questions": {"age < 50": [{"city = Oslo": [1.5, 2.5]}, 4.0]},
    "records": {"feature": "city", "children": {"Lima": "a", "Oslo": "b"}, "default": "c"},
    "columns": {"spInd": 0, "spVal": 40, "left": "old", "right": "young"},
    "d3": {"name": "age <= 30", "children": [{"name": "a"}, {"name": "b"}]},
}

if __name__ == "__main__":
    assert treeviz.__version__ == "0.1.0"
    rows, answers = made_up_rows(), {}
    rows.to_csv(FOLDER / "rows.csv", index=False)
    entries = [*models(rows), *((name, source, 0, None) for name, source in HAND_MADE.items())]
    for name, source, index, leaves in entries:
        path = FOLDER / f"{name}.json"
        path.write_text(treeviz.load(source, index).to_json(), "utf-8")
        try:
            predictions = treeviz.load(path).predict(rows, default=None).tolist()
        except treeviz.TreevizError:
            predictions = None
        leaves = None if leaves is None else np.asarray(leaves, int).tolist()
        answers[name] = {"leaves": leaves, "predictions": predictions}
    lines = (f"{json.dumps(name)}: {json.dumps(answer)}" for name, answer in answers.items())
    (FOLDER.parent / "version-1-answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
