from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.explain import contributions as module
from lab.explain import cost
from lab.explain.answers import AnswerScale, rounded_to_total
from lab.explain.contributions import contributions
from tests.explain.kit import EVERY_MODEL, mixed_table, quick


def explained(result):
    row = result.spec.rows("validation").features.iloc[[3]]
    return row, contributions(result, row, AnswerScale.of(result.spec))


@pytest.mark.parametrize(("model", "classes"), EVERY_MODEL)
def test_few_columns_equal_the_average_over_every_order(model, classes):
    result = quick(mixed_table(classes, rows=120), model)
    row, found = explained(result)
    background, names = result.spec.dataset.rows.take(found.background).features, list(row)
    means, expected = {}, dict.fromkeys(names, 0.0)

    def mean_answer(given):
        if (key := frozenset(given)) not in means:
            mixed = background.assign(**{name: row[name].array.repeat(len(background)) for name in given})
            means[key] = found.scale(result.predict(mixed)).mean()
        return means[key]

    for order in (orders := list(permutations(names))):
        for turn, name in enumerate(order):
            expected[name] += (mean_answer(order[: turn + 1]) - mean_answer(order[:turn])) / len(orders)
    np.testing.assert_allclose(found.values, list(expected.values()), atol=1e-5)
    assert found.typical == pytest.approx(mean_answer(()), abs=1e-5)
    assert found.answer == pytest.approx(found.scale(result.predict(row))[0], abs=1e-5)
    assert found.error is None
    assert set(found.background) <= set(result.spec.parts.train)


@pytest.mark.parametrize("noise_columns", [0, 20, 200])
def test_a_linear_model_gives_weight_times_distance_from_the_mean(noise_columns):
    result = quick(mixed_table(rows=600, noise_columns=noise_columns), "linear")
    row, found = explained(result)
    background = result.spec.dataset.rows.take(found.background).features
    for group, value in zip(found.groups, found.values, strict=True):
        names = row.columns[list(group)]
        if all(row[name].dtype == float and name != "age" for name in names):
            moved = pd.concat([row.assign(**{name: row[name] + 1}) for name in names])
            weights = result.predict(moved) - result.predict(row)
            assert value == pytest.approx(weights @ (row[names].iloc[0] - background[names].mean()), abs=1e-8)
    assert found.answer == pytest.approx(result.predict(row)[0])


def test_sampled_orders_add_up_and_lie_within_their_stated_error(monkeypatch):
    result = quick(mixed_table(2, noise_columns=3), "forest")
    _row, exact = explained(result)
    monkeypatch.setattr(module, "MOST_EXACT", 0)
    _row, sampled = explained(result)
    assert (exact.error, sampled.background.tolist()) == (None, exact.background.tolist())
    assert 0 < abs(sampled.values - exact.values).max() < 3 * sampled.error < 0.02
    assert sampled.answer == pytest.approx(exact.answer)
    monkeypatch.setattr(cost, "_JOB_SECONDS", 0.01)
    np.testing.assert_array_equal(explained(result)[1].values, sampled.values)


def test_the_typical_answer_is_near_the_mean_of_all_training_rows():
    result = quick(mixed_table(2, rows=1000), "boosting")
    found = explained(result)[1]
    assert found.typical == pytest.approx(found.scale(result.outputs("training")).mean(), abs=0.01)


@given(st.floats(-1000, 1000), st.lists(st.floats(-1000, 1000) | st.just(0.0), min_size=1, max_size=12))
def test_rounded_parts_still_add_up(start, parts):
    parts = np.array(parts)
    total = round(start + parts.sum()) - round(start)
    whole = rounded_to_total(parts, total)
    assert whole.sum() == total
    assert abs(whole - parts).max() <= 1 + 1e-9
    assert not whole[parts == 0].any()
