"""Columns as people fill them in."""

from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lab.columns.guess import guess_kind
from lab.columns.placeholders import placeholders_in
from lab.columns.targets import likely_targets
from lab.columns.values import as_kind
from lab.data.own import OwnTable
from lab.notices import listed, short_names
from lab.reading.upload import Upload

NAN = np.nan


def text(cells, name="column"):
    return pd.Series(cells, name=name, dtype="str")


def table(**columns):
    rows = len(next(iter(columns.values())))
    random = np.random.default_rng(0)
    frame = pd.DataFrame(columns).assign(other=random.normal(size=rows).round(3), label=random.choice(["a", "b"], rows))
    return OwnTable(file=Upload("own.csv", frame.to_csv(index=False).encode()))


def years(moments):
    return [1970 + (pd.Timestamp(each) - pd.Timestamp(0)).total_seconds() / 86400 / 365.2425 for each in moments]


@pytest.mark.parametrize(
    ("name", "cells", "amounts"),
    [
        ("engine", ["1948 CC", "991cc", "1,200 cc", "1.5 L"], [1948, 991, 1200, 1500]),
        ("Gewicht", ["1,5 kg", "2,25 kg", "500 g", "3 Kg."], [1.5, 2.25, 0.5, 3]),
        ("journey", ["5h 30m", "2h", "45m", "1 hour 15 mins", "3h30"], [5.5, 2, 0.75, 1.25, 3.5]),
        ("Dauer", ["1 Std. 30 Min.", "2 Std.", "3 Std. 15 Min."], [1.5, 2, 3.25]),
        ("length", ["PT1H30M", "PT2H", "PT15M"], [1.5, 2, 0.25]),
        ("run", ["1:30:00", "58:30", "1:06:00", "45:00"], [90, 58.5, 66, 45]),
        ("lap (minutes)", ["1:30", "2:15", "3:45"], [1.5, 2.25, 3.75]),
        ("lap", ["1:23.400", "1:30.0", "2:00.60"], [1.39, 1.5, 2.01]),
        ("age", ["16 years old", "17yo", "15", "18 y/o", "15 yrs"], [16, 17, 15, 18, 15]),
        ("sleep", ["7 hrs/night", "8 hours a night", "6", "5"], [7, 8, 6, 5]),
        ("woke", ["7:30 am", "12:15 PM", "9pm"], [7.5, 12.25, 21]),
        ("height", ["5'6\"", "6'0\"", "5 ft 3 in", "5'9"], [5.5, 6, 5.25, 5.75]),
        ("height", ["170", "165 cm", "1.8 m", "158", "172cm"], [170, 165, 180, 158, 172]),
        ("area", ["45 m²", "60 m2", "82 sq m"], [45, 60, 82]),
        ("pay", ["$50k", "$1.2M", "$900", "45,000"], [50_000, 1_200_000, 900, 45_000]),
        ("price", ["Rs. 500", "₹ 1,20,000", "Rs 75"], [500, 120_000, 75]),
        ("balance", ["12.50-", "3.00", "1,200.00-"], [-12.5, 3, -1200]),
        ("cold", ["-5°C", "3 °C", "−12 ℃"], [-5, 3, -12]),
        ("stars", ["7/10", "9/10", "10/10"], [7, 9, 10]),
        ("size", ["1 room", "3 rooms", "12 rooms"], [1, 3, 12]),
        ("disk", ["512 GB", "1 TB", "256GB"], [512, 1000, 256]),
        ("睡眠", ["７小时", "8小时", "6.5 小时"], [7, 8, 6.5]),
        (
            "Hours of sleep",
            ["7", "8", "6", "9", "7.5", "7,5", "5h", "450 min", "about 9", "6-7", "8ish", "eight", "7½", "idk"],
            [7, 8, 6, 9, 7.5, 7.5, 5, 7.5, 9, 6.5, 8, 8, 7.5, NAN],
        ),
    ],
)
def test_amounts_with_units_and_as_typed(name, cells, amounts):
    assert guess_kind(text(cells * 3, name)).kind == "quantitative"
    np.testing.assert_allclose(as_kind(text(cells, name), "quantitative")[0], amounts)


