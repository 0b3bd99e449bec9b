import pytest

from lab.lessons.catalog import load_lessons
from lab.lessons.shows import SHOWS
from lab.paths import OWN_LESSONS
from lab.project.locks import Locks
from lab.project.project import Project
from lab.sharing.link import Link
from tests.kit import experiment, finish

STEPS = {
    step.show: (lesson.key, number, step)
    for lesson in reversed(load_lessons()[0].values())
    for number, step in enumerate(lesson.steps, 1)
    if (step.link and step.link.spec.model.key != "network") or step.show in ("rule", "loss")
}


@pytest.mark.parametrize("show", sorted(STEPS.keys() & SHOWS.keys() - {"lottery", "fooling"}))
def test_a_step_runs_after_the_guess_and_quotes_the_run(visit, show):
    key, number, step = STEPS[show]
    opening = step.after.split("{")[0].split()[:4]
    assert " ".join(opening) not in visit.open("lessons", lesson=key, step=str(number)).text.replace(
        " ".join(step.before.split()), ""
    )
    wrong = next(option for option in step.options if not option.right)
    text = visit.press(wrong.text).text
    assert f"You said: {wrong.text}" in text and " ".join(opening) in text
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
    own = visit.open("cross_validate").press("Run 5 folds").open("evaluate").workspace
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
