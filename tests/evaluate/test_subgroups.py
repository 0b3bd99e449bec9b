from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import log_softmax
from sklearn import metrics

from benchmarks.subgroups import NO_GAP, World, false_flags, power
from lab.columns.dates import as_years
from lab.columns.grouping import MISSING, OTHER, grouping_of
from lab.evaluate.gaps import Sample, share_p_value
from lab.evaluate.measures import Predictions, measures_for
from lab.evaluate.metrics import Decision
from lab.evaluate.scorer import Scorer
from lab.evaluate.subgroups import Subgroups


def grouped(values, dtype=None, **options):
    cells = pd.Series(values, dtype=dtype, name="column")
    return grouping_of(cells, **options)


def scan(outputs, targets, groups, scorer=None, units=None):
    measures = measures_for(Predictions(outputs, targets, units), scorer or Scorer("accuracy"))
    return Subgroups.of(measures, [grouped(groups, "category")])


def values(subgroups):
    places = enumerate(subgroups.measures)
    return {each.key: [score.value for score in subgroups.scores("column", place)] for place, each in places}


def saying(labels):
    return np.log(np.eye(2)[labels] * 0.8 + 0.1)


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "precision", "recall", "f1", "auc"])
@pytest.mark.parametrize(("classes", "decision"), [(2, Decision()), (2, Decision(0, 0.3)), (3, Decision(2))])
def test_each_groups_scores_are_scikit_learns(metric, classes, decision):
    random = np.random.default_rng(0)
    targets, groups = random.integers(classes, size=600), random.choice(list("abc"), 600)
    outputs = log_softmax(random.normal(size=(600, classes)) + np.eye(classes)[targets], axis=1)
    chances, positive = np.exp(outputs), decision.positive
    said = chances.argmax(axis=1)
    if classes == 2:
        said = np.where(chances[:, positive] > decision.threshold, positive, 1 - positive)
    found = values(scan(outputs, targets, groups, Scorer(metric, decision)))
    for place, name in enumerate("abc"):
        truth, labels, sure = (each[groups == name] for each in (targets, said, chances))
        if metric == "auc":
            expected = metrics.roc_auc_score(truth, sure[:, 1] if classes == 2 else sure, multi_class="ovr")
        else:
            options = {"pos_label": positive} if classes == 2 else {"average": "macro"}
            expected = getattr(metrics, f"{metric}_score")(truth, labels, **({} if "accuracy" in metric else options))
        rates = metrics.confusion_matrix(truth == positive, labels == positive, normalize="true")
        assert found[metric][place] == pytest.approx(expected)
        assert found["false_alarms"][place] == pytest.approx(rates[0, 1])
        assert (metric, classes) == ("recall", 2) or found["misses"][place] == pytest.approx(rates[1, 0])


def test_each_groups_amount_scores_are_scikit_learns_and_the_bias_has_students_interval():
    random = np.random.default_rng(0)
    targets, groups = random.normal(size=200), random.choice(list("ab"), 200)
    outputs = targets + random.normal(size=200) + 2 * (groups == "a")
    subgroups, rows = scan(outputs, targets, groups, Scorer("r2")), groups == "a"
    found = values(subgroups) | values(scan(outputs, targets, groups, Scorer("rmse")))
    oracles = {"r2": metrics.r2_score, "mae": metrics.mean_absolute_error, "rmse": metrics.root_mean_squared_error}
    for metric, oracle in oracles.items():
        assert found[metric][0] == pytest.approx(oracle(targets[rows], outputs[rows]))
    interval = stats.ttest_1samp((outputs - targets)[rows], 0).confidence_interval()
    assert subgroups.scores("column", 2)[0].interval == pytest.approx(tuple(interval))
    assert [(gap.measure.key, gap.group) for gap in subgroups.gaps()] == [("bias", 0), ("mae", 0)]


@pytest.mark.parametrize("table", [[[7, 3], [20, 70]], [[0, 5], [0, 90]], [[5, 0], [1, 900]], [[300, 700], [90, 290]]])
def test_a_gap_in_a_share_gets_fishers_p_value_and_wilsons_interval(table):
    wrong, inside = np.repeat([1, 0, 1, 0], np.ravel(table)), np.repeat([True, False], np.sum(table, axis=1))
    expected = stats.fisher_exact(table, alternative="greater").pvalue
    assert share_p_value(Sample(wrong.astype(float)), inside) == pytest.approx(expected)
    misses = scan(saying(1 - wrong), np.ones_like(wrong), np.where(inside, "a", "b")).scores("column", 1)[0]
    assert misses.counts == (table[0][0], sum(table[0]))
    assert misses.interval == pytest.approx(tuple(stats.binomtest(*misses.counts).proportion_ci(method="wilson")))


