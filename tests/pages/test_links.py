from urllib.parse import parse_qsl, urlsplit

from lab.experiment.presets import RECIPE
from tests.kit import edit, experiment
from tests.pages.conftest import Visit


def test_a_link_opens_its_experiment_with_controls_hidden_and_locked(visit, entry):
    edit(visit.workspace, experiment("xor", "tree", depth=3))
    query = dict(parse_qsl(urlsplit(visit.open("share").app.code[0].value).query))
    other = Visit(
        entry, query | {"hide": "model.smallest_leaf,model.class_weights,model.kind", "lock": "model.seed"}
    ).settle()
    other.unfold()
    assert other.workspace.spec == visit.workspace.spec and not other.app.selectbox and not other.app.select_slider
    assert other.app.number_input[0].disabled
    assert not other.open("share").press("Leave its limits").workspace.project.locks


def test_a_damaged_link_is_explained_and_changes_nothing(pool, entry):
    visit = Visit(entry, {"data": "moons", "model": "tre"})
    assert "cut short" in visit.text and visit.workspace.spec == RECIPE
