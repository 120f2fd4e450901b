"""A tree's regions over one or two features."""

import io
import re
from statistics import mode

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from PIL import Image
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes, load_wine
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from support import SKY, WATERMELON, fitted, loans, overlapping, pdf_lines, run
from treeviz import TreevizError
from treeviz.plugins import channels

COLORS = ["#ff0000", "#00ff00", "#0000ff"]


def words(source, **options):
    return re.findall(r">([^<]+)</text>", treeviz.render(source, "svg", view="regions", **options))


def read_off(source, **options):
    """The PNG, and for each axis the pixel at the middle of each tick's label."""
    options = {"view": "regions", "class_colors": COLORS, "legend": False, **options}
    lines, _ = pdf_lines(treeviz.render(source, "pdf", **options))
    *_, bottom, _ = sorted({round(box[3]) for _, _, box in lines})
    across = {text: box[0] + box[2] for text, _, box in lines if round(box[3]) == bottom}
    edge = mode(round(box[2]) for _, _, box in lines if box[2] < 50)
    up = {text: box[1] + box[3] for text, _, box in lines if round(box[2]) == edge}
    return (
        np.asarray(
            Image.open(io.BytesIO(treeviz.render(source, "png", dpi=144, **options))).convert("RGB")
        ),
        across,
        up,
    )


def at_random(ticks, rng):
    """Values between the first and last ticks, and their pixels."""
    pixels = np.array(list(ticks.values()))
    try:
        values = np.array([float(text.replace(",", "")) for text in ticks])
    except ValueError:
        chosen = rng.integers(len(ticks), size=600)
        return np.array(list(ticks))[chosen], pixels[chosen] + rng.uniform(-40, 40, 600)
    chosen = rng.uniform(values.min(), values.max(), 600)
    return chosen, np.polyval(np.polyfit(values, pixels, 1), chosen)


def assert_colours_are_predicts(model, names, held, **options):
    image, *ticks = read_off(model, features=names, **options)
    (xs, across), (ys, up) = (
        at_random(own, np.random.default_rng(seed)) for seed, own in enumerate(ticks)
    )
    rows = pd.DataFrame({**held, names[0]: xs, names[1]: ys})[list(model.feature_names_in_)]
    patches = np.array(
        [image[y - 3 : y + 4, x - 3 : x + 4] for x, y in zip(across.astype(int), up.astype(int))]
    )
    middles = patches[:, 3, 3].astype(int)
    is_plain = (np.ptp(patches, axis=(1, 2)).max(axis=1) == 0) & (np.ptp(middles, axis=1) > 40)
    is_plain &= middles.min(axis=1) > 100  # and no point
    assert is_plain.mean() > 0.5
    assert list(middles.argmax(axis=1)[is_plain]) == list(model.predict(rows)[is_plain])
    assert len(set(model.predict(rows))) > 1


@pytest.mark.parametrize("names", [["proline", "flavanoids"], ["flavanoids", "alcohol"]])
@pytest.mark.parametrize("row", [None, 5])
def test_at_random_points_the_colour_is_that_of_predict(names, row):
    model, data = fitted(load_wine, 6)
    held = data.data.quantile(0.5, interpolation="lower") if row is None else data.data.iloc[row]
    assert_colours_are_predicts(model, names, dict(held), data=data.data, row=row)


@pytest.mark.parametrize("names", [["city", "age"], ["age", "city"], ["age", "pay"]])
def test_categories_make_an_axis_or_are_held_behind_a_pipeline(names):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"age": rng.uniform(18, 80, 150), "pay": rng.uniform(1, 9, 150)})
    rows["city"] = rng.choice(["Lima", "Oslo", "Pune", "Rome"], 150, p=[0.2, 0.4, 0.2, 0.2])
    target = (rows.age + 3 * rows.pay > 65) * 1 + rows.city.isin(["Oslo", "Rome"])
    steps = make_column_transformer((StandardScaler(), ["age", "pay"]), (OneHotEncoder(), ["city"]))
    model = make_pipeline(steps, DecisionTreeClassifier(random_state=0)).fit(rows, target)
    held = {"city": "Oslo", "pay": rows.pay.quantile(0.5, interpolation="lower")}
    assert_colours_are_predicts(model, names, held, data=rows)


