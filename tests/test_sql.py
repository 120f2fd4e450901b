"""SQL, run in real engines and held to `predict`."""

from functools import cache

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import databases
import treeviz
from support import WATERMELON, run
from treeviz import TreevizError

NUMBERS, CITY = ["order", 'a"b', "x'); --", "score_0"], "the `city`"
CITIES = ["O'Neil", "x'); --", "back\\slash", 'q"', "Lima", "lima"]


@pytest.fixture(scope="module", params=["sqlite", "duckdb", "postgres"])
def database(request):
    with databases.opened(request.param) as opened:
        yield opened


def table(n_rows=400, seed=0):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(rng.normal(size=(n_rows, 4)).round(2) * [1, 1e-7, 1e6, 1], columns=NUMBERS)
    rows["flag"], rows[CITY] = rng.random(n_rows) < 0.4, rng.choice(CITIES, n_rows)
    signal = (rows[NUMBERS] / rows[NUMBERS].std()).sum(axis=1) + rows["flag"] * 2
    signal += rows[CITY].isin(CITIES[::2]) * 2 + rng.normal(size=n_rows)
    rows[NUMBERS] = rows[NUMBERS].mask(rng.random((n_rows, 4)) < 0.1)
    rows.loc[rng.random(n_rows) < 0.05, CITY] = np.nan
    return rows, signal


def at_the_cuts(model, rows):
    """More rows, with a value at each threshold and each real cut, and one step to either side."""
    found, rng = [rows], np.random.default_rng(0)
    for tree in list(model)[:3] if isinstance(model, treeviz.Ensemble) else [model]:
        for edge in np.flatnonzero(tree.branches.compares)[:40:2]:
            name = tree.features[tree.edge_feature[edge]].name
            points = np.array([tree.branches.threshold[edge], tree.edge_cuts[edge]])
            if rows[name].dtype.kind == "f" and (np.abs(points) < 1e30).all():
                values = np.concatenate(
                    [points, *(np.nextafter(points, end) for end in (-np.inf, np.inf))]
                )
                found.append(
                    rows.sample(18, replace=True, random_state=rng).assign(
                        **{name: np.tile(values, 3)}
                    )
                )
    return pd.concat(found, ignore_index=True)


def with_categories(rows):
    return rows.astype({CITY: pd.CategoricalDtype(sorted(CITIES))})


def steps(encoder, *numeric):
    return make_column_transformer(
        (make_pipeline(*numeric), NUMBERS), (encoder, [CITY]), remainder="passthrough"
    )


@cache
def fitted(name):
    rows, signal = table()
    plain, coded, two, three = (
        rows.drop(columns=CITY),
        with_categories(rows),
        signal > 2,
        np.digitize(signal, [0, 3]),
    )
    words, few = np.array(["it's low", "mid", "高"])[three], {"n_estimators": 6}
    light = {**few, "verbose": -1, "min_child_samples": 5, "min_data_per_group": 5}
    one_hot, ordinal = (
        OneHotEncoder(handle_unknown="ignore"),
        OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
    )
    tree = DecisionTreeClassifier(random_state=0)
    if name.startswith("catboost"):
        catboost = pytest.importorskip("catboost")
        kind = catboost.CatBoostClassifier(6, depth=4, verbose=0, allow_writing_files=False)
        return treeviz.load(kind.fit(plain, words if name.endswith("three") else two * 1)), plain
    if name.startswith("lightgbm"):  # it refuses such names
        names = dict(zip([*NUMBERS, CITY], "abcde"))
        rows, plain, coded = (each.rename(columns=names) for each in (rows, plain, coded))
    model, given, target = {
        "tree": (tree, plain, words),
        "regression tree": (DecisionTreeRegressor(random_state=0), plain, signal),
        "forest with ties": (
            RandomForestClassifier(6, min_samples_leaf=2, random_state=0),
            plain,
            words,
        ),
        "hist boosting": (HistGradientBoostingClassifier(max_iter=6), coded, two),
        "xgboost": (xgboost.XGBClassifier(**few, enable_categorical=True), coded, two * 1),
        "xgboost three": (xgboost.XGBClassifier(**few), plain, three),
        "xgboost with a marker": (xgboost.XGBRegressor(**few, missing=0.0), plain, signal),
        "xgboost poisson": (xgboost.XGBRegressor(**few, objective="count:poisson"), plain, three),
        "lightgbm": (lightgbm.LGBMClassifier(**light), coded, words),
        "lightgbm zeros": (lightgbm.LGBMClassifier(**light, zero_as_missing=True), plain, two),
        "lightgbm linear": (lightgbm.LGBMRegressor(**light, linear_tree=True), plain, signal),
        "pipeline": (
            make_pipeline(
                steps(one_hot, SimpleImputer(add_indicator=True), StandardScaler()), tree
            ),
            rows,
            words,
        ),
        "pipeline of codes": (
            make_pipeline(
                steps(ordinal, StandardScaler()), RandomForestClassifier(3, random_state=0)
            ),
            rows,
            two,
        ),
    }[name]
    return treeviz.load(model.fit(given, target)), rows[list(given)]