def test_an_amount_in_a_unit_that_does_not_convert_is_a_named_gap():
    values, [notice] = as_kind(text(["20 kmpl", "18 kmpl", "26 km/kg"]), "quantitative")
    assert values.isna().tolist() == [False, False, True] and "26 km/kg" in notice.text


@pytest.mark.parametrize(
    "cells",
    [
        ["7A", "7B", "8A", "8C"],
        ["2-1", "0-0", "1-3", "4-2", "1-2"],
        ["120/80", "135/90", "110/70"],
        ["Lyon, France", "Nice, France", "Bonn, Germany", "Kiel, Germany"],
        ["Yes, often", "Yes, once", "No, never", "No"],
        ["A+", "A-", "B+", "O+", "AB+"],
        ["Poor", "Fair", "Good", "Very good", "Superb"],
    ],
)
def test_labels_stay_categories(cells):
    guess = guess_kind(text(cells * 10))
    assert (guess.kind, guess.left_out) == ("nominal", "")
    assert set(as_kind(text(cells), "nominal")[0].cat.categories) == set(cells)


def test_an_amount_that_reads_two_ways_is_named():
    notices = table(driven=["12.500 km", "980 km", "8.000 km"] * 5).load().notices
    assert any(
        notice.code == "decimal-mark" and "'driven', a number such as 12.500" in notice.text for notice in notices
    )


def test_dates_written_as_one_number():
    column = table(date=[20240305, 19991231] * 5).load().columns[0]
    np.testing.assert_allclose(column.values[:2], years(["2024-03-05", "1999-12-31"]), rtol=1e-12)


def test_typing_makes_no_category_of_its_own():
    values = as_kind(text(["North", "North", "north.", "Ｎｏｒｔｈ", "South", "South!", "South"]), "nominal")[0]
    assert values.tolist() == ["North"] * 4 + ["South"] * 3


@pytest.mark.parametrize(
    ("order", "ways_out"),
    [
        (["Never", "Sometimes", "Always"], ["Prefer not to say", "Don’t know"]),
        (["Disagree", "Neutral", "Agree"], ["Not sure"]),
        (["Disagree", "Not sure", "Agree"], []),
        (["nie", "selten", "oft", "immer"], ["weiß nicht / keine Angabe"]),
        (["Jamais", "Parfois", "Toujours"], ["Je ne sais pas"]),
        (["under 18", "18-29", "30-59", "60+"], ["I'd rather not say"]),
        (["Less than 30 minutes", "30-60 minutes", "1-2 hours", "More than 2 hours"], ["Not applicable"]),
        (["1", "2", "3", "4 or more"], []),
    ],
)
def test_scales_with_a_way_out(order, ways_out):
    source = table(said=[*order[::-1], *ways_out] * 10)
    said = source.load().rows.features.said
    assert list(said.cat.categories) == order and said.cat.ordered and said.isna().sum() == 10 * len(ways_out)
    assert source.changed(placeholders_are_gaps=False).load().rows.features.said.notna().all()


@pytest.mark.parametrize(
    ("order", "asked"),
    [
        (["Year 7", "Year 9", "Year 10", "Year 11"], False),
        (["-3", "2", "10"], False),
        (["low", "high"], False),
        (["第2组", "第10组", "第11组"], False),
        (["Bronze", "Gold", "Silver"], True),
    ],
)
def test_a_column_made_ordinal_has_its_numbers_in_order_or_asks(order, asked):
    source = table(step=order[::-1] * 5).changed(kinds=[("step", "ordinal")])
    dataset = source.load()
    assert list(dataset.rows.features.step.cat.categories) == order
    assert dataset.columns[0].order_is_open == asked == any(notice.code == "order" for notice in dataset.notices)
    assert not source.with_order("step", tuple(order)).load().columns[0].order_is_open


