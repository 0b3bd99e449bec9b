import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.model_selection import learning_curve, validation_curve
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from lab.data.catalog import SOURCES, load
from lab.data.generated import FRESH_POINTS
from lab.evaluate.intervals import wilson_interval
from lab.evaluate.surface import evaluate_grid
from lab.evaluate.view import projection_of
from lab.experiment.presets import RECIPE
from lab.figures.instruments import picture_of
from lab.instruments.bias_variance import BiasVariance
from lab.instruments.catalog import INSTRUMENTS
from lab.instruments.complexity import Complexity, Sweep
from lab.instruments.distribution_shift import DistributionShift
from lab.instruments.more_data import MoreData
from lab.instruments.pitfalls import PITFALLS, Pitfalls
from lab.instruments.split_variance import SplitVariance
from lab.instruments.truth import best_possible, land, mislabelled
from lab.notices import UserError
from lab.prepare.folds import FoldPlan
from tests.kit import experiment, finished, fitted, measured, trained

NOISY = {"points": 150, "label_noise": 0.2}
EVERY = [
    *(entry() for entry in INSTRUMENTS.values() if entry.key != "recognition"),  # it needs groups or times
    DistributionShift(change="shift"),
    *(Pitfalls(mistake=m) for m in list(PITFALLS)[1:]),
]


def oracle_rows(analysis):
    folds = [(fold.train, fold.held_out) for fold in analysis.folded.folds]
    return {"X": analysis.rows.features.to_numpy(), "y": analysis.rows.targets, "cv": folds}


def scaled(estimator):
    return Pipeline([("scale", StandardScaler()), ("model", estimator)])


@pytest.mark.parametrize(
    ("spec", "knob", "values", "estimator", "parameter"),
    [
        (
            experiment("blobs", "neighbours", data_settings=NOISY),
            "k",
            (1, 2, 5, 30),
            KNeighborsClassifier(),
            "n_neighbors",
        ),
        (
            experiment("sine", "neighbours", votes="distance"),
            "k",
            (1, 4, 20),
            KNeighborsRegressor(weights="distance"),
            "n_neighbors",
        ),
        (
            experiment("xor", "tree", data_settings=NOISY),
            "depth",
            (1, 3, 20),
            DecisionTreeClassifier(random_state=0),
            "max_depth",
        ),
        (
            experiment("xor", "forest", data_settings=NOISY),
            "trees",
            (1, 3, 9),
            RandomForestClassifier(random_state=0),
            "n_estimators",
        ),
        (
            experiment("sine", "boosting"),
            "rounds",
            (1, 5, 12),
            GradientBoostingRegressor(random_state=0),
            "n_estimators",
        ),
        (experiment("moons", "svm", data_settings=NOISY), "c", (0.1, 100.0), SVC(), "C"),
    ],
)
def test_a_sweep_equals_validation_curve(spec, knob, values, estimator, parameter):
    sweep = finished(Sweep(Complexity(knob=knob), spec, FoldPlan(folds=3), projection_of(spec.dataset), values))
    theirs = validation_curve(
        scaled(estimator), param_name=f"model__{parameter}", param_range=values, **oracle_rows(sweep)
    )
    np.testing.assert_allclose(sweep.scores, np.stack(theirs, axis=-1), atol=1e-6)


def test_a_grid_holds_the_sweep_of_each_of_its_rows():
    spec = experiment("sine", "boosting", data_settings={"points": 40})
    grid = finished(
        Sweep(
            Complexity(knob="rounds", second="learning_rate"),
            spec,
            FoldPlan(folds=2),
            projection_of(spec.dataset),
            (2, 6),
        )
    )
    assert grid.shape == (2, 5)
    estimator = scaled(GradientBoostingRegressor(learning_rate=0.3, random_state=0))
    theirs = validation_curve(estimator, param_name="model__n_estimators", param_range=(2, 6), **oracle_rows(grid))
    np.testing.assert_allclose(grid.scores[:, 3], np.stack(theirs, axis=-1), atol=1e-6)
    assert len(picture_of(grid).data[1].text) == 10


def test_more_data_equals_learning_curve():
    curve = measured(MoreData(), experiment("moons", "neighbours", k=3, data_settings=NOISY))
    _, *theirs = learning_curve(
        scaled(KNeighborsClassifier(3)), train_sizes=curve.sizes, shuffle=True, random_state=0, **oracle_rows(curve)
    )
    np.testing.assert_allclose(curve.scores, np.stack(theirs, axis=-1))


def test_a_line_fitted_to_a_line_has_the_textbook_variance_and_no_bias():
    spec = experiment("line", "linear", penalty="none", data_settings={"noise": 0.5})
    found = measured(BiasVariance(), spec).findings
    assert found["noise"] == pytest.approx(0.25, rel=0.06) and found["bias"] < 0.002
    assert found["variance"] == pytest.approx(0.25 * 2 / 64, rel=0.5)
    assert found["error"] == pytest.approx(found["bias"] + found["variance"] + found["noise"], rel=0.01)


@pytest.mark.parametrize("mistake", PITFALLS)
def test_each_mistake_claims_more_than_honest_work_and_fresh_data(mistake):
    spec = experiment("moons", "tree", depth=30, data_settings={"points": 300, "label_noise": 0.25})
    found = measured(Pitfalls(mistake=mistake), spec).findings
    assert found["claimed"] > max(found["honest"], found["fresh"]) + 0.05