def expected(model, rows):
    """From dict rows, so that each is answered or refused by itself."""
    return model.predict(rows.to_dict("records"), default=None).tolist()


def assert_same(found, wanted):
    assert [each is None for each in found] == [each is None for each in wanted]
    found, wanted = ([each for each in own if each is not None] for own in (found, wanted))
    is_number = isinstance(wanted[0], float)
    assert found == (pytest.approx(wanted, rel=1e-12, abs=1e-12) if is_number else wanted)


KINDS = [
    "tree",
    "regression tree",
    "forest with ties",
    "hist boosting",
    "pipeline",
    "pipeline of codes",
]
KINDS += ["xgboost", "xgboost three", "xgboost with a marker", "xgboost poisson"]
KINDS += ["lightgbm", "lightgbm zeros", "lightgbm linear", "catboost", "catboost three"]


@pytest.mark.parametrize("name", KINDS)
def test_sql_gives_what_predict_does(database, name):
    model, rows = fitted(name)
    unseen = rows[:40].assign(
        **{column: "Atlantis" for column in rows if rows[column].dtype.kind == "O"}
    )
    rows = at_the_cuts(model, pd.concat([rows, unseen]))
    if name == "lightgbm linear":  # PostgreSQL raises an error where a product underflows
        rows = rows[~rows.astype(float).abs().map(lambda value: 0 < value < 1e-300).any(axis=1)]
    for keeps_nan in (False, True):
        database.fill(rows, keeps_nan)
        assert_same(database.select(model.to_sql(database.dialect)), expected(model, rows))
    rows = rows[[each is not None for each in expected(model, rows)]]
    database.fill(rows)
    if model.classes is not None:
        for label, chances in zip(model.classes.tolist(), model.predict_proba(rows).T):
            sql = model.to_sql(database.dialect, output="probability", event=label)
            assert database.select(sql) == pytest.approx(chances, abs=1e-12)
    tree = model[1] if isinstance(model, treeviz.Ensemble) else model
    assert (
        database.select(tree.to_sql(database.dialect, output="leaf")) == tree.apply(rows).tolist()
    )


@pytest.mark.parametrize("kind", ["REAL", "INTEGER", "DECIMAL(9, 2)"])
def test_other_types_of_number_compare_alike(database, kind):
    rng = np.random.default_rng(0)
    values = rng.uniform(-99, 99, 300).round(0 if kind == "INTEGER" else 2)
    tree = treeviz.load(
        xgboost.XGBRegressor(n_estimators=1, max_depth=9).fit(
            pd.DataFrame({"x": values}), rng.random(300)
        ),
        index=0,
    )
    database.fill(pd.DataFrame({"x": values}))
    typed = f"SELECT CAST(x AS {kind}) AS x, place FROM rows"
    sql = tree.to_sql(database.dialect, output="leaf")
    found = database.query(f"SELECT {sql} FROM ({typed}) AS typed ORDER BY place")
    assert [leaf for (leaf,) in found] == tree.apply(values[:, None]).tolist()


def test_a_row_that_python_refuses_gives_null(database):
    rows, signal = table()
    rows = rows.dropna().assign(order=lambda rows: rows["order"].abs() + 1)[["order", CITY]]
    logged = make_column_transformer(
        (FunctionTransformer(np.log, feature_names_out="one-to-one"), ["order"]),
        (OneHotEncoder(), [CITY]),
    )
    tree = treeviz.load(
        make_pipeline(logged, DecisionTreeRegressor(random_state=0)).fit(rows, signal[rows.index])
    )
    rows = pd.concat([rows, rows.assign(order=-1.0), rows.assign(**{CITY: "Atlantis"})])
    database.fill(rows)
    wanted = [tree.classify(row, default=None) for row in rows.to_dict("records")]
    assert wanted.count(None) > 200
    assert_same(database.select(tree.to_sql(database.dialect)), wanted)


HAND_MADE = {
    "Sky": {
        "Sunny": {"age": {"<=30": "it's", "31..40": "b", ">40": {"kids": {0: "c", 1: "d"}}}},
        "rain": {"age <= 30.1": ["e", "f"]},
        None: "g",
    }
}


