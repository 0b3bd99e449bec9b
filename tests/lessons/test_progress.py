import json

import pytest

from lab.lessons.answers import answer_to, place_chosen
from lab.lessons.catalog import BUNDLED, load_lessons
from lab.lessons.draw_pictures import DRAWINGS, SIZE, drawn
from lab.lessons.parser import parse
from lab.lessons.pictures import PICTURES, picture_of
from lab.lessons.progress import course_progress, lesson_progress
from lab.project.notebook import Answer, Notebook

LESSONS = load_lessons()[0]


def after(notebook, key, *answered, at):
    answers = {f"{key}/{number}": answer_to(LESSONS[key].steps[number - 1], 0) for number in answered}
    return notebook.updated(answers=answers, places={key: at})


def test_the_next_lesson_is_the_one_worked_on_last_or_else_the_first_unfinished():
    assert course_progress(Notebook()).next.query == {"lesson": "examples", "step": "1"}
    notebook = after(Notebook(), "examples", 1, 2, 3, 4, 5, at=5)
    assert (course := course_progress(notebook)).finished == 1 and course.next.lesson.key == "features"
    notebook = after(after(after(notebook, "loss", 1, at=2), "spam", 1, at=2), "loss", 2, at=3)
    assert course_progress(notebook).next.query == {"lesson": "loss", "step": "3"}
    assert course_progress(after(notebook, "choosing", at=1)).next.lesson.key == "loss"  # only looked at


def test_a_skipped_question_is_where_a_lesson_goes_on():
    progress = lesson_progress(after(Notebook(), "examples", 1, 3, 4, 5, at=5), LESSONS["examples"])
    assert (progress.done, progress.step, progress.finished) == ((True, False, True, True, True), 2, False)


def test_a_lesson_without_questions_is_finished_by_reading_it():
    lesson = parse("ours.md", "# Ours\n## One\nHello.\n## Two\nBye.")
    assert [lesson_progress(Notebook(places=p), lesson).done for p in ({}, {"ours": 1}, {"ours": 9})] == [
        (False, False),
        (True, False),
        (True, True),
    ]
    assert course_progress(Notebook(places={"ours": 2}), [lesson]).next is None


def test_an_answer_keeps_its_meaning_when_the_options_are_reworded_or_moved():
    def step(*options):
        return parse("a.md", "# T\n## S\n### Q?\n- [x] {}\n- [ ] {}".format(*options)).steps[0]

    answer = answer_to(step("Up", "Down"), 1)
    assert place_chosen(step("Auf", "Ab"), "a/1", answer) == 1 and place_chosen(step("Down", "Up"), "a/1", answer) == 0
    assert place_chosen(step("Auf", "Ab"), "a/1", Answer(question="Q?", chosen="Down")) is None


def test_every_answer_stored_in_released_words_finds_its_option():
    for key, texts in json.loads((BUNDLED / "released_options.json").read_text(encoding="utf-8")).items():
        lesson, number = key.split("/")
        step = LESSONS[lesson].steps[int(number) - 1]
        found = [place_chosen(step, key, Answer(question="", chosen=text)) for text in texts]
        assert found == list(range(len(step.options)))


def test_every_lesson_has_a_picture_of_its_own():
    own = [parse("a.md", f"# T\n## S\n{lab}") for lab in ("Words.", "```lab\ndata: xor\n```")]
    assert len({picture_of(lesson) for lesson in (*LESSONS.values(), *own)}) == len(LESSONS) + 2
    assert {file.stem for file in PICTURES.iterdir()} == LESSONS.keys() == DRAWINGS.keys()


@pytest.mark.parametrize("key", ["examples", "loss", "new-people"])
def test_a_picture_can_be_drawn_again(key):
    assert (image := drawn(LESSONS[key])).size == SIZE and len(image.getcolors(2**20)) > 2
