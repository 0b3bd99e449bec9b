"""In Chromium: from picking a model, or pressing Train for a network, to its finished picture."""

from collections.abc import Iterator, Sequence
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

from benchmarks.jobs import Times, plain_picture
from benchmarks.samples import GENERATED, ROWS
from lab.data.catalog import SOURCES
from lab.experiment.presets import starting_model
from lab.experiment.spec import Spec
from lab.models.catalog import MODELS
from lab.prepare.split import SplitPlan
from tests.browser.harness import Learner, launch, serving

# A link cannot hold a file, so built-in tables and messages stand in.
_BUILT_IN = {("table", "small"): "penguins", ("table", "large"): "olympians", ("text", "small"): "spam"}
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


def clicks(kinds: Sequence[str], size: str, keys: Sequence[str]) -> Iterator[tuple[str, str, Times]]:
    """Each model has its starting settings. The plain code fits, scores and predicts a grid, and draws nothing."""
    with serving() as server, sync_playwright() as playwright:
        browser = launch(playwright)
        for kind in kinds:
            name, setting = GENERATED.get(kind) or (_BUILT_IN.get((kind, size)), None)
            if name is None:
                continue
            settings = {setting: ROWS[kind][size]} if setting else {}
            data, first = SOURCES[name]().changed(**settings), "tree" if keys[0] != "tree" else "linear"
            link = {"v": 1, "data": name, **{f"data.{n}": value for n, value in settings.items()}}
            learner = Learner(browser.new_page(viewport={"width": 1366, "height": 768}))
            learner.page.goto(f"{server.url}/?{urlencode(link | {'model': first, 'model.seed': 1})}")
            learner.sees("Inside the model")
            for key in keys:
                spec = Spec(data, SplitPlan(), starting_model(data, key))
                spec = spec.having(model=spec.model.changed(seed=1)) if key == first else spec
                if spec.dataset.task in MODELS[key].tasks:
                    learner.settle()
                    theirs = plain_picture(spec)
                    yield kind, key, (_finish(learner, spec), theirs)
            learner.page.close()
