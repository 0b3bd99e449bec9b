from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from scipy.stats.contingency import association
from sklearn.inspection import permutation_importance

from lab.explain import cost, importance
from lab.explain.columns import COLUMNS_OF_A_WIDE_TABLE, likeness
from lab.explain.importance import column_importances
from lab.jobs.progress import Progress
from lab.notices import Cancelled, UserError
from tests.explain.kit import EVERY_MODEL, as_sklearn, mixed_table, quick, table_with_text
from tests.kit import experiment, fitted, source_of


def scored_by(result, **scoring):
    return replace(result, spec=result.spec.having(scoring=result.spec.scoring.changed(**scoring)))


def assert_same_as_sklearn(result, scoring):
    found = column_importances(result)
    rows = result.spec.dataset.rows.take(found.positions)
    theirs = permutation_importance(
        as_sklearn(result), rows.features, rows.targets, scoring=scoring, n_repeats=found.repeats, random_state=0
    )
    ours = {each.name: each for each in found.ranked}
    np.testing.assert_allclose([ours[name].drops for name in rows.features], theirs.importances, atol=1e-6)
    np.testing.assert_allclose([ours[name].spread for name in rows.features], theirs.importances_std, atol=1e-6)
    return found


@pytest.mark.parametrize(("model", "classes"), EVERY_MODEL)
def test_every_shuffle_equals_scikit_learns(model, classes):
    result = quick(mixed_table(classes), model)
    found = assert_same_as_sklearn(result, "accuracy" if classes else "r2")
    assert found.positions.tolist() == result.spec.parts.validation.tolist()
    assert found.score == pytest.approx(result.headline("validation"))


@pytest.mark.parametrize(
    ("classes", "score", "threshold", "theirs"),
    [
        (2, "recall", 0.8, "recall"),
        (2, "precision", 0.3, "precision"),
        (2, "f1", 0.5, "f1"),
        (2, "auc", 0.5, "roc_auc"),
        (3, "balanced_accuracy", 0.5, "balanced_accuracy"),
        (3, "f1", 0.5, "f1_macro"),
        (0, "mae", 0.5, "neg_mean_absolute_error"),
        (0, "rmse", 0.5, "neg_root_mean_squared_error"),
    ],
)
def test_it_uses_the_chosen_score_and_threshold(classes, score, threshold, theirs):
    result = scored_by(quick(mixed_table(classes), "linear"), score=score, threshold=threshold)
    top = assert_same_as_sklearn(result, theirs).ranked[0]
    assert (top.name, top.clear) == ("size", True)


def test_products_of_a_column_are_shuffled_with_it():
    assert_same_as_sklearn(fitted(experiment("circles", "linear", degree=2)), "accuracy")


@pytest.mark.parametrize("data", ["iris", "penguins", "breast_cancer"])
def test_real_tables_with_alike_columns_equal_scikit_learns(data):
    assert assert_same_as_sklearn(fitted(experiment(data, "tree")), "accuracy").alike


@pytest.mark.parametrize(
    ("model", "settings"), [("linear", {"degree": 2}), ("forest", {}), ("network", {}), ("svm", {})]
)
def test_a_text_beside_other_columns_is_shuffled_whole(model, settings):
    result = quick(table_with_text(), model, **settings)
    assert result.spec.encoder.sparse
    assert_same_as_sklearn(result, "r2")


def test_noise_cannot_be_told_from_zero():
    found = column_importances(quick(mixed_table(rows=1000), "linear"))
    assert {each.name for each in found.ranked if not each.clear} == {"noise"}
    assert "'noise'" in found.unclear_remark
    assert "'size'" in found.finding


def test_columns_that_are_too_close_to_rank_share_the_finding():
    assert "about equally" in column_importances(fitted(experiment("xor", "neighbours"))).finding


def test_memorised_noise_is_seldom_called_clear():
    found = column_importances(quick(mixed_table(2, 1500, noise_columns=60), "neighbours"))
    assert sum(each.clear for each in found.ranked if each.name.startswith("more")) <= 4


def test_a_sample_is_of_validation_rows_and_says_so(monkeypatch):
    monkeypatch.setattr(importance, "_SECONDS", 0)
    result = quick(mixed_table(3, rows=3000), "tree")
    found = assert_same_as_sklearn(result, "accuracy")
    assert set(found.positions) < set(result.spec.parts.validation)
    assert f"{len(found.positions)} of the 480" in found.basis


def test_without_validation_rows_it_uses_training_rows_and_never_test_rows():
    result = fitted(experiment(mixed_table(2), "tree", split="80/0/20"))
    found = column_importances(result)
    assert set(found.positions) == set(result.spec.parts.train)
    assert "no validation rows" in found.basis


def test_the_division_into_jobs_changes_no_number(monkeypatch):
    result, progress = quick(mixed_table(2), "forest"), Progress()
    whole = column_importances(result)
    monkeypatch.setattr(cost, "seconds_per_row", lambda result: 1)
    divided = column_importances(result, progress)
    assert [each.drops.tolist() for each in divided.ranked] == [each.drops.tolist() for each in whole.ranked]
    assert list(progress.parts.values()) == [1] * 5
    progress.stop.set()
    with pytest.raises(Cancelled):
        column_importances(result, progress)


def test_twin_columns_are_named_and_shuffled_together():
    random = np.random.default_rng(0)
    size, other = random.normal(size=(2, 800))
    features = pd.DataFrame({"cm": size, "other": other, "inches": size / 2.54 + 0.01 * random.normal(size=800)})
    found = assert_same_as_sklearn(quick(source_of(features, 2 * size + other), "forest"), "r2")
    [twins] = found.alike
    assert twins.columns == ("cm", "inches")
    assert twins.mean > sum(each.mean for each in found.ranked if each.name != "other")


def test_likeness_is_spearmans_correlation_and_cramers_v():
    random = np.random.default_rng(0)
    first, second = random.normal(size=(2, 500))
    features = pd.DataFrame({"a": first, "b": np.exp(second - first)})
    features["c"] = pd.Categorical(pd.cut(features.a, 3, labels=list("xyz")), ordered=False)
    features["d"] = pd.Categorical(pd.qcut(features.b, 4, labels=list("pqrs")), ordered=False)
    found = likeness(features)
    assert found[0, 1] == pytest.approx(abs(spearmanr(features.a, features.b).statistic))
    assert found[2, 3] == pytest.approx(association(pd.crosstab(features.c, features.d).to_numpy()))


def test_a_wide_table_gets_its_likeliest_columns_and_one_bar_for_the_rest():
    found = column_importances(quick(mixed_table(rows=600, noise_columns=300), "boosting", rounds=60))
    assert len(found.ranked) == COLUMNS_OF_A_WIDE_TABLE + 1
    assert {"size", "town", "age", "grade"} <= {each.name for each in found.ranked}
    assert sum(len(each.columns) for each in found.ranked) == 305


def test_a_model_without_a_score_is_refused():
    with pytest.raises(UserError, match="no precision"):
        column_importances(scored_by(quick(mixed_table(2), "linear"), score="precision", threshold=1))


@pytest.mark.parametrize("data", ["spam", "digits"])
def test_words_and_pixels_are_not_listed(data):
    assert column_importances(fitted(experiment(data, "bayes"))) is None