def test_it_names_its_features_its_cuts_and_what_it_holds():
    model, rows, target = loans()
    found = words(model, data=rows, target=target, formats={"income": "${:,.0f}"})
    assert found[:2] == [
        "The tree over int_rate and income",
        "Held at typical values: verified = no",
    ]
    assert {"16.125", "$42,850", "2.3% Default"} <= set(found)
    assert "Held at the row&#x27;s values: verified = yes" in [
        each.replace("'", "&#x27;") for each in words(model, row=rows[rows.verified].iloc[0])
    ]


def test_one_feature_of_a_regression_gives_steps_at_the_predictions():
    data = load_diabetes(as_frame=True)
    model = DecisionTreeRegressor(max_depth=2).fit(data.data[["bmi"]], data.target)
    options = {"view": "regions", "data": data.data[["bmi"]], "target": data.target}
    image, across, up = read_off(model, **options, class_colors=None)
    xs, columns = at_random(across, np.random.default_rng(0))
    heights = np.polyfit([float(text) for text in up], list(up.values()), 1)
    lines = np.polyval(heights, model.predict(pd.DataFrame({"bmi": xs})))
    on_step = (image[lines.astype(int), columns.astype(int)] == list(channels("#2373b5"))).all(
        axis=1
    )
    assert on_step.mean() > 0.9


@pytest.mark.parametrize("size", [None, "slide", (3.4, 2.6), (3.4, None)])
def test_no_words_collide_however_many_cuts_there_are(size):
    _, rows, target = loans()
    model = DecisionTreeClassifier(random_state=0).fit(rows[["int_rate", "income"]], target)
    lines, page = pdf_lines(treeviz.render(model, "pdf", view="regions", size=size))
    boxes = np.array([box for _, _, box in lines])
    assert not len(overlapping(np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])))
    assert (boxes[:, 2:] <= (page.width, page.height)).all()
    assert min(size for _, size, _ in lines) >= 5.99


@pytest.mark.parametrize(
    ("view", "title"), [("regions", "The tree over"), ("segments", "in each leaf")]
)
def test_both_views_reach_every_painter(view, title, tmp_path):
    data = "--data", WATERMELON.with_suffix(".csv"), "--target", "类别"
    outputs = [
        part for suffix in ("png", "svg", "pdf") for part in ("-o", tmp_path / f"map.{suffix}")
    ]
    assert run("draw", WATERMELON, "--view", view, *data, *outputs).returncode == 0
    assert title in (tmp_path / "map.svg").read_text("utf-8")
    assert title in pdf_lines((tmp_path / "map.pdf").read_bytes())[0][0][0]
    axes = treeviz.plot(WATERMELON, pyplot.subplots()[1], view=view, data=data[1], target=data[3])
    assert title in axes.texts[0].get_text()
    pyplot.close("all")


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (WATERMELON, {}, "give row or data"),
        (SKY, {"features": ["skye"]}, "'sky'"),
        (SKY, {"features": ["sky", "sky"]}, "two that differ"),
        (SKY, {"view": "tree", "features": ["sky"]}, "regions view"),
        (SKY, {"size": (0.6, 0.6)}, "more room"),
        (treeviz.Tree.leaf("go"), {}, "no split"),
    ],
)
def test_what_cannot_be_mapped_is_refused_with_the_fix(source, options, message):
    with pytest.raises(TreevizError, match=message):
        treeviz.render(source, "svg", **{"view": "regions", **options})


@pytest.mark.parametrize("test", ["a <= 0.5", "a <= 0", "a < 1"])
def test_a_region_says_so_if_most_of_its_rows_get_another_class(test):
    tree = {test: ["ok", {"b <= 4": ["bad", {"b <= 6": ["ok", "bad"]}]}]}
    rows = pd.DataFrame({"a": [0] * 11 + [1] * 10 + [2], "b": [*range(11)] * 2})
    found = words(tree, data=rows, features=["a"])
    assert "ok; most rows here get bad" in found
    assert "The tree gives 9 rows another class than the region under them" in found
    assert not any("another class" in text for text in words(tree, data=rows))
