"""The page can be sent to anyone: its size, Firefox, assistive software, and its own unit tests."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import xgboost
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

import treeviz
from explorer.pages import PHONE, big
from support import ROOT, SKY, fitted

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
GECKODRIVER = os.environ.get("GECKODRIVER") or shutil.which("geckodriver")


def forest():
    data = load_iris(as_frame=True)
    return RandomForestClassifier(5, random_state=0).fit(data.data, data.target), data


def test_sizes():
    tree, rows = big()
    assert (
        len(treeviz.render(tree, "html", data=rows, row=0).encode())
        < 500_000 * tree.n_nodes / 2_000
    )
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(20_000, 20))
    booster = xgboost.XGBRegressor(n_estimators=300, max_depth=6, learning_rate=0.01, n_jobs=1)
    model = treeviz.load(booster.fit(rows, np.sin(rows).sum(axis=1)))
    assert model.forest.n_nodes > 37_000
    assert len(treeviz.render(model, "html").encode()) < 3_000_000


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_the_states_unit_tests():
    tests = Path(__file__).with_name("view.test.mjs")
    done = subprocess.run(["node", "--test", tests], capture_output=True, text=True, check=False)
    assert not done.returncode, done.stdout


@pytest.mark.skipif(not AXE.exists(), reason="run npm install for axe-core")
@pytest.mark.parametrize(("theme", "screen"), [("default", (1280, 800)), ("dark", PHONE)])
def test_axe_finds_nothing_serious(visit, theme, screen):
    def check():
        page.evaluate(AXE.read_text("utf-8"))
        found = page.evaluate("axe.run().then((result) => result.violations)")
        serious = [own for own in found if own["impact"] in ("serious", "critical")]
        assert not [(own["id"], own["nodes"][0]["html"][:200]) for own in serious]

    model, data = forest()
    page = visit(model, data=data.data, target=data.target, row=60, theme=theme, screen=screen)
    check()
    page.click("#next-tree")
    page.fill("#search", "petal")
    check()
    page = visit(SKY, theme=theme, screen=screen)
    page.click("#try")
    check()


@pytest.mark.skipif(not (FIREFOX and GECKODRIVER), reason="needs Firefox and geckodriver")
def test_firefox(tmp_path):
    from selenium import webdriver
    from selenium.webdriver.support.ui import WebDriverWait

    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path))
    with webdriver.Firefox(options, webdriver.FirefoxService(GECKODRIVER)) as firefox:

        def find(selector):
            return firefox.find_element("css selector", selector)

        def open_page(source, **options):
            treeviz.save(source, path := tmp_path / f"{len(options)}.html", **options)
            firefox.get(path.as_uri())
            WebDriverWait(firefox, 20).until(lambda _: find("body[data-ready]"))

        open_page(fitted(load_iris, 2)[0])
        webdriver.ActionChains(firefox).click(find("#node-2 .handle circle")).perform()
        assert len(firefox.find_elements("css selector", ".node")) == 3
        webdriver.ActionChains(firefox).send_keys(webdriver.Keys.ENTER, "/", "#4").perform()
        assert find("#rule").text == "if petal width (cm) > 1.75\nthen 2"
        find("#try").click()
        find("#asked input").send_keys("1.2")
        assert find("#verdict").text.endswith("(leaf #3).")
        find("#download").click()
        saved = tmp_path / "tree.svg"
        WebDriverWait(firefox, 20).until(lambda _: saved.exists() and "</svg>" in saved.read_text())

        model, data = forest()
        open_page(model, row=data.data.iloc[0])
        assert find("#verdict").text == "The model predicts class 0 (probability 100%)."
        find("#tree-rows button").click()
        assert find(".on-path").is_displayed()
