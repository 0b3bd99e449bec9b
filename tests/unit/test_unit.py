import html
import json
import re

import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from lab.cli.main import main
from lab.i18n.catalog import PSEUDO
from lab.i18n.language import using_language
from lab.jobs.executor import InlineExecutor
from lab.jobs.progress import Progress
from lab.lessons.catalog import load_lessons
from lab.lessons.parser import parse
from lab.notices import Cancelled, UserError
from lab.unit.periods import PLANS, REFERENCE, load_periods
from lab.unit.sheets import answer_key, plan_sheet, worksheet
from tests.classroom.quiz import GOAL, QUIZ

LESSON = """# Voting <script>alert(1)</script>
## Neighbours
```lab
data: moons
data.points: 300
data.label_noise: 0.2
model: neighbours
model.k: K
```
![A picture](http://127.0.0.1:1/x.png) <img src=x onerror=alert(1)>
### Which is higher?
- [x] Training
- [ ] Validation
  > It has seen those rows.

Validation is {validation%}.
{if training == 1} It memorised everything.

## Look
```lab
show: split
data: moons
data.points: 300
```
There are {training_rows} training rows.

## Count
### What is 41 times 3?
```answer
kind: number
value: 123
```
"""


def lesson(k=1):
    return parse("voting.md", LESSON.replace("K", str(k)))


def key_of(one, progress=None):
    return answer_key(one.title, [one], [], InlineExecutor(), progress or Progress())


def body(sheet):
    return re.sub(r"<script>.*", "", sheet.decode().partition("<body>")[2], flags=re.DOTALL)


def words(sheet):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body(sheet))).split())


@pytest.fixture(scope="module")
def periods():
    return load_periods(load_lessons()[0])


def test_six_periods_of_fifty_minutes_use_every_lesson_once(periods):
    assert len(periods) == 6
    for period in periods:
        assert sum(map(int, re.findall(r"^\| (\d+) \|", period.plan, re.MULTILINE))) == 50
        assert re.findall(r"^## (.*)", period.plan, re.MULTILINE) == [
            *("Aims", "Timings", "Usual misconceptions", "Homework")
        ]
    used = [each.key for period in periods for each in (*period.lessons, *period.homework)]
    assert sorted(used) == sorted(load_lessons()[0])


def test_each_misconception_names_a_step_that_the_class_has_met(periods):
    lessons, met = load_lessons()[0], set()
    for period, file in zip(periods, sorted(PLANS.glob("*.md")), strict=True):
        met |= {each.key for each in period.lessons}
        rows = file.read_text(encoding="utf-8").partition("## Usual")[2].partition("## Homework")[0].strip().split("\n")
        for row in rows[4:]:
            [(key, number)] = REFERENCE.findall(row)
            assert key in met and lessons[key].steps[int(number) - 1].title in words(plan_sheet(period))
        met |= {each.key for each in period.homework}


def test_a_plan_follows_a_replaced_lesson():
    own = parse("examples.md", "# A | B\n## One\nText\n## <b>Two</b>\nText")
    plan = plan_sheet(load_periods(load_lessons()[0] | {"examples": own})[0])
    assert "A | B , step 2 (<b>Two</b>)" in words(plan) and "step 3 (Ask" not in words(plan)


def test_a_language_replaces_a_plan(tmp_path, monkeypatch):
    monkeypatch.setattr("lab.lessons.translation.LOCALE", tmp_path)
    (folder := tmp_path / "en" / "unit").mkdir(parents=True)
    text = (PLANS / "3-overfitting.md").read_text(encoding="utf-8").replace("# Overfitting", "# Überanpassung")
    (folder / "3-overfitting.md").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    with using_language("en"):
        periods = load_periods(load_lessons()[0])
    assert [each.title for each in periods[1:3]] == ["Checking a model fairly", "Überanpassung"]
    assert [each.key for each in (*periods[2].lessons, *periods[2].homework)] == ["overfitting", "cross-validation"]


