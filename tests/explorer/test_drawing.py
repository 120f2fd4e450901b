"""The explorer draws what the SVG file does, in a real browser."""

import itertools
import xml.etree.ElementTree as ET
from collections import Counter

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits, load_iris
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier

import treeviz
from explorer.pages import camera, click, cursor, saved_svg, shown, words
from pictures import CASES
from support import SKY, WATERMELON, fitted, layout_of, noisy_model, overlapping, random_tree
from treeviz.plugins import TextRole, Texts, flatten
from treeviz.testing import AWKWARD_LABELS

HOSTILE = "</script><img src=x onerror=alert(1)>"


def centres(page):
    script = """[...document.querySelectorAll('.node')]
        .sort((a, b) => a.dataset.node - b.dataset.node)
        .map(g => g.transform.baseVal[0].matrix).map(m => [m.e, m.f])"""
    return np.array(page.evaluate(script))


def placed_centres(placed):
    return placed.boxes[:, :2] + placed.boxes[:, 2:] / 2 - np.multiply(placed.origin, 10)


def test_fold_and_unfold_close_the_tree_up(visit):
    page = visit(WATERMELON)
    before = centres(page)
    page.click("#node-1 .handle")
    assert shown(page) == [0, 1, 9, 10, 11, 12] and "+5 leaves" in page.text_content("#node-1")
    assert np.ptp(centres(page)[:, 0]) < np.ptp(before[:, 0]) * 0.6
    page.click("#node-1 .handle")
    np.testing.assert_allclose(centres(page), before)


@pytest.mark.parametrize(
    ("layout", "direction", "align_leaves"),
    list(itertools.product(["leaves", "tidy"], ["down", "right"], [False, True])),
)
def test_the_page_places_nodes_as_python_does(visit, layout, direction, align_leaves):
    options = {"layout": layout, "direction": direction, "align_leaves": align_leaves}
    for seed, connectors in enumerate(["square", "straight", "square", "square"]):
        source = random_tree(seed, 24, 3) if seed < 3 else noisy_model(30)[0]
        page = visit(source, connectors=connectors, **options)
        placed = layout_of(source, connectors=connectors, **options)
        np.testing.assert_allclose(centres(page), placed_centres(placed), atol=0.05)
        paths = page.eval_on_selector_all(
            "#edges path[stroke]", "all => all.map(p => p.getAttribute('d'))"
        )
        by_style = np.argsort(placed.diagram.edge_style.codes[1:], kind="stable")
        np.testing.assert_allclose(
            np.array("".join(paths).translate(str.maketrans("ML,", "   ")).split(), float),
            (placed.edges()[by_style] - np.multiply(placed.origin, 10)).ravel(),
            atol=0.05,
        )


@pytest.mark.parametrize("case", ["classic", "classic-right", "default", "scatter", "histograms"])
def test_the_page_paints_the_shapes_that_the_svg_file_does(visit, case):
    source, options = CASES[case]
    options = {**options, "row": None, "max_depth": None}
    script = """[...document.querySelectorAll(':is(rect, circle, path):not(.halo, .fold, .fold *)')]
        .filter((shape) => shape.getAttribute('d') !== '' && shape.closest('g[transform], #edges'))
        .map((shape) => shape.tagName + shape.getAttribute('fill'))"""
    in_file = Counter(visit(source, "svg", **options).evaluate(script))
    page = visit(source, **options)
    assert in_file and not in_file - Counter(page.evaluate(script))

    placed = layout_of(source, **options | {"data": None, "target": None, "row": None})
    heads = [item.points for item in flatten(placed).items if getattr(item, "caps_line", 0)]
    drawn = " ".join(p.get_attribute("d") for p in page.locator("#edges path:not([stroke])").all())
    corners = np.array(drawn.translate(str.maketrans("Mz,", "   ")).split(), float)
    assert bool(heads) == case.startswith("classic")
    expected = np.concatenate(heads) - np.multiply(placed.origin, 10) if heads else np.zeros(0)
    np.testing.assert_allclose(corners, expected.ravel(), atol=0.05)


@pytest.mark.parametrize("options", [{}, {"layout": "tidy", "direction": "right"}])
def test_a_folded_page_matches_pythons_layout(visit, options):
    model = fitted(load_breast_cancer)[0]
    page, placed = visit(model, max_depth=2, **options), layout_of(model, max_depth=2, **options)
    np.testing.assert_allclose(centres(page), placed_centres(placed), atol=0.05)


