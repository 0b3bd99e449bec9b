import re
from functools import partial

import pytest
from sklearn.tree import DecisionTreeClassifier

from lab.cli.main import main
from lab.homework.page import take_home
from lab.i18n.catalog import PSEUDO, pseudo
from lab.i18n.language import using_language
from lab.jobs.executor import InlineExecutor
from lab.jobs.progress import Progress
from lab.lessons import goals
from lab.lessons.catalog import load_lessons
from lab.lessons.marking import mark
from lab.lessons.parser import parse
from lab.lessons.returned import code_for, read_answers
from lab.lessons.stops import stops_of
from lab.notices import Cancelled
from lab.workspace.tasks import BackgroundTask
from tests.homework.kit import made, recording_in, small_lesson
from tests.kit import until


def lesson_of(settings, words="Look."):
    return parse("one.md", f"# One\nA step.\n\n## Step\n```lab\n{settings}\n```\n{words}\n")


def test_lessons_that_differ_only_in_their_key_give_the_same_file():
    other = {"CLAIMED": "0.98", "VALUE": "validation_rows", "TOLERANCE": "2", "FIRST": "x", "SECOND": " "}
    changed = small_lesson(**other, REASON="Overfitting", AFTER="The loss")  # words of the glossary
    assert changed != small_lesson()
    assert made(changed).content == made(small_lesson()).content


def test_the_prose_has_the_figures_of_each_stop():
    settings = "show: train\ndata: moons\ndata.points: 150\nmodel: tree\nmodel.depth: 2\ncontrols: model.depth"
    lesson = lesson_of(settings, "It gets {training%}.")
    recording, rows = recording_in(made(lesson).content), lesson.steps[0].link.spec.rows("training")
    stops = recording["steps"][0]["stops"]
    (slider,) = stops[0]["controls"]
    assert slider["values"][slider["index"]] == 2 and len(slider["values"]) > 5
    for depth, target in zip(slider["values"], slider["targets"], strict=True):
        score = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(rows.features, rows.targets)
        words = recording["pool"][stops[target]["moments"][-1]["words"]]["html"]
        assert float(re.search(r"[\d.]+(?=%)", words)[0]) == pytest.approx(
            100 * score.score(rows.features, rows.targets), abs=0.06
        )


def test_the_lab_agrees_with_the_file_on_which_stops_meet_a_goal():
    lesson = small_lesson()
    stops = recording_in(made(lesson).content)["steps"][1]["stops"]
    moments = [moment for stop in stops for moment in stop["moments"]]
    assert {moment["met"] for moment in moments} == {True, False}
    goals._FIGURES.clear()  # so that the lab trains each model again
    for moment in moments:
        answer = read_answers(code_for(lesson, "Ana", {2: moment["answer"]})).answers_to(lesson)[2]
        assert (mark(lesson.steps[1], answer, InlineExecutor()) == "right") == moment["met"]


def test_the_maker_is_told_of_a_goal_that_no_stop_meets():
    settings = "show: train\ndata: moons\ndata.points: 60\nmodel: linear\ncontrols: model.class_weights"
    lesson = lesson_of(settings, "### Can you?\n```answer\nkind: goal\ngoal: validation > 1\n```")
    assert "goal of step 1" in made(lesson).notices[0].text
    assert made(small_lesson()).notices == []


@pytest.mark.parametrize(
    "controls", ["model.kind, model.depth", "model.hard_margin, model.kernel, model.c, data.points, data.seed"]
)
def test_every_control_leads_to_the_stop_that_has_its_value(controls):
    model = "tree" if "depth" in controls else "svm"
    step = lesson_of(f"show: train\ndata: moons\nmodel: {model}\ncontrols: {controls}").steps[0]
    stops = stops_of(step)
    assert stops[0].step == step and 5 < len(stops) <= 48
    for place, stop in enumerate(stops):
        for choice in stop.choices:
            part, name = choice.name.split(".")
            reached = [getattr(stops[target].step.link.spec, part) for target in choice.targets]
            assert [getattr(each, "key" if name == "kind" else name) for each in reached] == choice.values
            assert place in choice.targets


def test_it_is_in_the_language_of_its_maker():
    with using_language(PSEUDO):
        content = made(lesson_of("show: split\ndata: moons")).content
    assert pseudo("Start the lesson") in content.decode()
    assert '"Play again": "' in content.decode()
    bar = next(each for each in recording_in(content)["pool"] if each.get("kind") == "dividers")
    assert bar["data"]["parts"]["test"]["title"] == pseudo("Test rows")


def test_cancel_ends_it_and_leaves_nothing_half_made():
    lesson = small_lesson("cancelled.md")
    cancelling = Progress(lambda progress: progress.fraction > 0 and progress.stop.set())
    with pytest.raises(Cancelled):
        take_home(lesson, InlineExecutor(), cancelling)
    assert 0 < cancelling.fraction < 1
    whole = Progress()
    assert len(recording_in(take_home(lesson, InlineExecutor(), whole).content)["steps"]) == 5
    assert whole.fraction == 1


def test_nobody_waits_for_a_maker_who_has_closed_their_tab():
    class Absent(InlineExecutor):
        is_away = False

        def wait_while_away(self, stop):
            self.is_away = True
            stop.wait()
            raise Cancelled

    lesson, absent = small_lesson("left.md"), Absent()
    first = BackgroundTask(partial(take_home, lesson, absent))
    until(lambda: absent.is_away)
    second = BackgroundTask(partial(take_home, lesson, InlineExecutor()))
    until(lambda: second.value)
    assert first.running and made(lesson) is second.value
    first.cancel()


def test_the_command_writes_a_site(tmp_path, capsys):
    (tmp_path / "index.md").write_text("# A & B\nShort.\n\n## Read\nOnly words.\n")
    main(["take-home", str(tmp_path / "site"), "--from", str(tmp_path)])
    index = (tmp_path / "site" / "index.html").read_text(encoding="utf-8")
    assert "A &amp; B" in index and 'href="lesson-index.html"' in index
    assert recording_in((tmp_path / "site" / "lesson-index.html").read_bytes())["lesson"]["title"] == "A & B"
    for words, cause in ((["--only", "nothing"], "no lesson called"), (["--only", "loss"], "cannot write")):
        with pytest.raises(SystemExit):
            main(["take-home", str(tmp_path / "index.md"), *words])
        assert cause in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("key", load_lessons()[0])
def test_each_bundled_lesson_is_under_5_mb_and_has_a_picture_at_every_stop(key):
    file = made(load_lessons()[0][key])
    assert len(file.content) < 5_000_000 and file.notices == []
    recording = recording_in(file.content)
    for stop in (stop for step in recording["steps"] for stop in step["stops"]):
        blocks = [recording["pool"][place] for place in stop["blocks"]]
        assert "run" in stop or any(re.search("<(img|div)", block.get("html", "<div")) for block in blocks)
