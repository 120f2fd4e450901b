"""Print-outs against the programs that make them: the same tree, and their answer or a refusal."""

import json
import random
import re
import shutil
import sqlite3
import subprocess
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, export_graphviz, export_text

import treeviz
from support import dot, fitted, loans, needs_dot, outline, run
from treeviz import TreevizError

PRINTED = Path(__file__).parent / "saved" / "printed"
WEKA = Path("/usr/share/java/weka.jar")


def answered(tree, rows):
    """The rows that are not refused, and their answers."""
    found = tree.predict(rows, default=None)
    at = np.flatnonzero([answer is not None for answer in found])
    return at, found[at]


def near_thresholds(model, rows, seed=0):
    """The rows, each with one value moved to within a hundredth of some split's threshold."""
    rng, nodes, moved = np.random.default_rng(seed), model.tree_, rows.to_numpy(float, copy=True)
    splits = rng.choice(np.flatnonzero(nodes.children_left >= 0), len(rows))
    steps = rng.normal(size=len(rows)) * 10.0 ** rng.integers(-6, -1, len(rows))
    moved[np.arange(len(rows)), nodes.feature[splits]] = nodes.threshold[splits] + steps
    return pd.concat([rows, pd.DataFrame(moved, columns=rows.columns)], ignore_index=True)


STYLES = [
    {},
    {"filled": True, "rounded": True, "node_ids": True, "leaves_parallel": True},
    {"special_characters": True, "filled": True, "precision": 6},
    {"proportion": True, "impurity": False, "rotate": True},
    {"label": "root", "precision": 1},
    {"label": "none", "impurity": False},
]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("loader", [load_wine, load_breast_cancer, load_diabetes])
def test_export_graphviz(loader, style):
    model, data = fitted(loader, depth=None, max_leaf_nodes=14)
    names, live = getattr(data, "target_names", None), treeviz.load(model)
    text = export_graphviz(model, feature_names=list(data.data), class_names=names, **style)
    tree = treeviz.load(text)
    np.testing.assert_array_equal(tree.ids, live.ids)
    np.testing.assert_array_equal(tree.shape.parent, live.shape.parent)
    counts = live.outcomes.support
    counts = (100 * counts / counts[0]) if style.get("proportion") else counts
    np.testing.assert_allclose(tree.outcomes.support, counts, atol=0.051)
    assert not tree.outcomes.weighted

    rows = near_thresholds(model, data.data)
    at, found = answered(tree, rows)
    assert len(at) < len(rows) or style.get("precision") == 6
    assert len(at) > len(rows) / 2 or style.get("precision") == 1
    expected = model.predict(rows)[at]
    if names is None:
        np.testing.assert_allclose(found.astype(float), expected, atol=0.051)
    else:
        assert found.tolist() == names[expected].tolist()
    if not style.get("proportion") and names is not None:
        np.testing.assert_allclose(tree.outcomes.shares, live.outcomes.shares)


def test_a_row_within_the_rounding_is_refused_by_name_everywhere():
    model = DecisionTreeClassifier().fit([[0.1231], [0.1239]], ["a", "b"])
    tree = treeviz.load(export_text(model, feature_names=["dose"]))
    for found in (tree, treeviz.load(json.loads(tree.to_json()))):
        with pytest.raises(
            TreevizError, match=r"'dose' is 0\.1239, within the rounding of .*0\.12"
        ):
            found.classify({"dose": 0.1239})
    query = f"SELECT {tree.to_sql()} FROM (SELECT ? AS dose)"
    answers = [sqlite3.connect("").execute(query, [x]).fetchone()[0] for x in (0.11, 0.124, 0.13)]
    assert answers == ["a", None, "b"]
    assert "Thresholds are rounded" in str(tree.rules())


@needs_dot
@pytest.mark.parametrize("markup", [False, True])
def test_awkward_names_and_a_graph_that_dot_has_rewritten(markup):
    names = ['screen 6" <= 3', "R&D <5> [a]", "温度"]
    model = DecisionTreeClassifier().fit(np.eye(4)[:, :3], [0, 1, 2, 3])
    classes = ["1.5", "a = b", "好", "x]"]
    text = export_graphviz(
        model, feature_names=names, class_names=classes, special_characters=markup
    )
    for form in (text, *([] if markup else [dot(text, "-Tdot").decode()])):
        assert treeviz.load(form).predict(np.eye(4)[:, :3], names).tolist() == classes


