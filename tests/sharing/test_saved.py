import io
import json
import zipfile

import numpy as np
import pytest

from lab.data.drawing import Drawing
from lab.data.own import OwnTable, Shots
from lab.evaluate.scoring import Scoring
from lab.notices import UserError
from lab.paths import APP_ROOT
from lab.project.examples import ExampleSet, example_of
from lab.project.notebook import Answer
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.sharing import saved
from lab.workspace import analyses
from lab.workspace.workspace import Workspace
from tests.kit import experiment, finish, fitted
from tests.sharing.test_links import SURVEY

SAMPLE = APP_ROOT / "tests/sharing/version_1.holdout"


def opened(content):
    return saved.load(Upload("work.holdout", content))


@pytest.fixture(scope="module")
def project(pool):
    workspace = Workspace(pool)
    finish(workspace, experiment(Shots(shots=tuple((f"c{n % 2}", bytes([n * 20]) * 3072) for n in range(10))), "svm"))
    finish(workspace, experiment("sine", layers="4", epochs=12))
    workspace.view(5)
    workspace.keep()
    analyses.run_comparison(workspace)
    workspace.tasks.find("comparison").wait()
    workspace.change(Project.with_data, Drawing().with_stroke([(0.1, 0.2)], 2))
    finish(workspace, experiment(OwnTable(file=SURVEY, target="happy"), "tree"))
    workspace.change(Project.with_scoring, Scoring(positive=0, threshold=0.3))
    workspace.open_test_set(workspace.result)
    analyses.run_folds(workspace)
    workspace.tasks.find("cross_validation").wait()
    workspace.change(Project.having, new_pictures=(("new", bytes(3072)),))
    workspace.change(Project.with_notebook, notes="Naïve <b>", answers={"loss/1": Answer(question="Why?", chosen="10")})
    return workspace.project


def test_saved_work_opens_whole_and_opening_it_twice_adds_nothing(project, workspace):
    assert project.cross_validation.complete and len(project.comparison) == 7 and len(project.earlier_data) == 2
    for _ in range(2):
        workspace.open_project(opened(saved.save(project)))
        assert workspace.project == project
    for entry in workspace.project.history:
        outputs = workspace.models.result(entry).outputs("validation")
        np.testing.assert_array_equal(outputs, fitted(entry.spec, entry.step).outputs("validation"))


def test_opening_a_file_keeps_the_work_that_is_here(project, workspace):
    here = finish(workspace, experiment(model="tree")).run
    workspace.open_project(project)
    assert workspace.project.history[0].run is here and workspace.result.spec == project.spec
    assert len({entry.run.number for entry in workspace.project.history}) == 4


def test_an_upload_is_stored_once_and_every_setting_is_stated(project):
    with zipfile.ZipFile(io.BytesIO(saved.save(project))) as archive:
        assert [archive.read(name) for name in archive.namelist()].count(SURVEY.data) == 1
        spec = json.loads(archive.read("work.json"))["project"]["spec"]
    assert spec["model"]["settings"] == {
        "seed": 0,
        "class_weights": "none",
        "depth": 6,
        "smallest_leaf": 1,
        "loss": "l2",
    }


def test_the_stored_sample_of_version_1_opens():
    project = opened(SAMPLE.read_bytes())
    assert [entry.spec.model.key for entry in project.history] == ["neighbours", "network", "tree"]
    assert project.spec.data.file == SURVEY and project.history[1].step == 5
    assert project.times_opened(project.spec) == 1 and project.notebook.notes.startswith("Naïve")
    assert opened(saved.save(project)) == project


def test_the_releases_file_opens_with_its_kept_epoch_threshold_and_fair_test_score(workspace):
    workspace.open_project(opened((SAMPLE.with_name("pupils.holdout")).read_bytes()))
    project, result = workspace.project, workspace.result
    assert [entry.run.step for entry in project.history] == [100, 200] and not workspace.state.stale
    assert (
        result.name == "Neural network with 2 layers, epoch 27, threshold 80%" and project.opening(result.spec, 27).fair
    )
    assert result.scores("test") == pytest.approx(fitted(result.spec, 27).scores("test"), rel=1e-4)
    assert project.notebook.name == "Zoë <b>李</b>" and "<i>x</i>" in project.notebook.notes


