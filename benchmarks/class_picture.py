"""The class picture with 100 learners, who all press Train at once."""

import tempfile
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path

from benchmarks.timing import seconds
from lab.classroom.samples import EXAMPLES, Round, SampleRounds
from lab.jobs.progress import Progress
from lab.workspace.pool import POOL
from tests.classroom.hosted import hosted_class

LEARNERS = 100


def _all_train(latest: Round, learners: list[int]) -> None:
    with ThreadPool(len(learners)) as threads:
        threads.map(lambda learner: latest.train(learner, POOL.for_user(), Progress()), learners)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, hosted_class(Path(folder)) as room:
        first, *others, last = [room.roster.add(f"Learner {number}").id for number in range(LEARNERS)]
        for name, spec in EXAMPLES.items():
            latest = room.samples.start(spec)
            _all_train(latest, [first])  # starts the workers
            together, one = (seconds(partial(_all_train, latest, each)) for each in (others, [last]))
            restart = seconds(lambda: SampleRounds(room.records, room.id).on_show)
            size = sum(map(len, latest.overlay.pictures)) / 1000
            print(f"{name}: {len(others)} lines at once in {together:.1f} s, and the hundredth in {one:.2f} s")
            print(f"  read back after a restart in {restart:.2f} s; each update is {size:.0f} kB")
    POOL.close()
