"""Home, and the bar's ticks."""

import re

from lab.experiment.presets import RECIPE
from lab.project.project import Project
from lab.sharing.link import Link
from tests.kit import edit, experiment
from tests.pages.conftest import Visit

TREE = experiment("moons", "tree")


def markup(visit):
    return " ".join(element.proto.body for element in visit.app.get("html"))


def ticked(visit):
    return re.findall(r'done" data-stage="(\w+)"', markup(visit))


def way_back(visit):
    return re.findall(r'go-on" data-page href="./([^"]*)"', markup(visit.open("home")))


def test_a_stage_is_ticked_once_done_and_loses_its_tick_with_its_model_or_data(visit):
    assert ticked(visit) == []
    assert ticked(visit.open("data")) == ["data"]
    edit(visit.workspace, TREE)
    assert ticked(visit.open("my_work")) == []
    assert ticked(visit.open("train")) == ["data", "split", "train"]
    assert ticked(visit.open("evaluate").open("predict")) == ["data", "split", "train", "check", "use"]
    visit.workspace.change(Project.with_changes, "model", {"depth": 2})
    assert ticked(visit.open("train")) == ["data", "split", "train"]


def test_only_someone_who_returns_is_offered_their_page_or_their_lessons_step(visit, entry):
    assert way_back(visit) == []
    visit.open("split")
    assert way_back(Visit(entry, token=visit.token)) == ["split"]
    visit.open("lessons", lesson="splitting", step="2")
    assert way_back(visit) == ["lessons?lesson=splitting&amp;step=2"]


def test_training_on_home_is_a_newcomers_first_run_and_leaves_other_work_alone(visit):
    assert visit.workspace is visit.session.own
    edit(visit.workspace, TREE)
    before = visit.session.own.project
    visit.open("home").workspace.step()
    assert visit.settle().workspace.state.run.spec == RECIPE.for_training
    assert visit.session.own.project == before


def test_home_keeps_a_newcomers_model_on_show_when_it_is_trained_further(visit):
    visit.workspace.change(Project.with_changes, "model", {"epochs": 6000})
    assert visit.open("home").workspace is visit.session.own


def test_a_link_that_names_no_page_opens_on_train(pool, entry):
    visit = Visit(entry, Link(TREE).query())
    assert visit.app.session_state.address == "train" and visit.workspace.spec == TREE
    visit.session.close()
