"""Every model kind against its own library: the same leaf for every row."""

import copy
import json
import subprocess
import sys

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pyarrow
import pytest
import sklearn
import xgboost
from scipy import sparse
from sklearn import ensemble, tree
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

import treeviz
from support import run
from treeviz import TreevizError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

CITIES = ["Lima", "Oslo", "Pune", "Rome", "Suva", "Waco"]
has_categories = "categorical_features" in tree.DecisionTreeClassifier().get_params()
needs_categories = pytest.mark.skipif(
    not has_categories, reason=f"scikit-learn {sklearn.__version__} has no categorical splits"
)


def numbers(seed=0, missing=True):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(400, 5)) * [1, 1e-3, 1e4, 1, 1]
    X[:, 3] = rng.integers(-2, 4, 400)
    X[rng.random(400) < 0.3, 4] = 0
    signal = X[:, 0] + X[:, 1] * 900 + (X[:, 2] > 0) + X[:, 3] % 2 + 2 * (X[:, 4] == 0)
    if missing:
        signal[:60] += 3
        X[:60, 0] = np.nan
        X[rng.random(400) < 0.1, 2] = np.nan
    return X, signal, np.digitize(signal, np.quantile(signal, [0.35, 0.7]))


def frame(seed=0):
    X, signal, _ = numbers(seed)
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"age": X[:, 0], "net pay": X[:, 2]})
    table["city"] = pd.Categorical(rng.choice(CITIES, 400))
    table["floor"] = pd.Categorical(rng.choice([10, 20, 30, 40], 400))
    table.loc[rng.random(400) < 0.1, "city"] = np.nan
    signal = signal + 4 * table["city"].isin(["Lima", "Rome"]) + 3 * (table["floor"] == 20)
    return table, signal.to_numpy(), np.digitize(signal, np.quantile(signal, [0.35, 0.7]))


def probes(found, X, missing=True):
    """Training rows, and copies with values at and around each threshold, zeros and NaN."""
    is_frame = isinstance(X, pd.DataFrame)
    parts = [X]
    for edge in np.flatnonzero(found.branches.comparison)[::2]:
        split, bound = found.shape.parent[edge], found.branches.threshold[edge]
        if not np.isfinite(bound):
            continue
        single, cut = np.float32(bound), found.edge_cuts[edge]
        values = [bound, cut, float(single), 0, 1e-36, -1e-36, float(np.float32(-1e-35))]
        for way in (-np.inf, np.inf):
            values += [np.nextafter(bound, way), np.nextafter(cut, way)]
            values.append(float(np.nextafter(single, np.float32(way))))
        values += [np.nan] * missing
        # Rows that really reach this split.
        reached = np.isin(found.apply(X), found.ids[split : found.shape.end[split]])
        rows = np.resize(np.append(np.flatnonzero(reached), 0), len(values))
        column = found.features[found.feature[split]].column
        part = X.iloc[rows].copy() if is_frame else X[rows]
        if is_frame:
            part[X.columns[column]] = values
        else:
            part[:, column] = values
        parts.append(part)
    return pd.concat(parts, ignore_index=True) if is_frame else np.concatenate(parts)


def assert_routes_alike(source, index, X, reference, missing=True):
    found = treeviz.load(source, index)
    rows = probes(found, X, missing)
    expected = np.asarray(reference(rows)).reshape(len(rows), -1)
    expected = expected[:, index if expected.shape[1] > 1 else 0]
    assert len(set(expected)) > 1
    np.testing.assert_array_equal(found.apply(rows), expected)
    portable = treeviz.load(json.loads(found.to_json()))
    np.testing.assert_array_equal(portable.apply(rows), expected)
    np.testing.assert_array_equal(portable.predict(rows), found.predict(rows))
    for format in ("txt", "svg"):
        assert treeviz.render(portable, format) == treeviz.render(found, format)
    return found, rows


