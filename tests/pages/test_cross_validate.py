import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn import model_selection
from sklearn.neighbors import KNeighborsClassifier

from lab.notices import percent
from lab.project.project import Project
from tests.kit import edit, experiment

NEIGHBOURS = experiment("moons", "neighbours", scaling=False, data_settings={"noise": 0.3})


def scikit_learns_scores(folds):
    rows = NEIGHBOURS.dataset.rows.take(NEIGHBOURS.parts.outside_test)
    return model_selection.cross_val_score(KNeighborsClassifier(), rows.features, rows.targets, cv=folds)


def turns(visit):
    """What the browser's player is sent."""
    sent = (json.loads(each.proto.json or "{}") for each in visit.app.get("bidi_component"))
    return next(data["turns"] for data in sent if "turns" in data)


@pytest.mark.parametrize("count", [5, 3])
def test_it_opens_on_scikit_learns_scores_and_follows_the_settings(visit, count):
    scores = scikit_learns_scores(model_selection.StratifiedKFold(count, shuffle=True, random_state=0))
    edit(visit.workspace, NEIGHBOURS)
    text = visit.open("cross_validate").set("Folds", count).text
    assert f"on held-out rows is {percent(scores.mean())}. Guessing (the baseline)" in text
    assert f"{percent(scores.min())} to {percent(scores.max())}" in text
    assert f"Standard deviation {percent(np.std(scores, ddof=1))}" in text


def test_each_turn_has_its_repeat_its_block_and_the_mean_so_far(visit):
    scores = scikit_learns_scores(model_selection.RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0))
    edit(visit.workspace, NEIGHBOURS)
    shown = turns(visit.open("cross_validate").set("Repeats", 2))
    assert shown[6]["name"] == "Repeat 2, fold 2"
    assert [turn["value"] for turn in shown] == pytest.approx(scores)
    assert [turn["total"]["value"] for turn in shown] == pytest.approx(scores.cumsum() / np.arange(1, 11))
    assert [turn["start"] for turn in shown] == pytest.approx([0, 0.2, 0.4, 0.6, 0.8] * 2)
    assert sorted(dot for turn in shown[:5] for dot in turn["held"]) == list(range(400))


def test_single_rows_add_up_to_the_pooled_score(visit):
    edit(visit.workspace, experiment("moons", "bayes", data_settings={"points": 20, "noise": 0.5}))
    shown = turns(visit.open("cross_validate").set("Leave one out", True))
    right = np.array([turn["value"] for turn in shown])
    assert len(shown) == 16 and {len(turn["held"]) for turn in shown} == {1}
    assert [turn["total"]["value"] for turn in shown] == pytest.approx(right.cumsum() / np.arange(1, 17))


def test_a_lighter_model_is_named_and_the_full_ones_folds_outlast_a_change(visit, monkeypatch):
    monkeypatch.setattr("lab.workspace.folds._FEW_ROWS", 10)
    edit(visit.workspace, spec := experiment("moons", layers=(4, 4, 4), epochs=2600, batch=128))
    assert "The lighter model's accuracy" in visit.open("cross_validate").text
    assert "not your model's score" in visit.app.warning[0].value
    assert "Your model's accuracy" in visit.press("Use my full model").text
    assert "You changed: Folds: 5 → 3" in visit.set("Folds", 3).text
    assert visit.workspace.project.cross_validation.spec == spec
    assert len(visit.press("Run 3 folds").workspace.project.cross_validation.results) == 3


def test_cancelled_folds_say_that_they_were_not_run(visit):
    edit(visit.workspace, experiment("moons", epochs=100_000))
    visit.open("cross_validate")
    next(button for button in visit.app.button if button.label == "Use my full model").click().run()
    assert {turn["text"] for turn in turns(visit.press("Cancel"))} == {"Not run"}
    assert "Run 5 folds" in [button.label for button in visit.app.button]


def test_other_results_for_the_same_settings_get_their_own_picture(visit):
    edit(visit.workspace, NEIGHBOURS)
    honest, stored = turns(visit.open("cross_validate")), visit.workspace.project.cross_validation
    swapped = replace(stored, results=stored.results | {0: stored.results[1]})
    visit.workspace.change(Project.having, cross_validation=swapped)
    assert honest[0]["model"] != turns(visit.settle())[0]["model"] == honest[1]["model"]
