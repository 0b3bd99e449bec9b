"""The same work as the lab's, written the usual way with scikit-learn and PyTorch. Nothing here imports the lab.

As a script, it fits, scores and cross-validates the task in a file that `matrix` has written, and prints its seconds.
"""

import pickle
import sys
import time
import warnings
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, naive_bayes, neighbors, neural_network, svm, tree
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import cross_validate
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler


class Textbook(BaseEstimator):
    """The textbook PyTorch loop. Fitting again goes on from where it stopped."""

    def __init__(self, layers: tuple[int, ...], epochs: int, batch: Any, classes: int, activation: str) -> None:
        self.layers, self.epochs, self.batch, self.classes, self.activation = layers, epochs, batch, classes, activation

    def fit(self, inputs: Any, targets: np.ndarray, held: tuple[Any, np.ndarray] | None = None) -> Self:
        """With `held`, it takes the validation loss after each epoch."""
        import torch

        if not hasattr(self, "network_"):
            self._build(inputs.shape[1])
        rows, wanted = self._tensors(inputs, targets)
        validation = self._tensors(*held) if held else None
        for _ in range(self.epochs):
            for batch in [slice(None)] if self.batch == "all" else torch.randperm(len(rows)).split(self.batch):
                self._adam.zero_grad()
                self._loss(self.network_(rows[batch]), wanted[batch]).backward()
                self._adam.step()
            if validation:
                with torch.no_grad():
                    self._loss(self.network_(validation[0]), validation[1]).item()
        return self

    def _build(self, inputs: int) -> None:
        import torch
        from torch import nn

        torch.manual_seed(0)
        sizes, bend = (inputs, *self.layers), {"relu": nn.ReLU, "tanh": nn.Tanh}[self.activation]
        hidden = [part for pair in pairwise(sizes) for part in (nn.Linear(*pair), bend())]
        last = [nn.Linear(sizes[-1], self.classes if self.classes > 2 else 1), *[nn.Sigmoid()] * (self.classes == 2)]
        self.network_ = nn.Sequential(*hidden, *last)
        self._loss = {0: nn.MSELoss, 2: nn.BCELoss}.get(self.classes, nn.CrossEntropyLoss)()
        self._adam = torch.optim.Adam(self.network_.parameters())

    def _tensors(self, inputs: Any, targets: np.ndarray) -> tuple[Any, Any]:
        import torch

        rows = torch.as_tensor(inputs if isinstance(inputs, np.ndarray) else inputs.toarray(), dtype=torch.float32)
        return rows, torch.tensor(targets) if self.classes > 2 else torch.tensor(targets[:, None], dtype=torch.float32)

    def predict(self, inputs: Any) -> np.ndarray:
        import torch

        with torch.no_grad():
            outputs = self.network_(self._tensors(inputs, np.zeros(0, int))[0]).numpy()
        return outputs.argmax(axis=1) if self.classes > 2 else outputs[:, 0].round() if self.classes else outputs[:, 0]


def networks(model: dict[str, Any], classes: int) -> dict[str, Any]:
    """Neither scores the training rows after an epoch, and scikit-learn's takes no validation loss."""
    layers, epochs, batch, activation = (model[name] for name in ("layers", "epochs", "batch", "activation"))
    perceptron = (neural_network.MLPClassifier if classes else neural_network.MLPRegressor)(
        **{"hidden_layer_sizes": layers, "activation": activation, "alpha": 0, "max_iter": epochs, "random_state": 0},
        **{"batch_size": 10**9 if batch == "all" else batch, "shuffle": batch != "all"},
        **{"n_iter_no_change": 10**9, "warm_start": True},
    )
    return {"textbook loop": Textbook(layers, epochs, batch, classes, activation), "scikit-learn": perceptron}


def estimator(key: str, model: dict[str, Any], classes: int, features: pd.DataFrame) -> Any:
    """The estimator that the lab's model of that key and those settings stands for."""
    side, text = 0 if classes else 1, is_text(features)
    match key:
        case "linear":
            strength = model["strength"]
            return (
                linear_model.LogisticRegression(C=1 / strength, max_iter=1000)
                if classes
                else linear_model.Ridge(strength)
            )
        case "svm" if text:
            return svm.LinearSVC(C=model["c"], loss="hinge", tol=0.1, max_iter=10_000, random_state=0)
        case "svm":
            return (svm.SVC, svm.SVR)[side](C=model["c"])
        case "neighbours":
            return (neighbors.KNeighborsClassifier, neighbors.KNeighborsRegressor)[side](model["k"])
        case "tree":
            kind = (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor)[side]
            return kind(max_depth=model["depth"], random_state=0)
        case "forest":
            kind = (ensemble.RandomForestClassifier, ensemble.RandomForestRegressor)[side]
            return kind(model["trees"], max_depth=model["depth"], random_state=0)
        case "boosting":
            kind = (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)[side]
            share = 0.05 if text or features.shape[1] > 100 else None
            return kind(n_estimators=model["rounds"], max_depth=model["depth"], max_features=share, random_state=0)
    smoothing = model["smoothing"]
    return naive_bayes.BernoulliNB(alpha=smoothing) if text else naive_bayes.GaussianNB(var_smoothing=smoothing)


def is_text(features: pd.DataFrame) -> bool:
    return features.dtypes.iloc[0] == "str"


def encoding(features: pd.DataFrame, dtype: type) -> list[Any]:
    """The fewest steps that the data needs."""
    if is_text(features):
        first = FunctionTransformer(lambda frame: frame.iloc[:, 0].tolist())
        return [first, CountVectorizer(binary=True, max_features=5000, dtype=dtype)]
    if features.dtypes.iloc[0] == np.uint8:
        return [FunctionTransformer(lambda frame: frame.to_numpy(np.float32) / 255)]
    amounts = list(features.select_dtypes(float))
    if len(amounts) == features.shape[1] and features.notna().all(axis=None):
        return [FunctionTransformer(lambda frame: frame.to_numpy(dtype)), StandardScaler()]
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), amounts),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    return [columns, FunctionTransformer(lambda inputs: inputs.astype(dtype, copy=False))]


def pipelines(key: str, model: dict[str, Any], classes: int, features: pd.DataFrame) -> list[Pipeline]:
    """Each plain way to do it. The fastest counts."""
    if key == "network":
        return [make_pipeline(*encoding(features, np.float32), each) for each in networks(model, classes).values()]
    return [make_pipeline(*encoding(features, np.float64), estimator(key, model, classes, features))]


def fit_and_score(pipeline: Pipeline, parts: list[tuple[pd.DataFrame, np.ndarray]], classes: int) -> list[float]:
    """Fit to the first part, and score every part. No row is encoded twice."""
    encoder, model = pipeline[:-1], pipeline[-1]
    tables = [encoder.fit_transform(parts[0][0]), *(encoder.transform(features) for features, _ in parts[1:])]
    model.fit(tables[0], parts[0][1])
    metric = accuracy_score if classes else r2_score
    return [metric(targets, model.predict(table)) for table, (_, targets) in zip(tables, parts, strict=True)]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    key, model, classes, parts, folded = pickle.loads(Path(sys.argv[1]).read_bytes())
    pipeline, started = pipelines(key, model, classes, parts[0][0])[-1], time.perf_counter()
    fit_and_score(pipeline, parts, classes)
    trained = time.perf_counter()
    cross_validate(pipeline, **folded)
    print([trained - started, time.perf_counter() - trained])
