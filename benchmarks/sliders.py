"""From a moved slider to the finished model's boundary in Chromium, against fitting and predicting a 200x200 grid."""

from statistics import median
from typing import Any

from playwright.sync_api import sync_playwright
from sklearn import ensemble, linear_model, naive_bayes, neighbors, svm, tree
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from benchmarks.timing import against, seconds
from lab.evaluate.view import projection_of
from lab.experiment.presets import RECIPE
from lab.models.catalog import MODELS
from tests.browser.harness import Learner, launch, serving


def polynomial(degree: int) -> Any:
    return make_pipeline(PolynomialFeatures(degree), StandardScaler(), linear_model.LogisticRegression(max_iter=1000))


Boosting = ensemble.GradientBoostingClassifier
# The model, its slider, values that it has not yet had, and the plain estimator for a value.
CASES: list[tuple[str, str, list[Any], Any]] = [
    ("linear", "degree", [2, 3, 4, 5, 6], polynomial),
    ("svm", "c", [0.1, 0.3, 3.0, 10.0, 30.0], lambda v: svm.SVC(C=v)),
    ("neighbours", "k", [1, 3, 9, 15, 31], neighbors.KNeighborsClassifier),
    ("tree", "depth", [3, 5, 8, 10, 12], lambda v: tree.DecisionTreeClassifier(max_depth=v)),
    ("forest", "depth", [4, 6, 8, 10, 15], lambda v: ensemble.RandomForestClassifier(max_depth=v)),
    ("forest", "trees", [75, 50, 150, 200, 30], lambda v: ensemble.RandomForestClassifier(v, max_depth=15)),
    ("boosting", "depth", [1, 2, 4, 5, 6], lambda v: Boosting(max_depth=v)),
    ("boosting", "rounds", [75, 50, 150, 200, 30], lambda v: Boosting(n_estimators=v, max_depth=6)),
    ("bayes", "smoothing", [0.001, 0.01, 0.1, 0.3, 1.0], lambda v: naive_bayes.GaussianNB(var_smoothing=v)),
]
# Milliseconds until the new run's first picture is on screen, and until its last one is.
MOVE = """([label, index]) => new Promise(done => {
  const root = document.querySelector('.live'), input = root.querySelector(`input[aria-label="${label}"]`);
  const run = () => root.dataset.picture.split(':')[0], before = run(), started = performance.now();
  input.value = index;
  for (const type of ['input', 'change']) input.dispatchEvent(new Event(type));
  let first;
  (function look() {
    if (run() !== before) first ??= performance.now() - started;
    const note = root.querySelector('[data-show=note]').textContent;
    if (first && /^(Done|Click)/.test(note)) done([first, performance.now() - started]);
    else setTimeout(look, 2);
  })();
})"""


def plain(estimator: Any) -> float:
    rows, projection = RECIPE.rows("training"), projection_of(RECIPE.dataset)
    pipeline, grid = make_pipeline(StandardScaler(), estimator), projection.grid(200, 200).reshape(-1, 2)
    return 1000 * seconds(lambda: pipeline.fit(rows.features.to_numpy(), rows.targets).predict(grid))


def main() -> None:
    with serving() as server, sync_playwright() as playwright:
        learner = Learner(launch(playwright).new_page(viewport={"width": 1366, "height": 768}))
        learner.page.goto(f"{server.url}/train")
        for key, name, values, estimator in CASES:
            control = MODELS[key].controls()[name]
            learner.pick("Model", MODELS[key].title)
            learner.sees("Inside the model")
            times = []
            for value in values:
                learner.page.wait_for_timeout(900)  # the page around the view catches up
                theirs = plain(estimator(value))
                times.append((*learner.page.evaluate(MOVE, [control.label, list(control.stops).index(value)]), theirs))
            first, last, theirs = map(median, zip(*times, strict=True))
            print(f"{key}, {name}: first boundary {first:.0f} ms, finished {last:.0f} ms (target 300)")
            against(f"the plain grid at {theirs:.0f} ms", theirs / last, 2 if theirs > 100 else None)