def test_weights_several_outputs_and_unnamed_columns():
    model, rows, _ = loans(class_weight="balanced")
    for style in ({}, {"proportion": True}):
        assert "by weight" in treeviz.render(export_graphviz(model, **style), width=400)
    two = np.column_stack([rows.int_rate > 9, rows.inquiries > 1]).astype(int)
    for kind in (DecisionTreeClassifier, DecisionTreeRegressor):
        model = kind(max_depth=2).fit(rows, two)
        at, found = answered(treeviz.load(export_graphviz(model)), rows[:1].to_numpy(float))
        np.testing.assert_array_equal(found.astype(float), model.predict(rows[:1])[at])
    assert treeviz.load(export_text(model)).predict(rows[:50]).shape == (50, 2)


def test_the_dot_of_early_versions():
    text = r"""digraph Tree {
    0 [label="X[1] <= 2.4500\nerror = 0.5\nsamples = 10", shape="box"] ;
    1 [label="error = 0.0000\nsamples = 4\nvalue = [ 4.  0.]", shape="box"] ;
    0 -> 1 ;
    2 [label="error = 0.2778\nsamples = 6\nvalue = [ 1.  5.]", shape="box"] ;
    0 -> 2 ;
    }"""
    assert outline(text, details=["count"])[:3] == [
        "all rows (n=10)",
        "feature 1 ≤ 2.45 → 0 (n=4)",
        "feature 1 > 2.45 → 1 (n=6)",
    ]


@pytest.mark.parametrize("style", [{}, {"show_weights": True, "decimals": 4, "spacing": 1}])
@pytest.mark.parametrize("loader", [load_wine, load_diabetes])
def test_export_text(loader, style):
    model, data = fitted(loader, depth=4)
    tree = treeviz.load(export_text(model, feature_names=list(data.data), **style))
    np.testing.assert_array_equal(tree.shape.parent, treeviz.load(model).shape.parent)
    rows = near_thresholds(model, data.data)
    at, found = answered(tree, rows)
    assert len(rows) / 3 < len(at) < len(rows)
    np.testing.assert_allclose(found.astype(float), model.predict(rows)[at], atol=0.0051)
    if style and loader is load_wine:
        np.testing.assert_array_equal(tree.outcomes.support, model.tree_.n_node_samples)


@pytest.mark.parametrize("export", [export_graphviz, export_text])
@pytest.mark.parametrize("loader", [load_breast_cancer, load_diabetes])
def test_a_cut_off_branch_is_drawn_folded_and_answers_nothing(export, loader, tmp_path):
    model, data = fitted(loader, depth=6, min_samples_leaf=12)
    more = {"show_weights": True, "decimals": 6} if export is export_text else {"precision": 6}
    tree = treeviz.load(export(model, max_depth=3, feature_names=list(data.data), **more))
    tree = treeviz.load(json.loads(tree.to_json()))
    at, found = answered(tree, data.data)
    assert len(at) < len(data.data)
    np.testing.assert_allclose(found.astype(float), model.predict(data.data)[at], atol=1e-5)
    with pytest.raises(TreevizError, match="cut off in the file"):
        tree.predict(data.data)
    n_cut = int(tree.outcomes.cut_off.sum())
    assert sum(rule.prediction is None for rule in tree.rules()) == n_cut
    shown = {"data": data.data, "target": data.target}
    for options in ({}, {"merge": True}, shown):
        lines = outline(tree, legend=False, **options)
        assert sum("cut off" in line for line in lines) == n_cut
        assert "nan" not in "".join(lines)
    for format in ("svg", "html"):
        assert not re.search(r"\bnan\b", treeviz.render(tree, format, max_nodes=7))


def test_missing_values_are_refused_unless_a_split_sets_them_apart():
    model = DecisionTreeClassifier().fit([[1], [2], [np.nan], [np.nan]], [0, 0, 1, 1])
    for export in (export_graphviz, export_text):
        assert treeviz.load(export(model)).predict([[5], [np.nan]]).tolist() == [0, 1]
    model.fit([[1], [2], [np.nan]], [0, 1, 1])
    with pytest.raises(TreevizError, match="is missing, which no branch takes"):
        treeviz.load(export_text(model)).classify([np.nan])


