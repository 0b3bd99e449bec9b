import pytest
from sklearn.tree import DecisionTreeClassifier

from lab.instruments.catalog import INSTRUMENTS
from tests.kit import edit, experiment

DEEP = experiment("singapore", "tree", depth=30, data_settings={"points": 750, "label_noise": 0.25})


def test_the_truth_is_shown_on_request_and_equals_scikit_learns_score(visit):
    training, fresh = DEEP.rows("training"), DEEP.data.fresh(50_000)
    truth = (
        DecisionTreeClassifier(max_depth=30, random_state=0)
        .fit(training.features, training.targets)
        .score(fresh.features, fresh.targets)
    )
    edit(visit.workspace, DEEP)
    assert "fresh points" not in visit.open("overfitting").text
    text = visit.press("Reveal the truth").text
    shown = float(text.split("the model scores ")[1][:4]) / 100
    assert shown == pytest.approx(truth, abs=0.01) and "the noise allows 75.0%" in text and "km² of land" in text
    assert "Real projects never have the true rule" in text and visit.workspace.project.times_opened(DEEP) == 0


@pytest.mark.parametrize("key", [key for key in INSTRUMENTS if key != "recognition"])
def test_each_instrument_ends_in_its_sentence(visit, key):
    edit(visit.workspace, experiment("moons", "bayes", data_settings={"points": 100}))
    text = visit.open("overfitting").set("Instrument", key).text
    (analysis,) = (task.value for task in visit.workspace.tasks if hasattr(task.value, "sentence"))
    assert analysis.sentence[:25] in text and not visit.app.error
