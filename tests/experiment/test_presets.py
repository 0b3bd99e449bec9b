"""Each preset keeps its promise."""

import numpy as np
import pytest

from lab.experiment.presets import PRESETS
from lab.models.losses import HELD_LOSS, HELD_SCORE, TRAIN_LOSS, TRAIN_SCORE
from tests.kit import slow, trained

SPECS = {preset.key: preset.spec for preset in PRESETS}


@pytest.mark.slow  # the Singapore lesson holds its first 2,000 epochs to the same
def test_the_recipe_learns_the_coast_and_grows_too_sure():
    spec = SPECS["recipe"]
    pipeline, done = trained(spec)
    # Adam's loss spikes now and then, at epochs that differ between processors.
    late, fresh = np.median(done.curves[0, -500:], axis=0), spec.data.fresh(50_000)
    assert late[TRAIN_LOSS] < 0.04 and late[HELD_LOSS] > 2 * done.curves[0, :, HELD_LOSS].min()
    assert np.mean(pipeline.predict(fresh.features).argmax(axis=1) == fresh.targets) > 0.9


def test_too_simple_stays_near_the_baseline_even_in_training():
    assert trained(SPECS["too-simple"])[1].curves[0, :, TRAIN_SCORE].max() < 0.7


@pytest.mark.parametrize("seed", [0, slow(1), slow(2)])
def test_with_noisy_labels_accuracy_visibly_falls(seed):
    spec = SPECS["noisy-labels"]
    curves = trained(spec.having(model=spec.model.changed(seed=seed)))[1].curves[0]
    assert curves[:200, HELD_SCORE].max() - curves[-500:, HELD_SCORE].mean() > 0.06
    assert curves[-500:, TRAIN_SCORE].mean() > 0.95


def test_the_widest_margin_has_a_solution():
    assert trained(SPECS["widest-margin"])[1].curves[0, -1, TRAIN_SCORE] == 1


def test_one_outlier_drags_the_l2_fit_and_not_the_l1_fit():
    def furthest_from_truth(spec):
        features = spec.rows("training").features
        return abs(trained(spec)[0].predict(features) - spec.data.rule(features.to_numpy())).max()

    assert furthest_from_truth(SPECS["outlier-l2"]) > 0.6 > 0.15 > furthest_from_truth(SPECS["outlier-l1"])
