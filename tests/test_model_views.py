"""The why view and the overview: their numbers are true, and they can be read in every format."""

import re
from xml.etree import ElementTree

import lightgbm
import numpy as np
import pandas as pd
import pytest
import wcwidth
import xgboost
from matplotlib.figure import Figure
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.tree import DecisionTreeRegressor

import treeviz
from fitted_models import CASES, sklearn_case, table
from support import SKY, overlapping, pdf_lines
from treeviz import TreevizError
from treeviz.testing import AWKWARD_LABELS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

CANCER = load_breast_cancer(as_frame=True)
BOOSTER = xgboost.XGBClassifier(n_estimators=30, max_depth=3).fit(CANCER.data, CANCER.target)
MODEL = treeviz.load(BOOSTER, class_names=CANCER.target_names)
ROW = CANCER.data.iloc[[89]]
VIEWS = {"why": {"view": "why", "row": ROW}, "overview": {"view": "overview"}}


def number(text):
    """With the most that its rounding may hide."""
    digits, scale = text.rstrip("%").replace(",", ""), 0.01 if text.endswith("%") else 1
    return pytest.approx(
        float(digits) * scale, abs=0.5001 * 10.0 ** -len(digits.partition(".")[2]) * scale
    )


def waterfall(text):
    """The cells of each row of the first table, without its bars."""
    lines = re.sub("[█▌▐●<>]", " ", text).splitlines()
    first, last = (
        next(i for i, s in enumerate(lines) if s.startswith(w)) for w in ("Typical  ", "This row")
    )
    return [re.split(" {2,}", line) for line in lines[first : last + 1]]


def test_a_bar_in_the_terminal_points_the_way_that_it_moves_the_prediction():
    text = treeviz.render(MODEL, view="why", row=ROW, width=120)
    tips = re.findall(r"(<[█▌]|[█▐]>).* ([-+])\d", text)
    assert len(tips) > 3
    assert all(("<" in tip) == (sign == "-") for tip, sign in tips)


def test_the_waterfall_holds_the_librarys_own_numbers():
    text = treeviz.render(MODEL, view="why", row=89, data=CANCER.data, width=120)
    own = BOOSTER.get_booster().predict(xgboost.DMatrix(ROW), pred_contribs=True)[0]
    (_, typical), *steps, rest, (_, end) = waterfall(text)
    order, running = np.argsort(-np.abs(own[:-1])), own[-1]
    assert 1 / (1 + np.exp(-running)) == number(typical)
    for column, (name, value, change, so_far) in zip(order, steps):
        running += own[column]
        assert (CANCER.data.columns[column], ROW.iloc[0, column]) == (name, number(value))
        assert (own[column], 1 / (1 + np.exp(-running))) == (number(change), number(so_far))
    assert rest[0] == f"{np.count_nonzero(own[:-1]) - 9} other features" and len(steps) == 9
    assert own[order[9:]].sum() == number(rest[1])
    assert BOOSTER.predict_proba(ROW)[0, 1] == number(end)
    assert text.startswith(f"Why the model predicts benign for row 89, with probability {end}\n")


def test_the_title_gives_the_probability_that_the_waterfall_ends_in():
    text = str(MODEL.explain(CANCER.data.iloc[40]))
    assert text.startswith(
        f"Why the model predicts malignant for this row, with benign at {waterfall(text)[-1][1]}"
    )


@pytest.mark.parametrize("make", CASES)
def test_every_model_is_explained_up_to_its_own_answer(make):
    model, rows, predictions, shares, *_ = make()
    found = treeviz.load(model)
    assert len(treeviz.render(found, view="overview", width=80).splitlines()) <= 24
    explanation = found.explain(rows[7])
    assert explanation.prediction == found.classify(rows[7])
    if "cannot be broken down" in str(explanation):
        assert re.search("median|formulas", str(explanation))
        return
    end = number(waterfall(treeviz.render(found, view="why", row=rows[7], width=200))[-1][1])
    if shares is None:
        if hasattr(model, "score_samples"):
            assert model.score_samples(rows)[7] == end
        elif found.classes is None:
            assert np.ravel(predictions[7])[0] == end
    else:
        own = (shares[0] if isinstance(shares, list) else shares)[7]
        is_labels = predictions.ndim > 1 and not isinstance(shares, list)
        assert (own[0] if is_labels else own[1] if len(own) == 2 else own.max()) == end


