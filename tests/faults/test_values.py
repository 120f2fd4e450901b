"""No row is dropped, and no value is read as another."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import treeviz
from support import outline, run

INCOME = {"income <= 1000": ["low", "high"]}


def classified(folder, source, text, *arguments):
    (folder / "tree.json").write_text(json.dumps(source))
    (folder / "rows.csv").write_text(text)
    return run("classify", "tree.json", "rows.csv", *arguments, cwd=folder)


def test_an_empty_row_keeps_its_place_and_counts_in_no_figure(tmp_path):
    done = classified(tmp_path, {"a <= 5": [1, 2]}, "a,b\n1,1\n,\n9,2\n", "--target", "b")
    assert done.out.splitlines() == ["a,b,prediction", "1,1,1", ",,", "9,2,2"]
    assert done.returncode == 0 and "1 empty row got no prediction" in done.err
    assert "accuracy 2/2" in done.err
    drawn = run("draw", "tree.json", "--data", "rows.csv", "--row", "2", cwd=tmp_path).out
    assert "Row 2: predicted 2" in drawn and "2 in all" in drawn and "1 empty row" in drawn


def test_a_masked_cell_is_missing():
    tree = treeviz.load({0: {"<=5": "low", ">5": "high", None: "unknown"}})
    rows = np.ma.masked_array([[1.0], [9.0]], [[False], [True]])
    assert tree.predict(rows).tolist() == ["low", "unknown"]
    assert tree.classify(rows[1]) == "unknown"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("income\tratio\n6.000\t1,5\n12.500\t2,5\n", ["high", "high"]),
        ("income\tratio\n6.000\t1.5\n12.500\t2.5\n", ["low", "low"]),
        ('income\n"1,200,000"\n"1,200"\n', ["high", "high"]),
    ],
)
def test_every_column_is_evidence_of_the_decimal_mark(tmp_path, text, expected):
    lines = classified(tmp_path, INCOME, text).out.splitlines()
    assert [line.split(",")[-1] for line in lines[1:]] == expected


def test_a_typed_row_follows_the_decimal_mark(tmp_path):
    (tmp_path / "tree.json").write_text(json.dumps(INCOME))
    done = run("explain", "tree.json", "--row", "income=6.000", "--decimal", ",", cwd=tmp_path)
    assert "income = 6000" in done.out and "high" in done.out


def test_leaves_written_as_floats_are_amounts():
    stump = {"spInd": 0, "spVal": 1, "left": 250.0, "right": 100.0}
    assert "feature 0 > 1 → 250 (n=1, 100% of rows, MAE 0.5)" in outline(
        stump, data=[[2]], target=[249.5]
    )


def test_a_float32_meets_the_typed_threshold_that_it_prints_as():
    tree = treeviz.load({0: {"<=51.4": "low", ">51.4": "high"}})
    rows = np.array([[51.4], [51.5]], np.float32)
    for table in (rows, pd.DataFrame(rows), rows.tolist()):
        assert tree.predict(table).tolist() == ["low", "high"]


@pytest.mark.parametrize("cells", [("True", "False"), (" Male", " Female")])
def test_catboost_categories_from_a_frame_and_from_its_file(tmp_path, cells):
    catboost = pytest.importorskip("catboost")
    (tmp_path / "rows.csv").write_text("id,kind\n" + "".join(f"1,{c}\n" for c in cells * 20))
    table = pd.read_csv(tmp_path / "rows.csv")
    model = catboost.CatBoostRegressor(
        iterations=1, depth=1, verbose=False, allow_writing_files=False
    )
    model.fit(table, [5, 0] * 20, cat_features=["kind"])
    tree = treeviz.load(model, 0)
    leaves = model.calc_leaf_indexes(catboost.Pool(table, cat_features=["kind"]))[:, 0]
    rows = [{"id": 1, "kind": cell} for cell in table["kind"].to_numpy()]
    assert tree.apply(table).tolist() == tree.apply(rows).tolist() == leaves.tolist()
    model.save_model(str(tmp_path / "model.json"), format="json")
    lines = run("classify", "model.json", "rows.csv", "--index", 0, cwd=tmp_path).out.splitlines()
    assert [float(line.split(",")[-1]) for line in lines[1:]] == tree.predict(table).tolist()


@pytest.mark.parametrize("unit", ["s", "us", "ns"])
def test_dates_are_routed_and_shown_as_dates(unit):
    table = pd.DataFrame({"day": pd.date_range("2006-09-25", periods=20, unit=unit)})
    model = DecisionTreeClassifier().fit(table, [0] * 10 + [1] * 10)
    tree = treeviz.load(model)
    assert tree.predict(table).tolist() == model.predict(table).tolist()
    assert (
        tree.classify({"day": pd.Timestamp("2006-10-05")})
        == tree.classify({"day": "2007-01-01"})
        == 1
    )
    assert outline(tree, data=table, details=["count"])[1:3] == [
        "day ≤ 2006-10-04 → 0 (n=10)",
        "day > 2006-10-04 → 1 (n=10)",
    ]


def test_times_with_a_zone_are_said_to_be_shown_in_utc():
    table = pd.DataFrame({"at": pd.date_range("2020-01-01", periods=8, freq="h", tz="+09:00")})
    model = DecisionTreeClassifier().fit(table.astype("int64"), [0] * 4 + [1] * 4)
    assert "Times are shown in UTC for: at" in outline(model, data=table)
    assert "at = 2019-12-31 22:00 UTC" in str(treeviz.load(model).explain(table[7:]))
