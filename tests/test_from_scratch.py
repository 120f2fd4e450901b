"""Trees that people write from scratch, as records, tuples and their own classes."""

import json
import pickle
import random
import subprocess
import sys
from collections import namedtuple
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.preprocessing import LabelEncoder, StandardScaler

import treeviz
from support import SKY, loans, outline, run
from treeviz import TreevizError

COMPARE = {"<=": np.less_equal, "<": np.less, ">": np.greater, ">=": np.greater_equal}


class Node:
    def __init__(self, feature=None, threshold=None, left=None, right=None, *, value=None):
        self.feature, self.threshold, self.value = feature, threshold, value
        self.left, self.right, self.parent = left, right, None
        for child in filter(None, (left, right)):
            child.parent = self


@dataclass(slots=True)
class Slotted:
    feature_index: int = 0
    split_value: float = 0
    true_branch: object = None
    false_branch: object = None
    predicted_class: object = None


Named = namedtuple("Named", "col value tb fb results")
SHAPES = {
    "class": (Node, lambda label: Node(value=label)),
    "slots": (Slotted, lambda label: Slotted(predicted_class=label)),
    "named tuple": (lambda *own: Named(*own, None), lambda c: Named(-1, None, None, None, {c: 3})),
    "tuple": (lambda *own: own, lambda label: label),
    "question object": (
        lambda f, t, a, b: SimpleNamespace(
            question=SimpleNamespace(column=f, value=t), true_branch=a, false_branch=b
        ),
        lambda label: SimpleNamespace(predictions={label: 2, "other": 1}),
    ),
    "camel case": (
        lambda f, t, a, b: {"featureIndex": f, "splitPoint": t, "leftChild": a, "rightChild": b},
        lambda label: {"isLeaf": True, "classLabel": label},
    ),
    "children": (
        lambda f, t, a, b: {"feature": f, "threshold": t, "children": [a, b]},
        lambda label: {label: 4, "other": 0},
    ),
}


@pytest.mark.parametrize("left", COMPARE)
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_routes_as_its_author_would(shape, left):
    rng, (split, leaf) = random.Random(shape + left), SHAPES[shape]

    def grown(depth):
        if depth == 4 or (depth and rng.random() < 0.3):
            label = rng.choice("abc")
            return leaf(label), lambda row: label
        column, threshold = rng.randrange(3), rng.randrange(1, 4)
        (first, one), (second, other) = grown(depth + 1), grown(depth + 1)
        return split(
            column, threshold, first, second
        ), lambda row: one(row) if COMPARE[left](row[column], threshold) else other(row)

    (root, predict), rows = grown(0), np.random.default_rng(0).integers(0, 5, (200, 3))
    assert treeviz.load(root, left=left).predict(rows).tolist() == list(map(predict, rows))
    unsaid = treeviz.load(root)
    for ask in (lambda: unsaid.predict(rows), unsaid.rules):
        with pytest.raises(TreevizError, match="give left"):
            ask()


STUMP = {"feature": "age", "threshold": 30.5, "gain": 0.41234, "left": "young", "right": "old"}


def test_without_left_the_files_own_sides_are_drawn(tmp_path):
    saved = json.loads(treeviz.load(STUMP).to_json())
    assert outline(STUMP) == outline(saved)
    assert outline(STUMP)[1:] == [
        "age vs 30.5: left → young",
        "age vs 30.5: right → old",
        "vs: the tree does not say which rows take which side.",
    ]
    (tmp_path / "t.json").write_text(json.dumps(STUMP))
    assert "--left" in run("rules", tmp_path / "t.json").err
    assert "if age ≥ 30.5 then young" in run("rules", tmp_path / "t.json", "--left", ">=").out


@pytest.mark.parametrize(
    "source",
    [
        {"feature": "age", "op": "<", "value": 30, "left": "young", "right": "old"},
        {"feature": "age", "threshold": 30, "children": {">=": "old", "<": "young"}},
        {"question": "age < 30?", "yes": {"answer": "young"}, "no": {"answer": "old"}},
        {"condition": "age >= 30", "children": {"True": "old", "False": "young"}},
        ("age < 30", "young", "old"),
    ],
)
def test_a_tree_that_says_its_sides_needs_no_left(source):
    assert treeviz.load(source).predict([{"age": 29}, {"age": 30}]).tolist() == ["young", "old"]


