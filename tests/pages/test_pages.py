import io
import re

import numpy as np
import pandas as pd
import pytest
import streamlit as st

from lab.data.catalog import SOURCES
from lab.evaluate.formatting import number
from lab.models.catalog import MODELS
from lab.paths import PAGES
from lab.project.project import Project
from pages.shared.messages import escaped
from pages.shared.state import bound
from tests.kit import edit, experiment, slow

FILES = list(PAGES.values())
ONE_OF_EACH_KIND = ("country", "blobs", "drawing", "sine", "hills", "penguins", "cars", "spam", "fruit")


@pytest.mark.parametrize("page", FILES)
def test_every_page_works_from_defaults_and_names_the_experiment(visit, page):
    visit.workspace.change(Project.with_changes, "model", {"epochs": 30})  # some pages start it
    assert re.search("Data Singapore .* Split 64/16/20 . Train Neural network", visit.open(page).text)


@pytest.mark.parametrize("key", [key if key in ONE_OF_EACH_KIND else slow(key) for key in SOURCES])
def test_every_data_set_can_be_picked_split_and_judged(visit, key):
    visit.open("data").set("Kind of data", SOURCES[key].category).press(SOURCES[key].title)
    assert SOURCES[key].question in visit.text
    visit.open("split").open("train").set("Model", "linear")
    assert "Inside the model" in visit.text
    assert ("Accuracy" if visit.workspace.spec.dataset.classes else "RMSE") in visit.open("evaluate").text


@pytest.mark.parametrize(("key", "data"), [(k, d) for k in MODELS for d in ("blobs", "sine")[: len(MODELS[k].tasks)]])
def test_every_model_goes_through_every_page(visit, key, data):
    spec = experiment(data, key, data_settings={"points": 100})
    edit(visit.workspace, spec.having(model=spec.model.with_steps(10)))
    visit.workspace.train()
    visit.open("train").open("evaluate").open("cross_validate")
    assert "All folds together" in visit.text
    visit.app.session_state["fold to open"] = 1
    visit.app.run()
    assert "scored on 16 held-out rows" in visit.text
    visit.open("overfitting").open("predict").open("explain")


def test_a_paged_table_exports_every_page(visit, monkeypatch):
    files = []
    monkeypatch.setattr(st, "download_button", lambda label, make, *_, **__: files.append(make))
    visit.workspace.change(Project.with_data, SOURCES["wine"]())
    names = list(visit.workspace.spec.dataset.rows.features)
    assert len(names) > 10 and names[-1] not in visit.open("data").text.split("In the row")[-1]
    assert pd.read_csv(io.BytesIO(files[-1]()))["Feature"].tolist() == names


def test_a_widget_passes_on_only_what_the_learner_changed(monkeypatch):
    monkeypatch.setattr(st, "session_state", state := {})
    report = bound("depth", 3, (heard := []).append)["on_change"]
    for state["depth"] in (3, 5, 5, 3):
        report()
    assert heard == [5, 3]


def test_a_tiny_amount_from_numpy_is_written():
    assert (number(np.float64(-2e-9)), number(np.float64(2e-9))) == ("−2.00e-09", "2.00e-09")


def test_markup_in_a_name_stays_text():
    assert escaped("![x](y) **b** <i>") == r"\!\[x\](y) \*\*b\*\* \<i\>"
    assert "http://" not in escaped("http://example.test") and ":smile:" not in escaped(":smile:")


def test_the_chosen_score_follows_the_learner_across_models_and_pages(visit):
    edit(visit.workspace, experiment("hypothyroid", "tree"))
    assert "Balanced accuracy" in visit.open("evaluate").text
    visit.set("Which mistake is worse?", "recall").open("train").set("Model", "bayes")
    assert "Recall 95.7% for 'hypothyroid', likely" in visit.open("evaluate").text
    assert "Mean recall" in visit.open("cross_validate").text
    visit.open("train").set("Model", "tree")
    assert [entry.spec.metric for entry in visit.workspace.project.history] == ["recall", "recall"]
    visit.workspace.choose_data(SOURCES["cars"]())
    assert visit.workspace.spec.metric == "r2"