@pytest.mark.parametrize("kind", ["DecisionTree", "ExtraTree"])
@pytest.mark.parametrize("task", ["Classifier", "Regressor"])
@pytest.mark.parametrize("outputs", [1, 2])
@pytest.mark.parametrize("limit", [{"max_depth": 6}, {"max_leaf_nodes": 30}])
def test_single_trees(kind, task, outputs, limit):
    X, signal, labels = numbers()
    y = labels if task == "Classifier" else signal
    y = y if outputs == 1 else np.column_stack([y, y[::-1] * 2])
    model = getattr(tree, kind + task)(random_state=0, **limit).fit(X, y)
    found, rows = assert_routes_alike(model, 0, X, model.apply)
    np.testing.assert_array_equal(found.predict(rows), model.predict(rows))


@pytest.mark.parametrize(
    "name", ["RandomForestClassifier", "ExtraTreesRegressor", "RandomTreesEmbedding"]
)
def test_forests(name):
    X, signal, labels = numbers()
    y = np.array(["low", "mid", "top"])[labels] if "Classifier" in name else signal
    model = getattr(ensemble, name)(4, max_depth=5, random_state=0).fit(X, y)
    found, _ = assert_routes_alike(model, 3, X, model.apply)
    assert "tree 3 of 4" in treeviz.render(found)
    if "Classifier" in name:
        assert set(found.predict(X)) == {"low", "mid", "top"}


def test_gradient_boosting_leaves_add_up_to_the_score():
    X, _, labels = numbers(missing=False)
    model = ensemble.GradientBoostingClassifier(n_estimators=3, random_state=0).fit(X, labels)
    found, _ = assert_routes_alike(model, 7, X, model.apply, missing=False)
    assert "tree 7 of 9, round 2, class 1" in treeviz.render(found, width=200)
    total = sum(treeviz.load(model, index).predict(X) for index in (1, 4, 7))
    assert np.ptp(model.decision_function(X)[:, 1] - total) < 1e-9


@pytest.mark.parametrize("name", ["BaggingClassifier", "BaggingRegressor", "IsolationForest"])
def test_members_that_see_only_some_columns(name):
    X, signal, labels = numbers(missing=False)
    model = getattr(ensemble, name)(n_estimators=3, max_features=3, max_samples=40, random_state=1)
    model.fit(X, labels if "Classifier" in name else signal)
    member, columns = model.estimators_[2], model.estimators_features_[2]
    assert_routes_alike(model, 2, X, lambda rows: member.apply(rows[:, columns]))


def test_a_bagged_member_that_missed_a_class_keeps_the_right_labels():
    X = np.arange(40.0)[:, None]
    y = np.array(["a"] + ["b"] * 20 + ["c"] * 19)
    model = ensemble.BaggingClassifier(n_estimators=1, max_samples=10, random_state=0).fit(X, y)
    np.testing.assert_array_equal(treeviz.load(model).predict(X), model.predict(X))


def test_isolation_path_lengths_give_the_models_score():
    X, _, _ = numbers(missing=False)
    model = ensemble.IsolationForest(n_estimators=5, random_state=0).fit(X)
    mean = np.mean([treeviz.load(model, index).predict(X) for index in range(5)], axis=0)
    usual = 2 * (np.log(255) + np.euler_gamma) - 2 * 255 / 256
    np.testing.assert_allclose(-(2 ** (-mean / usual)), model.score_samples(X))


@pytest.mark.parametrize("name", ["AdaBoostClassifier", "AdaBoostRegressor"])
def test_adaboost(name):
    X, signal, labels = numbers(missing=False)
    model = getattr(ensemble, name)(n_estimators=4, random_state=0)
    model.fit(X, labels + 5 if "Classifier" in name else signal)
    found, rows = assert_routes_alike(model, 2, X, model.estimators_[2].apply)
    np.testing.assert_array_equal(found.predict(rows), model.estimators_[2].predict(rows))


def with_strangers(table):
    strangers = table.iloc[:60].copy()
    strangers["city"] = "Nowhere"
    return pd.concat([table, strangers], ignore_index=True).astype({"city": "category"})


