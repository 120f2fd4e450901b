"""The commands, given a whole model's file."""

import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.calibration import CalibratedClassifierCV
from sklearn.tree import DecisionTreeClassifier

import treeviz
from fitted_models import table
from support import run
from test_command import on_a_terminal

X, TARGETS = table()
ROWS = pd.DataFrame(X, columns=list("abcde"))
MODEL = xgboost.XGBClassifier(n_estimators=5, max_depth=3).fit(ROWS, TARGETS["three"])


@pytest.fixture
def folder(tmp_path):
    MODEL.save_model(tmp_path / "model.json")
    ROWS.assign(truth=TARGETS["three"]).to_csv(tmp_path / "rows.csv", index=False)
    return tmp_path


def test_classify_gives_the_models_classes_probabilities_and_accuracy(folder):
    options = "--proba", "--target", "truth", "--class-names", "low,mid,top"
    done = run("classify", "model.json", "rows.csv", *options, cwd=folder)
    found, expected = pd.read_csv(io.StringIO(done.out)), MODEL.predict(ROWS)
    assert list(found)[6:] == [
        "prediction",
        *(f"probability of {c}" for c in ("low", "mid", "top")),
    ]
    assert found["prediction"].tolist() == np.array(["low", "mid", "top"])[expected].tolist()
    np.testing.assert_allclose(found.iloc[:, 7:], MODEL.predict_proba(ROWS), 1e-5)
    assert f"accuracy {(expected == TARGETS['three']).sum()}/300" in done.err
    assert done.returncode == 0 and "not the model's" not in done.err


def test_an_index_gives_that_trees_output_and_no_probability(folder):
    done = run("classify", "model.json", "rows.csv", "--index", 0, cwd=folder)
    found = pd.read_csv(io.StringIO(done.out))["prediction"]
    np.testing.assert_allclose(found, treeviz.load(MODEL, 0).predict(ROWS))
    assert "not the model's prediction" in done.err
    refused = run("classify", "model.json", "rows.csv", "--index", 0, "--proba", cwd=folder)
    assert refused.returncode == 1 and "no probabilities" in refused.err and not refused.out


def test_bad_and_empty_rows_keep_their_places_in_every_added_column(folder):
    (folder / "rows.csv").write_text("a,b,c,d,e\n1,2,3,4,5\n,,,,\nmuch,2,3,4,5\n")
    done = run("classify", "model.json", "rows.csv", "--proba", cwd=folder)
    assert done.out.splitlines()[2:] == [",,,,,,,,", "much,2,3,4,5,,,,"]
    assert done.returncode == 1 and "line 4: 'a' must be a number" in done.err


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_a_single_tree_and_a_wrapper_give_probabilities_too(folder, is_wrapped):
    model = DecisionTreeClassifier(max_depth=3)
    model = (CalibratedClassifierCV(model) if is_wrapped else model).fit(ROWS, TARGETS["words"])
    (folder / "model.pkl").write_bytes(pickle.dumps(model))
    done = run("classify", "model.pkl", "rows.csv", "--proba", "--trust-pickle", cwd=folder)
    found = pd.read_csv(io.StringIO(done.out))
    assert found["prediction"].tolist() == model.predict(ROWS).tolist()
    np.testing.assert_allclose(found.iloc[:, 7:], model.predict_proba(ROWS))


def test_explain_prints_the_why_view(folder):
    drawn = run("draw", "model.json", "--view", "why", "--data", "rows.csv", "--row", 4, cwd=folder)
    told = run("explain", "model.json", "rows.csv", "--row", 4, cwd=folder)
    assert told.out == drawn.out and "for row 4" in told.out and "by index" in told.out
    typed = ",".join(f"{name}={value}" for name, value in ROWS.iloc[4].items())
    assert run("explain", "model.json", "--row", typed, cwd=folder).out == told.out.replace(
        "row 4", "this row"
    )
    ROWS[:3].to_csv(folder / "few.csv", index=False)
    assert run("explain", "model.json", "few.csv", cwd=folder).out.count("Why the model") == 3
    assert (
        run(
            "explain", "model.json", "rows.csv", "--row", 4, cwd=folder, PYTHONIOENCODING="ascii"
        ).out.count("#")
        > 9
    )


def test_convert_keeps_the_whole_model_and_info_gives_its_overview(folder):
    run("convert", "model.json", "-o", "ours.json", cwd=folder)
    assert len(json.loads((folder / "ours.json").read_text())["trees"]) == 15
    for arguments in (
        ("classify", "rows.csv", "--proba"),
        ("info",),
        ("info", "--trees"),
        ("rules",),
    ):
        ours, theirs = (
            run(arguments[0], name, *arguments[1:], cwd=folder)
            for name in ("ours.json", "model.json")
        )
        assert ours.out == theirs.out and ours.returncode == 0
    assert (
        run("info", "model.json", cwd=folder).out
        == run("draw", "model.json", "--view", "overview", cwd=folder).out
    )
    assert "tree 0 of 15" in run("rules", "model.json", cwd=folder).out


def test_long_jobs_show_progress_in_python_too(folder):
    program = (
        "import sys, numpy, treeviz, treeviz.util.progress as p; p._QUIET_SECONDS = 0; "
        "getattr(treeviz.load(sys.argv[1]), sys.argv[2])(numpy.zeros((50, 5)))"
    )
    for method in ("predict", "contributions"):
        shown = on_a_terminal([folder / "model.json", method], "stderr", ("-c", program))
        assert b"50 rows (100%)" in shown and shown.endswith(b" \r")