def test_left_settles_d3_and_overrides_a_books_convention():
    d3 = {"name": "x <= 1", "children": [{"name": "a", "value": 7}, {"name": "b", "value": 2}]}
    assert treeviz.load(d3, left=">").classify({"x": 1}) == "b"
    assert (
        treeviz.load({"spInd": 0, "spVal": 5, "left": "L", "right": "R"}, left="<=").classify([5])
        == "L"
    )
    for source in (SKY, loans()[0]):
        with pytest.raises(TreevizError, match="left applies only"):
            treeviz.load(source, left="<")


def test_text_values_are_equalities():
    source = {"feature": "color", "value": "red", "true_branch": "apple", "false_branch": "lime"}
    assert outline(source)[1:] == ["color is red → apple", "color is not red → lime"]


@pytest.mark.parametrize(
    "source",
    [
        ("Is it big?", ("an elephant", None, None), ("a mouse", None, None)),
        {"question": "Is it big?", "yes": "an elephant", "no": "a mouse"},
        {
            "question": "Is it big?",
            "options": {
                "Yes": {"result": {"animal_name": "an elephant", "picture": "e.png"}},
                "No": {"result": "a mouse"},
            },
        },
        {
            "text": "Is it big?",
            "answers": [
                {"label": "yes", "next": "an elephant"},
                {"label": "no", "next": "a mouse"},
            ],
        },
        {
            "attribute": "Is it big?",
            "children": [
                {"value": "yes", "label": "an elephant"},
                {"value": "no", "label": "a mouse"},
            ],
        },
    ],
)
def test_questions_and_answers(source):
    rows = [{"Is it big?": "YES"}, {"Is it big?": "no"}]
    assert treeviz.load(source).predict(rows).tolist() == ["an elephant", "a mouse"]


@pytest.mark.parametrize(
    "leaves",
    [
        ({0: 9, 1: 1}, {1: 5}),
        ([9, 1], np.array([[0.0, 5.0]])),
        ({"label": 0, "counts": {"0": 9, "1": 1}}, {"label": 1, "counts": {"1": 5}}),
        ({"value": [0.9, 0.1], "samples": 10}, {"value": [0, 1], "samples": 5}),
    ],
)
def test_class_counts_give_rates(leaves):
    tree = treeviz.load({**STUMP, "left": leaves[0], "right": leaves[1]}, left="<=")
    assert tree.outcomes.support.tolist() == [15, 10, 5]
    np.testing.assert_allclose(tree.predict_proba([{"age": 1}, {"age": 99}]), [[0.9, 0.1], [0, 1]])


def test_shares_and_scores_are_not_counts():
    for leaves in ([[0.9, 0.1], [0.2, 0.8]], [[0, 0.9], [1, 0.8]], [["0", 0.9], ["1", 1.0]]):
        tree = treeviz.load({**STUMP, "left": leaves[0], "right": leaves[1]}, left="<=")
        assert tree.outcomes.support is None
        assert [int(tree.classify({"age": age})) for age in (1, 99)] == [0, 1]


def test_side_notes_are_kept_for_details():
    source = {
        "Entropy=": 0.9968,
        "sky": {"sun": "go", "rain": {"Entropy=": 0.5, **SKY["sky"]["rain"]}},
    }
    assert outline(source) == outline(SKY)
    saved = json.loads(treeviz.load(source).to_json())
    assert "entropy=0.997" in outline(saved, details=["entropy"])[0]
    assert "gain=0.412" in outline(STUMP, details=["notes"])[0]
    with pytest.raises(TreevizError, match="did you mean 'gain'"):
        outline(STUMP, details=["gains"])


def test_linear_leaves(tmp_path):
    text = (
        "{'spInd': 1, 'spVal': matrix([[0.5]]), 'left': matrix([[1.5], [2.], [-3.]]), 'right': 7.5}"
    )
    (tmp_path / "t.txt").write_text(text)
    tree = treeviz.load(tmp_path / "t.txt", feature_names=["x", "y"])
    assert outline(tree)[1] == "y > 0.5 → 1.5 +2*x -3*y"
    assert tree.predict([[10, 1], [10, 0]]).tolist() == [18.5, 7.5]


