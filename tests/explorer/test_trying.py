"""A row tried on the page goes where Python sends it, at ties too."""

import json
import math

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes, load_wine
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    IsolationForest,
    RandomForestClassifier,
)
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PowerTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, export_text

import treeviz
from explorer.pages import cursor, in_view, shown, words
from support import SKY, fitted
from treeviz.routing.route import route_table

ROUTE = """(rows) => rows.map((row) => {
  const { state } = explorer;
  state.row = new Map(Object.entries(row));
  state.routed = state.trial.route(state.row);
  return { stops: state.routed.stops.map((stop) => stop.node), answers: state.answers };
})"""


def table(size=500):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"x": rng.normal(size=size).round(2), "n": rng.integers(0, 6, size) * 1.0})
    rows["city"] = pd.Categorical(rng.choice(["Lima", "Oslo", "北京", "7"], size))
    amount = np.exp(rows.x / 2) + (rows.n == 0) * 2 + rows.city.isin(["Lima", "7"])
    rows.loc[::11, "x"] = np.nan
    return rows, amount, np.digitize(amount, [1.5, 2.5])


def sources():
    rows, amount, label = table()
    filled = rows[["x", "n"]].fillna(0)
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    steps = make_column_transformer(
        (numbers, ["x", "n"]), (OneHotEncoder(handle_unknown="ignore"), ["city"])
    )
    few = {"n_estimators": 4}
    return {
        "tree": lambda: DecisionTreeClassifier(max_depth=6).fit(rows[["x", "n"]], label),
        "pipeline": lambda: make_pipeline(steps, DecisionTreeRegressor(max_depth=6)).fit(
            rows, amount
        ),
        "box-cox": lambda: make_pipeline(
            PowerTransformer("box-cox"), DecisionTreeRegressor(max_depth=4)
        ).fit(filled + 5, amount),
        "xgboost": lambda: xgboost.XGBClassifier(**few, enable_categorical=True).fit(rows, label),
        "binary": lambda: xgboost.XGBClassifier(**few, missing=0).fit(rows[["x", "n"]], label > 0),
        "lightgbm": lambda: lightgbm.LGBMRegressor(
            **few, objective="poisson", zero_as_missing=True, verbose=-1, min_data_per_group=5
        ).fit(rows, amount),
        "forest": lambda: RandomForestClassifier(**few, max_depth=4).fit(rows[["x", "n"]], label),
        "votes": lambda: AdaBoostClassifier(**few).fit(filled, label),
        "median": lambda: AdaBoostRegressor(**few).fit(filled, amount),
        "isolation": lambda: IsolationForest(**few, max_samples=30).fit(filled),
        "rounded": lambda: export_text(
            DecisionTreeClassifier().fit(filled, label), feature_names=["x", "n"], max_depth=3
        ),
        "by hand": lambda: {
            "x": {
                "<=-1": {"n": {0: "none", "<3": "few", "3..4": "some", ">4.5": "many"}},
                ">-1": {"city": {"Lima": "a", 7: "b", None: {"n >= 2": ["c", "d"]}}},
            }
        },
    }


def as_answer(cell):
    if isinstance(cell, str):
        return {"text": cell}
    return {"text": "", "isMissing": True} if math.isnan(cell) else {"text": repr(cell)}


@pytest.mark.parametrize("name", sources())
def test_the_script_and_python_route_alike(visit, name):
    source = sources()[name]()
    model = treeviz.load(json.loads(treeviz.load(source).to_json()))
    forest, rng = getattr(model, "forest", model), np.random.default_rng(1)
    rows = table(600)[0].astype({"city": object})
    rows.loc[::13, "city"] = np.nan
    for row, edge in enumerate(rng.choice(np.flatnonzero(forest.branches.compares), 500)):
        cut = rng.choice([forest.edge_cuts[edge], forest.branches.threshold[edge]])
        near = [cut, np.nextafter(cut, np.inf), np.nextafter(cut, -np.inf), -cut]
        rows.loc[row, forest.features[forest.edge_feature[edge]].name] = rng.choice(near)
    rows = rows[list(forest.feature_names)].replace([np.inf, -np.inf], 1e30)
    typed = [{k: as_answer(cell) for k, cell in row.items()} for row in rows.to_dict("records")]

    found = visit(source).evaluate(ROUTE, typed)
    routed = route_table(forest, rows)
    assert [own["stops"] for own in found] == np.atleast_2d(routed.nodes).T.tolist()
    assert len(routed.stuck) < len(rows) * 0.95
    if forest is model:
        return
    rows, answers = rows.drop(routed.stuck), [own["answers"][0] for own in found if own["answers"]]
    if model.classes is None:
        np.testing.assert_allclose([own["value"] for own in answers], model.predict(rows))
        return
    assert [own["name"].removeprefix("class ") for own in answers] == list(
        map(str, model.predict(rows))
    )
    if name != "isolation":
        chances = [own["probability"] for own in answers]
        np.testing.assert_allclose(chances, model.predict_proba(rows).max(axis=1))


