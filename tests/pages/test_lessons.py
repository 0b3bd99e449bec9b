import re

import pytest

from lab.lessons.catalog import load_lessons
from lab.lessons.shows import SHOWS
from lab.notices import percent
from lab.paths import OWN_LESSONS
from lab.project.locks import Locks
from lab.project.notebook import Answer
from lab.project.project import Project
from lab.sharing.link import Link
from tests.kit import experiment, finish, until
from tests.pages.threshold import drag_threshold

STEPS = {
    step.show: (lesson.key, number, step)
    for lesson in reversed(load_lessons()[0].values())
    for number, step in enumerate(lesson.steps, 1)
    if step.kind == "guess" and (step.link.spec.model.key != "network" or step.show in ("rule", "loss"))
}


@pytest.mark.parametrize("show", sorted(STEPS.keys() & SHOWS.keys() - {"lottery", "fooling"}))
def test_a_step_runs_after_the_guess_and_quotes_the_run(visit, show):
    key, number, step = STEPS[show]
    opening = max(re.split(r"\{\w+%?\}|\n", re.sub(r"\{if .*", "", step.after)), key=len).split()[:6]
    assert " ".join(opening) not in visit.open("lessons", lesson=key, step=str(number)).text.replace(
        " ".join(step.before.split()), ""
    )
    wrong = next(option for option in step.options if not option.right)
    text = visit.press(wrong.text).text
    assert f"Your guess {wrong.text}" in text and "What the experiment shows" in text and " ".join(opening) in text
    assert "{" not in text and "undefined" not in text and not visit.app.error


def test_a_teachers_folder_is_listed_with_its_mistakes(visit, tmp_path, monkeypatch):
    (tmp_path / "good.md").write_text("# Ours\n## Only words\nHello.")
    (tmp_path / "bad.md").write_text("# Broken\n## One\n```lab\nmodel: oracle\n```")
    monkeypatch.setenv(OWN_LESSONS, str(tmp_path))
    text = visit.open("lessons").text
    assert "Ours" in text and "bad.md, line 4: There is no model called 'oracle'" in text


def test_a_lessons_comparison_follows_the_folds_in_hand(visit):
    key, number, step = "choosing", 1, load_lessons()[0]["choosing"].steps[0]
    visit.open("lessons", lesson=key, step=str(number)).press(step.options[0].text)
    visit.workspace.change(Project.with_settings, "folds", visit.workspace.project.folds.changed(folds=2))
    visit.settle()
    assert {len(each.folds) for each in visit.workspace.project.comparison} == {2}


def test_lessons_cannot_touch_the_learners_work_or_spend_its_test_set(visit):
    visit.workspace.change(Link(experiment("singapore", "tree"), locks=Locks(locked=frozenset({"data"}))).opened_in)
    own = visit.open("cross_validate").open("evaluate").workspace
    before, key, number, step = own.project, *STEPS["train"]
    visit.open("lessons", lesson=key, step=str(number)).press(step.options[0].text)
    visit.workspace.change(Project.with_changes, "model", {"seed": 3})
    visit.workspace.open_test_set(finish(visit.workspace, experiment("singapore", "bayes")))
    assert visit.workspace is not own and set(visit.app.query_params) == {"lesson", "step"}
    assert own.project == before and visit.session.notebook_of(before).answers
    visit.app.query_params.clear()
    assert "First opening" in visit.open("evaluate").set("Rows to judge it on", "test").press("for this model").text


def test_a_lessons_experiment_opens_in_the_full_lab_with_its_run(visit, monkeypatch):
    monkeypatch.setattr("streamlit.switch_page", lambda page: None)
    lesson = load_lessons()[0]["examples"]
    number, step = [(n, step) for n, step in enumerate(lesson.steps, 1) if step.link][-1]
    visit.open("lessons", lesson="examples", step=str(number)).press(step.options[0].text)
    visit.open("lessons", step=str(len(lesson.steps))).press(lesson.steps[-1].options[0].text).press("in the full lab")
    assert visit.session.own.result.spec == step.link.spec


NETWORK = """# Ours
## Watch
```lab
data: moons
model.layers: 8
model.epochs: 60
```
### Ready?
- [x] Yes
- [ ] No

At epoch {steps} the loss is {validation_loss}.
## Test
```lab
show: test
data: moons
model.layers: 8
model.epochs: 60
```
The test score at epoch {steps} is {test%}.
"""


@pytest.fixture
def in_a_network_lesson(visit, tmp_path, monkeypatch):
    (tmp_path / "ours.md").write_text(NETWORK, encoding="utf-8")
    monkeypatch.setenv(OWN_LESSONS, str(tmp_path))
    return visit.open("lessons", lesson="ours")


def test_the_prose_follows_a_slider_and_drops_what_is_no_longer_true(visit):
    assert "remembers its rows" in visit.open("lessons", lesson="splitting").press("100%").text
    visit.workspace.dial("k", 25, settled=True)
    text, result = visit.settle().text, visit.workspace.result
    assert f"It scores {percent(result.headline('training'))} on its training rows" in text
    assert result.spec.model.k == 25 and "remembers its rows" not in text and "came true" not in text
    assert "It scores 100.0%" in visit.press("Undo my changes").text and "came true 100%" in visit.text


def test_the_prose_follows_the_threshold(visit):
    assert "and lower it" in visit.open("lessons", lesson="accuracy", step="3").press("Recall").text
    drag_threshold(visit, 0.05)
    scores = visit.workspace.result.scores("validation")
    assert f"Precision is {percent(scores['precision'])}, and recall is {percent(scores['recall'])}" in visit.text
    assert scores["recall"] > scores["precision"] and "and lower it" not in visit.text


def test_the_prose_follows_going_back_and_training_further(in_a_network_lesson):
    visit = in_a_network_lesson.press("Yes")
    visit.workspace.view(7)
    loss = visit.workspace.result.at(7).scores("validation")["loss"]
    assert float(re.search(r"At epoch 7 the loss is ([\d.]+\d)", visit.settle().text)[1]) == pytest.approx(loss, 0.01)
    visit.workspace.train()
    assert "At epoch 70 " in visit.settle().text
    visit.workspace.reset()
    assert "At epoch" not in visit.settle().text and not visit.workspace.state.run


def test_a_pause_holds_and_the_next_step_takes_the_run_up(in_a_network_lesson):
    visit, workspace = in_a_network_lesson, in_a_network_lesson.workspace
    workspace.set_speed("slow")
    next(button for button in visit.app.button if button.label == "Yes").click().run()
    until(lambda: workspace.state.run.step)
    workspace.pause()
    workspace.set_speed("full")
    assert "has stopped" in visit.settle().text and workspace.state.run.step < 60
    assert "The test score at epoch 60" in visit.press("Next").text


def test_a_steps_slider_is_on_offer_before_its_run_has_ended(visit):
    assert not visit.open("lessons", lesson="splitting").workspace.project.hides("model", "k")


def test_the_path_shows_progress_and_goes_on_where_the_learner_was(visit):
    answers = {f"examples/{number}": Answer(question="", chosen="", option=0) for number in range(1, 6)}
    answers["loss/1"] = Answer(question="", chosen="100")
    visit.session.answers.change(Project.with_notebook, answers=answers, places={"loss": 2})
    assert "1 of 14" in visit.open("lessons").text and "1 of 6 steps done" in visit.text and visit.text.count("✓") >= 1
    assert "step 2 of 6" in visit.press("Go on with lesson 3: Loss").text
