"""How soon the app starts, and how soon its pages and controls answer, in Chromium."""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page, sync_playwright

from lab.paths import PAGES
from tests.browser.harness import Learner, launch, serving

# Milliseconds from a click until the page's script has run, and the screen with every chart on it has been drawn.
ANSWER = """element => new Promise(done => {
  const app = document.querySelector('[data-test-script-state]'), started = performance.now();
  const undrawn = () => [...document.querySelectorAll('.plot[aria-busy=true]')]
    .some(plot => plot.getBoundingClientRect().top < innerHeight);
  let ran = false, quiet;
  const observer = new MutationObserver(() => {
    clearTimeout(quiet);
    if (app.dataset.testScriptState !== 'notRunning') ran = true;
    else if (ran) requestAnimationFrame(() => {
      const took = performance.now() - started;
      clearTimeout(quiet);
      if (!undrawn()) quiet = setTimeout(() => { observer.disconnect(); done(took); }, 500);
    });
  });
  observer.observe(document, {subtree: true, attributeFilter: ['data-test-script-state', 'aria-busy']});
  setTimeout(() => done(NaN), 20000);
  element.click();
})"""
MAP = "document.querySelector('.live-legend')?.textContent"


def start(browser: Browser, drawn: Callable[[Page], object], *command: str) -> float:
    page, started = browser.new_page(), time.perf_counter()
    with serving((sys.executable, "-m", *command)) as server:
        page.goto(server.url)
        drawn(page)
        seconds = time.perf_counter() - started
    page.close()
    return seconds


def starts(browser: Browser) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder) / "one_line.py").write_text("import streamlit as st; st.write('Hello')")
        plain = ("streamlit", "run", str(script), "--server.port")
        times = [
            (
                start(browser, lambda page: page.wait_for_function(MAP), "lab", "--no-browser", "--port"),
                start(browser, lambda page: page.get_by_text("Hello").wait_for(), *plain),
            )
            for _ in range(9)
        ]
    ours, theirs = map(median, zip(*times, strict=True))
    print(f"Start to a drawn map: {ours:.1f} s, {ours / theirs:.2f}x a one-line app's {theirs:.1f} s (target 1.5x)")


def answers(browser: Browser) -> None:
    with serving() as server:
        learner = Learner(browser.new_page(viewport={"width": 1366, "height": 768}))
        page = learner.page
        page.goto(f"{server.url}/train?model=tree&v=1")
        learner.sees("Verdict")
        times: dict[str, list[float]] = {f"/{address}": [] for address in PAGES}
        for _ in range(4):
            for address in PAGES:
                times[f"/{address}"].append(page.locator(f'.bar a[href="./{address}"]').first.evaluate(ANSWER))
        for title, role, names in (
            ("Data", "button", ("Moons", "Singapore")),
            ("Split", "radio", ("80/10/10", "64/16/20")),
            ("Evaluate", "radio", ("Training", "Validation")),
        ):
            learner.go(title)
            learner.calm()
            clicks = (page.get_by_role(role, name=name).first for name in names * 3)
            times[f"A control on {title}"] = [each.evaluate(ANSWER) for each in clicks]
        for name, each in times.items():
            print(f"{name}: median {median(each[1:]):.0f} ms, first {each[0]:.0f} ms (target 200)")

        learner.go("Train")
        learner.press("Singapore recipe")
        learner.settle()
        started = time.perf_counter()
        learner.press("Train")
        page.wait_for_function(r"/Epoch [1-9]/.test(document.querySelector('.live-count').textContent)")
        print(f"Train moves {time.perf_counter() - started:.2f} s after the click (target 1)")


def main() -> None:
    with sync_playwright() as playwright:
        browser = launch(playwright)
        starts(browser)
        answers(browser)
