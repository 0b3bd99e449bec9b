import numpy as np
import pytest
from scipy.special import log_expit, logit
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from lab.evaluate.metrics import Decision
from lab.figures.histogram import score_histogram
from lab.models.losses import log_probabilities
from tests.kit import experiment

SPEC = experiment("moons", "neighbours", data_settings={"noise": 0.4})
TRAINING, HELD = SPEC.rows("training"), SPEC.rows("validation")


def mistakes(actual, said):
    _, false_alarms, misses, _ = confusion_matrix(actual, said).ravel()
    return misses, false_alarms


@pytest.mark.parametrize("positive", [0, 1])
def test_the_mistakes_at_every_stop_are_scikit_learns_also_where_votes_tie(positive):
    model = KNeighborsClassifier(10).fit(TRAINING.features, TRAINING.targets)
    chances, actual = model.predict_proba(HELD.features), HELD.targets == positive
    found = score_histogram(log_probabilities(chances), HELD.targets, Decision(positive, 0.004), margins=False)
    assert len(found.thresholds) == 100 and found.thresholds[0] == 0.004 and 0.5 in chances
    for threshold, *counts in zip(found.thresholds, found.misses, found.false_alarms, strict=True):
        said = model.predict(HELD.features) == positive if threshold == 0.5 else chances[:, positive] > threshold
        assert tuple(counts) == mistakes(actual, said)
    assert found.bars.sum(axis=1).tolist() == [actual.sum(), (~actual).sum()]
    assert found.bars[0, :6].sum() == np.sum(actual & (chances[:, positive] <= 0.3))


@pytest.mark.parametrize("threshold", [0.5, 0.002])
def test_margins_are_counted_and_placed_by_their_decision_values(threshold):
    values = SVC(C=30).fit(TRAINING.features, TRAINING.targets).decision_function(HELD.features)
    found = score_histogram(log_expit(np.column_stack([-values, values])), HELD.targets, Decision(1, threshold), True)
    cuts = logit(found.thresholds)
    assert np.sum(found.thresholds == threshold) == 1
    np.testing.assert_allclose(found.places, np.interp(cuts, cuts[[0, -1]], (0, 1)), atol=1e-9)
    for cut, *counts in zip(cuts, found.misses, found.false_alarms, strict=True):
        assert tuple(counts) == mistakes(HELD.targets == 1, values > cut)
    assert found.bars[1, found.bars.shape[1] // 2 :].sum() == np.sum((HELD.targets == 0) & (values > 0))
