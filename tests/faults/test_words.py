"""Every word and number in a picture, a rule or an explanation is true."""

import re

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy import sparse
from sklearn import datasets
from sklearn.ensemble import RandomTreesEmbedding
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from support import outline
from truth.reader import Reader, read_outline


def classifier(values, y, **settings):
    table = pd.DataFrame(values if isinstance(values, dict) else {"x": values})
    return DecisionTreeClassifier(random_state=0, **settings).fit(table, y)


def premises(source):
    return [rule.premise for rule in treeviz.load(source).rules()]


LOANS = {"x": [0] * 900 + [1] * 100}
DEFAULTS = np.array(["Default"] * 9 + ["Paid"] * 891 + ["Default"] * 15 + ["Paid"] * 85)


def test_class_weights_leave_the_true_rate():
    tree = treeviz.load(classifier(LOANS, DEFAULTS, class_weight="balanced"))
    assert "x > 0.5 → Default (15% Default, n=100, 10% of rows)" in outline(tree)
    assert str(tree.rules()[1]).endswith("Default (n=100, 15% right)")
    assert "Default (leaf #2, n=100, 15% right)" in str(tree.explain({"x": 1}))


def test_other_weights_are_named_beside_the_number():
    weights = np.random.default_rng(0).uniform(1, 9, 1000)
    tree = treeviz.load(DecisionTreeClassifier().fit(pd.DataFrame(LOANS), DEFAULTS, weights))
    assert "% Default by weight, n=100," in outline(tree)[2]
    for text in (str(tree.rules()[1]), str(tree.explain({"x": 1}))):
        assert "% right by weight)" in text
    assert "% by weight were" in text


def test_a_folded_node_is_scored_on_the_class_that_it_shows():
    table = pd.DataFrame({"x": np.arange(100)})
    model = classifier({"x": table["x"]}, [0] * 50 + [1] * 20 + [2] * 10 + [1] * 20)
    target = [0] * 50 + [2] * 50
    assert outline(model, data=table, target=target, max_depth=1)[2].startswith(
        "x ≥ 50 → 1 (n=50, 50% of rows, 0% right)"
    )


def test_a_folded_picture_says_whose_accuracy_it_gives():
    rows, y = datasets.load_iris(return_X_y=True)
    lines = outline(DecisionTreeClassifier().fit(rows, y), data=rows, target=y, max_depth=1)
    assert "100% right for the unfolded tree" in lines


def test_an_imputers_fill_is_said_once():
    table = pd.DataFrame({"rate": [*range(100), *[np.nan] * 10], "full": 1.0})
    y = table["rate"].between(60, 80)
    model = make_pipeline(SimpleImputer(), DecisionTreeClassifier(random_state=0)).fit(table, y)
    assert "or missing" not in "".join(outline(model))
    assert "Missing values are filled in: rate with 49.5" in outline(model)
    marked = [
        line for line in outline(model, data=table, details=["count"]) if "or missing" in line
    ]
    assert marked == ["rate ≤ 59.5 or missing → False (n=70)"]


def test_xgboost_exact_on_complete_data_marks_no_edge():
    rows, y = datasets.load_iris(return_X_y=True)
    model = xgboost.XGBRegressor(n_estimators=3, tree_method="exact").fit(rows, y)
    assert "or missing" not in "".join(outline(model))


def test_an_edge_names_only_the_categories_that_can_arrive():
    table = pd.DataFrame({"grade": list("ABCDEFGHIJKLMNOPQRST") * 3})
    model = make_pipeline(OrdinalEncoder(), DecisionTreeClassifier()).fit(
        table, table["grade"] == "I"
    )
    assert "grade is I → True (n=3)" in outline(model, details=["count"])
    for words, last in ((["Lima"] * 3 + ["Oslo"] * 2 + ["Lagos"], "Lagos"), (["no", "yes"], "yes")):
        encoder = OneHotEncoder(drop="if_binary" if last == "yes" else None)
        model = make_pipeline(encoder, DecisionTreeClassifier()).fit(
            pd.DataFrame({"w": words}), words
        )
        assert any(line.endswith(f" is {last} → {last}") for line in outline(model, details=[]))


@pytest.mark.parametrize("method", ["hist", "exact"])
def test_absent_entries_of_a_sparse_matrix_are_seen_to_go_somewhere(method):
    rows = sparse.csr_matrix(np.array([[0.0], [1.0]] * 20))
    model = xgboost.XGBRegressor(n_estimators=1, tree_method=method).fit(rows, [0, 1] * 20)
    [zeros] = [line for line in outline(model, data=rows) if "→ -" in line]
    assert "absent" in zeros
    [zeros] = [line for line in outline(model) if "→ -" in line]
    assert "missing" in zeros


def test_typed_and_short_thresholds_are_shown_whole():
    assert outline({"lat": {"<=47.61035": "a", ">47.61035": "b"}})[1] == "lat ≤ 47.61035 → a"
    assert outline(classifier([119.92, 119.96], [0, 1]))[1].startswith("x ≤ 119.94 →")


def latitudes(return_X_y):
    rng = np.random.default_rng(0)
    return np.round(47.6101 + rng.integers(0, 60, (300, 2)) / 1e4, 4), rng.integers(0, 3, 300)


