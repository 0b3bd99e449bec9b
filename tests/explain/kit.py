"""Tables with known effects, and a lab model dressed as one of scikit-learn's."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from lab.models.catalog import MODELS
from tests.kit import experiment, fitted, source_of

QUICK = {"network": {"epochs": 5}, "forest": {"trees": 10}, "boosting": {"rounds": 10}}
EVERY_MODEL = [
    (key, classes) for key in MODELS for classes in (0, 2, 3) if classes or "regression" in MODELS[key].tasks
]


def mixed_table(classes=0, rows=400, noise_columns=0):
    """`size` matters most and `noise` not at all. It has gaps, a category and a rank."""
    random = np.random.default_rng(1)
    features = pd.DataFrame(
        {
            "size": random.normal(size=rows),
            "town": pd.Categorical(random.choice(["north", "south", "west", None], rows, p=[0.4, 0.3, 0.2, 0.1])),
            "age": np.where(random.random(rows) < 0.1, np.nan, random.integers(1, 9, rows)),
            "grade": pd.Categorical(random.choice(["low", "mid", "top"], rows), ["low", "mid", "top"], ordered=True),
            "noise": random.normal(size=rows),
        }
        | {f"more {number}": random.normal(size=rows) for number in range(noise_columns)}
    )
    amounts = 3 * features["size"] + 2 * (features.town == "south") - 0.4 * features.age.fillna(4)
    amounts = amounts.to_numpy() + features.grade.cat.codes.to_numpy() + 0.3 * random.normal(size=rows)
    targets = pd.qcut(amounts, classes, labels=False) if classes else amounts
    return source_of(features, targets, list("abc")[:classes])


def quick(source, model, **settings):
    return fitted(experiment(source, model, **QUICK.get(model, {}) | settings))


class _Dressed(BaseEstimator):
    def __init__(self, result):
        self.result = result
        self.fitted_ = True

    def fit(self, features, targets):
        raise NotImplementedError

    def _outputs(self, features):
        return self.result.predict(features.astype(self.result.spec.dataset.rows.features.dtypes))


class _Regressor(RegressorMixin, _Dressed):
    def predict(self, features):
        return self._outputs(features)


class _Classifier(ClassifierMixin, _Dressed):
    @property
    def classes_(self):
        return np.arange(len(self.result.spec.dataset.classes))

    def predict_proba(self, features):
        return np.exp(self._outputs(features))

    def predict(self, features):
        chances, threshold = self.predict_proba(features), self.result.spec.scoring.threshold
        return chances.argmax(axis=1) if threshold == 0.5 else (chances[:, 1] > threshold).astype(int)


def as_sklearn(result):
    return (_Classifier if result.spec.dataset.classes else _Regressor)(result)
