import pytest

import treeviz
from browser import CHROMIUM, chromium


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH or in $CHROMIUM")
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a drawing. Afterwards, no page may have made a request or had an error."""
    contexts, faults = [], []

    def opened(source, suffix="html", screen=(1280, 800), **options):
        for earlier in contexts:
            earlier.close()
        is_phone = min(screen) < 500
        context = browser.new_context(
            viewport=dict(zip(("width", "height"), screen)),
            has_touch=is_phone,
            is_mobile=is_phone,
            permissions=["clipboard-read", "clipboard-write"],
        )
        contexts[:], page = [context], context.new_page()
        page.set_default_timeout(10_000)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda r: r.is_navigation_request() or faults.append(r.url))
        treeviz.save(source, path := tmp_path / f"tree.{suffix}", **options)
        page.goto(path.as_uri())
        if suffix == "html":
            page.locator("body[data-ready]").wait_for()
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults
