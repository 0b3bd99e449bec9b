"""Scoring new examples apart, and what the lab concludes."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from lab.data.collection import Collection, Example
from lab.data.shortcut import CLASSES, Shortcut
from lab.project.examples import ExampleSet
from lab.project.project import Project
from lab.reading.pictures import EncodedPictures
from lab.trying.fooling import Estimate, Fooling, fooling_report, verdict_on, with_new_examples_added
from tests.kit import experiment, fitted
from tests.pretrained.kit import collection, installed_models  # noqa: F401


def examples_of(pictures, frames=1):
    pairs = enumerate(zip(pictures.labels, EncodedPictures(pictures.pixels), strict=True))
    return [Example(label=label, photo=photo, group=f"{n}") for n, (label, photo) in pairs for _ in range(frames)]


def estimate(right, count):
    targets = np.arange(count) % 2
    return Estimate.of(np.where(np.arange(count) < right, targets, 1 - targets), targets, np.arange(count), False)


def test_the_score_is_scikit_learns_and_the_interval_scipys():
    random = np.random.default_rng(0)
    targets = random.choice(3, 60, p=[0.6, 0.3, 0.1])
    said = np.where(random.random(60) < 0.6, targets, 0)
    plain, balanced = (Estimate.of(said, targets, np.arange(60), each) for each in (False, True))
    assert (plain.score, plain.baseline) == pytest.approx((accuracy_score(targets, said), np.mean(targets == 0)))
    assert (balanced.score, balanced.baseline) == pytest.approx((balanced_accuracy_score(targets, said), 1 / 3))
    wilson = binomtest(int(np.sum(said == targets)), 60).proportion_ci(method="wilson")
    assert (plain.low, plain.high) == pytest.approx(wilson)


def test_a_recording_counts_as_one_draw_however_alike_its_scores_are():
    targets = np.repeat([0, 1], 100)
    two = Estimate.of(np.where(np.arange(200) % 2, targets, 1 - targets), targets, targets, False)
    assert (two.low, two.high) == pytest.approx(binomtest(1, 2).proportion_ci(method="wilson"))


@pytest.mark.parametrize(
    ("new", "old", "verdict"),
    [
        ((1, 10), (20, 20), "shortcut"),
        ((0, 2), (20, 20), "worse"),
        ((70, 100), (50, 50), "partly"),
        ((7, 10), (9, 10), "worse"),
        ((10, 10), (20, 20), "held"),
        ((2, 2), (20, 20), "unclear"),
        ((5, 10), (10, 20), "unlearned"),
        ((0, 4), None, "failed"),
        ((10, 10), None, "held"),
    ],
)
def test_the_verdict_is_only_as_firm_as_the_evidence(new, old, verdict):
    assert verdict_on(estimate(*new), old and estimate(*old), new[1]) == verdict


@pytest.mark.parametrize(("new", "old"), [(4, 4), (6, 20), (20, 20), (100, 60)])
def test_a_model_that_is_just_as_good_on_new_examples_is_rarely_called_fooled(new, old):
    draws = np.random.default_rng(0).binomial((new, old), 0.8, (500, 2))
    verdicts = [verdict_on(estimate(a, new), estimate(b, old), new) for a, b in draws]
    assert np.isin(verdicts, ["shortcut", "partly"]).mean() < 0.05


@pytest.mark.parametrize("clue", ["background", "light"])
@pytest.mark.parametrize(("usual", "verdict"), [(1.0, "shortcut"), (0.5, "held")])
def test_the_generated_shortcut_fools_a_model_until_the_places_are_mixed(clue, usual, verdict):
    data = Shortcut(usual=usual, clue=clue)
    result, new = fitted(experiment(data, "linear")), data.swapped(40)
    fooling, training = Fooling.of(result, examples_of(new)), result.spec.rows("training")
    oracle = LogisticRegression(max_iter=1000).fit(training.features / 255, training.targets)
    rows = data.rows_for(EncodedPictures(new.pixels)) / 255
    assert fooling.new.score == pytest.approx(oracle.score(rows, [CLASSES.index(n) for n in new.labels]), abs=0.03)
    assert fooling.verdict == verdict and fooling.validation.score == result.headline("validation")


def test_many_frames_of_two_recordings_prove_nothing_and_each_recording_is_shown_in_turn():
    data = Shortcut()
    fooling = Fooling.of(fitted(experiment(data, "linear")), examples_of(data.swapped(2), frames=30))
    assert (fooling.new.score, fooling.verdict, fooling.fooled[:4]) == (0, "worse", [0, 30, 1, 31])
    assert "only 2 separate tries" in fooling.counts


def test_examples_that_the_model_has_had_or_whose_class_it_lacks_are_left_out():
    result = fitted(spec := experiment(data := collection("sentences", "plain"), "linear"))
    new = [data.examples[spec.parts.train[0]], Example(label="other", text="hm"), Example(label="good", text="love it")]
    project = Project().with_examples("fooling_sentences", ExampleSet.with_added, new)
    fooling = fooling_report(project, result)
    assert (fooling.examples, fooling.left_out, fooling.verdict) == ([new[2].changed(turn=1)], 2, "few-classes")
    assert fooling_report(Project(), result) is None
    assert (
        fooling_report(project, fitted(experiment(Collection(examples=examples_of(Shortcut().swapped(20))), "tree")))
        is None
    )


@pytest.mark.usefixtures("installed_models")
def test_pretrained_features_of_new_examples_are_computed_once(monkeypatch):
    result, vectors, asked = fitted(experiment(collection("sentences"), "linear")), {}, []
    rows_for = Collection.rows_for
    monkeypatch.setattr(Collection, "rows_for", lambda self, texts: asked.extend(texts) or rows_for(self, texts))
    new = [Example(label="good", text="A delightful trip"), Example(label="bad", text="A dreadful trip")]
    for count in (1, 2, 2):
        fooling = Fooling.of(result, new[:count], vectors=vectors)
    assert asked == [each.text for each in new] and fooling.new.score == 1


def test_adding_moves_the_new_examples_and_loses_none_that_do_not_fit(monkeypatch):
    monkeypatch.setattr("lab.project.examples.MOST_IN_A_CLASS", {"sentences": 2})
    old, *new = (Example(label=label, text=text) for label, text in zip("aaab", "wxyz", strict=True))
    project = Project().with_examples("sentences", ExampleSet.with_added, [old])
    project = project.with_examples("fooling_sentences", ExampleSet.with_added, new)
    project = with_new_examples_added(project, "sentences", "fooling_sentences")
    assert [each.text for each in project.sentences.examples] == ["w", "x", "z"]
    assert [each.text for each in project.fooling_sentences.examples] == ["y"]
