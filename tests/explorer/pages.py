"""What a reader can see of a page, and the trees that its tests share."""

import xml.etree.ElementTree as ET
from functools import cache

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import treeviz

PHONE = 375, 667
_IN_VIEW = """(wholly) => {
  const stage = document.getElementById('canvas').getBoundingClientRect();
  return [...document.querySelectorAll('.node > rect:nth-of-type(2)')].filter((box) => {
    const own = box.getBoundingClientRect();
    const [x, y] = wholly ? [own.width - 1, own.height - 1] : [0, 0];
    return own.right - x > stage.left && own.left + x < stage.right
      && own.bottom - y > stage.top && own.top + y < stage.bottom;
  }).map((box) => +box.parentNode.dataset.node);
}"""
_FOCUS = """() => {
  const own = document.activeElement, ring = document.getElementById('ring');
  const [a, b] = [ring, own].map((e) => e.getBoundingClientRect());
  const isRinged = own.id === 'canvas' && getComputedStyle(ring).stroke !== 'none'
    && a.right > b.left && a.left < b.right && a.bottom > b.top && a.top < b.bottom;
  const isOutlined = b.width > 0 && getComputedStyle(own).outlineStyle !== 'none';
  return isOutlined ? own.id || own.tagName : isRinged ? 'ring' : null;
}"""


@cache
def big():
    """An unpruned tree of about 2,000 nodes, with its rows."""
    rng = np.random.default_rng(0)
    names = ["age", "mortgage", "wage", "feature 2", "feature 21"]
    rows = pd.DataFrame(rng.normal(50, 10, (5_000, 5)).round(2), columns=names)
    labels = np.where(rows.age + rows.wage + rng.normal(0, 15, 5_000) > 100, "yes", "no")
    return treeviz.load(DecisionTreeClassifier(random_state=0).fit(rows, labels)), rows


def shown(page):
    """The nodes that are unfolded, on the screen or off it."""
    return page.evaluate("[...explorer.state.view.spots.keys()]")


def in_view(page, wholly=True):
    return set(page.evaluate(_IN_VIEW, wholly))


def visible_focus(page):
    return page.evaluate(_FOCUS)


def cursor(page):
    return int(page.get_attribute("#canvas", "aria-activedescendant").removeprefix("node-"))


def camera(page):
    """The scale and the offset."""
    script = "(m => [m.a, m.e, m.f])(world.transform.baseVal.consolidate().matrix)"
    return np.array(page.evaluate(script))


def box(page, node):
    return page.locator(f"#node-{node} > rect:nth-of-type(2)").bounding_box()


def middle(rectangle):
    return rectangle["x"] + rectangle["width"] / 2, rectangle["y"] + rectangle["height"] / 2


def click(page, node):
    page.mouse.click(*middle(box(page, node)))


def words(page, selector):
    return page.inner_text(selector).translate(dict.fromkeys(map(ord, "\u2068\u2069\u200e")))


def settle(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def saved_svg(page):
    with page.expect_download() as download:
        page.click("#download")
    return ET.parse(download.value.path()).getroot()
