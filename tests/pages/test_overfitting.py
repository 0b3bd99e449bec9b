import json

import pytest
from sklearn.tree import DecisionTreeClassifier

from lab.instruments.catalog import INSTRUMENTS
from lab.project.locks import Locks
from lab.project.project import Project
from tests.kit import edit, experiment

DEEP = experiment("singapore", "tree", depth=30, data_settings={"points": 750, "label_noise": 0.25})


def ask(visit, key):
    visit.app.button(f"open {key}").click()
    return visit.settle()


def slider(visit):
    sent = (json.loads(each.proto.json) for each in visit.app.get("bidi_component") if each.proto.json)
    return next(data for data in sent if "drawing" in data)


def test_it_opens_on_real_overfitting_and_changes_nothing(visit):
    before = visit.workspace.project
    shown = slider(visit.open("overfitting"))
    stop = shown["drawing"]["stops"][shown["start"]]
    training, validation, truth = stop["scores"]
    assert stop["kind"] == "flexible" and training > max(validation, truth) + 0.15 and stop["line"] and stop["shading"]
    after = visit.workspace.project
    assert (after.spec, after.history, after.instrument) == (before.spec, (), None)
    assert not visit.workspace.undo_stack.earlier


def test_your_own_experiment_opens_at_your_setting_and_a_lock_takes_the_button_away(visit):
    edit(visit.workspace, spec := experiment("penguins", "tree", depth=3))
    shown = slider(visit.open("overfitting").set("What to show", "own"))
    stop = shown["drawing"]["stops"][shown["start"]]
    assert stop["setting"] == "Depth: 3" and shown["inUse"] == shown["start"] and shown["action"]
    assert len(stop["scores"]) == 2 and "slice" in visit.text and visit.workspace.spec == spec
    visit.workspace.change(Project.having, locks=Locks(locked=frozenset({"model.depth"})))
    assert not slider(visit.settle())["action"]


def test_the_truth_card_trains_a_network_that_has_not_been_trained(visit):
    edit(visit.workspace, experiment("moons", "network", epochs=5))
    assert "the model scores" in ask(visit.open("overfitting"), "truth").text
    assert slider(visit.press("All questions"))["drawing"]["stops"]


@pytest.mark.parametrize("key", ["truth", "recognition"])
def test_a_question_that_your_data_cannot_answer_opens_on_an_example(visit, key):
    edit(visit.workspace, spec := experiment("iris", "tree"))
    text = ask(visit.open("overfitting"), key).text
    assert "this is an example" in text and "model scores" in text
    assert not visit.app.error and visit.workspace.spec == spec


def test_the_pictures_of_a_slice_say_so_and_differ_by_their_mistakes(visit):
    edit(visit.workspace, experiment("penguins", "tree"))
    assert "These pictures are slices" in ask(visit.open("overfitting"), "complexity").text
    bodies = [each.proto.body for each in visit.app.get("html") if "tiles one" in each.proto.body]
    assert len({body.split('"')[3] for body in bodies}) == len(bodies) > 1


def test_the_truth_is_shown_on_request_and_equals_scikit_learns_score(visit):
    training, fresh = DEEP.rows("training"), DEEP.data.fresh(50_000)
    truth = (
        DecisionTreeClassifier(max_depth=30, random_state=0)
        .fit(training.features.values, training.targets)
        .score(fresh.features.values, fresh.targets)
    )
    edit(visit.workspace, DEEP)
    assert "the model scores" not in visit.open("overfitting").text
    text = ask(visit, "truth").text
    shown = float(text.split("the model scores ")[1][:4]) / 100
    assert shown == pytest.approx(truth, abs=0.01) and "best possible score is 75.0%" in text and "km² of land" in text
    assert "A real project never has the true rule" in text and visit.workspace.project.times_opened(DEEP) == 0


@pytest.mark.parametrize("key", [key for key in INSTRUMENTS if key != "recognition"])
def test_each_instrument_ends_in_its_sentence(visit, key):
    edit(visit.workspace, experiment("moons", "bayes", data_settings={"points": 100}))
    text = ask(visit.open("overfitting"), key).text
    (analysis,) = (task.value for task in visit.workspace.tasks if hasattr(task.value, "details"))
    assert analysis.sentence in text and analysis.details[0] in text and not visit.app.error


def test_a_card_is_open_only_until_you_arrive_again_or_if_the_address_names_it(visit):
    edit(visit.workspace, experiment("moons", "bayes", data_settings={"points": 100}))
    ask(visit.open("overfitting"), "complexity")
    visit.app.query_params.clear()
    assert visit.open("overfitting", instrument="complexity").workspace.project.instrument
    assert "instrument" not in visit.open("share").app.code[0].value
    visit.app.query_params.clear()
    assert slider(visit.open("overfitting")) and "instrument" not in visit.app.query_params


def test_equal_scores_get_their_own_sentence_and_a_possible_axis(visit):
    edit(visit.workspace, experiment("drawing", "neighbours", k=1))
    assert "100.0% on every split" in ask(visit.open("overfitting"), "lottery").text
    sent = (json.loads(each.proto.json) for each in visit.app.get("bidi_component") if each.proto.json)
    axis = json.loads(next(data["figure"] for data in sent if "figure" in data))["layout"]["xaxis"]
    assert 1 <= axis["autorangeoptions"]["clipmax"] < 1.01 and axis["autorangeoptions"]["include"][0] > 0.85


def test_a_card_opens_again_with_its_settings(visit):
    edit(visit.workspace, experiment("moons", "tree", data_settings={"points": 60}))
    ask(visit.open("overfitting"), "variance").workspace.change(
        Project.with_changes, "instrument", {"full_model": True}
    )
    assert ask(visit.press("All questions"), "variance").workspace.project.instrument.full_model
