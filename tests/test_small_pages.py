"""Trees in a paper's column, and on the caller's Axes."""

import matplotlib
import pytest
from matplotlib import pyplot
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

import treeviz
from support import assert_clear, fitted, layout_of, loans, pdf_lines, random_tree


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def words(axes):
    return " ".join(text.get_text() for text in axes.texts)


@pytest.mark.parametrize("loader", [load_wine, load_breast_cancer, None])
def test_seven_leaves_are_whole_in_a_column(loader):
    limits = {"max_leaf_nodes": 7}
    model = fitted(loader, 3, **limits)[0] if loader else loans(max_depth=3, **limits)[0]
    placed = layout_of(model, size=(3.4, 2.6))
    assert len(placed.boxes) == model.tree_.node_count == 13
    assert placed.font_size >= 7
    assert_clear(placed)


@pytest.mark.parametrize("engine", [None, "constrained"])
def test_two_iris_trees_are_whole_in_the_halves_of_a_figure(engine):
    figure, halves = pyplot.subplots(1, 2, figsize=(7, 2.6), layout=engine)
    for axes, depth in zip(halves, (2, 3)):
        model, data = fitted(load_iris, depth)
        treeviz.plot(model, ax=axes, class_names=data.target_names)
        figure.canvas.draw()
        assert "Folded" not in words(axes)
        assert words(axes).count("≤") == model.get_n_leaves() - 1


def test_the_legend_is_smaller_than_the_tree_and_shrinks_to_its_colours():
    model = loans()[0]
    sizes = {text: size for text, size, _ in pdf_lines(treeviz.render(model, "pdf"))[0]}
    assert sizes["n: training samples"] < sizes["int_rate"]
    small = treeviz.render(model, "svg", size=(3.4, 2.6))
    assert ("rate of Default" in small, "training samples" in small) == (True, False)


@pytest.mark.parametrize("seed", range(20))
def test_a_width_alone_keeps_the_tree_clear_and_takes_the_height_it_needs(seed):
    tree = random_tree(seed, splits=6, words=["a", "yes", "petal width", "two\nlines"])
    placed = layout_of(tree, size=(3.4, None))
    assert len(placed.boxes) == treeviz.load(tree).n_nodes
    assert placed.font_size >= 6
    assert_clear(placed)
    assert pdf_lines(treeviz.render(tree, "pdf", size="3.4x"))[1].width == pytest.approx(3.4 * 72)


def test_font_size_holds_under_constrained_layout(tmp_path):
    figure, halves = pyplot.subplots(1, 2, figsize=(7, 2.6), layout="constrained")
    treeviz.plot(fitted(load_iris, 2)[0], ax=halves[0], font_size=7, legend=False)
    halves[0].set_title("A title that takes room")
    halves[1].set_ylabel("and so does this\nlabel")
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(tmp_path / "figure.pdf")
    lines, _ = pdf_lines((tmp_path / "figure.pdf").read_bytes())
    sizes = [size for text, size, _ in lines if "petal" in text]
    assert sizes == pytest.approx([7, 7], abs=0.01)


def test_axes_take_the_callers_font():
    with matplotlib.rc_context({"font.family": "DejaVu Serif"}):
        axes = treeviz.plot(fitted(load_iris, 1)[0], ax=pyplot.subplots()[1])
    assert {text.get_fontname() for text in axes.texts} == {"DejaVu Serif"}
