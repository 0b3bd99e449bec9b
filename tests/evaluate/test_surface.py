import numpy as np
import pytest

from lab.evaluate.surface import evaluate_grid
from lab.evaluate.view import projection_of
from lab.figures import shading
from tests.kit import experiment, trained


@pytest.mark.parametrize(
    ("data", "key", "settings"),
    [
        ("singapore", "neighbours", {"k": 1}),
        ("singapore", "forest", {}),
        ("blobs", "svm", {}),
        ("spiral", "network", {}),
    ],
)
def test_the_refined_surface_agrees_with_predicting_every_point(data, key, settings):
    spec = experiment(data, key, data_settings={"label_noise": 0.05}, **settings)
    pipeline, projection = trained(spec)[0], projection_of(spec.dataset)
    labels = pipeline.surface(projection, 40_000, spec.decision).labels
    everywhere = pipeline.predict(projection.features_at(projection.grid(*labels.shape[::-1]).reshape(-1, 2)))
    assert np.mean(labels.ravel() == everywhere.argmax(axis=1)) > 0.995


def test_a_circle_is_found_from_a_fraction_of_the_points():
    asked = []

    def predict(points):
        asked.append(len(points))
        inside = 1 / (1 + np.exp(40 * (np.hypot(*points.T) - 0.5)))
        return np.log(np.column_stack([1 - inside, inside]) + 1e-30)

    [line] = shading.lines(evaluate_grid(predict, projection_of(experiment("xor").dataset), 40_000))["boundary"]
    np.testing.assert_allclose(np.hypot(*line.T), 0.5, atol=0.001)
    assert sum(asked) < 4000


def test_a_strip_thinner_than_the_coarse_grid_is_followed_across_the_picture():
    projection = projection_of(experiment("xor").dataset)
    for height in np.linspace(0.1, 0.2, 5):

        def predict(points, height=height):
            inside = (points[:, 0] < -0.5) | (abs(points[:, 1] - height) < 0.015)
            return np.log(np.column_stack([~inside, inside]) + 1e-30)

        labels = evaluate_grid(predict, projection, 40_000).labels
        everywhere = predict(projection.grid(*labels.shape[::-1]).reshape(-1, 2))
        np.testing.assert_array_equal(labels.ravel(), everywhere.argmax(axis=1))
