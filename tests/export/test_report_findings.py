import html

import pytest

from lab.data.own import OwnTable
from lab.explain.importance import column_importances
from lab.export import findings
from lab.project.examples import ExampleSet
from lab.project.project import Project
from lab.reading.upload import Upload
from tests.export.test_report_and_animation import HOSTILE, line_of, report_of, workspace_with
from tests.kit import experiment
from tests.pretrained.kit import collection, installed_models, sentence_examples  # noqa: F401


def test_the_report_names_the_gaps_and_the_important_columns():
    workspace = workspace_with(experiment("clinic", "linear"))
    page = html.unescape(report_of(workspace))
    assert "rows in the group 'home: island'" in page and "made from the validation rows" in page
    assert column_importances(workspace.result).finding in page and "most on 'blood_test'" in page
    workspace.open_test_set(workspace.result)
    assert "made from the test rows" in report_of(workspace)


def test_the_report_says_so_if_there_is_no_gap_or_no_time(monkeypatch):
    workspace = workspace_with(experiment("penguins", "linear"))
    assert "No group does worse" in report_of(workspace)
    monkeypatch.setattr(findings, "_MOST_CELLS", 10)
    monkeypatch.setattr(findings, "_MOST_SECONDS", 0)
    assert "too large" in (page := report_of(workspace)) and "too slow" in page


def test_a_groups_name_stays_text():
    cells = experiment("clinic").data.table().cells.replace({"island": HOSTILE}).rename(columns={"home": "<b>home"})
    source = OwnTable(file=Upload("people.csv", cells.to_csv(index=False).encode()), target="diagnosis")
    page = report_of(workspace_with(experiment(source, "linear")))
    assert "subgroups-track" in page and "<b>home" not in page and '<img src="x"' not in page


@pytest.mark.usefixtures("installed_models")
@pytest.mark.parametrize("kind", ["photos", "sentences"])
def test_a_report_on_pretrained_features(kind):
    page = report_of(workspace_with(experiment(collection(kind), "linear")))
    assert "features from the pretrained model" in page and "Confusion matrix" in page
    assert "Who does it fail?" not in page and "important columns" not in page


def test_the_report_gives_the_score_on_new_examples_once_there_are_some():
    workspace = workspace_with(experiment(collection("sentences", "plain"), "linear"))
    assert "fool it" not in report_of(workspace)
    new = sentence_examples(96)[56:]
    workspace.change(Project.having, fooling_sentences=ExampleSet(("bad", "good"), new))
    result = workspace.result
    said = result.predict(result.spec.data.rows_for([each.text for each in new])).argmax(axis=1)
    right = sum(result.spec.dataset.classes[label] == each.label for label, each in zip(said, new, strict=True))
    assert line_of(page := report_of(workspace), "New examples")[0] == f"<b>{right / 40:.1%}</b>" and "fool it" in page
