import json

import numpy as np
import pytest
from sklearn.metrics import recall_score

from lab.notices import percent
from lab.project.project import Project
from tests.kit import edit, experiment
from tests.pretrained.kit import collection, installed_models  # noqa: F401

CLINIC = experiment("clinic", "linear")


def table_on(visit):
    sent = (json.loads(each.proto.json or "{}") for each in visit.app.get("bidi_component"))
    return next((each for each in sent if "cells" in each), None)


def look_at(visit, view):
    return visit.set("What to look at", view)


def test_the_views_cost_nothing_until_they_are_opened(visit):
    edit(visit.workspace, CLINIC)
    visit.open("evaluate")
    assert not table_on(visit) and not visit.workspace.tasks.find(
        "subgroups", (visit.workspace.result.key, "validation")
    )
    result = look_at(visit, "mistakes").workspace.result
    wrong = (result.outputs("validation").argmax(axis=1) != CLINIC.rows("validation").targets).sum()
    assert table_on(visit)["count"] == f"Rows 1 to 10 of {wrong}" and table_on(visit)["open"]
    assert table_on(visit.open("predict").open("evaluate"))


def test_the_groups_open_on_the_largest_gap_and_follow_the_threshold(visit):
    edit(visit.workspace, CLINIC)
    visit.open("evaluate", show="groups")
    held = CLINIC.rows("validation")
    island = (held.features.home == "island").to_numpy()
    for threshold in (0.5, 0.3):
        visit.workspace.change(Project.with_changes, "scoring", {"threshold": threshold})
        said = np.exp(visit.settle().workspace.result.outputs("validation")[:, 1]) > threshold
        missed = percent(1 - recall_score(held.targets[island], said[island]))
        assert f"misses {missed} of the 'ill' rows in the group 'home: island'" in visit.text
    assert "No group of 'age'" in visit.set("Make groups by", "age").text
    assert "Other columns with a clear gap: 'home'" in visit.text


@pytest.mark.parametrize(("view", "shown"), [("mistakes", "wrong"), ("groups", "Likely range")])
def test_test_rows_show_only_once_the_test_set_is_opened(visit, view, shown):
    edit(visit.workspace, CLINIC)
    look_at(visit.open("evaluate"), view).set("Rows to judge it on", "test")
    assert "is sealed" in visit.text and not table_on(visit) and "Likely range" not in visit.text
    assert shown in visit.press("Open the test set for this model").text
    assert view == "groups" or table_on(visit)["open"] == ""


def test_amounts_have_both_views(visit):
    edit(visit.workspace, experiment("diamonds", "tree"))
    assert "its MAE is" in look_at(visit.open("evaluate"), "groups").text and "Too low or too high" in visit.text
    visit.app.session_state["subgroup numbers"] = True
    assert "Clearly worse" in visit.settle().text
    assert table_on(look_at(visit, "mistakes"))["count"] == "Rows 1 to 10 of 800"


@pytest.mark.usefixtures("installed_models")
@pytest.mark.parametrize("features", ["plain", "pretrained"])
@pytest.mark.parametrize("kind", ["photos", "sentences"])
def test_mistakes_show_the_photo_or_the_sentence(visit, kind, features):
    spec = experiment(collection(kind, features), "tree")
    edit(visit.workspace, spec.having(scoring=spec.scoring.changed(threshold=1.0)))
    table = table_on(look_at(visit.open("evaluate"), "mistakes"))
    names = [column["name"] for column in table["columns"]]
    assert names[:4] == ["Row", "Actual", "Predicted", "Confidence"] and len(names) == 4 + (kind == "sentences")
    if kind == "photos":
        assert all(address.startswith("data:image/jpeg") for address in table["thumbnails"])
    else:
        numbered = sorted(spec.data.examples, key=lambda example: example.digest)
        assert table["cells"][4] == [numbered[int(row) - 1].text for row in table["cells"][0]]
    assert "Who does it fail?" not in visit.app.segmented_control[0].options
