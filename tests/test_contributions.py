"""Contributions against the libraries' own, shap's, and Shapley's sum over every subset."""

import itertools
import json
import math

import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn import ensemble
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from fitted_models import (
    CATBOOST,
    LIGHTGBM,
    SKLEARN,
    XGBOOST,
    catboost_case,
    lightgbm_case,
    sklearn_case,
    table,
    weights,
    xgboost_case,
)
from support import SKY
from test_ensembles import piped, through_json
from test_models import frame
from treeviz import TreevizError
from treeviz.plugins import Branch, Comparison, TreeBuilder

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")


def assert_contributions(source, rows, expected, base, tolerance=1e-9):
    """One row, a few and many each take another method."""
    live = treeviz.load(source)
    for model, count in ((live, 1), (live, 3), (live, 9), (live, None), (through_json(live), 40)):
        found = model.contributions(rows[:count])
        assert found.values.shape == expected[:count].shape
        np.testing.assert_allclose(found.values, expected[:count], tolerance, tolerance)
        np.testing.assert_allclose(found.base, base, tolerance, tolerance)


def assert_like_own(source, rows, own, tolerance=1e-9):
    """The libraries give rows, then outputs, then features with the base as one more."""
    own = np.moveaxis(own, 1, -1) if own.ndim == 3 else own
    assert_contributions(source, rows, own[:, :-1], own[0, -1], tolerance)


def expectation(nodes, values, row, known, node=0):
    """The mean leaf value of one of scikit-learn's trees, if only some columns are known."""
    left, right = nodes.children_left[node], nodes.children_right[node]
    if left < 0:
        return values[node]
    if known[column := nodes.feature[node]]:
        goes_left = np.float32(row[column]) <= nodes.threshold[node]
        goes_left = nodes.missing_go_to_left[node] if np.isnan(row[column]) else goes_left
        return expectation(nodes, values, row, known, left if goes_left else right)
    weight = nodes.weighted_n_node_samples
    sides = (weight[side] * expectation(nodes, values, row, known, side) for side in (left, right))
    return sum(sides) / weight[node]


def shapley(worth, n_players):
    """Each player's value by its definition, and the worth of no one."""
    worths = {
        known: worth(np.array(known))
        for known in itertools.product([False, True], repeat=n_players)
    }
    values = [
        sum(
            (worths[(*known[:i], True, *known[i + 1 :])] - without)
            / (n_players * math.comb(n_players - 1, sum(known)))
            for known, without in worths.items()
            if not known[i]
        )
        for i in range(n_players)
    ]
    return np.array(values), worths[(False,) * n_players]


def worth_in(model, row):
    """The raw score of a scikit-learn ensemble, as a function of the columns that are known."""
    name, members = type(model).__name__, np.ravel(model.estimators_)
    subsets = getattr(model, "estimators_features_", [slice(None)] * len(members))

    def leaf_values(index, member):
        value = member.tree_.value
        if name.startswith("Gradient"):
            own = np.arange(model.estimators_.shape[1]) == index % model.estimators_.shape[1]
            return value[:, 0] * model.learning_rate * own
        if name.startswith("Ada"):
            chosen = value.argmax(axis=2) == np.arange(model.n_classes_)
            votes = np.where(chosen, 1, -1 / (model.n_classes_ - 1))
            votes = votes * model.estimator_weights_[index] / model.estimator_weights_.sum()
            return votes if model.n_classes_ > 2 else votes[:, 1:] - votes[:, :1]
        if name == "BaggingClassifier":
            return (
                value[:, 0] @ np.eye(model.n_classes_)[member.classes_.astype(int)] / len(members)
            )
        counts = np.broadcast_to(
            member.n_classes_ if hasattr(member, "classes_") else 1, value.shape[1]
        )
        return np.hstack([value[:, at, :n] for at, n in enumerate(counts)]) / len(members)

    start = model._raw_predict_init(row[None])[0] if name.startswith("Gradient") else 0
    parts = [(m.tree_, leaf_values(i, m), subsets[i]) for i, m in enumerate(members)]
    return lambda known: start + sum(expectation(t, v, row[own], known[own]) for t, v, own in parts)


