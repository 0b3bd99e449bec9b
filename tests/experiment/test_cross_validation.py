import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, linear_model, model_selection, naive_bayes, neighbors, svm, tree
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from lab.evaluate.view import View
from lab.experiment.ranking import rank
from lab.models.catalog import MODELS
from tests.kit import cross_validated, experiment, source_of

CLASSIFIERS = {
    "linear": linear_model.LogisticRegression(),
    "svm": svm.SVC(break_ties=True),
    "neighbours": neighbors.KNeighborsClassifier(),
    "tree": tree.DecisionTreeClassifier(max_depth=6, random_state=0),
    "forest": ensemble.RandomForestClassifier(20, random_state=0),
    "boosting": ensemble.GradientBoostingClassifier(n_estimators=20, random_state=0),
    "bayes": naive_bayes.GaussianNB(),
}
REGRESSORS = {
    "linear": linear_model.Ridge(),
    "svm": svm.SVR(),
    "neighbours": neighbors.KNeighborsRegressor(),
    "tree": tree.DecisionTreeRegressor(max_depth=6, random_state=0),
    "forest": ensemble.RandomForestRegressor(20, random_state=0),
    "boosting": ensemble.GradientBoostingRegressor(n_estimators=20, random_state=0),
}


def brief(data, key, **settings):
    spec = experiment(data, key, **settings)
    return spec.having(model=spec.model.with_steps(20))


def assert_same_scores(spec, estimator, splitter, scorers, **plan):
    rows = spec.dataset.rows.take(spec.parts.outside_test)
    pipeline = make_pipeline(StandardScaler(), estimator)
    expected = model_selection.cross_validate(
        pipeline, rows.features.to_numpy(), rows.targets, cv=splitter, scoring=scorers
    )
    validation = cross_validated(spec, **plan)
    for name, scorer in scorers.items():
        oracle = expected[f"test_{name}"] * (-1 if scorer.startswith("neg") else 1)
        np.testing.assert_allclose(validation.values(name), oracle, rtol=1e-6)
        assert validation.summary[name] == pytest.approx(
            {
                "mean": oracle.mean(),
                "sd": None if plan.get("leave_one_out") else oracle.std(ddof=1),
                "folds": len(oracle),
            }
        )


@pytest.mark.parametrize("key", CLASSIFIERS)
@pytest.mark.parametrize(("data", "average"), [("moons", ""), ("blobs", "_macro")])
def test_class_folds_equal_scikit_learns(key, data, average):
    spec = brief(data, key, data_settings={"noise": 0.3})
    scorers = {"accuracy": "accuracy"} | {name: name + average for name in ("precision", "recall", "f1")}
    scorers |= {"loss": "neg_log_loss"} if spec.loss else {}
    splitter = model_selection.RepeatedStratifiedKFold(n_splits=4, n_repeats=2, random_state=3)
    assert_same_scores(spec, CLASSIFIERS[key], splitter, scorers, folds=4, repeats=2, seed=3)


@pytest.mark.parametrize("key", REGRESSORS)
def test_regression_folds_equal_scikit_learns(key):
    scorers = {"r2": "r2", "mae": "neg_mean_absolute_error", "rmse": "neg_root_mean_squared_error"}
    estimator = TransformedTargetRegressor(REGRESSORS[key], transformer=StandardScaler())
    assert_same_scores(brief("sine", key), estimator, model_selection.KFold(5, shuffle=True, random_state=0), scorers)


def test_leave_one_out_with_a_polynomial_equals_scikit_learns():
    spec = experiment("sine", "linear", degree=5, data_settings={"points": 30})
    estimator = make_pipeline(PolynomialFeatures(5, include_bias=False), StandardScaler(), linear_model.Ridge())
    assert_same_scores(
        spec, estimator, model_selection.LeaveOneOut(), {"mae": "neg_mean_absolute_error"}, leave_one_out=True
    )


@pytest.mark.parametrize("key", MODELS)
@pytest.mark.parametrize("labels", [[0] * 12 + [1], [0] * 6 + [1] * 6 + [2] * 3])
def test_a_rare_class_is_named_and_every_fold_still_works(key, labels):
    features = pd.DataFrame(np.random.default_rng(0).normal(size=(len(labels), 2)), columns=["x", "y"])
    classes = ("common", "rare") if max(labels) == 1 else ("a", "b", "rare")
    validation = cross_validated(brief(source_of(features, np.array(labels), classes), key, split="100/0"))
    assert validation.notices[0].code == "rare-class" and "'rare'" in validation.notices[0].text
    assert validation.summary["accuracy"]["folds"] == 5


@pytest.mark.parametrize("key", MODELS)
def test_more_folds_than_rows_leaves_one_out(key):
    validation = cross_validated(brief("moons", key, data_settings={"points": 10}), folds=20)
    assert "Only 8 rows" in validation.notices[0].text and validation.summary["accuracy"]["folds"] == 8


def test_a_diverged_fold_has_no_score():
    validation = cross_validated(brief("sine", "network", optimiser="sgd", learning_rate=10))
    assert validation.summary["r2"]["mean"] is None and validation.notices[0].code == "diverged"


def test_folds_disagree_near_the_boundary_only():
    spec = experiment("blobs", "linear", data_settings={"classes": 2, "noise": 0.4})
    spread = cross_validated(spec, View()).disagreement()
    assert set(np.unique(spread).round(6)) == {0, 0.2, 0.4} and np.mean(spread > 0) < 0.1


def test_only_a_real_gap_is_called():
    entrants = [("linear", {}), ("neighbours", {"k": 5}), ("neighbours", {"k": 7})]
    best, close, far = rank([cross_validated(experiment("singapore", key, **more)) for key, more in entrants])
    assert best.behind is None and close.behind.too_close_to_call
    assert far.validation.spec.model.key == "linear" and not far.behind.too_close_to_call
