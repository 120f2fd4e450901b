"""Ordinary input works, or is refused with advice that is true."""

import errno
import io
import json
import os
import pickle
import subprocess
import sys
import tracemalloc

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import treeviz
from support import SKY, outline, run
from treeviz import TreevizError
from treeviz.cli import command


@pytest.mark.filterwarnings("ignore")
def test_a_huge_category_id_takes_little_memory():
    rows = np.array([[3.0], [1_000_000.0], [7.0]] * 60)
    data = lightgbm.Dataset(rows, [0, 1, 0] * 60, categorical_feature=[0])
    model = lightgbm.train({"verbose": -1, "min_data_per_group": 1}, data, 1)
    tracemalloc.start()
    try:
        tree = treeviz.load(model, 0)
        leaves, rules = tree.apply(rows), str(tree.rules())
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert leaves.tolist() == model.predict(rows, pred_leaf=True)[:, 0].tolist()
    assert "is 1000000" in rules and peak < 20e6


def test_catboost_after_dropping_unused_features():
    catboost = pytest.importorskip("catboost")
    table = pd.DataFrame({"idle": 0.0, "kind": "a", "x": np.arange(40.0), "last": 1.0})
    model = catboost.CatBoostRegressor(
        iterations=1, depth=1, verbose=False, allow_writing_files=False
    )
    model.fit(table, table["x"] > 19, cat_features=["kind"])
    expected = model.calc_leaf_indexes(catboost.Pool(table, cat_features=["kind"]))[:, 0].tolist()
    model.drop_unused_features()
    assert treeviz.load(model, 0).apply(table).tolist() == expected


def test_rows_as_series_and_features_from_a_generator():
    tree = treeviz.load(SKY)
    rows = [pd.Series({"wind": "strong", "sky": "rain"}), pd.Series({"sky": "sun", "wind": "weak"})]
    assert tree.predict(rows).tolist() == ["stay", "go"]
    assert tree.classify(["rain", "strong"], (name for name in ("sky", "wind"))) == "stay"


def test_a_one_hot_date_column():
    table = pd.DataFrame({"day": pd.to_datetime(["2024-01-01", "2024-01-02"] * 5)})
    model = make_pipeline(OneHotEncoder(), DecisionTreeClassifier()).fit(table, [0, 1] * 5)
    assert treeviz.load(model).predict(table).tolist() == [0, 1] * 5
    assert "2024-01-0" in outline(model, data=table)[1]


def test_a_text_pipeline_takes_strings_everywhere():
    texts = ["good film", "bad film"] * 3
    model = make_pipeline(CountVectorizer(), DecisionTreeClassifier()).fit(texts, [1, 0] * 3)
    tree = treeviz.load(model)
    assert tree.predict(texts).tolist() == [1, 0] * 3 and tree.explain("bad film").prediction == 0
    assert "100% right in all" in outline(model, data=texts, target=[1, 0] * 3, row=1)


class SurvivalTree(BaseEstimator):
    """Like other libraries' trees, it keeps numbers of its own kind in scikit-learn's structure."""

    def __init__(self):
        self.tree_ = DecisionTreeClassifier().fit([[0], [1]], [0, 1]).tree_
        self.n_features_in_ = 1


def cross_validated():
    data = lightgbm.Dataset(np.arange(60.0)[:, None], np.arange(60.0))
    return lightgbm.cv({"verbose": -1}, data, 1, nfold=2, stratified=False, return_cvbooster=True)[
        "cvbooster"
    ]


