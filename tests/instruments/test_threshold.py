"""With a moved threshold, every score is the one that scikit-learn gives at that threshold."""

import re

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score, f1_score, precision_score, recall_score
from sklearn.model_selection import StratifiedKFold, cross_validate, learning_curve, validation_curve
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from lab.evaluate.scoring import Scoring
from lab.evaluate.view import projection_of
from lab.instruments.complexity import Complexity, Sweep
from lab.instruments.more_data import MoreData
from lab.notices import percent
from lab.prepare.folds import FoldPlan
from tests.kit import cross_validated, examined, experiment, finished, measured

pytestmark = pytest.mark.parametrize(
    "scoring", [Scoring(positive=1, threshold=0.2), Scoring(positive=0, threshold=0.7)], ids=("low", "high")
)


def moved(scoring, model, split="64/16/20", points=200, **settings):
    spec = experiment("moons", model, split, {"points": points, "label_noise": 0.15}, **settings)
    return spec.having(scoring=scoring)


def scaled(estimator):
    return Pipeline([("scale", StandardScaler()), ("model", estimator)])


def scorer(scoring, metric=accuracy_score):
    def score(fitted, features, targets):
        said = fitted.predict_proba(features)[:, scoring.positive] > scoring.threshold
        return metric(targets == scoring.positive, said)

    return score


def on_folds(spec, count=5):
    rows = spec.dataset.known
    return {
        "X": rows.features.to_numpy(),
        "y": rows.targets,
        "cv": StratifiedKFold(count, shuffle=True, random_state=0),
    }


@pytest.mark.parametrize(
    ("model", "knob", "values", "estimator", "parameter"),
    [
        ("neighbours", "k", (1, 5, 10, 30), KNeighborsClassifier(), "n_neighbors"),
        ("forest", "trees", (1, 3, 10), RandomForestClassifier(random_state=0), "n_estimators"),
    ],
)
def test_a_sweep_equals_validation_curve(scoring, model, knob, values, estimator, parameter):
    spec = moved(scoring, model)
    sweep = finished(Sweep(Complexity(knob=knob), spec, FoldPlan(folds=3), projection_of(spec.dataset), values))
    options = {"param_name": f"model__{parameter}", "param_range": values, **on_folds(spec, 3)}
    theirs, usual = (validation_curve(scaled(estimator), scoring=each, **options) for each in (scorer(scoring), None))
    np.testing.assert_allclose(sweep.scores, np.stack(theirs, axis=-1))
    assert not np.allclose(theirs, usual)


def test_more_data_equals_learning_curve(scoring):
    curve = measured(MoreData(), spec := moved(scoring, "neighbours", points=400, k=5))
    options = {"train_sizes": curve.sizes, "shuffle": True, "random_state": 0, **on_folds(spec)}
    _, *theirs = learning_curve(scaled(KNeighborsClassifier(5)), scoring=scorer(scoring), **options)
    np.testing.assert_allclose(curve.scores, np.stack(theirs, axis=-1))


def test_folds_equal_cross_validate_also_when_the_threshold_moves_afterwards(scoring):
    spec = moved(scoring, "neighbours", k=9)
    metrics = {"accuracy": accuracy_score, "precision": precision_score, "recall": recall_score, "f1": f1_score}
    scorers = {name: scorer(scoring, metric) for name, metric in metrics.items()}
    theirs = cross_validate(scaled(KNeighborsClassifier(9)), scoring=scorers, **on_folds(spec))
    for validation in (cross_validated(spec), cross_validated(spec.for_training).rescored_as(spec, FoldPlan())):
        for name in metrics:
            np.testing.assert_allclose(validation.values(name), theirs[f"test_{name}"])


def quoted(verdict):
    """The training score, the held-out score and the threshold."""
    return re.search(
        r"(\S+) on (?:the )?training rows, and (\S+) on .* at a threshold of (\S+)\.", verdict.reason
    ).groups()


def test_the_verdict_quotes_the_folds_scores(scoring):
    spec = moved(scoring, "neighbours", k=15)
    done = cross_validate(
        scaled(KNeighborsClassifier(15)), scoring=scorer(scoring), return_train_score=True, **on_folds(spec)
    )
    scores, verdict = (percent(done[name].mean()) for name in ("train_score", "test_score")), examined(spec)[1]
    assert quoted(verdict) == (*scores, f"{scoring.threshold:.0%}") and "5 folds" in verdict.reason


def test_the_verdict_quotes_the_validation_rows_scores_when_there_are_many(scoring):
    spec = moved(scoring, "neighbours", "50/50/0", points=1000, k=15)
    parts = [(rows.features, rows.targets) for rows in map(spec.rows, ("training", "validation"))]
    fitted, verdict = scaled(KNeighborsClassifier(15)).fit(*parts[0]), examined(spec)[1]
    scores = (percent(scorer(scoring)(fitted, *part)) for part in parts)
    assert quoted(verdict) == (*scores, f"{scoring.threshold:.0%}") and "folds" not in verdict.reason


def test_the_verdict_on_an_overconfident_model_names_the_threshold_of_its_scores(scoring):
    verdict = examined(experiment("singapore", "neighbours", k=1).having(scoring=scoring))[1]
    assert verdict.code == "overconfident" and f"at a threshold of {scoring.threshold:.0%}" in verdict.reason
