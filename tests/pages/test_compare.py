import re

from lab.experiment import search
from lab.models.classical.linear import Linear
from lab.models.classical.tree import Tree
from lab.models.network.config import Network
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.sharing import saved
from lab.workspace import folds
from tests.kit import edit, experiment


def test_compare_ranks_all_models_and_restores_a_run(visit):
    for spec in (experiment("circles", "tree", depth=2), experiment("circles", "tree", depth=3)):
        edit(visit.workspace, spec)
        visit.open("train")
    text = visit.open("compare").text
    assert text.count("May be as good as the best") >= 2 and "Behind by" in text and "Time to predict" in text
    assert "other models could be luck" in text
    assert "Depth: 2 → 3" in visit.set("What to compare", "runs").text
    visit.set("Go back to", 1).press("Restore")
    assert visit.workspace.spec.model.depth == 2 and visit.workspace.state.run.number == 1


def test_a_search_is_adopted_saved_and_marked_when_stale(visit, monkeypatch):
    monkeypatch.setattr(search, "candidates", lambda *_: [Linear(), Tree(depth=4)])
    edit(visit.workspace, experiment("circles", "bayes"))
    text = visit.open("compare").set("What to compare", "search").press("Find the best model for me").text
    assert "The best of 2 models" in text and "Decision tree (depth 4)" in text
    assert visit.press("Use this model").workspace.spec.model == Tree(depth=4)
    project = visit.workspace.project
    assert saved.load(Upload("work.holdout", saved.save(project))).search == project.search
    visit.workspace.change(Project.with_changes, "split", {"seed": 4})
    assert "You changed: Split seed: 0 → 4" in visit.settle().text


def test_the_best_model_is_adopted_and_a_costly_comparison_says_what_changed(visit, monkeypatch):
    monkeypatch.setattr(folds, "_FEW_ROWS", 10)
    edit(visit.workspace, experiment("moons", "tree", data_settings={"points": 60}))
    visit.workspace.change(Project.with_settings, "model", Network(layers=(4, 4, 4), epochs=3500, batch=16))
    visit.workspace.change(Project.with_model, "tree")
    assert "Neural network (lighter version)" in visit.open("compare").text
    assert re.search(r"\(lighter version\) [\d.]+% Not ranked", visit.text)
    assert "lighter" not in visit.press("Run my full model").text
    best = max(visit.workspace.project.comparison, key=lambda each: each.score)
    next(button for button in visit.app.button if button.proto.type == "primary").click()
    assert f"Best score: {best.spec.model_name()}." in visit.settle().text and "You changed" not in visit.text
    assert visit.workspace.spec.model == best.spec.model
    visit.workspace.change(Project.with_settings, "model", Tree(depth=2))
    assert "Decision tree (Depth: 6 → 2)" in visit.settle().text
