"""Run by tests/without_torch, in a process that finds no torch."""

import pytest

from lab.lessons.catalog import load_lessons
from lab.models.catalog import MODELS
from lab.optional_torch import NO_NETWORK, NO_PRETRAINED
from lab.paths import APP_ROOT, PAGES
from lab.project.examples import ExampleSet
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.sharing.saved import load, save
from tests.pretrained.kit import sentence_examples

PUPILS = APP_ROOT / "tests/sharing/pupils.holdout"


def says(visit, message):
    return message in visit.text.replace("\\", "")


def open_pupils(visit):
    visit.open("train").workspace.open_project(load(Upload(PUPILS.name, PUPILS.read_bytes())))
    return visit.settle()


def test_home_trains_another_model_and_train_says_what_is_missing(visit):
    visit.workspace.train()
    assert visit.settle().workspace.result.headline("validation") > 0.8
    assert says(visit.open("train"), NO_NETWORK) and len(visit.app.selectbox("model").options) == len(MODELS) - 1
    assert not any("recipe" in button.label for button in visit.app.button)


def test_the_studio_learns_from_words_and_offers_no_download(visit):
    visit.open("studio").workspace.change(Project.having, studio_kind="sentences")
    visit.workspace.change(Project.with_examples, "sentences", ExampleSet.with_added, sentence_examples())
    assert visit.settle().press("Train").workspace.result.spec.data.features == "plain"
    assert says(visit, NO_PRETRAINED) and not any("Download" in button.label for button in visit.app.button)


def test_a_saved_network_is_kept_and_another_model_can_be_trained_beside_it(visit):
    runs = [entry.run for entry in open_pupils(visit).workspace.project.history]
    assert visit.workspace.spec.model.key == "network" and says(visit, NO_NETWORK)
    assert visit.set("Model", "tree").workspace.result.spec.model.key == "tree"
    saved = load(Upload("again.holdout", save(visit.workspace.project)))
    assert [(entry.run.spec, entry.run.step) for entry in saved.history[:-1]] == [(run.spec, run.step) for run in runs]


def test_a_lesson_step_with_a_network_says_why_it_cannot_run(visit):
    assert says(visit.open("lessons", lesson="singapore"), NO_NETWORK)


@pytest.mark.slow
def test_compare_scores_the_seven_others(visit):
    compared = visit.open("compare").workspace.project.comparison
    assert {each.spec.model.key for each in compared if each.complete} == MODELS.keys() - {"network"}


@pytest.mark.slow
@pytest.mark.parametrize("has_network", [False, True])
def test_every_page_opens(visit, has_network, caplog):
    if has_network:
        open_pupils(visit)
    for page in PAGES.values():
        errors = [box.value.replace("\\", "") for box in visit.open(page).app.error]
        assert set(errors) <= ({NO_NETWORK} if has_network else set()), page
    assert "A job failed" not in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize("lesson", load_lessons()[0].values(), ids=lambda lesson: lesson.key)
def test_every_lesson_but_the_networks_runs(visit, lesson, caplog):
    for number, step in enumerate(lesson.steps, 1):
        visit.open("lessons", lesson=lesson.key, step=str(number))
        if guesses := [button for button in visit.app.button if (button.key or "").startswith("option ")]:
            guesses[0].click()
            visit.settle()
        assert says(visit, NO_NETWORK) == (lesson.key == "singapore" and bool(step.link)), number
    assert "A job failed" not in caplog.text
