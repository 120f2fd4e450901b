"""Loading nested dicts, and classifying with them."""

import copy
import json
import random
from collections import OrderedDict, defaultdict
from types import MappingProxyType

import numpy as np
import pandas as pd
import polars as pl
import pyarrow
import pytest

import treeviz
from support import SKY, WATERMELON, chain, random_tree
from treeviz import Tree, TreevizError


def test_watermelon():
    tree = treeviz.load(WATERMELON)
    assert (tree.n_leaves, tree.depth, tree.n_nodes) == (8, 4, 13)
    features = ["色泽", "根蒂", "敲声", "纹理", "脐部", "触感"]
    row = ["青绿", "蜷缩", "浊响", "清晰", "凹陷", "软粘"]
    assert tree.classify(row, features) == "好瓜"
    assert treeviz.load(WATERMELON, feature_names=features).classify(row) == "好瓜"
    assert tree.classify({"纹理": "模糊"}) == "坏瓜"


def textbook(node, row):
    while isinstance(node, dict):
        [(feature, branches)] = node.items()
        node = branches.get(row[feature], "none")
    return node


@pytest.mark.parametrize("seed", range(25))
def test_predict_equals_the_textbook_classifier(seed):
    words, rng = ["a", "b", "c"], random.Random(seed)
    source = random_tree(seed, 40, 9, words)
    values = [f"{word}{i}" for word in words for i in range(4)]
    rows = [{word: rng.choice(values) for word in [*words, "f"]} for _ in range(300)]
    expected = [textbook(source, row) for row in rows]
    for table in (rows, pd.DataFrame(rows), pd.DataFrame(rows).astype("category")):
        assert treeviz.load(source).predict(table, default="none").tolist() == expected


def test_an_unseen_value_is_named_unless_there_is_a_default():
    tree = treeviz.load(SKY)
    with pytest.raises(TreevizError, match=r"'sky' is 'fog'.*'sun', 'rain'"):
        tree.classify({"sky": "fog"})
    with pytest.raises(TreevizError, match=r"row 1: 'wind' is missing.*'weak', 'strong'"):
        tree.predict([{"sky": "sun"}, {"sky": "rain", "wind": None}])
    assert tree.classify({"sky": "fog"}, default=None) is None
    with pytest.raises(TreevizError, match="no value for 'wind'"):
        tree.classify({"sky": "rain"}, default="x")


def test_names_and_values_must_agree_and_are_left_unchanged():
    names, row = ["wind"], ["sun", "weak"]
    with pytest.raises(TreevizError, match="1 name for 2 values"):
        treeviz.load(SKY).classify(row, names)
    assert (names, row) == (["wind"], ["sun", "weak"])
    with pytest.raises(TreevizError, match="features="):
        treeviz.load(SKY).classify(row)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({}, "no key"),
        ({"a": {}, "b": {}}, "2 keys"),
        ({"wind": {}}, "no branches"),
        ({"wind": "weak"}, "dict of branches"),
        ([1, 2], "single value"),
    ],
)
def test_a_malformed_node_is_found_by_its_path(bad, message):
    with pytest.raises(TreevizError, match=f"at 'sky' = 'rain' > 'heat' = 'low': .*{message}"):
        treeviz.load({"sky": {"sun": "go", "rain": {"heat": {"low": bad}}}})


def test_data_rows_are_not_a_tree():
    with pytest.raises(TreevizError, match="looks like data rows"):
        treeviz.load([["sun", "go"], ["rain", "stay"]])


def test_any_mapping_will_do_and_gains_no_key():
    inner = defaultdict(dict, wind=OrderedDict(weak="go", strong="stay"))
    source = MappingProxyType({"sky": defaultdict(str, sun="go", rain=inner)})
    before = copy.deepcopy(dict(source))
    tree = treeviz.load(source)
    assert tree.n_leaves == 3 and tree.classify({"sky": "fog"}, default=0) == 0
    assert dict(source) == before


