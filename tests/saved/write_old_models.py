"""Writes old-models/: files from the installed XGBoost and LightGBM, with their own answers.

It was run with XGBoost 1.7.6 and LightGBM 3.3.5, and with XGBoost 2.1.4 and LightGBM 4.5.0.
"""

import json
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import xgboost

FOLDER = Path(__file__).with_name("old-models")
NUMBERS = ["male", "age", "fare"]


def made_up_rows():
    rng = np.random.RandomState(0)
    rows = pd.DataFrame({"male": rng.randint(0, 2, 120), "age": rng.randint(1, 80, 120) * 1.0})
    rows["fare"] = np.where(rng.rand(120) < 0.2, -999, rng.lognormal(3, 1, 120).round(2))
    rows["pclass"] = pd.Categorical(rng.randint(1, 4, 120))
    rows["port"] = pd.Categorical(rng.choice(["Cork", "Hull", "Oslo"], 120))
    rows["age"] = rows["age"].mask(rng.rand(120) < 0.15)
    score = 2 * (rows["pclass"] == 2) + 1.5 * (rows["port"] == "Hull") - 2 * rows["male"]
    score += rows["age"].fillna(90) / 30 + 2 * ((rows["fare"] < 0) | (rows["fare"] > 40))
    return rows, score


def xgboost_files(rows, score):
    """Each file's name, its model, and the columns that the model takes."""
    small = {"n_estimators": 2, "max_depth": 3}
    by_category = xgboost.XGBRegressor(tree_method="hist", enable_categorical=True, **small)
    yield "categories.json", by_category.fit(rows, score), list(rows)
    marked = xgboost.XGBRegressor(missing=-999, **small)
    yield "missing.json", marked.fit(rows[NUMBERS].fillna(-999), score), NUMBERS
    classes = xgboost.XGBClassifier(n_estimators=1, max_depth=2)
    yield "classes.ubj", classes.fit(rows[NUMBERS], pd.qcut(score, 3, False)), NUMBERS


def lightgbm_files(rows, score):
    small = {"num_leaves": 8, "min_child_samples": 3, "min_data_per_group": 3, "verbose": -1}
    yield "categories.txt", lightgbm.train(small, lightgbm.Dataset(rows, score), 2), list(rows)
    constant = lightgbm.Dataset(rows[NUMBERS], score * 0 + 2)
    yield "one-leaf.txt", lightgbm.train(small, constant, 1), NUMBERS


def leaves_by(model, rows):
    if isinstance(model, lightgbm.Booster):
        return model.predict(rows, pred_leaf=True)
    matrix = xgboost.DMatrix(rows, missing=model.missing, enable_categorical=True)
    return model.get_booster().predict(matrix, pred_leaf=True)


def main():
    FOLDER.mkdir(exist_ok=True)
    rows, score = made_up_rows()
    rows.to_csv(FOLDER / "rows.csv", index=False)
    for library, files in ((xgboost, xgboost_files), (lightgbm, lightgbm_files)):
        prefix, answers = f"{library.__name__}-{library.__version__[:3]}", {}
        for name, model, columns in files(rows, score):
            model.save_model(str(FOLDER / f"{prefix}-{name}"))
            answers[name] = (
                leaves_by(model, rows[columns]).astype(int).reshape(len(rows), -1).T.tolist()
            )
        (FOLDER / f"{prefix}.leaves.json").write_text(json.dumps(answers) + "\n")


if __name__ == "__main__":
    main()
