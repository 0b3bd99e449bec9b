import html
import io
import json
import re
import runpy
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageSequence
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from streamlit.testing.v1 import AppTest

from lab.evaluate.scoring import Scoring
from lab.export import script
from lab.export.animation import animated_steps, animation
from lab.export.frames import Frames
from lab.export.report import Report
from lab.i18n.catalog import PSEUDO, pseudo
from lab.i18n.language import using_language
from lab.jobs.executor import InlineExecutor
from lab.jobs.progress import Progress
from lab.notices import Cancelled, Notice, percent
from lab.project.notebook import Answer, Notebook
from lab.project.project import Project
from lab.workspace.analyses import run_folds
from lab.workspace.workspace import Workspace
from tests.kit import experiment, finish, trained, until

HOSTILE = '</script><img src="x" onerror="alert(1)">'


def workspace_with(spec):
    finish(workspace := Workspace(InlineExecutor()), spec)
    return workspace


def report_of(workspace, verdict=None, **notebook):
    """The page without its library."""
    page = Report(workspace.project, workspace.result, Notebook(**notebook), verdict).html().decode()
    return page[: page.index("<script>")]


def cross_validate(workspace):
    run_folds(workspace)
    until(lambda: not workspace.tasks.find("cross_validation").running)


def line_of(page, name):
    return re.findall("<td>(.*?)</td>", re.search(f"<tr><td>{name}</td>(.*?)</tr>", page)[1])


def test_the_report_has_test_scores_only_for_the_model_that_opened_them():
    workspace = workspace_with(spec := experiment("moons", "tree", depth=3))
    pipeline = trained(spec)[0]
    parts = map(spec.rows, ("training", "validation", "test"))
    expected = [percent(np.mean(pipeline.predict(rows.features).argmax(axis=1) == rows.targets)) for rows in parts]
    assert line_of(report_of(workspace), "Accuracy") == [*expected[:2], "50.0%"]
    workspace.open_test_set(workspace.result)
    assert line_of(page := report_of(workspace), "Accuracy")[:3] == expected and "first opening" in page
    workspace.change(Project.with_kept, 2)
    assert "<th>Test</th>" not in (page := report_of(workspace)) and "openings on this data: 1" in page


def test_the_report_has_folds_only_while_they_belong_to_the_run():
    workspace = workspace_with(spec := experiment("line", "linear", "80/20"))
    cross_validate(workspace)
    assert "Fold 5" in (page := report_of(workspace)) and "Predicted against actual" in page
    finish(workspace, spec.having(model=spec.model.changed(degree=2)))
    assert "Fold 5" not in report_of(workspace)


def test_the_report_is_in_the_readers_language():
    workspace = workspace_with(experiment("moons", "tree"))
    cross_validate(workspace)
    with using_language(PSEUDO):
        page = report_of(workspace)
    assert 'lang="en-XA"' in page and f"<h2>{pseudo('Scores')}</h2>" in page and line_of(page, pseudo("Fold 5"))
    assert line_of(page, pseudo("Accuracy")) == [*map(pseudo, line_of(report_of(workspace), "Accuracy"))]


def test_a_learners_words_stay_text_in_the_report():
    workspace = workspace_with(experiment("moons", "bayes"))
    answers = {"lesson/1": Answer(question=HOSTILE, chosen=HOSTILE)}
    page = report_of(workspace, Notice("x", "info", HOSTILE), answers=answers, notes=HOSTILE, name=HOSTILE)
    assert HOSTILE not in page and html.unescape(page).count(HOSTILE) == 5
    assert all(json.loads(html.unescape(each))["data"] for each in re.findall('data-figure="(.*?)"', page))


@pytest.mark.parametrize("data", ["moons", "sine"])
def test_the_animation_shows_the_model_changing_up_to_the_kept_step(data):
    workspace = workspace_with(experiment(data, "tree", depth=5))
    workspace.change(Project.with_kept, 3)
    gif = animation(workspace.result, workspace.projection(workspace.spec), Progress())
    maps = [
        np.asarray(frame.convert("RGB"))[150:600, :700] for frame in ImageSequence.Iterator(Image.open(io.BytesIO(gif)))
    ]
    assert len(maps) == 3 and (maps[0] != maps[2]).mean() > 0.005


def test_a_cancelled_animation_stops():
    workspace = workspace_with(experiment("moons", "forest", trees=45))
    steps, progress = animated_steps(workspace.result), Progress(lambda progress: progress.stop.set())
    assert len(steps) == 40 and steps == sorted(set(steps)) and steps[-1] == 45
    with pytest.raises(Cancelled):
        animation(workspace.result, workspace.projection(workspace.spec), progress)
    assert progress.fraction == 1 / 40


