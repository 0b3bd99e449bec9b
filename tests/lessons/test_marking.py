import pytest
from sklearn.tree import DecisionTreeClassifier

from lab.experiment.result import fit
from lab.jobs.executor import InlineExecutor
from lab.jobs.progress import Progress
from lab.lessons import goals
from lab.lessons.answers import answer_to, typed_answer
from lab.lessons.marking import key_text, mark, remember_figures
from lab.lessons.parser import LessonError, parse
from lab.models.catalog import MODELS
from lab.notices import UserError
from lab.project.notebook import Answer

EXECUTOR = InlineExecutor()
TREE = "```lab\ndata: moons\nmodel: tree\nmodel.depth: 1\ncontrols: model.depth\n```\n"
OPTIONS = "### Which?\n- [x] This\n- [ ] That\n  > Secret reason.\n\nSecret prose.\n"


def step_of(text):
    return parse("a.md", "# Title\n## Step\n" + text).steps[0]


def asking(*settings, lab=""):
    return step_of(lab + "### How much?\n```answer\n" + "\n".join(settings) + "\n```\nSecret prose.\n")


def test_a_choice_is_marked_and_a_guess_or_a_written_answer_is_not():
    choice, guess, written = step_of(OPTIONS), step_of(TREE + OPTIONS), asking("kind: written")
    assert [each.kind for each in (choice, guess, written, step_of("Hello"))] == ["choice", "guess", "written", "text"]
    assert [mark(choice, answer_to(choice, place), EXECUTOR) for place in (0, 1)] == ["right", "wrong"]
    assert [mark(guess, answer_to(guess, place), EXECUTOR) for place in (0, 1)] == [None, None]
    assert mark(written, typed_answer(written, "Secret prose."), EXECUTOR) is None


@pytest.mark.parametrize(
    ("value", "tolerance", "right", "wrong"),
    [
        ("90%", "2", ["90", "90 %", "0,9", ".88", "92%", "9/10", "９０％", "= 90 percent"], ["0.9%", "87.9", "9", ""]),
        ("0.9", "0", ["0,9", "0.90", "90 %", "9/10", "0.9."], ["90", "0.91", "1/0", "nan", "many", "-0.9"]),
        ("1200", "0", ["1,200", "1.200", "1 200", "1200 rows", "1.2e3"], ["12", "1,2", "1200 or 1300"]),
        ("-2.5", "0.1", ["−2,5", "-2.4"], ["2.5", "-2.39"]),
    ],
)
def test_numbers_are_read_as_people_type_them(value, tolerance, right, wrong):
    step = asking("kind: number", f"value: {value}", f"tolerance: {tolerance}")
    marks = {text: mark(step, typed_answer(step, text), EXECUTOR) for text in right + wrong}
    assert marks == dict.fromkeys(right, "right") | dict.fromkeys(wrong, "wrong")


def test_a_number_may_be_a_figure_of_the_run_as_the_lab_shows_it():
    step = asking("kind: number", "value: validation%", lab=TREE)
    training, validation = (step.link.spec.rows(part) for part in ("training", "validation"))
    tree = DecisionTreeClassifier(max_depth=1).fit(training.features, training.targets)
    score = 100 * tree.score(validation.features, validation.targets)
    assert mark(step, typed_answer(step, key_text(step, EXECUTOR)), EXECUTOR) == "right"
    assert float(key_text(step, EXECUTOR).rstrip("%")) == pytest.approx(score, abs=0.051)
    assert mark(step, typed_answer(step, f"{score + 0.2}"), EXECUTOR) == "wrong"


@pytest.mark.parametrize("value", ["training%", "training"])
def test_the_exact_figure_is_as_right_as_the_rounded_one(value):
    step = asking("kind: number", f"value: {value}", lab=TREE.replace("moons", "moons\ndata.seed: 71"))
    remember_figures(step, {"training": 219 / 240})
    right, wrong = ["219/240", "91.25%", "91.3%", "0.9125"], ["218/240", "91.4%", "91%"]
    marks = {text: mark(step, typed_answer(step, text), EXECUTOR) for text in right + wrong}
    assert marks == dict.fromkeys(right, "right") | dict.fromkeys(wrong, "wrong")


