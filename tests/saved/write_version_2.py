"""How version-2/ was made. Those files stand for what users have saved, so do not run it again."""

import json
from pathlib import Path

import pandas as pd
import xgboost
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

import treeviz

HERE = Path(__file__).parent
TABLE = pd.read_csv(HERE / "version-1" / "rows.csv")
ROWS = TABLE[["age", "pay"]]

if __name__ == "__main__":
    plans, labels = TABLE["plan"].factorize(sort=True)
    booster = xgboost.XGBClassifier(n_estimators=3, max_depth=2).fit(ROWS, plans)
    forest = make_pipeline(SimpleImputer(), RandomForestRegressor(3, max_depth=3, random_state=0))
    answers = {
        "booster": booster.predict_proba(ROWS[:12]).tolist(),
        "forest": forest.fit(ROWS, TABLE["spend"]).predict(ROWS[:12]).tolist(),
    }
    for name, model in (
        ("booster", treeviz.load(booster, class_names=labels)),
        ("forest", treeviz.load(forest)),
    ):
        (HERE / "version-2" / f"{name}.json").write_text(model.to_json(), "utf-8")
    (HERE / "version-2" / "answers.json").write_text(json.dumps(answers) + "\n")