def test_a_large_tree_opens_folded_and_search_opens_the_way(visit):
    tree = treeviz.load(noisy_model(1_000)[0])
    page = visit(tree)
    first = shown(page)
    assert 15 < len(first) <= 31 and camera(page)[0] >= 1
    deepest = int(tree.shape.depth.argmax())
    page.fill("#search", f"#{tree.ids[deepest]}")
    assert set(tree.shape.path(deepest)) <= set(shown(page))
    rule = next(rule for rule in tree.rules() if rule.leaf == tree.ids[deepest])
    assert (
        page.text_content("#rule").replace("\n", " ") == f"if {rule.premise} then {rule.prediction}"
    )
    page.fill("#search", "FEATURE 3")
    hits = np.flatnonzero(tree.feature == 3)
    assert page.text_content("#hits") == f"1 of {len(hits)}"
    page.press("#search", "Shift+Enter")
    assert cursor(page) == hits[-1]
    page.fill("#search", "")
    assert shown(page) == first


def test_search_by_class_and_value(visit):
    page = visit(WATERMELON)
    for query, count in (("坏瓜", 4), ("硬滑", 2), ("nothing", 0)):
        page.fill("#search", query)
        assert page.locator(".hit").count() == count


def test_selecting_shows_the_rule_counts_and_chart(visit):
    model, data = fitted(load_iris, 3)
    page = visit(
        model,
        class_names=data.target_names,
        data=data.data,
        target=data.target,
        row=60,
        theme="dark",
    )
    click(page, 2)
    assert page.text_content("#rule") == "if petal width (cm) > 0.8"
    assert words(page, "#node-counts").startswith("n=100")
    assert words(page, "#branches") == "petal width (cm) ≤ 1.75 → #3\npetal width (cm) > 1.75 → #6"
    assert words(page, "#missing") == "A missing value goes to #3."
    assert words(page, "#values") == "petal width (cm) = 1"
    assert words(page, "#class-rows").split() == [
        *("versicolor", "n=50", "50%"),
        "virginica",
        "n=50",
        "50%",
    ]
    assert page.locator("#node-picture rect").count() > 10
    page.click("#copy")
    assert page.evaluate("navigator.clipboard.readText()") == "if petal width (cm) > 0.8"


def test_the_panel_gives_every_class_and_a_splits_mean(visit):
    model, data = fitted(load_digits, 3)
    for options in ({}, {"data": data.data, "target": data.target}):
        page = visit(model, **options)
        click(page, 1)
        counts = np.rint(model.tree_.value[1, 0] * model.tree_.n_node_samples[1]).astype(int)
        found = [
            line.split()[:2] for line in words(page, "#class-rows").splitlines() if line.strip()
        ]
        assert {int(k): int(n[2:]) for k, n in found} == {k: n for k, n in enumerate(counts) if n}
        assert len(found) > 4
    page = visit(model := fitted(load_diabetes, 2)[0], details=["count"])
    click(page, 1)
    assert words(page, "#node-counts") == f"mean {model.tree_.value[1, 0, 0]:.4g}, n=218"


def test_a_row_with_a_missing_value_meets_its_own_leafs_rule(visit):
    model = DecisionTreeClassifier().fit([[1], [2], [3]], ["a", "b", "b"])
    page = visit(model, row=[np.nan])
    click(page, 2)
    assert page.text_content("#rule").startswith("if (feature 0 > 1.5 or missing)\nthen b")
    assert "> 1.5 or missing" in page.text_content("#node-2")


def test_keyboard(visit):
    page = visit(SKY)
    for key, node in (("Up", 0), ("Down", 1), ("Right", 2), ("Down", 3), ("Up", 2)):
        page.keyboard.press(f"Arrow{key}")
        assert cursor(page) == node
    page.keyboard.press("Enter")
    assert shown(page) == [0, 1, 2]
    before = camera(page)
    page.keyboard.press("Shift+ArrowLeft")
    assert camera(page)[1] > before[1]
    page.keyboard.press("+")
    assert camera(page)[0] > before[0]
    page.keyboard.press("f")
    assert camera(page)[0] == pytest.approx(2)
    page.keyboard.press("/")
    page.keyboard.type("stay")
    assert cursor(page) == 4


def test_mouse_and_touch(visit):
    page = visit(SKY, screen=(900, 480))
    before = camera(page)
    page.mouse.move(100, 300)
    page.mouse.down()
    page.mouse.move(160, 340, steps=3)
    page.mouse.up()
    np.testing.assert_allclose(camera(page) - before, [0, 60, 40], atol=0.01)
    page.mouse.wheel(0, 300)
    page.locator("#world:not([transform$='scale(2)'])").wait_for()
    scale, touch = camera(page)[0], page.context.new_cdp_session(page)
    assert scale < before[0]
    for kind, spread in (
        ("touchStart", 50),
        ("touchMove", 75),
        ("touchMove", 100),
        ("touchEnd", 0),
    ):
        points = [{"x": 300 + side * spread, "y": 300} for side in (-1, 1) if spread]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert camera(page)[0] == pytest.approx(2 * scale, rel=0.01)


