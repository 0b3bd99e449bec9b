"""How often the lab flags a subgroup with and without a real gap, and how long the views of mistakes take."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from benchmarks.timing import seconds
from lab.columns.grouping import grouping_of
from lab.columns.selection import Query, select
from lab.data.own import OwnTable
from lab.evaluate.measures import Predictions, measures_for
from lab.evaluate.scorer import Scorer
from lab.evaluate.subgroups import FALSE_FLAG_CHANCE, Subgroups
from lab.experiment.mistakes import answer_table, mistakes
from lab.experiment.subgroups import subgroups_of
from lab.figures.subgroups import panels, subgroup_bars
from lab.jobs.progress import Progress
from lab.reading.upload import Upload
from tests.kit import experiment, fitted

TRIALS = 400
_SHARES = ((0.2, 0.8), (0.5, 0.5), (0.02, 0.08, 0.3, 0.6), (0.01, 0.04, 0.95), (0.1,) * 10)


@dataclass(frozen=True)
class World:
    """Five category columns and three number columns. Only the first group of the first may differ."""

    metric: str = "accuracy"
    people: int = 1000
    rows_each: int = 1
    classes: int = 2  # 0 for amounts
    positives: float = 0.4
    group_positives: float | None = None
    misses: float = 0.15  # the rate of false alarms too
    group_misses: float | None = None
    group_spread: float = 1  # of the errors in amounts
    group_bias: float = 0
    skewed: bool = False

    def subgroups(self, seed: int, heed_people: bool = True) -> Subgroups:
        from scipy.special import log_softmax, ndtri

        random = np.random.default_rng(seed)
        sizes = random.integers(1, 2 * self.rows_each, self.people)
        who = np.repeat(np.arange(self.people), sizes)
        columns = [pd.Categorical(random.choice(len(each), self.people, p=each)[who]) for each in _SHARES]
        columns += [random.normal(size=self.people)[who] for _ in range(2)] + [random.normal(size=len(who))]
        inside = columns[0].codes == 0
        noise = 0.8 * random.normal(size=self.people)[who] + 0.6 * random.normal(size=len(who))
        if not self.classes:
            targets = 3 * random.normal(size=len(who))
            errors = np.exp(noise) - np.exp(0.5) if self.skewed else noise
            outputs = targets + np.where(inside, self.group_spread * errors + self.group_bias, errors)
        elif self.classes == 2:
            share = np.where(inside, self.group_positives or self.positives, self.positives)
            targets = (random.random(self.people)[who] < share).astype(int)
            wrong = np.where(inside & (targets == 1), self.group_misses or self.misses, self.misses)
            margins = (2 * targets - 1) * (noise - ndtri(wrong))
            outputs = log_softmax(np.column_stack([0 * margins, margins]), axis=1)
        else:
            targets = random.integers(self.classes, size=self.people)[who]
            outputs = log_softmax(random.normal(size=(len(who), self.classes)) + 2 * np.eye(self.classes)[targets], 1)
        predictions = Predictions(outputs, targets, who if self.rows_each > 1 and heed_people else None)
        cells = [pd.Series(each, name=str(place)) for place, each in enumerate(columns)]
        return Subgroups.of(measures_for(predictions, Scorer(self.metric)), map(grouping_of, cells))


NO_GAP = {
    "accuracy, 100 rows": World(people=100),
    "accuracy, 1,000 rows": World(),
    "accuracy, 1% mistakes": World(misses=0.01),
    "F1": World("f1"),
    "balanced accuracy, 5% positive": World("balanced_accuracy", positives=0.05),
    "balanced accuracy, class shares differ": World("balanced_accuracy", group_positives=0.1),
    "AUC": World("auc"),
    "macro F1, 4 classes": World("f1", classes=4),
    "MAE": World("mae", classes=0),
    "MAE, skewed errors": World("mae", classes=0, skewed=True),
    "RMSE, skewed errors, 200 rows": World("rmse", 200, classes=0, skewed=True),
    "accuracy, 60 people of about 8 rows": World(people=60, rows_each=8),
    "MAE, 60 people of about 8 rows": World("mae", 60, 8, classes=0),
}
REAL_GAP = {
    "misses 45% against 15%, 200 rows": World(people=200, group_misses=0.45),
    "misses 45% against 15%, 500 rows": World(people=500, group_misses=0.45),
    "misses 45% against 15%, 1,000 rows": World(group_misses=0.45),
    "misses 25% against 15%, 1,000 rows": World(group_misses=0.25),
    "misses 25% against 15%, 5,000 rows": World(people=5000, group_misses=0.25),
    "misses 45% against 15%, 300 people of about 8 rows": World(people=300, rows_each=8, group_misses=0.45),
    "errors 1.5 times as large, 1,000 rows": World("mae", classes=0, group_spread=1.5),
    "too high by half a standard deviation, 1,000 rows": World("mae", classes=0, group_bias=0.5),
}


def false_flags(world: World, trials: int = TRIALS, heed_people: bool = True) -> tuple[float, float]:
    """The share of tables with any flag; and that share if each comparison were judged as if it were the only one."""
    found = [world.subgroups(seed, heed_people) for seed in range(trials)]
    alone = [any((p < FALSE_FLAG_CHANCE).any() for p in each.p_values.values()) for each in found]
    return np.mean([bool(each.gaps()) for each in found]), np.mean(alone)


def power(world: World, trials: int = TRIALS // 2) -> float:
    """The share of tables in which the right group is flagged."""
    gaps = (world.subgroups(seed).gaps() for seed in range(trials))
    return np.mean([any((gap.grouping.column, gap.group) == ("0", 0) for gap in each) for each in gaps])


def _table(rows: int, amounts: bool) -> OwnTable:
    random = np.random.default_rng(0)
    cells = pd.DataFrame({f"number {place}": random.normal(size=rows).round(3) for place in range(10)})
    truth = cells.sum(axis=1) + random.normal(size=rows) * 2
    for place in range(10):
        cells[f"category {place}"] = random.choice([f"kind {kind}" for kind in "abcdefghijk"[: place + 2]], rows)
    cells["target"] = truth.round(2) if amounts else np.where(truth > 0, "yes", "no")
    return OwnTable(file=Upload("table.csv", cells.to_csv(index=False).encode()), target="target")


def time_views(metric: str) -> None:
    """All 10,000 rows are in the part that is looked at."""
    result = fitted(experiment(_table(15_625, metric == "r2"), "linear").judged_by(metric))
    result.outputs("training")

    def groups() -> None:
        subgroup_bars(panels(result.spec, subgroups_of(result, "training", Progress()), "category 8"), "training")

    def wrong() -> None:
        columns, worst = answer_table(result, "training", mistakes(result, "training"))
        first_page = select(columns, Query(sort=(worst, True))).rows[:12]
        for column in columns:
            column.texts(first_page)

    times = seconds(groups), seconds(wrong)
    verdict = "met" if max(times) < 1 else "MISSED"
    print(f"  {metric}: groups {times[0]:.2f} s, mistakes {times[1]:.2f} s (target 1 s: {verdict})", flush=True)


def main() -> None:
    print("10,000 rows of 20 columns:")
    for metric in ("accuracy", "balanced_accuracy", "auc", "r2"):
        time_views(metric)
    print(f"No real gap, {TRIALS} tables each. Any flag (target 5% at most), and without the correction:")
    for name, world in NO_GAP.items():
        print("  {}: {:.1%}, {:.0%}".format(name, *false_flags(world)), flush=True)
    ignored = false_flags(replace(World(), people=60, rows_each=8), heed_people=False)[0]
    print(f"  accuracy, those 60 people, if every row counted as a draw: {ignored:.0%}")
    print(f"A real gap in a fifth of the rows, {TRIALS // 2} tables each. Found:")
    for name, world in REAL_GAP.items():
        print(f"  {name}: {power(world):.0%}", flush=True)