@pytest.mark.parametrize(
    ("action", "advice"),
    [
        (
            lambda: treeviz.render(
                SKY, data=[{"sky": "sun", "wind": "weak"}] * 2, target=[["a"], []]
            ),
            "target",
        ),
        (lambda: treeviz.load(xgboost.Booster()), "has no trees; train it first"),
        (lambda: treeviz.load(SurvivalTree()), "SurvivalTree"),
        (lambda: treeviz.load(cross_validated()).predict([[0]]), r"boosters\[0\]"),
        (
            lambda: treeviz.load({"x <= 9": ["a", "b"]}).classify({"x": "1,234"}),
            "reads two ways; [^-]*$",
        ),
    ],
)
def test_a_refusal_names_the_real_cause(action, advice):
    with pytest.raises(TreevizError, match=advice):
        action()


def test_a_binary_file_is_not_asked_for_its_encoding(tmp_path):
    (tmp_path / "tree.json").write_text(json.dumps(SKY))
    (tmp_path / "blob").write_bytes(np.random.default_rng(0).bytes(4000))
    for arguments in (["draw", "blob"], ["classify", "tree.json", "blob"]):
        done = run(*arguments, cwd=tmp_path)
        assert done.returncode == 1 and "encoding" not in done.err
        assert "binary" in done.err or "not a text file" in done.err


def test_a_pickle_from_another_scikit_learn_is_called_that(tmp_path):
    data = pickle.dumps(DecisionTreeClassifier().fit([[0], [1]], [0, 1]), protocol=0)
    (tmp_path / "model.pkl").write_bytes(data.replace(b"csklearn.tree._tree\n", b"c_loss\n"))
    with pytest.raises(TreevizError, match="version of scikit-learn"):
        treeviz.load(tmp_path / "model.pkl", trust_pickle=True)


def test_paths_and_open_files_take_output(tmp_path):
    rules, image = treeviz.load(SKY).rules(), io.BytesIO()
    rules.to_csv(tmp_path / "rules.csv")
    assert (tmp_path / "rules.csv").read_bytes().decode("utf-8-sig") == rules.to_csv()
    treeviz.save(SKY, image, format="png")
    assert image.getvalue() == treeviz.render(SKY, "png")


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX shell")
@pytest.mark.parametrize(
    ("line", "status"),
    [("draw - <&-", 1), ("draw t.json >&-", 1), ("draw t.json -o t.svg >&- 2>&- <&-", 0)],
)
def test_closed_standard_streams(tmp_path, line, status):
    (tmp_path / "t.json").write_text(json.dumps(SKY))
    done = subprocess.run(
        f'"{sys.executable}" -m treeviz {line}', shell=True, cwd=tmp_path, capture_output=True
    )
    assert done.returncode == status and (b"is closed" in done.stderr) == bool(status)
    assert b"Traceback" not in done.stderr and (tmp_path / "t.svg").exists() == (not status)


def test_a_closed_pipe_as_windows_reports_it(tmp_path, monkeypatch):
    class Closed(io.RawIOBase):
        def writable(self):
            return True

        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    (tmp_path / "t.json").write_text(json.dumps(SKY))
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Closed(), "utf-8", write_through=True))
    with pytest.raises(BrokenPipeError):
        command.invoke(command.make_context("treeviz", ["draw", str(tmp_path / "t.json")]))


def test_outputs_are_all_replaced_or_none_is(tmp_path, monkeypatch):
    """Windows refuses to replace a file that is open."""
    (tmp_path / "t.json").write_text(json.dumps(SKY))
    outputs, replace = [tmp_path / "a.svg", tmp_path / "b.dot"], os.replace
    for output in outputs:
        output.write_text("earlier")

    def refusing(source, destination):
        if str(outputs[1]) in (str(source), str(destination)):
            raise PermissionError(errno.EACCES, "the file is open")
        replace(source, destination)

    monkeypatch.setattr(os, "replace", refusing)
    arguments = ["draw", tmp_path / "t.json", "-o", outputs[0], "-o", outputs[1]]
    with pytest.raises(TreevizError, match=r"b\.dot"):
        command.main(list(map(str, arguments)), standalone_mode=False)
    assert [output.read_text() for output in outputs] == ["earlier"] * 2
    assert len(list(tmp_path.iterdir())) == 3
