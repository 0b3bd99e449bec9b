import re
from threading import Event

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from lab.classroom.archive import export
from lab.classroom.board import board_of
from lab.classroom.challenge import MOST_WAITING
from lab.classroom.school import open_school
from lab.data.catalog import SOURCES
from lab.data.own import OwnTable
from lab.data.pictures import Pictures
from lab.evaluate.metrics import Decision, score
from lab.evaluate.scoring import Scoring
from lab.jobs.executor import Executor
from lab.models.classical.boosting import Boosting
from lab.models.classical.forest import Forest
from lab.models.classical.neighbours import Neighbours
from lab.models.classical.tree import Tree
from lab.models.network.config import Network
from lab.notices import Cancelled, UserError
from lab.project.locks import Locks
from lab.project.project import Project
from lab.reading.upload import Upload
from tests.kit import experiment, finish, until
from tests.screening.tables import source_of

NOISY = experiment("moons", split="60/20/20", data_settings={"points": 200, "label_noise": 0.2})


class Stalled(Executor):
    """Workers that never answer."""

    def __init__(self):
        self.asked = Event()

    def call(self, job, near, stop):
        self.asked.set()
        stop.wait()
        raise Cancelled


def joined(room, nickname):
    return open_school().member(room.roster.admit(nickname))


def submit(room, learner, model):
    room.challenges.submit(learner, room.challenge, room.challenge.spec(model))


def submit_from(workspace, room, learner):
    """As the Class page does."""
    room.challenges.submit(learner, room.challenge, workspace.spec, workspace.state.chosen_step)


def taken(challenge, session):
    challenge.open_in(session)
    return session.workspace(session.active)


def scored(room):
    until(lambda: not any(each.waiting for each in room.challenge.submissions))
    return room.challenge.submissions


def own_table():
    random = np.random.default_rng(0)
    cells = pd.DataFrame(
        {
            "size": random.normal(size=120).round(6),
            "grade": random.choice(["low", "medium", "high"], 120),
            "town": [f"town{row % 60:03}x" for row in range(120)],
            "sold": random.choice(["yes", "no"], 120),
        }
    )
    return OwnTable(file=Upload("shops.csv", cells.to_csv(index=False).encode()), kinds=(("town", "nominal"),))


def test_learners_get_no_test_row_no_seed_and_no_rule(room):
    room.start_challenge(NOISY)
    challenge = room.challenge
    spec, hidden = challenge.spec(Network()), challenge.test_rows.features
    assert [len(rows) for rows in spec.parts.parts.values()] == [120, 40, 0] and len(hidden) == 40
    assert not any(value.tobytes() in spec.data.pack.data for value in hidden.to_numpy().ravel())
    assert all(value.tobytes() in spec.data.pack.data for value in spec.dataset.rows.features.to_numpy().ravel())
    assert spec.data.fresh(10) is None and not spec.dataset.outline and list(dict(spec.data)) == ["pack"]
    assert not hidden.x.isin(NOISY.dataset.rows.features.x).any()  # the teacher's own seed tells nothing either
    challenge.open_test_set()
    room.start_challenge(NOISY)
    assert not room.challenge.test_rows.features.x.isin(hidden.x).any()


def test_a_table_keeps_its_kinds_and_groups_but_no_name_from_a_test_row(room):
    spec = experiment(own_table())
    spec = spec.having(split=spec.split.changed(by="group", column="town"))
    room.start_challenge(spec)
    handed, hidden = room.challenge.spec(Network()), room.challenge.test_rows.features
    assert not any(town.encode() in handed.data.pack.data for town in hidden.town)
    assert not set(handed.rows("training").features.town) & set(handed.rows("validation").features.town)
    assert handed.dataset.rows.features.grade.dtype == spec.dataset.rows.features.grade.dtype
    assert sorted([*handed.dataset.rows.features["size"], *hidden["size"]]) == sorted(
        spec.dataset.rows.features["size"]
    )
    submit(room, joined(room, "Ada"), Neighbours())
    assert scored(room)[0].validation is not None
    room.challenge.open_test_set()
    with pytest.raises(UserError, match="has seen most rows"):
        room.start_challenge(spec)


def test_pictures_stay_pictures(room):
    room.start_challenge(experiment("fruit", data_settings={"pictures": 20, "side": 4}))
    assert isinstance(room.challenge.data, Pictures) and room.challenge.data.album().pixels.shape == (16, 4, 4, 3)