@pytest.mark.parametrize(
    "name", [n for n in SKLEARN if not n.startswith(("hgb", "iso", "ada median"))]
)
def test_scikit_learn_by_every_subset(name):
    model, rows, *_ = sklearn_case(name)
    values, bases = zip(*(shapley(worth_in(model, row), 5) for row in rows[-9:]))
    values, base = np.array(values), bases[0]
    if len(base) == 1:
        values, base = values[..., 0], base[0]
    assert_contributions(model, np.tile(rows[-9:], (20, 1)), np.concatenate([values] * 20), base)


@pytest.mark.parametrize("name", ["forest", "extra trees", "gb huber", "hgb two", "hgb gamma"])
def test_scikit_learn_against_shap(name):
    shap = pytest.importorskip("shap")
    model, rows, *_ = sklearn_case(name)
    explainer = shap.TreeExplainer(model)
    values = explainer.shap_values(rows, check_additivity=False)
    assert_contributions(model, rows, values, np.squeeze(explainer.expected_value))


def test_an_isolation_forest_adds_up_to_its_path_length():
    model, rows, *_ = sklearn_case("isolation")
    found, n = treeviz.load(model).contributions(rows), model.max_samples_
    usual = 2 * (np.log(n - 1) + np.euler_gamma) - 2 * (n - 1) / n
    lengths = -np.log2(-model.score_samples(rows)) * usual
    np.testing.assert_allclose(found.values.sum(axis=1) + found.base, lengths, 0, 1e-9)

    explainer = pytest.importorskip("shap").TreeExplainer(model)
    values = explainer.shap_values(rows, check_additivity=False)
    is_sound = np.isclose(values.sum(axis=1) + explainer.expected_value, lengths)  # a few are not
    assert is_sound.mean() > 0.98
    assert_contributions(model, rows[is_sound], values[is_sound], explainer.expected_value[0])


def test_histogram_boosting_with_categories_adds_up():
    rows, _, labels = frame()
    model = ensemble.HistGradientBoostingClassifier(max_iter=5).fit(rows, labels)
    found = treeviz.load(model).contributions(rows)
    np.testing.assert_allclose(
        found.values.sum(axis=1) + found.base, model.decision_function(rows), 0, 1e-9
    )


@pytest.mark.parametrize("name", XGBOOST)
def test_xgboost(name):
    model, rows, *_ = xgboost_case(name)
    data = xgboost.DMatrix(rows)
    if "vectors" not in name:  # XGBoost has none of its own for those
        assert_like_own(model, rows, model.predict(data, pred_contribs=True), 1e-5)
    found = treeviz.load(model).contributions(rows)
    margins = model.predict(data, output_margin=True)
    np.testing.assert_allclose(found.values.sum(axis=1) + found.base, margins, 1e-5, 1e-5)


@pytest.mark.parametrize("name", [name for name in LIGHTGBM if "linear" not in name])
def test_lightgbm(name):
    model, rows, *_ = lightgbm_case(name)
    own = model.predict(rows, pred_contrib=True)
    assert_like_own(model, rows, own.reshape(len(rows), -1, 6).squeeze())


@pytest.mark.parametrize("name", CATBOOST)
def test_catboost(name):
    model, rows, *_ = catboost_case(name)
    # CatBoost refuses a scaled model, and gives only the mean's for one with uncertainty.
    # For trees that are not symmetric, its values do not add up to its own score.
    if not name.endswith(("scaled", "Uncertainty", "Depthwise", "Lossguide")):
        pool = pytest.importorskip("catboost").Pool(rows)
        assert_like_own(model, rows, model.get_feature_importance(pool, type="ShapValues"))
    found = treeviz.load(model).contributions(rows)
    raw = model.predict(rows, prediction_type="RawFormulaVal")
    np.testing.assert_allclose(found.values.sum(axis=1) + found.base, raw, 1e-9, 1e-9)


def test_catboosts_lopsided_trees_by_every_subset(tmp_path):
    model, rows, _, _, save, _ = catboost_case("Logloss Depthwise")
    save(tmp_path / "model.json")
    trees, rows = json.loads((tmp_path / "model.json").read_text())["trees"], rows[:9]

    def weight(node):
        return weight(node["left"]) + weight(node["right"]) if "split" in node else node["weight"]

    def mean(node, row, known):
        if "split" not in node:
            return node["value"]
        if known[column := node["split"]["float_feature_index"]]:
            return mean(
                node["right" if row[column] > node["split"]["border"] else "left"], row, known
            )
        sides = node["left"], node["right"]
        return sum(weight(side) * mean(side, row, known) for side in sides) / weight(node)

    values, bases = zip(
        *(
            shapley(lambda known, row=row: sum(mean(t, row, known) for t in trees), 5)
            for row in rows
        )
    )
    assert_contributions(model, rows, np.array(values), bases[0])


