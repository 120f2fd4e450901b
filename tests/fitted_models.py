"""Every kind of whole model, with what its own library says of some rows."""

from typing import Any, NamedTuple

import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn import ensemble
from sklearn.tree import DecisionTreeRegressor


class Case(NamedTuple):
    model: Any
    rows: Any
    prediction: Any
    probabilities: Any = None
    save: Any = None  # writes the library's own file to a path
    tolerance: float = 1e-9


def table(missing=True, seed=0, n_rows=300):
    """Rows, and a target of each kind."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 5)).round(3)
    signal = X[:, 0] + X[:, 1] * X[:, 2] + np.abs(X[:, 3]) + rng.normal(size=n_rows) / 3
    if missing:
        X[rng.random(X.shape) < 0.08] = np.nan
    three = np.digitize(signal, np.quantile(signal, [0.2, 0.7]))
    return X, {
        "number": signal,
        "positive": np.exp(signal / 3),
        "share": 1 / (1 + np.exp(-signal)),
        "two": (signal > 1.3) * 1,
        "three": three,
        "words": np.array(["top", "low", "mid"])[three],
        "numbers": np.column_stack([signal, signal[::-1] * 3]),
        "labels": np.column_stack([signal > 1, signal[::-1] > 0, three == 1]) * 1,
        "answers": np.column_stack([three, signal[::-1] > 0]),
    }


def weights(n_rows=300):
    return np.random.default_rng(1).uniform(0.2, 3, n_rows)


SKLEARN = {
    "forest": ("RandomForestClassifier", "words", {}),
    "forest of two classes": ("RandomForestClassifier", "two", {"class_weight": "balanced"}),
    "forest with mixed leaves": ("RandomForestClassifier", "three", {"min_samples_leaf": 3}),
    "forest of two answers": ("RandomForestClassifier", "answers", {"max_depth": 5}),
    "forest regressor": ("RandomForestRegressor", "number", {}),
    "extra trees": ("ExtraTreesRegressor", "numbers", {"max_depth": 6}),
    "bag": ("BaggingClassifier", "words", {"max_features": 4, "bootstrap_features": True}),
    "small bag": ("BaggingClassifier", "words", {"max_samples": 4}),
    "bag regressor": ("BaggingRegressor", "number", {"max_features": 3}),
    **{
        f"gb {loss}": ("GradientBoostingRegressor", "number", {"loss": loss, "subsample": 0.7})
        for loss in ("squared_error", "absolute_error", "huber", "quantile")
    },
    "gb two": ("GradientBoostingClassifier", "two", {}),
    "gb exponential": ("GradientBoostingClassifier", "two", {"loss": "exponential"}),
    "gb three": ("GradientBoostingClassifier", "words", {}),
    "gb from zero": ("GradientBoostingClassifier", "three", {"init": "zero"}),
    **{
        f"hgb {loss}": ("HistGradientBoostingRegressor", "positive", {"loss": loss})
        for loss in ("squared_error", "absolute_error", "poisson", "gamma")
    },
    "hgb quantile": (
        "HistGradientBoostingRegressor",
        "number",
        {"loss": "quantile", "quantile": 0.8},
    ),
    "hgb two": ("HistGradientBoostingClassifier", "two", {}),
    "hgb three": ("HistGradientBoostingClassifier", "words", {"early_stopping": True}),
    "ada two": ("AdaBoostClassifier", "two", {}),
    "ada three": ("AdaBoostClassifier", "words", {}),
    "ada median": (
        "AdaBoostRegressor",
        "number",
        {"estimator": DecisionTreeRegressor(max_depth=4)},
    ),
    "isolation": ("IsolationForest", "number", {}),
    "isolation, some columns": (
        "IsolationForest",
        "number",
        {"max_features": 3, "contamination": 0.1},
    ),
}


def sklearn_case(name):
    kind, target, parameters = SKLEARN[name]
    X, targets = table(missing=not kind.startswith(("Gradient", "Ada")))
    size = {"max_iter" if kind.startswith("Hist") else "n_estimators": 8}
    model = getattr(ensemble, kind)(random_state=0, **size, **parameters)
    model.fit(X, targets[target], **{"sample_weight": weights()} if "Regr" in kind else {})
    rows = np.vstack([X, table(np.isnan(X).any(), seed=5)[0]])
    shares = model.predict_proba(rows) if hasattr(model, "predict_proba") else None
    return Case(model, rows, model.predict(rows), shares)


XGBOOST = {
    **{
        f"reg:{name}": ("positive", {})
        for name in ("squarederror", "squaredlogerror", "pseudohubererror", "absoluteerror")
    },
    **dict.fromkeys(("count:poisson", "reg:gamma", "reg:tweedie"), ("positive", {})),
    **dict.fromkeys(("survival:cox", "survival:aft"), ("positive", {})),
    **dict.fromkeys(("rank:pairwise", "rank:ndcg", "rank:map"), ("two", {})),
    **dict.fromkeys(("binary:logistic", "binary:logitraw", "binary:hinge"), ("two", {})),
    **dict.fromkeys(("multi:softprob", "multi:softmax"), ("three", {"num_class": 3})),
    "reg:logistic": ("share", {}),
    "reg:quantileerror": ("number", {"quantile_alpha": 0.8}),
    "reg:quantileerror several": ("number", {"quantile_alpha": [0.45, 0.5, 0.55]}),
    "reg:squarederror outputs": ("numbers", {}),
    "reg:squarederror vectors": ("numbers", {"multi_strategy": "multi_output_tree"}),
    "multi:softprob vectors": ("three", {"num_class": 3, "multi_strategy": "multi_output_tree"}),
    "multi:softprob side by side": (
        "three",
        {"num_class": 3, "num_parallel_tree": 2, "subsample": 0.7},
    ),
    "binary:logistic labels": ("labels", {}),
    "binary:logistic dart": ("two", {"booster": "dart", "rate_drop": 0.4}),
    "reg:squarederror custom": ("number", {}),
}


def xgboost_case(name):
    (target, parameters), objective, (X, targets) = XGBOOST[name], name.split()[0], table()
    y = targets[target]
    data = xgboost.DMatrix(X, y, weight=None if objective.startswith("rank") else weights())
    if objective == "survival:aft":
        data.set_info(label_lower_bound=y, label_upper_bound=y * 1.2)
    custom = (lambda p, d: (p - d.get_label(), np.ones(len(p)))) if "custom" in name else None
    parameters = {"objective": objective, "max_depth": 4, "nthread": 1, **parameters}
    model = xgboost.train(parameters, data, 6, obj=custom)
    rows = np.vstack([X, table(seed=5)[0]])
    prediction, shares = model.predict(xgboost.DMatrix(rows)), None
    if objective == "multi:softprob":
        prediction, shares = prediction.argmax(axis=1), prediction
    elif objective == "binary:logistic":
        shares = (
            prediction if prediction.ndim > 1 else np.column_stack([1 - prediction, prediction])
        )
        prediction = (prediction > 0.5) * 1
    return Case(model, rows, prediction, shares, model.save_model, 1e-5)


LIGHTGBM = {
    **dict.fromkeys(("regression", "regression_l1", "huber", "fair", "quantile"), ("number", {})),
    **dict.fromkeys(("mape", "poisson", "gamma", "tweedie"), ("positive", {})),
    **dict.fromkeys(("lambdarank", "rank_xendcg"), ("three", {})),
    **dict.fromkeys(("cross_entropy", "cross_entropy_lambda"), ("share", {"sigmoid": 3})),
    "regression sqrt": ("number", {"reg_sqrt": True}),
    "regression linear": ("number", {"linear_tree": True}),
    "regression dart": ("number", {"boosting": "dart", "drop_rate": 0.5, "skip_drop": 0}),
    "regression custom": ("number", {}),
    "regression zeros": ("number", {"zero_as_missing": True}),
    "binary": ("two", {"sigmoid": 0.6}),
    "binary forest": ("two", {"boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.6}),
    "multiclass": ("three", {"num_class": 3}),
    "multiclass forest": ("three", {"num_class": 3, "boosting": "rf", "feature_fraction": 0.6}),
    "multiclassova": ("three", {"num_class": 3, "sigmoid": 2}),
}


def lightgbm_case(name):
    (target, parameters), objective, (X, targets) = LIGHTGBM[name], name.split()[0], table()
    data = lightgbm.Dataset(
        X, targets[target], weight=weights(), group=[150, 150] if "rank" in name else None
    )
    if "custom" in name:
        objective = lambda p, d: (p - d.get_label(), np.ones(len(p)))  # noqa: E731
    usual = {"objective": objective, "min_data_in_leaf": 8, "verbose": -1, "num_threads": 1}
    model = lightgbm.train(usual | parameters, data, 6)
    rows = np.vstack([X, table(seed=5)[0]])
    prediction, shares = model.predict(rows), None
    if name.startswith(("binary", "multi")):
        shares = (
            prediction if prediction.ndim > 1 else np.column_stack([1 - prediction, prediction])
        )
        prediction = shares.argmax(axis=1)
    return Case(model, rows, prediction, shares, model.save_model)


CATBOOST = {
    **dict.fromkeys(("RMSE", "MAE", "Quantile", "Huber:delta=1", "RMSEWithUncertainty"), "number"),
    **dict.fromkeys(("Poisson", "Tweedie:variance_power=1.5"), "positive"),
    **dict.fromkeys(("MultiClass", "MultiClassOneVsAll", "MultiClass Lossguide"), "words"),
    **dict.fromkeys(("Logloss", "Logloss cut", "Logloss scaled", "Logloss Depthwise"), "two"),
    "CrossEntropy": "share",
    "MultiRMSE": "numbers",
    "MultiLogloss": "labels",
}


def catboost_case(name):
    catboost = pytest.importorskip("catboost")
    (loss, _, twist), (X, targets) = name.partition(" "), table()
    classifies = CATBOOST[name] in ("words", "two", "share", "labels")
    model = (catboost.CatBoostClassifier if classifies else catboost.CatBoostRegressor)(
        iterations=6,
        depth=5,
        learning_rate=0.3,
        loss_function=loss,
        grow_policy=twist if twist in ("Lossguide", "Depthwise") else "SymmetricTree",
        verbose=0,
        thread_count=1,
        allow_writing_files=False,
    ).fit(X, targets[CATBOOST[name]], sample_weight=weights())
    if twist == "cut":
        model.set_probability_threshold(0.3)
    if twist == "scaled":
        model.set_scale_and_bias(1.7, 0.4)
    rows = np.vstack([X, table(seed=5)[0]])
    shares = model.predict_proba(rows) if classifies else None
    return Case(
        model,
        rows,
        model.predict(rows).squeeze(),
        shares,
        lambda p: model.save_model(str(p), format="json"),
    )


CASES = [
    pytest.param(lambda make=make, name=name: make(name), id=f"{make.__name__[:-5]} {name}")
    for make, names in (
        (sklearn_case, SKLEARN),
        (xgboost_case, XGBOOST),
        (lightgbm_case, LIGHTGBM),
        (catboost_case, CATBOOST),
    )
    for name in names
]
