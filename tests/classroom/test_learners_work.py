from functools import partial

import pytest

from lab.classroom.gallery import gallery, model_at_step, own_model
from lab.classroom.stored_work import assignment_key, own_key, read_work
from lab.classroom.work_view import run_view
from lab.jobs.executor import InlineExecutor
from lab.jobs.progress import Progress
from lab.lessons.catalog import load_lessons
from lab.storage.store import store
from lab.views.blocks import Columns, Table
from lab.workspace import sessions
from lab.workspace.autosave import AUTOSAVE
from tests.kit import experiment, finish


@pytest.fixture
def learner_with(room, pool):
    def make(*specs, key=None):
        learner = room.roster.add(f"Learner {len(room.learners)}")
        session = sessions.session_for(learner.user)
        workspace = session.workspace(key or session.own_key)
        results = [finish(workspace, spec) for spec in specs]
        AUTOSAVE.flush()
        return learner, workspace, results

    yield make
    for learner in room.learners:
        room.remove(learner)


def view_of(learner):
    work = read_work(learner.user, own_key(learner.user))
    blocks = run_view(work, work.latest, InlineExecutor(), Progress())
    return [part for block in blocks if isinstance(block, Columns) for column in block.columns for part in column]


def tiles_of(room, find=own_model):
    return {tile.learner: tile for tile in gallery(room.learners, find, "#000000", InlineExecutor(), Progress())}


def test_looking_changes_and_wakes_nothing(room, learner_with):
    learner, workspace, [result] = learner_with(experiment(model="tree"))
    session, project = sessions.session_for(learner.user), workspace.project
    session.idle_seconds = 0  # or the check that runs every two seconds would bring the learner back
    session.set_away(True)
    stored, seen = store().project(learner.user, session.own_key), session.seen
    [scores] = [part for part in view_of(learner) if isinstance(part, Table)]
    tiles_of(room)
    assert (session.away, session.seen) == (True, seen) and workspace.project is project
    AUTOSAVE.flush()
    assert store().project(learner.user, session.own_key) == stored
    session.idle_seconds = sessions.AWAY_SECONDS
    session.set_away(False)
    assert scores.rows[0][:3] == ["Accuracy", *(f"{result.headline(part):.1%}" for part in ("training", "validation"))]


def test_the_test_set_shows_only_after_the_learner_has_opened_it(learner_with):
    learner, workspace, [result] = learner_with(experiment(model="tree", data_settings={"points": 100}))

    def shown():
        parts = view_of(learner)
        dots = {x for trace in parts[0].figure.data if trace.mode == "markers" for x in trace.x}
        test_rows = set(result.spec.rows("test").features["x"])
        return "Test" in next(part.header for part in parts if isinstance(part, Table)), bool(dots & test_rows)

    assert shown() == (False, False) and not workspace.project.openings
    workspace.open_test_set(result)
    AUTOSAVE.flush()
    assert shown() == (True, True)


def test_models_of_like_data_share_their_axes_and_text_has_no_picture(room, learner_with):
    narrow, _, [result] = learner_with(experiment(model="tree"))
    wide = learner_with(experiment(model="linear", data_settings={"noise": 1, "seed": 3}))[0]
    curve, text = learner_with(experiment("sine", "tree"))[0], learner_with(experiment("spam", "bayes"))[0]
    learner_with()
    tiles = tiles_of(room)
    assert tiles.keys() == {narrow, wide, curve, text}
    assert tiles[narrow].axes is tiles[wide].axes is not tiles[curve].axes and max(tiles[wide].axes.up.ticks) <= 100
    assert tiles[narrow].scores == {part: result.headline(part) for part in ("training", "validation")}
    assert not tiles[text].picture and tiles[text].scores["validation"] > 0.9


def test_the_order_does_not_follow_the_roll(room, learner_with):
    for _ in range(4):
        learner_with(experiment(model="bayes", data_settings={"points": 20}))
    assert len({tuple(tiles_of(room)) for _ in range(6)}) > 1  # all the same once in eight million


def test_a_steps_model_is_found_after_the_learner_has_gone_on(room, learner_with):
    second, third = load_lessons()[0]["examples"].steps[1:3]
    tuned = second.link.spec.having(model=second.link.spec.model.changed(k=25))
    learner = learner_with(second.link.spec, tuned, third.link.spec, key=assignment_key(1))[0]
    learner_with(third.link.spec, key=assignment_key(1))
    assert {
        who: tile.spec for who, tile in tiles_of(room, partial(model_at_step, assignment_key(1), second)).items()
    } == {learner: tuned}


def test_a_learner_is_told_also_after_a_restart(open_room):
    room = open_room()
    ada, bo = (room.roster.add(name).id for name in ("Ada", "Bo"))
    room.looks.note(ada)
    with room.looks.looking_at(ada):
        assert [room.looks.news_for(each) for each in (ada, bo)] == ["looking", ""]
    room = open_room()
    assert room.looks.news_for(ada) == "looked"
    room.looks.dismiss(ada)
    room = open_room()
    assert room.looks.news_for(ada) == "" and list(room.looks.last) == [ada]
