import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from lab.classroom.archive import stored_classes
from lab.classroom.hosting import set_classroom
from lab.classroom.records import Records, records_path
from lab.classroom.room import Classroom
from lab.server.users import user_for
from lab.workspace.sessions import session_for
from tests.kit import edit, experiment


@pytest.fixture
def room(tmp_path, monkeypatch, pool):
    monkeypatch.setenv("HOLDOUT_LAB_DATA", str(tmp_path))
    set_classroom(made := Classroom(Records(records_path()), pool, ["http://127.0.0.1:1"]))
    yield made
    set_classroom(None)
    made.close()


def become(visit, token, spec):
    visit.app.session_state.token = token
    edit(visit.session.own, spec)
    return visit


@pytest.fixture
def bar_of(monkeypatch):
    """The bar on its own, since AppTest runs a page without the `main` around it."""
    monkeypatch.setattr("streamlit.switch_page", lambda page: st.rerun())

    def start(token):
        app = AppTest.from_string("from pages.classroom.bar import class_bar\nclass_bar()", default_timeout=90)
        app.session_state.token = token
        return app.run()

    return start


def labels(app):
    return [button.label for button in app.button]


def test_without_a_class_the_page_tells_how_to_start_and_deletes_stored_records(room, visit):
    room.admit("Wilhelmina")
    set_classroom(None)
    assert "holdout-lab --classroom" in visit.open("classroom").text and "Wilhelmina" in visit.text
    assert "No class is stored" in visit.press("Delete forever").text and stored_classes(room.records) == []


def test_an_experiment_is_offered_and_taking_it_loses_no_run(room, visit, bar_of):
    own, sent = experiment("circles", "tree"), experiment("xor", "neighbours", "80/10/10", k=7)
    workspace = become(visit, token := room.admit("Ada"), own).open("train").workspace
    assert room.code not in visit.open("classroom").text and "Start a challenge" not in labels(visit.app)
    become(visit, room.admit_teacher(), sent).open("classroom").press("Send your experiment")
    bar = bar_of(token)
    assert "Your teacher sent an experiment" in bar.markdown[0].value and workspace.spec == own
    bar.button[0].click().run()
    assert (
        workspace.spec == sent
        and own in [entry.spec for entry in workspace.project.history]
        and labels(bar_of(token)) == []
    )


@pytest.mark.parametrize("data", ["sine", "fruit"])
def test_the_challenges_rows_work_on_every_page_without_a_test_set(room, visit, data):
    room.start_challenge(experiment(data, data_settings={"pictures": 40, "side": 4} if data == "fruit" else {}))
    become(visit, room.admit("Ada"), experiment(model="tree")).open("classroom").press("Take the challenge's rows")
    for page in ("data", "split", "train", "evaluate", "cross_validate", "overfitting", "predict", "share"):
        assert "Challenge: " in visit.open(page).text and not visit.app.error
        assert "test rows ·" not in visit.text
    visit.open("classroom").press("Submit this model")
    assert [each.model for each in room.challenge.submissions] == [visit.workspace.state.run.spec.model]


def test_the_teachers_locks_stay_chosen_and_are_sent(room, visit, bar_of):
    become(visit, room.admit_teacher(), experiment("xor", "tree")).open("share")
    visit.set("Controls to lock", ["model.depth"]).set("How", "Save or open").set("How", "Link")
    assert "lock=model.depth" in visit.app.code[0].value and not visit.workspace.project.locks
    visit.open("classroom").press("Send your experiment")
    bar_of(token := room.admit("Ada")).button[0].click().run()
    assert session_for(user_for(token)).own.project.locks.locked == {"model.depth"}


def test_a_challenge_and_ones_own_work_are_both_there_to_go_back_to(room, visit):
    room.start_challenge(experiment("moons"))
    own = become(visit, room.admit("Ada"), experiment("xor", "tree")).open("train").workspace.project
    visit.open("classroom").press("Take the challenge's rows").open("evaluate").set("Threshold", 0.3)
    assert visit.press("Back to your own work").workspace.project == own
    assert "threshold 30%" in visit.open("classroom").press("Take the challenge's rows").text


def test_a_learner_waits_for_the_reveal_while_the_teacher_sees_the_guesses(room):
    def lesson():
        import streamlit as st

        from pages.lessons.guesses import awaiting_reveal, note_guess, teacher_panel

        teacher_panel("overfitting", 2, "Overfitting", ["Up", "<b>Down"])
        st.button("Guess", on_click=note_guess, args=("overfitting", 2, 1))
        st.text(str(awaiting_reveal("overfitting", 2)))

    teacher, learner = (AppTest.from_function(lesson, default_timeout=90) for _ in range(2))
    teacher.session_state.token, learner.session_state.token = room.admit_teacher(), room.admit("Ada")
    assert learner.run().text[0].value == "False" and labels(learner) == ["Guess"]
    teacher.run().button[0].click().run()
    assert learner.button[0].click().run().text[0].value == "True"
    teacher.button[1].click().run()  # the teacher's own guess is not the class's
    assert teacher.text[0].value == "False" and "1 of 1" in teacher.markdown[0].value
    assert '&lt;b&gt;Down</span><span><i style="width: 85%"></i>1<' in teacher.get("html")[0].proto.body
    assert labels(teacher)[0] == "Reveal"
    teacher.button[0].click().run()
    assert learner.run().text[0].value == "False"


def test_the_upload_box_says_where_a_learners_file_goes(room, visit):
    become(visit, room.admit("Ada"), experiment()).open("data").set("Kind of data", "Your own")
    assert "goes to your teacher's computer" in visit.text and "stays on" not in visit.text