@pytest.mark.parametrize("instrument", EVERY, ids=repr)
def test_no_instrument_is_given_a_test_row(instrument):
    spec = experiment("penguins", "tree")
    analysis = instrument.analysis(spec, FoldPlan(), projection_of(spec.dataset))
    sealed = set(map(str, spec.rows("test").features.to_numpy().tolist())) - set(
        map(str, spec.dataset.known.features.to_numpy().tolist())
    )
    fits = analysis.plan()
    given = {id(rows): rows for fit in fits for rows in (fit.training_data.rows, fit.options.extra_rows) if rows}
    assert len(sealed) > 60 and given
    for rows in given.values():
        assert not sealed & set(map(str, rows.features.iloc[:, :6].to_numpy().tolist()))


@pytest.mark.parametrize(
    "instrument", [each for each in EVERY if each.key != "lottery" and each != Pitfalls()], ids=repr
)
@pytest.mark.parametrize(
    "spec",
    [experiment("fruit", "bayes", data_settings={"pictures": 100, "side": 4}), experiment("cars", "neighbours")],
    ids=("pictures", "table"),
)
def test_every_instrument_draws_before_and_after_on_real_data(spec, instrument):
    analysis = instrument.analysis(spec, FoldPlan(folds=2), projection_of(spec.dataset))
    picture_of(analysis)
    assert picture_of(finished(analysis)).data and "nan" not in " ".join([analysis.sentence, *analysis.details])
    assert analysis.findings and analysis.findings.keys() <= set(instrument.findings)


def test_too_few_rows_are_refused_in_words():
    with pytest.raises(UserError, match="at least 40 separate rows"):
        measured(Pitfalls(), experiment("moons", "tree", data_settings={"points": 20}))


def test_only_a_slow_model_gets_a_stand_in():
    assert (
        SplitVariance().model_for(RECIPE).model.layers == (32, 32)
        and SplitVariance(full_model=True).model_for(RECIPE) == RECIPE
    )
    assert SplitVariance().model_for(experiment()) == experiment()


def test_invented_and_drowned_land_match_geopandas():
    import geopandas
    import shapely

    source, projection = SOURCES["singapore"](), projection_of(RECIPE.dataset)
    surface = evaluate_grid(
        lambda points: np.log(np.where(points[:, :1] > 103.8, [0.1, 0.9], [0.9, 0.1])), projection, 100_000
    )
    shape, east = source.outline.shape, shapely.box(103.8, *source.box[1:])
    areas = geopandas.GeoSeries([east - shape, shape - east, shape], crs=4326).to_crs(3414).area / 1e6
    assert list(land(source, surface).values()) == pytest.approx(list(areas), rel=0.02)


def test_the_best_possible_score_follows_from_the_noise():
    from scipy.stats import norm

    assert best_possible(SOURCES["singapore"](label_noise=0.2)) == pytest.approx(0.8)
    assert best_possible(SOURCES["blobs"](classes=2, noise=0.5)) == pytest.approx(norm.cdf(0.55 / 0.5), abs=0.005)
    assert best_possible(SOURCES["line"](noise=0.3)) == pytest.approx(0.27 / (0.27 + 0.09), abs=0.005)
    noisy = SOURCES["singapore"](points=200, label_noise=0.1)
    assert len(mislabelled(noisy, load(noisy).rows)) == 20


@pytest.mark.parametrize(("data", "rows"), [("singapore", 240), ("moons", 80)])
def test_wilson_intervals_cover_the_true_accuracy(data, rows):
    spec = experiment(data, "tree", data_settings={"label_noise": 0.05})
    pipeline, _ = trained(spec)
    fresh = spec.data.fresh(FRESH_POINTS + 2000 * rows)
    right = np.random.default_rng(0).permutation(pipeline.predict(fresh.features).argmax(axis=1) == fresh.targets)
    truth, draws = right[:FRESH_POINTS].mean(), right[FRESH_POINTS:].reshape(2000, rows).mean(axis=1)
    coverage = np.mean([low <= truth <= high for low, high in (wilson_interval(draw, rows) for draw in draws)])
    print(f"coverage {coverage:.3f}")
    assert 0.93 <= coverage <= 0.98


def test_the_lottery_says_when_every_estimate_misses_the_truth_on_one_side():
    lucky = measured(SplitVariance(), experiment("moons", "svm"))
    assert min(lucky.fold_means) > lucky.truth + 0.01 and "happen to be easy" in " ".join(lucky.details)
    assert "happen to be" not in " ".join(measured(SplitVariance(), experiment("iris", "bayes")).details)


def test_a_model_that_learned_nothing_is_not_said_to_carry_over():
    assert "learned nothing" in measured(DistributionShift(), experiment("checkerboard", "linear")).sentence


def test_least_squares_passes_through_every_point_and_scores_off_the_scale_are_marked():
    spec = experiment("sine", "linear", degree=15, penalty="none", data_settings={"points": 25})
    result = fitted(spec)
    np.testing.assert_allclose(result.outputs("training"), spec.rows("training").targets, atol=1e-4)
    lottery = measured(INSTRUMENTS["lottery"](), spec)
    marked = [trace for trace in picture_of(lottery).data if trace.marker.symbol == "triangle-left"]
    assert len(marked[-1].x) == np.sum(np.array(lottery.split_scores) < -1) > 0
