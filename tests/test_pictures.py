"""Fitting a page, folding, a row's path, data on the tree, and themes."""

import operator
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits, load_iris
from sklearn.tree import DecisionTreeClassifier

import treeviz
from support import (
    SKY,
    assert_clear,
    chain,
    fitted,
    layout_of,
    noisy_model,
    overlapping,
    pdf_lines,
    random_tree,
)
from treeviz import TreevizError
from treeviz.plugins import Dots, Paths, TextRole, Texts, flatten
from treeviz.scene.colors import contrast
from treeviz.scene.themes import THEMES


def accounted_leaves(diagram):
    hidden = [re.match(r"\+?([\d,]+) lea", note) for note in diagram.note.tolist()]
    counts = [int(match[1].replace(",", "")) if match else 1 for match in hidden]
    return sum(np.array(counts)[diagram.shape.is_leaf])


def assert_readable(pdf, points):
    lines, page = pdf_lines(pdf)
    assert min(size for _, size, _ in lines) >= points
    boxes = np.array([box for _, _, box in lines])
    assert boxes.min() >= 0 and (boxes[:, 2:] <= (page.width, page.height)).all()
    boxes[:, 2:] -= boxes[:, :2]
    assert not len(overlapping(boxes))
    return page


@pytest.mark.parametrize("loader", [load_diabetes, load_digits, load_breast_cancer])
def test_depth_five_trees_fit_a_slide_whole_at_eleven_points(loader):
    model, data = fitted(loader)
    tree = treeviz.load(model, class_names=data.get("target_names"))
    page = assert_readable(treeviz.render(tree, "pdf", size="slide"), 9)
    assert (page.width, page.height) == (960, 540)
    placed = layout_of(tree, size="slide")
    assert len(placed.diagram) == tree.n_nodes and placed.font_size >= 11
    assert_clear(placed)


@pytest.mark.parametrize("leaves", [1_000, 20_000])
def test_a_big_tree_folds_to_a_slide(leaves):
    tree = treeviz.load(noisy_model(leaves)[0])
    assert_readable(treeviz.render(tree, "pdf", size="slide"), 8)
    diagram = layout_of(tree, size="slide").diagram
    assert len(diagram) > 25 and accounted_leaves(diagram) == tree.n_leaves


@pytest.mark.parametrize("seed", range(8))
def test_random_trees_fit_random_pages(seed):
    tree = treeviz.load(random_tree(seed, 60, 9))
    placed = layout_of(tree, size=(3 + seed, 9 - seed / 2), title="A title " * seed)
    assert (
        placed.font_size >= (6 if seed < 2 else 8)
        and accounted_leaves(placed.diagram) == tree.n_leaves
    )
    assert_clear(placed)


def test_fitting_keeps_the_users_choices():
    model, _ = fitted(load_diabetes)
    placed = layout_of(model, size="slide", direction="down", layout="leaves", font_size=12)
    assert (placed.arrangement.direction, placed.arrangement.packing, placed.font_size) == (
        "down",
        "leaves",
        12,
    )
    assert "Folded to fit" in placed.diagram.subtitles[0]


@pytest.mark.parametrize("seed", range(20))
def test_folds_account_for_every_leaf(seed):
    tree = treeviz.load(random_tree(seed, 30, 12, ["a", "b"]))
    for options in (
        {"max_nodes": 1 + seed},
        {"max_depth": seed % 4},
        {"merge": True},
        {"merge": True, "max_nodes": 9},
    ):
        diagram = layout_of(tree, **options).diagram
        assert accounted_leaves(diagram) == tree.n_leaves
        assert len(diagram) <= options.get("max_nodes", tree.n_nodes)
        assert diagram.shape.depth.max() <= options.get("max_depth", tree.depth)


def test_a_folded_nodes_id_opens_it():
    assert "[+2 leaves #2]" in treeviz.render(SKY, max_depth=1, direction="right")
    opened = treeviz.render(SKY, root=2, direction="right")
    assert (
        opened
        == "From node #2, where sky is rain\n\nwind\n├─ wind = weak → go\n└─ wind = strong → stay\n"
    )


def test_the_way_to_a_root_has_short_thresholds():
    text = treeviz.render(fitted(load_diabetes, 3)[0], root=2)
    assert text.startswith("From node #2, where s5 ≤ -0.003761 and bmi ≤ 0.006189\n")


