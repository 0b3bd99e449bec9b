import json
from itertools import groupby

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from lab.evaluate.formatting import format_score
from lab.evaluate.view import projection_of
from lab.experiment.presets import RECIPE
from lab.figures.flexibility import flexibility_drawing
from lab.instruments.flexibility import EXAMPLE, Flexibility
from lab.instruments.flexibility_stops import stops_for
from lab.instruments.instrument import PROBE_POINTS
from lab.jobs.executor import InlineExecutor
from lab.jobs.progress import Progress
from lab.models.catalog import MODELS
from lab.prepare.split import SplitPlan
from tests.kit import experiment, fitted

NOISY = {"points": 150, "label_noise": 0.2}


def measured(spec):
    return Flexibility(spec, projection_of(spec.dataset)).run(InlineExecutor(), Progress())


@pytest.mark.parametrize(
    ("spec", "estimator"),
    [
        (EXAMPLE, lambda gamma: SVC(C=2, gamma=gamma)),
        (experiment("sine", "neighbours"), KNeighborsRegressor),
    ],
    ids=("example", "regression"),
)
def test_all_three_scores_are_scikit_learns_at_every_stop(spec, estimator):
    parts = spec.rows("training"), spec.rows("validation"), spec.data.fresh(PROBE_POINTS)
    stops = measured(spec).stops
    assert len(stops) > 10
    for stop in stops:
        theirs = make_pipeline(StandardScaler(), estimator(stop.value)).fit(parts[0].features.values, parts[0].targets)
        scores = [theirs.score(rows.features.values, rows.targets) for rows in parts]
        assert [stop.training, stop.validation, stop.truth] == pytest.approx(scores, abs=5e-4)


def test_what_is_said_of_the_example_holds_on_fresh_points():
    found = measured(EXAMPLE)
    kinds, best = [found.kind(place) for place in range(len(found.stops))], found.stops[found.best]
    assert (kinds[0], kinds[found.best], kinds[found.opening_place], kinds[-1]) == ("simple", "best", *["flexible"] * 2)
    assert best.truth > max(found.stops[0].truth, found.stops[-1].truth) + 0.1
    for place, (kind, stop) in enumerate(zip(kinds, found.stops, strict=True)):
        if kind in ("simple", "flexible"):
            assert stop.truth < best.truth and (stop.training > best.training) == (kind == "flexible")
            assert format_score("accuracy", stop.training) in found.sentence(place)


@pytest.mark.parametrize("key", MODELS)
def test_every_model_fits_its_training_rows_better_at_the_flexible_end(key):
    settings = {"network": {"epochs": 30}, "forest": {"trees": 5}}.get(key, {})
    spec = experiment("iris" if key == "bayes" else "moons", key, **settings)
    stops = measured(spec).stops
    assert stops[-1].training > stops[0].training
    assert any(stop.model == spec.model for stop in stops) or key in ("network", "svm")


def test_a_stop_scores_the_same_once_it_is_your_model():
    spec = experiment("cars", "tree")
    stop = measured(spec).stops[3]
    result = fitted(spec.with_model(stop.model))
    assert (result.headline("training"), result.headline("validation")) == pytest.approx(
        (stop.training, stop.validation)
    )
    assert np.isnan(stop.truth)


def test_a_model_that_learns_nothing_is_not_called_the_best_fit():
    found = measured(experiment("checkerboard", "svm", kernel="linear", data_settings={"label_noise": 0.5, "seed": 1}))
    for place, stop in enumerate(found.stops):
        assert stop.validation > found.baseline or found.kind(place) not in ("best", "close")


def test_a_few_lucky_validation_rows_do_not_hide_a_wild_curve():
    found = measured(experiment("sine", "linear", penalty="none", data_settings={"points": 30}))
    hidden = [place for place, stop in enumerate(found.stops) if stop.validation > 0.8 > stop.truth]
    kinds = {found.kind(place) for place in hidden}
    assert "lucky" in kinds and kinds.isdisjoint({"close", "best"})


def test_without_validation_rows_one_fold_stands_in_and_no_test_row_is_used():
    spec = experiment("moons", "tree", data_settings=NOISY).having(split=SplitPlan(validation=0, test=20))
    found = measured(spec)
    assert found.uses_fold and len(found.training_rows) + len(found.stops[0].predictions.targets) == 120
    assert set(found.training_rows.features.index).isdisjoint(spec.rows("test").features.index)
    assert "fold" in flexibility_drawing(found)["parts"][1]["remark"]


def test_a_slow_network_gets_a_stand_in_and_neighbours_never_outnumber_the_rows():
    found = Flexibility(RECIPE, projection_of(RECIPE.dataset))
    assert found.stands_in and all(len(model.layers) == 2 for model in found.planned.models)
    assert max(stops_for(experiment("moons", "neighbours", data_settings={"points": 20})).values) <= 13


@pytest.mark.parametrize(
    "spec",
    [
        experiment("penguins", "tree"),
        experiment("cars", "linear"),
        experiment("hills", "tree"),
        experiment("spam", "bayes"),
        experiment("sine", "linear", penalty="none", data_settings={"points": 25}),
        experiment("fruit", "bayes", data_settings={"pictures": 100, "side": 4}),
    ],
    ids=lambda spec: spec.data.key,
)
def test_every_kind_of_data_can_be_drawn_before_and_after(spec):
    found = Flexibility(spec, projection_of(spec.dataset))
    assert flexibility_drawing(found)["rows"]
    drawing = flexibility_drawing(found.run(InlineExecutor(), Progress()))
    json.dumps(drawing, allow_nan=False)
    pictures = {(stop["shading"], stop["line"], stop["rings"]) for stop in drawing["stops"]}
    assert len(pictures) > 2 and not any("nan" in line + rings for _shading, line, rings in pictures)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("key", ["tree", "neighbours"])
def test_on_few_rows_the_labels_run_in_order_and_claim_no_lucky_difference(key, seed):
    found = measured(experiment("iris", key).having(split=SplitPlan(validation=32, test=20, seed=seed)))
    order = ["simple", "close", "best", "close", "parting", "flexible"]
    kinds = [found.kind(place) for place in range(len(found.stops))]
    remaining = iter(order)
    assert all(kind in remaining for kind, _run in groupby(kinds)), kinds
    for kind, stop in zip(kinds, found.stops, strict=True):
        assert kind in ("close", "best", "parting") or 48 * (found.stops[found.best].validation - stop.validation) > 2
    assert "48" in found.sentence(found.best) and "48" in flexibility_drawing(found)["parts"][1]["remark"]


def test_a_stop_says_all_that_it_would_change():
    drawing = flexibility_drawing(measured(experiment("moons", "network", layers=(4, 2), epochs=5)))
    assert "4, 2 → 1, 1" in drawing["stops"][0]["changes"]
    assert not flexibility_drawing(measured(experiment("moons", "tree")))["stops"][0]["changes"]
