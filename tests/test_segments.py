"""The table of segments, its chart, and the reason for one row."""

import csv
import io
import re

import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.stats import binomtest
from sklearn.datasets import load_diabetes, load_iris
from sklearn.tree import DecisionTreeClassifier

import treeviz
from support import SKY, WATERMELON, fitted, loans, overlapping, pdf_lines, run
from treeviz import TreevizError

MODEL, ROWS, TARGET = loans()
TREE = treeviz.load(MODEL)
OTHER, ANSWERS = ROWS[::3].assign(int_rate=lambda rows: rows.int_rate + 1), TARGET[::3]


@pytest.mark.parametrize("weight", [None, "balanced"])
def test_figures_equal_a_group_by_on_the_librarys_leaves(weight):
    model = loans(class_weight=weight)[0]
    found = treeviz.load(model).rules(OTHER, ANSWERS).to_frame().set_index("leaf")
    events = pd.Series(ANSWERS == "Default").groupby(model.apply(OTHER))
    wanted = events.agg(["size", "sum", "mean"]).sort_values("mean", ascending=False)
    trained = pd.Series(TARGET == "Default").groupby(model.apply(ROWS)).agg(["size", "mean"])
    intervals = [
        binomtest(k, n).proportion_ci(method="wilson")
        for k, n in zip(wanted["sum"], wanted["size"])
    ]
    assert list(found.index) == list(wanted.index)
    for name, values in {
        "rows": wanted["size"],
        "share": wanted["size"] / len(OTHER),
        "rows_Default": wanted["sum"],
        "rows_Repaid": wanted["size"] - wanted["sum"],
        "rate": wanted["mean"],
        "rate_low": [each.low for each in intervals],
        "rate_high": [each.high for each in intervals],
        "lift": wanted["mean"] / np.mean(ANSWERS == "Default"),
        "cumulative_gain": wanted["sum"].cumsum() / wanted["sum"].sum(),
        "training_rows": trained["size"][wanted.index],
        "training_rate": trained["mean"][wanted.index],
    }.items():
        assert list(found[name]) == pytest.approx(list(values)), name


def test_a_regression_gives_the_mean_and_the_error():
    model, data = fitted(load_diabetes, 3)
    rows = data.frame[::2]
    found = treeviz.load(model).rules(rows, "target").to_frame().set_index("leaf").sort_index()
    errors = (rows.target - model.predict(data.data[::2])).abs()
    wanted = rows.assign(error=errors).groupby(model.apply(data.data[::2])).mean()
    assert list(found["mean"].dropna()) == pytest.approx(list(wanted.target))
    assert list(found["mae"].dropna()) == pytest.approx(list(wanted.error))
    assert list(found.training_mean) == pytest.approx(list(model.tree_.value[found.index, 0, 0]))


def test_one_tree_of_a_booster_gives_rates_too():
    booster = xgboost.XGBClassifier(n_estimators=2, max_depth=2).fit(ROWS, TARGET == "Default")
    found = treeviz.load(booster)[1].rules(ROWS, TARGET == "Default").to_frame().set_index("leaf")
    wanted = pd.Series(TARGET == "Default").groupby(booster.apply(ROWS)[:, 1]).mean()
    assert dict(found.rate) == pytest.approx(dict(wanted))


def test_empty_leaves_blank_targets_and_stuck_rows_are_told():
    rows = [{"sky": sky, "wind": "weak"} for sky in ("sun", "sun", "sun", "rain", "fog")]
    rules = treeviz.load(SKY).rules(rows, ["go", "stay", None, "go", "go"], event="stay")
    found = list(csv.DictReader(io.StringIO(rules.to_csv())))
    assert [(row["leaf"], row["rows"], row["rate"]) for row in found] == [
        ("1", "3", "0.5"),
        ("3", "1", "0.0"),
        ("4", "0", ""),
    ]
    assert [rule.leaf for rule in rules] == [1, 3, 4]
    assert "1 row reached no leaf" in str(rules)
    assert "Without a target: 1 row" in str(rules)


def test_rules_take_the_readers_words_and_the_datas_kinds():
    names, formats = {"int_rate": "Rate"}, {"income": "${:,.0f}"}
    rules = TREE.rules(ROWS, TARGET, feature_names=names, formats=formats)
    assert rules[0].premise == "Rate > 21.39 and income ≤ $42,850 and verified is yes"
    assert rules[0].conditions[0].feature == "int_rate"
    assert str(TREE.rules()).startswith("leaf 1: if int_rate ≤ 16.125 then")
    assert TREE.rules(event="Repaid")[0].leaf == 1


