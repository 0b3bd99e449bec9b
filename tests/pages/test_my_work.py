from lab.project.project import Project
from lab.workspace.undo import described
from tests.kit import edit, experiment
from tests.pages.threshold import drag_threshold


def titles(visit):
    return [each.title for each in visit.session.projects() if not each.deleted]


def test_a_project_is_renamed_copied_deleted_and_brought_back(visit):
    edit(visit.workspace, experiment("xor", "tree"))
    visit.open("train").open("my_work").set("Name", "*Mine*").press("Copy")
    assert titles(visit) == ["Copy of *Mine*", "*Mine*"] and visit.text.count("1 run") == 2
    next(button for button in visit.app.button if button.label == "Delete").click().run()
    assert len(titles(visit)) == 1 and len(titles(visit.press("Undo"))) == 2
    visit.press("Delete")
    assert titles(visit) == ["*Mine*"] and "Deleted" in visit.text
    assert len(titles(visit.press("Bring back"))) == 2
    visit.press("Delete").press("Yes, delete it")
    assert len(visit.session.projects()) == 1


def test_a_new_project_leaves_the_last_one_as_it_was(visit):
    edit(visit.workspace, spec := experiment("xor", "tree"))
    first = visit.session.own_key
    visit.open("my_work").press("New project")
    assert visit.workspace.spec == Project().spec and visit.session.workspace(first).spec == spec


def test_undo_on_one_page_takes_back_what_was_done_on_another(visit):
    edit(visit.workspace, experiment("xor", "tree"))
    drag_threshold(visit.open("evaluate"), 0.3).open("data").press("Undo")
    assert visit.workspace.spec.scoring.threshold == 0.5
    assert "threshold 30%" in visit.open("predict").press("Redo").text


def test_predict_names_a_moved_threshold_and_undo_names_what_it_changed(visit):
    edit(visit.workspace, experiment("breast_cancer", "linear"))
    assert "It says malignant above 30%." in drag_threshold(visit.open("evaluate"), 0.3).open("predict").text
    before = visit.workspace.project
    assert described(before, before.with_changes("scoring", {"threshold": 0.5})) == "Threshold: 30% → 50%"
    assert described(before, before.with_notebook(notes="New")) == "your name or notes"
