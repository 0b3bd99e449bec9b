import pytest

from lab.lessons.drafts import add_draft, draft_of, lessons_of, listed_drafts
from lab.lessons.parser import parse
from lab.server.instance import owner_key
from tests.pages.conftest import Visit

LESSON = """# Trees
## Deep
```lab
data: moons
model: tree
model.depth: 30
claim: training < 0.5
```
### Perfect?
- [x] Yes
- [ ] No
## Last
Bye.
"""


@pytest.fixture
def teacher(pool, entry):
    yield (made := Visit(entry, token=owner_key()))
    for draft in listed_drafts(made.session):
        made.session.erase(draft.key)


@pytest.fixture
def key(teacher):
    return add_draft(teacher.session, draft_of(parse("a.md", LESSON)))


def titles(visit):
    return [step.title for step in visit.workspace.project.draft.steps]


def test_a_false_claim_shows_beside_its_step(teacher, key):
    teacher.open("write", draft=key, step="2")
    assert [each.label[:8] for each in teacher.app.button if "claim is false" in each.label] == ["1 · Deep"]
    assert "Training score: less than 50% False: 100.0%" in teacher.open("write", step="1").text


def test_steps_are_moved_and_removed_and_undo_brings_them_back(teacher, key):
    assert titles(teacher.open("write", draft=key).press("Move down")) == ["Last", "Deep"]
    assert titles(teacher.press("Remove the step")) == ["Last"]
    assert titles(teacher.press("Undo").press("Undo")) == ["Deep", "Last"]


def test_markdown_with_a_mistake_changes_nothing_and_stays_in_its_box(teacher, key):
    def use(text):
        teacher.app.session_state["lesson markdown"] = True
        teacher.app.run().text_area(f"markdown {key}").set_value(text)
        teacher.app.session_state["lesson markdown"] = True
        next(each for each in teacher.app.button if each.label == "Use this text").click().run()

    teacher.open("write", draft=key)
    use(broken := LESSON.replace("tree\n", "oracle\n"))
    assert "line 5" in teacher.text and teacher.app.text_area(f"markdown {key}").value == broken
    use(LESSON.replace("Last", "End"))
    assert titles(teacher) == ["Deep", "End"]


def test_a_preview_leaves_her_progress_alone_and_is_hers_only(teacher, key, visit):
    before = teacher.session.answers.project.notebook
    assert "Your guess came true" in teacher.open("lessons", draft=key).press("Yes").text
    assert teacher.session.answers.project.notebook == before
    assert "Perfect?" not in visit.open("lessons", draft=key).text and "14" in visit.text


def test_a_deleted_lesson_cannot_be_set_until_it_is_brought_back(teacher, key):
    assert key not in lessons_of(teacher.open("write").press("Delete").session)
    assert lessons_of(teacher.press("Bring it back").session)[key].title == "Trees"
