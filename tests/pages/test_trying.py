"""Trying to fool a model in the studio, and asking about sentences on Predict."""

import io
import json

import pandas as pd
import pytest

from lab.data.collection import Example, with_turns
from lab.export.predictions import read_features
from lab.pretrained.install import FOLDER_VARIABLE
from lab.project.examples import ExampleSet
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.sharing import saved
from lab.trying.fooling import fooling_report
from tests.kit import edit, experiment
from tests.pretrained.kit import collection, installed_models, sentence_examples  # noqa: F401

# The training sentences' words, with the opposite meaning.
TRICKS = [
    Example(label=label, text=f"I do not {word} this {thing}")
    for label, word in (("bad", "love"), ("good", "hate"))
    for thing in ("car", "town", "tea", "show", "bus")
]


def test_new_examples_are_scored_apart_until_they_are_added_and_undo_takes_them_back(visit):
    workspace = visit.open("studio").workspace
    workspace.change(Project.having, studio_kind="sentences")
    workspace.change(Project.with_examples, "sentences", ExampleSet.with_added, sentence_examples(96))
    before = visit.settle().press("Train").workspace.result.key
    workspace.change(Project.with_examples, "fooling_sentences", ExampleSet.with_added, TRICKS)
    assert "You fooled it" in visit.settle().text and "0 of 10 new examples" in visit.text
    assert "bad, but the model says good" in visit.text and workspace.result.key == before
    assert saved.load(Upload("a.holdout", saved.save(workspace.project))).fooling_sentences.examples == with_turns(
        TRICKS
    )
    assert "10 examples were added" in visit.press("Add them to the training examples").text
    assert "You fooled it" not in visit.text and len(workspace.result.spec.dataset.rows) == 106
    while not workspace.project.fooling_sentences.examples:
        visit.press("Undo")
    assert len(workspace.project.sentences.examples) == 96
    assert "You fooled it" in visit.text and "were added" not in visit.text


def test_predict_never_starts_with_a_real_rows_text(visit):
    edit(visit.workspace, spec := experiment("spam", "linear"))
    parts = [json.loads(part.proto.json) for part in visit.open("predict").app.get("bidi_component") if part.proto.json]
    [text] = [data["text"] for data in parts if "mostCharacters" in data]
    assert text and text not in spec.dataset.examples and "feature vector" in visit.text


@pytest.mark.usefixtures("installed_models")
@pytest.mark.parametrize("features", ["plain", "pretrained"])
def test_a_file_of_new_sentences_comes_back_with_predictions(visit, features):
    edit(visit.workspace, spec := experiment(collection("sentences", features), "linear"))
    texts = ["I love this wonderful car, really", "An awful, terrible town"] * 60
    file = pd.DataFrame({"id": range(120), "Text": texts}).to_csv(index=False).encode()
    visit.open("predict").app.file_uploader[0].set_value(("new.csv", file, "text/csv"))
    visit.settle()
    [(predictions, _summary)] = [task.value for task in visit.workspace.tasks if isinstance(task.value, tuple)]
    answered = pd.read_csv(io.BytesIO(predictions.as_csv()))
    assert answered["Text"].tolist() == texts and answered["predicted class"].tolist() == ["good", "bad"] * 60
    assert len(read_features(spec, Upload("gap.csv", b"id,text\n1,nice\n2,\n3,poor\n"), None)[1]) == 3


def trained_and_tricked(visit):
    workspace = visit.open("studio").workspace
    workspace.change(Project.having, studio_kind="sentences")
    workspace.change(Project.with_examples, "sentences", ExampleSet.with_added, sentence_examples(96))
    workspace.change(Project.with_examples, "fooling_sentences", ExampleSet.with_added, TRICKS)
    return visit.settle().press("Train").workspace


def test_new_names_change_neither_the_check_nor_the_order_of_the_classes(visit):
    workspace = trained_and_tricked(visit)
    targets = workspace.spec.dataset.rows.targets
    for old, new in (("good", "awesome"), ("bad", "good")):
        workspace.change(Project.with_renamed_class, "sentences", old, new)
        assert "0 of 10 new examples" in visit.settle().text
        assert fooling_report(workspace.project, workspace.result).new.score == 0
    parts = [json.loads(part.proto.json) for part in visit.app.get("bidi_component") if part.proto.json]
    assert [data["fixed"] for data in parts if data.get("fixed")] == [["awesome", "good"]]
    workspace.change(Project.with_renamed_class, "sentences", "awesome", "zesty")
    dataset = visit.settle().press("Train again").workspace.spec.dataset
    assert dataset.classes == ("zesty", "good") and (dataset.rows.targets == targets).all()


@pytest.mark.usefixtures("installed_models")
def test_without_the_pretrained_model_steps_3_and_4_say_what_is_missing(visit, monkeypatch):
    assert trained_and_tricked(visit).spec.dataset.pretrained
    monkeypatch.delenv(FOLDER_VARIABLE)
    text = visit.settle().text
    assert "your model needs the pretrained model" in text and "as step 3 says" in text and "Data page" not in text
    assert any("Download" in button.label for button in visit.app.button)