def test_equal_accuracy_does_not_hide_unequal_mistakes():
    targets, groups = np.tile(np.repeat([1, 0], 100), 2), np.repeat(["a", "b"], 200)
    said = targets.copy()
    said[:40], said[-40:] = 0, 1
    subgroups = scan(saying(said), targets, groups)
    assert values(subgroups)["accuracy"] == [0.8, 0.8]
    assert {(gap.measure.key, gap.group, gap.value, gap.others) for gap in subgroups.gaps()} == {
        ("misses", 0, 0.4, 0),
        ("false_alarms", 1, 0.4, 0),
    }


def test_copying_each_persons_row_adds_no_evidence():
    wrong, inside = np.repeat([1.0, 0, 1, 0], [4, 4, 6, 34]), np.arange(48) < 8
    once, people = share_p_value(Sample(wrong), inside), np.repeat(np.arange(48), 10)
    assert share_p_value(Sample(wrong[people], people), inside[people]) == pytest.approx(once)
    assert share_p_value(Sample(wrong[people]), inside[people]) < 1e-6 < 0.01 < once


def test_a_tiny_group_is_scored_but_not_compared():
    targets, groups = np.arange(400) % 2, np.where(np.arange(400) < 4, "a", "b")
    subgroups = scan(saying(np.where(groups == "a", 1 - targets, targets)), targets, groups)
    tiny = subgroups.scores("column", 0)[0]
    assert (tiny.value, tiny.tested, subgroups.gaps()) == (0, False, []) and tiny.interval[1] > 0.4


def test_more_columns_need_a_larger_gap():
    wrong, inside = np.repeat([1, 0, 1, 0], [12, 28, 16, 144]), np.arange(200) < 40
    alone = scan(saying(1 - wrong), np.ones_like(wrong), np.where(inside, "a", "b"))
    noise = [grouped(np.random.default_rng(seed).normal(size=200)) for seed in range(20)]
    others = [replace(each, column=str(place)) for place, each in enumerate(noise)]
    assert alone.gaps() and not Subgroups.of(alone.measures, [alone.groupings["column"], *others]).gaps()


@pytest.mark.parametrize("world", ["accuracy, 1,000 rows", "MAE, skewed errors", "accuracy, 60 people of about 8 rows"])
def test_tables_without_a_gap_are_rarely_flagged(world):
    flagged, without_correction = false_flags(NO_GAP[world], 60)
    assert flagged <= 0.07 < without_correction


def test_a_real_gap_is_found():
    assert power(World(group_misses=0.45), 30) > 0.85
    assert power(World("mae", classes=0, group_spread=1.5), 30) > 0.85


def test_the_names_of_bands_are_exact_and_empty_cells_are_a_group():
    numbers = np.append(np.random.default_rng(0).normal(50_000, 9, 500), [np.nan] * 3)
    bands = grouped(numbers)
    edges = [float(name.rpartition(" ")[2].replace(",", "")) for name in bands.names[:7]]
    assert list(bands.codes) == [*pd.cut(numbers[:-3], [-np.inf, *edges, np.inf], right=False).codes, 8, 8, 8]
    assert bands.names[-1] is MISSING and np.bincount(bands.codes)[:8].min() > 30


@pytest.mark.parametrize(
    ("numbers", "names"),
    [
        ([1, 3, 2, 3], ("1", "2", "3")),
        (range(30), ("under 15", "15 or more")),
        ([0] * 200 + list(range(1, 14)), ("under 1", "1 or more")),
        ([np.nan] * 3, (MISSING,)),
    ],
)
def test_numbers_get_plain_groups(numbers, names):
    assert grouped(list(numbers), float).names == names


def test_dates_are_named_as_dates():
    bands = grouped(as_years(pd.Series(pd.date_range("2024-01-01", periods=40))), is_date=True)
    assert bands.names[0] == "2024-01-01 to 2024-01-13" and list(np.bincount(bands.codes)) == [13, 13, 14]


def test_the_known_cells_decide_the_groups_and_the_names_stay_true_of_others():
    assert grouped([1, 5, 2], known=pd.Series([1, 2])).names == ("1", "2", OTHER)
    assert grouped([-9, 99], known=pd.Series(range(30))).names == ("under 15", "15 or more")
    known, later = (as_years(pd.Series(pd.date_range(day, periods=40))) for day in ("2024-01-01", "2024-06-01"))
    assert grouped(later, is_date=True, known=known).names == ("2024-01-27 to 2024-07-10",)


def test_rare_categories_share_a_group():
    towns = grouped([f"town {number:02}" for number in range(30) for _ in range(number + 1)], "category", most=10)
    assert len(towns.names) == 10 and towns.names[-2:] == ("town 29", OTHER)
    assert np.sum(towns.codes == 9) == sum(range(22))