def test_the_text_is_aligned_at_any_width(monkeypatch):
    rules = treeviz.load(WATERMELON).rules(WATERMELON.with_suffix(".csv"), "类别")
    monkeypatch.setenv("COLUMNS", "200")
    heading, first, *_ = (re.sub("[一-鿿]", "..", line) for line in str(rules).splitlines())
    assert heading.index("Rule") == first.index(".... is")
    monkeypatch.setenv("COLUMNS", "80")
    assert str(rules).splitlines()[2].startswith("      纹理 is")


def test_users_text_stays_text_in_every_table():
    tree = treeviz.load({"a|*b*": {"<i>": "=1+1", "x": "$no$"}})
    rules = tree.rules({"a|*b*": ["<i>", "x"]}, ["=1+1", "$no$"])
    assert "a\\|\\*b\\* is \\<i>" in rules.to_markdown()
    assert "&lt;i&gt;" in rules._repr_html_()
    assert "<i>" not in rules._repr_html_()
    assert not [
        cell for row in csv.reader(io.StringIO(rules.to_csv())) for cell in row if cell[:1] == "="
    ]


def test_the_command_gives_the_same_tables(tmp_path):
    model, data = tmp_path / "tree.json", tmp_path / "rows.csv"
    model.write_text(TREE.to_json(), "utf-8")
    OTHER.assign(outcome=ANSWERS).to_csv(data, index=False, sep=";")
    rules, flags = TREE.rules(OTHER, ANSWERS), ("--data", data, "--target", "outcome")
    for suffix, wanted in (("csv", rules.to_csv()), ("md", rules.to_markdown())):
        assert run("rules", model, *flags, "-o", tmp_path / f"out.{suffix}").returncode == 0
        assert (tmp_path / f"out.{suffix}").read_text("utf-8") == wanted
    assert "95% interval" in run("rules", model, *flags).out
    assert "also the input" in run("rules", model, *flags, "-o", data).err
    assert (
        run("draw", model, "--view", "segments", *flags, PYTHONIOENCODING="ascii").out.count("<= ")
        > 5
    )


def test_the_chart_runs_from_the_highest_rate_and_its_bars_follow_the_rates():
    text = treeviz.render(MODEL, view="segments", data=OTHER, target=ANSWERS, width=160)
    rates = TREE.rules(OTHER, ANSWERS).to_frame().set_index("leaf").rate
    bars = {int(leaf): len(bar) for leaf, bar in re.findall(r"#(\d+) .*? ([█▌]+)", text)}
    assert list(bars) == list(rates.index)
    lengths = np.array(list(bars.values()))
    assert lengths / lengths[0] == pytest.approx(rates / rates.max(), abs=0.1)
    assert re.search(rf"all rows +{len(OTHER)} +100% .* {np.mean(ANSWERS == 'Default'):.1%}", text)


@pytest.mark.parametrize("size", [None, "slide", (5, 3)])
def test_a_chart_of_many_leaves_keeps_the_largest_and_says_so(size):
    model = DecisionTreeClassifier(max_leaf_nodes=60, max_depth=7, random_state=0).fit(ROWS, TARGET)
    lines, _ = pdf_lines(treeviz.render(model, "pdf", view="segments", size=size))
    assert "largest of 60 leaves" in " ".join(text for text, _, _ in lines)
    boxes = np.array([box for _, _, box in lines])
    assert not len(overlapping(np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])))


def test_a_chart_needs_rows():
    with pytest.raises(TreevizError, match="give data and target"):
        treeviz.render(SKY, view="segments")


def test_the_reason_merges_the_tests_and_gives_the_rate_of_such_rows():
    row = {"int_rate": 21.97, "income": 30_000, "inquiries": 0, "verified": True}
    tree = treeviz.load(MODEL, feature_names={"int_rate": "Interest rate"})
    found = tree.explain(row, formats={"int_rate": "{:g}%", "income": "${:,.0f}"})
    such = TARGET[MODEL.apply(ROWS) == found.leaf] == "Default"
    assert str(found).splitlines()[-1] == (
        "Interest rate 21.97% is over 21.39%, income $30,000 is at most $42,850, "
        "and verified is yes. "
        f"Of {len(such)} such training rows, {such.mean():.1%} were Default, "
        f"against {np.mean(TARGET == 'Default'):.1%} overall."
    )


def test_reasons_of_other_kinds():
    model, data = fitted(load_iris, 2)
    assert treeviz.load(model, class_names=data.target_names).explain(
        data.data.iloc[60]
    ).reason == (
        "petal width (cm) 1 is over 0.8 but at most 1.75. "
        "Of 54 such training rows, 90.7% were versicolor, against 33.3% overall."
    )
    assert (
        "int_rate is missing (which counts as over"
        in TREE.explain(ROWS.iloc[0].where(ROWS.columns != "int_rate")).reason
    )
    assert run("explain", WATERMELON, "--row", "纹理=模糊").out.endswith(
        "纹理 is 模糊, so the tree gives 坏瓜.\n"
    )