def test_a_dict_that_contains_itself_is_refused():
    loop = {"a": {"x": "leaf"}}
    loop["a"]["y"] = {"b": {"z": loop}}
    with pytest.raises(TreevizError, match="contains itself"):
        treeviz.load(loop)


def doubling(levels):
    node = "leaf"
    for _ in range(levels):
        node = {"f": {0: node, 1: node}}
    return node


def test_shared_dicts_are_expanded_up_to_the_limit():
    assert treeviz.load(doubling(8)).n_leaves == 256
    with pytest.raises(TreevizError, match="limit of 2,000,000 nodes"):
        treeviz.load(doubling(200))


def test_the_depth_limit():
    tree = treeviz.load(chain(10_000))
    assert tree.depth == 10_000
    assert tree.classify({f"f{level}": "on" for level in range(10_000)}) == "end"
    with pytest.raises(TreevizError, match="depth limit of 10,000"):
        treeviz.load(chain(10_001))


def test_a_lone_leaf_and_a_wide_split(tmp_path):
    (tmp_path / "leaf.txt").write_text("'go'")
    for tree in (Tree.leaf("go"), treeviz.load(tmp_path / "leaf.txt")):
        assert (tree.n_nodes, tree.depth) == (1, 0)
        assert tree.predict([{"a": 1}, {"a": 2}]).tolist() == ["go", "go"]
        assert str(tree.rules()) == "leaf 0: always go"
    assert treeviz.load({"k": {i: i * 2 for i in range(300)}}).classify({"k": 299}) == 598


@pytest.mark.parametrize("value", [1, 1.0, True, "1", "1.0", " 1 ", np.int64(1), "TRUE"])
@pytest.mark.parametrize("keys", [(0, 1), ("0", "1"), (False, True), ("false", "true")])
def test_text_numbers_and_booleans_match(keys, value):
    assert treeviz.load({"wet": dict(zip(keys, ["go", "stay"]))}).classify({"wet": value}) == "stay"


def test_an_exact_match_comes_first():
    tree = treeviz.load({"k": {"01": "a", "1": "b", "Yes": "c", "yes": "d", "NA": "e", None: "f"}})
    assert tree.predict([{"k": k} for k in ("01", "1", "Yes", "yes", "NA", None)]).tolist() == list(
        "abcdef"
    )
    assert tree.classify({"k": "YES"}, default="unclear") == "unclear"


def test_one_feature_may_be_spelled_differently_at_different_nodes():
    tree = treeviz.load({"a": {0: {"k": {1: "x"}}, 1: {"k": {"1": "y"}}}})
    assert tree.predict([[0, "1"], [1, 1]], ["a", "k"]).tolist() == ["x", "y"]


def test_class_names():
    source = {"wet": {0: 2, 1: 1}}
    for names in ({1: "stay", 2: "go"}, ["stay", "go"], ["unused", "stay", "go"]):
        assert treeviz.load(source, class_names=names).classify({"wet": 0}) == "go"
        assert "0 → go" in treeviz.render(source, class_names=names, direction="right")


