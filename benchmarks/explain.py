"""The Explain page's three views at 10,000 rows, and against scikit-learn's own functions, on one thread."""

import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import geometric_mean, median
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.timing import against, in_turns, seconds
from lab.data.dataset import Source
from lab.experiment.result import Result, answer_cache
from lab.explain.effect import column_effect
from lab.explain.importance import column_importances
from lab.explain.what_if import Question, explain_row
from lab.models.catalog import MODELS
from tests.kit import experiment, fitted, source_of

PEERS: dict[str, Callable[[Any], Any]] = {
    "network": lambda model: MLPClassifier(model.layers, max_iter=model.epochs, random_state=0),
    "linear": lambda model: LogisticRegression(),
    "svm": lambda model: SVC(C=model.c),
    "neighbours": lambda model: KNeighborsClassifier(model.k),
    "tree": lambda model: DecisionTreeClassifier(max_depth=model.depth, random_state=0),
    "forest": lambda model: RandomForestClassifier(model.trees, max_depth=model.depth, random_state=0),
    "boosting": lambda model: GradientBoostingClassifier(n_estimators=model.rounds, max_depth=model.depth),
    "bayes": lambda model: GaussianNB(),
}


def table(rows: int, amounts: int, categories: int) -> Source:
    random = np.random.default_rng(0)
    columns: dict[str, Any] = {f"amount {n}": random.normal(size=rows) for n in range(amounts)}
    for n in range(categories):
        columns[f"kind {n}"] = pd.Categorical.from_codes(random.integers(2 + n % 4, size=rows), list("abcde"))
    signal = columns["amount 0"] + columns["amount 1"] * columns["amount 2"] + 0.7 * random.normal(size=rows)
    return source_of(pd.DataFrame(columns), (signal > 0).astype(int), ("no", "yes"))


def views(result: Result) -> str:
    """The seconds of each, with nothing cached."""
    question = Question(int(result.spec.parts.validation[0]))
    works = {
        "importance": partial(column_importances, result),
        "effect": partial(column_effect, result, "amount 0"),
        "one row": partial(explain_row, replace(result, answers=answer_cache()), question),
    }
    return ", ".join(f"{name} {seconds(work):.2f} s" for name, work in works.items())


def race(result: Result) -> tuple[float, float]:
    """How many times as fast the lab is, for the same rows, shuffles and values."""
    spec = result.spec
    encode = make_column_transformer(
        (OneHotEncoder(sparse_output=False), make_column_selector(dtype_include="category")), remainder=StandardScaler()
    )
    training = spec.rows("training")
    peer = make_pipeline(encode, PEERS[spec.model.key](spec.model)).fit(training.features, training.targets)
    found, effect = column_importances(result), column_effect(result, "amount 0")
    scored, varied = spec.dataset.rows.take(found.positions), spec.dataset.rows.take(effect.positions).features
    grid = {"amount 0": effect.values}
    pairs = (
        (
            partial(column_importances, result),
            partial(permutation_importance, peer, scored.features, scored.targets, n_repeats=found.repeats),
        ),
        (
            partial(column_effect, result, "amount 0"),
            partial(partial_dependence, peer, varied, ["amount 0"], custom_values=grid, kind="both"),
        ),
    )
    times = (in_turns({"lab": ours, "theirs": theirs}, 2, time.process_time) for ours, theirs in pairs)
    importance, dependence = (median(each["theirs"]) / median(each["lab"]) for each in times)
    return importance, dependence


def main() -> None:
    source, ratios = table(10_000, 10, 10), []
    print("10,000 rows, 10 amounts and 10 categories (target: under 1 s a view)")
    for key in MODELS:
        result = fitted(experiment(source, key, **({"epochs": 5} if key == "network" else {})))
        with warnings.catch_warnings(action="ignore"):
            ratios.append(race(result))
        print(f"{key}: {views(result)}")
        against("permutation_importance", ratios[-1][0], 2)
        against("partial_dependence", ratios[-1][1], 2)
    print("All models, geometric mean:")
    for name, each in zip(("permutation_importance", "partial_dependence"), zip(*ratios, strict=True), strict=True):
        against(name, geometric_mean(each), 2)
    for amounts, categories in ((5000, 0), (3, 4997)):
        result = fitted(experiment(table(1000, amounts, categories), "tree"))
        print(f"1,000 rows, {amounts:,} amounts and {categories:,} categories, tree: {views(result)}")
