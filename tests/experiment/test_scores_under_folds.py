"""Every score under every kind of folds, against scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics, model_selection
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lab.data.catalog import SOURCES
from lab.evaluate.scoring import QUESTIONS, Scoring
from lab.experiment import search
from lab.experiment.ranking import rank
from lab.instruments.complexity import Complexity
from lab.jobs.executor import InlineExecutor
from lab.jobs.progress import Progress
from lab.models.classical.neighbours import Neighbours
from lab.notices import Cancelled
from lab.prepare.folds import FoldPlan
from tests.kit import cross_validated, experiment, fitted, measured
from tests.screening.tables import source_of

TABLE = (
    SOURCES["voices"].cells().iloc[::5].assign(day=lambda table: np.random.default_rng(0).permutation(len(table)) * 3)
)
PLANS = {
    "stratified": ({}, {}),
    "plain": ({}, {"stratified": False}),
    "repeated": ({}, {"repeats": 2, "folds": 3}),
    "leave one out": ({}, {"leave_one_out": True}),
    "by group": ({"by": "group", "column": "person_id"}, {}),
    "leave one group out": ({"by": "group", "column": "person_id"}, {"leave_one_out": True}),
    "by time": ({"by": "time", "column": "day"}, {}),
}


def expected_scores(targets, said, classes):
    if not classes:
        errors = metrics.mean_absolute_error(targets, said), metrics.root_mean_squared_error(targets, said)
        return {"r2": metrics.r2_score(targets, said), "mae": errors[0], "rmse": errors[1]}
    labels, two = said.argmax(axis=1), len(classes) == 2
    options = {"average": "binary" if two else "macro", "zero_division": np.nan}
    return {
        "accuracy": metrics.accuracy_score(targets, labels),
        "balanced_accuracy": metrics.balanced_accuracy_score(targets, labels),
        **dict(
            zip(
                ("precision", "recall", "f1"),
                metrics.precision_recall_fscore_support(targets, labels, **options),
                strict=False,
            )
        ),
        "auc": metrics.roc_auc_score(targets, said[:, 1] if two else said, multi_class="ovr"),
    }


@pytest.mark.parametrize("target", ["two", "three", "amount"])
@pytest.mark.parametrize("kind", PLANS)
def test_every_score_equals_scikit_learns(kind, target):
    amounts = TABLE.tremor + np.random.default_rng(1).normal(0, 0.5, len(TABLE))
    result = {"two": np.where(amounts > 3.4, "yes", "no"), "three": np.array([*"abc"])[np.digitize(amounts, (3, 3.8))]}
    source = source_of(TABLE.drop(columns="diagnosis").assign(result=result.get(target, amounts)))
    spec = experiment(source.with_kind("day", "ignored"), "bayes" if target in result else "linear")
    spec = spec.having(split=spec.split.changed(**PLANS[kind][0]))
    validation, classes = cross_validated(spec, **PLANS[kind][1]), spec.dataset.classes
    rows, said = validation.training_data.rows, []
    for fold in validation.folds:
        model = make_pipeline(StandardScaler(), GaussianNB() if classes else Ridge())
        model.fit(rows.features.iloc[fold.train], rows.targets[fold.train])
        said.append((model.predict_proba if classes else model.predict)(rows.features.iloc[fold.held_out]))
    actual = [rows.targets[fold.held_out] for fold in validation.folds]
    pairs = [(np.concatenate(actual), np.concatenate(said))] if "leave" in kind else zip(actual, said, strict=True)
    expected = [expected_scores(*pair, classes) for pair in pairs]
    for name in QUESTIONS[spec.dataset.task]:
        assert validation.summary[name]["mean"] == pytest.approx(np.mean([each[name] for each in expected]), rel=1e-6)


def test_leaving_one_out_scores_the_pooled_predictions_and_a_baseline_that_its_label_describes():
    assert cross_validated(experiment("breast_cancer", "bayes"), leave_one_out=True).summary["f1"][
        "mean"
    ] == pytest.approx(0.911, abs=0.001)
    iris = cross_validated(experiment("iris", "bayes"), leave_one_out=True)
    label = iris.spec.dataset.classes.index(iris.baseline_name.split("'")[1])
    assert iris.baseline["accuracy"]["mean"] == np.mean(iris.training_data.rows.targets == label) > 0.33


def test_every_model_has_a_state_and_none_is_crowned_early():
    linear, tree = (cross_validated(experiment("cars", key), leave_one_out=True) for key in ("linear", "tree"))
    diverged = cross_validated(experiment("cars", optimiser="sgd", learning_rate=1e4, epochs=3))
    assert [each.state for each in rank([tree, linear])] == ["Best score", "May be as good as the best"]
    five = cross_validated(experiment("cars", "linear"))
    states = [each.state for each in rank([diverged, replace(five, results={0: five.results[0]}), five])]
    assert states == ["Best so far", "The loss exploded", "Not finished: 1 of 5 folds"]


def test_an_error_is_best_when_lowest():
    def by(score, key):
        return experiment("sine", key).having(scoring=Scoring(score=score))

    assert (
        rank([cross_validated(by("mae", key)) for key in ("linear", "neighbours")])[0].validation.spec.model.key
        == "neighbours"
    )
    sweep = measured(Complexity(), by("rmse", "neighbours"))
    assert sweep.findings["best"] == np.nanmin(sweep.means[:, 1]) < sweep.findings["simple"]


def test_complexity_does_not_call_always_no_the_best_tree():
    sweep = measured(Complexity(), experiment("olympians", "tree", class_weights="balanced"))
    assert sweep.spec.metric == "balanced_accuracy" and sweep.findings["best"] > 0.58


def test_the_search_gives_scikit_learns_tuned_and_nested_scores(monkeypatch):
    counts = (1, 2, 3, 5, 9, 15, 31)
    monkeypatch.setattr(search, "candidates", lambda *_: [Neighbours(k=k) for k in counts])
    spec = experiment("moons", data_settings={"points": 200, "label_noise": 0.25})
    *_, found = search.run_search(search.Search(spec, 3600, 0), InlineExecutor(), Progress())
    rows, grid = spec.dataset.known, {"kneighborsclassifier__n_neighbors": counts}

    def searcher(folds):
        cv = model_selection.StratifiedKFold(folds, shuffle=True, random_state=0)
        return model_selection.GridSearchCV(make_pipeline(StandardScaler(), KNeighborsClassifier()), grid, cv=cv)

    tuned = searcher(5).fit(rows.features, rows.targets)
    nested = model_selection.cross_val_score(searcher(3), rows.features, rows.targets, cv=tuned.cv).mean()
    assert (found.tuned, found.nested) == pytest.approx((tuned.best_score_, nested))
    assert found.ranked[0].model.k == tuned.best_params_["kneighborsclassifier__n_neighbors"]
    guessed = model_selection.cross_val_score(DummyClassifier(), rows.features, rows.targets, cv=tuned.cv)
    assert found.baseline == pytest.approx(guessed.mean())


def test_the_searchs_inner_folds_keep_groups_apart_and_never_see_the_outer_fold():
    spec = experiment("voices", "tree")
    spec = spec.having(split=spec.split.changed(by="group", column="person_id"))
    data, inner = search.nested_folds(spec, FoldPlan())
    for outer, numbers in zip(data.folds, inner, strict=False):
        for fold in (data.folds[number] for number in numbers):
            parts = [set(data.groups[rows]) for rows in (outer.held_out, fold.held_out, fold.train)]
            assert sum(map(len, parts)) == len(set(data.groups))


def test_a_search_can_be_cancelled():
    progress = Progress()
    with pytest.raises(Cancelled):
        for _ in search.run_search(search.Search(experiment("moons"), 3600, 0), InlineExecutor(), progress):
            progress.stop.set()


def test_a_strong_l1_penalty_leaves_the_intercept_alone():
    for strength in (3, 1000):
        validation = cross_validated(experiment("hypothyroid", "linear", penalty="l1", strength=strength), folds=2)
        assert validation.summary["accuracy"]["mean"] > 0.95
    spec = experiment("breast_cancer", "linear", penalty="l1", strength=30)
    oracle = LogisticRegression(C=1 / 30, l1_ratio=1, solver="saga", tol=1e-7, max_iter=50_000)
    model = make_pipeline(StandardScaler(), oracle).fit(spec.rows("training").features, spec.rows("training").targets)
    expected = model.predict_proba(spec.rows("validation").features)
    np.testing.assert_allclose(np.exp(fitted(spec).outputs("validation")), expected, atol=0.005)


def test_all_models_are_scored_alike_when_a_fold_lacks_the_positive_class(monkeypatch):
    monkeypatch.setattr(search, "candidates", lambda *_: [Neighbours(k=1), Neighbours(k=31)])
    table = TABLE[["pitch", "pace"]].assign(result=np.where(np.arange(len(TABLE)) % 40, "no", "yes"))
    spec = experiment(source_of(table), "neighbours").having(scoring=Scoring(score="f1"))
    *_, found = search.run_search(search.Search(spec, 3600, 0), InlineExecutor(), Progress())
    assert [len(trial.outer) for trial in found.trials] == [4, 4] and "baseline" in found.sentence
    assert all(cross_validated(found.spec_with(trial.model)).is_pooled("f1") for trial in found.trials)