KEPT, THRESHOLD = 7, 0.2


@pytest.fixture
def chosen():
    """A forest of twelve trees, kept at an earlier step and with a moved threshold."""
    workspace = workspace_with(experiment("moons", "forest", trees=12, data_settings={"label_noise": 0.15}))
    workspace.change(Project.with_kept, KEPT)
    workspace.change(Project.with_scoring, Scoring(threshold=THRESHOLD))
    return workspace


def forest(rows, trees=KEPT):
    pipeline = make_pipeline(StandardScaler(), RandomForestClassifier(trees, random_state=0))
    return pipeline.fit(rows.features, rows.targets)


def accuracy(fitted, rows, threshold=THRESHOLD):
    return np.mean((fitted.predict_proba(rows.features)[:, 1] > threshold) == rows.targets)


def accuracies(spec, trees=KEPT, threshold=THRESHOLD):
    fitted = forest(spec.rows("training"), trees)
    return [accuracy(fitted, spec.rows(part), threshold) for part in ("training", "validation", "test")]


def test_the_report_is_of_the_kept_step_and_the_moved_threshold(chosen):
    expected = accuracies(chosen.spec)
    assert expected not in (accuracies(chosen.spec, trees=12), accuracies(chosen.spec, threshold=0.5))
    chosen.open_test_set(chosen.result)
    assert line_of(page := report_of(chosen), "Accuracy")[:3] == list(map(percent, expected))
    assert re.search("<h1>(.*?)</h1>", page)[1].endswith(" 7 trees, threshold 20%")
    chosen.change(Project.with_scoring, Scoring(threshold=0.7))
    assert "<th>Test</th>" not in report_of(chosen)


def test_the_report_has_folds_only_of_that_very_model(chosen):
    def assert_folds_at(threshold):
        data, page = chosen.project.cross_validation.training_data, report_of(chosen)
        for number, fold in enumerate(data.folds, 1):
            expected = accuracy(forest(data.rows.take(fold.train)), data.rows.take(fold.held_out), threshold)
            assert line_of(page, f"Fold {number}")[0] == percent(expected)

    cross_validate(chosen)
    assert_folds_at(THRESHOLD)
    chosen.change(Project.with_scoring, Scoring(threshold=0.7))
    assert_folds_at(0.7)
    for other_step in (3, None):
        chosen.change(Project.with_kept, other_step)
        assert "Fold 1" not in report_of(chosen)
    cross_validate(chosen)
    assert "Fold 1" in report_of(chosen)
    chosen.change(Project.with_kept, KEPT)
    assert "Fold 1" not in report_of(chosen)


def test_the_script_is_of_the_kept_step_and_the_moved_threshold(chosen, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(script, "FRESH_POINTS", 100)
    result = chosen.result
    zipfile.ZipFile(io.BytesIO(script.Program(result.spec, result.step, True).zipped())).extractall(tmp_path)
    runpy.run_path(str(tmp_path / "experiment.py"))
    printed = json.loads(capsys.readouterr().out.splitlines()[-1])
    scores = [printed[part]["accuracy"] for part in ("train", "validation", "test")]
    assert scores == pytest.approx(accuracies(chosen.spec))


def test_the_animation_ends_with_the_boundary_of_the_kept_step_and_the_moved_threshold(chosen, monkeypatch):
    def frame(self, step, surface):
        surfaces[step] = surface
        return draw(self, step, surface)

    surfaces, draw, projection = {}, Frames.frame, chosen.projection(chosen.spec)
    monkeypatch.setattr(Frames, "frame", frame)
    animation(chosen.result, projection, Progress())
    assert list(surfaces) == list(range(1, KEPT + 1)) and {each.cuts for each in surfaces.values()} == {(THRESHOLD,)}
    labels = surfaces[KEPT].labels
    everywhere = projection.features_at(projection.grid(*labels.shape[::-1]).reshape(-1, 2))
    probability = forest(chosen.spec.rows("training")).predict_proba(everywhere)[:, 1]
    assert np.mean(labels.ravel() == (probability > THRESHOLD)) > 0.98 > np.mean(labels.ravel() == (probability > 0.5))


def twin_tables():
    from pages.shared.display import table

    table(["a", "a"], [[1, "=2"]])
    table(["a", "a"], [[1, "=2"]])


def test_twin_tables_each_get_a_download():
    app = AppTest.from_function(twin_tables, default_timeout=90).run()
    assert not app.exception and len(app.get("download_button")) == 2