def test_a_file_whose_table_version_1_misread_opens_with_its_run_and_its_opening(workspace):
    """Its table has a second header row, which version 1 took for data and for a third class."""
    workspace.open_project(opened(SAMPLE.with_name("misread_1.holdout").read_bytes()))
    result = workspace.result
    assert len(result.spec.dataset.classes) == 2 and workspace.project.opening(result.spec, result.step).fair
    assert result.scores("test") == fitted(result.spec, result.step).scores("test")
    assert opened(saved.save(workspace.project)) == workspace.project


def edited(content, change):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed, "w") as new:
        work = json.loads(old.read("work.json"))
        change(work)
        for name in old.namelist():
            new.writestr(name, json.dumps(work) if name == "work.json" else old.read(name))
    return packed.getvalue()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda work: work.update(version=3), "newer Holdout Lab"),
        (lambda work: work.update(in_hand=7), "damaged"),
        (lambda work: work["data"].pop(), "damaged"),
        (lambda work: work["runs"][1].update(kept=99), "damaged"),
        (lambda work: work["runs"][2]["experiment"].update(model="oracle"), "no model called"),
        (lambda work: work["openings"][0].update(outputs="nowhere"), "damaged"),
    ],
)
def test_a_damaged_or_newer_file_of_version_1_is_refused(change, cause):
    with pytest.raises(UserError, match=cause):
        opened(edited(SAMPLE.read_bytes(), change))


@pytest.mark.parametrize(
    "change",
    [
        lambda stored: stored.update(selected=7),
        lambda stored: stored["history"][1].update(kept=99),
        lambda stored: stored["spec"]["model"].update(key="oracle"),
        lambda stored: stored["openings"][0].update(outputs=stored["history"][0]["run"]["curves"]),
        lambda stored: stored["history"][0]["run"].update(curves=SURVEY.digest),
        lambda stored: stored["cross_validation"]["plan"].update(folds=3),
    ],
)
def test_a_damaged_file_is_refused(project, change):
    with pytest.raises(UserError, match="damaged"):
        opened(edited(saved.save(project), lambda work: change(work["project"])))


@pytest.mark.parametrize(
    ("content", "cause"), [(SAMPLE.read_bytes()[:900], "damaged"), (SURVEY.data, "no file that")], ids=["cut", "table"]
)
def test_what_is_no_saved_file_is_refused(content, cause):
    with pytest.raises(UserError, match=cause):
        opened(content)


@pytest.mark.parametrize(
    ("name", "classes", "examples"),
    [
        ("sentences", ("a",), [("b", "in no class")]),
        ("sentences", ("a", "a"), []),
        ("sentences", ("a" * 500,), []),
        ("sentences", tuple(map(str, range(5000))), []),
        ("sentences", ("a",), [("a", "twice")] * 2),
        ("fooling_sentences", ("a",), [("a", "x" * 2001)]),
        ("fooling_sentences", ("a",), [("a", b"a photo")]),
        ("photos", ("a",), [("a", "a text")]),
    ],
)
def test_examples_that_the_studio_could_not_have_made_are_refused(name, classes, examples):
    content = saved.save(Project(**{name: ExampleSet(classes, tuple(example_of(*each) for each in examples))}))
    with pytest.raises(UserError, match=r"work\.holdout"):
        opened(content)


def test_examples_that_could_be_joined_can_be_opened_again():
    sets = [ExampleSet().with_added(example_of(f"{n} {c}", "x") for c in range(20)) for n in range(6)]
    joined = ExampleSet()
    for each in sets[:5]:
        joined = joined.merged(each)
    assert opened(saved.save(Project(sentences=joined))).sentences == joined
    with pytest.raises(UserError, match="too many"):
        joined.merged(sets[5])
