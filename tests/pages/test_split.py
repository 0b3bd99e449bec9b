"""What the Split page tells its bar."""

import io
import json
from zipfile import ZipFile

import pytest

from lab.data.catalog import SOURCES
from lab.data.own import OwnMessages
from lab.prepare.split import SplitPlan, split_rows
from lab.project.locks import Locks
from lab.project.project import Project
from lab.reading.upload import Upload
from tests.kit import edit, experiment
from tests.pretrained.kit import collection
from tests.screening.tables import source_of


def bar(visit):
    sent = (json.loads(each.proto.json) for each in visit.open("split").app.get("bidi_component"))
    return next(data for data in sent if "rows_at" in data)


@pytest.mark.parametrize("points", [10, 150, 333])
def test_the_rows_shown_during_a_drag_are_those_that_the_split_gives(visit, points):
    edit(visit.workspace, spec := experiment("blobs", "tree", data_settings={"points": points}))
    rows_at, dataset = bar(visit)["rows_at"], spec.dataset
    for validation in range(0, 36, 5):
        for test in (0, 1, 3, 15, 25, 33):
            split = split_rows(dataset.rows.targets, dataset.classes, SplitPlan(validation=validation, test=test))
            assert (len(split.validation), len(split.test)) == (rows_at[validation], rows_at[test])


def test_rows_that_stay_together_are_not_counted_in_advance(visit):
    visit.workspace.choose_data(source_of(SOURCES["voices"].cells(), "diagnosis"))
    assert bar(visit)["rows_at"] is None


def test_a_locked_or_hidden_share_cannot_be_dragged(visit):
    visit.workspace.change(Project.having, locks=Locks(locked=frozenset({"split.test"})))
    assert bar(visit)["movable"] == ["validation"] and not visit.app.pills
    visit.workspace.change(Project.having, locks=Locks(hidden=frozenset({"split"})))
    assert bar(visit)["movable"] == [] and "Drag" not in visit.text


def test_a_zips_own_test_folder_cannot_be_dragged(visit):
    with ZipFile(file := io.BytesIO(), "w") as archive:
        for number in range(40):
            folder, label = "test" if number < 10 else "train", "ab"[number % 2]
            archive.writestr(f"{folder}/{label}/{number}.txt", f"word{number} other{number * 7} about {label}")
    visit.workspace.choose_data(OwnMessages(file=Upload("messages.zip", file.getvalue())))
    data = bar(visit)
    assert (data["given"], data["movable"], data["parts"]["test"]["rows"]) == (["test"], ["validation"], 10)
    visit.set("Use the zip's own test folder", False)
    assert bar(visit)["movable"] == ["validation", "test"]


def test_a_collection_is_offered_no_split_by_time(visit):
    edit(visit.workspace, experiment(collection("sentences", "plain"), "linear"))
    assert visit.open("split").app.selectbox(key="by").options == ["At random", "By group"]