class Estimator(BaseEstimator):
    def __init__(self):
        self.max_depth, self.root = 3, Node(1, 2, Node(value=0), Node(value=1))
        self.feature_names, self.classes_ = ["x", "y"], np.array(["low", "high"])


def test_holders_are_looked_through():
    for source in (Estimator(), vars(Estimator()), {"name": "mine", "model": Estimator()}):
        assert outline(source, left="<")[1:] == ["y < 2 → low", "y ≥ 2 → high"]
    assert outline({"root": SKY}) == outline({"tree": SKY, "accuracy": 0.9}) == outline(SKY)
    assert outline({"root": STUMP}) == outline(STUMP)


@pytest.mark.parametrize("branches", [{"curled": "good"}, {"curled": SKY}, {"a": SKY, "b": "bad"}])
def test_a_feature_may_be_called_root(branches):
    assert treeviz.load({"root": branches}).feature_names[0] == "root"


def test_a_pickled_dict_that_holds_one_model(tmp_path):
    model, rows, target = loans()
    saved = {"clf": model, "encoder": LabelEncoder().fit(target), "auc": 0.8}
    (tmp_path / "m.pkl").write_bytes(pickle.dumps(saved))
    assert outline(tmp_path / "m.pkl", trust_pickle=True) == outline(model)
    with pytest.raises(TreevizError, match="'scaler', saved beside the model"):
        treeviz.load({**saved, "scaler": StandardScaler()}).predict(rows)
    with pytest.raises(TreevizError, match="several models"):
        treeviz.load({**saved, "other": model})


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_a_pickle_of_an_authors_classes_opens_without_them(protocol, tmp_path):
    script = f"""
import pickle
class N:
    def __init__(self, **own): vars(self).update(own)
    def __setstate__(self, state): raise SystemExit
leaves = N(label="a", left=None), N(label="b", left=None)
root = N(attr="x", thr=1.5, left=leaves[0], right=leaves[1])
leaves[0].parent = root
pickle.dump(N(root=root), open("t.pkl", "wb"), {protocol})
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    for trust in (False, True):
        assert (
            treeviz.load(tmp_path / "t.pkl", left="<", trust_pickle=trust).classify({"x": 2}) == "b"
        )


def test_cycles_stop_and_properties_never_run():
    class Wary(Node):
        label = property(lambda self: pytest.fail("a property ran"))

    root = Wary(0, 1, Wary(value="a"), Wary(1, 2, Wary(value="b"), Wary(value="c")))
    assert treeviz.load(root).n_leaves == 3
    root.right.right = root
    with pytest.raises(TreevizError, match="contains itself"):
        treeviz.load(root)
    holder = SimpleNamespace(name="x")
    holder.root = holder
    with pytest.raises(TreevizError, match="holds itself"):
        treeviz.load(holder)


def test_a_pruned_node_that_keeps_its_children_is_a_leaf():
    source = {**STUMP, "left": {**STUMP, "is_leaf": True, "label": "pruned"}}
    assert treeviz.load(source, left="<").classify({"age": 1}) == "pruned"


def test_records_with_fields_knocked_out_give_a_tree_or_an_error():
    rng = random.Random(0)
    keys = "feature threshold value left right yes no children label counts samples op name tree"
    keys = [*keys.split(), "question", "default", "is_leaf", "root", "spInd", "spVal", "next"]

    def anything(depth):
        plain = [None, 0, 1.5, -2, "a", "x < 1", "<", True, [], [1, 2], {}, float("nan"), 10**400]
        kind = rng.random() if depth < 3 else 1
        if kind < 0.5:
            return {key: anything(depth + 1) for key in rng.sample(keys, rng.randint(1, 6))}
        return (
            [anything(depth + 1) for _ in range(rng.randint(1, 4))]
            if kind < 0.6
            else rng.choice(plain)
        )

    opened = 0
    for _ in range(3_000):
        source = {**STUMP, **{rng.choice(keys): anything(1) for _ in range(rng.randint(1, 2))}}
        try:
            tree = treeviz.load(rng.choice([source, anything(0)]), left=rng.choice([None, "<"]))
        except TreevizError:
            continue
        opened += 1
        if opened % 4 == 0:
            assert treeviz.render(json.loads(tree.to_json()), "dot", details=["notes", "count"])
    assert opened > 300
