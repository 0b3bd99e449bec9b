"""Every model on every kind of data: the lab's milliseconds, and its speed against plain scikit-learn or PyTorch.

Filters are words: sizes, kinds of data, models and jobs. The slowest cells are left out, unless `all` is a word.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import cycle, product
from statistics import geometric_mean

from benchmarks.clicks import clicks
from benchmarks.commands import command
from benchmarks.jobs import Jobs, Times
from benchmarks.samples import ROWS, sample
from lab.jobs.pool import Pool
from lab.models.catalog import MODELS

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
    """Imports take seconds, so by default each kind of data comes once, with the models and sizes in turn."""
    _heading("its seconds", "start to exit")
    rows = list(wanted.rows())
    in_turn = set(zip(cycle(wanted.sizes), wanted.kinds, cycle(wanted.models[::2])))
    for size, kind, key in rows if wanted.everything else [row for row in rows if row in in_turn]:
        row, (reported, whole) = f"{size} {kind} {key}", command(kind, size, key)
        yield from _show(row, [Cell(row, "command seconds", *reported), Cell(row, "command to exit", *whole)])


def in_the_browser(wanted: Wanted) -> Iterator[Cell]:
    _heading("click to picture")
    for size in wanted.sizes if wanted.everything else wanted.sizes[:1]:
        for kind, key, times in clicks(wanted.kinds, size, wanted.models):
            row = f"{size} {kind} {key}"
            yield from _show(row, [Cell(row, "browser", *times)])


def summarise(cells: list[Cell]) -> None:
    print("\nGeometric mean speed, and how many cells take over 1.2 times as long as the plain code")
    for job in dict.fromkeys(cell.job for cell in cells):
        speeds = [cell.speed for cell in cells if cell.job == job]
        print(f"  {job:17}{geometric_mean(speeds):6.2f}x {sum(speed < 1 / 1.2 for speed in speeds):3} of {len(speeds)}")
    felt = [cell for cell in cells if cell.ours - cell.theirs > _FELT_SECONDS and cell.job != "browser"]
    for title, some in (("of all", cells), (f"outside the browser that lose over {_FELT_SECONDS} s", felt)):
        print(f"The worst {title}")
        for cell in sorted(some, key=lambda cell: cell.speed)[:_WORST]:
            print(f"  {cell.row + ' ' + cell.job:42}{cell}")


def main(words: Sequence[str] = ()) -> None:
    wanted = Wanted.by(words)
    print("The lab's milliseconds, then the plain code's time over the lab's: above 1x, the lab is faster.")
    with warnings.catch_warnings(action="ignore"):
        cells = list(on_a_worker(wanted))
        cells += on_the_command_line(wanted) if "command" in wanted.jobs else []
        cells += in_the_browser(wanted) if "browser" in wanted.jobs else []
    summarise(cells)
