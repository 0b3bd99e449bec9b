"""Every model on every kind of data, beside plain scikit-learn or PyTorch. Each figure is their time over the lab's.

Filters are words: models, kinds of data, sizes and jobs. Without any, the slow cells are sampled; `all` runs every one.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from benchmarks.jobs import Jobs, Times
from benchmarks.samples import ROWS, sample
from lab.jobs.pool import Pool
from lab.models.catalog import MODELS
from lab.workspace.registry import POOL

SIZES = ("small", "large")
JOBS = ("training", "boundary", "prediction", "folds")
_WORST = 12
_FELT_SECONDS = 0.02


@dataclass(frozen=True)
class Cell:
    name: str
    ours: float
    theirs: float

    @property
    def speed(self) -> float:
        return self.theirs / self.ours


def _chosen(options: Sequence[str], words: Sequence[str]) -> list[str]:
    return [option for option in options if option in words] or list(options)


def main(words: Sequence[str] = ()) -> None:
    sizes, kinds, models, jobs = (_chosen(options, words) for options in (SIZES, list(ROWS), list(MODELS), JOBS))
    pool, cells = Pool(1, POOL._modules), []
    print(f"{'':27}" + "".join(f"{job:>19}" for job in jobs))
    with warnings.catch_warnings(action="ignore"):
        for size, kind, key in product(sizes, kinds, models):
            spec = sample(kind, size, key)
            if spec.dataset.task not in spec.model.tasks:
                continue
            each, line = Jobs(spec, pool), f"{size} {kind} {key}".ljust(27)
            for job in jobs:
                times: Times | None = getattr(each, job)()
                cells += [Cell(f"{size} {kind} {key} {job}", *times)] if times else []
                line += f"{1000 * times[0]:9.0f} ms{times[1] / times[0]:6.2f}x" if times else " " * 19
            print(line, flush=True)
    pool.close()