DIALECTS = {
    "threshold in the branch key": ({"x": {">5": "high", "<= 5 ": "low"}}, "low low high"),
    "test in the name": ({"x≤5": {"否": "high", "是": "low"}}, "low low high"),
    "question and two answers": ({"x < 5": ["low", "high"]}, "low high high"),
    "spInd/spVal": ({"spInd": 0, "spVal": 5, "left": "L", "right": "R"}, "R R L"),
    "index/value": ({"index": 0, "value": 5, "left": "L", "right": "R", "score": 1}, "L R R"),
    "records": ({"feature": "x", "children": {4: {"label": "a"}, 5: "b"}, "default": "c"}, "a b c"),
    "ID3": ({"x": {4: "a", 5: "b", 6: "c"}}, "a b c"),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects(dialect):
    source, expected = DIALECTS[dialect]
    tree = treeviz.load(source, feature_names=["x"])
    assert f"({dialect})" in repr(tree)
    for found in (tree, treeviz.load(json.loads(tree.to_json()))):
        assert found.predict([[4], [5], [6]]).tolist() == expected.split()
        assert found.predict([["4"], ["5.0"], ["6"]]).tolist() == expected.split()


def test_ports_that_swap_the_sides():
    tree = treeviz.load(DIALECTS["spInd/spVal"][0], swap_sides=True)
    assert tree.predict([[4, "label"], [5, "label"], [6, "label"]]).tolist() == ["L", "L", "R"]
    assert "≤ 5 → L" in treeviz.render(tree, direction="right")


def test_binned_text_one_sided_and_overlapping_thresholds():
    binned = treeviz.load({"age": {"<=30": "a", "31...40": "b", ">40": "c"}})
    rows = [{"age": age} for age in ("<=30", "31...40", ">40", 30, 41, 35)]
    assert binned.predict(rows, default="-").tolist() == list("abcacb")
    steps = treeviz.load({"x": {"<=1": "a", "<=2": "b"}})
    assert steps.predict([[1], [2], [3]], ["x"], default="-").tolist() == list("ab-")
    assert str(steps.rules()[1]) == "if 1 < x ≤ 2 then b"


def test_equality_tests():
    c45 = treeviz.load({"age": {"<=3": "child", ">3": {"sex": {"=M": "man", "=F": "woman"}}}})
    assert c45.classify({"age": 9, "sex": "F"}) == "woman"
    assert str(c45.rules()[1]) == "if age > 3 and sex is M then man"
    for source in ({"sex = male": ["m", "other"]}, {"sex": {"=male": "m", "!=male": "other"}}):
        assert treeviz.load(source).predict([["male"], ["x"]], ["sex"]).tolist() == ["m", "other"]
        assert "is not" in treeviz.render(source)


def test_a_d3_tree_is_drawn_but_not_routed():
    tree = treeviz.load(
        {"name": "x <= 1", "children": [{"name": "a"}, {"name": "b", "children": []}]}
    )
    assert "x <= 1" in treeviz.render(tree) and tree.n_leaves == 2
    for attempt in (lambda: tree.classify({"x": 1}), tree.rules):
        with pytest.raises(TreevizError, match="which child is which side"):
            attempt()


@pytest.mark.parametrize(
    "name", ["name", "index", "value", "label", "feature", "children", "treeviz", "learner"]
)
def test_an_id3_feature_may_have_any_name(name):
    assert treeviz.load({name: {"left": "a", "right": "b"}}).classify({name: "right"}) == "b"


def test_thresholds_are_shown_short_and_routed_exactly():
    source = {"x <= 5.449999999999999": ["a", {"y <= 0.002": ["b", "c"]}]}
    text = treeviz.render(source)
    assert "≤ 5.45" in text and "≤ 0.002" in text
    assert treeviz.load(source).classify({"x": 5.45, "y": 0}) == "b"
    assert "> 5.449999999999999" in treeviz.render(source, row={"x": 5.45, "y": 0})


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pyarrow.table])
def test_every_frame_library_gives_the_same_picture(frame):
    source = {"sky": {"sun": "go", None: "ask", "rain": {"wind <= 2": ["go", "stay"]}}}
    columns = {"sky": ["sun", None, "rain"], "wind": [None, 1, 3], "y": ["go", "go", "stay"]}
    expected = treeviz.render(source, "svg", data=columns, target="y", row=2)
    table = frame(columns)
    assert treeviz.load(source).predict(table).tolist() == ["go", "ask", "stay"]
    assert treeviz.render(source, "svg", data=table, target="y", row=2) == expected
    row = {name: values[2] for name, values in columns.items()}
    expected = treeviz.render(source, "svg", data=columns, target="y", row=row)
    assert treeviz.render(source, "svg", data=table, target=table["y"], row=table[2:]) == expected
