"""The narrator's claims hold on real runs, and its story is steady."""

import gc
import weakref
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from lab.experiment import phases
from lab.experiment.narrator import narrate
from lab.experiment.presets import PRESETS, RECIPE
from lab.experiment.run import Run
from lab.i18n.text import Message
from lab.models.losses import HELD_LOSS, HELD_SCORE, TRAIN_LOSS, TRAIN_SCORE
from tests.experiment.narrator_cases import story_of, watched
from tests.kit import examined, experiment, fitted, slow

SEEDS = [0, slow(1), slow(2)]
WIDE = {"layers": (48, 48), "batch": "all", "learning_rate": 0.01}


def seeded(seed, data, model="network", split="64/16/20", drawn=None, **settings):
    return experiment(data, model, split, {**(drawn or {}), "seed": seed}, seed=seed, **settings)


def kinds_of(run):
    return [kind for kind, _step in story_of(run)]


def share_true(seen, kind):
    checks = [holds for _step, said, holds in seen.claims() if said == kind]
    assert checks, f"it never says {kind}: {seen.story}"
    return np.mean(checks)


@cache
def memoriser(seed=0):
    return watched(
        seeded(seed, "moons", split="30/50/20", drawn={"points": 600, "label_noise": 0.2}, epochs=1500, **WIDE)
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_on_noisy_labels_it_learns_and_then_memorises(seed):
    seen = memoriser(seed)
    assert "learning" in kinds_of(seen.run) and kinds_of(seen.run)[-1] == "memorising"
    assert share_true(seen, "learning") > 0.7 and share_true(seen, "memorising") == 1
    marks = {mark.kind: mark.step for mark in narrate(seen.run, seen.run.step).marks}
    assert marks["memorising"] > seen.steps[seen.losses.argmin()]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("model", "settings"), [("tree", {"depth": 20}), ("boosting", {"depth": 5, "learning_rate": 0.3, "rounds": 60})]
)
def test_deeper_trees_and_more_rounds_memorise_amounts_as_the_verdict_says(model, settings, seed):
    seen = watched(spec := seeded(seed, "sine", model, "30/50/20", {"points": 500, "noise": 0.5}, **settings))
    assert kinds_of(seen.run)[-1] == "memorising" and "too-sure" not in kinds_of(seen.run)
    assert share_true(seen, "memorising") == 1
    assert examined(spec)[1].code == "overfitting"


@pytest.mark.parametrize("seed", [slow(0), slow(1)])
def test_the_recipe_grows_too_sure_and_is_not_called_memorising(seed):
    seen = watched(RECIPE.having(model=RECIPE.model.changed(epochs=2500, seed=seed)))
    kinds = kinds_of(seen.run)
    assert kinds[-1] == "too-sure" and not {"memorising", "too-large", "overshot"} & set(kinds)
    told_learning = [step for step in range(seen.run.step) if narrate(seen.run, step).kind == "learning"]
    assert max(told_learning) < 1.5 * seen.run.curves[: max(told_learning), HELD_LOSS].argmin()
    assert share_true(seen, "too-sure") == 1 and share_true(seen, "learning") > 0.85


@pytest.mark.slow
def test_the_noisy_labels_preset_is_told_as_it_promises():
    seen = watched(next(preset.spec for preset in PRESETS if preset.key == "noisy-labels"))
    assert kinds_of(seen.run)[-1] == "memorising" and share_true(seen, "memorising") == 1


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("data", "model", "settings"),
    [
        ("moons", "network", {"epochs": 80}),
        ("spiral", "network", {"epochs": 400, **WIDE}),
        ("sine", "network", {"epochs": 80}),
        ("circles", "boosting", {"rounds": 30}),
        ("sine", "tree", {"depth": 4}),
    ],
)
def test_a_sound_run_is_never_called_memorising(data, model, settings, seed):
    seen = watched(seeded(seed, data, model, **settings))
    assert seen.scores[-1] > seen.scores.max() - 0.015 > seen.guessing + 0.2
    assert not {"memorising", "only-memorising", "too-large", "overshot"} & set(kinds_of(seen.run))
    assert share_true(seen, "learning") > 0.8


