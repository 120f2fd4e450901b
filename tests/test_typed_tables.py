"""Workbooks and Parquet files give what the same rows give as a frame."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from lightgbm import LGBMRegressor

import treeviz
from support import loans, run
from treeviz import TreevizError

MODEL, ROWS, TARGET = loans()
ROWS = ROWS[:300].assign(outcome=TARGET[:300])


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "tree.json").write_text(treeviz.load(MODEL).to_json())
    return tmp_path


def workbook(path, sheets, hidden=()):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows, 2):
                sheet.write_row(number, 1, row)
            if name in hidden:
                sheet.hide()


def cells(frame):
    return [list(frame), *frame.astype(object).to_numpy().tolist()]


def predictions(done):
    return [row["prediction"] for row in csv.DictReader(io.StringIO(done.out))]


def test_the_sheet_with_the_trees_columns_is_read_under_its_title(folder):
    sheets = {"Read me": [["Loans, 2024"]], "Data": [["Loans; all"], [], *cells(ROWS)]}
    workbook(folder / "book.xlsx", {**sheets, "old": cells(ROWS[:5])}, hidden=["old"])
    expected = treeviz.render(MODEL, data=ROWS, target="outcome")
    assert treeviz.render(MODEL, data=folder / "book.xlsx", target="outcome") == expected
    done = run("classify", "tree.json", "book.xlsx", cwd=folder)
    assert predictions(done) == MODEL.predict(ROWS.drop(columns="outcome")).tolist()


def test_two_sheets_that_fit_must_be_told_apart(folder):
    workbook(folder / "book.xlsx", {"train": cells(ROWS), "Test 1": cells(ROWS[:7])})
    assert "as in book.xlsx#train" in run("classify", "tree.json", "book.xlsx", cwd=folder).err
    assert len(predictions(run("classify", "tree.json", "book.xlsx#test 1", cwd=folder))) == 7
    assert "no sheet 'x'" in run("classify", "tree.json", "book.xlsx#x", cwd=folder).err
    done = run("classify", "tree.json", "book.xlsx#train", "-o", "book.xlsx", cwd=folder)
    assert "is also the input" in done.err


@pytest.mark.parametrize("decimal", [[], ["--decimal", ","]])
def test_a_workbooks_numbers_are_never_in_doubt(tmp_path, decimal):
    (tmp_path / "tree.txt").write_text("{'x <= 1.5': ['low', 'high']}")
    workbook(tmp_path / "book.xlsx", {"a": [["x"], [1.234], [1234], ["a word"]]})
    done = run("classify", "tree.txt", "book.xlsx", *decimal, cwd=tmp_path)
    assert predictions(done) == ["low", "high", ""]
    assert "line 6: 'x' must be a number" in done.err


@pytest.mark.parametrize(
    "text", ["3 024,74", "3\u00a0024,74", "3\u202f024,74", "3'024,74", "3.024,74"]
)
def test_a_workbooks_text_may_group_its_thousands(tmp_path, text):
    (tmp_path / "tree.txt").write_text("{'x': {'[3024.7, 3024.8]': 'right', '<3024.7': 'low'}}")
    workbook(tmp_path / "book.xlsx", {"a": [["x"], [text]]})
    assert predictions(run("classify", "tree.txt", "book.xlsx", cwd=tmp_path)) == ["right"]


def test_parquet_keeps_float32_and_missing_values(tmp_path):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"x": rng.normal(size=900).astype("float32"), "n": rng.integers(0, 9, 900)})
    rows.loc[::7, "x"] = np.nan
    rows["city"] = pd.Categorical(rng.choice(["Lima", "Oslo", "NA"], 900))
    target = rows.x.fillna(3) + rows.n + (rows.city == "NA")
    model = LGBMRegressor(n_estimators=9, verbose=-1).fit(rows, target)
    model.booster_.save_model(tmp_path / "model.txt")
    rows.set_axis(rng.permutation(900)).to_parquet(path := tmp_path / "rows.parquet")
    for table, stdin in ((path, None), ("-", path.read_bytes())):
        done = run("classify", tmp_path / "model.txt", table, stdin=stdin)
        np.testing.assert_allclose(list(map(float, predictions(done))), model.predict(rows))
    assert done.out.startswith(f"x,n,city,prediction\n,{rows.n[0]},")
    assert treeviz.render(model, data=path) == treeviz.render(model, data=rows)


@pytest.mark.parametrize("name", ["book.xlsx", "rows.parquet"])
def test_a_damaged_file_is_an_error(tmp_path, name):
    workbook(tmp_path / "book.xlsx", {"a": cells(ROWS)})
    ROWS.to_parquet(tmp_path / "rows.parquet")
    path = tmp_path / name
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(TreevizError, match="save it"):
        treeviz.render(MODEL, data=path)