@pytest.mark.parametrize("index", [0, 2])
def test_histogram_boosting(index):
    table, signal, _ = frame()
    model = ensemble.HistGradientBoostingRegressor(max_iter=3, min_samples_leaf=5).fit(
        table, signal
    )
    numbered = copy.deepcopy(model)
    numbered._predictors = [numbered._predictors[index]]
    numbered._baseline_prediction[:] = 0
    nodes = numbered._predictors[0][0].nodes
    nodes["value"] = np.arange(len(nodes))
    assert_routes_alike(model, index, with_strangers(table), numbered.predict)
    total = sum(treeviz.load(model, i).predict(table) for i in range(3))
    np.testing.assert_allclose(total + model._baseline_prediction[0], model.predict(table))


@needs_categories
@pytest.mark.parametrize(
    "kind",
    [
        tree.DecisionTreeRegressor,
        tree.ExtraTreeRegressor,
        ensemble.RandomForestRegressor,
        ensemble.ExtraTreesRegressor,
    ],
)
def test_categorical_splits(kind):
    table, signal, _ = frame()
    model = kind(max_depth=5, categorical_features=["city", "floor"], random_state=0).fit(
        table, signal
    )
    found, _ = assert_routes_alike(model, 0, with_strangers(table), model.apply)
    assert "Lima" in treeviz.render(found)


def test_search_objects_are_unwrapped():
    X, _, labels = numbers()
    search = GridSearchCV(tree.DecisionTreeClassifier(random_state=0), {"max_depth": [2, 3]}, cv=2)
    assert_routes_alike(search.fit(X, labels), 0, X, search.best_estimator_.apply)


def test_every_kind_of_table():
    X, _, labels = numbers(missing=False)
    table = pd.DataFrame(X, columns=list("abcde"))
    model = tree.DecisionTreeClassifier(max_depth=6, random_state=0).fit(table, labels)
    found, expected = treeviz.load(model), model.apply(table)
    shuffled = table[list("edcba")].assign(extra="x")
    for rows in (
        *(X, np.asfortranarray(X), X.astype(np.float32), np.repeat(X, 2, axis=1)[:, ::2]),
        *(X.astype(object), X.tolist(), sparse.csr_matrix(X), sparse.coo_array(X)),
        *(shuffled, shuffled.convert_dtypes(), shuffled.rename(columns=str.upper)),
        *(
            pl.DataFrame(shuffled.to_dict("list")),
            pyarrow.table(shuffled.to_dict("list")),
            pd.concat([shuffled, shuffled[["extra"]]], axis=1),
            shuffled.to_dict("records"),
            shuffled.to_dict("list"),
        ),
    ):
        np.testing.assert_array_equal(found.apply(rows), expected)
    for row in (X[7], X[7].tolist(), shuffled.iloc[7], shuffled.iloc[[7]], dict(table.iloc[7])):
        assert found.classify(row) == model.predict(table)[7]
    assert len(found.apply(X[:0])) == 0
    with pytest.raises(TreevizError, match="no column 'a'"):
        found.apply(table.drop(columns="a"))
    with pytest.raises(TreevizError, match="takes 5 columns, not 4"):
        found.apply(X[:, :4])
    with pytest.raises(TreevizError, match="must be a number, not 'tall'"):
        found.classify(["tall"] * 5)


XGBOOST = {
    "hist": {},
    "exact and pruned": {"tree_method": "exact", "gamma": 2},
    "parallel": {"num_parallel_tree": 2, "subsample": 0.7},
    "dart": {"booster": "dart", "rate_drop": 0.5},
    "custom missing": {"missing": 0.0},
}


@pytest.mark.parametrize("variant", XGBOOST)
def test_xgboost(variant, tmp_path):
    X, _, labels = numbers()
    model = xgboost.XGBClassifier(n_estimators=3, max_depth=4, **XGBOOST[variant]).fit(X, labels)
    found, _ = assert_routes_alike(model, 4, X, model.apply)
    place = "round 0, class 2" if variant == "parallel" else "round 1, class 1"
    text = treeviz.render(found, width=200)
    assert place in text and "cover=" in text and "n=" not in text and "or missing" in text
    for name in ("model.json", "model.ubj"):
        model.save_model(tmp_path / name)
        booster = model.get_booster()
        assert_routes_alike(
            tmp_path / name,
            4,
            X,
            lambda r, b=booster: b.predict(xgboost.DMatrix(r), pred_leaf=True),
        )