@pytest.mark.parametrize(
    ("spec", "words"), [(experiment("penguins"), "can load all the rows"), (experiment(split="80/20"), "needs valid")]
)
def test_a_challenge_that_could_not_be_fair_is_refused(room, spec, words):
    with pytest.raises(UserError, match=words):
        room.start_challenge(spec)
    assert room.challenge is None and room.sendings.last is None


def test_scores_are_scikit_learns_and_the_test_score_shows_only_once_opened(room):
    room.start_challenge(NOISY)
    challenge, tries = room.challenge, {"Ada": (1, 5, 15), "Bo": (3,)}
    for nickname, counts in tries.items():
        learner = joined(room, nickname)
        for count in counts:
            submit(room, learner, Neighbours(k=count))
    assert {each.test for each in scored(room)} == {None}
    assert export(room.records, room.id, "submissions").decode().count(',"","",') == 4
    assert {row["cells"]["test"] for row in board_of(challenge)["rows"]} == {"–"}

    challenge.open_test_set()
    rows = challenge.spec(Network()).split_data.rows | {"test": challenge.test_rows}

    def oracle(count):
        fitted = make_pipeline(StandardScaler(), KNeighborsClassifier(count))
        fitted.fit(rows["training"].features, rows["training"].targets)
        return tuple(fitted.score(rows[part].features, rows[part].targets) for part in ("validation", "test"))

    assert [(each.validation, each.test) for each in challenge.submissions] == [oracle(k) for k in (1, 5, 15, 3)]
    with pytest.raises(UserError, match="over"):
        submit(room, learner, Neighbours(k=7))


def test_opening_the_test_set_judges_each_learners_best_validation_model(open_room):
    room = open_room(Stalled())
    room.start_challenge(NOISY)
    challenge = room.challenge
    marks = {"Ada": [(0.7, 0.99), (0.9, 0.6), (0.9, 0.95)], "Bo": [(0.8, 0.825)], "Cy": [(0.8, 0.7)]}
    for nickname, pairs in marks.items():
        learner = joined(room, nickname)
        for count, pair in enumerate(pairs, 1):
            submit(room, learner, Neighbours(k=count))
            challenge.note_scores(challenge.submissions[-1], *pair)

    def board(*names):
        return [" ".join(row["cells"][name] for name in names) for row in board_of(challenge)["rows"]]

    assert board("rank", "name", "validation") == ["1 Ada 90.0%", "2 Bo 80.0%", "2 Cy 80.0%"]
    challenge.open_test_set()
    assert board("rank", "moved", "name", "drop", "tries") == ["1 ▲1 Bo −2.5 1", "2  Cy 10.0 1", "3 ▼2 Ada 30.0 3"]


def test_submissions_are_bounded(open_room):
    room = open_room(Stalled())
    room.start_challenge(NOISY)
    ada = joined(room, "Ada")
    with pytest.raises(UserError, match="would train for about"):
        submit(room, ada, Network(layers=(1024,) * 10, epochs=200_000))
    for count in range(MOST_WAITING):
        submit(room, ada, Neighbours(k=count + 1))
    for model, words in ((Neighbours(k=1), "already submitted"), (Neighbours(k=9), "still being scored")):
        with pytest.raises(UserError, match=words):
            submit(room, ada, model)
    assert len(room.challenge.submissions) == MOST_WAITING


