from itertools import product

import numpy as np
import pytest

from lab.experiment.presets import RECIPE
from lab.experiment.result import fit
from lab.i18n.catalog import PSEUDO, pseudo
from lab.i18n.language import using_language
from lab.jobs.executor import InlineExecutor
from lab.jobs.progress import Progress
from lab.lessons import own_rule
from lab.lessons.catalog import BUNDLED, load_lessons, read_folder
from lab.lessons.claims import filled, holds
from lab.lessons.experiment import explanation
from lab.lessons.glossary import glossary, terms_in
from lab.lessons.goals import meets
from lab.lessons.lesson import awaited, broken_claims
from lab.lessons.parser import parse
from lab.workspace.workspace import Workspace

LESSONS, MISTAKES = read_folder(BUNDLED)
OWN = """# Mine
## Deep trees
```lab
data: moons
model: tree
model.depth: 30
claim: training == 1
```
### Training score?
- [x] Perfect
- [ ] Poor
  > It memorises.

It is {training%}.
"""


def test_every_bundled_step_guesses_claims_and_explains():
    assert MISTAKES == [] and len(LESSONS) >= 10
    for lesson in LESSONS:
        assert sum(step.link is None for step in lesson.steps) >= 2
        for step in lesson.steps:
            assert step.question and all(option.reason for option in step.options if not option.right)
            assert not step.link or (step.claims and step.after.strip())


@pytest.mark.parametrize(
    ("lesson", "seed"), list(product(LESSONS, range(3))), ids=lambda each: getattr(each, "key", each)
)
def test_every_claim_holds(lesson, seed):
    workspace = Workspace(InlineExecutor())
    for step in filter(lambda step: step.link, lesson.steps):
        assert broken_claims(workspace, step, seed) == []
        assert "undefined" not in (text := explanation(step, awaited(workspace, step), changed=False)) and text


@pytest.mark.parametrize(("key", "solution"), [("singapore", {"layers": (4,)}), ("overfitting", {"depth": 3})])
def test_a_bundled_goal_can_be_met_but_not_by_doing_nothing(key, solution):
    step = load_lessons()[0][key].steps[-1]
    own = step.link.spec
    specs = own, own.having(model=own.model.changed(**solution))
    assert [meets(step, fit(spec, InlineExecutor(), Progress())) for spec in specs] == [False, True]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("# Mine", "Mine", "line 1: A lesson starts with its title"),
        ("data: moons", "data: mons", "line 4: There is no data set called 'mons'"),
        ("depth: 30", "depth: deep", "line 6: The setting depth cannot be 'deep'"),
        ("model.depth", "depth", "line 6: There is no setting called 'depth'"),
        ("training == 1", "trainig == 1", "line 7: This step gives no figure called 'trainig'"),
        ("training == 1", "__import__('os')", "line 7: A claim is one comparison"),
        ("[x]", "[ ]", "line 2: A question needs two answers"),
        ("{training%}", "{score%}", "line 14: This step gives no figure called 'score'"),
        ("It is", "{if score > 1} It is", "line 14: This step gives no figure called 'score'"),
        ("It is", "{if training} It is", "line 14: A claim is one comparison"),
        ("1\n```", "1", "line 8: Write a setting as 'name: value'"),
    ],
)
def test_a_mistake_is_reported_with_file_and_line(tmp_path, old, new, message):
    (tmp_path / "bad.md").write_text(OWN.replace(old, new), encoding="utf-8")
    (tmp_path / "good.md").write_bytes(OWN.replace("\n", "\r\n").encode("utf-16"))
    lessons, (mistake,) = read_folder(tmp_path)
    assert mistake.text.startswith(f"bad.md, {message}") and [lesson.key for lesson in lessons] == ["good"]


def test_a_false_claim_is_found(tmp_path):
    (tmp_path / "false.md").write_text(OWN.replace("training == 1", "training < 0.5"), encoding="utf-8")
    (fault,) = broken_claims(Workspace(InlineExecutor()), read_folder(tmp_path)[0][0].steps[0], 0)
    assert fault.startswith("line 7: 'training < 0.5' is false")


def test_figures_and_claims_follow_the_findings():
    assert filled("{a%} of {b}, {c}", {"a": 0.125, "b": 1200, "c": 0.01234}) == "12.5% of 1,200, 0.0123"
    assert holds("a > 2 * b - 1", {"a": 2, "b": 1}) and not holds("a < b + 0.5", {"a": 2, "b": 1})
    assert terms_in("Two folds, and their loss") == ("Fold", "Loss")


def test_the_best_rectangle_is_at_least_as_good_as_any_tried():
    edges, random = own_rule.edges(RECIPE), np.random.default_rng(0)
    boxes = np.sort(random.integers(len(edges), size=(400, 2, 2)), axis=1)
    best = max(own_rule.accuracy_of(RECIPE, tuple(edges[box, [0, 1]].ravel())) for box in boxes)
    assert best <= own_rule.best_accuracy(RECIPE) < best + 0.08


def test_a_lesson_pasted_from_a_web_page_may_have_no_break_spaces():
    assert parse("a.md", OWN.replace(" ", "\u00a0")).steps[0].options == parse("a.md", OWN).steps[0].options


def test_a_line_stands_only_while_its_conditions_hold():
    text = "Always.\n{if a > 1} {if b <= 2} It is {a}.\n{if a <= 1} Low.\n{if missing > 0} Never."
    assert filled(text, {"a": 3, "b": 2}) == "Always.\nIt is 3."
    assert filled(text, {"a": 3, "b": 5}) == "Always." and filled(text, {"a": 1, "b": 2}) == "Always.\nLow."


def test_prose_without_conditions_falls_with_the_steps_claims():
    (step,) = parse("a.md", OWN).steps
    assert explanation(step, {"training": 1.0}, changed=True) == "It is 100.0%."
    assert explanation(step, {"training": 0.8}, changed=True) == ""


def test_the_pseudo_language_changes_the_prose_and_nothing_else():
    with using_language(PSEUDO):
        lessons, terms = load_lessons()[0], terms_in(pseudo("Two folds, and their loss"))
        assert terms == (pseudo("Fold"), pseudo("Loss")) and "Fold" not in glossary()
    step, english = lessons["splitting"].steps[0], LESSONS[3].steps[0]
    assert (step.link, step.claims, step.question) == (english.link, english.claims, pseudo(english.question))
    assert filled(step.after, found := {"training": 1.0, "validation": 0.7}) == filled(pseudo(english.after), found)
