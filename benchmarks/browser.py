"""One learner's browser. `--only large` gives them ten times the rows, and `--only slow` a school's Chromebook."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

from tests.browser.harness import Learner, Server, launch, serving

_SLOWDOWN = 4
_NETWORK = {"offline": False, "latency": 20, "downloadThroughput": 625_000, "uploadThroughput": 625_000}  # 5 Mbit/s


def rows(words: Sequence[str]) -> str:
    """The part of a link that names the data. No default or preset has it."""
    return f"data=checkerboard&data.points={5000 if 'large' in words else 500}&v=2"


def new_page(browser: Browser, words: Sequence[str]) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    if "slow" in words:
        tools = page.context.new_cdp_session(page)
        tools.send("Emulation.setCPUThrottlingRate", {"rate": _SLOWDOWN})
        tools.send("Network.enable")
        tools.send("Network.emulateNetworkConditions", _NETWORK)
    return page


@contextmanager
def one_learner(words: Sequence[str]) -> Iterator[tuple[Learner, Server]]:
    with serving() as server, sync_playwright() as playwright:
        yield Learner(new_page(launch(playwright), words)), server
