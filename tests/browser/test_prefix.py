"""A lab under a path. Whatever a page asks for or links to must stay under that path."""

import re

from lab.paths import PAGES
from tests.browser.harness import free_port
from tests.browser.proxy import class_at

ADDRESSES = """[...document.querySelectorAll("a[href], img[src], script[src], link[href], form")]
  .map((each) => each.href ?? each.src ?? each.action)"""


def test_every_page_stays_under_the_path(learner):
    page, addresses, failed = learner.page, [], []
    page.on("request", lambda request: addresses.append(request.url))
    page.on("websocket", lambda socket: addresses.append(socket.url.replace("ws", "http", 1)))
    page.on("response", lambda response: response.status == 404 and failed.append(response.url))
    with class_at(f"http://127.0.0.1:{(port := free_port())}/school/lab", port) as lab:
        page.goto(f"{lab.home}/join")
        addresses += page.evaluate(ADDRESSES)
        page.goto(lab.teacher_link)
        learner.sees(lab.home)
        for address in PAGES:
            # As the bar's links do. Loading each page afresh would take much longer.
            page.evaluate(
                "to => { history.pushState(null, '', to); dispatchEvent(new PopStateEvent('popstate')) }",
                f"{lab.home}/{address}",
            )
            learner.settle()
            if address == "train":
                learner.press("Train")
                learner.sees(re.compile(r"Epoch [1-9]"))
            if address == "share":
                learner.sees(f"{lab.home}/train?")
            addresses += [page.url, *page.evaluate(ADDRESSES)]
        assert {cookie["path"] for cookie in page.context.cookies()} == {"/school/lab/"}
        page.goto("about:blank")
    own = [address for address in addresses if address.startswith(lab.url)]
    assert any("/live/socket" in address for address in own) and any("/live/scripts/" in address for address in own)
    assert [address for address in own if not address.startswith(f"{lab.home}/")] == []
    assert failed == []
