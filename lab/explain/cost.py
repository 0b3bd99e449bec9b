"""How many rows an explanation can afford. It is worked out and not timed, so that no number depends on the machine."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from lab.experiment.remote import Action
from lab.experiment.result import Result
from lab.experiment.spec import Spec
from lab.i18n.text import Message, msg, nmsg
from lab.jobs.progress import Progress
from lab.models.network.settings import count_parameters

_JOB_SECONDS = 0.3  # so that progress moves, and Cancel is quick
_JOB_SECONDS_PER_CATEGORY = 0.001  # every job first encodes its rows, one column of categories after another


def seconds_per_row(result: Result) -> float:
    """To build one row and predict for it."""
    spec, dataset = result.spec, result.spec.dataset
    rows, inputs = spec.size
    sparse, outputs = spec.encoder.sparse, len(dataset.classes) if len(dataset.classes) > 2 else 1
    stored = 2 * dataset.rows.width + 30 * len(dataset.texts) if sparse else inputs
    pair_factor = 10 if sparse else 1
    microseconds = {
        "forest": 0.07 * result.step,
        "boosting": 0.02 * result.step * outputs,
        "svm": 0 if getattr(spec.model, "kernel", "") == "linear" else rows * (6e-4 + 4e-5 * stored) * pair_factor,
        "neighbours": rows * (2.5e-3 + 3e-5 * stored) * pair_factor,
    }.get(spec.model.key, 0.1 + 1e-4 * count_parameters(spec.layer_sizes))
    return 1e-6 * (microseconds + 0.1 * outputs + 0.006 * stored + 2 * len(dataset.texts))


def affordable(result: Result, seconds: float, predictions_each: float, fewest: int, most: int) -> int:
    """How many things of that many predictions each fit in the time."""
    return min(most, max(fewest, int(seconds / (seconds_per_row(result) * predictions_each))))


def evenly_sampled(positions: np.ndarray, count: int) -> np.ndarray:
    """The same random choice every time, in the rows' own order."""
    if len(positions) <= count:
        return positions
    return positions[np.sort(np.random.default_rng(0).permutation(len(positions))[:count])]


def rows_used(spec: Spec, rows: int) -> Message:
    if spec.scored_part == "training":
        return nmsg(
            "There are no validation rows, so this uses {count:,} training row, which the model has seen.",
            "There are no validation rows, so this uses {count:,} training rows, which the model has seen.",
            rows,
        )
    if rows < (total := len(spec.parts.validation)):
        return msg("To be quick, this uses {rows:,} of the {total:,} validation rows.", rows=rows, total=total)
    return nmsg("This uses the {count:,} validation row.", "This uses all {count:,} validation rows.", rows)


def in_jobs(
    result: Result, items: Sequence[Any], predictions: float, job: Callable[[Any], Action], progress: Progress
) -> list[Any]:
    """Runs `job(some items)` on the workers, and joins the lists that come back. The division changes no number."""
    categories = sum(dtype.kind != "f" for dtype in result.spec.dataset.rows.features.dtypes)
    each = max(_JOB_SECONDS, _JOB_SECONDS_PER_CATEGORY * categories)
    count = int(min(len(items), 1 + predictions * seconds_per_row(result) / each))
    ends = np.linspace(0, len(items), count + 1).astype(int)
    progress.report(dict.fromkeys(range(count), 0.0))

    def run(place: int) -> list[Any]:
        found = result.remote.ask(result.step, job(items[ends[place] : ends[place + 1]]), progress.stop)
        progress.report({place: 1.0})
        return found

    with ThreadPoolExecutor(result.remote.executor.width) as threads:
        return [each for found in threads.map(run, range(count)) for each in found]
