"""A real Dask cluster in one process, whose workers only sleep for as long as training would take.

Each job is unpickled and answered as usual. Its answer is made from the first chunk and picture, which are real.
"""

import asyncio
import logging
import sys
import time
from dataclasses import replace
from threading import Lock
from typing import Any

import dask
import numpy as np
from distributed import Scheduler, Worker

from lab.experiment.checkpoints import Checkpoint
from lab.experiment.chunks import ChunkRequest
from lab.experiment.pipeline import FittedPipeline
from lab.experiment.training_data import training_data_for
from lab.experiment.worker import Job
from lab.jobs import preload
from lab.live.snapshot import PictureRequest
from lab.workspace.pool import POOL
from tests.kit import experiment

EPOCH_SECONDS, PICTURE_SECONDS = 0.0005, 0.0007
_EPOCHS = 2000


def simulate() -> None:
    spec = experiment(layers=(6, 6), epochs=_EPOCHS)
    pipeline = FittedPipeline(training_data_for(spec), spec.model, (0,))
    real, pictures, lock, run_really = pipeline.advance(_EPOCHS, True), dict[object, Any](), Lock(), Job.__call__

    def picture(request: PictureRequest) -> Any:
        with lock:
            if (key := (request.nodes, request.neurons)) not in pictures:
                pictures[key] = request(pipeline)
        time.sleep(PICTURE_SECONDS)
        drawn = pictures[key]
        return drawn._replace(encoded=bytes(bytearray(drawn.encoded)), seconds=PICTURE_SECONDS)  # or pickle sends one

    def run(job: Job[Any]) -> Any:
        if isinstance(request := job.action, PictureRequest):
            return picture(request)
        if not isinstance(request, ChunkRequest):
            return run_really(job)
        steps, asked = request.until - job.step, request.snapshots[: request.until - job.step]
        time.sleep(seconds := steps * EPOCH_SECONDS)
        curves = real.curves[:, np.arange(job.step + bool(job.step), request.until + 1) % _EPOCHS]
        chunk = replace(real, checkpoint=Checkpoint(request.until, real.checkpoint.state), curves=curves)
        shown = [(job.step + steps * done // len(asked), picture(each)) for done, each in enumerate(asked, 1)]
        return replace(chunk, seconds=seconds), shown

    Job.__call__ = run  # type: ignore[method-assign, assignment]


async def serve(port: int, workers: int) -> None:
    dask.config.set({"distributed.worker.profile.enabled": False, "distributed.admin.tick.interval": "1s"})
    logging.getLogger("distributed").setLevel(logging.ERROR)
    async with Scheduler(host="127.0.0.1", port=port, dashboard=False, dashboard_address="127.0.0.1:0") as scheduler:
        for _ in range(workers):
            await Worker(scheduler.address, host="127.0.0.1", nthreads=1, memory_limit=0, dashboard=False)
        print(scheduler.address, flush=True)
        await scheduler.finished()


if __name__ == "__main__":
    preload.load_libraries(POOL.modules)
    simulate()
    asyncio.run(serve(*map(int, sys.argv[1:])))
