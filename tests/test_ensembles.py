"""A whole model answers as its library does: live, from the library's file, and from ours."""

import json

import jsonschema
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy import sparse
from sklearn import ensemble
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import treeviz
from fitted_models import CASES, table
from support import ROOT, SKY
from test_models import frame
from treeviz import TreevizError
from treeviz.routing import scoring

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")
SCHEMA = json.loads((ROOT / "docs" / "portable-format.schema.json").read_text())


def assert_same(found, expected, tolerance=1e-9):
    if isinstance(expected, list):
        assert len(found) == len(expected)
        for one, other in zip(found, expected):
            assert_same(one, other, tolerance)
        return
    assert found.shape == expected.shape
    if expected.dtype.kind == "f":
        np.testing.assert_allclose(found, expected, tolerance, tolerance)
    else:
        np.testing.assert_array_equal(found, expected)


def through_json(model):
    return treeviz.load(json.loads(model.to_json()))


@pytest.mark.parametrize("make", CASES)
def test_every_objective(make, tmp_path):
    case = make()
    live = treeviz.load(case.model)
    forms = [live, through_json(live)]
    if case.save:
        case.save(tmp_path / "model.json")
        forms.append(treeviz.load(tmp_path / "model.json"))
    for model in forms:
        assert isinstance(model, treeviz.Ensemble)
        assert_same(model.predict(case.rows), case.prediction, case.tolerance)
        assert_same(
            np.array(model.classify(case.rows[3])), np.array(case.prediction[3]), case.tolerance
        )
        if case.probabilities is not None:
            assert_same(model.predict_proba(case.rows), case.probabilities, case.tolerance)
        last = model[-1]
        np.testing.assert_array_equal(model.apply(case.rows)[:, -1], last.apply(case.rows))
    assert forms[1][-1].to_json() == live[-1].to_json() == treeviz.load(case.model, -1).to_json()
    assert forms[1].to_json() == live.to_json()


def test_the_portable_file_of_a_model_meets_its_schema():
    X, targets = table()
    steps = make_pipeline(SimpleImputer(), ensemble.RandomForestClassifier(2, max_depth=2))
    for model in (steps, xgboost.XGBClassifier(n_estimators=2, max_depth=2)):
        document = json.loads(treeviz.load(model.fit(X, targets["three"])).to_json())
        assert document["treeviz"] == 2
        jsonschema.validate(document, SCHEMA)


@pytest.mark.parametrize("target", ["two", "three", "labels"])
@pytest.mark.parametrize("kind", [xgboost.XGBClassifier, xgboost.XGBRFClassifier])
def test_xgboosts_classifiers(kind, target, tmp_path):
    X, targets = table()
    model = kind(n_estimators=4, n_jobs=1).fit(X, targets[target])
    model.save_model(tmp_path / "model.ubj")
    for found in map(treeviz.load, (model, tmp_path / "model.ubj")):
        np.testing.assert_array_equal(found.predict(X), model.predict(X))
        assert_same(found.predict_proba(X), model.predict_proba(X), 1e-5)
        np.testing.assert_array_equal(found.apply(X), model.apply(X))


def test_the_kind_of_wrapper_decides_between_a_class_and_a_number(tmp_path):
    X, targets = table()
    for model in (
        xgboost.XGBRegressor(n_estimators=4, objective="binary:logistic"),
        xgboost.XGBClassifier(n_estimators=4, objective="reg:logistic"),
        xgboost.XGBClassifier(n_estimators=4, objective="binary:logitraw"),
        lightgbm.LGBMRegressor(n_estimators=4, objective="binary", verbose=-1),
        lightgbm.LGBMClassifier(n_estimators=9, objective="cross_entropy", verbose=-1),
    ):
        model.fit(X, targets["two"])
        assert_same(treeviz.load(model).predict(X), model.predict(X), 1e-5)
    model = lightgbm.LGBMClassifier(n_estimators=9, verbose=-1).fit(X, targets["words"])
    assert_same(treeviz.load(model).predict(X), model.predict(X))
    assert treeviz.load(model).classes.tolist() == ["low", "mid", "top"]