@pytest.mark.parametrize("variant", [{}, XGBOOST["dart"], {"multi_strategy": "multi_output_tree"}])
def test_xgboost_leaves_add_up_to_the_prediction(variant):
    X, signal, _ = numbers()
    y = np.column_stack([signal, -signal]) if "multi_strategy" in variant else signal
    model = xgboost.XGBRegressor(n_estimators=4, max_depth=3, base_score=0, **variant).fit(X, y)
    total = sum(treeviz.load(model, index).predict(X) for index in range(4))
    np.testing.assert_allclose(total, model.predict(X), atol=1e-5)


def test_xgboost_reads_absent_sparse_entries_as_missing():
    X, signal, _ = numbers(missing=False)
    matrix = sparse.csr_matrix(X)
    model = xgboost.XGBRegressor(n_estimators=2, max_depth=5).fit(matrix, signal)
    found = treeviz.load(model, 0)
    np.testing.assert_array_equal(found.apply(matrix), model.apply(matrix)[:, 0])
    assert (found.apply(X) != found.apply(matrix)).any()


@pytest.mark.parametrize("one_hot", [1, 10])
def test_xgboost_categories(one_hot):
    table, signal, _ = frame()
    model = xgboost.XGBRegressor(
        n_estimators=2, max_depth=4, enable_categorical=True, max_cat_to_onehot=one_hot
    )
    found, _ = assert_routes_alike(model.fit(table, signal), 1, table, model.apply)
    codes = np.column_stack(
        [
            table["age"],
            table["net pay"],
            np.resize([0, 3, 5, 9, -1, np.nan], 400),
            np.resize([0, 1, 2, 3, 7], 400),
        ]
    )
    matrix = xgboost.DMatrix(codes, feature_names=list(table), feature_types=["q", "q", "c", "c"])
    np.testing.assert_array_equal(
        found.apply(codes), model.get_booster().predict(matrix, pred_leaf=True)[:, 1]
    )
    with pytest.raises(TreevizError, match="'city' is 'Nowhere'"):
        found.apply(with_strangers(table))


def test_xgboost_with_chinese_categories():
    table, signal, _ = frame()
    table["city"] = table["city"].cat.rename_categories(
        ["上海", "北京", "南京", "天津", "广州", "成都"]
    )
    model = xgboost.XGBRegressor(n_estimators=2, max_depth=4, enable_categorical=True).fit(
        table, signal
    )
    found = treeviz.load(model, 0)
    np.testing.assert_array_equal(found.apply(table), model.apply(table)[:, 0])
    assert "上海" in treeviz.render(found)


def test_a_saved_model_draws_without_its_library(tmp_path):
    table, signal, _ = frame()
    model = xgboost.XGBRegressor(
        n_estimators=40, max_depth=3, learning_rate=0.03, enable_categorical=True
    )
    model.fit(table, signal).save_model(tmp_path / "model.json")
    program = "import sys; sys.modules['xgboost'] = None; from treeviz.cli import main; main()"
    command = [
        sys.executable,
        "-X",
        "utf8",
        "-c",
        program,
        "draw",
        tmp_path / "model.json",
        "--index",
        "37",
    ]
    text = subprocess.run(command, capture_output=True, check=True).stdout.decode()
    assert "tree 37 of 40" in text and "Lima" in text and "or missing" in text
    listing = run("info", tmp_path / "model.json", "--trees").out
    assert len(listing.splitlines()) == 41 and "round 39" in listing


LIGHTGBM = {"nan": {}, "zero": {"zero_as_missing": True}, "none": {"use_missing": False}}


@pytest.mark.parametrize("variant", LIGHTGBM)
@pytest.mark.parametrize("missing", [True, False])
def test_lightgbm(variant, missing, tmp_path):
    X, _, labels = numbers(missing=missing)
    model = lightgbm.LGBMClassifier(
        n_estimators=2, min_child_samples=5, verbose=-1, **LIGHTGBM[variant]
    )
    model.fit(X, labels).booster_.save_model(tmp_path / "model.txt")
    for source in (model, tmp_path / "model.txt"):
        found, _ = assert_routes_alike(
            source, 5, X, lambda rows: model.predict(rows, pred_leaf=True)
        )
    total = found.predict(X) + treeviz.load(model, 2).predict(X)
    np.testing.assert_allclose(total, model.predict(X, raw_score=True)[:, 2])
    assert "e-35" not in treeviz.render(found)


