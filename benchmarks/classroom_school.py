"""A school on one lab: each learner trains another small network, on a Dask cluster of simulated workers."""

import asyncio
import subprocess
import sys
import time

import numpy as np
import psutil

from benchmarks.classroom_clients import Client, a_class, run, timed, verdict
from benchmarks.classroom_load import SECONDS, pause, small_networks
from tests.browser.harness import Server, free_port

_WORKERS, _TARGET, _SETTLING_SECONDS = 16, 1500, 8


async def hold_school(server: Server, cluster: psutil.Process, learners: int) -> None:
    clients = [Client(server) for _ in range(learners)]
    for client, query in zip(clients, small_networks(learners), strict=True):
        await client.run_page(query)
        await client.watch()
    await asyncio.gather(*(client.command("train") for client in clients))
    await asyncio.gather(*(client.until(lambda client=client: client.pictures > 10) for client in clients))
    await asyncio.sleep(_SETTLING_SECONDS)
    processes = {"server": server.process, "Dask": cluster, "clients": psutil.Process()}

    def counts() -> tuple[np.ndarray, np.ndarray]:
        seen = [(client.pictures, client.step, client.received) for client in clients]
        return np.array(seen), np.array([sum(each.cpu_times()[:2]) for each in processes.values()])

    print(f"{learners} small networks on {_WORKERS} simulated workers", flush=True)
    before, started, waits = counts(), time.perf_counter(), dict[str, list[float]]()
    turns = iter(clients * SECONDS)
    while time.perf_counter() - started < SECONDS:
        for name, control in (("Pause", pause), ("a rerun of the page", Client.run_page)):
            waits.setdefault(name, []).append(await timed(control(next(turns))))
            await asyncio.sleep(0.3)
    rates, cores = ((now - then) / (time.perf_counter() - started) for now, then in zip(counts(), before, strict=True))
    pictures, epochs, received = rates.T
    verdict(f"{pictures.sum():.0f} pictures a second in all (target {_TARGET})", pictures.sum() >= _TARGET)
    print(f"  each: at least {pictures.min():.1f} pictures and {epochs.min():.1f} epochs a second")
    for name, each in waits.items():
        print(f"  {name}: {1000 * np.percentile(each, 95):.0f} ms at the 95th percentile of {len(each)}")
    print("  cores:", ", ".join(f"{name} {used:.2f}" for name, used in zip(processes, cores, strict=True)))
    print(f"  {8e-6 * received.sum():.0f} Mbit/s, and {server.process.memory_info().rss / 1e9:.2f} GB in the server")
    verdict("no errors", not any(client.errors for client in clients) and "Traceback" not in server.log)


def main(learners: int = 300) -> None:
    command = [sys.executable, "-m", "benchmarks.simulated_cluster", str(free_port()), str(_WORKERS)]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as cluster:
        try:
            with a_class("--cluster", cluster.stdout.readline().strip()) as server:
                run(hold_school(server, cluster, learners))
        finally:
            cluster.kill()
