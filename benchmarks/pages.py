"""How soon the app starts, and how soon its pages and controls answer, in Chromium."""

import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.browser import new_page, one_learner, rows
from lab.paths import PAGES
from tests.browser.harness import launch, serving

# Milliseconds from a click until the page's script has run, and the screen with every chart on it has been drawn.
ANSWER = """element => new Promise(done => {
  const app = document.querySelector('[data-test-script-state]'), started = performance.now();
  const undrawn = () => [...document.querySelectorAll('.plot[aria-busy=true]')]
    .some(plot => plot.checkVisibility() && plot.getBoundingClientRect().top < innerHeight);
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
# Not every page is in the bar.
LINK = """address => {
  const link = Object.assign(document.createElement('a'), {href: `./${address}`});
  link.dataset.page = '';
  return document.body.appendChild(link);
}"""
MAP = "document.querySelector('.live-legend')?.textContent"


def start(page: Page, drawn: Callable[[Page], object], *command: str) -> float:
    started = time.perf_counter()
    with serving((sys.executable, "-m", *command)) as server:
        page.goto(server.url)
        drawn(page)
        seconds = time.perf_counter() - started
    page.close()
    return seconds


def starts(browser: Browser, words: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder) / "one_line.py").write_text("import streamlit as st; st.write('Hello')")
        plain = ("streamlit", "run", str(script), "--server.port")
        times = [
            (
                start(
                    new_page(browser, words), lambda page: page.wait_for_function(MAP), "lab", "--no-browser", "--port"
                ),
                start(new_page(browser, words), lambda page: page.get_by_text("Hello").wait_for(), *plain),
            )
            for _ in range(3 if "slow" in words else 9)
        ]
    ours, theirs = map(median, zip(*times, strict=True))
    print(f"Start to a drawn map: {ours:.1f} s, {ours / theirs:.2f}x a one-line app's {theirs:.1f} s (target 1.5x)")


def answers(words: Sequence[str]) -> None:
    with one_learner(words) as (learner, server):
        page = learner.page
        page.goto(f"{server.url}/train?{rows(words)}&model=tree")
        learner.sees("Verdict")
        page.wait_for_timeout(2000)  # a learner reads the first page
        times: dict[str, list[float]] = {f"/{address}": [] for address in PAGES}
        for _ in range(4):
            for address in PAGES:
                times[f"/{address}"].append(page.evaluate_handle(LINK, address).evaluate(ANSWER))
        for title, role, names in (
            ("Evaluate", "radio", ("Training", "Validation")),
            ("Evaluate", "radio", ("Mistakes", "Scores")),
            ("Split", "radio", ("80/10/10", "64/16/20")),
            ("Data", "button", ("Moons", "Checkerboard")),
        ):
            learner.go(title)
            learner.calm()
            clicks = (page.get_by_role(role, name=name).first for name in names * 3)
            times[f"{title}, {' and '.join(names)}"] = [each.evaluate(ANSWER) for each in clicks]
        for name, each in times.items():
            print(f"{name}: median {median(each[1:]):.0f} ms, first {each[0]:.0f} ms (targets 200 and 500)")

        learner.go("Train")
        learner.press("Singapore recipe")
        learner.settle()
        started = time.perf_counter()
        learner.press("Train")
        page.wait_for_function(r"/Epoch [1-9]/.test(document.querySelector('.live-count').textContent)")
        print(f"Train moves {time.perf_counter() - started:.2f} s after the click (target 1)")


def main(words: Sequence[str] = ()) -> None:
    """`--only start` leaves out the pages, and `small` or `large` the start."""
    if not {"small", "large"} & set(words):
        with sync_playwright() as playwright:
            starts(launch(playwright), words)
    if "start" not in words:
        answers(words)
