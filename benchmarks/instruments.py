"""The instruments against scikit-learn on one thread, and how soon each first draws in Chromium."""

import time
import warnings
from collections.abc import Sequence
from statistics import median
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import validation_curve
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.browser import one_learner, rows
from benchmarks.timing import against, in_turns
from lab.evaluate.view import projection_of
from lab.instruments.bias_variance import BiasVariance
from lab.instruments.catalog import INSTRUMENTS
from lab.instruments.complexity import Complexity, Sweep
from lab.prepare.folds import FoldPlan
from tests.kit import experiment, finished, measured

# True once the instrument's chart shows something that came of a fit.
DRAWN = """title => {
  const plot = document.querySelector(`.js-plotly-plot[aria-label^="${title}:"]`);
  if (!plot?._fullData || plot.closest('[data-stale=true]')) return false;
  const fitted = plot._fullData.filter(trace => !['truth', 'inside', 'outside'].includes(trace.name));
  return fitted.some(trace => [...(trace.type === 'bar' ? trace.x ?? [] : trace.y ?? [])].some(Number.isFinite));
}"""


def sweep(model: str, knob: str, estimator: Any, parameter: str, target: float, values: tuple[int, ...] = ()) -> None:
    seeds = iter(range(100))

    def ours() -> Sweep:
        spec = experiment("singapore", model, data_settings={"seed": next(seeds)})  # new rows, so nothing is cached
        return finished(Sweep(Complexity(knob=knob), spec, FoldPlan(), projection_of(spec.dataset), values))

    first, pipeline = ours(), Pipeline([("scale", StandardScaler()), ("model", estimator)])
    table = {"X": first.rows.features.to_numpy(), "y": first.rows.targets}
    folds, tried = [(fold.train, fold.held_out) for fold in first.folded.folds], first.sweep_ranges[knob].values
    options = {"param_name": f"model__{parameter}", "param_range": tried, "cv": folds}
    own, theirs = map(
        median,
        in_turns(
            {"lab": ours, "theirs": lambda: validation_curve(pipeline, **table, **options)}, 1 + 2 * bool(values)
        ).values(),
    )
    print(f"{len(tried)} values of {knob}, 5 folds, with three boundaries: {own:.2f} s")
    against(f"validation_curve at {theirs:.2f} s", theirs / own, target)


def twenty_networks() -> None:
    spec = experiment("singapore", layers=(8, 8), batch="all", epochs=500)
    fresh = spec.data.fresh(20 * 960)
    samples = list(
        zip(
            np.split(StandardScaler().fit_transform(fresh.features).astype(np.float32), 20),
            np.split(fresh.targets, 20),
            strict=True,
        )
    )
    network = MLPClassifier((8, 8), batch_size=960, max_iter=500, n_iter_no_change=500, alpha=0, random_state=0)
    contenders = {
        "lab": lambda: measured(BiasVariance(), spec),
        "theirs": lambda: [network.fit(*each) for each in samples],
    }
    with warnings.catch_warnings(action="ignore"):
        own, theirs = map(median, in_turns(contenders, 2).values())
    print(f"Twenty 2-8-8-1 networks, 500 epochs, with their boundaries: {own:.2f} s")
    against(f"twenty MLPClassifier fits at {theirs:.2f} s", theirs / own, 10)


def first_results(words: Sequence[str]) -> None:
    """With the recipe's network. `--only small` or `large` puts other rows in place of Singapore."""
    data = rows(words) if {"small", "large"} & set(words) else "v=1"
    with one_learner(words) as (learner, server):
        learner.page.goto(f"{server.url}/overfitting?data=moons&model=tree&instrument=complexity&v=1")
        learner.sees("does best on new rows")  # the workers and Plotly are now loaded
        learner.page.goto(
            f"{server.url}/overfitting?model.layers=128,256,128,64,32&model.epochs=5000&model.batch=all&{data}"
        )
        for entry in INSTRUMENTS.values():
            learner.page.wait_for_timeout(2500)
            started = time.perf_counter()
            learner.press(entry.question)
            learner.page.wait_for_function(DRAWN, arg=entry.title)
            print(f"{entry.title}: first result {time.perf_counter() - started:.2f} s after the click (target 1)")
            learner.page.get_by_role("button", name="All questions").click()


def main(words: Sequence[str] = ()) -> None:
    first_results(words)
    if words:
        return
    sweep("neighbours", "k", KNeighborsClassifier(), "n_neighbors", 5, tuple(range(1, 51)))
    sweep("forest", "trees", RandomForestClassifier(random_state=0), "n_estimators", 3)
    sweep("boosting", "rounds", GradientBoostingClassifier(random_state=0), "n_estimators", 3)
    twenty_networks()
