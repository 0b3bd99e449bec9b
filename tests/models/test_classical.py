from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, svm
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.tree import DecisionTreeClassifier

from lab.evaluate.view import projection_of
from lab.experiment.pipeline import encoded_fold
from lab.experiment.training_data import training_data_for
from lab.figures.explanations import tree_diagram
from lab.models.classical.kernels import decision_values
from lab.models.explanations import Bars
from lab.models.losses import HELD_LOSS
from lab.notices import UserError
from tests.kit import experiment, pipeline_for, source_of, trained


def test_the_hard_margin_is_the_widest_on_paper():
    points = pd.DataFrame([(0, 0), (-2, 1), (-1, -2), (0.003, 0.004), (2, 2), (3, -1)], columns=["x", "y"], dtype=float)
    data = source_of(points, np.array([0, 0, 0, 1, 1, 1]), "ab")
    pipeline, _ = trained(experiment(data, "svm", "100/0", kernel="linear", hard_margin=True, scaling=False))
    assert "2 of the 6" in pipeline.explanations()[0].text
    assert (
        "The margin is 0.005 units wide" in pipeline.explanations()[1].text
    )  # the distance between the two nearest points


@pytest.mark.parametrize(("data", "kernel"), [("xor", "linear"), ("singapore", "linear"), ("spiral", "polynomial")])
def test_a_hard_margin_on_overlapping_classes_says_so_and_its_remedies_work(data, kernel):
    spec = experiment(data, "svm", kernel=kernel, hard_margin=True, data_settings={"points": 150, "noise": 0})
    with pytest.raises(UserError, match="hard margin has no solution") as error:
        trained(spec)
    soft, bent = (trained(spec.having(model=spec.model.changed(**r.changes)))[1] for r in error.value.fixes)
    assert soft.curves[0, -1, 2] < 1 == bent.curves[0, -1, 2]


def test_a_polynomial_kernel_can_have_a_hard_margin_where_a_line_cannot():
    spec = experiment("circles", "svm", kernel="polynomial", degree=2, hard_margin=True, data_settings={"noise": 0.03})
    outputs = trained(spec)[0].predict(spec.rows("training").features)
    assert ((outputs[:, 1] - outputs[:, 0]) * (2 * spec.rows("training").targets - 1)).min() == pytest.approx(
        1, abs=0.01
    )


def test_each_level_of_the_tree_is_the_tree_of_that_depth():
    spec = experiment("singapore", "tree", depth=4)
    pipeline, rows, probes = pipeline_for(spec), spec.rows("training"), spec.rows("validation").features
    for depth in range(1, 5):
        pipeline.advance(depth, True)
        oracle = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(rows.features, rows.targets)
        np.testing.assert_allclose(np.exp(pipeline.predict(probes)), oracle.predict_proba(probes), atol=1e-12)
    root = pipeline.explanations()[0]
    name, threshold = root.question.split(" ≤ ")
    assert name == probes.columns[oracle.tree_.feature[0]]
    assert float(threshold) == pytest.approx(oracle.tree_.threshold[0], abs=1e-4)
    assert tree_diagram(root, spec.dataset.classes, 2).count("->") == 6


def test_the_marked_neighbours_are_the_nearest_rows():
    spec = experiment("moons", "neighbours", k=7, scaling=False)
    seen = trained(spec)[0].view(projection_of(spec.dataset), 400, spec.decision, np.array([0.2, 0.1]))
    distances = np.hypot(*(spec.rows("training").features.to_numpy() - (0.2, 0.1)).T)
    assert set(seen.overlay.neighbour_rows) == set(np.argsort(distances)[:7])


