"""From a moved slider to the finished model's boundary in Chromium, against fitting and predicting a 200x200 grid.

After a pause, a slider goes one stop on, which the lab may have prepared. After another it jumps to a stop that is
too far from all earlier ones for that. `--only` also takes models' keys.
"""

from collections.abc import Callable, Sequence
from statistics import median
from typing import Any
from urllib.parse import parse_qsl

from sklearn import ensemble, linear_model, naive_bayes, neighbors, svm, tree
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from benchmarks.browser import one_learner, rows
from benchmarks.timing import seconds
from lab.evaluate.view import projection_of
from lab.experiment.spec import Spec
from lab.models.catalog import MODELS
from lab.sharing.link import read_link
from tests.browser.harness import Learner


def polynomial(degree: int, strength: float = 1) -> Any:
    classifier = linear_model.LogisticRegression(C=1 / strength, max_iter=1000)
    return make_pipeline(PolynomialFeatures(degree), StandardScaler(), classifier)


Boosting = ensemble.GradientBoostingClassifier
# The model, its slider, and the plain estimator for a value.
CASES: list[tuple[str, str, Callable[[Any], Any]]] = [
    ("linear", "degree", polynomial),
    ("linear", "strength", lambda v: polynomial(1, v)),
    ("svm", "c", lambda v: svm.SVC(C=v)),
    ("svm", "gamma", lambda v: svm.SVC(gamma=v)),
    ("neighbours", "k", neighbors.KNeighborsClassifier),
    ("tree", "depth", lambda v: tree.DecisionTreeClassifier(max_depth=v)),
    ("forest", "depth", lambda v: ensemble.RandomForestClassifier(max_depth=v)),
    ("forest", "trees", ensemble.RandomForestClassifier),
    ("boosting", "depth", lambda v: Boosting(max_depth=v)),
    ("boosting", "rounds", lambda v: Boosting(n_estimators=v)),
    ("bayes", "smoothing", lambda v: naive_bayes.GaussianNB(var_smoothing=v)),
]
_PAUSE = 1000  # ms
_JUMP, _MOST_JUMPS = 3, 3
# Milliseconds until the new run's first picture is on screen, and until its last one is.
MOVE = """([label, index]) => new Promise(done => {
  const root = document.querySelector('.live'), input = root.querySelector(`input[aria-label="${label}"]`);
  const run = () => root.dataset.picture.split(':')[0], before = run(), started = performance.now();
  input.value = index;
  for (const type of ['input', 'change']) input.dispatchEvent(new Event(type));
  let first;
  const observer = new MutationObserver(() => {
    if (run() !== before) first ??= performance.now() - started;
    if (!first || !/^Done/.test(root.querySelector('[data-show=note]').textContent)) return;
    observer.disconnect();
    done([first, performance.now() - started]);
  });
  observer.observe(root, {subtree: true, childList: true, attributeFilter: ['data-picture']});
})"""
# These sliders have all their stops in the browser. Milliseconds from a key to the next painted frame.
KEY = """slider => new Promise(done => {
  const started = performance.now();
  if (slider.type === 'range') slider.stepDown();
  slider.dispatchEvent(slider.type ? new Event('input') : new KeyboardEvent('keydown', {key: 'ArrowLeft'}));
  requestAnimationFrame(() => setTimeout(() => done(performance.now() - started)));
})"""
# Milliseconds from letting the threshold go until the map beside it has been drawn again.
RELEASE = """([share]) => new Promise(done => {
  const area = document.querySelector('.threshold [data-part=plot]'), map = document.querySelector('.plot');
  const {left, width} = area.getBoundingClientRect(), started = performance.now();
  const observer = new MutationObserver(() => {
    if (map.ariaBusy === 'true') return;
    observer.disconnect();
    done(performance.now() - started);
  });
  observer.observe(map, {attributeFilter: ['aria-busy']});
  for (const type of ['pointerdown', 'pointerup'])
    area.dispatchEvent(new PointerEvent(type, {pointerId: 1, clientX: left + share * width}));
})"""


def plain(spec: Spec, estimator: Any) -> float:
    training, grid = spec.rows("training"), projection_of(spec.dataset).grid(200, 200).reshape(-1, 2)
    pipeline = make_pipeline(StandardScaler(), estimator)
    return 1000 * seconds(lambda: pipeline.fit(training.features.to_numpy(), training.targets).predict(grid))


def summary(times: Sequence[float]) -> str:
    return f"{median(times):.0f} ({max(times):.0f})"


def dial(learner: Learner, url: str, data: str, key: str, name: str, estimator: Callable[[Any], Any]) -> None:
    control, page = MODELS[key].controls()[name], learner.page
    stops = [stop for stop in control.stops if not isinstance(stop, str)]
    page.goto(f"{url}/train?{data}&model={key}&model.{name}={stops[0]}")
    learner.sees("Inside the model")
    jumps = range(1 + _JUMP, len(stops), 1 + _JUMP)[:_MOST_JUMPS]

    def move(index: int) -> tuple[float, float]:
        page.wait_for_timeout(_PAUSE)
        return page.evaluate(MOVE, [control.label, control.stops.index(stops[index])])

    near, far = zip(*[(move(index - _JUMP), move(index)) for index in jumps], strict=True)
    spec = read_link(dict(parse_qsl(data))).spec
    columns = [*zip(*near, strict=True), *zip(*far, strict=True), [plain(spec, estimator(stops[i])) for i in jumps]]
    print(f"{key + ', ' + name:20}" + "".join(f"{summary(times):>16}" for times in columns), flush=True)


def in_the_browser(learner: Learner, url: str, data: str) -> None:
    page = learner.page
    for name, address, selector in (
        ("Overfitting", "overfitting", ".flexibility input:enabled"),
        ("Threshold", "evaluate", ".threshold [data-part=handle]"),
    ):
        page.goto(f"{url}/{address}?{data}&model=forest")
        page.wait_for_selector(selector)
        learner.calm()
        print(f"{name}: {summary([page.locator(selector).evaluate(KEY) for _ in range(5)])} ms")
    times = []
    for share in (0.3, 0.6, 0.4, 0.7, 0.2):
        page.wait_for_timeout(_PAUSE)
        times.append(page.evaluate(RELEASE, [share]))
    print(f"The map after the threshold is let go: {summary(times)} ms")


def main(words: Sequence[str] = ()) -> None:
    keys = MODELS.keys() & words
    print("Milliseconds: the median (and the slowest). The targets are 100 to the first picture, and 300 to the last.")
    titles = "next stop, first", "last", "jump, first", "last", "plain"
    print(f"{'':20}" + "".join(f"{title:>16}" for title in titles))
    with one_learner(words) as (learner, server):
        for case in CASES:
            if case[0] in keys or not keys:
                dial(learner, server.url, rows(words), *case)
        if "forest" in keys or not keys:
            in_the_browser(learner, server.url, rows(words))
