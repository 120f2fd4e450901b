"""A wrapper's trees draw, and its answer is its own or none."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier, MultiOutputRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from fitted_models import table
from test_ensembles import assert_same, through_json
from treeviz import TreevizError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

X, TARGETS = table(missing=False)
ROWS = pd.DataFrame(X * [1, 10, 100, 1000, 5], columns=list("abcde"))


def classifier():
    return DecisionTreeClassifier(max_depth=3, random_state=0)


def forest():
    return ensemble.RandomForestClassifier(3, max_depth=3, random_state=0)


def logged(model):
    return TransformedTargetRegressor(model, func=np.log, inverse_func=np.exp)


def scaled(model):
    return make_pipeline(StandardScaler(), model)


WRAPPERS = {
    "target of a tree": (logged(DecisionTreeRegressor(max_depth=3)), "positive", 1),
    "target in a pipeline": (scaled(logged(xgboost.XGBRegressor(n_estimators=2))), "positive", 2),
    "threshold": (FixedThresholdClassifier(forest(), threshold=0.2), "two", 3),
    "tuned threshold": (TunedThresholdClassifierCV(classifier()), "two", 1),
    "calibrated": (CalibratedClassifierCV(scaled(forest()), cv=2), "words", 6),
    "one against the rest": (OneVsRestClassifier(classifier()), "words", 3),
    "boosters against the rest": (
        OneVsRestClassifier(xgboost.XGBClassifier(n_estimators=2)),
        "words",
        6,
    ),
    "labels": (OneVsRestClassifier(forest()), "labels", 9),
    "answers": (MultiOutputClassifier(classifier()), "answers", 2),
    "numbers": (
        MultiOutputRegressor(lightgbm.LGBMRegressor(n_estimators=2, verbose=-1)),
        "numbers",
        4,
    ),
    "bag of pipelines": (
        ensemble.BaggingClassifier(scaled(classifier()), 4, max_features=3),
        "words",
        4,
    ),
    "bag of forests": (ensemble.BaggingClassifier(forest(), 2), "three", 6),
}


@pytest.mark.parametrize("name", WRAPPERS)
def test_the_answer_is_the_wrappers_own(name):
    wrapper, target, n_trees = WRAPPERS[name]
    model = treeviz.load(wrapper.fit(ROWS, TARGETS[target]))
    assert len(model) == n_trees
    for rows in (ROWS, ROWS[list("edcba")], ROWS.to_dict("records"), ROWS.to_numpy()):
        assert_same(model.predict(rows), wrapper.predict(ROWS))
        if hasattr(wrapper, "predict_proba"):
            assert_same(model.predict_proba(rows), wrapper.predict_proba(ROWS))
    assert model.apply(ROWS).shape == (300, n_trees)

    saved = through_json(model)
    with pytest.raises(TreevizError, match="only the live"):
        saved.predict(ROWS)
    for form in (model, saved):
        text = treeviz.render(form[-1], width=300)
        assert f"tree {n_trees - 1} of {n_trees}" in text and "not the model's prediction" in text


def test_a_bagged_pipeline_names_the_real_columns_and_classes():
    bag = WRAPPERS["bag of pipelines"][0].fit(ROWS, TARGETS["words"])
    for tree, member, columns in zip(treeviz.load(bag), bag.estimators_, bag.estimators_features_):
        expected = bag.classes_[member.predict(ROWS.to_numpy()[:, columns])]
        for form, rows in (
            (tree, ROWS),
            (tree, ROWS.to_dict("records")),
            (through_json(tree), ROWS),
        ):
            np.testing.assert_array_equal(form.predict(rows), expected)


def test_a_member_says_which_class_it_is_for():
    wrapper = OneVsRestClassifier(classifier()).fit(ROWS, TARGETS["three"])
    model = treeviz.load(wrapper, class_names=["low", "mid", "top"])
    assert "tree 2 of 3, class top" in treeviz.render(model[2], width=300)
    assert set(model[2].predict(ROWS)) == {"this class", "the rest"}
    assert set(model.predict(ROWS)) == {"low", "mid", "top"}


def test_a_frozen_model_is_the_model():
    inner = forest().fit(ROWS, TARGETS["two"])
    assert treeviz.load(FrozenEstimator(inner)).to_json() == treeviz.load(inner).to_json()
    wrapper = CalibratedClassifierCV(FrozenEstimator(inner)).fit(ROWS, TARGETS["two"])
    assert_same(treeviz.load(wrapper).predict_proba(ROWS), wrapper.predict_proba(ROWS))


def test_contributions_are_given_only_where_they_lead_to_the_answer():
    wrapper = FixedThresholdClassifier(forest(), threshold=0.2).fit(ROWS, TARGETS["two"])
    found = treeviz.load(wrapper).contributions(ROWS)
    assert_same(found.values.sum(axis=1) + found.base, wrapper.predict_proba(ROWS))
    with pytest.raises(TreevizError, match="not a sum over its trees"):
        treeviz.load(logged(DecisionTreeRegressor()).fit(ROWS, TARGETS["positive"])).contributions(
            ROWS
        )


def test_folds_draw_and_give_no_answer():
    data = lightgbm.Dataset(X, TARGETS["number"])
    folds = lightgbm.cv({"verbose": -1}, data, 2, nfold=3, stratified=False, return_cvbooster=True)
    model = treeviz.load(folds["cvbooster"])
    assert len(model) == 6 and "LightGBM in a CVBooster, tree 5 of 6" in treeviz.render(model[5])
    with pytest.raises(TreevizError, match=r"boosters\[0\]"):
        model.predict(X)


def test_a_wrapper_that_is_not_fitted_says_so():
    with pytest.raises(TreevizError, match="OneVsRestClassifier is not fitted"):
        treeviz.load(OneVsRestClassifier(classifier()))