@pytest.mark.parametrize("separator", [";", ", ", "|", "、"])
def test_each_of_several_answers_is_a_feature(separator):
    options = ["Art", "Chess", "Sport (golf, tennis)", "Table tennis"]
    ticked = np.random.default_rng(1).random((80, 4)) < 0.5
    source = table(clubs=[separator.join(np.array(options)[row]) for row in ticked])
    features = source.load().rows.features
    np.testing.assert_array_equal(features[[f"clubs: {each}" for each in options]] == "yes", ticked)
    assert "clubs" not in features and source.changed(target="clubs: art").load().classes == ("no", "yes")
    assert list(source.changed(target="clubs").load().rows.features) == ["other", "label"]
    whole = source.with_kind("clubs: Art", "ignored").with_kind("clubs", "nominal")
    assert list(whole.load().rows.features) == ["clubs", "other"]


@pytest.mark.parametrize("tick", ["Cat", "x", 1])
def test_an_empty_tick_box_is_an_answer(tick):
    source = table(box=[tick, None, None] * 20, same=["SG"] * 59 + [None])
    assert list(source.load().rows.features) == ["box", "other"]
    dataset = source.changed(target="box").load()
    assert dataset.rows.targets.tolist() == [1, 0, 0] * 20 and dataset.positive == 1


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("area", ["07067", "00937", "10001"], "nominal"),
        ("PLZ", ["10115", "80331", "20095"], "nominal"),
        ("Postal Code", ["520123", "460001", "310100"], "nominal"),
        ("month", ["01", "08", "12"], "quantitative"),
        ("departure time", ["0830", "1200", "0015"], "quantitative"),
    ],
)
def test_codes_are_categories_and_keep_their_zeros(name, cells, kind):
    column = table(**{name: cells * 10}).load().columns[0]
    assert (column.kind, column.role) == (kind, "feature")
    assert column.values[:3].tolist() == (cells if kind == "nominal" else [float(cell) for cell in cells])


@pytest.mark.parametrize(
    "formats",
    [
        ["%Y-%m-%d", "%d/%m/%Y"],
        ["%m/%d/%Y", "%Y/%m/%d", "%d.%m.%Y"],
        ["%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y"],
        ["%m/%d/%y %I:%M %p", "%Y-%m-%dT%H:%M:%SZ"],
        ["%d/%m/%y"],
        ["%Y年%m月%d日"],
    ],
)
@pytest.mark.parametrize(("first", "step"), [(date(1935, 1, 25), 251), (date(2023, 1, 25), 9)])
def test_dates_in_any_mix_of_spellings(formats, first, step):
    days = [first + timedelta(step * number) for number in range(100)]
    cells = text([day.strftime(formats[place % len(formats)]) for place, day in enumerate(days)])
    values, notices = as_kind(cells, "date")
    assert guess_kind(cells).kind == "date" and not notices
    np.testing.assert_allclose(values, years(days), atol=1e-9, rtol=0)


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (["3. März 2024", "1er août 2023", "5 de enero de 2022"], ["2024-03-03", "2023-08-01", "2022-01-05"]),
        (["March 2024", "2023-11", "45102"], ["2024-03-01", "2023-11-01", "2023-06-25"]),
        (["2024-03-05T10:00:00+02:00", "2024/03/05 3:04:05 PM GMT+8"], ["2024-03-05 08:00", "2024-03-05 15:04:05"]),
        (
            ["25/01/2024", "26/01/2024", "01/27/2024", "03/02/2024"],
            ["2024-01-25", "2024-01-26", "2024-01-27", "2024-02-03"],
        ),
        (["31/02/2024", "99-03-05"], [None, "1999-03-05"]),
    ],
)
def test_dates_one_by_one(cells, meant):
    np.testing.assert_allclose(as_kind(text(cells), "date")[0], years(meant), atol=1e-9, rtol=0)


def test_short_years_may_run_on_into_the_future():
    days = [datetime.now().replace(month=1, day=20) + timedelta(365 * number) for number in range(-2, 9)]
    values = as_kind(text([day.strftime("%d/%m/%y") for day in days], "due"), "date")[0]
    assert values.astype(int).tolist() == [day.year for day in days]


