from dataclasses import replace
from functools import partial
from threading import Event

import numpy as np
import pytest

from lab.data.own import OwnTable
from lab.experiment.spec import Spec
from lab.i18n.language import using_language
from lab.i18n.text import _
from lab.jobs.executor import InlineExecutor
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.views.drawn import drawn_once
from lab.workspace import analyses
from lab.workspace.shared_work import shared
from lab.workspace.tasks import BackgroundTask
from lab.workspace.workspace import Workspace
from tests.kit import experiment, until


class Learner(InlineExecutor):
    is_away = False


def own_table(name, seed) -> Spec:
    rows = np.random.default_rng(seed).normal(size=(60, 2))
    text = "a,b,target\n" + "".join(f"{a},{b},{'yes' if a > 0 else 'no'}\n" for a, b in rows)
    return experiment(OwnTable(file=Upload(name, text.encode())), "tree")


@pytest.mark.parametrize("first", ["finishes", "cancels", "leaves", "fails"])
def test_work_is_done_once_and_taken_over_if_need_be(first):
    go_on, key, leader = Event(), object(), Learner()

    def slow(progress):
        progress.report({"fold": 0.5})
        go_on.wait(10)
        return 1 / (first != "fails")

    leading = BackgroundTask(partial(shared, key, leader, slow))
    until(lambda: leading.progress.parts)
    following = BackgroundTask(partial(shared, key, Learner(), lambda _progress: "its own"))
    until(lambda: following.progress.fraction == 0.5)
    leader.is_away = first == "leaves"
    {"cancels": leading.cancel, "leaves": tuple}.get(first, go_on.set)()
    following.wait()
    go_on.set()
    assert (following.value, following.failure) == (1 if first == "finishes" else "its own", None)


def test_a_picture_is_shared_only_for_the_same_file_inputs_and_language():
    def picture(spec, outputs=(1,)):
        return drawn_once(lambda: [_("Train it now")], spec.dataset, np.array(outputs))

    first = picture(own_table("a.csv", 1))
    assert picture(own_table("a.csv", 1)) is first
    others = picture(own_table("a.csv", 2)), picture(own_table("b.csv", 1)), picture(own_table("a.csv", 1), (2,))
    assert not any(other is first for other in others)
    with using_language("es"):
        assert picture(own_table("a.csv", 1)) != first


def test_a_class_of_own_tables_keeps_each_one_loaded():
    workspaces = [Workspace(Learner(), Project(own_table("a.csv", seed))) for seed in range(10, 22)]

    def loaded():
        return [(each.projection(each.spec), each.spec.split_data.loaded, each.spec.encoder) for each in workspaces]

    assert all(a is b for before, now in zip(loaded(), loaded(), strict=True) for a, b in zip(before, now, strict=True))


def test_a_verdict_on_other_curves_is_not_shared():
    def verdict(scale):
        workspace = Workspace(Learner(), Project(experiment(model="tree")))
        workspace.refit_if_quick()
        until(lambda: workspace.result)
        run = workspace.result.run
        task = analyses.verdict(workspace, replace(workspace.result, run=replace(run, curves=run.curves * scale)))
        task.wait()
        return task

    first, same, forged = map(verdict, (1, 1, 2))
    assert first.value and first.value is same.value and first.value is not forged.value