@pytest.mark.parametrize(("data", "loss"), [("moons", "l2"), ("blobs", "l2"), ("line", "l2"), ("line", "l1")])
@pytest.mark.parametrize("penalty", ["l1", "l2"])
def test_gradient_steps_arrive_where_the_solver_does(data, loss, penalty):
    solved, stepped = (
        experiment(data, "linear", loss=loss, penalty=penalty, strength=10, stepwise=stepwise, gradient_steps=2000)
        for stepwise in (False, True)
    )
    first, second = (trained(spec)[0].predict(spec.rows("validation").features) for spec in (solved, stepped))
    squash = np.exp if solved.dataset.classes else np.asarray
    np.testing.assert_allclose(squash(first), squash(second), atol=0.04)


def test_a_coefficient_is_in_the_targets_units():
    spec = experiment("line", "linear", penalty="none", data_settings={"noise": 0})
    [bars] = trained(spec)[0].explanations()
    assert isinstance(bars, Bars)
    assert bars.series["weight"][0] == pytest.approx(0.9 * spec.rows("training").features.x.std(ddof=0))


ORACLES = {
    "forest": (
        {"trees": 7},
        ensemble.RandomForestClassifier(7, max_depth=50, random_state=0),
        ensemble.RandomForestRegressor(7, max_depth=50, random_state=0),
    ),
    "boosting": (
        {"rounds": 4},
        ensemble.GradientBoostingClassifier(n_estimators=4, random_state=0),
        ensemble.GradientBoostingRegressor(n_estimators=4, random_state=0),
    ),
}


def trained_in_chunks(spec):
    fold = encoded_fold(training_data_for(spec), 0, spec.model.input_plan)
    estimator = spec.model.estimator([fold])
    for step in sorted({1, spec.model.steps}):
        estimator.advance(step, True)
    return estimator, fold


@pytest.mark.parametrize(("key", "data"), [*product(ORACLES, ("moons", "penguins", "hills")), ("forest", "spam")])
def test_trees_in_chunks_are_exactly_scikit_learns(key, data):
    settings, classifier, regressor = ORACLES[key]
    estimator, fold = trained_in_chunks(experiment(data, key, **settings))
    oracle = (classifier if fold.classes else regressor).fit(fold.inputs, fold.targets)
    expected = (oracle.predict_proba if fold.classes else oracle.predict)(fold.held_inputs)
    np.testing.assert_array_equal(estimator.raw_predict(fold.held_inputs), expected)
    np.testing.assert_allclose(
        estimator.explanations()[0].series["importance"], oracle.feature_importances_, atol=1e-14
    )


@pytest.mark.parametrize("data", ["moons", "penguins", "hills", "spam"])
def test_boostings_curves_in_chunks_are_scikit_learns_stages(data):
    spec = experiment(data, "boosting", rounds=6)
    fold = encoded_fold(training_data_for(spec), 0, spec.model.input_plan)
    estimator = spec.model.estimator([fold])
    estimator.advance(2, record=False)
    losses = np.concatenate([estimator.advance(step, True)[0, :, HELD_LOSS] for step in (3, 6)])
    staged, loss = ("staged_predict_proba", log_loss) if fold.classes else ("staged_predict", mean_squared_error)
    stages = getattr(estimator.fitted, staged)(fold.held_inputs)
    np.testing.assert_allclose(losses, [loss(fold.held_targets, each) for each in stages][2:], rtol=1e-12)


@pytest.mark.parametrize(("kernel", "data"), [*product(("linear", "polynomial", "rbf"), ("moons", "digits", "hills"))])
def test_an_svms_decision_values_by_matrix_products_are_libsvms(kernel, data):
    estimator, fold = trained_in_chunks(experiment(data, "svm", kernel=kernel))
    oracle = (svm.SVC if fold.classes else svm.SVR)(kernel=kernel.removesuffix("nomial"), coef0=1)
    oracle.fit(fold.inputs, fold.targets)
    expected = (oracle.decision_function if fold.classes else oracle.predict)(fold.held_inputs)
    np.testing.assert_allclose(decision_values(estimator.fitted, fold.held_inputs), expected, atol=1e-10)