@pytest.mark.parametrize(
    "ages", [[30.0, 30.1, 30.5, 31.0, 40.0, 41.0, None], ["<=30", ">40", "31..40", "35", None]]
)
@pytest.mark.parametrize("kids", [[0, 1, 2], [False, True], ["0", "1.0", "many", None]])
def test_hand_made_trees_match_as_loosely_as_in_python(database, ages, kids):
    skies = ["Sunny", " sunny", "RAIN", "fog", None, "", "NA"]
    rows = pd.MultiIndex.from_product([skies, ages, kids], names=["Sky", "age", "kids"]).to_frame(
        index=False
    )
    tree = treeviz.load(HAND_MADE)
    database.fill(rows)
    assert_same(database.select(tree.to_sql(database.dialect)), expected(tree, rows))


def test_a_deep_tree_and_a_large_booster_stay_within_the_limits(database):
    rows = pd.DataFrame({"x": np.arange(400.0)})
    deep = treeviz.load(DecisionTreeRegressor().fit(rows, np.arange(400) % 2))
    assert deep.depth > 60
    database.fill(rows)
    assert_same(database.select(deep.to_sql(database.dialect)), expected(deep, rows))
    rows, signal = table(200)
    rows = rows[NUMBERS]
    database.fill(rows)
    for count, depth in ((300, 6), (1_200, 1)):
        booster = treeviz.load(
            xgboost.XGBRegressor(n_estimators=count, max_depth=depth, eta=0.02).fit(rows, signal)
        )
        assert_same(database.select(booster.to_sql(database.dialect)), expected(booster, rows))


def test_every_number_is_read_exactly(database):
    rng = np.random.default_rng(0)
    values = (rng.normal(size=400) * 10.0 ** rng.integers(-300, 300, 400)).tolist()
    tree = treeviz.load({"k": dict(enumerate(values))})
    database.fill(pd.DataFrame({"k": range(400)}))
    assert database.select(tree.to_sql(database.dialect)) == values


def test_the_command_writes_the_whole_select(database, tmp_path):
    path, rows = tmp_path / "model.sql", pd.read_csv(WATERMELON.with_suffix(".csv"))
    flags = "--table", "rows", "--dialect", database.dialect, "--select", "prediction,leaf"
    assert run("convert", WATERMELON, "-o", path, *flags).returncode == 0
    database.fill(rows)
    found, tree = database.query(path.read_text("utf-8")), treeviz.load(WATERMELON)
    assert [tuple(row[-2:]) for row in found] == list(zip(tree.predict(rows), tree.apply(rows)))


def test_sqlite_reads_numbers_in_text_and_refuses_words():
    tree = treeviz.load(
        DecisionTreeClassifier().fit(pd.DataFrame({"x": [1, 20, np.nan]}), list("abc"))
    )
    with databases.opened("sqlite") as database:
        database.fill(pd.DataFrame({"x": ["9", "100.5", "", "many", "2021-03-15"]}))
        assert database.select(tree.to_sql()) == ["a", "b", "c", None, None]


def test_a_missing_column_is_an_error_and_never_a_string(database):
    database.fill(pd.DataFrame({"other": [1.0]}))
    with pytest.raises(Exception, match="age"):
        database.select(treeviz.load({"age <= 3": ["a", "b"]}).to_sql(database.dialect))


def test_what_sql_cannot_hold_is_refused_by_name(tmp_path):
    rows, signal = table()
    rows, forest = rows[NUMBERS].fillna(0), fitted("forest with ties")[0]
    turned = treeviz.load(
        make_pipeline(PCA(2), DecisionTreeRegressor(max_depth=2)).fit(rows, signal)
    )
    several = treeviz.load(DecisionTreeRegressor(max_depth=2).fit(rows, rows))
    for attempt, message in [
        (turned.to_sql, "PCA"),
        (several.to_sql, "several outputs"),
        (lambda: forest.to_sql("sqlight"), "sqlite"),
        (lambda: forest.to_sql(output="leaf"), "index"),
        (lambda: forest.to_sql(output="probability"), "give event"),
        (treeviz.load({"a\0": {1: 2}}).to_sql, "NUL"),
    ]:
        with pytest.raises(TreevizError, match=message):
            attempt()
    assert "--table" in run("convert", WATERMELON, "-o", tmp_path / "model.sql").err
    assert not list(tmp_path.iterdir())


def test_a_tree_without_counts_gives_no_probability():
    with pytest.raises(TreevizError, match=r"^this hand-made tree .* gives no probabilities"):
        treeviz.load(WATERMELON).to_sql(output="probability")
