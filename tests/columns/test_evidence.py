"""Cells are changed only on good evidence, and the learner is told."""

import numpy as np
import pandas as pd
import pytest

from lab.columns.guess import guess_kind
from lab.columns.placeholders import placeholders_in
from lab.columns.targets import offered_task
from lab.data.own import OwnTable
from lab.experiment.new_rows import features_from
from lab.notices import UserError
from lab.reading.isolation import running_with
from lab.reading.numbers import read_number
from lab.reading.table import Reading, Table
from lab.reading.upload import Upload
from tests.columns.test_kinds import table, text


def notices(source, code):
    return [notice for notice in source.load().notices if notice.code == code]


def new_rows(source, cells):
    """The features that come of the first column, and the notices."""
    dataset = source.load()
    features, said = features_from(Table(pd.DataFrame({dataset.columns[0].name: text(cells), "other": 0.0})), dataset)
    return features.drop(columns="other"), said


@pytest.mark.parametrize(
    "cells",
    [
        ["7K", "7M", "8B", "8K"],
        ["5b", "6b", "7b"],
        ["12", "1B", "2B", "14"],
        ["7H", "7M", "7S"],
        ["7H", "8H", "9H"],
        ["5m", "5s", "6h"],
        ["7A", "8A", "9A"],
        ["3G", "4G", "5G"],
        ["32B", "34B", "36B"],
        ["1", "1+", "2", "2+"],
        ["1.9.12", "2.1.10", "1.10.11"],
        ["14/9", "9/3", "3/14", "1/9", "9/1"],
        ["2009-10", "2010-11", "2011-12"],
        ["AA", "Aa", "aa"],
        ["AABB", "AaBb", "aabb"],
        ["mW", "MW"],
    ],
)
def test_clean_labels_stay_as_they_are(cells):
    dataset = table(group=cells * 10).load()
    assert dataset.rows.features.group.tolist() == cells * 10 and not dataset.notices


@pytest.mark.parametrize(
    ("name", "cells", "amounts", "reason"),
    [
        ("sleep", ["7h", "8h", "6h"], [7, 8, 6], "in hours"),
        ("trip", ["45m", "30m", "2h"], [45, 30, 120], "in minutes"),
        ("height", ["1.58", "1.65 m", "170 cm"], [1.58, 1.65, 1.7], "in 'm'"),
        ("views", ["50k", "900k", "2M"], [5e4, 9e5, 2e6], "numbers"),
        ("pay", ["$7K", "$7M", "$8K"], [7e3, 7e6, 8e3], "numbers"),
        ("age", ["9y 8m", "7y", "10y 3m", "6m"], [9 + 8 / 12, 7, 10.25, 0.5], "in years"),
        ("bed", ["10:30 pm", "11 pm", "10:30", "9:45pm", "23:15"], [22.5, 23, 22.5, 21.75, 23.25], "times of day"),
        ("bus", ["9:00", "15:00", "21:30", "9 pm"], [9, 15, 21.5, 21], "times of day"),
        ("Zeit", ["8.30 Uhr", "14:45 Uhr", "9 Uhr", "7.15"], [8.5, 14.75, 9, 7.25], "times of day"),
        ("Score", ["7 / 10", "8.00 / 10", "9/10"], [7, 8, 9], "out of 10"),
        ("result", ["27:30", "6:45", "1:02:15"], [27.5, 6.75, 62.25], "in minutes"),
        ("pace", ["6:30", "5:45", "7:00"], [6.5, 5.75, 7], "in minutes"),
    ],
)
def test_amounts_have_a_readable_unit(name, cells, amounts, reason):
    column = table(**{name: cells * 10}).load().columns[0]
    np.testing.assert_allclose(column.values[: len(cells)], amounts)
    assert reason in column.reason


def test_one_notice_names_the_text_that_became_amounts_or_dates():
    [notice] = notices(table(mass=["2 kg", "500 g", "3 kg"] * 5, day=["25/3/24", "1.9.24", "2.9.24"] * 5), "rewritten")
    assert "'mass' and 'day'" in notice.text and "'25/3/24' is 25 March 2024" in notice.text


def test_merged_spellings_are_named_and_can_be_kept_apart():
    source = table(side=["North", "North", "north", "South"] * 10)
    [notice] = notices(source, "spellings")
    apart = source.changed(**notice.fixes[0].changes)
    assert "'north' counts as 'North'" in notice.text
    assert new_rows(source, ["north", "North"])[0].side.tolist() == ["North", "North"]
    assert new_rows(apart, ["north", "North"])[0].side.tolist() == ["north", "North"]
    assert apart.changed(**notices(apart, "spellings")[0].fixes[0].changes) == source


def test_new_rows_follow_the_training_files_spellings():
    source = table(gene=["AA", "Aa", "B"] * 20 + ["b"])
    features, [unseen] = new_rows(source, ["Aa", "Aa", "Aa", "AA", "b", "aa"])
    assert features.gene.tolist() == ["Aa", "Aa", "Aa", "AA", "B", "aa"] and "'aa'" in unseen.text