@pytest.mark.parametrize("seed", SEEDS)
def test_when_the_curves_part_fresh_rows_do_fit_worse(seed):
    seen = watched(seeded(seed, "hills", "boosting", drawn={"noise": 0.3}, depth=4, rounds=80))
    assert share_true(seen, "parted") == 1


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("data", ["spiral", "sine"])
def test_where_steps_are_called_too_large_smaller_ones_do_better(data, seed):
    spec = seeded(seed, data, layers=(16, 16), epochs=40, learning_rate=3)
    wild, calm = fitted(spec).run, fitted(spec.having(model=spec.model.changed(learning_rate=0.01))).run
    assert {"too-large", "diverged"} & {mark.kind for mark in narrate(wild, wild.step).marks}
    assert not {"too-large", "overshot"} & set(kinds_of(calm))
    assert calm.curves[-10:, TRAIN_LOSS].mean() < 0.7 * wild.curves[-10:, TRAIN_LOSS].mean()


def test_a_rate_that_is_raised_in_mid_run_is_noticed_soon():
    run = fitted(experiment(epochs=160, learning_rate=0.5, earlier_rates=((100, 0.003),))).run
    [step] = [mark.step for mark in narrate(run, run.step).marks if mark.kind == "too-large"]
    assert 100 < step < 150


def test_an_exploded_loss_is_told_and_marked():
    run = fitted(experiment("sine", epochs=30, optimiser="sgd", learning_rate=10)).run
    told = narrate(run, run.step)
    assert run.diverged and (told.kind, told.marks[-1].step) == ("diverged", run.step)
    assert narrate(run, 0).kind == "starting"


@pytest.mark.parametrize("seed", SEEDS)
def test_a_heavy_penalty_leaves_it_stuck_and_the_rate_is_not_blamed(seed):
    seen = watched(seeded(seed, "circles", epochs=80, l2=1, learning_rate=0.003))
    assert kinds_of(seen.run)[-1] == "stuck" and not narrate(seen.run, 80).marks
    assert seen.scores[-1] < seen.guessing + 0.05


@pytest.mark.parametrize("seed", SEEDS)
def test_random_labels_can_only_be_memorised(seed):
    seen = watched(seeded(seed, "xor", "tree", "40/40/20", {"label_noise": 0.5, "points": 1000}, depth=30))
    assert kinds_of(seen.run)[-1] == "only-memorising" and share_true(seen, "only-memorising") > 0.8
    assert seen.scores.max() < 0.55 and seen.run.curves[-1, TRAIN_SCORE] > 0.9


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("data", "drawn"), [("moons", {"label_noise": 0.2}), ("sine", {"noise": 0.5})])
def test_a_forest_does_not_memorise_more_with_more_trees(data, drawn, seed):
    seen = watched(seeded(seed, data, "forest", drawn=drawn, trees=60))
    assert kinds_of(seen.run) == ["averaging", "steady-gap"] and not narrate(seen.run, 60).marks
    assert seen.scores[-1] > seen.scores[seen.steps.searchsorted(8)] - 0.015
    assert share_true(seen, "steady-gap") == 1


