"""The reader never loses their place: searching, folding, focus, and screens of any size."""

import random

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from sklearn.tree import DecisionTreeClassifier

from explorer.pages import (
    PHONE,
    big,
    box,
    camera,
    click,
    cursor,
    in_view,
    middle,
    settle,
    shown,
    visible_focus,
    words,
)
from support import SKY, chain


def hits(page, query):
    page.fill("#search", query)
    return page.evaluate("explorer.state.view.hits")


@pytest.mark.parametrize("then", ["", "agx"])
def test_clearing_or_mistyping_a_search_brings_the_view_back(visit, then):
    page = visit(big()[0])
    page.keyboard.press("Shift+ArrowLeft")
    before = shown(page), camera(page).tolist(), in_view(page)
    page.fill("#search", "age")
    page.press("#search", "Shift+Enter")
    assert in_view(page) != before[2]
    page.fill("#search", then)
    assert (shown(page), camera(page).tolist(), in_view(page)) == before


def test_a_whole_name_matches_only_itself(visit):
    page = visit(tree := big()[0])
    for name in ("age", "feature 2"):
        [position] = [at for at, feature in enumerate(tree.features) if feature.name == name]
        assert hits(page, name) == np.flatnonzero(tree.feature == position).tolist()
    assert len(hits(page, "ag")) > len(hits(page, "age"))


def test_tests_numbers_and_hidden_categories_are_found(visit):
    page = visit(tree := big()[0])
    label = page.text_content("#node-1 .label").replace("≤", "<=")
    name = tree.features[tree.feature[0]].name
    assert all(
        1 in hits(page, query) for query in (label, label.replace(" ", ""), f"{name} {label}")
    )
    by_id, by_count = np.flatnonzero(tree.ids == 143), np.flatnonzero(tree.outcomes.support == 143)
    assert hits(page, "143") == sorted({*by_id, *by_count})
    assert hits(page, "#143") == by_id.tolist()

    cities = pd.DataFrame({"city": pd.Categorical([f"town {n:02}" for n in range(60)] * 20)})
    model = LGBMRegressor(n_estimators=1, num_leaves=2, min_data_per_group=1, verbose=-1)
    page = visit(model.fit(cities, cities.city.cat.codes % 2), index=0)
    assert "more" in page.text_content("#nodes") and "town 57" not in page.text_content("#nodes")
    assert len(hits(page, "town 57")) == 1


def test_unfolding_by_keys_outlasts_a_later_search(visit):
    page = visit(big()[0])
    first = shown(page)
    for query in ("wage", ""):
        page.fill("#search", query)
    page.focus("#canvas")
    for _ in range(9):
        page.keyboard.press("ArrowDown")
    unfolded = shown(page)
    for query in ("age", ""):
        page.fill("#search", query)
    assert shown(page) == unfolded != first


def test_escape_clears_the_search(visit):
    page = visit(SKY)
    page.fill("#search", "go")
    page.press("#search", "Escape")
    assert (page.input_value("#search"), words(page, "#hits")) == ("", "")
    assert not page.locator(".hit").count() and visible_focus(page) == "ring"


def test_a_double_click_far_from_the_centre_folds_in_place(visit):
    page = visit(tree := big()[0])
    splits = [node for node in in_view(page) if node + 1 in shown(page) and tree.feature[node] >= 0]
    node = max(splits, key=lambda node: box(page, node)["x"])
    before = middle(box(page, node))
    assert before[0] > 940  # where the panel opens
    page.mouse.dblclick(*before)
    assert page.get_attribute(f"#node-{node}", "aria-expanded") == "false"
    assert middle(box(page, node)) == pytest.approx(before, abs=1)


def test_enter_folds_the_ringed_node_after_a_button_was_clicked(visit):
    page = visit(SKY)
    page.click("#reset")
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert shown(page) == [0, 1, 2]


