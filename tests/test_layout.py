"""The layout engine, against the textbook, against `dot`, and for overlaps."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes

import treeviz
from support import (
    WATERMELON,
    assert_clear,
    chain,
    crossed,
    fitted,
    layout_of,
    needs_dot,
    noisy_model,
    overlapping,
    random_tree,
    width_in_dot,
)
from treeviz.layout.leaves import leaves_layout
from treeviz.layout.tidy import tidy_layout
from treeviz.model.shape import Shape
from treeviz.plugins import CellRuler


def textbook_coordinates(root):
    """xOff and yOff, as Machine Learning in Action walks them."""

    def children(node):
        return list(next(iter(node.values())).values()) if isinstance(node, dict) else []

    def leaves(node):
        return sum(map(leaves, children(node))) or 1

    def depth(node):
        return 1 + max(map(depth, children(node)), default=-1)

    width, height, found = leaves(root), depth(root), []
    x_off = -0.5 / width

    def visit(node, y_off):
        nonlocal x_off
        if not children(node):
            x_off += 1 / width
            found.append((x_off, y_off))
            return
        found.append((x_off + (1 + leaves(node)) / 2 / width, y_off))
        for child in children(node):
            visit(child, y_off - 1 / height)

    visit(root, 1)
    return found


@pytest.mark.parametrize("seed", range(40))
def test_coordinates_equal_the_textbooks(seed):
    source = random_tree(seed, 30)
    np.testing.assert_allclose(
        treeviz.coordinates(source), textbook_coordinates(source), atol=1e-12
    )


def test_extreme_shapes():
    assert treeviz.coordinates(treeviz.Tree.leaf("x")).tolist() == [[0.5, 1]]
    assert treeviz.coordinates(chain(10_000))[-1].tolist() == [10_000.5 / 10_001, 0]
    for layout in ("leaves", "tidy"):
        assert len(layout_of(chain(10_000), layout=layout).boxes) == 20_001
        assert_clear(layout_of({"k": {i: i for i in range(300)}}, layout=layout))


def test_the_overlap_checks_can_fail():
    boxes = np.array([[0, 0, 2, 2], [1, 1, 2, 2], [3, 0, 1, 1]])
    assert overlapping(boxes).tolist() == [[0, 1]]
    assert crossed(np.array([[[3.5, -1], [3.5, 5]], [[0, 0], [0, 9]]]), boxes).tolist() == [[0, 2]]


@pytest.mark.parametrize(
    ("layout", "direction", "connectors", "align_leaves"),
    list(
        itertools.product(
            ["leaves", "tidy"], ["down", "right"], ["square", "straight"], [False, True]
        )
    ),
)
def test_nothing_overlaps_in_points(layout, direction, connectors, align_leaves):
    for seed in range(30):
        placed = layout_of(
            random_tree(seed, 25, 5),
            layout=layout,
            direction=direction,
            connectors=connectors,
            align_leaves=align_leaves,
            compact=seed % 2 == 0,
        )
        assert_clear(placed)
        if align_leaves:
            assert (
                np.ptp(placed.boxes[placed.diagram.shape.is_leaf, int(direction == "down")]) < 1e-6
            )


@pytest.mark.parametrize("layout", ["leaves", "tidy"])
@pytest.mark.parametrize("align_leaves", [False, True])
def test_nothing_overlaps_in_cells(layout, align_leaves):
    for seed in range(40):
        placed = layout_of(random_tree(seed), CellRuler(), layout=layout, align_leaves=align_leaves)
        rectangles = np.concatenate([placed.boxes, placed.labels[1:]])
        assert not len(
            overlapping(rectangles + np.array([0, 0, 1, 0]))
        )  # with a clear column between
        assert (rectangles[:, 0] >= 0).all() and (
            rectangles[:, 0] + rectangles[:, 2] <= placed.width
        ).all()
        edges = placed.edges()
        edges[:, [3, 5], 1] -= 1  # the last cell that a line fills
        segments = (edges + 0.5)[:, [0, 1, 1, 2, 2, 3]].reshape(-1, 2, 2)
        assert not len(crossed(segments, rectangles))


def test_spans_hold_wide_parents():
    shape = treeviz.load({"a": {1: {"b": {1: "x", 2: "y"}}, 2: "z"}}).shape
    assert leaves_layout(shape, np.array([1.0, 6, 1, 1, 2])).tolist() == [4, 3, 2.5, 3.5, 7]


def test_the_worked_example_of_squeezing():
    shape, breadth = Shape(np.array([-1, 0, 0, 2, 2, 2, 2, 2])), np.array([2.0, 10, *[2] * 6])
    assert tidy_layout(shape, breadth, shape.depth + 1.0)[1:].tolist() == [5, 11, 3, 5, 7, 9, 11]


def test_tidy_spreads_small_siblings_evenly():
    wide = {"leaf": dict.fromkeys(range(8), "leaf")}
    placed = layout_of({"leaf": {1: wide, 2: "leaf", 3: "leaf", 4: wide}}, layout="tidy")
    centres = placed.placement.across[placed.diagram.shape.children(0)]
    assert np.ptp(np.diff(centres)) < 1e-9


@needs_dot
@pytest.mark.parametrize(
    "model",
    [
        lambda: noisy_model(64)[0],
        lambda: noisy_model(256, 1)[0],
        lambda: fitted(load_breast_cancer)[0],
        lambda: fitted(load_diabetes)[0],
    ],
)
def test_tidy_is_no_wider_than_dot_for_the_same_boxes(model):
    placed = layout_of(model(), layout="tidy")
    assert placed.placement.extent[0] * placed.font_size <= width_in_dot(placed)


@pytest.mark.parametrize("direction", ["down", "right"])
def test_a_classic_edge_is_one_straight_arrow_with_its_label_at_the_middle(direction):
    data = pd.read_csv(WATERMELON.with_suffix(".csv"))
    for options in ({}, {"data": data, "target": "类别"}, {"size": "slide"}):
        placed = layout_of(WATERMELON, theme="classic", direction=direction, **options)
        edges, heads = placed.edges(), placed.arrowheads()
        tails, tips = edges[:, :1], edges[:, -1:]
        (dx, dy), (x, y) = (tips - tails).T, (np.hstack([edges, heads.base[:, None]]) - tails).T
        np.testing.assert_allclose(dx * y, dy * x, atol=1e-6)
        middles = placed.labels[1:, :2] + placed.labels[1:, 2:] / 2
        np.testing.assert_allclose(middles, (tails + tips)[:, 0] / 2, atol=0.05)
        widths = [style.width * placed.font_size for style in placed.diagram.edge_style.tolist()]
        assert (
            np.hypot(*(heads.corners[:, 1] - heads.corners[:, 2]).T) > 2 * np.array(widths[1:])
        ).all()
        assert_clear(placed)


def test_a_split_too_wide_for_straight_edges_bends_them():
    placed = layout_of({"k": {f"value {i}": i for i in range(120)}}, theme="classic")
    assert placed.arrangement.connectors == "slanted"
    assert_clear(placed)
