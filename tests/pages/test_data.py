import numpy as np

from lab.data.catalog import SOURCES
from lab.project.project import Project
from tests.kit import edit, experiment
from tests.screening.tables import source_of


def test_a_drawing_is_there_after_a_look_at_other_data(visit):
    visit.open("data").press("Draw your own")
    visit.workspace.change(Project.with_stroke, [(n / 30, -0.5) for n in range(25)], 0)
    assert "35 rows" in visit.settle().press("Moons").press("Draw your own").text
    assert "10 rows" in visit.press("Start again").text and "35 rows" in visit.press("drawing of 35 points").text


def test_a_split_without_validation_rows_says_what_is_lost(visit):
    assert "You lose the validation curve" in visit.open("split").set("Common splits", "70/30").text
    assert [len(rows) for rows in visit.workspace.spec.parts.parts.values()] == [1050, 0, 450]


def test_pasted_data_can_be_taken_back_with_its_target(visit):
    rows = "".join(f"{n % 7},{'ab'[n % 2]},{'xy'[n % 3 > 0]}\n" for n in range(40))
    visit.open("data").set("Kind of data", "own").set("How to bring it", "paste")
    visit.app.text_area[0].set_value(f"size,kind,answer\n{rows}")
    visit.press("Use this table").press("kind")
    visit.set("Kind of data", "tables").press("Iris").set("Kind of data", "own").press("Back to Pasted table")
    assert visit.workspace.spec.dataset.target == "kind" and len(visit.workspace.spec.dataset.rows) == 40


def test_an_upload_is_split_by_person_in_one_step_with_a_way_back(visit):
    edit(visit.workspace, before := experiment("moons", "tree"))
    visit.workspace.choose_data(source_of(SOURCES["voices"].cells(), "diagnosis"))
    assert (
        "new people only" in visit.open("data").text
        and "new people only" not in visit.press("Shuffle the rows anyway").text
    )
    assert "higher than they would be on new people" in visit.open("train").text
    assert "on people it has seen" in visit.open("split").press("Score on new people").text
    assert visit.workspace.spec.split.by == "group"
    for _ in range(3):
        visit.workspace.undo()
    assert visit.workspace.spec == before


def test_a_rating_becomes_an_amount_in_one_click(visit):
    table = SOURCES["cars"].cells()[["Weight_in_lbs", "Miles_per_Gallon"]]
    visit.workspace.choose_data(source_of(table.assign(result=np.round(table.pop("Miles_per_Gallon") / 5))))
    assert visit.open("data").press("Predict it as an amount").workspace.spec.metric == "r2"


def test_a_link_opens_the_shelf_that_it_names_once(visit):
    assert visit.open("data", shelf="own").app.file_uploader
    assert not visit.set("Kind of data", "curves").app.file_uploader