def test_there_is_one_visible_focus_and_the_place_is_kept(visit):
    page = visit(SKY)
    for key in ("ArrowDown", "ArrowRight", "Tab"):
        page.keyboard.press(key)
    assert visible_focus(page) == "close"
    page.keyboard.press("Enter")
    assert (visible_focus(page), cursor(page), page.is_visible("#panel")) == ("ring", 2, False)
    page.focus("#download")
    page.keyboard.press("Tab")
    assert (visible_focus(page), cursor(page)) == ("ring", 2)
    for key in ("ArrowDown", "Escape", "ArrowRight"):
        page.keyboard.press(key)
    assert cursor(page) == 4


def test_unfolding_the_panel_and_turning_a_phone_keep_nodes_in_view(visit):
    page = visit(tree := big()[0], max_depth=2)
    stage, handle = (page.locator(s).bounding_box() for s in ("#canvas", "#node-2 .handle"))
    room_below = stage["y"] + stage["height"] - handle["y"] - handle["height"]
    page.mouse.move(20, 100)
    page.mouse.down()
    page.mouse.move(20, 100 + room_below, steps=2)
    page.mouse.up()
    page.click("#node-2 .handle")
    assert {2, *tree.shape.children(2)} <= in_view(page)

    page = visit(tree)
    node = max(in_view(page), key=lambda node: box(page, node)["x"])
    click(page, node)
    assert page.is_visible("#node") and node in in_view(page)

    page = visit(SKY, screen=PHONE)
    for size in (PHONE[::-1], PHONE):
        page.set_viewport_size(dict(zip(("width", "height"), size)))
        settle(page)
        assert in_view(page) == {0, 1, 2, 3, 4}


def test_a_finger_can_miss_and_slip(visit):
    page = visit(SKY, screen=PHONE)
    reach = page.locator("#node-2 .reach").bounding_box()
    assert min(reach["width"], reach["height"]) >= 43.9
    (x, y), touch = middle(reach), page.context.new_cdp_session(page)
    for kind, points in (("touchStart", [x + 12]), ("touchMove", [x + 18]), ("touchEnd", [])):
        fingers = [{"x": own, "y": y + 8} for own in points]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    page.locator("#node-2[aria-expanded=false]").wait_for()
    assert min(page.locator("#fit").bounding_box()[side] for side in ("width", "height")) >= 40


def test_a_sideways_scroll_pans_and_ctrl_zooms_gently(visit):
    page = visit(big()[0])
    before = camera(page)
    page.mouse.move(600, 400)
    page.mouse.wheel(90, 0)
    settle(page)
    np.testing.assert_allclose(camera(page) - before, [0, -90, 0], atol=0.01)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    settle(page)
    assert 1.05 < camera(page)[0] / before[0] <= 1.26


@pytest.mark.parametrize("screen", [(1280, 800), PHONE])
def test_a_deep_rows_prediction_is_in_view_in_words(visit, screen):
    tree, rows = big()
    positions = np.argsort(tree.ids)[tree.apply(rows)]
    row = rows.iloc[at := tree.shape.depth[positions].argmax()]
    page = visit(tree, row=row, screen=screen)
    assert positions[at] in in_view(page)
    assert (
        words(page, "#verdict")
        == f"Prediction: {tree.classify(row)} (leaf #{tree.apply(rows)[at]})."
    )


def test_max_depth_sets_only_the_first_view(visit):
    page = visit(tree := big()[0], max_depth=3)
    assert shown(page) == np.flatnonzero(tree.shape.depth <= 3).tolist()
    assert page.text_content("#node-3 .handle title") == f"Open {tree.shape.leaf_count[3]} leaves"
    page.click("#node-3 .handle")
    assert set(tree.shape.children(3)) <= set(shown(page))