def test_a_run_that_failed_marks_nobody_wrong_then_or_later():
    class Broken(InlineExecutor):
        def call(self, job, near, stop):
            raise UserError("No worker.")

    step = asking("kind: number", "value: steps", lab=TREE.replace("moons", "moons\ndata.seed: 72"))
    assert mark(step, typed_answer(step, "1"), Broken()) is None
    remember_figures(step, {"rows": 200, "refused": 1})  # as from the page of a learner whose run failed
    assert mark(step, typed_answer(step, "1"), EXECUTOR) == "right"


def trained(step, **parts):
    return fit(step.link.spec.having(**parts), EXECUTOR, Progress())


def test_a_goal_is_marked_by_training_the_answers_model_again():
    step = asking("kind: goal", "goal: training >= 0.99", lab=TREE)
    deep = trained(step, model=step.link.spec.model.changed(depth=30))
    good, poor = goals.goal_answer(step, deep), goals.goal_answer(step, trained(step))
    assert "Training score: 100.0%" in good.chosen and key_text(step, EXECUTOR) == "Training score: at least 99%"
    goals._FIGURES.clear()
    assert [mark(step, each, EXECUTOR) for each in (good, poor)] == ["right", "wrong"]
    forged = [
        poor.model_copy(update={"chosen": good.chosen}),
        good.model_copy(update={"step": 10**9}),
        Answer(question="", chosen=good.chosen),
        Answer(question="", chosen="", model={"model": "neighbours", "model.k": "1"}),
        Answer(question="", chosen="", model={"model": "tree", "model.depth": "deep"}),
        poor.model_copy(update={"model": poor.model | {"data": "blobs", "data.noise": "0"}}),
    ]
    assert {mark(step, each, EXECUTOR) for each in forged} == {"wrong"}


def test_a_goal_is_not_met_on_other_rows_by_another_score_or_with_a_setting_that_is_not_offered():
    step = asking("kind: goal", "goal: training >= 0", lab=TREE)
    spec = step.link.spec
    others = {
        "data": spec.data.changed(seed=5),
        "split": spec.split.changed(seed=5),
        "scoring": spec.scoring.changed(score="recall"),
        "model": spec.model.changed(class_weights="balanced"),
    }
    assert goals.meets(step, trained(step))
    assert not any(goals.meets(step, trained(step, **{part: other})) for part, other in others.items())


def test_a_model_without_a_count_of_parameters_meets_no_limit_on_them():
    step = asking("kind: goal", "goal: parameters <= 20", lab=TREE.replace("controls: ", "controls: model.kind, "))
    assert not goals.meets(step, trained(step))
    assert goals.meets(step, trained(step, model=MODELS["network"]().changed(layers=(2,), epochs=2)))


@pytest.mark.parametrize(
    ("lab", "settings", "message"),
    [
        ("", ["kind: essay"], "line 5: An answer block needs"),
        ("", ["kind: number"], "Give the right number"),
        ("", ["kind: number", "value: validation"], "line 6: This step gives no figure"),
        ("", ["kind: number", "value: 1", "tolerance: -1"], "line 7: The tolerance"),
        ("", ["kind: written", "value: 1"], "no setting called 'value'"),
        ("", ["kind: goal", "goal: validation > 0"], "A goal needs an experiment"),
        (TREE, ["kind: goal"], "A goal needs a condition"),
        (TREE, ["kind: goal", "goal: test > 0"], "no figure called 'test'"),
        (TREE.replace("controls: ", "controls: data.seed, "), ["kind: goal", "goal: steps > 0"], "and no others"),
    ],
)
def test_a_mistake_in_an_answer_block_is_named(lab, settings, message):
    with pytest.raises(LessonError, match=message):
        asking(*settings, lab=lab)


def test_an_answer_block_stays_prose_wherever_the_first_format_allowed_one():
    block = "```answer\nkind: written\n```\n"
    assert (step_of(block).kind, step_of(block).before) == ("text", block)
    assert step_of(OPTIONS + block).after.endswith(block)
    assert step_of("### Which?\n" + block + "- [x] This\n- [ ] That\n").before == block


def test_a_step_without_its_key_gives_nothing_away():
    for step in step_of(OPTIONS), asking("kind: number", "value: 4711%"), asking("kind: written"):
        hidden = step.without_key()
        assert hidden.kind == step.kind and not any(word in repr(hidden) for word in ("Secret", "4711", "True"))
