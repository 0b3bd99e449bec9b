"""In Chromium: from picking a model, or pressing Train for a network, to its finished picture."""

from collections.abc import Iterator, Sequence

from playwright.sync_api import sync_playwright

from benchmarks.jobs import Times, plain_picture
from lab.data.catalog import SOURCES
from lab.data.dataset import Source
from lab.experiment.presets import starting_model
from lab.experiment.spec import Spec
from lab.prepare.split import SplitPlan
from tests.browser.harness import Learner, launch, serving

# The gallery's data sets stand in for the samples. None of its shapes, curves or messages is large.
_BUILT_IN = {
    "small": {"shapes": "checkerboard", "curves": "step", "table": "penguins", "text": "spam", "pictures": "fruit"},
    "large": {"table": "olympians", "pictures": "fashion"},
}
_WATCH = """() => {
  const run = () => document.querySelector('.live')?.dataset.picture?.split(':')[0], before = run();
  window.took = null;
  addEventListener('pointerdown', () => { window.clicked = performance.now(); }, true);
  (function look() {
    const note = document.querySelector('.live [data-show=note]')?.textContent;
    if (run() && run() !== before && /^(Done|Click)/.test(note)) window.took = performance.now() - window.clicked;
    else setTimeout(look, 4);
  })();
}"""


def _finish(learner: Learner, spec: Spec) -> float:
    learner.page.evaluate(_WATCH)
    learner.pick("Model", spec.model.title)
    if not spec.model.refits_at_once:
        learner.press("Train")
    return learner.page.wait_for_function("window.took").json_value() / 1000


def _choose(learner: Learner, data: Source) -> None:
    learner.go("Data")
    learner.page.get_by_text(data.shelf, exact=True).first.click()
    learner.settle()
    learner.page.locator(f".st-key-source-{data.key} button").click()
    learner.settle()
    learner.go("Train")


def clicks(kinds: Sequence[str], size: str, keys: Sequence[str]) -> Iterator[tuple[str, str, Times]]:
    """Each model has its starting settings. The plain code fits, scores and predicts a grid, and draws nothing."""
    with serving() as server, sync_playwright() as playwright:
        browser = launch(playwright)
        for kind in (kind for kind in kinds if kind in _BUILT_IN[size]):
            data = SOURCES[_BUILT_IN[size][kind]]()
            learner = Learner(browser.new_page(viewport={"width": 1366, "height": 768}))
            learner.page.goto(server.url)
            learner.press("Step")
            learner.sees_picture(1, 1)  # so the workers are warm
            _choose(learner, data)
            for key in keys:
                spec = Spec(data, SplitPlan(), starting_model(data, key))
                if spec.dataset.task in spec.model.tasks:
                    learner.settle()
                    theirs = plain_picture(spec)
                    yield kind, key, (_finish(learner, spec), theirs)
            learner.page.close()
