import random
from dataclasses import replace

import pytest

from lab.lessons.catalog import BUNDLED, read_folder
from lab.lessons.lesson import Lesson, Option, Step
from lab.lessons.parser import parse
from lab.lessons.prose import prose_html
from lab.lessons.writer import to_markdown

WORDS = ["tree", "naïve", "树", "<b>", "a: b", "50%", "*so*", "[x]", "#", ">", "`code`", "1.", "\\", "|"]
STRUCTURE = ["## Step", "### Question", "- [x] ticked", "- [ ] empty", "> quoted", "- item", "", "# Title"]


def meaning(step):
    """Without line numbers, and the white space around prose."""
    options = [replace(each, reason=each.reason.strip()) for each in step.options]
    prose = {"before": step.before.strip(), "after": step.after.strip()}
    return replace(step, line=0, claims=list(step.claims.values()), options=options, **prose)


@pytest.mark.parametrize("lesson", read_folder(BUNDLED)[0], ids=lambda lesson: lesson.key)
def test_a_bundled_lesson_is_read_back_the_same(lesson):
    again = parse(lesson.file, to_markdown(lesson))
    assert (again.title, again.summary) == (lesson.title, lesson.summary)
    assert list(map(meaning, again.steps)) == list(map(meaning, lesson.steps))


def random_step(rng):
    def line():
        return " ".join(["Word", *rng.choices(WORDS, k=rng.randrange(4))])

    def prose():
        return "\n".join(rng.choice([line(), rng.choice(STRUCTURE)]) for _ in range(rng.randrange(5)))

    step, kind = Step(line(), 0, prose()), rng.choice(["text", "options", "number", "written", "goal"])
    if kind == "goal" or rng.random() < 0.5:
        step.show, step.controls, step.claims = "train", frozenset({"model.depth"}), {0: "training > 0.5"}
        step.settings = {"data": "moons", "model": "tree", "model.depth": str(rng.randint(1, 9))}
    if kind != "text":
        step.question, step.after = line(), prose()
    if kind == "options":
        step.options = [Option(f"{line()} {n}", n == 1, rng.choice(["", line()])) for n in range(rng.randint(2, 5))]
    elif kind != "text":
        step.asks, step.goals = kind, ["validation >= 0.9", "steps < 5"] * (kind == "goal")
    if kind == "number":
        step.value, step.tolerance = rng.choice(["-2.5", "90%"]), rng.choice([0, 1e-7, rng.random(), 20.0])
    return step


@pytest.mark.parametrize("seed", range(40))
def test_any_lesson_is_read_back_with_its_steps_and_words(seed):
    rng = random.Random(seed)
    lesson = Lesson("a", "a.md", "Title", rng.choice(STRUCTURE), [random_step(rng) for _ in range(5)])
    again = parse("a.md", text := to_markdown(lesson))
    assert to_markdown(again) == text
    for old, new in zip(map(meaning, lesson.steps), map(meaning, again.steps), strict=True):
        assert replace(new, before="", after="", link=None) == replace(old, before="", after="")
        for part in ("before", "after"):
            assert getattr(new, part).replace("\\", "") == getattr(old, part).replace("\\", "")


def test_prose_that_looks_like_a_step_shows_as_it_was_typed():
    (step,) = parse("a.md", to_markdown(Lesson("a", "a.md", "T", "", [Step("S", 0, "## Not a step")]))).steps
    assert prose_html(step.before) == "<p>## Not a step</p>\n"
