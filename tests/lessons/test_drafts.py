import numpy as np
import pytest

from lab.data.collection import Collection, Example
from lab.data.drawing import Drawing
from lab.data.own import source_for
from lab.instruments.catalog import INSTRUMENTS
from lab.lessons import editing, files
from lab.lessons.catalog import load_lessons
from lab.lessons.claims import comparison, holds
from lab.lessons.drafts import draft_of, lesson_of, markdown_of, step_of
from lab.lessons.figure_names import condition_text
from lab.lessons.returned import code_for, read_answers
from lab.lessons.writer import to_markdown
from lab.models.catalog import MODELS
from lab.notices import UserError
from lab.project.draft import Draft, DraftOption, DraftStep
from lab.project.project import Project
from lab.reading.upload import Upload

CSV = "größe: cm;`kind`;noise\n" + "".join(f"{n % 9},5;{'ab'[n % 9 > 4]};{n % 4}\n" for n in range(60))
POINTS = np.random.default_rng(0).uniform(-1, 1, (1500, 2))
SENTENCES = [Example(label="ab"[n % 2], text=f"{['good', 'bad'][n % 2]} film number {n}") for n in range(30)]
DATA = {
    "a table": lambda: source_for(Upload("my: bees.csv", CSV.encode())).changed(target="`kind`"),
    "a drawing": lambda: Drawing().with_stroke(POINTS[:30], 2),
    "a drawing too large for a link": lambda: Drawing().with_stroke(POINTS, 2),
    "sentences": lambda: Collection(kind="sentences", examples=tuple(SENTENCES)),
    "the first screen's": lambda: Project().spec.data,
}


def used(project, show="train"):
    step = DraftStep()
    return editing.with_experiment(Draft(steps=(step,)), step.id, project, show)


@pytest.mark.parametrize("model", ["network", "tree", "svm"])
@pytest.mark.parametrize("data", DATA)
def test_a_step_made_from_a_project_gives_a_colleague_that_very_experiment(data, model):
    project = Project().with_data(DATA[data]()).with_model(model).with_changes("split", {"seed": 7})
    opened = files.read_file("a.lesson", files.to_bytes(lesson_of(used(project))))
    assert files.identity(opened) == files.identity(lesson_of(used(project)))
    spec, wanted = opened.steps[0].link.spec, project.spec
    assert (spec.data, spec.split, spec.model, spec.metric) == (wanted.data, wanted.split, wanted.model, wanted.metric)


@pytest.mark.parametrize("key", INSTRUMENTS)
def test_an_instrument_comes_along_and_goes_with_another_view(key):
    draft = used(project := Project(instrument=INSTRUMENTS[key]().changed(full_model=True)), key)
    assert lesson_of(draft).steps[0].link.instrument == project.instrument
    assert lesson_of(editing.with_show(draft, draft.steps[0], "train")).steps[0].link.instrument is None


def test_data_and_pictures_that_no_step_uses_stay_out_of_the_file():
    draft = used(Project().with_data(DATA["a table"]()).with_settings("model", MODELS["tree"]()))
    draft = editing.with_picture(draft, step := draft.steps[0].id, b"picture", "A [bee]")
    assert (len(lesson_of(draft).sources), list(lesson_of(draft).pictures.values())) == (1, [b"picture"])
    bare = lesson_of(draft.with_step(step, show="", before="Only words."))
    assert (bare.sources, bare.pictures) == ((), {})


def test_a_copy_of_a_bundled_lesson_is_that_lesson():
    for lesson in load_lessons()[0].values():
        draft = draft_of(lesson)
        assert to_markdown(lesson_of(draft)) == markdown_of(draft) == to_markdown(lesson)


TWO = (DraftOption(text="A"), DraftOption(text="B"))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"asks": "written"}, "Write the question"),
        ({"asks": "options", "question": "?"}, "two answers or more"),
        ({"asks": "options", "question": "?", "options": TWO}, "which answer is the right one"),
        ({"asks": "number", "question": "?", "value": "many"}, "no figure called 'many'"),
        ({"asks": "goal", "question": "?"}, "A goal needs an experiment"),
        ({"before": "```lab\nmodel: tree\n```"}, "a line with ```"),
        ({"before": "```", "asks": "written", "question": "?"}, "```"),
        ({"before": "```\ncode"}, "```"),
    ],
)
def test_a_half_done_step_says_what_it_lacks(fields, message):
    with pytest.raises(UserError, match=f"Step 1 is not ready.*{message}"):
        lesson_of(Draft(steps=(DraftStep(**fields), DraftStep())))


def test_a_teacher_may_type_the_right_number_with_a_decimal_comma():
    draft = Draft(steps=(DraftStep(asks="number", question="?", value="87,5 %"),))
    assert step_of(draft, draft.steps[0]).value == "87.5%"


@pytest.mark.parametrize(
    ("parts", "words", "true"),
    [
        (("validation", ">=", "", 0.9), "Validation score: at least 90%", False),
        (("training", ">", "validation", 0.07), "Training score: more than validation score + 7%", True),
        (("validation", "<", "training", -0.3), "Validation score: less than training score − 30%", False),
        (("validation", "<", "training", 0), "Validation score: less than training score", True),
        (("parameters", ">", "", -1e-5), "Parameters: more than -1e-05", True),
    ],
)
def test_a_claim_from_the_menus_reads_as_a_sentence(parts, words, true):
    claim, step = comparison(*parts), lesson_of(used(Project())).steps[0]
    assert condition_text(step, claim) == words
    assert holds(claim, {"training": 1, "validation": 0.8, "parameters": 0}) is true


def test_homework_for_another_of_her_lessons_is_refused_by_that_lessons_name():
    bees, wasps = (
        lesson_of(Draft(title=title, steps=(DraftStep(asks="written", question=f"{title}?"),)))
        for title in ("Bees", "Wasps / hornets")
    )
    assert wasps.key == "lesson-Wasps-hornets"
    with pytest.raises(UserError, match="another lesson: 'Bees'"):
        read_answers(code_for(bees, "Ada", {1: {"text": "Yes."}})).answers_to(wasps)
