"""Undo takes back choices, and never evidence."""

import numpy as np
import pytest

from lab.data.drawing import Drawing
from lab.instruments.split_variance import SplitVariance
from lab.notices import UserError
from lab.project.project import Project
from tests.kit import edit, experiment, finish, until


def test_undo_brings_the_earlier_model_back_and_redo_the_later(workspace):
    shallow, deep = (experiment(model="tree", depth=depth) for depth in (1, 6))
    finish(workspace, shallow)
    finish(workspace, deep)
    workspace.undo()
    assert workspace.spec == workspace.result.spec == shallow
    workspace.redo()
    assert workspace.spec == workspace.result.spec == deep and len(workspace.project.history) == 2


def test_a_look_at_the_test_set_cannot_be_undone(workspace):
    workspace.open_test_set(finish(workspace, spec := experiment(model="tree")))
    for _ in range(3):
        workspace.undo()
    assert workspace.spec == Project().spec and workspace.project.times_opened(spec) == 1


def test_a_whole_stroke_is_one_step(workspace):
    edit(workspace, experiment(Drawing(), "tree"))
    for x, settled in ((0.1, False), (0.3, False), (0.5, True)):
        workspace.draw(np.array([[x, 0.9]]), 0, settled)
    until(lambda: not workspace.state.training)
    drawn = workspace.spec.data
    workspace.undo()
    assert workspace.spec.data == Drawing() != drawn
    workspace.redo()
    assert workspace.spec.data == drawn


def test_a_new_choice_ends_redo(workspace):
    workspace.change(Project.with_notebook, notes="first")
    workspace.undo()
    workspace.change(Project.with_notebook, notes="second")
    workspace.redo()
    assert workspace.project.notebook.notes == "second"


def test_undoing_the_way_back_to_a_drawing_keeps_both_drawings(workspace):
    first, second = (Drawing().with_stroke(np.array([[x, 0.9]]), 0) for x in (0.1, 0.5))
    for drawing in (first, second, first):
        workspace.change(Project.with_data, drawing)
    workspace.undo()
    assert workspace.spec.data == second and first in workspace.project.earlier_data


def test_choices_after_a_refused_drag_are_steps_of_their_own(workspace):
    with pytest.raises(UserError):
        workspace.dial("learning_rate", -1, True)
    for notes in ("first", "second"):
        workspace.change(Project.with_notebook, notes=notes)
    workspace.undo()
    assert workspace.project.notebook.notes == "first"


def test_clearing_out_keeps_the_run_on_show_and_cannot_be_undone(workspace):
    finish(workspace, experiment(model="tree"))
    finish(workspace, shown := experiment(layers=(2,), epochs=2))
    edit(workspace, changed := experiment(layers=(3,), epochs=2))
    workspace.clear_out()
    workspace.undo()
    assert [entry.spec for entry in workspace.project.history] == [shown] and workspace.spec == changed


def test_undo_brings_a_pin_back_and_passes_over_an_opened_instrument(workspace):
    finish(workspace, spec := experiment(model="tree"))
    workspace.pin()
    pin = workspace.project.pin
    workspace.change(Project.having, pin=None)
    for instrument in (SplitVariance(), None):
        workspace.change(Project.having, instrument=instrument)
    workspace.undo()
    assert pin and workspace.project.pin == pin and workspace.spec == spec