@pytest.mark.parametrize("loader", [load_wine, load_diabetes])
def test_a_bare_tree_and_its_arrays(loader, tmp_path):
    model, data = fitted(loader)
    rows = near_thresholds(model, data.data).to_numpy()
    expected = model.tree_.apply(rows.astype("float32"))
    assert outline(model.tree_, feature_names=list(data.data)) == outline(model)
    keys = ["children_left", "children_right", "feature", "threshold", "value"]
    saved = {key: getattr(model.tree_, key).tolist() for key in keys}
    (tmp_path / "t.json").write_text(json.dumps({"feature_names": list(data.data), "tree": saved}))
    for source in (model.tree_, saved, tmp_path / "t.json"):
        np.testing.assert_array_equal(treeviz.load(source).apply(rows), expected)
    assert treeviz.load(tmp_path / "t.json").feature_names == tuple(data.data)
    with pytest.raises(TreevizError, match="cut short"):
        treeviz.load({**saved, "threshold": saved["threshold"][:-1]})


def mixed(size=600, seed=0):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "rate": rng.normal(size=size) * 1e-3,
            "income": rng.lognormal(15, 1, size),
            "visits": rng.integers(0, 9, size),
            "member": rng.random(size) < 0.5,
            "city": pd.Categorical(rng.choice(["Lima", "Oslo", "San Jose", "Pune", "7"], size)),
        }
    )
    score = (rows.rate > 0) * 1 + (rows.income > 3e6) + (rows.visits > 4) + rows.member
    score += rows.city.isin(["Lima", "7"]) + rng.normal(size=size) * 0.3
    return rows, score, np.select([score < 2, score < 3.2], ["low risk", "mid"], "high")


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("method", ["hist", "approx"])
def test_xgboost_dumps(form, method, tmp_path):
    rows, score, _ = mixed()
    rows.loc[::9, "income"] = np.nan
    model = xgboost.XGBRegressor(n_estimators=6, enable_categorical=True, tree_method=method)
    booster = model.fit(rows, score).get_booster()
    booster.dump_model(tmp_path / "dump", with_stats=True, dump_format=form)
    rows = mixed(seed=1)[0].assign(rate=lambda own: own.rate.where(own.index % 5 > 0))
    for source in (tmp_path / "dump", booster.get_dump(with_stats=True, dump_format=form)):
        loaded = treeviz.load(source)
        np.testing.assert_array_equal(loaded.apply(rows), model.apply(rows))
        own, live = loaded[3], treeviz.load(model, 3)
        np.testing.assert_array_equal(own.ids, live.ids)
        np.testing.assert_allclose(own.outcomes.support, live.outcomes.support)
        np.testing.assert_array_equal(own.predict(rows), live.predict(rows))
        with pytest.raises(TreevizError, match="lacks the base score"):
            loaded.predict(rows)
    assert "not the model's prediction" in treeviz.render(loaded, details=["gain"], width=900)
    with pytest.raises(TreevizError, match="only its category codes"):
        loaded.apply(rows.astype({"city": str}))


@pytest.mark.parametrize(
    "settings", [{}, {"linear_tree": True}, {"zero_as_missing": True}, {"min_child_samples": 999}]
)
def test_lightgbm_dumps(settings):
    rows, _, labels = mixed()
    rows.loc[::9, "income"] = np.nan
    model = lightgbm.LGBMClassifier(n_estimators=4, verbose=-1, min_data_per_group=5, **settings)
    dump = json.loads(json.dumps(model.fit(rows, labels).booster_.dump_model()))
    loaded, rows = treeviz.load(dump), mixed(seed=1)[0]
    np.testing.assert_allclose(loaded.predict_proba(rows), model.predict_proba(rows))
    assert outline(loaded[1]) == outline(model.booster_, index=1)
    del dump["objective"]
    with pytest.raises(TreevizError, match="does not name its objective"):
        treeviz.load(dump).predict(rows)


