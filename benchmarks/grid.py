"""How soon the teacher's grid shows an answer, with 100 learners on a real server and the grid in a real browser."""

import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright
from streamlit.proto.WidgetStates_pb2 import WidgetState

from tests.browser.harness import launch
from tests.classroom.client import Visitor, classroom
from tests.classroom.hosted import hosted_class
from tests.classroom.quiz import CHOICE, QUIZ

LEARNERS, TARGET_SECONDS = 100, 1
QUERY = f"assignment=1&step={CHOICE}"
ROUNDS = (("over 20 s", 20, "Training rows", "Right"), ("all at once", 0, "Test rows", "Wrong"))
# Notes when each cell of the grid first says what it does.
_WATCH = """() => {
  window.shownAt = {};
  const note = (changes) => { for (const { target } of changes) shownAt[target.title] ??= Date.now() / 1000; };
  new MutationObserver(note).observe(document.body, { subtree: true, attributeFilter: ["title"] });
}"""


def delays(page: Page, learners: dict[str, Visitor], spread: float, option: str, state: str) -> list[float]:
    """From each learner's click to their cell's change in the teacher's browser."""

    def answer(name: str) -> float:
        time.sleep(random.Random(name).uniform(0, spread))
        click, clicked = WidgetState(id=learners[name].widget(option).id, trigger_value=True), time.time()
        learners[name].open("lessons", click, query=QUERY)
        return clicked

    with ThreadPoolExecutor(len(learners)) as threads:
        clicks = list(threads.map(answer, learners))
    titles = [f"{name}, step {CHOICE}: {state}" for name in learners]
    page.wait_for_function("(titles) => titles.every((title) => title in shownAt)", arg=titles)
    shown = page.evaluate("shownAt")
    return sorted(shown[title] - clicked for title, clicked in zip(titles, clicks, strict=True))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        with hosted_class(Path(folder)) as room:
            room.set_lesson(QUIZ)
        with classroom(folder) as server, sync_playwright() as playwright:
            learners = {f"Learner {number}": Visitor(server) for number in range(LEARNERS)}
            for name, learner in learners.items():
                learner.join(name)
                learner.connect().open("lessons", query=QUERY)
            page = launch(playwright).new_page()
            page.goto(server.url + server.teacher_path)
            page.get_by_text("Follow and mark").click()
            page.get_by_text(f"Handed in: 0 of {LEARNERS}").wait_for()
            page.evaluate(_WATCH)
            for name, *arguments in ROUNDS:
                found = delays(page, learners, *arguments)
                verdict = "met" if found[-1] <= TARGET_SECONDS else "MISSED"
                print(
                    f"  {LEARNERS} learners answer {name}: median {median(found):.2f} s, slowest {found[-1]:.2f} s "
                    f"(target {TARGET_SECONDS} s: {verdict})"
                )
