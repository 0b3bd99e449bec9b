import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from lab.classroom.school import open_school
from lab.classroom.sendings import step_query
from lab.paths import OWN_LESSONS
from lab.server.users import user_for
from lab.sharing.link import Link
from lab.workspace.sessions import session_for
from tests.classroom.hosted import hosted_class
from tests.kit import edit, experiment
from tests.pages.conftest import Visit
from tests.pages.threshold import drag_threshold


@pytest.fixture
def room(tmp_path, monkeypatch, pool):
    monkeypatch.setenv("HOLDOUT_LAB_DATA", str(tmp_path))
    with hosted_class(tmp_path, pool) as made:
        yield made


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


def test_a_teacher_makes_classes_moves_between_them_and_deletes_one(room, entry):
    room.roster.admit("Wilhelmina")
    visit = Visit(entry, token=open_school().teachers.admit_owner()).open("classroom")
    visit.app.text_input(key="new class name").set_value("Year 9")
    assert room.code not in visit.press("Make the class").text
    assert room.code in visit.set("Class", room.id).text and "Wilhelmina" in visit.text
    visit.set("Section", "learners").press("Delete forever")
    assert [each.title for each in open_school().running] == ["Year 9"] and "Wilhelmina" not in visit.text


def test_an_experiment_is_offered_and_taking_it_loses_no_run(room, visit, bar_of):
    own, sent = experiment("circles", "tree"), experiment("xor", "neighbours", "80/10/10", k=7)
    workspace = become(visit, token := room.roster.admit("Ada"), own).open("train").workspace
    assert room.code not in visit.open("classroom").text and "Start a challenge" not in labels(visit.app)
    become(visit, open_school().teachers.admit_owner(), sent).open("classroom").set("Section", "set").press(
        "Send your experiment"
    )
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
    become(visit, room.roster.admit("Ada"), experiment(model="tree")).open("classroom").press(
        "Take the challenge's rows"
    )
    for page in ("data", "split", "train", "evaluate", "cross_validate", "overfitting", "predict", "share"):
        assert "Challenge: " in visit.open(page).text and not visit.app.error
        assert "test rows ·" not in visit.text
    visit.open("classroom").press("Submit this model")
    assert [each.model for each in room.challenge.submissions] == [visit.workspace.state.run.spec.model]


def test_the_teachers_locks_stay_chosen_and_are_sent(room, visit, bar_of):
    become(visit, open_school().teachers.admit_owner(), experiment("xor", "tree")).open("share")
    visit.set("Controls to lock", ["model.depth"]).set("How", "file").set("How", "link")
    assert "lock=model.depth" in visit.app.code[0].value and not visit.workspace.project.locks
    visit.open("classroom").set("Section", "set").press("Send your experiment")
    bar_of(token := room.roster.admit("Ada")).button[0].click().run()
    assert session_for(user_for(token)).own.project.locks.locked == {"model.depth"}


def test_a_challenge_and_ones_own_work_are_both_there_to_go_back_to(room, visit):
    room.start_challenge(experiment("moons"))
    own = become(visit, room.roster.admit("Ada"), experiment("xor", "tree")).open("train").workspace.project
    visit.open("classroom").press("Take the challenge's rows")
    drag_threshold(visit.open("evaluate"), 0.3)
    assert visit.press("Back to your own work").workspace.project == own
    assert "threshold 30%" in visit.open("classroom").press("Take the challenge's rows").text


def guesses(visit):
    return next(each.proto.body for each in visit.app.get("html") if 'class="guesses"' in each.proto.body)


def test_a_learner_waits_for_the_reveal_while_the_teacher_sees_the_guesses(room, entry, tmp_path, monkeypatch):
    (tmp_path / "ours.md").write_text("# Ours\n## One\n### Which way?\n- [x] Up\n- [ ] <b>Down\n\nSo.\n## Two\nBye.")
    monkeypatch.setenv(OWN_LESSONS, str(tmp_path))
    teacher, learner = (
        Visit(entry, token=token) for token in (open_school().teachers.admit_owner(), room.roster.admit("Ada"))
    )
    teacher.open("lessons", lesson="ours").press("Up").press("Send to class")  # their own guess is not the class's
    assert "Wait for your teacher" in learner.open("lessons", lesson="ours").press("Down").text
    assert "**1 of 1**" in teacher.settle().text and "So." not in teacher.text + learner.text
    assert '&lt;b&gt;Down</span><span class=""><i style="width: 80%"></i>1<' in guesses(teacher)
    assert "✓" not in guesses(teacher) and "✓</b> Up" in guesses(teacher.press("Reveal"))
    assert "So." in teacher.text and "The right answer Up" in learner.settle().text
    teacher.press("Next").press("Send to class").press("Back")
    assert "✓</b> Up" in guesses(teacher) and "**1 of 1**" in teacher.text


def test_the_reveal_runs_the_step_for_a_teacher_who_has_not_guessed(room, entry):
    teacher = (
        Visit(entry, token=open_school().teachers.admit_owner())
        .open("lessons", lesson="splitting")
        .press("Send to class")
    )
    assert "What the experiment shows 100%" in teacher.press("Reveal").text and "It scores 100.0%" in teacher.text


def test_a_learner_who_arrives_lands_on_the_sent_experiment_and_keeps_their_own_work(room, entry):
    token, own, sent = room.roster.admit("Ada"), experiment("circles", "tree"), experiment("xor", "neighbours", k=7)
    session = session_for(user_for(token))
    edit(earlier := session.own, own)
    room.sendings.send("experiment", sent.summary, Link(sent).query())
    before, visit = earlier.project, Visit(entry, token=token)
    assert visit.workspace.spec == sent and earlier.project == before and len(session.projects()) == 2
    assert "Your teacher sent an experiment" in Visit(entry, token=token).text  # only shown, as it has been taken
    assert len(session.projects()) == 2


def test_a_learner_lands_on_a_sent_step_but_is_not_pulled_away_from_home(room, entry):
    at_home = Visit(entry, token=room.roster.admit("Ada"))
    room.sendings.send("lesson", "Loss", step_query("loss", 4), ["L1", "L2"])
    assert "step 4 of 6" in Visit(entry, token=room.roster.admit("Bo")).text
    assert "Your teacher sent a lesson step" in at_home.settle().text and "step 4 of 6" not in at_home.text
    assert "step 4 of 6" not in Visit(entry, token=at_home.press("Later").token).text


def test_the_score_is_chosen_before_the_challenge_is_started(room, visit):
    become(visit, open_school().teachers.admit_owner(), experiment("moons")).open("classroom").set(
        "Section", "challenge"
    )
    names = [node.label for node in visit.app.main if node.type in ("selectbox", "button")]
    assert names.index(visit.app.selectbox[1].label) < names.index("Start a challenge")


def test_the_upload_box_says_where_a_learners_file_goes(room, visit):
    become(visit, room.roster.admit("Ada"), experiment()).open("data").set("Kind of data", "own")
    assert "goes to your teacher's computer" in visit.text and "stays on" not in visit.text
