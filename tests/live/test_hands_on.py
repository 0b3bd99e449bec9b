"""The narrator, the network's buttons, dragged points and the pinned run, as the browser gets them."""

from contextlib import closing

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lab.experiment.narrator import narrate
from lab.i18n.catalog import PSEUDO
from lab.i18n.language import using_language
from lab.i18n.text import translated
from lab.live.commands import COMMANDS
from lab.live.viewer import Viewer
from lab.notices import percent
from lab.project.locks import Locks
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.sharing import saved
from lab.workspace.workspace import Workspace
from tests.kit import edit, experiment, finish, pipeline_for, until
from tests.live.frames import frames_in, take


class Browser:
    def __init__(self, workspace):
        self.viewer, self._view = Viewer(workspace, lambda: None), {}

    def close(self):
        self.viewer.close()

    def send(self, do, **fields):
        assert self.view  # a browser has its first frame before it sends anything
        self.viewer.handle(COMMANDS.validate_python({"do": do, **fields}))

    @property
    def view(self):
        for frame, _ in frames_in(message)[0] if (message := self.viewer.next_frame()) else ():
            take(self._view, frame)
        return self._view

    @property
    def story(self):
        return self.view["status"]["story"]["text"]


@pytest.fixture
def browser(workspace):
    with closing(Browser(workspace)) as browser:
        yield browser


def shares(workspace, *points):
    return workspace.projection(workspace.spec).shares(np.array(points)).tolist()


def lock(workspace, *names):
    workspace.change(Project.having, locks=Locks(locked=frozenset(names)))


def test_the_sentence_follows_the_step_on_show_and_the_marks_stay(workspace, browser):
    finish(workspace, experiment(optimiser="sgd", learning_rate=10, epochs=30, batch="all", activation="linear"))
    run = workspace.state.run
    marks = [[mark.step, mark.label] for mark in narrate(run, run.step).marks]
    assert run.diverged and marks
    assert browser.view["status"]["story"] == {"text": narrate(run, run.step).sentence, "warns": True}
    browser.send("view", step=0)
    assert (
        run.last_usable_step and browser.story == narrate(run, 0).sentence and browser.view["status"]["marks"] == marks
    )


def test_each_viewer_reads_one_run_in_their_own_language(workspace, browser):
    finish(workspace, experiment("moons", "neighbours"))
    sentence = narrate(workspace.state.run, 1).sentence
    browser.send("probe", at=(0.5, 0.5))
    until(lambda: (browser.view.get("picture") or {}).get("answer"))
    with using_language(PSEUDO), closing(Browser(workspace)) as other:
        other.send("probe", at=(0.5, 0.5))
        until(lambda: (other.view.get("picture") or {}).get("answer"))
        assert other.story == translated(sentence) != sentence
        assert not other.view["picture"]["answer"][0].isascii() and not other.view["dials"][0]["label"].isascii()
    assert browser.story == sentence and browser.view["picture"]["answer"][0].isascii()


def test_the_buttons_change_the_network_within_its_limits_and_undo_takes_each_back(workspace, browser):
    edit(workspace, experiment(layers=(1, 10, 700)))
    for layer, more in ((0, False), (1, True), (2, True), (2, True), (7, True), (None, True)):
        browser.send("resize", layer=layer, more=more)
    assert browser.view["network"]["sizes"] == [2, 1, 16, 1024, 1024, 1]
    assert browser.view["network"]["room"] == [[True, True], [False, True], [True, True], *[[True, False]] * 2]
    workspace.undo()
    workspace.undo()
    assert workspace.spec.model.layers == (1, 16, 700)
    for more, count in ((True, 10), (False, 0)):
        for _ in range(12):
            browser.send("resize", layer=None, more=more)
        assert len(workspace.spec.model.layers) == count


def test_a_network_that_is_changed_in_training_starts_again(workspace, browser):
    edit(workspace, experiment(layers=(3,), epochs=5000))
    workspace.set_speed("medium")
    workspace.train()
    until(lambda: workspace.state.run.step)
    browser.send("resize", layer=0, more=True)
    assert workspace.state.training and workspace.state.run.spec.model.layers == (4,)


def test_locks_show_as_locked_and_are_named_when_they_refuse(workspace, browser):
    finish(workspace, spec := experiment(layers=(3,), epochs=5))
    lock(workspace, "model.layers", "model.learning_rate", "model.epochs")
    assert browser.view["network"]["locked"] and [dial["locked"] for dial in browser.view["dials"]] == [True]
    browser.send("resize", layer=0, more=True)
    assert "Hidden layers" in browser.story
    browser.send("train")
    assert "Epochs" in browser.story and workspace.spec == spec
    workspace.change(Project.having, locks=Locks(), only_controls=frozenset())
    browser.send("resize", layer=0, more=True)
    assert not browser.view["network"]["editable"] and not browser.view["dials"] and workspace.spec == spec


def test_fewer_epochs_than_it_has_taken_stop_the_run(workspace):
    edit(workspace, experiment(layers=(3,), epochs=5000))
    workspace.set_speed("medium")
    workspace.train()
    until(lambda: workspace.state.run.step > 3)
    workspace.change(Project.with_changes, "model", {"epochs": 4000})
    assert workspace.state.training
    workspace.change(Project.with_changes, "model", {"epochs": 2})
    assert not workspace.state.training


