"""The live view with a moved threshold."""

from contextlib import closing

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lab.evaluate.scoring import Scoring
from lab.live.viewer import Viewer
from lab.notices import percent
from lab.project.project import Project
from tests.kit import edit, experiment, finish, fitted, until
from tests.live.frames import frames_in, opened, take

PARTS = ("training", "validation")


class Screen:
    """What the browser holds."""

    def __init__(self, viewer):
        self._viewer, self.view, self.boundary, self.cards_by_step = viewer, {}, None, {}

    def refresh(self):
        for frame, body in frames_in(message)[0] if (message := self._viewer.next_frame()) else ():
            take(self.view, frame)
            if picture := frame.get("picture"):
                drawn, arrays = opened(body[picture["drawn"]["offset"] :])
                for points in (line["points"] for line in drawn["lines"] if line["kind"] == "model"):
                    shares = np.frombuffer(arrays, np.float32, points["length"], points["offset"]).reshape(-1, 2)
                    self.boundary = shares[np.isfinite(shares[:, 0])]
            if self.cards("value") != ["–", "–"]:
                self.cards_by_step[self.view["status"]["step"]] = self.cards("value")
        return self

    def cards(self, key):
        return [card[key] for card in self.view["status"]["scores"][:2]]


@pytest.mark.parametrize(("positive", "threshold"), [(1, 0.2), (0, 0.2), (1, 0.85)])
def test_the_cards_and_the_boundary_follow_the_threshold(workspace, positive, threshold):
    finish(workspace, spec := experiment("moons", "linear"))
    training, projection = spec.rows("training"), workspace.projection(spec)
    oracle = make_pipeline(StandardScaler(), LogisticRegression()).fit(training.features, training.targets)

    def probability(features):
        return oracle.predict_proba(features)[:, positive]

    def assert_shown_at(threshold):
        right = ((probability(r.features) > threshold) == (r.targets == positive) for r in map(spec.rows, PARTS))
        assert screen.cards("value") == [percent(each.mean()) for each in right]
        on_the_line = probability(projection.features_at(projection.at_shares(screen.boundary)))
        np.testing.assert_allclose(on_the_line, threshold, atol=0.01)

    with closing(Viewer(workspace, lambda: None)) as viewer:
        screen = Screen(viewer)
        until(lambda: screen.refresh().boundary is not None)
        assert_shown_at(0.5)
        screen.boundary = None
        workspace.change(Project.with_scoring, Scoring(positive=positive, threshold=threshold))
        until(lambda: screen.refresh().boundary is not None)
        assert_shown_at(threshold)
    assert screen.cards("name") == [f"{part.capitalize()} accuracy, threshold {threshold:.0%}" for part in PARTS]
    assert screen.view["layout"]["score"] == "Accuracy" and len(workspace.project.history) == 1
    assert screen.view["status"]["bars"] == pytest.approx([workspace.result.headline(part) for part in PARTS])


def test_while_it_trains_the_cards_have_each_steps_scores_at_the_threshold(workspace):
    spec = experiment(layers=(4, 3), epochs=5000, learning_rate=0.01).having(scoring=Scoring(threshold=0.2))
    edit(workspace, spec)
    workspace.set_speed("medium")
    with closing(Viewer(workspace, lambda: None)) as viewer:
        screen = Screen(viewer)
        workspace.train()
        until(lambda: len(screen.refresh().cards_by_step) >= 6)
        workspace.pause()
    result = fitted(spec, max(screen.cards_by_step))
    for step, cards in screen.cards_by_step.items():
        said = [(np.exp(result.at(step).predict(r.features)[:, 1]) > 0.2, r.targets) for r in map(spec.rows, PARTS)]
        assert cards == [percent(np.mean(labels == targets)) for labels, targets in said]
