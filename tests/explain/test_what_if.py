import numpy as np
import pytest

from lab.data.new_columns import recomputed
from lab.data.row_names import row_names
from lab.explain.effect import column_effect
from lab.explain.rows import find_row, open_row
from lab.explain.values import round_steps, written
from lab.explain.what_if import LINES, Question, explain_row
from lab.notices import UserError
from tests.explain.kit import mixed_table, people, quick, table_with_text
from tests.kit import experiment


def lines_of(found):
    return {line.name: line for line in found.lines}


def first_row(result):
    return int(result.spec.parts.validation[0])


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_each_value_of_each_control_has_the_models_own_answer(classes):
    result = quick(mixed_table(classes), "forest")
    position = first_row(result)
    found = explain_row(result, Question(position, (("size", 3), ("town", 1))))
    lines, row = lines_of(found), result.spec.dataset.rows.features.iloc[[position]].copy()
    np.testing.assert_allclose(found.outputs[0], result.predict(row)[0])
    row.loc[:, "size"], row.loc[:, "town"] = lines["size"].values[3], "south"
    assert found.shown.answer == pytest.approx(found.shown.scale(result.predict(row))[0])
    assert found.shown.typical == pytest.approx(found.real.typical)
    for name, line in lines.items():
        for value, outputs in list(zip(line.values, line.outputs, strict=True))[::3]:
            other = row.copy()
            other.loc[:, name] = value
            np.testing.assert_allclose(outputs, result.predict(other)[0])


def test_a_missing_value_is_a_place_on_its_control():
    result = quick(mixed_table(), "linear")
    features = result.spec.dataset.rows.features
    position = next(int(p) for p in result.spec.parts.train if features.iloc[p][["age", "town"]].isna().all())
    lines = lines_of(explain_row(result, Question(position)))
    assert (lines["age"].real, lines["town"].real) == (0, 3)
    assert lines["age"].values[1:] == list(range(1, 9))


def test_lines_keep_their_order_and_add_up_with_the_rest():
    result = quick(mixed_table(2, noise_columns=20), "boosting")
    real = explain_row(result, Question(first_row(result)))
    extra = real.others[-1]
    found = explain_row(result, Question(first_row(result), (("size", 0),), (extra,)))
    assert list(lines_of(found)) == [*lines_of(real), extra]
    assert found.rest[0] == 25 - LINES - 1
    total = found.shown.typical + sum(line.contribution for line in found.lines) + found.rest[1]
    assert total == pytest.approx(found.shown.scale(found.outputs)[1])


def test_new_columns_follow_their_sources():
    result = quick(people(), "linear")
    dataset, position = result.spec.dataset, first_row(result)
    found = explain_row(result, Question(position, (("day", 5), ("weight", 0))))
    lines = lines_of(found)
    assert lines["load"].value == pytest.approx(lines["weight"].values[0] / lines["height"].value)
    assert (lines["load band"].value, lines["load"].values, lines["day"].contribution) == ("< 40", [], None)
    row = dataset.every_column.iloc[[position]].assign(weight=lines["weight"].value, day=lines["day"].value)
    np.testing.assert_allclose(found.outputs[1], result.predict(recomputed(row, dataset))[0])


@pytest.mark.parametrize("column", ["weight", "day"])
def test_a_columns_effect_includes_the_new_columns_made_from_it(column):
    result = quick(people(), "linear")
    effect, dataset = column_effect(result, column), result.spec.dataset
    rows = recomputed(dataset.every_column.iloc[effect.positions].assign(**{column: effect.values[7]}), dataset)
    np.testing.assert_allclose(effect.curves[:, 7], effect.scale(result.predict(rows)))


def test_a_text_has_a_push_but_no_control():
    result = quick(table_with_text(), "linear")
    found = explain_row(result, Question(first_row(result)))
    assert lines_of(found)["note"].values == []
    assert abs(lines_of(found)["note"].contribution) > 0.3
    assert found.shown.answer == pytest.approx(found.outputs[0])


def test_a_row_is_found_by_id_or_number_unless_it_is_sealed():
    spec = experiment(people(), "linear")
    position, sealed = int(spec.parts.validation[4]), int(spec.parts.parts["test"][0])
    number = row_names(spec.data, spec.dataset).numbers[position]
    assert {find_row(spec, typed) for typed in (f" p-{position:03} ", str(number), f"Row {number}")} == {position}
    for attempt in (lambda: find_row(spec, f"P-{sealed:03}"), lambda: open_row(spec, sealed)):
        with pytest.raises(UserError, match="sealed"):
            attempt()
    for typed in ("nobody", "1", "9" * 30, "²"):
        with pytest.raises(UserError, match="No row"):
            find_row(spec, typed)


@pytest.mark.parametrize(("low", "high"), [(0.00123, 0.00987), (-3.3, 71.9), (103.61, 104.09), (12345.6, 9e8)])
def test_a_slider_has_round_steps_that_are_written_apart(low, high):
    steps, dataset = round_steps(np.linspace(low, high, 999), 80), experiment().dataset
    assert (steps[0], steps[-1]) == (low, high)
    assert 30 < len(steps) <= 83
    assert len({written(dataset, "x", step) for step in steps}) == len(steps)