def test_early_stopping_ends_at_the_best_round(tmp_path):
    (X, targets), (other, answers) = table(), table(seed=3)
    held_out = {"eval_set": [(other, answers["three"])]}
    model = xgboost.XGBClassifier(n_estimators=99, learning_rate=0.9, early_stopping_rounds=5)
    model.fit(X, targets["three"], verbose=False, **held_out).save_model(tmp_path / "model.json")
    for source in (model, model.get_booster(), tmp_path / "model.json"):
        for found in (treeviz.load(source), through_json(treeviz.load(source))):
            assert found.best_round == model.best_iteration == len(found) // 3 - 6
            assert_same(found.predict_proba(X), model.predict_proba(X), 1e-5)

    data = lightgbm.Dataset(X, targets["number"])
    booster = lightgbm.train(
        {"learning_rate": 0.9, "verbose": -1},
        data,
        valid_sets=[data.create_valid(other, answers["number"])],
        callbacks=[lightgbm.early_stopping(5, verbose=False)],
        keep_training_booster=True,
    )
    found = treeviz.load(booster)
    assert found.best_round + 1 == len(found) == booster.num_trees() - 5
    assert_same(found.predict(X), booster.predict(X))


def test_an_objective_that_cannot_be_reproduced_is_refused_by_name():
    X, targets = table()
    booster = xgboost.train({}, xgboost.DMatrix(X, targets["numbers"]), 2)
    document = json.loads(booster.save_raw("json"))
    for name in ("reg:expectileerror", "reg:novel"):
        document["learner"]["objective"]["name"] = name
        for model in (treeviz.load(document), through_json(treeviz.load(document))):
            with pytest.raises(TreevizError, match=name):
                model.predict(X)
            assert model.apply(X).shape == (300, 4) and "tree 0 of 4" in treeviz.render(model)


def test_boosting_that_starts_from_another_model_needs_that_model():
    X, targets = table(missing=False)
    model = ensemble.GradientBoostingRegressor(init=LinearRegression(), n_estimators=3)
    found = treeviz.load(model.fit(X, targets["number"]))
    assert_same(found.predict(X), model.predict(X))
    with pytest.raises(TreevizError, match="only the live GradientBoostingRegressor"):
        through_json(found).predict(X)


def test_an_embedding_sorts_rows_and_predicts_nothing():
    X, _ = table()
    model = ensemble.RandomTreesEmbedding(3, random_state=0).fit(X)
    np.testing.assert_array_equal(treeviz.load(model).apply(X), model.apply(X))
    with pytest.raises(TreevizError, match="apply"):
        treeviz.load(model).predict(X)


@pytest.mark.parametrize("library", ["xgboost", "lightgbm", "histogram", "catboost"])
def test_categories(library):
    rows, _, labels = frame()
    if library == "catboost":
        rows = rows.assign(city=rows["city"].astype(object).fillna("none"))
        model = pytest.importorskip("catboost").CatBoostClassifier(
            9,
            cat_features=["city", "floor"],
            one_hot_max_size=9,
            verbose=0,
            allow_writing_files=False,
        )
    else:
        model = {
            "xgboost": xgboost.XGBClassifier(n_estimators=9, enable_categorical=True),
            "lightgbm": lightgbm.LGBMClassifier(n_estimators=9, min_data_per_group=5, verbose=-1),
            "histogram": ensemble.HistGradientBoostingClassifier(max_iter=9),
        }[library]
    found = treeviz.load(model.fit(rows, labels))
    for form in (found, through_json(found)):
        for given in (rows, rows.to_dict("records")):
            assert_same(form.predict_proba(given), model.predict_proba(rows), 1e-5)


def piped(final):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    steps = make_column_transformer(
        (numbers, ["age", "net pay"]), (OneHotEncoder(handle_unknown="ignore"), ["city", "floor"])
    )
    return make_pipeline(steps, final)


