"""The target by a column is held to pandas and SciPy."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lab.columns.dates import as_years
from lab.columns.grouping import MISSING, OTHER, grouping_of, round_edges
from lab.data.catalog import SOURCES
from lab.evaluate.breakdown import breakdown, strengths
from lab.experiment.column_charts import OpenColumn, finding, ranked
from lab.experiment.sealed_table import table_columns
from lab.figures.column_charts import distribution_of, target_by_column
from lab.jobs.progress import Progress
from tests.kit import experiment


def column_of(spec, name):
    return OpenColumn.of(spec, next(column for column in table_columns(spec.dataset) if column.name == name))


def open_frame(spec):
    return spec.dataset.every_column.drop(index=spec.parts.test)


def test_shares_and_their_intervals_come_from_the_rows_outside_the_test_set():
    spec = experiment("penguins")
    found, frame = column_of(spec, "island").by_target(0), open_frame(spec)
    for group in found.groups:
        hits = frame.species[frame.island == group.name] == "Adelie"
        interval = stats.binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
        assert (group.rows, group.mean, group.low, group.high) == pytest.approx((len(hits), hits.mean(), *interval))
    assert sum(group.rows for group in found.groups) == len(frame)
    assert [group.name for group in found.contrast] == ["Torgersen", "Biscoe"]


def test_means_and_their_intervals():
    spec = experiment("diamonds")
    found, prices = column_of(spec, "cut").by_target(), open_frame(spec).groupby("cut").price
    assert found.p_value == pytest.approx(stats.f_oneway(*(own for _cut, own in prices)).pvalue)
    assert [group.name for group in found.groups] == ["Fair", "Good", "Very Good", "Premium", "Ideal"]
    for group, (_cut, own) in zip(found.groups, prices, strict=True):
        interval = stats.ttest_1samp(own, 0).confidence_interval()
        assert (group.rows, group.mean, group.low, group.high) == pytest.approx((len(own), own.mean(), *interval))


def test_copies_of_one_persons_row_do_not_narrow_the_interval():
    labels, amounts = np.arange(20) % 2, np.arange(20.0)
    for targets, label in ((labels, 1), (amounts, None)):
        once = breakdown(grouping_of(pd.Series(np.zeros(20))), targets, label).groups[0]
        grouping, people = grouping_of(pd.Series(np.zeros(200))), np.arange(20).repeat(10)
        often = breakdown(grouping, targets.repeat(10), label, people).groups[0]
        assert (often.low, often.high) == pytest.approx((once.low, once.high), rel=0.03)


def test_chance_is_seldom_called_a_finding():
    random = np.random.default_rng(0)
    tries = (
        breakdown(grouping_of(pd.Series(random.normal(size=400))), random.integers(2, size=400), 1) for _ in range(200)
    )
    assert np.mean([bool(found.contrast) for found in tries]) < 0.03


def test_strength_is_the_adjusted_r2_of_an_analysis_of_variance():
    random = np.random.default_rng(0)
    codes = random.integers(4, size=90)
    amounts = codes + random.normal(0, 2, 90)
    f = stats.f_oneway(*(amounts[codes == code] for code in range(4))).statistic
    assert strengths(grouping_of(pd.Series(codes, dtype=float)), amounts, 0) == pytest.approx(
        3 * (f - 1) / (3 * f + 86)
    )
    spec = experiment("diamonds")
    assert ranked(spec, table_columns(spec.dataset), Progress())[0].name in ("carat", "x", "y")


def test_a_bands_name_says_which_rows_it_holds():
    values = pd.Series([*range(400), np.nan], dtype=float)
    grouping = grouping_of(values)
    ends = values.groupby(grouping.codes).agg(["min", "max"])
    assert grouping.names[1:-2] == tuple(f"{low:g} to {high:g}" for low, high in ends.to_numpy()[1:-2])
    assert grouping.names[0] == "under 50" and grouping.names[-2:] == ("350 or more", MISSING)
    dates = pd.Series(pd.date_range("2020-01-01", "2021-12-31"))
    grouping = grouping_of(as_years(dates), is_date=True)
    months = dates.dt.strftime("%Y-%m").groupby(grouping.codes)
    assert grouping.names == tuple(months.min() + " to " + months.max()) and len(grouping.names) == 8


def test_rare_categories_are_put_together_and_many_zeros_stand_alone():
    grouping = grouping_of(pd.Series(["common"] * 9 + [f"rare {n}" for n in range(30)], dtype="category"))
    assert len(grouping.names) == 25 and grouping.names[-1] is OTHER and np.bincount(grouping.codes)[-1] == 7
    assert round_edges(np.array([0] * 900 + list(range(3, 103)), float), 4) == [2]


@pytest.mark.parametrize(
    "values",
    [[np.nan] * 40, [7.0] * 40, [1e-300 * n for n in range(40)], [-1e25, 1e25, *range(38)], 1e15 + np.arange(40)],
)
@pytest.mark.parametrize("kind", ["quantitative", "date"])
def test_odd_columns_are_drawn_with_every_row_counted(values, kind):
    usual = column_of(experiment("cars"), "Horsepower")
    values = pd.Series(values, dtype=float)
    values = 2020 + values % 3 if kind == "date" else values
    column = replace(usual, column=replace(usual.column, kind=kind), values=values, targets=usual.targets[:40])
    found = column.by_target()
    assert sum(group.rows for group in found.groups) == 40 and target_by_column(column, found, 300).to_json()
    bars = distribution_of(column, 300).data[0]
    assert sum(bars.x if bars.orientation == "h" else bars.y) == 40


@pytest.mark.parametrize("key", ["penguins", "hypothyroid", "cars", "spam", "moons", "sine", "prices"])
def test_no_chart_changes_with_the_test_rows(key):
    spec = experiment(SOURCES[key]())
    for column in table_columns(spec.dataset):
        values = column.values.copy()
        values.iloc[spec.parts.test] = values.iloc[spec.parts.train[0]]
        drawn = []
        for each in (OpenColumn.of(spec, column), OpenColumn.of(spec, replace(column, values=values))):
            found = each.by_target()
            charts = target_by_column(each, found, 300), distribution_of(each, 300, found)
            drawn.append([finding(each, found), *(chart.to_json() for chart in charts)])
            assert each.targets.tolist() == spec.dataset.known.targets.tolist()
        assert drawn[0] == drawn[1]
