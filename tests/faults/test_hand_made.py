"""Hand-made trees are read whole and as they were meant, or refused."""

import json

import numpy as np
import pandas as pd
import pytest

import treeviz
from support import outline, run
from treeviz import TreevizError

A, B = {"label": "a"}, {"label": "b"}


@pytest.mark.parametrize(
    "source",
    [
        {"label": "a", "lower": A, "upper": B},
        {"feature": "y", "children": {"p": {"label": "a", "kids": [A, B]}, "q": B}},
        {"feature": "y", "children": {"p": A}, "otherwise": B},
        {"feature": "y", "threshold": 1, "left": A, "middle": A, "right": B},
        {"name": "root", "children": [{"name": "a", "hidden": [{"name": "b"}]}]},
    ],
)
def test_a_node_with_unread_content_is_never_a_leaf(source):
    with pytest.raises(TreevizError, match="holds more of the tree under"):
        treeviz.load(source)


def test_side_notes_on_a_leaf_are_not_content():
    leaf = {"label": "a", "counts": {"a": 3, "b": 1}, "left": None, "rows": [[1, 2]]}
    assert treeviz.load({"feature": "x", "children": {1: leaf, 2: B}}).n_leaves == 2


@pytest.mark.parametrize(
    "fields",
    [
        {"threshold": 5, "left": "a", "right": "b"},
        {"value": 5, "left": "a", "right": "b"},
        {"threshold": 5, "<=": "a", ">": "b"},
    ],
)
def test_a_threshold_is_not_a_leaf(fields):
    tree = treeviz.load({"x": fields}, left=None if "<=" in fields else "<=")
    assert outline(tree)[1:] == ["x ≤ 5 → a", "x > 5 → b"]


@pytest.mark.parametrize(
    "source",
    [
        {"color == 'red'": ["yes", "no"]},
        {'color = "red"': {"Yes": "yes", "No": "no"}},
        {"color != 'red'": ["no", "yes"]},
        {"color": {"== 'red'": "yes", "!= 'red'": "no"}},
        {"color": {"=red": "yes", "!=red": "no"}},
    ],
)
def test_quotes_and_signs_are_not_part_of_the_value(source):
    tree = treeviz.load(source)
    assert tree.predict([{"color": "red"}, {"color": "blue"}]).tolist() == ["yes", "no"]
    assert {"color is red → yes", "color is not red → no"} == set(outline(tree)[1:])


@pytest.mark.parametrize("key", ["31...40", "31..40", "31-40", "31~40", "(30, 40]", "30<age<=40"])
def test_a_range_between_two_thresholds(key):
    tree = treeviz.load({"age": {"<=30": "a", key: "b", ">40": "c"}})
    rows = [{"age": age} for age in (30, 31, 35, "35", 40, 41, key)]
    for found in (tree, treeviz.load(json.loads(tree.to_json()))):
        assert "".join(found.predict(rows)) == "abbbbcb"
        assert f"age: {key} → b" in outline(found)
    assert all(tree.rules()[1].conditions[0].holds(age) for age in (35, key))


def test_keys_that_only_look_like_ranges_stay_names():
    tree = treeviz.load({"feature": "score", "children": {"1-2": A, "draw": B}, "default": "c"})
    assert tree.predict([{"score": s} for s in ("1-2", 1.5)]).tolist() == ["a", "c"]
    bins = treeviz.load({"age": {"20-30": "a", "30-40": "b", "40+": "c"}})
    assert "".join(bins.predict([{"age": age} for age in (25, "30-40", 35, 70)])) == "abbc"


def test_zeros_in_text_are_part_of_it():
    zips = treeviz.load({"zip": {"01": "a", "1": "b"}})
    assert (
        "".join(zips.predict([{"zip": z} for z in (1, 1.0, "1", "1.0", "01", " 01")])) == "bbbbaa"
    )
    versions = treeviz.load({"feature": "v", "children": {"1.1": A}, "default": "other"})
    assert versions.predict([{"v": v} for v in ("1.10", "1.1", 1.1)]).tolist() == [
        "other",
        "a",
        "a",
    ]
    assert treeviz.load({"zip": {"01": "a", "2": "b"}}).classify({"zip": 1}) == "a"
    assert treeviz.load({"x": {1.1: "a", 2: "b"}}).classify({"x": "1.10"}) == "a"


def test_a_column_that_is_really_named_for_a_test(tmp_path):
    source = {"BMI>30": {"yes": {"age<=50": {"yes": "a", "no": "b"}}, "no": "c"}}
    table = pd.DataFrame({"BMI>30": ["yes", "No", "yes"], "age": [40, 40, 60]})
    tree = treeviz.load(source)
    assert "".join(tree.predict(table)) == "acb"
    assert tree.classify({"BMI": 31, "age": 60}) == "b"
    assert str(tree.explain({"BMI>30": "no"}).steps[0]) == "BMI>30 = no"
    assert outline(tree, data=table)[1].startswith("BMI>30 = yes")
    named = treeviz.load(source, feature_names=["age", "BMI>30"])
    assert treeviz.load(json.loads(named.to_json())).classify([40, True]) == "a"
    (tmp_path / "t.json").write_text(json.dumps({"BMI>30": {"yes": "a", "no": "c"}}))
    done = run("classify", tmp_path / "t.json", "-", stdin="id,BMI>30\n1,no\n")
    assert done.out == "id,BMI>30,prediction\n1,no,c\n"


def test_rules_for_a_default_beside_thresholds():
    source = {"feature": "x", "children": {"<=5": "low", ">10": "high"}, "default": "middle"}
    assert str(treeviz.load(source).rules()[2]) == "if (5 < x ≤ 10 or missing) then middle"


def test_a_value_beside_thresholds_is_left_out_of_their_rules():
    rules = treeviz.load({"x": {0: "none", "<=5": "few", ">5": "many"}}).rules()
    assert [rule.premise for rule in rules] == ["x is 0", "(x ≤ 5 except 0)", "x > 5"]


def test_equality_keys_read_plainly_with_or_without_a_branch_for_missing_values():
    branches = {"=M": "a", "!=M": "b"}
    assert outline({"sex": branches})[1:] == ["sex is M → a", "sex is not M → b"]
    tree = treeviz.load({"sex": {**branches, None: "c"}})
    assert tree.predict([{"sex": "M"}, {"sex": "F"}, {"sex": None}]).tolist() == ["a", "b", "c"]


def test_names_are_never_edited():
    source = {"was never late <= 1": [{"was never late <= 2": ["a", "b"]}, "c"]}
    assert str(treeviz.load(source).rules()[1]) == "if was never late has no possible value then b"


def test_two_branches_for_missing_values_are_refused():
    with pytest.raises(TreevizError, match="two branches"):
        treeviz.load({"x": {None: "a", np.nan: "b"}})
