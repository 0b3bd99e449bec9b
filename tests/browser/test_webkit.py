"""Safari's engine, through WebKitGTK's WebDriver, and browsers that lack what newer ones have."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest

from tests.browser.harness import serving
from tests.kit import until

AS_SAFARI_16_4 = """
delete CanvasRenderingContext2D.prototype.reset;
delete Element.prototype.checkVisibility;
for (const name of Object.getOwnPropertyNames(Iterator.prototype)) delete Iterator.prototype[name];
for (const name of ["union", "intersection", "difference", "isSubsetOf"]) delete Set.prototype[name];
delete window.Iterator, delete window.requestIdleCallback, delete Promise.withResolvers, delete AbortSignal.any;
delete Object.groupBy, delete Map.groupBy, delete URL.canParse, delete URL.parse, delete String.prototype.toWellFormed;
delete RegExp.prototype.unicodeSets;
{
  const make = (Native, [source, flags]) => new Native(source, flags?.replace("v", "unknown"));
  RegExp = new Proxy(RegExp, { construct: make, apply: (Native, _, words) => make(Native, words) });
}
"""
CHARTS = """return [...document.querySelectorAll('.plot')].filter((plot) => plot.offsetWidth)
    .map((plot) => Boolean(plot.querySelector('.main-svg')))"""  # one that is folded away is not drawn
CANVASES = """return [...document.querySelectorAll('.live-map canvas, .live-chart canvas')].map((canvas) =>
    canvas.getContext('2d').getImageData(0, 0, canvas.width || 1, canvas.height || 1).data.some(Boolean))"""


class WebKit:
    def __init__(self, port):
        self._port, self._path = port, "/session"
        self._path += "/" + self.ask("", capabilities={})["sessionId"]

    def ask(self, command, method="POST", **body):
        with closing(HTTPConnection("127.0.0.1", self._port, timeout=90)) as connection:
            connection.request(method, self._path + command, json.dumps(body))
            response = connection.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    def run(self, script, *arguments):
        return self.ask("/execute/sync", script=script, args=arguments)

    def press(self, selector, text):
        script = """const found = [...document.querySelectorAll(arguments[0])]
            .find((each) => each.textContent.trim() === arguments[1] && !each.disabled);
            found?.click();
            return Boolean(found)"""
        until(lambda: self.run(script, selector, text))

    def close(self):
        self.ask("", "DELETE")


@pytest.fixture
def webkit(tmp_path):
    if not (shutil.which("WebKitWebDriver") and shutil.which("Xvfb")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("WebKitWebDriver or Xvfb is not installed.")
    with ExitStack() as stack:
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1600x1200x24"]
        screen = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(screen.terminate)
        env = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}", "HOME": str(tmp_path)}
        env |= {"GDK_BACKEND": "x11", "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        driver = stack.enter_context(serving(("WebKitWebDriver", "--host=127.0.0.1", "-p"), env=env))
        yield stack.enter_context(closing(WebKit(driver.port)))


def test_webkit_draws_every_chart_and_the_live_view(server, webkit):
    def charts_are_drawn():
        assert "Error" not in (text := webkit.run("return document.body.innerText")), text
        webkit.run("document.querySelector('.plot[aria-busy=true]')?.scrollIntoView()")
        charts = webkit.run(CHARTS)
        return len(charts) > 0 and all(charts)

    def train():
        webkit.press("button", "Train")
        # In its first epochs the network says "outside" everywhere, so the boundary's canvas is rightly empty.
        until(lambda: webkit.run("return document.querySelector('.live-chart').ariaValueNow > 30"))
        webkit.press("button", "Pause")

    webkit.ask("/window/rect", width=1500, height=1100)
    webkit.ask("/url", url=f"{server.url}/train")
    train()
    webkit.ask("/url", url=f"{server.url}/evaluate")  # a new page, in which the charts are the first scripts to load
    until(charts_are_drawn)

    webkit.run("delete CanvasRenderingContext2D.prototype.reset")  # as before Safari 17.2
    webkit.press(".bar b", "Train")
    until(lambda: webkit.run(CANVASES) == [True] * 4, 30)


def test_webkit_mends_an_untouched_tab_and_saves_typed_notes(webkit, tmp_path):
    def shows(text):
        return text in webkit.run("return document.body.innerText")

    notes = "document.querySelector('textarea')"
    cannot_undo = "return document.querySelector('.st-key-heading button').disabled"
    with serving(data=tmp_path) as server:
        webkit.ask("/window/rect", width=1500, height=1100)
        webkit.ask("/url", url=f"{server.url}/share?show=report")
        until(lambda: webkit.run(f"return Boolean({notes})"))
        webkit.run(f"{notes}.focus(); document.execCommand('insertText', false, 'Typed')")
        until(lambda: not webkit.run(cannot_undo))
        webkit.run("window.untouched = true")
    until(lambda: shows("The lab is not answering"))
    with serving(data=tmp_path, port=server.port):
        until(lambda: not shows("The lab is not answering"))
        until(lambda: webkit.run(cannot_undo))  # so the new server has drawn the page
        assert webkit.run(f"return window.untouched && {notes}.value") == "Typed"


def test_the_lab_works_without_what_came_after_safari_16_4(learner, server):
    page = learner.page
    page.add_init_script(AS_SAFARI_16_4)
    page.goto(f"{server.url}/train")
    learner.pick("Model", "Decision tree")
    learner.sees_picture(1, 6)
    page.wait_for_function(f"(() => {{ {CANVASES} }})().every(Boolean)")
    page.locator(".stGraphVizChart").get_by_text("latitude ≤").first.wait_for()
    learner.go("Evaluate")
    page.reload()
    page.locator(".plot .main-svg").first.wait_for()
    learner.go("Train")
    title = page.get_by_role("heading", name="Inside the model")
    assert title.get_attribute("id") == "inside-the-model"  # Streamlit makes it with the newest patterns


def test_an_older_browser_is_told_so(browser, server):
    with browser.new_page() as page:
        page.add_init_script("delete window.OffscreenCanvas")
        page.goto(f"{server.url}/evaluate")
        assert page.inner_text("body").startswith("This browser is too old")
