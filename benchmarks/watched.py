"""The recipe with the live view on, between the two halves of a run of the textbook loop."""

from playwright.sync_api import sync_playwright

from benchmarks.timing import against, seconds
from benchmarks.training import RECIPE_TURN, textbook
from lab.experiment.presets import RECIPE
from tests.browser.harness import Learner, launch, serving


def watched_recipe() -> float:
    with serving() as server, sync_playwright() as playwright:
        learner = Learner(launch(playwright).new_page(viewport={"width": 1366, "height": 768}))
        learner.page.goto(f"{server.url}/train")
        learner.press("Step")
        learner.sees_picture(1, 1)
        learner.press("Reset")
        learner.settle()

        def train() -> None:
            learner.press("Train")
            learner.sees_picture(2, RECIPE.model.steps)

        return seconds(train)


def main() -> None:
    turn, half = textbook(RECIPE, RECIPE_TURN, flush=False), range(RECIPE.model.steps // RECIPE_TURN // 2)
    loop = sum(seconds(turn) for _ in half)
    live = watched_recipe()
    loop += sum(seconds(turn) for _ in half)
    print(f"The recipe in Chromium, from the click to the last picture: {live:.1f} s")
    against(f"the textbook loop at {loop:.1f} s", loop / live, 2)
