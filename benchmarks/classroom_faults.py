"""Ten learners train while workers are killed and sockets drop. Each must end with the numbers of a calm run."""

import asyncio
from contextlib import suppress

import numpy as np
import psutil

from benchmarks.classroom_clients import Client, a_class, network, verdict
from tests.browser.harness import Server
from tests.kit import experiment, trained

_WIDTHS, _EPOCHS = range(3, 13), 800


async def disturbed_curves(server: Server) -> list[np.ndarray]:
    clients = [Client(server) for _ in _WIDTHS]
    for client, width in zip(clients, _WIDTHS, strict=True):
        await client.train(network(f"{width},8", f"model.epochs={_EPOCHS}&model.dropout=0.1"))
    for mark in (100, 250, 400):
        await clients[-1].until(lambda mark=mark: clients[-1].step > mark)
        for worker in server.family[1:]:
            with suppress(psutil.NoSuchProcess):
                if not worker.children():
                    worker.kill()
        for client in clients:
            await client.leave()
            await client.run_page()
            await client.watch()
    await asyncio.gather(*(client.until(lambda client=client: client.settled) for client in clients))
    return [client.curves for client in clients]


def main() -> None:
    with a_class() as server:
        disturbed = asyncio.run(disturbed_curves(server))
        family = server.family
        server.process.kill()
        server.process.wait()
        left = [each for each in psutil.wait_procs(family, 5)[1] if each.status() != psutil.STATUS_ZOMBIE]
    calm = (trained(experiment(layers=(width, 8), epochs=_EPOCHS, dropout=0.1))[1].curves[0] for width in _WIDTHS)
    same = sum(np.array_equal(a, b.astype(np.float32)) for a, b in zip(disturbed, calm, strict=True))
    verdict(f"{same} of {len(_WIDTHS)} runs have exactly the calm run's curves", same == len(_WIDTHS))
    verdict(f"{len(left)} processes outlive a killed server", not left)