RPART = """
library(rpart)
train <- read.csv("train.csv", stringsAsFactors = TRUE)
test <- read.csv("test.csv", stringsAsFactors = TRUE)
fit <- rpart(y ~ ., train, cp = 0.002, {settings})
cat("> fit\\n"); print(fit, digits = {digits}); printcp(fit)
write.csv(data.frame(y = predict(fit, test, type = "{kind}")), "answers.csv")
write.csv(fit$frame["n"], "counts.csv")
"""


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
@pytest.mark.parametrize(
    ("kind", "digits", "settings"),
    [
        ("class", 7, ""),
        ("class", 2, ""),
        ("vector", 7, ""),
        ("class", 7, "parms = list(prior = c(0.6, 0.2, 0.2))"),
        ("class", 7, "parms = list(loss = matrix(c(0, 9, 9, 1, 0, 1, 1, 1, 0), 3, byrow = TRUE))"),
    ],
)
def test_rpart(kind, digits, settings, tmp_path):
    (rows, score, labels), test = mixed(), mixed(2_000, seed=1)[0]
    rows.assign(y=labels if kind == "class" else score).to_csv(tmp_path / "train.csv", index=False)
    test.to_csv(tmp_path / "test.csv", index=False)
    script = RPART.format(kind=kind, digits=digits, settings=settings)
    done = subprocess.run(["Rscript", "-e", script], cwd=tmp_path, capture_output=True, check=True)
    tree, counts = treeviz.load(done.stdout.decode()), pd.read_csv(tmp_path / "counts.csv")
    assert np.column_stack([tree.ids, tree.outcomes.support]).tolist() == counts.to_numpy().tolist()
    at, found = answered(tree, test)
    assert len(at) > (0.9 if digits == 7 else 0.5) * len(test)
    expected = pd.read_csv(tmp_path / "answers.csv").y.to_numpy()[at]
    assert found.tolist() == (expected.tolist() if kind == "class" else pytest.approx(expected))
    assert tree.outcomes.weighted == ("prior" in settings)
    if kind == "class" and digits == 7 and not settings:
        expected = pd.crosstab(tree.apply(rows), labels, normalize="index").loc[tree.apply(rows)]
        np.testing.assert_allclose(tree.predict_proba(rows), expected[tree.classes])


def arff(rows, labels):
    kinds = ["numeric"] * 3 + ["{True,False}", "{Lima,Oslo,'San Jose',Pune,7}"]
    kinds.append("{" + ",".join(f"'{label}'" for label in np.unique(labels)) + "}")
    head = "".join(f"@attribute {name} {kind}\n" for name, kind in zip([*rows, "y"], kinds))
    table = rows.assign(y=labels).to_csv(header=False, index=False, quoting=2, quotechar="'")
    return f"@relation loans\n{head}@data\n{table}"


