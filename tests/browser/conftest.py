import os

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.harness import Learner, find_browser, launch, serving


@pytest.fixture(scope="session")
def browser():
    if not find_browser():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Chromium, Chrome or Edge is installed.")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def server():
    with serving() as running:
        yield running
        assert "Traceback" not in running.log, running.log


@pytest.fixture
def learner(browser):
    """In every browser test, no script may fail and nothing may be asked of another host, even if it is blocked."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    page, addresses, faults = context.new_page(), [], []
    page.on("request", lambda request: addresses.append(request.url))
    page.on("websocket", lambda socket: addresses.append(socket.url))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield Learner(page)
    context.close()
    own = ("http://127.0.0.", "ws://127.0.0.", "blob:http://127.0.0.", "data:")
    assert addresses and [address for address in addresses if not address.startswith(own)] == []
    assert faults == []