def test_the_trees_that_are_named_moved_the_row_most():
    X, targets = table(missing=False)
    model = GradientBoostingRegressor(n_estimators=20, learning_rate=0.8).fit(X, targets["number"])
    outputs = np.array([0.8 * tree.predict(X) for tree in model.estimators_[:, 0]])
    moves = outputs[:, 5] - outputs.mean(axis=1)
    explanation = treeviz.load(model).explain(X[5])
    assert list(explanation.trees) == np.argsort(-np.abs(moves))[:3].tolist()
    named = re.findall(r"(\d+)\s\(([-+][\d.]+)\)", str(explanation))
    assert [(t, moves[t]) for t in explanation.trees] == [(int(t), number(m)) for t, m in named]

    listed = re.findall(r"index (\d+) +([\d.]+)", treeviz.render(model, view="overview"))
    spreads = outputs.std(axis=1)
    assert [(t, spreads[t]) for t in np.argsort(-spreads)[:3]] == [
        (int(t), number(s)) for t, s in listed
    ]


def test_the_overview_ranks_by_variance_and_spans_the_real_thresholds():
    X, targets = table(missing=False)
    model = DecisionTreeRegressor(max_depth=6, random_state=0).fit(X, targets["number"])
    text, nodes = treeviz.render(model, view="overview"), model.tree_
    assert targets["number"].mean() == number(re.search(r"Typical prediction: (\S+)", text)[1])
    rows = re.findall(r"feature (\d) +(\S+%)[ █▌]+(\d+) +(\S+)[ ▁-█]+(\S+)", text)
    assert [int(row[0]) for row in rows] == np.argsort(-model.feature_importances_).tolist()
    for column, share, count, low, high in rows:
        own = nodes.threshold[nodes.feature == int(column)]
        assert (model.feature_importances_[int(column)], len(own)) == (number(share), int(count))
        assert (own.min(), own.max()) == (number(low), number(high))


def test_the_overview_gives_the_base_score_and_leaves_out_trees_past_the_best_round():
    (X, targets), (other, answers) = table(), table(seed=3)
    model = xgboost.XGBRegressor(learning_rate=0.9, early_stopping_rounds=5, base_score=2.5)
    model.fit(X, targets["number"], eval_set=[(other, answers["number"])], verbose=False)
    text = treeviz.render(model, view="overview", width=200)
    said = f"Early stopping chose round {model.best_iteration}, so the last 5 trees are not used"
    assert "base score of 2.5\n" in text and said in text
    assert said in treeviz.render(model, view="why", row=X[0], width=200)
    used = model.get_booster()[: model.best_iteration + 1].get_score(importance_type="weight")
    assert {f"f{c}": int(n) for c, n in re.findall(r"feature (\d) +\S+%[ █▌]+(\d+)", text)} == used


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("size", [None, "slide", "a4", (7, 2.6), (4.2, 3)])
def test_nothing_collides_or_leaves_the_page(view, size):
    lines, page = pdf_lines(treeviz.render(MODEL, "pdf", size=size, **VIEWS[view]))
    boxes = np.array([box for *_, box in lines])
    assert min(size for _, size, _ in lines) >= 7.99 and boxes.min() >= 0
    assert (boxes[:, 2:] <= (page.width, page.height)).all()
    assert not len(overlapping(np.column_stack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])))


@pytest.mark.parametrize("view", VIEWS)
def test_every_format_shows_the_same_words(view):
    svg = ElementTree.fromstring(treeviz.render(MODEL, "svg", **VIEWS[view]))
    words = {element.text for element in svg.findall(".//{*}text")}
    axes = treeviz.plot(MODEL, Figure((9, 6)).add_axes((0, 0, 1, 1)), font_size=10, **VIEWS[view])
    in_pdf = " ".join(
        text for text, *_ in pdf_lines(treeviz.render(MODEL, "pdf", **VIEWS[view]))[0]
    )
    assert "worst texture" in words and all(word in in_pdf for word in words)
    assert {word for word in words if not word.endswith("%")} <= {t.get_text() for t in axes.texts}
    assert treeviz.render(MODEL, "png", **VIEWS[view]).startswith(b"\x89PNG")


@pytest.mark.parametrize("width", [60, 80, 120])
def test_awkward_names_stay_text_and_within_the_terminal(width):
    X, targets = table(missing=False)
    for start in range(0, len(AWKWARD_LABELS) - 4, 4):
        names = [*AWKWARD_LABELS[start : start + 4], "long name " * 9 + "\x1b[31m"]
        rows = pd.DataFrame(X, columns=names)
        model = RandomForestClassifier(3, random_state=0).fit(rows, targets["words"])
        for options in ({"view": "overview"}, {"view": "why", "row": rows[:1]}):
            text = treeviz.render(model, width=width, **options)
            assert "\x1b" not in text and max(map(wcwidth.wcswidth, text.splitlines())) <= width
            shown = "".join(
                ElementTree.fromstring(treeviz.render(model, "svg", **options)).itertext()
            )
            assert all(part in shown for name in names[:4] for part in name.split("\n"))
    assert treeviz.render(MODEL, charset="ascii", **VIEWS["why"]).isascii()


def test_values_are_the_rows_own():
    X, targets = table()
    rows = pd.DataFrame(
        {
            "pay": X[:, 0],
            "city": pd.Categorical(np.where(X[:, 3] > 0, "Lima", "上海")),
            "car": X[:, 1] > 0,
        }
    )
    model = lightgbm.LGBMRegressor(n_estimators=20, verbose=-1).fit(rows, targets["number"])
    text = treeviz.render(model, view="why", row={"pay": None, "city": "上海", "car": True})
    assert {row[0]: row[1] for row in waterfall(text)[1:-1]} == {
        "pay": "missing",
        "city": "上海",
        "car": "yes",
    }


def test_a_tree_of_an_ensemble_is_drawn_with_the_models_answer():
    text = treeviz.render(MODEL, row=ROW, width=200)
    chance = re.search(r"The whole model predicts benign \(probability (\S+)\)", text)[1]
    assert "tree 0 of 30" in text and BOOSTER.predict_proba(ROW)[0, 1] == number(chance)
    assert "whole model" not in treeviz.render(MODEL, index=0, row=ROW)
    on_its_path = {step.feature: step.value for step in MODEL[0].explain(ROW).steps}
    assert "No answer from the whole model" in treeviz.render(MODEL, row=on_its_path, width=300)
    assert treeviz.render(MODEL, view="why", index=2, row=ROW).startswith("Why this tree gives")


def test_a_hand_made_tree_has_an_overview_by_its_splits():
    text = treeviz.render(SKY, view="overview")
    assert re.search(r"wind +50%.* by category", text) and "of all splits" in text


@pytest.mark.parametrize(
    "format, options, message",
    [
        ("txt", {"view": "why"}, "needs row"),
        ("txt", {"view": "overview", "max_depth": 2}, "max_depth does not apply to the overview"),
        ("dot", {"view": "overview"}, "view does not apply to dot"),
        ("png", {"view": "overview", "size": (1, 1)}, "does not fit"),
        ("txt", {"view": "why", "row": 3}, "needs data"),
    ],
)
def test_what_a_view_cannot_do_is_refused(format, options, message):
    with pytest.raises(TreevizError, match=message):
        treeviz.render(MODEL, format, **options)
    assert treeviz.render(SKY, "dot", view="tree") == treeviz.render(SKY, "dot")


def test_a_model_that_is_no_sum_has_an_answer_but_no_waterfall():
    model, rows, predictions, *_ = sklearn_case("ada median")
    assert f"predicts {predictions[0]:.4g} for" in str(treeviz.load(model).explain(rows[0]))
    with pytest.raises(TreevizError, match="median"):
        treeviz.render(model, view="why", row=rows[0])
