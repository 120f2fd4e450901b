"""Two trees side by side."""

import copy
import json

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier

import treeviz
from support import SKY, WATERMELON, fitted, overlapping, pdf_lines, random_tree, run
from treeviz import TreevizError

PRUNED = {"sky": {"rain": "stay", "sun": "go"}}


def marked(first, second, **options):
    """The lines of each outline that have a note, and the second tree's title."""
    text = treeviz.render(
        first, compare=second, direction="right", width=200, details=[], **options
    )
    one, title, other = text.partition("Second tree")
    notes = (
        [line.lstrip("│├└─ ") for line in part.splitlines() if "[" in line] for part in (one, other)
    )
    return *notes, title + other.splitlines()[0]


def test_what_is_pruned_added_and_changed_is_marked_where_it_starts():
    assert marked(SKY, PRUNED) == (
        ["sky = rain [pruned]"],
        ["sky = rain → stay [pruned]"],
        "Second tree (pruned: 1)",
    )
    assert marked(PRUNED, SKY) == ([], ["sky = rain [added]"], "Second tree (added: 1)")
    other = {"sky": {"sun": "stay", "fog": "stay", "hail": "stay"}}
    assert marked(PRUNED, other) == (
        ["sky = rain → stay [pruned]", "sky = sun → go [changed]"],
        ["sky = sun → stay [changed]", "sky = fog → stay [added]", "sky = hail → stay [added]"],
        "Second tree (pruned: 1, added: 2, changed: 1)",
    )
    assert marked({"x <= 1": ["a", "b"]}, {"x <= 2": ["a", "b"]})[:2] == (["x [changed]"],) * 2
    assert marked(SKY, PRUNED, max_depth=0)[0] == ["sky … [+3 leaves #0, differs below]"]


@pytest.mark.parametrize("seed", range(10))
def test_the_order_of_branches_is_no_difference(seed):
    def turned(node):
        return (
            {key: turned(node[key]) for key in reversed(node)} if isinstance(node, dict) else node
        )

    tree = random_tree(seed, words=["a", "b", "c"])
    assert marked(tree, turned(tree)) == ([], [], "Second tree (The trees are the same)")


def test_the_splits_that_scikit_learn_pruned_are_those_marked():
    X, y = load_iris(return_X_y=True)
    whole = DecisionTreeClassifier(random_state=0).fit(X, y)
    pruned = copy.copy(whole).set_params(ccp_alpha=0.01).fit(X, y)
    before, after, _ = marked(whole, pruned)
    n_mixed = ((pruned.tree_.children_left < 0) & (pruned.tree_.impurity > 0)).sum()
    assert len(before) == len(after) == n_mixed > 0
    text = treeviz.render(whole, compare=pruned, data=X, target=y)
    for model in (whole, pruned):
        assert f"{model.get_n_leaves()} leaves, {model.score(X, y):.0%} right in all" in text


@pytest.mark.parametrize("size", [None, "slide", (7, 3), (7, None)])
def test_both_have_one_scale_and_one_legend_and_nothing_collides(size):
    deep, shallow = (fitted(load_iris, depth)[0] for depth in (4, 2))
    lines, page = pdf_lines(
        treeviz.render(deep, "pdf", compare=shallow, size=size, class_names=["x", "y", "z"])
    )
    sizes = {round(size, 1) for text, size, _ in lines if "0.8" in text}
    assert len(sizes) == 1 and sum("pruned: 2" in text for text, *_ in lines) == 1
    boxes = np.array([box for *_, box in lines])
    assert boxes.min() >= 0 and (boxes[:, 2:] <= (page.width, page.height)).all()
    assert not len(overlapping(np.column_stack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])))


def test_a_class_has_one_colour_in_both():
    svg = treeviz.render({"k": {1: "b", 2: "c"}}, "svg", compare={"k": {1: "b", 2: "c", 3: "a"}})
    groups = [group for group in svg.split("<g ") if ">b</text>" in group]
    assert len({group.partition('fill="')[2][:7] for group in groups}) == 1 and len(groups) == 2


def test_the_command_names_each_tree_for_its_file_and_overwrites_neither(tmp_path):
    (tmp_path / "after.txt").write_text(json.dumps(PRUNED))
    out = run("draw", WATERMELON, "--compare", "after.txt", cwd=tmp_path).out
    assert out.startswith("watermelon\n8 leaves") and "after (changed: 1)" in out
    assert run(
        "draw", WATERMELON, "--compare", "after.txt", "-o", "after.txt", cwd=tmp_path
    ).returncode
    with pytest.raises(TreevizError, match="compare does not apply to dot"):
        treeviz.render(SKY, "dot", compare=PRUNED)


def test_a_width_alone_suits_every_painter():
    for format in ("svg", "tex"):
        assert "pruned" in treeviz.render(SKY, format, compare=PRUNED, size=(3.4, None))