def test_merging():
    text = treeviz.render(
        {"a": {1: {"b": {1: "x", 2: "x"}}, 2: "y"}}, merge=True, direction="right"
    )
    assert "1 → x [2 leaves agree #1]" in text


def test_a_wide_split_folds_in_part():
    text = treeviz.render(
        {"k": {i: f"leaf {i}" for i in range(300)}}, max_nodes=12, direction="right"
    )
    assert "9 → leaf 9" in text and "290 more" in text


def test_the_highlighted_path_is_the_models_and_is_never_folded():
    model, rows, _ = noisy_model(200)
    for row in rows[:15]:
        path = model.decision_path([row]).indices.tolist()
        for options in ({"max_depth": 1}, {"max_nodes": 3}, {"merge": True}, {"path_only": True}):
            nodes = list(layout_of(model, row=row, **options).diagram)
            assert [node.id for node in nodes if node.style.on_path] == path
            assert [node.id for node in nodes if node.edge_style.on_path] == path
        assert len(nodes) == len(path)


def test_a_path_too_long_for_its_page_is_refused():
    with pytest.raises(TreevizError, match="does not fit"):
        layout_of(chain(200), row={f"f{i}": "on" for i in range(200)}, size="slide")


COMPARE = {"≤": operator.le, ">": operator.gt, "<": operator.lt, "≥": operator.ge}


def test_shown_comparisons_hold_for_a_row_at_the_threshold():
    model, data = fitted(load_diabetes, 3)
    tree, bound = treeviz.load(model), model.tree_.threshold[0]
    for value in (
        bound,
        np.nextafter(bound, 1),
        np.nextafter(bound, -1),
        bound + 1e-8,
        bound - 1e-8,
        tree.edge_cuts[1],
        np.nextafter(tree.edge_cuts[1], 1),
    ):
        row = data.data.iloc[0].copy()
        row["s5"] = value
        shown, sign, threshold = re.match(
            r"s5 = (\S+), so the branch (.) (\S+)", tree.explain(row).steps[0].text
        ).groups()
        assert COMPARE[sign](float(shown), float(threshold)) and COMPARE[sign](
            value, float(threshold)
        )
        assert f"{sign} {threshold}" in treeviz.render(tree, row=row)


def test_shown_comparisons_hold_for_all_the_data():
    model, data = fitted(load_diabetes, None)
    reached = model.decision_path(data.data).toarray().astype(bool)
    diagram = layout_of(model, data=data.data).diagram
    for node in list(diagram)[1:]:
        sign, threshold = node.edge.split()
        values = data.data.iloc[reached[:, node.id], model.tree_.feature[diagram.ids[node.parent]]]
        assert COMPARE[sign](values, float(threshold)).all()


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ((2019, 2020), "≤ 2019.5"),
        ((0.00328, 0.0033), "≤ 0.00329"),
        ((1_234_567, 1_234_570), "≤ 1234568.5"),
    ],
)
def test_thresholds_are_short_but_not_misleading(values, shown):
    model = DecisionTreeClassifier().fit(np.array(values)[:, None], [0, 1])
    assert f"{shown} →" in treeviz.render(model, direction="right")


def test_nested_thresholds_never_look_the_same():
    model = DecisionTreeClassifier().fit([[37.7711], [37.7721], [37.7731]], [0, 1, 0])
    assert len(set(re.findall(r"≤ (\S+)", treeviz.render(model, direction="right")))) == 2


def test_data_gives_counts_accuracy_charts_and_edge_widths():
    model, data = fitted(load_iris, 2)
    test = data.frame.iloc[::2]
    placed = layout_of(model, data=test, target="target", row=0)
    leaves, right = model.apply(test.iloc[:, :4]), model.predict(test.iloc[:, :4]) == test["target"]
    text = treeviz.render(model, data=test, target="target", direction="right")
    for leaf in set(leaves):
        count, score = (leaves == leaf).sum(), right[leaves == leaf].mean()
        assert f"n={count}, {count / len(test):.0%} of rows, {score:.0%} right" in text
        in_box = f"n={count} ({count / len(test):.0%})\\n{score:.0%} right"
        assert in_box in treeviz.render(model, "dot", data=test, target="target")
    assert set(placed.measured.charts) == {0, 2} and placed.measured.charts[0].row_at is not None
    widths = [style.width for style in placed.diagram.edge_style.tolist()]
    assert widths[2] > widths[1]
    chart = placed.measured.charts[0]
    left = chart.bars.corners[:, 0] < chart.thresholds[0]
    assert set(np.array(chart.bars.colors)[left]) == {placed.diagram.class_colors[0]}
    assert placed.diagram.class_colors[0] not in np.array(chart.bars.colors)[~left]


