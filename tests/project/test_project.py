import pytest

from lab.data.catalog import SOURCES
from lab.data.drawing import Drawing
from lab.data.own import OwnTable
from lab.evaluate.scoring import Scoring
from lab.experiment.cross_validation import CrossValidation
from lab.notices import UserError
from lab.project.project import Project
from tests.kit import cross_validated, experiment, fitted
from tests.sharing.test_links import SURVEY


def drawn(points):
    project = Project().with_data(Drawing())
    for n in range(points):
        project = project.with_stroke([(n / 50, -0.5)], 0)
    return project


def test_other_data_sets_the_latest_drawing_and_upload_aside():
    drawing, upload = drawn(25).spec.data, OwnTable(file=SURVEY, target="happy")
    project = drawn(25).with_data(OwnTable(file=SURVEY)).with_data(upload).with_data(SOURCES["moons"]())
    assert project.earlier_data == (drawing, upload) and len(drawing.marks) == 35
    assert project.with_data(drawing).earlier_data == (upload,)


def test_a_link_to_an_older_drawing_does_not_lose_the_newer_one():
    older, newer = drawn(2), drawn(25)
    assert newer.following(older.spec, older.folds, older.locks, None).earlier_data == (newer.spec.data,)


def test_a_threshold_carries_over_only_while_it_means_the_same():
    project = Project(experiment("breast_cancer", "tree")).with_scoring(moved := Scoring(threshold=0.2))
    assert project.with_changes("model", {"depth": 2}).with_changes("split", {"seed": 1}).spec.scoring == moved
    for other in (project.with_model("svm"), project.with_data(SOURCES["iris"]()), project.with_data(SOURCES["xor"]())):
        assert other.spec.scoring == Scoring()


def test_opening_a_file_keeps_untrained_settings_finished_folds_and_long_notes():
    spec = experiment(model="neighbours", k=9)
    here = Project(spec, cross_validation=(folds := cross_validated(spec))).with_notebook(notes="a" * 15_000)
    cancelled = CrossValidation(tree := experiment(model="tree"), folds.plan)
    merged = here.merged(Project(tree, cross_validation=cancelled).with_notebook(notes="b" * 15_000))
    assert (merged.model_settings("neighbours").k, merged.cross_validation) == (9, folds)
    assert merged.notebook.notes.count("a") == merged.notebook.notes.count("b") == 15_000


def test_a_full_history_refuses_more_runs_and_drops_none(monkeypatch):
    monkeypatch.setattr("lab.project.project.MOST_RUNS", 2)

    def with_runs(*counts):
        project = Project()
        for spec in (experiment(model="neighbours", k=k) for k in counts):
            project = project.with_spec(spec).with_new_run(fitted(spec).run)
        return project

    assert [entry.spec.model.k for entry in with_runs(1, 2).merged(with_runs(2)).history] == [1, 2]
    for more in (lambda: with_runs(1, 2, 3), lambda: with_runs(1, 2).merged(with_runs(3))):
        with pytest.raises(UserError, match="at most 2 runs"):
            more()