@pytest.mark.parametrize(
    "values", [[10, 15, 20, 25, 95] * 8, [60, 61, 62, 95, 96, 97, 98, 99] * 5, [*range(31), *range(8), 77]]
)
def test_real_values_are_no_placeholders(values):
    assert not placeholders_in(np.array(values, float)).sure
    assert table(price=values).load().rows.features.price.tolist() == values


def test_a_likely_placeholder_is_one_click_from_a_gap():
    source = table(age=[*range(18, 46), 99] * 3)
    [notice] = notices(source, "likely-placeholder")
    assert notice.level == "warning" and source.load().rows.features.age.max() == 99
    assert source.changed(**notice.fixes[0].changes).load().rows.features.age.isna().sum() == 3


@pytest.mark.parametrize(
    ("cells", "warnings"),
    [
        (["$100", "€120", "¥12000"], 1),
        (["100", "$100", "€120"], 1),
        (["50%", "0.25", "75%", "60%"], 1),
        (["0.25", "50%", "75%"], 1),
        (["1.58", "1.65 m", "170 cm", "180", "175"], 1),
        ([1.72, 150, 165, 171, 190], 1),
        (["$100", "USD 120", "90"], 0),
        (["50%", "0.5%", "3%", "12%"], 0),
        ([0.5, 2.5, 14, 60, 190], 0),
    ],
)
def test_mixed_units_get_a_warning(cells, warnings):
    assert len(notices(table(value=cells * 5), "mixed-units")) == warnings


def test_only_numbers_in_row_order_count_the_rows():
    def left_out(name, numbers):
        return guess_kind(pd.Series(numbers, name=name, dtype=float)).left_out

    assert not left_out("temperature", [18, 23, 15, 21, 16, 24, 19, 17, 22, 20]) and not left_out("rank", range(1, 30))
    assert left_out("n", range(1, 30)) == "identifier"


def test_a_start_date_is_a_feature_but_a_forms_start_time_is_not():
    days = [f"2024-03-{day:02}" for day in range(1, 29)]
    assert not guess_kind(text(days, "start date")).left_out
    assert guess_kind(text([f"{day} 09:41:07" for day in days], "Start time")).left_out == "identifier"


def test_new_lists_may_have_another_separator_and_unknown_answers():
    source = table(clubs=["Art;Chess", "Chess;Band", "Band;Art", "Art", "Chess"] * 6).with_kind(
        "clubs: Band", "ignored"
    )
    features, [notice] = new_rows(source, ["Chess, Art", "Band;Yoga", "art"])
    assert features.to_numpy().tolist() == [["yes", "yes"], ["no", "no"], ["yes", "no"]]
    assert "ignores them: 'Yoga'." in notice.text


def test_an_answer_may_hold_a_comma():
    options = np.array(["Books, magazines or comics", "Laptop", "Phone"])
    ticked = np.random.default_rng(1).random((60, 3)) < 0.5
    features = table(uses=[", ".join(options[row]) for row in ticked]).load().rows.features.drop(columns="other")
    assert list(features) == [f"uses: {option}" for option in options]
    np.testing.assert_array_equal(features == "yes", ticked)


def test_only_a_tick_is_a_tick_in_new_rows():
    features, [notice] = new_rows(table(bus=["x", None] * 20), ["X", "ja", "nein", "-", "unchecked", None, "later"])
    assert (features.bus == "x").tolist() == [True, True, False, False, False, False, False]
    assert notice.text.endswith("not ticked: 'later'.")


def test_a_long_cell_is_no_number():
    assert np.isnan(read_number("1" + " " * 1_000_000 + "b")) and read_number(" " * 100 + "$5") == 5


def test_much_text_goes_to_a_worker_and_little_does_not():
    cells, jobs = ["Art;Chess", "Chess;Band", "Band;Art", "Art"], []

    def runner(job):
        jobs.append(job.args[1])
        return job()

    small, large = table(clubs=cells * 10).changed(target="label"), table(clubs=cells * 26_000)
    small.table(), large.table()
    with running_with(runner):
        new_rows(small, cells)
        assert not jobs
        features, _ = new_rows(small, cells * 26_000)
        large.guesses()
    assert {"_convert_on_a_worker", "_guess_answers_on_a_worker"} <= set(jobs)
    assert (features["clubs: Art"] == "yes").sum() == 3 * 26_000


@pytest.mark.parametrize("separator", [";", "\t", "spaces"])
def test_a_wrong_separator_is_named(separator):
    rows = [f"{n},{150 + n} cm,1/7/2024,8h 45m,Band;Chess,{n},{n % 2}" for n in range(150)]
    file = Upload("own.csv", "\n".join(["id,height,date,sleep,clubs,mark,won", *rows]).encode())
    with pytest.raises(UserError, match="the separator"):
        OwnTable(file=file, reading=Reading(separator=separator)).load()


def test_a_few_amounts_far_apart_are_offered_as_amounts():
    assert offered_task(pd.Series([-1200.0, 20, 1500] * 9)) == "regression"
    assert offered_task(pd.Series([1.0, 2, 3] * 9)) == "classification"