@pytest.mark.parametrize("ordered", [False, True])
def test_lightgbm_categories(ordered):
    table, signal, _ = frame()
    table["floor"] = table["floor"].cat.as_ordered() if ordered else table["floor"]
    model = lightgbm.LGBMRegressor(
        n_estimators=2, min_data_per_group=5, min_child_samples=5, verbose=-1
    ).fit(table, signal)
    found, _ = assert_routes_alike(
        model, 1, with_strangers(table), lambda rows: model.predict(rows, pred_leaf=True)
    )
    text = treeviz.render(found)
    assert ("Lima" in text and "is 10" in text) or "is 20" in text


def test_lightgbm_integer_codes_and_integer_arrays():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(0, 40, 900), 2**25 + rng.integers(0, 9, 900)])
    y = (X[:, 0] % 3 == 0) * 2 + X[:, 1] % 2
    model = lightgbm.LGBMRegressor(n_estimators=1, min_data_per_group=5, verbose=-1)
    found = treeviz.load(model.fit(X.astype(float), y, categorical_feature=[0]), 0)
    odd = X.astype(float)
    odd[:, 0] = np.resize([-1, -0.5, 3.9, 400, np.nan, 36], 900)
    for rows in (X, X.astype(float), odd):
        np.testing.assert_array_equal(found.apply(rows), model.predict(rows, pred_leaf=True)[:, 0])


def test_lightgbm_linear_and_lone_leaves():
    X, signal, _ = numbers()
    model = lightgbm.LGBMRegressor(n_estimators=3, num_leaves=5, linear_tree=True, verbose=-1).fit(
        X, signal
    )
    total = sum(
        treeviz.load(json.loads(treeviz.load(model, i).to_json())).predict(X) for i in range(3)
    )
    np.testing.assert_allclose(total, model.predict(X))
    lone = treeviz.load(
        lightgbm.LGBMRegressor(n_estimators=1, min_child_samples=999, verbose=-1).fit(X, signal)
    )
    assert lone[0].n_nodes == 1 and lone.classify(X[0]) == pytest.approx(signal.mean())


def catboost():
    return pytest.importorskip("catboost")


def fit_catboost(kind, X, y, **parameters):
    settings = {
        "iterations": 3,
        "depth": 4,
        "verbose": 0,
        "allow_writing_files": False,
        "thread_count": 1,
    }
    return getattr(catboost(), kind)(**settings, **parameters).fit(X, y)


@pytest.mark.parametrize("policy", ["SymmetricTree", "Depthwise", "Lossguide"])
@pytest.mark.parametrize("nan_mode", ["Min", "Max"])
def test_catboost(policy, nan_mode, tmp_path):
    X, _, labels = numbers()
    extra = {} if policy == "SymmetricTree" else {"min_data_in_leaf": 60}
    model = fit_catboost(
        "CatBoostClassifier", X, labels, grow_policy=policy, nan_mode=nan_mode, **extra
    )
    model.save_model(str(tmp_path / "model.json"), format="json")
    for index, source in enumerate((model, tmp_path / "model.json", model)):
        assert_routes_alike(source, index, X, model.calc_leaf_indexes)
    total = sum(treeviz.load(model, index).predict(X) for index in range(3))
    np.testing.assert_allclose(total, model.predict(X, prediction_type="RawFormulaVal"), atol=1e-9)