def test_a_dragged_point_moves_alone_and_is_one_run_and_one_undo(workspace, browser):
    finish(workspace, spec := experiment("drawing", "neighbours", k=1))
    before = spec.data.marks
    index = spec.parts.train[0]
    start, passed = shares(workspace, before[index][:2], before[index - 1][:2])
    [end] = shares(workspace, (-0.8, 0.8))
    for to, settled in ((passed, False), ((0.5, 0.9), False), (end, True)):
        browser.send("move", start=start, to=to, settled=settled)
    assert workspace.spec.data.marks == (*before[:index], (-0.8, 0.8, before[index][2]), *before[index + 1 :])
    np.testing.assert_array_equal(workspace.spec.parts.train, spec.parts.train)
    browser.send("probe", at=end)
    until(lambda: workspace.state.finished and (browser.view.get("picture") or {}).get("answer"))
    assert f"'{'AB'[before[index][2]]}'" in browser.view["picture"]["answer"][0]
    assert len(workspace.project.history) == 2
    workspace.undo()
    assert workspace.spec == spec


def test_the_eraser_still_says_why_it_stopped_after_the_stroke(workspace, browser):
    finish(workspace, spec := experiment("drawing", "neighbours", k=1))
    for x, y, _ in spec.data.marks:
        browser.send("draw", at=shares(workspace, (x, y)), label=None, settled=False)
    browser.send("draw", at=[], label=None, settled=True)
    assert len(workspace.spec.data.marks) == 4 and "at least 4 points" in browser.story


def test_a_spot_in_a_small_region_has_enough_decimals(workspace, browser):
    finish(workspace, experiment("singapore", "neighbours"))
    left, bottom, right, top = workspace.projection(workspace.spec).box
    browser.send("probe", at=(0.25, 0.5))
    until(lambda: (browser.view.get("picture") or {}).get("answer"))
    place = f"longitude {0.75 * left + 0.25 * right:.3f}, latitude {(bottom + top) / 2:.3f}"
    assert browser.view["picture"]["answer"][1] == place


def test_a_pinned_run_keeps_its_own_score_beside_the_next(workspace, browser):
    finish(workspace, spec := experiment("moons", "neighbours", k=1))
    browser.send("pin")
    finish(workspace, experiment("moons", "neighbours", k=25))
    assert browser.view["status"]["pinned"] and not browser.view["pin"]  # until a layout that shows it asks
    browser.send("draw-pin")
    until(lambda: browser.view["pinDrawing"] and browser.view["pin"]["differences"])
    training, validation = spec.rows("training"), spec.rows("validation")
    oracle = make_pipeline(StandardScaler(), KNeighborsClassifier(1)).fit(training.features, training.targets)
    pin = browser.view["pin"]
    assert percent(oracle.score(validation.features, validation.targets)) in pin["lines"][1]
    assert pin["sharesMap"] and len(pin["differences"]) == 1 and pin["differences"][0].endswith("1 → 25")
    finish(workspace, experiment("xor", "neighbours", k=25))
    assert not browser.view["pin"] and not browser.view["status"]["pinned"]
    finish(workspace, spec)
    assert browser.view["pin"]
    browser.send("unpin")
    assert not browser.view["pin"] and not browser.view["pinDrawing"]


def test_a_pinned_step_is_replayed_after_saving_clearing_and_merging(workspace, pool):
    finish(workspace, spec := experiment(layers=(4,), epochs=20, seed=4711))
    workspace.view(7)
    workspace.pin()
    finish(workspace, experiment(layers=(2,), epochs=3))
    finish(workspace, experiment(layers=(3,), epochs=3))
    workspace.clear_out()
    assert [entry.run.number for entry in workspace.project.history] == [1, 3]
    with closing(Workspace(pool.for_user())) as other, closing(Browser(other)) as browser:
        finish(other, experiment("xor", "tree"))
        other.open_project(saved.load(Upload("work.holdout", saved.save(workspace.project))))
        assert other.project.pinned.spec == spec and other.project.pin.number == 2
        browser.send("draw-pin")
        until(lambda: browser.view["pinDrawing"])
        drawing = browser.view["pinDrawing"]
        assert other.project.merged(Project()).pin == other.project.pin
    assert drawing["step"] == 7 and drawing["curves"]["length"] == 4 * 8
    assert drawing["scores"] == pytest.approx(pipeline_for(spec).advance(7, True).curves[0, -1, 2:])


def test_a_paused_run_that_is_pinned_keeps_its_learning_rate(workspace):
    edit(workspace, spec := experiment(layers=(4,), epochs=20))
    workspace.step()
    until(lambda: workspace.state.run.step and not workspace.state.training)
    workspace.pin()
    workspace.change(Project.with_dial, "learning_rate", 0.3)
    assert workspace.project.pinned.spec == spec and workspace.spec.model == spec.model.changed(learning_rate=0.3)
    workspace.train()
    assert workspace.project.selected == workspace.project.pin.number + 1
