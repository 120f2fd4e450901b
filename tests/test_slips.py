"""The slips of a first-time user each get the fix, or simply work."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import treeviz
from support import run
from treeviz import TreevizError

TREE = {"学生": {"是": "买", "否": {"信誉": {"良": "买", "优": "不买"}}}}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "tree.json").write_text(json.dumps(TREE))
    (tmp_path / "rows.csv").write_text("学生,信誉,购买\n是,良,买\n否,优,买\n否,差,买\n", "utf-8")
    return tmp_path


@pytest.mark.parametrize(
    ("typed", "fix"),
    [
        ("tree.json", "treeviz draw tree.json"),
        ("predict tree.json rows.csv", "use classify"),
        ("draw tree.json out.png", "a file to write goes after -o; a table goes after --data"),
        ("draw tree.json --tree 3", "use --index"),
        ("rules tree.json --language zh", "only draw"),
        ("classify tree.json rows.csv -o out.xlsx", "writes text, not .xlsx"),
        ("rules tree.json -o out.Parquet", "writes text, not .Parquet"),
        ("draw tree.json -o out.jpg", "the formats are dot,"),
    ],
)
def test_a_slip_on_the_command_line_names_its_fix_and_writes_nothing(typed, fix, folder):
    done = run(*typed.split(), cwd=folder)
    assert done.returncode
    assert fix in done.err
    assert sorted(path.name for path in folder.iterdir()) == ["rows.csv", "tree.json"]


def test_a_file_named_tsv_gets_tabs(folder):
    (folder / "rows.csv").write_text('学生,信誉,备注\n是,良,"a,b"\n否,优,=1+1\n', "utf-8")
    run("classify", "tree.json", "rows.csv", "-o", "out.TSV", cwd=folder)
    assert (folder / "out.TSV").read_text("utf-8").splitlines() == [
        "学生\t信誉\t备注\tprediction",
        "是\t良\ta,b\t买",
        "否\t优\t'=1+1\t不买",
    ]


def test_accuracy_says_which_rows_it_counts(folder):
    done = run("classify", "tree.json", "rows.csv", "--target", "购买", cwd=folder)
    assert "accuracy 1/2 (50.0%) of the rows that were classified" in done.err


def test_columns_that_are_taken_in_order_are_named(tmp_path):
    model = DecisionTreeClassifier().fit(np.eye(2), [0, 1])
    (tmp_path / "tree.json").write_text(treeviz.load(model).to_json())
    (tmp_path / "rows.csv").write_text("b,a\n1,0\n")
    command = "classify", "tree.json", "rows.csv"
    assert "takes these in order: 'b', 'a'" in run(*command, cwd=tmp_path).err
    assert run(*command, "--feature-names", "a,b", cwd=tmp_path).err == ""


@pytest.mark.parametrize("before", ["决策树为： ", "Decision tree:\n", "my tree = "])
def test_the_words_that_a_program_printed_before_a_tree_are_skipped(before):
    assert treeviz.render(f"{before}{TREE}\n") == treeviz.render(TREE)


@pytest.mark.parametrize(
    "program",
    ["labels = ['a']\ntree = {}\n", "tree = {}\nprint(tree)\n", "def tree():\n  return {}\n"],
)
def test_a_program_around_a_tree_is_refused_with_the_fix(program):
    with pytest.raises(TreevizError, match="keep only the tree in the file"):
        treeviz.load(program.format(TREE))


def test_class_counts_in_an_id3_leaf_are_recognised():
    with pytest.raises(TreevizError, match="if these are class counts"):
        treeviz.load({"a": {"x": {"cat": 3, "dog": 1}, "y": "dog"}})


def test_sql_server_by_its_usual_name():
    tree = treeviz.load({"x <= 1": ["low", "high"]})
    assert tree.to_sql("mssql") == tree.to_sql("tsql") != tree.to_sql("mysql")


def test_a_boolean_is_named_beside_the_number_that_the_tree_compares():
    rows = pd.DataFrame({"is_new": [False, True]})
    explained = treeviz.load(DecisionTreeClassifier().fit(rows, [0, 1])).explain({"is_new": True})
    assert str(explained.steps[0]) == "is_new = 1 (yes), so the branch > 0.5"