def test_a_hand_made_tree_works_as_a_questionnaire(visit):
    page = visit(SKY)
    page.click("#try")
    assert words(page, "#verdict") == "Next, give sky."
    assert page.locator("#asked .field").count() == 1
    page.get_by_label("sky", exact=True).select_option(label="rain")
    assert (words(page, "#verdict"), cursor(page)) == ("Next, give wind.", 2)
    page.get_by_label("wind", exact=True).select_option(label="strong")
    assert words(page, "#verdict") == "Prediction: stay (leaf #4)."
    assert page.locator(".on-path").count() == 3
    page.get_by_label("sky", exact=True).select_option(label="missing")
    assert words(page, "#verdict") == "sky is missing, which no branch takes."
    page.click("#clear-row")
    assert page.get_by_label("sky", exact=True).input_value() == ""


def test_typing_moves_the_path_and_gives_the_nearest_threshold(visit):
    page = visit(
        {"age <= 30": ["young", {"age <= 60": ["middle", "old"]}]}, row={"age": 41.5}, max_depth=1
    )
    field = page.locator("#asked input[type=text]")
    assert (field.input_value(), words(page, "#asked small")) == (
        "41.5",
        "11.5 above the nearest threshold, 30",
    )
    field.fill("")
    field.press_sequentially("60")
    assert words(page, "#asked small") == "right on the threshold 60"
    field.press_sequentially(".25")
    assert words(page, "#verdict") == "Prediction: old (leaf #4)." and 4 in in_view(page)
    field.fill("1")
    assert shown(page) == [0, 1, 2]
    field.fill("1,5")
    assert words(page, "#verdict") == "age must be a number, such as 1234.5."


def test_dates_are_typed_as_dates(visit):
    rows = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=40)})
    model = DecisionTreeClassifier().fit(rows.astype("int64"), np.repeat(["early", "late"], 20))
    page = visit(model, row=rows[:1])
    assert page.input_value("#asked input[type=text]") == "2024-01-01"
    page.fill("#asked input[type=text]", "2024-01-23 12:00")
    assert "late" in words(page, "#verdict") and words(page, "#asked small").startswith(
        "3 days above"
    )


def test_what_cannot_be_routed_says_why(visit):
    rows, _, label = table()
    behind_pca = make_pipeline(PCA(), DecisionTreeClassifier()).fit(
        rows[["x", "n"]].fillna(0), label
    )
    unsaid = {"feature": "x", "threshold": 1, "left": "a", "right": "b"}
    for source, why in ((behind_pca, "only PCA itself can work it out"), (unsaid, "give left")):
        page = visit(source)
        page.click("#try")
        assert why in words(page, "#verdict")
    page = visit(export_text(fitted(load_wine)[0]))
    page.click("#try")
    page.keyboard.type("755.001")
    assert "within the rounding" in words(page, "#verdict")


def test_a_model_opens_on_its_overview_and_switches_between_trees(visit):
    data = load_diabetes(as_frame=True)
    booster = xgboost.XGBRegressor(n_estimators=12, max_depth=3).fit(data.data, data.target)
    page = visit(booster, data=data.data, row=7)
    assert "10 features in use" in page.text_content("#overview svg") and not page.is_visible(
        "#canvas"
    )
    predicted = f"The model predicts {booster.predict(data.data[7:8])[0]:.4g}."
    assert words(page, "#verdict") == predicted
    listed = [row.split("\t") for row in page.locator("#tree-rows tr").all_inner_texts()]
    spreads = [float(row[1]) for row in listed]
    assert len(listed) == 12 and spreads == sorted(spreads, reverse=True)

    page.locator("#tree-rows button").nth(9).click()
    number = int(listed[9][0].split()[1].rstrip(","))
    assert f"tree {number} of 12" in words(page, "#subtitles")
    assert words(page, "#verdict").startswith(predicted)
    assert words(page, "#verdict").endswith(
        f"(leaf #{booster.apply(data.data[7:8])[0, number]:.0f})."
    )
    page.click("#node-0 .handle")
    for button in ("#next-tree", "#previous-tree"):
        page.click(button)
    assert shown(page) == [0]
    page.select_option("#which", label="Overview")
    assert page.is_visible("#overview")
    assert not visit(booster, index=3).is_visible("#switcher")


def test_a_model_without_a_prediction_still_shows_each_trees_leaf(visit):
    rows, amount, _ = table()
    booster = xgboost.XGBRegressor(n_estimators=2).fit(rows[["x", "n"]], amount).get_booster()
    page = visit(booster.get_dump(), row={"x": 0.5, "n": 2})
    page.click("#next-tree")
    assert "lacks the base score" in words(page, "#verdict") and "This tree gives" in words(
        page, "#verdict"
    )
