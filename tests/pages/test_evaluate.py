import re

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lab.data.own import OwnTable
from lab.evaluate.view import View, projection_of
from lab.figures.maps import Map
from lab.notices import percent
from lab.project.locks import Locks
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.workspace import analyses
from tests.kit import edit, experiment, until
from tests.pages.conftest import Visit
from tests.pages.threshold import drag_threshold, histogram

NEIGHBOURS = experiment("moons", "neighbours", scaling=False, data_settings={"noise": 0.3})


DEEP = experiment("singapore", "tree", depth=30, data_settings={"points": 750, "label_noise": 0.25})


def test_evaluate_shows_scikit_learns_numbers_at_any_threshold(visit):
    training, held = NEIGHBOURS.rows("training"), NEIGHBOURS.rows("validation")
    claimed = KNeighborsClassifier().fit(training.features, training.targets).predict_proba(held.features)[:, 1]
    edit(visit.workspace, NEIGHBOURS)
    for threshold in (0.5, 0.1):
        text, said = drag_threshold(visit.open("evaluate"), threshold).text, claimed > threshold
        assert f"gets {np.sum(said == held.targets)} of {len(held)} rows right" in text
        assert f"Accuracy {percent(metrics.accuracy_score(held.targets, said))} likely" in text
        assert f"Precision {percent(metrics.precision_score(held.targets, said))} for 'B'" in text
        assert f"Recall {percent(metrics.recall_score(held.targets, said))} for 'B'" in text
    visit.app.session_state["threshold curves"] = True
    visit.app.run()
    assert f"(AUC) is {metrics.roc_auc_score(held.targets, claimed):.3f}" in visit.text


def test_the_test_set_opens_only_on_request_and_is_fair_once(visit):
    edit(visit.workspace, NEIGHBOURS)
    visit.open("evaluate").set("Rows to judge it on", "test")
    assert "The test set is sealed" in visit.text and "Accuracy" not in visit.text
    assert "First opening" in visit.press("Open the test set for this model").text
    assert "threshold stays at 50%" in visit.text and histogram(visit)["fixed"]
    assert drag_threshold(visit, 0.2).workspace.spec == NEIGHBOURS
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
    drag_threshold(visit.open("evaluate"), threshold)
    reloaded = Visit(entry, dict(visit.app.query_params), visit.token).open("evaluate")
    assert f"Accuracy {accuracy} likely" in reloaded.text and "at a threshold of 1%" in reloaded.text
    assert "threshold costs accuracy" in reloaded.text
    assert "threshold 1% The first run Accuracy" in reloaded.open("compare").set("What to compare", "Your runs").text
    assert f"% {accuracy} " in reloaded.text and "threshold 1%" in reloaded.open("cross_validate").text


def test_a_threshold_moved_after_the_opening_seals_the_test_set_and_offers_the_way_back(visit):
    edit(visit.workspace, NEIGHBOURS)
    visit.open("evaluate").set("Rows to judge it on", "test").press("Open the test set for this model")
    drag_threshold(visit.set("Rows to judge it on", "validation"), 0.9).set("Rows to judge it on", "test")
    assert "Accuracy" not in visit.text and "First opening" in visit.press("Go back to 50%").text


def test_a_stale_result_says_what_changed(visit):
    edit(visit.workspace, experiment(epochs=3))
    visit.open("evaluate")
    edit(visit.workspace, experiment(epochs=3, layers=(4,)))
    assert re.search("from run 1, which had other settings.*64, 32 → 4", visit.open("evaluate").text)
    assert visit.workspace.project.runs_started == 1


def test_the_best_threshold_is_found_without_a_new_run(visit):
    edit(visit.workspace, experiment("olympians", "linear"))
    assert "misses the rare class" in visit.open("evaluate").text and "The model finds 0 of the" in visit.text
    assert [each.label for each in visit.app.button if "threshold" in each.label] == ["Find the best threshold"]
    visit.press("Find the best threshold")
    result = visit.workspace.result
    assert result.spec.scoring.threshold < 0.1 and result.headline("validation") > 0.53 and result.run.number == 1


def test_a_verdict_is_on_train_and_evaluate_and_its_remedy_can_be_kept(visit):
    edit(visit.workspace, DEEP)
    for page in ("train", "evaluate"):
        assert re.search(r"Verdict: \w+ overfitting", visit.open(page).text)
    [shown] = (each.proto.body for each in visit.app.get("html") if 'class="gap"' in each.proto.body)
    assert len(re.findall(r">[\d.]+%<", shown)) == 2 and "several splits" in shown
    [best] = (each.label for each in visit.app.button if each.label.startswith("Try"))
    assert "validation score went from" in visit.press(best).text and visit.workspace.spec == DEEP
    remedies = analyses.verdict(visit.workspace, visit.workspace.result).value.remedies
    assert remedies[0].changes in visit.text and remedies[1].changes in visit.press(remedies[1].description).text
    assert visit.press("Keep this change").workspace.result.spec == remedies[1].spec != DEEP


