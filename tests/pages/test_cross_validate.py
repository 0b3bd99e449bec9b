import numpy as np
from sklearn import model_selection
from sklearn.neighbors import KNeighborsClassifier

from lab.notices import percent
from tests.kit import edit, experiment

NEIGHBOURS = experiment("moons", "neighbours", scaling=False, data_settings={"noise": 0.3})


def test_cross_validation_shows_scikit_learns_mean_and_goes_stale(visit):
    rows = NEIGHBOURS.dataset.rows.take(NEIGHBOURS.parts.outside_test)
    folds = model_selection.StratifiedKFold(5, shuffle=True, random_state=0)
    scores = model_selection.cross_val_score(KNeighborsClassifier(), rows.features, rows.targets, cv=folds)
    edit(visit.workspace, NEIGHBOURS)
    text = visit.open("cross_validate").press("Run 5 folds").text
    assert (
        f"Mean accuracy {percent(scores.mean())}" in text
        and f"Standard deviation {percent(np.std(scores, ddof=1))}" in text
    )
    assert "stale. Changed since: Folds: 5 → 3" in visit.set("Folds", 3).text