@pytest.mark.parametrize("k", [1, 15])
def test_the_key_follows_an_edit_and_agrees_with_scikit_learn(k):
    spec = lesson(k).steps[0].link.spec
    training, validation = spec.rows("training"), spec.rows("validation")
    oracle = make_pipeline(StandardScaler(), KNeighborsClassifier(k)).fit(training.features, training.targets)
    key = words(key_of(lesson(k)))
    assert f"Validation is {oracle.score(validation.features, validation.targets):.1%}." in key
    assert ("It memorised everything." in key) == (k == 1)
    assert "There are 192 training rows." in key and "Answer: 123" in key


def test_the_key_gives_a_setting_that_meets_a_goal():
    depth = int(re.search(r"One way to meet it: [^:]+: (\d+)", words(key_of(QUIZ)))[1])
    training = QUIZ.steps[GOAL - 1].link.spec.rows("training")
    oracle = DecisionTreeClassifier(max_depth=depth).fit(training.features, training.targets)
    assert oracle.score(training.features, training.targets) >= 0.9


def test_a_worksheet_holds_no_answer():
    sheet = worksheet("Voting", [lesson()])
    text = words(sheet)
    assert "Which is higher? Training Validation" in text and "There are ________ training rows." in text
    assert not re.search(r"123|192|seen those|Validation is|memorised", text) and 'class="right"' not in body(sheet)
    assert "data:image/png" in body(sheet)


def test_a_lessons_text_can_run_and_fetch_nothing():
    for sheet in (worksheet(lesson().title, [lesson()]), key_of(lesson())):
        assert "<script>alert" not in sheet.decode() and not re.search(r"<img src=(x|\"http)", body(sheet))


def test_a_key_names_the_step_that_fails_and_can_be_cancelled():
    broken = parse(
        "a.md", "# A\n## Groups\n```lab\nshow: groups\ncolumn: no\ngroup: x\ndata: penguins\nmodel: tree\n```"
    )
    with pytest.raises(UserError, match="A: Groups"):
        key_of(broken)
    (progress := Progress()).stop.set()
    with pytest.raises(Cancelled):
        key_of(parse("b.md", "# B\n## Long\n```lab\nmodel.epochs: 5000\n```"), progress)


def test_every_period_has_a_worksheet_with_all_its_questions(periods):
    for period in periods:
        sheet = worksheet(period.name, period.lessons, period.homework)
        steps = [step for each in (*period.lessons, *period.homework) for step in each.steps]
        assert body(sheet).count('class="question"') == sum(bool(step.question) for step in steps)
        assert "{" not in words(sheet) and not re.search(r"\d\.\d{6}", words(sheet))  # as a date would be, unwritten


def test_the_pseudo_language_keeps_a_plans_references():
    with using_language(PSEUDO):
        period = load_periods(load_lessons()[0])[0]
        assert len(period.lessons) == 2 and "{" not in period.plan and "<table>" in body(plan_sheet(period))


def test_the_command_writes_sheets_for_a_folder_of_lessons(tmp_path, capsys):
    (tmp_path / "voting.md").write_text(LESSON.replace("K", "1"), encoding="utf-8")
    main(["unit", str(tmp_path / "out"), "--from", str(tmp_path)])
    assert json.loads(capsys.readouterr().out)["files"] == ["voting-worksheet.html", "voting-key.html"]
    assert "Answer: 123" in words((tmp_path / "out" / "voting-key.html").read_bytes())
    with pytest.raises(SystemExit):
        main(["unit", str(tmp_path / "voting.md"), "--from", str(tmp_path)])
    assert "cannot be written" in capsys.readouterr().err


@pytest.mark.slow
def test_the_command_writes_the_whole_unit(tmp_path):
    main(["unit", str(tmp_path)])
    assert len(files := list(tmp_path.iterdir())) == 18
    assert not any(re.search(r"\{|undefined", words(file.read_bytes())) for file in files)
