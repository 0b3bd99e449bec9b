import json
from threading import Event

import numpy as np
import pytest
from streamlit.components.v2.bidi_component.main import _make_trigger_id

from lab.explain import importance
from lab.explain.importance import column_importances
from lab.notices import Cancelled
from lab.project.project import Project
from tests.explain.kit import people
from tests.kit import experiment, finish, until


def trained(visit, *experiment_parts, **settings):
    return finish(visit.workspace, experiment(*experiment_parts, **settings))


def view(visit, name):
    visit.app.segmented_control[0].set_value(name)
    return visit.settle()


def _component(visit, name):
    return next(each for each in visit.app.get("bidi_component") if name in each.proto.id)


def waterfall(visit):
    return json.loads(_component(visit, "waterfall").proto.json)


def send(visit, name, event, value):
    """What the browser sends. AppTest has no controls for a component."""
    states, events = visit.app._tree.get_widget_states(), json.dumps([{"event": event, "value": value}])
    states.widgets.add(id=_make_trigger_id(_component(visit, name).proto.id, "events"), json_trigger_value=events)
    visit.app._run(states)
    return visit.settle()


def as_number(text):
    return float(text.replace("−", "-").replace(",", "").rstrip("%"))


def test_it_opens_with_a_model_and_changes_nothing(visit):
    spec = visit.workspace.spec
    visit.open("explain")
    assert column_importances(visit.workspace.result).finding in visit.text
    assert visit.workspace.spec == spec
    assert not visit.workspace.undo_stack.earlier


@pytest.mark.parametrize(
    ("data", "model"), [("penguins", "svm"), ("cars", "forest"), ("footballers", "bayes"), ("sine", "tree")]
)
def test_the_numbers_on_screen_add_up_to_the_models_answer(visit, data, model):
    result = trained(visit, data, model)
    assert "causes" in view(visit.open("explain"), "effect").text
    shown = waterfall(view(visit, "row"))
    total = as_number(shown["typical"]["text"]) + sum(as_number(line["text"]) for line in shown["lines"])
    assert total == pytest.approx(as_number(shown["answer"]["text"]))
    outputs, classes = result.outputs("validation")[:1], result.spec.dataset.classes
    if classes:
        assert shown["answer"]["said"] == classes[outputs.argmax()]
    else:
        assert shown["answer"]["at"] == pytest.approx(outputs[0])
    assert not visit.app.error


def test_it_follows_the_chosen_score(visit):
    trained(visit, "footballers", "linear")
    visit.open("explain").set("Which mistake is worse?", "recall")
    assert "Points of recall lost" in visit.text


def test_a_click_on_a_bar_shows_that_columns_effect(visit):
    second = column_importances(trained(visit, "cars", "linear")).ranked[1].name
    send(visit.open("explain"), "chart", "place", [0.1, 1.2])
    assert visit.app.selectbox[0].value == second
    assert f"'{second}'" in visit.text


def test_a_what_if_changes_the_answer_until_the_real_row_is_back(visit):
    trained(visit, people(), "linear")
    real = waterfall(view(visit.open("explain"), "row"))
    weight = next(line for line in real["lines"] if line["name"] == "weight")
    asked = {"row": real["row"], "changes": [["weight", 0]], "added": []}
    changed = waterfall(send(visit, "waterfall", "asked", asked))
    assert changed["answer"]["at"] == pytest.approx(weight["answers"][0]["at"])
    assert changed["real"] == real["answer"] != changed["answer"]
    assert waterfall(send(visit, "waterfall", "asked", asked | {"changes": []})) == real


def test_a_link_or_an_id_names_a_row_but_never_a_test_row(visit):
    parts = trained(visit, people(), "tree").spec.parts.parts
    wanted, other = int(parts["validation"][5]), int(parts["training"][2])
    assert waterfall(visit.open("explain", row=str(wanted)))["row"] == wanted
    for row, word in ((str(parts["test"][0]), "sealed"), ("99999", "no such row"), ("x", "no such row")):
        visit.app.query_params["row"] = row
        visit.app.run()
        assert word in visit.app.error[0].value
        assert waterfall(visit)["row"] == wanted
    shown = waterfall(visit.set("Find a row by id or number", f"P-{other:03}"))
    assert shown["row"] == other
    assert "training row" in shown["about"]


def test_next_mistake_goes_to_a_validation_row_that_the_model_gets_wrong(visit):
    result = trained(visit, "footballers", "tree")
    wrong = result.outputs("validation").argmax(axis=1) != result.spec.rows("validation").targets
    positions = np.sort(result.spec.parts.validation[wrong])
    start = waterfall(view(visit.open("explain"), "row"))["row"]
    assert waterfall(visit.press("Next mistake"))["row"] == positions[positions > start][0]


def test_other_data_starts_afresh(visit):
    trained(visit, "cars", "tree")
    view(view(visit.open("explain"), "effect"), "row").press("Next row")
    result = trained(visit, "iris", "tree")
    assert waterfall(visit.settle())["row"] == result.spec.parts.validation[0]
    assert view(visit, "effect").app.selectbox[0].value in result.spec.dataset.rows.features


def test_slow_work_can_be_cancelled_and_does_not_start_again_by_itself(visit, monkeypatch):
    started = []

    def slow(result, items, predictions, job, progress):
        started.append(Event())
        progress.stop.wait()
        started[-1].set()
        raise Cancelled

    trained(visit, "iris", "tree")
    with monkeypatch.context() as patch:
        patch.setattr(importance, "in_jobs", slow)
        visit.app.switch_page("pages/explain/page.py").run()
        until(lambda: started)
        assert "cancelled" in visit.press("Cancel").text
        until(started[0].is_set)
        assert len(started) == 1
    assert "relies most" in visit.press("Start again").text


def test_a_model_without_a_score_says_what_to_do(visit):
    trained(visit, "footballers", "linear")
    visit.workspace.change(Project.with_changes, "scoring", {"score": "precision", "threshold": 1})
    assert "Choose another score" in visit.open("explain").app.error[0].value


@pytest.mark.parametrize(("data", "word"), [("spam", "one text"), ("digits", "one picture")])
def test_words_and_pixels_lead_to_predict(visit, data, word):
    trained(visit, data, "bayes")
    assert word in visit.open("explain").text
    assert not visit.app.segmented_control
