import io
import re
import zipfile

import numpy as np
import pytest

from lab.data.collection import Collection
from lab.data.own import Shots, source_for
from lab.pretrained.install import FOLDER_VARIABLE
from lab.project.examples import ExampleSet, example_of
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.sharing import saved
from tests.kit import edit, experiment
from tests.pretrained.kit import installed_models, photo_examples, sentence_examples  # noqa: F401


def collect(visit, kind, examples):
    visit.open("studio").workspace.change(Project.having, studio_kind=kind)
    visit.workspace.change(Project.with_examples, kind, ExampleSet.with_added, examples)
    return visit.settle()


def recordings(each_class):
    photos = iter(photo_examples())
    return [
        example_of(label, next(photos).photo, f"{label}{take}")
        for label in "ab"
        for take in range(each_class)
        for _ in range(4)
    ]


def test_nothing_trains_until_two_classes_have_examples(visit):
    collect(visit, "sentences", [example_of("a", "one")])
    assert visit.app.button("studio train").disabled and visit.workspace.spec == Project().spec


def test_without_the_pretrained_model_words_are_used_and_the_score_is_the_experiments(visit):
    collect(visit, "sentences", sentence_examples()).press("Train")
    result = visit.workspace.result
    targets = result.spec.rows("validation").targets
    right = np.sum(result.outputs("validation").argmax(axis=1) == targets)
    assert (result.spec.data.features, result.spec.model.key) == ("plain", "linear")
    assert f"{right} of {len(targets)} hidden" in visit.text and "gets 50.0%" in visit.text
    assert any("Download" in button.label for button in visit.app.button)
    assert f"{right} of {len(targets)} rows" in visit.open("evaluate").text
    visit.workspace.undo()
    assert visit.workspace.spec == Project().spec and len(visit.workspace.project.sentences.examples) == 40


@pytest.mark.usefixtures("installed_models")
@pytest.mark.parametrize(("kind", "examples"), [("photos", photo_examples), ("sentences", sentence_examples)])
def test_the_other_features_are_scored_beside_the_project_and_one_click_uses_them(visit, kind, examples):
    workspace = collect(visit, kind, examples()).press("Train").workspace
    first = workspace.result
    beside = workspace.tasks.find("other features", first.spec.key).value
    assert (first.spec.data.features, beside.spec.data.features) == ("pretrained", "plain")
    assert np.array_equal(first.spec.parts.validation, beside.spec.parts.validation)
    assert len(workspace.project.history) == 1 and visit.text.count("a guess gets ") >= 2
    visit.press("Use pixels" if kind == "photos" else "Use words")
    assert workspace.spec == beside.spec and workspace.result.headline("validation") == beside.headline("validation")
    collect(visit, kind, examples(44)[40:])
    assert "Your examples have changed" in visit.text
    assert visit.press("Train again").workspace.spec.data.features == "plain"


def test_a_long_recording_does_not_flatter_the_model(visit):
    photos = iter(photo_examples())
    sizes = {"a": (2, 12), "b": (8, 2)}
    examples = [
        example_of(label, next(photos).photo, f"{label}{take}")
        for label, takes in sizes.items()
        for take, size in enumerate(takes)
        for _ in range(size)
    ]
    text = collect(visit, "photos", examples).press("Train").text
    assert "A guess (always 'a') gets 85.7%" in text  # 12 of 14
    assert set(re.findall(r"guess[^%.]* gets ([\d.]+)%", text)) == {"85.7"}


def test_kept_features_are_used_without_the_model_until_an_example_is_new(visit, installed_models, monkeypatch):  # noqa: F811
    workspace = collect(visit, "photos", photo_examples()).press("Train").workspace
    monkeypatch.delenv(FOLDER_VARIABLE)
    workspace.change(Project.with_renamed_class, "photos", workspace.project.photos.classes[0], "other")
    assert visit.settle().press("Train again").workspace.result.spec.dataset.pretrained
    collect(visit, "photos", photo_examples(44)[40:]).press("Train again")
    assert not workspace.result.spec.dataset.pretrained and "It learned from pixels" in visit.text


def test_one_recording_a_class_trains_but_has_no_score(visit):
    collect(visit, "photos", recordings(1)).press("Train")
    assert visit.workspace.result and "no score yet" in visit.text and "hidden example" not in visit.text


def test_no_recording_is_on_both_sides_of_the_split(visit):
    spec = collect(visit, "photos", recordings(3)).press("Train").workspace.spec
    groups = [{spec.data.examples[row].group for row in rows} for rows in spec.parts.parts.values()]
    assert [len(each) for each in groups] == [2, 2, 2] and len(set.union(*groups)) == 6


@pytest.mark.parametrize("kind", ["photos", "sentences"])
def test_a_zip_opens_in_the_studio(visit, kind):
    examples = photo_examples(12) if kind == "photos" else sentence_examples(12)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for number, each in enumerate(examples):
            archive.writestr(f"{each.label}/{number}.{'jpg' if each.photo else 'txt'}", each.content)
    visit.workspace.choose_data(source_for(Upload("mine.zip", file.getvalue())))
    page, button = ("data", "in the Studio") if kind == "photos" else ("studio", "mine.zip")
    project = visit.open(page).press(button).workspace.project
    assert project.studio_kind == kind
    assert sorted(each.label for each in project.examples(kind).examples) == sorted(each.label for each in examples)


def test_pictures_from_the_earlier_box_are_not_lost(visit):
    shots = tuple((f"c{n % 2}", bytes([n * 20]) * 3072) for n in range(10))
    visit.workspace.choose_data(Shots(shots=shots[:8]))
    visit.workspace.change(Project.having, new_pictures=shots[6:])
    project = visit.open("studio").press("Add them here").workspace.project
    assert len(project.photos.examples) == 4 and not project.new_pictures
    assert len(visit.press("Your pictures").workspace.project.photos.examples) == 10


def test_recordings_that_count_as_one_are_explained(visit):
    examples = recordings(3)
    copies = [each.changed(group=f"{each.label}1") for each in (examples[0], examples[12])]
    spec = experiment(Collection(examples=(*examples, *copies)), "linear")
    assert not len(spec.parts.test) and spec.parts.notices[0].code == "merged-recordings"
    edit(visit.open("studio").workspace, spec)
    visit.workspace.refit_if_quick()
    assert "count as one. Too few are left to keep one of each class for the final test" in visit.settle().text
    assert not any(n.code == "merged-recordings" for n in experiment(Collection(examples=recordings(2))).parts.notices)


def test_a_sentence_in_two_classes_is_pointed_out_until_one_is_removed(visit):
    twice = [example_of(label, "so so") for label in ("good", "bad")]
    assert "'so so' is in more than one class" in collect(visit, "sentences", twice).text.replace("\\", "")
    visit.workspace.change(Project.with_examples, "sentences", ExampleSet.without, "bad", [twice[0].digest])
    assert "more than one class" not in visit.settle().text


@pytest.mark.parametrize(("choice", "classes"), [("separate project", ("x",)), ("Join the examples", ("a", "x"))])
def test_a_saved_files_examples_are_not_mixed_in_unasked(visit, choice, classes):
    collect(visit, "sentences", [example_of("a", "mine")]).open("share").set("How", "file")
    file = saved.save(Project(sentences=ExampleSet().with_added([example_of("x", "theirs")])))
    visit.app.file_uploader[0].set_value(("a.holdout", file, "application/zip"))
    assert "other Studio examples" in visit.settle().text and visit.workspace.project.sentences.classes == ("a",)
    assert visit.press(choice).workspace.project.sentences.classes == classes
    assert "other Studio examples" not in visit.text