def test_long_category_names_in_a_chart_are_told_apart(visit):
    plans = [f"Enterprise plan, {term}" for term in ("billed monthly", "billed yearly", "trial")]
    page = visit({"plan": dict(zip(plans, "abc"))}, data=pd.DataFrame({"plan": plans}))
    bars = page.locator("#node-0 text").all_text_contents()[:3]
    assert bars == ["Enter…billed monthly", "Enter…billed yearly", "Enter…trial"]


def test_arabic_names_each_stand_by_their_own_number(visit):
    names = ["قطة", "كلب", "سمكة"]
    page = visit(DecisionTreeClassifier().fit(np.c_[range(10)], np.repeat(names, [5, 3, 2])))
    click(page, 0)
    rows = page.locator("#class-rows tr").all_inner_texts()
    assert [row.split() for row in rows] == [
        [n, f"n={k}", f"{k}0%"] for n, k in zip(names, (5, 3, 2))
    ]
    for key in page.locator("#legend li:has(i)").all():
        assert key.locator("i").bounding_box()["x"] < key.locator("bdi").last.bounding_box()["x"]
    tooltip = page.text_content("#node-0 > title")
    assert all(f"\u200e{name}\u200e {k}0%" in tooltip for name, k in zip(names, (5, 3, 2)))


def test_forty_classes_leave_a_phone_to_the_tree(visit):
    labels = [f"a long name for class {n}" for n in range(40)]
    page = visit(DecisionTreeClassifier().fit(np.c_[range(120)], labels * 3), screen=PHONE)
    assert page.locator("#canvas").bounding_box()["height"] > 0.65 * PHONE[1]


def test_a_deep_chain_draws_little_at_any_zoom_and_keeps_its_cursor(visit):
    page = visit(chain(2_000), max_depth=2_000)
    page.fill("#search", "f1000")
    assert len(shown(page)) == 4_001 and page.locator("#nodes text").count() < 300
    page.click("#fit")
    stage, sketch = (page.locator(s).bounding_box() for s in ("#canvas", ".sketch-dots"))
    assert page.locator("#nodes text").count() < 9 and sketch["height"] > 0.8 * stage["height"]
    page.focus("#canvas")
    assert visible_focus(page) == "ring" and page.locator("#ring").bounding_box()["width"] >= 18


KEYS = [
    *(f"{shift}Arrow{way}" for shift in ("", "Shift+") for way in ("Up", "Down", "Left", "Right"))
]
KEYS += ["ArrowDown", "Enter", "Escape", "+", "-", "f"]


@pytest.mark.parametrize(
    ("seed", "screen", "options"),
    [
        (0, (1280, 800), {}),
        (1, (1280, 800), {"layout": "tidy", "direction": "right"}),
        (2, PHONE, {}),
    ],
)
def test_a_random_walk_always_has_a_node_in_view_and_a_focus(visit, seed, screen, options):
    page, rng, steps = visit(big()[0], screen=screen, **options), random.Random(seed), []

    def anywhere(clicks):
        stage, nodes = page.locator("#canvas").bounding_box(), sorted(in_view(page))
        place = (
            middle(box(page, rng.choice(nodes))) if nodes and rng.random() < 0.8 else middle(stage)
        )
        page.mouse.click(*place, click_count=clicks)

    def button():
        page.locator("button:visible:not(#download, #copy)").nth(rng.randrange(7)).click()

    def typing():
        if page.is_visible("#asked input"):
            page.locator("#asked input[type=text]").last.fill(f"{rng.uniform(30, 70):.1f}")

    actions = [lambda: page.keyboard.press(rng.choice(KEYS))] * 5
    actions += [lambda: anywhere(1), lambda: anywhere(2), button, typing]
    actions += [lambda: page.fill("#search", rng.choice(["age", "wage", "#900", "zz", "", "51"]))]
    for _ in range(120):
        steps.append(at := rng.randrange(len(actions)))
        actions[at]()
        assert in_view(page, wholly=False) or page.locator(".sketch").count(), steps
        assert visible_focus(page), steps
