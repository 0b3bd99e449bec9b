"""What models call themselves, their steps and their remedies."""

import pytest

from lab.i18n.text import Message, mid_sentence
from lab.models.catalog import MODELS
from lab.models.classical.forest import Forest
from lab.models.classical.linear import Linear
from lab.models.classical.svm import Svm
from lab.models.network.config import Network
from tests.kit import experiment


@pytest.mark.parametrize("entry", MODELS.values())
def test_all_of_a_models_words_can_be_translated(entry):
    model, spec = entry(), experiment(model=entry.key)
    texts = [model.title, model.explanation, model.form, model.summary, model.step_name, spec.summary]
    texts += [model.step_label(2), model.step_count(2), model.at_step(2), spec.model_name(1), spec.baseline_name]
    for control in model.controls().values():
        texts += [control.label, control.help, *(control.names or {}).values()]
    assert [text for text in texts if not isinstance(text, Message)] == []


@pytest.mark.parametrize(
    "model",
    [
        *(entry() for entry in MODELS.values()),
        *(Network(layers=()), Network(layers=(2,)), Linear(degree=9, penalty="none"), Forest(depth=2)),
        *(Svm(kernel="linear", hard_margin=True), Svm(kernel="polynomial")),
    ],
)
def test_every_remedy_has_a_title_and_opposite_remedies_differ(model):
    simpler, flexible = (
        {model.remedy_title(each) for each in remedies if each != model}
        for remedies in (model.simpler(500), model.more_flexible())
    )
    assert None not in simpler | flexible and not simpler & flexible


def test_a_remedy_is_named_by_what_it_does():
    titles = [Network().remedy_title(each) for each in Network().simpler(500)]
    assert titles == ["Use a smaller network", "Keep the weights small (L2 penalty)"]
    wiggly = Svm(gamma=100)
    assert wiggly.remedy_title(wiggly.simpler(500)[1]) == "Make the boundary smoother"
    assert Network().remedy_title(Forest()) is None


def test_networks_that_share_a_short_name_differ_in_full():
    small, large = experiment(layers=(8, 8)), experiment(layers=(64, 32))
    assert small.model.summary == large.model.summary == "Neural network with 2 layers"
    assert small.model_name(12) == "Neural network with 2 layers (8-8), epoch 12" != large.model_name(12)


def test_a_forests_step_is_all_its_trees_so_far():
    assert [Forest().at_step(count) for count in (1, 12)] == ["the forest of 1 tree", "the forest of 12 trees"]
    assert experiment(model="forest").model_name(12) == "Forest of 100 trees, stopped after 12 trees"
    assert (mid_sentence(Network().step_label(12)), Network().step_count(1)) == ("epoch 12", "1 epoch")