def test_categories():
    rows, signal, _ = frame()
    model = lightgbm.LGBMRegressor(n_estimators=9, min_data_per_group=5, verbose=-1).fit(
        rows, signal
    )
    assert_like_own(model, rows, model.predict(rows, pred_contrib=True))
    model = xgboost.XGBRegressor(n_estimators=9, enable_categorical=True).fit(rows, signal)
    data = xgboost.DMatrix(rows, enable_categorical=True)
    assert_like_own(model, rows, model.get_booster().predict(data, pred_contribs=True), 1e-5)


def test_one_hot_columns_are_summed_into_their_raw_column():
    rows, signal, _ = frame()
    model = piped(lightgbm.LGBMRegressor(n_estimators=9, verbose=-1))
    model.set_params(columntransformer__sparse_threshold=0).fit(rows, signal)
    own = model[-1].predict(model[0].transform(rows), pred_contrib=True)
    summed = np.add.reduceat(own, [0, 1, 2, 9, 13], axis=1)
    assert_like_own(model, rows, summed)
    assert_like_own(model, rows.to_dict("records"), summed)
    assert treeviz.load(model).contributions(rows).feature_names == tuple(rows)


def test_what_a_step_makes_of_several_columns_keeps_its_own_name():
    X, targets = table(missing=False)
    model = make_pipeline(PCA(2), ensemble.RandomForestRegressor(3)).fit(X, targets["number"])
    found = treeviz.load(model).contributions(X)
    assert found.feature_names[5:] == ("pca0", "pca1") and not found.values[:, :5].any()
    np.testing.assert_allclose(found.values.sum(axis=1) + found.base, model.predict(X), 0, 1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_single_trees_of_any_depth(seed):
    X, targets = table(seed=seed)
    model = DecisionTreeRegressor(min_samples_leaf=(1, 2, 20, 140, 200)[seed], random_state=seed)
    nodes = model.fit(X, targets["number"], weights()).tree_
    values, bases = zip(
        *(
            shapley(lambda known, row=row: expectation(nodes, nodes.value[:, 0, 0], row, known), 5)
            for row in X[:9]
        )
    )
    assert_contributions(model, X[:9], np.array(values), bases[0])


def test_a_deep_tree_on_many_features_adds_up():
    rng = np.random.default_rng(0)
    X = (rng.random((400, 120)) < 0.02) * 1.0
    model = DecisionTreeClassifier(random_state=0).fit(X, rng.integers(0, 3, 400))
    assert model.get_depth() > 60
    for rows in (X[:2], X[:30]):
        found = treeviz.load(model).contributions(rows)
        np.testing.assert_allclose(
            found.values.sum(axis=1) + found.base, model.predict_proba(rows), 0, 1e-9
        )


def test_a_split_with_three_branches():
    builder = TreeBuilder("made", ["age", "city"], regression=True)
    root = builder.split("city")
    builder.leaf(1.0, root, Branch(values=("Lima",)), count=5)
    builder.leaf(4.0, root, Branch(values=("Oslo",)), count=2)
    by_age = builder.split("age", root, Branch(other=True))
    builder.leaf(0.0, by_age, Branch(Comparison.AT_MOST, 30), count=1)
    builder.leaf(9.0, by_age, Branch(Comparison.ABOVE, 30), count=2)
    # Knowing nothing gives 3.1, the age alone 4, the city alone 6, and both 9.
    assert_contributions(builder.build(), [[40, "Pune"]] * 50, np.array([[1.95, 3.95]] * 50), 3.1)
    with pytest.raises(TreevizError, match="'age' is missing, which no branch takes"):
        treeviz.load(builder.build()).contributions([[None, "Lima"]])


def test_models_that_are_no_sum_say_so():
    for source, reason in (
        (sklearn_case("ada median").model, "median"),
        (lightgbm_case("regression linear").model, "formulas"),
        (SKY, "how many training rows"),
    ):
        with pytest.raises(TreevizError, match=reason):
            treeviz.load(source).contributions(np.zeros((1, 5)))
