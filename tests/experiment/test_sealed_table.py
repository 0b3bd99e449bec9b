"""What a test row may show on the Table page."""

import numpy as np
import pandas as pd
import pytest

from lab.columns.recipes import Recipe
from lab.data.collection import Collection, Example
from lab.data.own import source_for
from lab.experiment.sealed_table import sealed_table, table_columns
from lab.reading.upload import Upload
from tests.kit import experiment

RANDOM = np.random.default_rng(0)
LEFT = RANDOM.choice(["no", "yes"], 200)
FRAME = pd.DataFrame(
    {
        "customer id": [f"C{number:04}" for number in RANDOM.permutation(200)],
        "months": RANDOM.uniform(1, 70, 200).round(1),
        "refund": np.where(LEFT == "yes", 25.0, 0),
        "left": LEFT,
    }
)


def table_of(frame, **settings):
    spec = experiment(
        source_for(Upload("a.csv", frame.to_csv(index=False).encode())).changed(target="left", **settings)
    )
    return spec, sealed_table(spec, table_columns(spec.dataset))


def sealed_names(frame, **settings):
    spec, table = table_of(frame, **settings)
    sealed = [column for column in table.columns if column.sealed is not None]
    assert all(np.flatnonzero(column.sealed).tolist() == sorted(spec.parts.test) for column in sealed)
    return {column.name for column in sealed}


@pytest.mark.parametrize("settings", [{}, {"trusted": ["refund"]}, {"kinds": [("refund", "ignored")]}])
def test_a_give_away_is_sealed_whatever_the_learner_does_with_it(settings):
    recipes = [Recipe("each", "ratio", ("refund", "months")), Recipe("age", "log", ("months",))]
    assert sealed_names(FRAME, new_columns=recipes, **settings) == {"left", "refund", "each"}


def test_so_is_one_that_is_the_only_feature():
    assert sealed_names(FRAME[["refund", "left"]]) == {"left", "refund"}


def test_and_a_column_made_from_the_target():
    frame = FRAME.assign(left=RANDOM.normal(50, 9, 200)).drop(columns="refund")
    assert sealed_names(frame, new_columns=[Recipe("high", "bands", ("left",), (50,))]) == {"left", "high"}


def test_and_an_identifier_that_names_the_class():
    frame = FRAME.assign(**{"customer id": FRAME.left + FRAME["customer id"]})
    assert sealed_names(frame) == {"left", "refund", "customer id"}


def test_in_a_file_that_is_sorted_by_class_the_test_rows_lose_their_places():
    frame = FRAME.sort_values("left")
    spec, table = table_of(frame)
    assert sealed_names(frame) == {"left", "refund", "Row", "customer id"}
    last = table.order[-len(spec.parts.test) :]
    assert sorted(last) == sorted(spec.parts.test) and np.count_nonzero(np.diff(spec.dataset.rows.targets[last])) > 8
    assert table_of(FRAME)[1].order.tolist() == list(range(200))


def test_a_refund_of_any_size_is_sealed():
    assert sealed_names(FRAME.assign(refund=FRAME.refund / 25 * (10 + np.arange(200) % 80))) == {"left", "refund"}


def test_the_numbers_of_collected_examples_do_not_tell_their_classes():
    examples = [Example(label="ab"[n // 60], text=f"sentence {n}") for n in range(120)]
    spec = experiment(Collection(kind="sentences", examples=examples))
    table = sealed_table(spec, table_columns(spec.dataset))
    numbers = table.columns[0].values.to_numpy()
    assert numbers[table.order].tolist() == list(range(1, 121))
    assert abs(np.corrcoef(numbers, spec.dataset.rows.targets)[0, 1]) < 0.25
