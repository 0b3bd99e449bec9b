"""What decided an answer: occlusion, words, nearest examples and unknown words."""

import io
import re
from dataclasses import replace
from html import unescape
from threading import Event

import numpy as np
import pytest
from PIL import Image
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.neighbors import NearestNeighbors

from lab.data.collection import Collection, Example
from lab.data.shortcut import Shortcut
from lab.models.catalog import MODELS
from lab.trying.markup import answer_html, explained
from lab.trying.nearest import Nearest
from lab.trying.occlusion import occlusion
from lab.trying.reasons import Attempt, unknown_words
from tests.kit import experiment, fitted
from tests.pretrained.kit import collection, installed_models  # noqa: F401


def spotted(seed, colour):
    """Grey noise, with a coloured square in the top right corner."""
    pixels = np.random.default_rng(seed).integers(110, 140, (32, 32, 3), np.uint8)
    pixels[:8, 24:] = colour
    Image.fromarray(pixels).resize((224, 224), Image.Resampling.NEAREST).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


COLOURS = {"blue": (20, 20, 230), "red": (230, 20, 20)}
SPOTS = tuple(Example(label=name, photo=spotted(n, colour)) for name, colour in COLOURS.items() for n in range(25))


def tried(result, content):
    return Attempt.of(result, content, Event())


def words_in(html):
    return " ".join(unescape(re.sub("<[^>]+>", "", html)).split())


@pytest.mark.parametrize("model", MODELS)
def test_every_model_is_shown_to_look_at_the_only_part_that_differs(model):
    result = fitted(experiment(Collection(examples=SPOTS), model))
    attempts = [tried(result, spotted(99, colour)) for colour in COLOURS.values()]
    assert [attempt.label for attempt in attempts] == [0, 1]
    # A tree's one cut lies on one side of the average picture, so a cover changes only one class's answer.
    heats = [parts.heat for attempt in attempts if (parts := attempt.deciding_parts()).found]
    assert heats and all(heat[:2, 6:].max() == heat.max() > 2 * heat[4:, :4].max() for heat in heats)


@pytest.mark.usefixtures("installed_models")
def test_pretrained_features_are_shown_to_look_there_too():
    result = fitted(experiment(Collection(examples=SPOTS, features="pretrained").prepared(), "linear"))
    heats = [tried(result, spotted(99, colour)).deciding_parts().heat for colour in COLOURS.values()]
    assert np.unravel_index(sum(heats).argmax(), (8, 8)) in {(0, 6), (0, 7), (1, 6), (1, 7)}


def test_the_heat_is_the_fall_in_log_odds_when_the_average_training_picture_covers_a_part():
    spec = experiment(Shortcut(pictures=50, side=8, colour=False), "linear")
    row, weights = spec.rows("validation").features.iloc[:1], np.random.default_rng(0).normal(0, 0.01, (8, 8))

    def predict(rows):
        odds = rows.to_numpy(float) @ weights.ravel()
        return -np.logaddexp(0, np.column_stack([odds, -odds]))

    average = spec.rows("training").features.mean().round().to_numpy().reshape(8, 8)
    pushes, heat = weights * (row.to_numpy().reshape(8, 8) - average), occlusion(spec, b"", row, 1, predict).heat
    assert heat[0, 0] == pytest.approx(pushes[:2, :2].sum())
    assert heat[3, 7] == pytest.approx((pushes[2:4, 6:].sum() + pushes[3:5, 6:].sum()) / 2)
    assert not occlusion(spec, b"", row, 1, lambda rows: np.log(np.full((len(rows), 2), 0.5))).found


@pytest.mark.usefixtures("installed_models")
@pytest.mark.parametrize(
    ("kind", "features", "metric"),
    [
        ("photos", "plain", "euclidean"),
        ("photos", "pretrained", "euclidean"),
        ("sentences", "plain", "cosine"),
        ("sentences", "pretrained", "euclidean"),
    ],
)
def test_the_nearest_examples_are_scikit_learns_among_the_training_rows(kind, features, metric):
    result = fitted(spec := experiment(collection(kind, features), "linear"))
    encode = spec.encoder.encode
    oracle = NearestNeighbors(metric=metric, algorithm="brute").fit(encode(spec.rows("training").features))
    for row in (*spec.parts.validation, *spec.parts.test):  # each would be nearest to itself
        attempt = tried(result, spec.dataset.examples[row])
        distances, places = oracle.kneighbors(encode(attempt.row), len(spec.parts.train))
        distance_of, shown = dict(zip(spec.parts.train[places[0]], distances[0], strict=True)), attempt.nearest()
        assert len(shown) >= 3
        assert [distance_of[each] for each in shown] == pytest.approx(distances[0, : len(shown)], abs=1e-3)
        assert result.remote.ask(result.step, Nearest(attempt.row, 3))[1] == pytest.approx(distances[0, :3], abs=1e-3)


def test_unknown_words_are_those_outside_the_vocabulary_and_share_nothing_with_any_example():
    result = fitted(spec := experiment(collection("sentences", "plain"), "linear"))
    counter = CountVectorizer(token_pattern=r"\w+").fit(spec.rows("training").features["text"])
    text = "I LOVE this zebra, and this Yak"
    expected = [word for word in counter.build_analyzer()(text) if word not in counter.vocabulary_]
    assert unknown_words(spec, text) == expected == ["zebra", "and", "yak"]
    details = explained(tried(result, "zebra yak"))
    assert "ignores" in details.details and "similar" not in details.details
    assert "does not change the answer" in details.decided


@pytest.mark.usefixtures("installed_models")
@pytest.mark.parametrize(("features", "word"), [("plain", "terrible"), ("pretrained", "dreadful")])
def test_the_word_that_decided_pulls_hardest(features, word):
    result = fitted(experiment(collection("sentences", features), "linear"))
    attempt = tried(result, f"this lamp is {word}")
    assert result.spec.dataset.classes[attempt.label] == "bad"
    assert max(attempt.deciding_words(), key=lambda piece: piece[1][attempt.label])[0] == word
    assert ("still read such words" in explained(attempt).details) == (features == "pretrained")


def test_a_learners_text_stays_text():
    examples = [Example(label=f"<i>{n % 2}", text=f"<script>w{n % 2} {n}</script>") for n in range(20)]
    result = fitted(experiment(Collection(kind="sentences", examples=examples), "linear"))
    attempt = tried(result, "<img src=x> w1 script")
    html = "".join([answer_html(result.spec, attempt.outputs), *explained(attempt)])
    assert not re.search("<(i>|img|script)", html) and "<img src=x> w1 script" in words_in(html)


def test_the_answer_follows_the_threshold_and_a_model_without_probabilities_says_so():
    spec, outputs = experiment(collection("sentences", "plain"), "linear"), np.log([[0.3, 0.7]])
    assert "says good bad30% good70%" in words_in(answer_html(spec, outputs, live=True))
    strict = words_in(answer_html(replace(spec, scoring=spec.scoring.changed(threshold=0.8)), outputs))
    assert "says bad" in strict and "good above 80%" in strict
    without = words_in(answer_html(experiment(spec.data, "svm"), outputs))
    assert "does not say how sure" in without and "%" not in without