def test_a_dragged_threshold_is_one_undo_step_and_a_lock_holds_it(visit):
    edit(visit.workspace, NEIGHBOURS)
    assert drag_threshold(visit.open("evaluate"), 0.3).workspace.spec.scoring.threshold == 0.3
    assert histogram(visit.press("Undo"))["threshold"] == 0.5
    visit.workspace.change(Project.having, locks=Locks(locked=frozenset({"scoring.threshold"})))
    assert histogram(visit.settle())["fixed"] and drag_threshold(visit, 0.3).workspace.spec == NEIGHBOURS


def while_training(visit, page):
    edit(visit.workspace, experiment("moons", layers=(4,), epochs=5000))
    visit.workspace.set_speed("medium")
    visit.app.switch_page(f"pages/{page}/page.py").run()
    until(lambda: visit.workspace.state.shown_step > 3)
    assert not visit.app.run().exception and visit.workspace.state.training
    return int(re.search(r"You see the model at epoch (\d+)", visit.text)[1])


@pytest.mark.parametrize(
    ("page", "answer"), [("evaluate", r"gets \d+ of \d+ rows right"), ("predict", r"says \w .*?%")]
)
def test_a_model_in_training_answers_as_it_does_when_stopped_at_the_named_epoch(visit, page, answer):
    epoch, moving = while_training(visit, page), re.search(answer, visit.text)[0]
    assert not visit.workspace.tasks.find("verdict") and "Verdict:" not in visit.text
    until(lambda: visit.workspace.state.shown_step > epoch + 3)
    assert visit.press("Stop here").workspace.result.step == epoch
    assert moving in visit.text and "still training" not in visit.text


def test_the_test_set_stays_sealed_until_training_stops(visit):
    while_training(visit, "evaluate")
    visit.app.segmented_control[1].set_value("test").run()
    assert not [each for each in visit.app.button if "Open the test set" in each.label]
    assert "First opening" in visit.press("Stop training here").press("Open the test set for this model").text


def test_the_first_model_starts_by_itself_without_an_undo_step_and_not_again_after_a_reset(visit):
    edit(visit.workspace, spec := experiment(epochs=3))
    steps = len(visit.workspace.undo_stack.earlier)
    assert "rows right" in visit.open("evaluate").text
    assert visit.workspace.spec == spec and len(visit.workspace.undo_stack.earlier) == steps
    visit.workspace.reset()
    assert "no model yet" in visit.open("predict").text and visit.workspace.project.runs_started == 1
    assert "The model says" in visit.press("Train it now").text


def test_a_files_predictions_stay_at_one_epoch_while_the_model_trains(visit):
    while_training(visit, "predict")
    rows = visit.workspace.spec.rows("validation").features.to_csv(index=False).encode()
    visit.app.file_uploader[0].set_value(("new.csv", rows, "text/csv")).run()

    def epoch():
        return int(re.search(r"come from the model at epoch (\d+)", visit.text)[1])

    first = epoch()
    until(lambda: visit.workspace.state.shown_step > first + 3)
    assert visit.app.run() and epoch() == first
    next(each for each in visit.app.button if each.label == "Use the newest model").click().run()
    assert epoch() > first


def test_an_own_tables_comment_box_starts_empty_and_its_date_axis_shows_dates(visit):
    draw, days = np.random.default_rng(0), pd.date_range("2021-03-01", periods=120, freq="9D")
    words = ["late", "kind", "teacher", "room", "cold", "exam", "friend", "noisy", "bus", "lunch", "fun", "hard"]
    comments = [" ".join(draw.choice(words, 9)) for _ in days]
    frame = pd.DataFrame({"day": days, "hours": draw.normal(size=120), "comment": comments})
    file = Upload("own.csv", frame.assign(passed=draw.choice(["yes", "no"], 120)).to_csv(index=False).encode())
    visit.workspace.change(Project.with_data, OwnTable(file=file, target="passed"))
    visit.workspace.change(Project.with_model, "linear")
    assert [box.value for box in visit.open("predict").app.text_area] == [""] and "The model says" in visit.text
    dataset = visit.workspace.spec.dataset
    axis = Map(dataset, projection_of(dataset, View("day", "hours"))).figure.layout.xaxis
    assert list(axis.ticktext) == ["2022", "2023", "2024"] and list(axis.tickvals) == [2022, 2023, 2024]