@pytest.mark.parametrize(
    "loader", [datasets.load_iris, datasets.load_wine, datasets.load_breast_cancer, latitudes]
)
@pytest.mark.parametrize("seed", range(3))
def test_thresholds_as_drawn_send_every_training_row_to_its_leaf(loader, seed):
    rows, y = loader(return_X_y=True)
    model = DecisionTreeClassifier(random_state=seed).fit(rows, y)
    root, notes = read_outline(treeviz.render(model, direction="right", width=1000))
    reader, numbers = Reader(notes, {}), {id(node): at for at, node in enumerate(root.walk())}
    for row, leaf in zip(rows.tolist(), model.apply(rows)):
        node = root
        while node.children:
            node = reader.child(node, row[int(node.heading.removeprefix("feature "))])
        assert numbers[id(node)] == leaf


def test_rules_give_the_shortest_decimal_with_the_operator_that_suits_it():
    for values, rule in (([16.09, 16.13], "x < 16.11"), ([2, 3], "x ≤ 2.5")):
        model = classifier(values, [0, 1])
        assert premises(model)[0] == rule
        on_the_cut = pd.DataFrame({"x": [float(rule.split()[-1])]})
        assert model.predict(on_the_cut)[0] == ("<" in rule)


def test_a_row_right_on_a_threshold_turns_the_operator():
    lines = outline(classifier([16.09, 16.13], [0, 1]), row={"x": 16.11})
    assert [line.split(" →")[0].removeprefix("▶ ") for line in lines if "→" in line] == [
        "x < 16.11",
        "x ≥ 16.11",
    ]


def test_close_leaves_and_rates_are_told_apart():
    lines = outline(DecisionTreeRegressor().fit([[0], [1]], [104.95, 105.04]), details=[])
    assert lines[1:3] == ["feature 0 ≤ 0.5 → 104.95", "feature 0 > 0.5 → 105.04"]
    events = [1] * 5 + [0] * 4995 + [1] * 23 + [0] * 4977
    lines = outline(classifier([0] * 5000 + [1] * 5000, events), details=["rate"])
    assert lines[1:3] == ["x ≤ 0.5 → 0 (0.1% class 1)", "x > 0.5 → 0 (0.46% class 1)"]


def test_a_rows_caption_and_value_read_as_what_they_are():
    table = pd.DataFrame({"x": np.arange(100) + 145})
    lines = outline(classifier({"x": table["x"]}, [3] * 50 + [8] * 50), data=table, row=75)
    assert lines[0] == "Row 75: predicted 8" and "row's value: 220" in lines[3]


def test_an_embedding_predicts_nothing():
    rows = datasets.load_iris().data
    model = RandomTreesEmbedding(n_estimators=2, max_depth=2, random_state=0).fit(rows)
    assert treeviz.load(model, 0).predict(rows).tolist() == model.apply(rows)[:, 0].tolist()
    assert "predicts nothing" in "".join(outline(model))


@pytest.mark.parametrize(
    ("settings", "index", "includes_base"),
    [
        ({}, 0, True),
        ({}, 1, False),
        ({"boosting": "rf", "subsample": 0.5, "subsample_freq": 1}, 1, True),
    ],
)
def test_lightgbms_base_score_is_named(settings, index, includes_base):
    rows, y = datasets.load_iris(return_X_y=True)
    model = lightgbm.LGBMRegressor(n_estimators=2, verbose=-1, **settings).fit(rows, y + 100)
    tree = treeviz.load(model, index=index)
    assert (tree.predict(rows).min() > 50) == includes_base
    for text in (treeviz.render(tree), str(tree.rules()), str(tree.explain(rows[0]))):
        assert ("base score" in text.lower()) == includes_base


@pytest.mark.parametrize("seed", range(6))
def test_a_whole_threshold_behind_a_scaler_is_true_of_that_very_number(seed):
    rng = np.random.default_rng(seed)
    X = 2.0 * rng.integers(0, 1_000, (200, 1))
    model = make_pipeline(StandardScaler(), DecisionTreeClassifier(max_depth=1))
    model.fit(X, X[:, 0] > rng.integers(500, 1_500))
    sign, number, label = re.match(r"feature 0 (.) (\d+) → (\w+)", outline(model)[1]).groups()
    goes_left = str(model.predict([[float(number)]])[0]) == label
    assert sign == ("≤" if goes_left else "<")


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("edge", [47.6106, 47.6103, 0.7, 8.3, 66.1, 520.3, 8765.4])
def test_a_bins_edge_is_short_and_goes_to_the_bin_above(edge):
    X = np.array([[edge - 0.5], [edge], [edge + 0.5]])
    model = make_pipeline(KBinsDiscretizer(2, encode="ordinal"), DecisionTreeClassifier())
    model.fit(X, ["low", "high", "high"])
    assert outline(model)[1].startswith(f"feature 0 < {edge} → low")
    assert treeviz.load(model).rules()[0].premise == f"feature 0 < {edge}"


@pytest.mark.parametrize("value", [20.000001, 29.999999])
def test_a_rows_value_is_shown_inside_both_ends_of_its_range(value):
    tree = treeviz.load({"age": {"<=20": "young", "(20, 30)": "between", ">=30": "old"}})
    explained = tree.explain({"age": value})
    assert str(explained.steps[0]).startswith(f"age = {value},")
    assert explained.reason.startswith(f"age {value} is over 20 but under 30")
    assert str(value) in treeviz.render(tree, "svg", row={"age": value})


def test_a_rows_value_is_shown_past_the_branch_that_it_did_not_take():
    tree = treeviz.load({"age": {"<=20": "young", "<=30": "between", ">30": "old"}})
    explained = tree.explain({"age": 20.000001})
    assert str(explained.steps[0]).startswith("age = 20.000001,")
    assert explained.reason.startswith("age 20.000001 is over 20 but at most 30")