def test_a_submission_cut_off_by_a_stop_ends_with_the_score_that_its_learner_saw(open_room, session, pool):
    room = open_room(stalled := Stalled())
    room.start_challenge(experiment("sine", data_settings={"points": 100, "noise": 0.3}))
    workspace = taken(room.challenge, session)
    network = Network(layers=(16,), epochs=400, learning_rate=0.1, early_stopping=True, patience=5)
    result, token = finish(workspace, workspace.spec.having(model=network)), room.roster.admit("Ada")
    assert result.step < result.run.step
    submit_from(workspace, room, open_school().member(token))
    kept = 3 if result.step == 2 else 2  # the rows are drawn in secret, so the best step varies
    workspace.change(Project.with_kept, kept)
    submit_from(workspace, room, open_school().member(token))
    stalled.asked.wait()

    room = open_room(pool)
    assert open_school().member(token).nickname == "Ada" and room.challenge.data == workspace.spec.data
    rows = workspace.spec.rows("validation")
    for submission, step in zip(scored(room), (result.run.early_best, kept), strict=True):
        outputs = result.at(step).predict(rows.features)
        assert submission.validation == score(outputs, rows.targets, None, Decision())["r2"]


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize(
    ("model", "estimator"),
    [
        (Forest(trees=12), RandomForestClassifier(3, random_state=0)),
        (
            Boosting(rounds=12, learning_rate=0.3),
            GradientBoostingClassifier(n_estimators=3, learning_rate=0.3, random_state=0),
        ),
        (Tree(depth=12), DecisionTreeClassifier(max_depth=3, random_state=0)),
    ],
    ids=("forest", "boosting", "tree"),
)
def test_a_moved_threshold_and_a_kept_step_get_the_score_that_the_learner_saw(
    room, session, monkeypatch, model, estimator, positive
):
    monkeypatch.setattr("secrets.randbits", lambda bits: 1)  # the same rows every time
    monkeypatch.setattr(np.random, "default_rng", lambda seed=0, make=np.random.default_rng: make(seed))
    room.start_challenge(experiment("moons", split="60/20/20", data_settings={"points": 600, "label_noise": 0.2}))
    workspace, ada, seen = taken(room.challenge, session), joined(room, "Ada"), []
    finish(workspace, workspace.spec.having(model=model))
    for kept, threshold in ((None, 0.3), (3, 0.5), (3, 0.3)):
        workspace.change(Project.with_kept, kept)
        workspace.change(Project.with_scoring, Scoring(positive=positive, threshold=threshold))
        seen.append(workspace.result.scores("validation")["accuracy"])
        submit_from(workspace, room, ada)
    assert [each.validation for each in scored(room)] == seen and seen[-1] not in seen[:-1]

    room.challenge.open_test_set()
    last, training = room.challenge.submissions[-1], workspace.spec.rows("training")
    fitted = make_pipeline(StandardScaler(), estimator).fit(training.features, training.targets)
    expected = [
        np.mean((fitted.predict_proba(rows.features)[:, positive] > 0.3) == (rows.targets == positive))
        for rows in (workspace.spec.rows("validation"), room.challenge.test_rows)
    ]
    assert [last.validation, last.test] == expected
    assert last.summary == workspace.result.name and re.search(r" 3\b.*, threshold 30%", last.summary)


def test_a_challenge_leaves_the_learners_own_project_as_it_was(room, session):
    own = session.own
    own.open_test_set(finish(own, experiment(own_table(), "tree", depth=4)))
    own.change(Project.with_kept, 2)
    own.change(Project.with_scoring, Scoring(threshold=0.3))
    own.change(Project.with_notebook, notes="Depth 2 is enough.")
    own.change(Project.having, locks=Locks(locked=frozenset({"data", "model.depth"})))
    before = own.project

    room.start_challenge(NOISY)
    workspace = taken(room.challenge, session)
    assert workspace is not own and own.project == before
    assert workspace.spec == room.challenge.spec(before.spec.model) and not workspace.project.locks
    finish(workspace, workspace.spec.having(model=Neighbours(k=9)))
    assert taken(room.challenge, session) is workspace and workspace.result.spec.model == Neighbours(k=9)
    assert session.own.project == before


def test_a_challenge_is_ranked_by_the_teachers_score_with_the_lowest_error_first(room, session):
    room.start_challenge(experiment("sine", "tree").having(scoring=Scoring(score="mae")))
    assert taken(room.challenge, session).spec.metric == "mae"
    for name, k in (("Ada", 60), ("Ben", 5)):
        submit(room, joined(room, name), Neighbours(k=k))
    scored(room)
    first, second = (row.best for row in room.challenge.standings)
    assert (first.nickname, room.challenge.standings[0].validation_rank) == ("Ben", 1)
    assert 0 < first.validation < second.validation


def test_a_challenge_keeps_the_teachers_groups_apart_without_naming_them(room, session):
    table = SOURCES["voices"].cells()
    session.own.choose_data(source_of(table.assign(pace=table.groupby("person_id").ngroup()), "diagnosis"))
    room.start_challenge(session.own.spec.having(scoring=Scoring(score="recall")))
    spec = taken(room.challenge, session).spec
    people = [
        set(rows.features.pace) for rows in (spec.rows("training"), spec.rows("validation"), room.challenge.test_rows)
    ]
    assert sum(map(len, people)) == 120 and "person_id" not in spec.dataset.every_column
    with pytest.raises(UserError, match="This challenge looks for"):
        room.challenges.submit(
            joined(room, "Ada"), room.challenge, spec.having(scoring=Scoring(positive=1 - spec.dataset.positive))
        )
