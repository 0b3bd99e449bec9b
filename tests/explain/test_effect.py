import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import partial_dependence

from lab.explain.effect import MOST_CATEGORIES, column_effect
from tests.explain.kit import EVERY_MODEL, as_sklearn, mixed_table, quick
from tests.kit import experiment, fitted, source_of


@pytest.mark.parametrize(("model", "classes"), [each for each in EVERY_MODEL if each[0] != "svm" or not each[1]])
def test_the_curves_equal_scikit_learns(model, classes):
    result = quick(mixed_table(classes), model)
    for column in ("size", "grade"):
        effect = column_effect(result, column, classes - 1 if classes else None)
        features, grid = result.spec.dataset.rows.take(effect.positions).features, {column: effect.values}
        theirs = partial_dependence(as_sklearn(result), features, [column], custom_values=grid, kind="both")
        np.testing.assert_allclose(effect.mean, theirs.average[-1], atol=1e-5)
        np.testing.assert_allclose(effect.curves, theirs.individual[-1], atol=1e-5)
    assert set(effect.positions) == set(result.spec.parts.validation)


def test_an_svm_shows_its_decision_value():
    result = quick(mixed_table(2), "svm")
    effect = column_effect(result, "size")
    rows = result.spec.rows("validation").features.assign(size=effect.values[5])
    theirs = result.remote.ask(1, _DecisionFunction(rows))
    np.testing.assert_allclose(effect.curves[:, 5], theirs, atol=1e-8)
    assert effect.scale.kind == "decision value"


class _DecisionFunction:
    def __init__(self, rows):
        self.rows = rows

    def __call__(self, pipeline):
        return pipeline.estimator.fitted.decision_function(pipeline.estimator.fold.encoder.encode(self.rows))


def test_a_gap_is_a_category_of_its_own():
    effect = column_effect(quick(mixed_table(), "linear"), "town")
    assert effect.labels == ["north", "south", "west", "(missing)"]
    assert effect.mean[1] - effect.mean[0] == pytest.approx(2, abs=0.2)
    assert "is 'south'" in effect.finding


@pytest.mark.parametrize(("column", "word"), [("size", "rises"), ("age", "falls"), ("noise", "hardly")])
def test_the_finding_says_which_way(column, word):
    assert word in column_effect(quick(mixed_table(), "linear"), column).finding


def test_a_flat_average_does_not_hide_opposite_effects():
    result = fitted(experiment("xor", "neighbours"))
    assert "in some rows" in column_effect(result, result.spec.dataset.rows.features.columns[0]).finding


def test_only_the_commonest_categories_are_shown():
    towns = np.repeat([f"town {number}" for number in range(20)], np.arange(20) * 10 + 10)
    source = source_of(pd.DataFrame({"town": pd.Categorical(towns)}), np.arange(len(towns), dtype=float))
    effect = column_effect(quick(source, "tree"), "town")
    assert len(effect.values) == MOST_CATEGORIES
    assert "town 19" in effect.values
    assert "8 rarer categories" in effect.method[-1]
