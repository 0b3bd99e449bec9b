"""Tables with known effects, and a lab model dressed as one of scikit-learn's."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from lab.columns.recipes import Recipe
from lab.data.own import OwnTable
from lab.models.catalog import MODELS
from lab.reading.upload import Upload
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


def own_table(frame, **settings):
    return OwnTable(file=Upload("own.csv", frame.to_csv(index=False).encode()), **settings)


def table_with_text():
    random = np.random.default_rng(2)
    words = ["good", "bad", "room", "view", "small", "clean", "noisy", "the", "was", "very"]
    notes = pd.Series([" ".join(random.choice(words, 7)) for _row in range(300)])
    frame = pd.DataFrame({"note": notes, "size": random.normal(size=300), "town": random.choice(["a", "b"], 300)})
    frame["price"] = frame["size"] + 2 * notes.str.contains("good") + 0.5 * random.normal(size=300)
    return own_table(frame, target="price", kinds=(("note", "text"),))


def people():
    """With ids, a date that is left out, and new columns."""
    random = np.random.default_rng(3)
    weight, height = random.uniform(50, 110, 300).round(), random.uniform(1.5, 2, 300).round(2)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, 300), "D")
    frame = pd.DataFrame({"id": [f"P-{n:03}" for n in range(300)], "weight": weight, "height": height, "day": days})
    frame["town"] = random.choice(["north", "south"], 300)
    frame["ill"] = np.where(weight / height + 8 * random.normal(size=300) > 46, "yes", "no")
    recipes = (
        Recipe("load", "ratio", ("weight", "height")),
        Recipe("load band", "bands", ("load",), (40, 50)),
        Recipe("month", "month", ("day",)),
    )
    return own_table(frame, target="ill", new_columns=recipes, kinds=(("day", "ignored"),))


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
