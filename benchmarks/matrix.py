"""Every model on every kind of data: the lab's milliseconds, and its speed against plain scikit-learn or PyTorch.

Filters are words: sizes, kinds of data, models and jobs. The slowest cells are left out, unless `all` is a word.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import cycle, product
from statistics import geometric_mean

from playwright.sync_api import sync_playwright

from benchmarks.clicks import Clicks
from benchmarks.commands import command
from benchmarks.jobs import Jobs
from benchmarks.samples import ROWS, sample
from benchmarks.timing import Times
from lab.jobs.pool import Pool
from lab.models.catalog import MODELS
from tests.browser.harness import launch, serving
from tests.kit import experiment

SIZES = ("small", "large")
# Each job on a worker, and about how many times the cost of training it has.
COSTS = {"training": 0, "boundary": 0, "prediction": 0, "folds": 2.5, "sweep": 8}
JOBS = (*COSTS, "command", "browser")
_MOST_SECONDS_A_CELL = 1.5
_SLOW_ROWS = {("large", "text", key) for key in ("neighbours", "network", "forest", "boosting")}
_WORST = 10
_FELT_SECONDS = 0.05


@dataclass(frozen=True)
class Cell:
    row: str
    job: str
    ours: float
    theirs: float

    @property
    def speed(self) -> float:
        return self.theirs / self.ours

    def __str__(self) -> str:
        return f"{1000 * self.ours:8.0f}{self.speed:6.2f}x"


@dataclass(frozen=True)
class Wanted:
    sizes: list[str]
    kinds: list[str]
    models: list[str]
    jobs: list[str]
    everything: bool

    @classmethod
    def by(cls, words: Sequence[str]) -> "Wanted":
        axes = (SIZES, tuple(ROWS), tuple(MODELS), JOBS)
        if unknown := set(words).difference(["all"], *axes):
            raise SystemExit(f"Unknown: {', '.join(unknown)}. Choose from: all, {', '.join(sum(axes, ()))}.")
        sizes, kinds, models, jobs = ([each for each in axis if each in words] or list(axis) for axis in axes)
        return cls(sizes, kinds, models, jobs, "all" in words)

    def rows(self) -> Iterator[tuple[str, str, str]]:
        for size, kind, key in product(self.sizes, self.kinds, self.models):
            task = "regression" if kind == "curves" else "classification"
            if task in MODELS[key].tasks and (self.everything or (size, kind, key) not in _SLOW_ROWS):
                yield size, kind, key

    def slow_starting_rows(self) -> list[tuple[str, str, str]]:
        """A command or a browser takes seconds to start, so each kind of data comes once, unless all are wanted."""
        in_turn = set(zip(cycle(self.sizes), self.kinds, cycle(self.models[::2])))
        return [row for row in self.rows() if self.everything or row in in_turn]


def _heading(*jobs: str) -> None:
    print(f"\n{'':27}" + "".join(f"{job:>15}" for job in jobs))


def _show(row: str, cells: Sequence[Cell | None]) -> list[Cell]:
    print(f"{row:27}" + "".join(f"{cell or '-'!s:>15}" for cell in cells), flush=True)
    return [cell for cell in cells if cell]


def on_a_worker(wanted: Wanted) -> Iterator[Cell]:
    if not (jobs := [job for job in wanted.jobs if job in COSTS]):
        return
    _heading(*jobs)
    libraries = {library for key in wanted.models for library in MODELS[key]().libraries}
    with closing(Pool(1, (*sorted(libraries), "benchmarks.jobs"))) as pool:
        for size, kind, key in wanted.rows():
            row, each, training = f"{size} {kind} {key}", Jobs(sample(kind, size, key), pool), 0.0
            cells = []
            for job in jobs:
                affordable = wanted.everything or size == "small" or COSTS[job] * training < _MOST_SECONDS_A_CELL
                times: Times | None = getattr(each, job)() if affordable else None
                training = sum(times) if times and job == "training" else training
                cells.append(Cell(row, job, *times) if times else None)
            yield from _show(row, cells)


def on_the_command_line(wanted: Wanted) -> Iterator[Cell]:
    _heading("training", "folds", "start to exit")
    for size, kind, key in wanted.slow_starting_rows():
        row = f"{size} {kind} {key}"
        yield from _show(row, [Cell(row, f"command {job}", *times) for job, times in command(kind, size, key).items()])


def in_the_browser(wanted: Wanted) -> Iterator[Cell]:
    _heading(*(jobs := ("training", "prediction", "folds", "sweep")))
    with serving() as server, sync_playwright() as playwright:
        browser = launch(playwright)
        warming = Clicks(experiment("moons", "tree"), browser, server.url)
        warming.training(), warming.folds(), warming.page.close()
        for size, kind, key in wanted.slow_starting_rows():
            row, each = f"{size} {kind} {key}", Clicks(sample(kind, size, key), browser, server.url)
            times = {job: getattr(each, job)() for job in jobs}
            each.page.close()
            yield from _show(row, [pair and Cell(row, f"browser {job}", *pair) for job, pair in times.items()])


def summarise(cells: list[Cell]) -> None:
    print("\nGeometric mean speed, and how many cells take over 1.2 times as long as the plain code")
    for job in dict.fromkeys(cell.job for cell in cells):
        speeds = [cell.speed for cell in cells if cell.job == job]
        print(f"  {job:20}{geometric_mean(speeds):6.2f}x {sum(speed < 1 / 1.2 for speed in speeds):3} of {len(speeds)}")
    felt = [cell for cell in cells if cell.ours - cell.theirs > _FELT_SECONDS and "browser" not in cell.job]
    for title, some in (("of all", cells), (f"outside the browser that lose over {_FELT_SECONDS} s", felt)):
        print(f"The worst {title}")
        for cell in sorted(some, key=lambda cell: cell.speed)[:_WORST]:
            print(f"  {cell.row + ' ' + cell.job:48}{cell}")


def main(words: Sequence[str] = ()) -> None:
    wanted = Wanted.by(words)
    print("The lab's milliseconds, then the plain code's time over the lab's: above 1x, the lab is faster.")
    with warnings.catch_warnings(action="ignore"):
        cells = list(on_a_worker(wanted))
        cells += on_the_command_line(wanted) if "command" in wanted.jobs else []
        cells += in_the_browser(wanted) if "browser" in wanted.jobs else []
    summarise(cells)