@pytest.mark.parametrize(
    "final",
    [ensemble.RandomForestClassifier(5, random_state=0), xgboost.XGBClassifier(n_estimators=4)],
)
def test_a_pipeline_answers_for_raw_rows(final):
    rows, _, labels = frame()
    model = piped(final).fit(rows, labels)
    found = treeviz.load(model)
    assert found.feature_names == tuple(rows)
    for form in (found, through_json(found)):
        for given in (rows, rows.to_dict("records")):
            assert_same(form.predict_proba(given), model.predict_proba(rows), 1e-5)


def test_blocks_change_no_answer_and_errors_name_the_right_row(monkeypatch):
    X, targets = table(n_rows=700)
    model = xgboost.XGBRegressor(n_estimators=3).fit(X, targets["number"])
    found, thin = treeviz.load(model), sparse.csr_matrix(np.nan_to_num(X))
    monkeypatch.setattr(scoring, "_PAIRS_IN_A_BLOCK", 1)
    for given in (X, X.tolist(), pd.DataFrame(X)):
        assert_same(found.predict(given), model.predict(X), 1e-5)
        np.testing.assert_array_equal(found.apply(given), model.apply(X))
    assert_same(found.predict(thin), model.predict(thin), 1e-5)
    rows = X.tolist()
    rows[600][0] = "much"
    for method in (found.predict, found.apply, found.contributions):
        with pytest.raises(TreevizError, match="row 600: 'feature 0' must be a number"):
            method(rows)
    assert found.predict(rows, default=None).tolist().index(None) == 600
    assert found.predict(X[:0]).shape == (0,) and found.apply(X[:0]).shape == (0, 3)


def test_an_ensemble_is_a_sequence_of_trees_and_takes_names():
    X, targets = table()
    fitted = ensemble.RandomForestClassifier(3, random_state=0).fit(X, targets["two"])
    model = treeviz.load(fitted, feature_names=list("abcde"), class_names=["no", "yes"])
    assert [tree.origin.index for tree in model] == [0, 1, 2] and len(model) == 3
    assert model.classes.tolist() == model[1].classes.tolist() == ["no", "yes"]
    assert model.classify(dict(zip("edcba", X[0, ::-1]))) == ["no", "yes"][fitted.predict(X)[0]]
    assert treeviz.load(model, 2).to_json() == model[2].to_json()
    assert through_json(model).classes.tolist() == ["no", "yes"]
    with pytest.raises(TreevizError, match="use 0 to 2"):
        model[3]
    with pytest.raises(TreevizError, match=r"index, or write model\[0\].rules"):
        model.rules()
    before = model[0].to_json()
    fitted.fit(X[:, :2], targets["three"])
    assert model[0].to_json() == before


def test_one_tree_of_an_ensemble_builds_only_that_tree():
    X, targets = table()
    document = json.loads(
        xgboost.train({}, xgboost.DMatrix(X, targets["number"]), 3).save_raw("json")
    )
    ours = json.loads(treeviz.load(document).to_json())
    document["learner"]["gradient_booster"]["model"]["trees"][2]["right_children"][0] = 0
    ours["trees"][2]["nodes"]["parent"][1] = 5
    for damaged in (document, ours):
        assert treeviz.load(damaged, 1).n_nodes > 1
        with pytest.raises(TreevizError):
            treeviz.load(damaged)


@pytest.mark.parametrize("target", ["words", "answers"])
def test_a_single_tree_gives_probabilities(target):
    X, targets = table()
    model = DecisionTreeClassifier(max_depth=3, class_weight="balanced").fit(X, targets[target])
    for tree in (treeviz.load(model), through_json(treeviz.load(model))):
        assert isinstance(tree, treeviz.Tree)
        assert_same(tree.predict_proba(X), model.predict_proba(X))
        assert_same(tree.classes, model.classes_)


def test_probabilities_that_are_not_known_are_refused():
    X, targets = table()
    booster = xgboost.XGBClassifier(n_estimators=2).fit(X, targets["two"])
    for model, rows, reason in (
        (treeviz.load(SKY), [{"sky": "sun"}], "does not say how many"),
        (treeviz.load(booster, 0), X, "no probabilities"),
        (treeviz.load(ensemble.IsolationForest(n_estimators=2).fit(X)), X, "no probabilities"),
    ):
        with pytest.raises(TreevizError, match=reason):
            model.predict_proba(rows)
