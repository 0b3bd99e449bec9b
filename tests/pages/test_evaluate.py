import numpy as np
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lab.notices import percent
from tests.kit import edit, experiment
from tests.pages.conftest import Visit

NEIGHBOURS = experiment("moons", "neighbours", scaling=False, data_settings={"noise": 0.3})


DEEP = experiment("singapore", "tree", depth=30, data_settings={"points": 750, "label_noise": 0.25})


def test_evaluate_shows_scikit_learns_numbers_at_any_threshold(visit):
    training, held = NEIGHBOURS.rows("training"), NEIGHBOURS.rows("validation")
    claimed = KNeighborsClassifier().fit(training.features, training.targets).predict_proba(held.features)[:, 1]
    edit(visit.workspace, NEIGHBOURS)
    for threshold in (0.5, 0.1):
        text, said = visit.open("evaluate").set("Threshold", threshold).text, claimed > threshold
        assert f"Accuracy {percent(metrics.accuracy_score(held.targets, said))} likely" in text
        assert f"Precision {percent(metrics.precision_score(held.targets, said))} for 'B'" in text
        assert f"Recall {percent(metrics.recall_score(held.targets, said))} for 'B'" in text
    assert f"Area under it: {metrics.roc_auc_score(held.targets, claimed):.3f}" in text


def test_the_test_set_opens_only_on_request_and_is_fair_once(visit):
    edit(visit.workspace, NEIGHBOURS)
    visit.open("evaluate").set("Rows to judge it on", "test")
    assert "The test set is sealed" in visit.text and "Accuracy" not in visit.text
    assert "First opening" in visit.press("Open the test set for this model").text
    assert "Threshold: 50%" in visit.text and not visit.app.select_slider
    visit.workspace.dial("k", 1, settled=True)
    assert "Accuracy" not in visit.settle().set("Rows to judge it on", "test").text
    assert "no longer a fair estimate" in visit.press("Open the test set for this model").text


def test_a_moved_threshold_is_the_same_on_every_page_and_after_a_reload(visit, entry):
    spec, threshold = experiment("breast_cancer", "linear"), 0.01
    rows = {part: spec.rows(part) for part in ("training", "validation")}
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(
        rows["training"].features, rows["training"].targets
    )
    said = model.predict_proba(rows["validation"].features)[:, spec.dataset.positive] > threshold
    accuracy = percent(np.mean(said == (rows["validation"].targets == spec.dataset.positive)))
    edit(visit.workspace, spec)
    visit.open("evaluate").set("Threshold", threshold)
    reloaded = Visit(entry, dict(visit.app.query_params), visit.token).open("evaluate")
    assert f"Accuracy {accuracy} likely" in reloaded.text and "at a threshold of 1%" in reloaded.text
    assert "threshold costs accuracy" in reloaded.text
    assert "threshold 1% The first run Accuracy" in reloaded.open("compare").set("What to compare", "Your runs").text
    assert f"% {accuracy} " in reloaded.text and "threshold 1%" in reloaded.open("cross_validate").text


def test_a_threshold_moved_after_the_opening_seals_the_test_set_and_offers_the_way_back(visit):
    edit(visit.workspace, NEIGHBOURS)
    visit.open("evaluate").set("Rows to judge it on", "test").press("Open the test set for this model")
    visit.set("Rows to judge it on", "validation").set("Threshold", 0.9).set("Rows to judge it on", "test")
    assert "Accuracy" not in visit.text and "First opening" in visit.press("Go back to 50%").text


def test_a_stale_result_says_what_changed(visit):
    edit(visit.workspace, experiment(epochs=3))
    visit.open("evaluate").press("Train it now").open("train").set("Hidden layers", "4")
    assert "stale: they belong to run 1. Changed since: Hidden layers: 64, 32 → 4" in visit.open("evaluate").text


def test_the_best_threshold_is_found_without_a_new_run(visit):
    edit(visit.workspace, experiment("olympians", "linear"))
    visit.open("evaluate").press("Find the best threshold")
    result = visit.workspace.result
    assert result.spec.scoring.threshold < 0.1 and result.headline("validation") > 0.53 and result.run.number == 1


def test_a_verdict_is_on_train_and_evaluate_and_its_remedy_can_be_kept(visit):
    edit(visit.workspace, DEEP)
    assert (
        "overfitting.** Refitted on 5 folds" in visit.open("train").text
        and "overfitting.**" in visit.open("evaluate").text
    )
    assert "Validation went from" in visit.press("smallest leaf 10").text and visit.workspace.spec == DEEP
    assert visit.press("Keep this remedy").workspace.result.spec.model.smallest_leaf == 10