@pytest.mark.parametrize(
    ("spec", "kind"),
    [
        (experiment("moons", "neighbours", data_settings={"label_noise": 0.2}, k=1), "fitted-gap"),
        (experiment("moons", "svm", data_settings={"points": 3000}), "fitted-close"),
        (experiment("hills", "linear", data_settings={"points": 3000}), "fitted-guessing"),
        (experiment("blobs", "tree", data_settings={"classes": 2, "noise": 0.01}), "fitted-close"),  # done at depth 1
        (experiment("moons", "linear", class_weights="balanced"), "fitted"),
        (experiment("moons", "linear", "80/0/20"), "unchecked"),
        (experiment("moons", "network", "80/0/20", epochs=30), "unchecked"),
        (experiment("sine", "tree", data_settings={"points": 30}, depth=10), "few-rows"),
    ],
)
def test_one_step_models_and_splits_that_can_show_little(spec, kind):
    seen = watched(spec)
    told = narrate(seen.run, seen.run.step)
    assert (told.kind, told.marks) == (kind, ()) and isinstance(told.sentence, Message)
    assert share_true(seen, kind) == 1


@pytest.mark.parametrize("weights", ["none", "balanced"])
def test_finding_a_rare_class_is_not_called_guessing(weights):
    result = fitted(experiment("hypothyroid", epochs=12, class_weights=weights))
    assert result.headline("validation") > 0.65
    assert narrate(result.run, 12).kind in ("learning", "level", "parted")


def test_the_live_story_is_the_one_that_a_replay_tells():
    run = memoriser().run
    replayed = [narrate(run, step) for step in range(run.step + 1)]
    twin = run.spec.having(model=run.spec.model.changed(patience=7))  # trains alike, and has not been read yet
    live = [narrate(Run(1, twin, run.curves[: step + 1]), step) for step in range(run.step + 1)]
    assert live == replayed
    for step, (before, after) in enumerate(pairwise(live), 1):
        assert after.marks[: len(before.marks)] == before.marks
        assert all(mark.step <= step for mark in after.marks)


def noisy_curves(steps):
    """A slow rise of the validation loss through every threshold, under heavy noise and lone spikes."""
    random, along = np.random.default_rng(0), np.linspace(0, 1, steps + 1)
    curves, learned = np.empty((steps + 1, 4), np.float32), np.exp(-40 * along)
    curves[:, TRAIN_LOSS], curves[:, TRAIN_SCORE] = (
        0.4 * learned + 0.3 * (1 - along),
        0.85 - 0.35 * learned + 0.15 * along,
    )
    curves[:, HELD_LOSS], curves[:, HELD_SCORE] = (
        0.4 * learned + 0.3 * (1 + along),
        0.85 - 0.35 * learned - 0.15 * along,
    )
    curves += random.normal(0, (0.003, 0.03, 0.003, 0.02), curves.shape)
    curves[steps // 7 :: steps // 7, :2] += 0.5
    return curves


def test_noise_and_spikes_do_not_make_it_flicker():
    story = story_of(Run(1, experiment(epochs=3000), noisy_curves(3000)))
    later = [kind for kind, step in story if step > 60]
    assert len(later) == len(set(later)) and later[-1] == "memorising" and "too-large" not in later


def test_a_long_run_is_read_once_and_at_few_steps(monkeypatch):
    run, read, steps = Run(1, experiment(epochs=100_000), noisy_curves(100_000)), phases.Phases._smoothed, []
    monkeypatch.setattr(phases.Phases, "_smoothed", lambda *given: steps.append(given[-1]) or read(*given))
    for step in [*range(0, 100_001, 250), *range(100_000, 0, -5000)]:
        narrate(run, step)
    assert len(steps) == len(set(steps)) < 1000 and max(steps) > 99_000


def test_other_curves_of_the_same_experiment_get_their_own_story():
    run = memoriser().run
    flat = replace(run, curves=np.tile(np.float32([0.7, 0.7, 0.5, 0.5]), (len(run.curves), 1)))
    assert [narrate(each, run.step).kind for each in (run, flat, run)] == ["memorising", "stuck", "memorising"]


def test_it_keeps_no_experiment_alive():
    run = Run(1, experiment(epochs=777), noisy_curves(777))
    narrate(run, 777)
    spec = weakref.ref(run.spec)
    del run
    gc.collect()
    assert spec() is None
