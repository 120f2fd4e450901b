"""Whole models against their own libraries and shap, on one thread."""

import json
import sys
from functools import cache
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

import treeviz
from timing import program

TREEVIZ = Path(sys.executable).with_name("treeviz")
XGBOOST = f"XGBoost {xgboost.__version__}"
HAS_QUADRATURE = tuple(map(int, xgboost.__version__.split(".")[:2])) >= (3, 4)
SHAP_ROWS = 500  # shap takes minutes on the forest, and its time is in step with its rows
WATERFALL = """
import sys, matplotlib; matplotlib.use("agg")
import matplotlib.pyplot, pandas, shap, xgboost
row = pandas.read_csv(sys.argv[2])[:1]
explainer = shap.TreeExplainer(xgboost.Booster(model_file=sys.argv[1]))
shap.plots.waterfall(explainer(row)[0], show=False)
matplotlib.pyplot.savefig(sys.argv[3], dpi=150, bbox_inches="tight")
"""
CLASSIFY = """
import sys, pandas, xgboost
rows = pandas.read_csv(sys.argv[2])
chance = xgboost.Booster(model_file=sys.argv[1]).inplace_predict(rows)
rows = rows.assign(prediction=(chance > 0.5) * 1, no=1 - chance, yes=chance)
rows.to_csv(sys.argv[3], index=False)
"""
IMPORTANCE = "import sys, xgboost; print(xgboost.Booster(model_file=sys.argv[1]).get_score())"


@cache
def fitted(seed):
    """Three models, and 100,000 rows that they have not seen."""
    X, y = make_classification(110_000, 30, n_informative=15, flip_y=0.05, random_state=seed)
    X = X.round(4)
    X[np.random.default_rng(seed).random(X.shape) < 0.03] = np.nan
    settings = {"objective": "binary:logistic", "max_depth": 6, "eta": 0.1, "nthread": 1}
    booster = xgboost.train(settings, xgboost.DMatrix(X[:10_000], y[:10_000]), 300)
    settings = {"objective": "binary", "num_threads": 1, "verbose": -1}
    light = lightgbm.train(settings, lightgbm.Dataset(X[:10_000], y[:10_000]), 300)
    forest = RandomForestClassifier(100, random_state=seed).fit(X[:5_000], y[:5_000])
    return booster, light, forest, X[10_000:]


def contributions(seed, folder):
    import shap

    booster, light, forest, X = fitted(seed)
    explainer = shap.TreeExplainer(forest)
    peers = {
        XGBOOST: (booster, lambda rows: booster.predict(xgboost.DMatrix(rows), pred_contribs=True)),
        "LightGBM": (light, lambda rows: light.predict(rows, pred_contrib=True, num_threads=1)),
        "shap on the forest": (
            forest,
            lambda rows: explainer.shap_values(rows, check_additivity=False),
        ),
    }
    for peer, (source, theirs) in peers.items():
        model, target = treeviz.load(source), 2 if source is booster and HAS_QUADRATURE else 5
        for count, wanted in ((10_000, target), (1, 1)):
            timed = min(count, SHAP_ROWS) if source is forest else count
            yield (
                *(
                    f"contributions, {count:,} row{'s' * (count > 1)}",
                    model.forest.n_nodes,
                    peer,
                    wanted,
                ),
                lambda m=model, n=count: m.contributions(X[:n]),
                lambda job=theirs, n=timed: job(X[:n]),
                count / timed,
            )


def model_predict(seed, folder):
    booster, light, forest, X = fitted(seed)
    for peer, source, target, theirs in (
        (XGBOOST, booster, 1 / 3, lambda: booster.inplace_predict(X)),
        ("LightGBM", light, 1 / 1.5, lambda: light.predict(X, num_threads=1)),
        ("the forest", forest, 1 / 1.5, lambda: forest.predict(X)),
    ):
        model = treeviz.load(source)
        yield (
            "predict, 100,000 rows",
            model.forest.n_nodes,
            peer,
            target,
            lambda m=model: m.predict(X),
            theirs,
        )


def model_open(seed, folder):
    booster = fitted(seed)[0]
    booster.save_model(folder / "model.json")
    model = treeviz.load(booster)
    (folder / "ours.json").write_text(model.to_json())
    for kind, path in (("XGBoost's", folder / "model.json"), ("portable", folder / "ours.json")):
        yield (
            *(f"load, 300 trees, {kind} JSON", model.forest.n_nodes, "json.load", 1 / 3),
            lambda p=path: treeviz.load(p),
            lambda p=path: json.loads(p.read_bytes()),
        )


def model_views(seed, folder):
    import shap
    from matplotlib import pyplot

    booster, _, _, X = fitted(seed)
    model, explainer = treeviz.load(booster), shap.TreeExplainer(booster)

    def saved(draw):
        draw()
        pyplot.savefig(folder / "theirs.png", dpi=150, bbox_inches="tight")
        pyplot.close()

    yield (
        *("why, to PNG", model.forest.n_nodes, "shap's waterfall", 2),
        lambda: treeviz.save(model, folder / "ours.png", view="why", row=X[0]),
        lambda: saved(lambda: shap.plots.waterfall(explainer(X[:1])[0], show=False)),
    )
    yield (
        *("overview, to PNG", model.forest.n_nodes, "XGBoost's plot_importance", 2),
        lambda: treeviz.save(model, folder / "ours.png", view="overview"),
        lambda: saved(lambda: xgboost.plot_importance(booster, max_num_features=12)),
    )


def model_commands(seed, folder):
    booster, _, _, X = fitted(seed)
    model, one, many, out = (folder / name for name in ("model.json", "one.csv", "many.csv", "out"))
    named = booster.copy()
    named.feature_names = [f"x{column}" for column in range(30)]
    named.save_model(model)
    table, nodes = pd.DataFrame(X, columns=named.feature_names), treeviz.load(named).forest.n_nodes
    table[:1].to_csv(one, index=False)
    table.to_csv(many, index=False)
    picture, python = out.with_suffix(".png"), (sys.executable, "-c")
    yield (
        *("Cold draw, why, to PNG", nodes, "a shap script", 3),
        lambda: program(
            TREEVIZ, "draw", model, "--view", "why", "--data", one, "--row", 0, "-o", picture
        ),
        lambda: program(*python, WATERFALL, model, one, picture),
    )
    yield (
        *("Cold info", nodes, "a script of XGBoost's get_score", 2),
        lambda: program(TREEVIZ, "info", model),
        lambda: program(*python, IMPORTANCE, model),
    )
    yield (
        *("classify --proba, 100,000 rows", nodes, "a pandas and XGBoost script", 1),
        lambda: program(TREEVIZ, "classify", model, many, "--proba", "-o", out),
        lambda: program(*python, CLASSIFY, model, many, out),
    )


JOBS = {
    job.__name__: job
    for job in (contributions, model_predict, model_open, model_views, model_commands)
}