@pytest.mark.skipif(not WEKA.exists(), reason="Weka is not installed")
@pytest.mark.parametrize("learner", ["J48", "J48 -B", "J48 -U", "REPTree", "RandomTree -M 9"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_weka(learner, n_classes, tmp_path):
    tables = {}
    for name, (rows, _, labels) in (("train", mixed()), ("test", mixed(1_000, seed=1))):
        labels = np.where(labels == "mid", "high", labels) if n_classes == 2 else labels
        tables[name] = rows = rows.assign(rate=rows.rate * 1e3)
        (tmp_path / f"{name}.arff").write_text(arff(rows, labels))
    command = [
        "java",
        "-cp",
        WEKA,
        *f"weka.classifiers.trees.{learner}".split(),
        "-t",
        "train.arff",
    ]
    printed, answers = (
        subprocess.check_output([*command, *more], cwd=tmp_path, text=True)
        for more in (["-no-cv"], ["-T", "test.arff", "-p", "0"])
    )
    tree = treeviz.load(printed)
    assert f": {tree.n_nodes}\n" in printed.replace("\t", "")
    if learner.startswith("J48"):
        assert tree.outcomes.support[0] == pytest.approx(600)
        assert ("% right" if n_classes == 3 else "% low risk") in treeviz.render(tree, width=900)
    at, found = answered(tree, tables["test"])
    expected = [line.split(":")[2][:3] for line in answers.splitlines() if line.count(":") == 2]
    assert len(at) > 950
    assert [answer[:3] for answer in found] == [expected[row] for row in at]


def test_a_row_right_on_a_short_j48_threshold_takes_its_low_side():
    tree = treeviz.load("humidity <= 75: yes (2.0)\nhumidity > 75: no (3.0)\n")
    rows = [{"humidity": value} for value in (75, 75.0000005, 76)]
    assert tree.predict(rows, default=None).tolist() == ["yes", None, "no"]


@pytest.mark.parametrize("name", ["tree", "regression", "forest", "boosted", "boosted-classes"])
def test_spark(name):
    """tests/saved/write_spark.py made these with PySpark."""
    model, table = treeviz.load(PRINTED / f"spark-{name}.txt"), pd.read_csv(PRINTED / "spark.csv")
    np.testing.assert_allclose(model.predict(table.to_numpy()[:, :3]), table[name], atol=1e-12)


def test_several_print_outs_in_a_file_are_told_apart():
    models = [DecisionTreeClassifier().fit([[0], [1]], list(labels)) for labels in ("ab", "cd")]
    loaded = treeviz.load("\nand then:\n".join(map(export_text, models)))
    assert [tree.classify([1]) for tree in loaded] == ["b", "d"]
    with pytest.raises(TreevizError, match="choose one with index"):
        loaded.classify([1])


RPART_TEXT = """n= 90
node), split, n, loss, yval, (yprob)
      * denotes terminal node

1) root 90 30 no (0.6666667 0.3333333)
  2) age< 30.5 50 5 no (0.9000000 0.1000000) *
  3) age>=30.5 40 15 yes (0.3750000 0.6250000)
    6) city=Lima,Oslo 10 2 no (0.8000000 0.2000000) *
    7) city=Pune 30 7 yes (0.2333333 0.7666667) *
"""
WEKA_TEXT = """J48 pruned tree
------------------

sky = sun
|   humidity <= 75: go (2.0)
|   humidity > 75: stay (3.0/1.0)
sky = cloud: go (4.0)
sky = rain: stay (5.0)

Number of Leaves  : 	4

Size of the tree : 	6
"""


def printouts():
    model, data = fitted(load_wine, depth=3)
    booster = xgboost.XGBRegressor(n_estimators=1, max_depth=3).fit(data.data, data.target)
    yield from (RPART_TEXT, WEKA_TEXT, (PRINTED / "spark-boosted.txt").read_text())
    yield from (export_graphviz(model, filled=True), export_text(model, show_weights=True))
    yield "booster[0]:\n" + booster.get_booster().get_dump(with_stats=True)[0]


def sizes(text):
    loaded = treeviz.load(text + "\n")
    return [tree.n_nodes for tree in (loaded if isinstance(loaded, treeviz.Ensemble) else [loaded])]


@pytest.mark.parametrize("text", list(printouts()), ids=lambda text: text[:6])
def test_a_damaged_print_out_is_whole_or_refused(text):
    rng, lines, whole = random.Random(0), text.splitlines(keepends=True), sizes(text)
    shortened = [text[:end] for end in range(12, len(text), 5)]
    shortened += ["".join(lines[:at] + lines[at + 1 :]) for at in range(len(lines))]
    for damaged in shortened:
        try:
            assert sizes(damaged) == whole, damaged
        except TreevizError:
            continue
    for _ in range(150):
        at = rng.randrange(len(text))
        try:
            tree = treeviz.load(text[:at] + rng.choice("09 (|:-.e\n[") + text[at + 1 :], index=0)
            treeviz.render(tree, "dot")
        except TreevizError:
            continue


@pytest.mark.parametrize("text", [RPART_TEXT, WEKA_TEXT])
@pytest.mark.parametrize(
    "pasted",
    [
        lambda text: "".join(f"## {line}\n" for line in text.splitlines()),
        lambda text: f"Loading...\n```\n{text}```\nWarning: x = 1\n".replace("\n", "\r\n"),
        lambda text: "\n".join(" ".join(line.split()) for line in text.splitlines()),
        lambda text: repr(text) + "\n",
    ],
)
def test_print_outs_as_people_paste_them(text, pasted):
    assert outline(pasted(text)) == outline(text)


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"\x08\x08\x12\x08skl2onnx\x1a\x061.20.0\0\xff", "an ONNX model"),
        (b'<?xml version="1.0"?>\n<PMML version="4.4"></PMML>', "a PMML model"),
        (b"feature: x\nthreshold: 5\nleft:\n  label: a\n", "YAML"),
        (b"digraph G {\n a -> b\n}\n", "not one from scikit-learn"),
        (b'digraph Tree {\n0 [label="sky"];\n}\n', "not one from scikit-learn"),
        (bytes(136) + b"\x0f\0\0\0\0\0\0\0binary:logistic\x06\0\0\0\0\0\0\0gbtree", "old binary"),
        (b"\xac\xed\0\x05sr\0\x1aweka.classifiers", "for a Weka model"),
        (b"Dear all,\nhere is the tree.\n", "finds no tree here"),
    ],
)
def test_other_files_are_named_for_what_they_are(content, named, tmp_path):
    (tmp_path / "model").write_bytes(content)
    error = run("info", tmp_path / "model").err
    assert named in error and "quotes" not in error
