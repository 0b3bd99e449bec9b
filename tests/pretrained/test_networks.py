"""The forward passes, held to numbers from timm 1.1 and transformers 5.27, on the same weights."""

import numpy as np
import pytest

from lab.pretrained.networks import PhotoNetwork, SentenceNetwork
from lab.pretrained.vectors import compute
from tests.pretrained.kit import photo_examples, sentence_examples

SENTENCES = {
    "The battery lasts all day.": [-0.08232, 0.15366, 0.05245, -0.07113],
    "Das Essen war kalt und teuer.": [-0.06824, 0.05869, -0.01855, 0.00956],
    "这部电影太好看了": [0.01532, -0.03236, 0.05444, 0.00754],
}


def unit(vector):
    return vector / np.linalg.norm(vector)


def test_a_photo_gives_timms_numbers(installed_models):
    y, x = np.mgrid[:224, :224]
    outputs = PhotoNetwork(installed_models / "photos")(np.dstack([x, y, x * y % 256]).astype(np.uint8))
    assert unit(outputs)[[0, 1, 100, 959]] == pytest.approx([-0.00633, -0.00135, 0, 0.09365], abs=2e-5)


def test_sentences_give_the_numbers_of_transformers(installed_models):
    network = SentenceNetwork(installed_models / "sentences")
    for text, expected in SENTENCES.items():
        assert unit(network(text))[[0, 1, 100, 383]] == pytest.approx(expected, abs=2e-5)


@pytest.mark.usefixtures("installed_models")
@pytest.mark.parametrize(("kind", "examples"), [("photos", photo_examples), ("sentences", sentence_examples)])
def test_features_do_not_depend_on_the_other_examples(kind, examples):
    contents = [each.content for each in examples()[:14]]
    together = compute(kind, contents)
    assert np.array_equal(together[[13, 2]], compute(kind, [contents[13], contents[2]]))


@pytest.mark.usefixtures("installed_models")
def test_any_text_has_features():
    vectors = compute("sentences", ["", " ", "\0", "\ud800", "😀", "word " * 100_000])
    assert np.linalg.norm(vectors.astype(float), axis=1) == pytest.approx(1, abs=1e-2)
