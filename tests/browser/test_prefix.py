"""A lab under a path. Whatever a page asks for or links to must stay under that path."""

import re

import pytest

from lab.i18n.text import translated
from lab.paths import PAGES
from pages.classroom.teacher import SECTIONS
from tests.browser.harness import free_port
from tests.browser.proxy import class_at

ADDRESSES = """[...document.querySelectorAll("a[href], img[src], script[src], link[href], form")]
  .map((each) => each.href ?? each.src ?? each.action)"""
# As the bar's links do. Loading each page afresh would take much longer.
GO = "to => { history.pushState(null, '', to); dispatchEvent(new PopStateEvent('popstate')) }"


@pytest.fixture
def site(learner):
    """The public address, the port, and a list that gets every address that the browser asks for."""
    port, addresses, missing = free_port(), [], []
    root = f"http://127.0.0.1:{port}"
    learner.page.on("request", lambda request: addresses.append(request.url))
    learner.page.on("websocket", lambda socket: addresses.append(socket.url.replace("ws", "http", 1)))
    learner.page.on("response", lambda response: response.status == 404 and missing.append(response.url))
    yield f"{root}/school/lab", port, addresses
    assert [each for each in addresses if each.startswith(root) and not each.startswith(f"{root}/school/lab/")] == []
    assert missing == []


def test_every_page_stays_under_the_path(learner, site):
    page, (home, port, addresses) = learner.page, site
    with class_at(home, port) as lab:
        page.goto(f"{home}/join")
        addresses += page.evaluate(ADDRESSES)
        page.goto(lab.teacher_link)
        learner.sees(home)
        for title, _draw in SECTIONS.values():
            page.get_by_role("radio", name=translated(title)).click()
            learner.settle()
            addresses += page.evaluate(ADDRESSES)
        for address in PAGES:
            page.evaluate(GO, f"{home}/{address}")
            learner.settle()
            if address == "train":
                learner.press("Train")
                learner.sees(re.compile(r"Epoch [1-9]"))
                learner.press("Pause")
            if address == "share":
                learner.sees(f"{home}/train?")
            addresses += [page.url, *page.evaluate(ADDRESSES)]
        assert {cookie["path"] for cookie in page.context.cookies()} == {"/school/lab/"}
    assert all(any(part in address for address in addresses) for part in ("/live/socket", "/live/scripts/"))


@pytest.mark.slow
def test_a_tab_does_not_look_for_a_stopped_lab_outside_the_path(learner, site, tmp_path):
    home, port, _addresses = site
    with class_at(home, port, tmp_path) as lab:
        learner.page.goto(lab.teacher_link)
        learner.sees(home)
    learner.sees("The lab is not answering")
    learner.page.wait_for_timeout(20_000)  # Streamlit gives up on an address after 15 seconds
    with class_at(home, port, tmp_path):
        learner.page.locator(".lab-cover").wait_for(state="hidden")
        learner.go("Data")