def test_catboost_one_hot_categories_of_every_length(tmp_path):
    names = [
        "",
        "北京",
        *(
            "".join(chr(97 + (i * n) % 26) for i in range(n))
            for n in (1, 3, 4, 8, 9, 16, 17, 32, 33, 64, 65, 128, 200)
        ),
    ]
    rng = np.random.default_rng(0)
    picks = rng.integers(0, len(names), 600)
    table = pd.DataFrame(
        {"name": np.array(names, object)[picks], "k": rng.integers(1000, 1003, 600)}
    )
    model = catboost().CatBoostRegressor(
        iterations=12,
        depth=6,
        learning_rate=1,
        one_hot_max_size=99,
        verbose=0,
        allow_writing_files=False,
    )
    pool = catboost().Pool(table, picks**2 + table["k"] * 9, cat_features=["name", "k"])
    model.fit(pool).save_model(str(tmp_path / "model.json"), format="json", pool=pool)
    table.loc[:20, "name"] = "never seen"
    expected = model.calc_leaf_indexes(catboost().Pool(table, cat_features=["name", "k"]))
    for index in range(12):
        np.testing.assert_array_equal(treeviz.load(model, index).apply(table), expected[:, index])
    from treeviz.routing.cityhash import category_hash

    saved = json.loads((tmp_path / "model.json").read_text())["features_info"]["cat_features_hash"]
    assert [category_hash(e["value"]) for e in saved] == [e["hash"] for e in saved]
    assert "is #" in treeviz.render(model)
    assert "is #" not in treeviz.render(model, data=table) + treeviz.render(tmp_path / "model.json")


@pytest.mark.parametrize(
    "model",
    [
        tree.DecisionTreeClassifier(),
        ensemble.RandomForestRegressor(),
        ensemble.HistGradientBoostingClassifier(),
        xgboost.XGBRegressor(),
        lightgbm.LGBMClassifier(),
    ],
    ids=lambda model: type(model).__name__,
)
def test_unfitted_models(model):
    with pytest.raises(TreevizError, match="fitted"):
        treeviz.load(model)


def test_an_unfitted_catboost_model():
    with pytest.raises(TreevizError, match="fitted"):
        treeviz.load(catboost().CatBoostRegressor())


def test_clear_errors(tmp_path):
    X, _, labels = numbers(missing=False)
    with pytest.raises(TreevizError, match="LogisticRegression is not a decision tree"):
        treeviz.load(LogisticRegression().fit(X[:, :1], labels))
    forest = ensemble.RandomForestClassifier(3, max_depth=2).fit(X, labels)
    for options, message in [
        ({"index": 3}, "has 3 trees; use 0 to 2"),
        ({"feature_names": ["a"]}, "1 feature name for 5 features"),
        ({"class_names": ["a", "b"]}, "2 class names for 3 classes"),
    ]:
        with pytest.raises(TreevizError, match=message):
            treeviz.load(forest, **options)
    booster = xgboost.XGBRegressor(n_estimators=3).fit(X, labels).get_booster()
    text = (
        lightgbm.LGBMRegressor(n_estimators=3, verbose=-1).fit(X, labels).booster_.model_to_string()
    )
    for data in (bytes(booster.save_raw("json")), bytes(booster.save_raw("ubj")), text.encode()):
        (tmp_path / "cut").write_bytes(data[: len(data) // 2])
        with pytest.raises(TreevizError, match=r"cut short|ends before|line 1"):
            treeviz.load(tmp_path / "cut")


def test_a_tree_does_not_share_memory_with_its_model():
    X, signal, _ = numbers()
    model = tree.DecisionTreeRegressor(max_depth=2).fit(X, signal)
    found = treeviz.load(model)
    before = found.predict(X)
    model.tree_.value[:] = 0
    np.testing.assert_array_equal(found.predict(X), before)
    with pytest.raises(ValueError, match="read-only"):
        found.branches.threshold[1] = 0


def test_a_model_without_names_never_guesses_by_name():
    X, signal, _ = numbers(missing=False)
    X[:, 0] = 0  # so that no split tests "feature 0"
    model = tree.DecisionTreeRegressor(max_depth=4).fit(X, signal)
    found = treeviz.load(model)
    for pattern in ("feature_{}", "feature {}"):
        from_one = pd.DataFrame(X, columns=[pattern.format(n) for n in range(1, 6)])
        np.testing.assert_array_equal(found.apply(from_one), model.apply(X))
    with pytest.raises(TreevizError, match="no feature names"):
        found.classify(dict(zip("edcba", X[0])))
    rows = [dict(zip("edcba", row)) for row in X[:9]]
    for options in ({"data": rows}, {"data": [{**row, "y": 1} for row in rows], "target": "y"}):
        with pytest.raises(TreevizError, match="no feature names"):
            treeviz.render(found, **options)