def test_one_column_settles_the_order_of_day_and_month_for_another():
    def doubts(source):
        return [notice for notice in source.load().notices if notice.code == "date-order"]

    sold, built = ["1/2/2024", "3/4/2024"] * 5, ["1/25/2020", "2/26/2020"] * 5
    source = table(sold=sold, built=built)
    assert doubts(table(sold=sold)) and not doubts(source)
    np.testing.assert_allclose(source.load().rows.features.sold[:2], years(["2024-01-02", "2024-03-04"]), rtol=1e-12)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([1, 2, 3, 4, 5], [-77, 98]),
        ([1, 2, 3, 4, 5], [8, 9]),
        ([1, 2, 3, 4, 5], [-2, -1]),
        ([0, 1], [9]),
        (range(11), [77, 88, 99]),
        (range(1, 10), [97, 98, 99]),
        (range(900, 5000, 37), [-9, 888888, 999999]),
        (np.arange(-5, 30, 0.5), [-999.9]),
        ([-2, -1, 0, 1, 2], []),
        ([-2, -1, 1, 2], []),
        ([-1, 0, 1], []),
        (range(1, 10), []),
        (range(18, 100), []),
        (range(-9, 30), []),
        ([9, 19, 29, 99], []),
        ([0, 1, 2, 3, 4, 5, 9], []),
    ],
)
def test_codes_for_no_answer(values, codes):
    assert list(placeholders_in(np.array([*values, *codes, NAN] * 4, float)).sure) == codes


def test_suspicious_zeros_are_named_and_one_click_makes_them_gaps():
    random = np.random.default_rng(0)
    pulse = np.where(np.arange(200) < 15, 0, random.normal(70, 10, 200).round())
    source = table(pulse=pulse, children=random.poisson(2, 200), rain=random.exponential(5, 200).round() * (pulse > 70))
    [notice] = [notice for notice in source.load().notices if notice.code == "zeros"]
    assert "15 cells of 'pulse' hold 0" in notice.text and source.load().rows.features.notna().all(axis=None)
    gaps = source.changed(**notice.fixes[0].changes).load().rows.features.isna().sum()
    assert gaps[gaps > 0].to_dict() == {"pulse": 15}


@pytest.mark.parametrize(
    "last", [["same"] * 300, [f"kind {n % 140}x" for n in range(300)], ["a", "b", *[None] * 298], [None] * 300]
)
def test_a_table_is_not_refused_for_a_guessed_target(last):
    frame = pd.DataFrame({"size": np.arange(300) % 17, "won": ["y", "n"] * 150, "class": last})
    dataset = OwnTable(file=Upload("own.csv", frame.to_csv(index=False).encode())).load()
    assert dataset.target == "won" and dataset.columns[1].guessed_target


def test_the_likeliest_target_comes_first():
    amounts = pd.Series(np.arange(50.0))
    assert (
        likely_targets({"age": amounts, "SalePrice": amounts, "rooms": amounts, "one": amounts * 0})[0] == "SalePrice"
    )


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.text("ab …(2)", max_size=6), max_size=6), st.integers(0, 80), st.integers(0, 80), st.integers(8, 50))
def test_shortened_names_stay_distinct(middles, before, after, most):
    names = {"x" * before + middle + "y" * after for middle in middles}
    labels = short_names(names, most)
    assert len(set(labels.values())) == len(names) and all(len(label) <= most + 8 for label in labels.values())


def test_shortened_names_show_where_they_differ():
    names = [
        f"How much do you agree with this? [I enjoy {each}] (pick one of the five answers)" for each in ("maths", "art")
    ]
    assert "maths" in listed(names) and "art]" in listed(names)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.text("0123456789 ./:-,;'hmk$½٣年marT+e", min_size=1, max_size=12), min_size=1, max_size=8))
def test_any_cells_can_be_of_any_kind(cells):
    for kind in (guess_kind(text(cells * 2)).kind, "quantitative", "date", "ordinal"):
        assert len(as_kind(text(cells), kind)[0]) == len(cells)
