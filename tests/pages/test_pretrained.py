"""Getting a pretrained model, and every page on its features."""

from threading import Event
from types import SimpleNamespace

import pytest

from lab.notices import Cancelled
from lab.pretrained import status
from lab.pretrained.install import FOLDER_VARIABLE
from lab.workspace import reading
from pages.shared import pretrained
from tests.kit import finish, until
from tests.pretrained.kit import collection, installed_models, models_folder  # noqa: F401
from tests.pretrained.test_features import SOURCES

PAGES = (
    *("data", "table", "studio", "split", "train", "overfitting", "cross_validate"),
    *("compare", "evaluate", "explain", "predict", "share", "my_work"),
)


def use(visit, source):
    task = reading.start_reading(visit.workspace, lambda: source)
    task.wait()
    assert not task.failure


@pytest.fixture
def without_models(monkeypatch, tmp_path):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    yield
    pretrained._INSTALLS.forget_all("photos")


@pytest.mark.usefixtures("installed_models")
@pytest.mark.parametrize("name", ["photos", "table"])
def test_every_page_shows_a_result_also_once_the_model_is_gone(visit, name, monkeypatch, tmp_path):
    use(visit, SOURCES[name]())
    visit.workspace.change(type(visit.workspace.project).with_model, "linear")
    finish(visit.workspace, visit.workspace.spec)
    for folder in (models_folder(), tmp_path):
        monkeypatch.setenv(FOLDER_VARIABLE, str(folder))
        for page in PAGES:
            assert not visit.open(page).app.error, page
    assert visit.workspace.spec.dataset.pretrained


@pytest.mark.usefixtures("installed_models")
def test_words_are_one_click_away_and_the_split_stays(visit):
    use(visit, SOURCES["table"]())
    before = visit.workspace.spec
    visit.open("data").set("What the model sees (features)", "plain")
    assert visit.workspace.spec.dataset.texts == ["review"]
    assert visit.workspace.spec.parts.test.tolist() == before.parts.test.tolist()
    assert visit.set("What the model sees (features)", "pretrained").workspace.spec == before


def test_nothing_is_downloaded_before_the_click_and_it_can_be_cancelled(visit, without_models, monkeypatch):
    started, ended = Event(), Event()

    def stalled(kind, progress):
        started.set()
        progress.stop.wait()
        ended.set()
        raise Cancelled

    monkeypatch.setattr(pretrained, "download", stalled)
    use(visit, collection("photos", "plain"))
    assert not visit.open("data").bars and not started.is_set()
    assert visit.press("Download the model (22 MB)").bars and started.is_set()
    assert "download photos model" in [button.key for button in visit.press("Cancel").app.button]
    until(ended.is_set)


def test_a_folder_installs_it_and_changes_no_result(visit, without_models):
    use(visit, collection("photos", "plain"))
    before = visit.workspace.spec
    for folder, installed in (("no such folder", False), (str(models_folder()), True)):
        visit.open("data").app.text_input(key="photos model folder").set_value(folder)
        visit.press("Install from this folder")
        pretrained._INSTALLS.find("photos").wait()
        assert status("photos").installed == installed != ("There is no folder" in visit.settle().text)
    assert visit.workspace.spec == before


def test_a_learner_in_a_class_is_sent_to_the_teacher(visit, without_models, monkeypatch):
    monkeypatch.setattr(pretrained, "current_member", lambda: SimpleNamespace(teaches=False))
    use(visit, collection("photos", "plain"))
    assert "Your teacher can get it" in visit.open("data").text
    assert not any("Download" in button.label or "Install" in button.label for button in visit.app.button)