def test_data_on_a_nested_dict_and_on_regression():
    table = pd.DataFrame(
        {"sky": ["sun", "rain", "rain", "fog"], "wind": "weak", "y": ["go", "go", "stay", "go"]}
    )
    text = treeviz.render(SKY, data=table, target="y", direction="right")
    assert "weak → go (50% stay, n=2, 50% of rows)" in text and "1 row reached no leaf" in text
    assert layout_of(SKY, data=table, target="y").measured.charts[0].categories == (
        "sun",
        "rain",
        "unseen",
    )
    with pytest.raises(TreevizError, match="class_names"):
        treeviz.render(SKY, data=table, target=list("abcd"))
    model, data = fitted(load_diabetes, 2)
    error = np.abs(model.predict(data.data) - data.target).mean()
    assert f"({error:.3g} in all)" in treeviz.render(model, data=data.data, target=data.target)


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize("compact", [False, True])
def test_text_and_marks_stay_in_their_boxes_with_enough_contrast(theme, compact):
    letters = {"k": {i: chr(65 + i) for i in range(26)}}
    (regressor, numbers), (classifier, flowers) = fitted(load_diabetes, 4), fitted(load_iris)
    for source, options in [
        (letters, {}),
        (letters, {"row": {"k": 3}, "class_colors": {"A": "black", "B": "white", "C": "#777"}}),
        (regressor, {"max_nodes": 21}),
        (regressor, {"data": numbers.data, "target": numbers.target, "row": 5}),
        (classifier, {"data": flowers.data, "target": flowers.target, "row": 70, "size": "a4"}),
    ]:
        placed = layout_of(source, theme=theme, compact=compact, **options)
        lines = []
        for item in flatten(placed).items:
            if isinstance(item, Paths):
                continue
            bounds = bounds_of(item)
            boxed = item.group is not None and getattr(item, "role", None) is not TextRole.LABEL
            if boxed:
                boxes = placed.boxes[item.group]
                assert (bounds[:, :2] >= boxes[:, :2]).all()
                assert (bounds[:, :2] + bounds[:, 2:] <= boxes[:, :2] + boxes[:, 2:]).all()
            if isinstance(item, Texts):
                lines.append(bounds)
                fills = [THEMES[theme].background] * len(bounds)
                fills = [placed.diagram.style[node].fill for node in item.group] if boxed else fills
                assert min(map(contrast, item.color.tolist(), fills)) >= 4.5
        assert not len(overlapping(np.concatenate(lines)))


def bounds_of(item):
    if isinstance(item, Texts):
        top, height = item.baseline - 0.85 * item.size, np.full(len(item.x), item.size)
        return np.column_stack([item.x - item.width / 2, top, item.width, height])
    if isinstance(item, Dots):
        side = np.full(len(item.x), 2 * item.radius)
        return np.column_stack([item.x - item.radius, item.y - item.radius, side, side])
    return np.column_stack([item.x, item.y, item.width, item.height])


def test_contrast_is_the_wcag_ratio():
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    assert contrast("#767676", "#ffffff") == pytest.approx(4.54, abs=0.01)


def test_each_class_has_its_own_colour_and_print_is_grey():
    letters = {"k": {i: chr(65 + i) for i in range(26)}}
    assert len({node.style.fill for node in layout_of(letters).diagram if node.is_leaf}) == 26
    colors = set(
        re.findall(r'"#(..)(..)(..)"', treeviz.render(fitted(load_iris)[0], "svg", theme="print"))
    )
    assert all(red == green == blue for red, green, blue in colors)
    assert "#008080" in treeviz.render(SKY, "svg", class_colors={"go": "teal"})


def test_the_label_callback():
    def label(node):
        return f"{node.prediction.upper()} at depth {node.depth}" if node.is_leaf else None

    assert "rain\n   ├─ wind = weak → GO at depth 2" in treeviz.render(
        SKY, label=label, direction="right"
    )