def texts_and_tooltips(svg):
    def own(tag):
        return [e.text for e in svg.iter() if e.tag.endswith("}" + tag)]

    return Counter(" ".join(own("text")).split()), sorted(own("title"))


@pytest.mark.parametrize("with_data", [False, True])
def test_save_svg_gives_what_a_static_svg_does_for_that_view(visit, with_data):
    data = load_diabetes(as_frame=True)
    forest = RandomForestRegressor(10, max_depth=4, random_state=0).fit(data.data, data.target)
    options = {"index": 3, "title": "R&D <1>", "max_depth": 2}
    options |= {"data": data.data, "target": data.target} if with_data else {}
    found, static = saved_svg(visit(forest, **options)), treeviz.render(forest, "svg", **options)
    assert "tree 3 of 10" in "".join(found.itertext()) and "+4 leaves #" in "".join(
        found.itertext()
    )
    (texts, tooltips), expected = (
        texts_and_tooltips(found),
        texts_and_tooltips(ET.fromstring(static)),
    )
    assert tooltips == expected[1]
    assert texts == expected[0]


def test_labels_stay_text(visit):
    labels = [*AWKWARD_LABELS, HOSTILE, "<!--<script>", "{{script}}"]
    page = visit(
        {HOSTILE: {label: label for label in labels}}, title=HOSTILE, font=HOSTILE + '"', wrap=200
    )
    texts = page.locator("#nodes text").all_text_contents()
    assert all(texts.count(line) >= 2 for label in labels for line in label.split("\n"))
    page.click("#try")
    page.select_option("#asked select", label=HOSTILE)
    assert words(page, "#verdict").startswith(f"Prediction: {HOSTILE}")
    assert HOSTILE in "".join(saved_svg(page).itertext())
    page.fill("#search", "onerror")
    page.press("#search", "Enter")
    assert page.text_content("#rule") == f"if {HOSTILE} is {HOSTILE}\nthen {HOSTILE}"
    assert page.title() == HOSTILE and page.locator("img").count() == 0


# A line's height is taken as one em. The browser's own figure adds the font's leading, which is
# blank and varies from font to font.
MEASURE = """(font) => {
  if (font) document.documentElement.setAttribute('font-family', font);
  const box = (e) => (({x, y, width, height}) => [x, y, width, height])(e.getBoundingClientRect());
  return [...document.querySelectorAll('text')].map((text) => {
    const [left, , width] = box(text);
    const toScreen = text.getScreenCTM();
    const em = parseFloat(getComputedStyle(text).fontSize) * toScreen.d;
    const baseline = text.getStartPositionOfChar(0).matrixTransform(toScreen).y;
    return [left, baseline - 0.8 * em, width, em, ...box(text.parentNode.querySelector('rect'))];
  });
}"""


@pytest.mark.parametrize("font", ["", "monospace", "serif"])
def test_svg_text_stays_in_its_box_in_any_font(visit, font):
    model, data = fitted(load_breast_cancer)
    awkward = {
        "WWW iii": {label: label for label in (*AWKWARD_LABELS, HOSTILE, "i", "Щука Ж", "😀😀")}
    }
    for source, options in [
        (awkward, {}),
        (model, {"size": "slide"}),
        (model, {"data": data.data, "target": data.target, "row": 3}),
    ]:
        page = visit(source, "svg", **options)
        texts, boxes = np.split(np.array(page.evaluate(MEASURE, font)), 2, axis=1)
        assert not len(overlapping(texts, 0.5))
        inside = (texts[:, :2] >= boxes[:, :2] - 0.5) & (
            texts[:, :2] + texts[:, 2:] <= boxes[:, :2] + boxes[:, 2:] + 0.5
        )
        items = [i for i in flatten(layout_of(source, **options)).items if isinstance(i, Texts)]
        boxed = sum(len(item.x) for item in items if item.role is not TextRole.LABEL)
        assert inside.all(axis=1).sum() == boxed


def test_two_explorers_in_one_notebook_do_not_interfere(browser, monkeypatch):
    from treeviz.api.notebook import display

    frames = []
    monkeypatch.setattr(
        "IPython.display.display", lambda bundle, raw: frames.append(bundle["text/html"])
    )
    for source in (SKY, WATERMELON):
        display(treeviz.render(source, "html"), "html")
    page = browser.new_page(viewport={"width": 1000, "height": 1300})
    page.set_content("".join(frames))
    first, second = (page.frame_locator("iframe").nth(i) for i in range(2))
    first.locator("#node-0 .handle").click()
    second.locator("#node-12").wait_for()
    assert (first.locator(".node").count(), second.locator(".node").count()) == (1, 13)
    page.close()
