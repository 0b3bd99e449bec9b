"""A class, with one learner in Chromium, each train another small network. Then one starts the largest allowed.

Set BATCH to the batch size of all of them. Otherwise they take the sizes in BATCHES in turn.
"""

import asyncio
import os
import random
import time
from contextlib import suppress
from itertools import cycle, product

import numpy as np
import psutil
from playwright.async_api import Page, async_playwright

from benchmarks.classroom_clients import ENDLESS, Client, a_class, gigabytes, in_chromium, network, run, timed, verdict
from benchmarks.live import WATCH
from lab.models.network.settings import MOST_LAYERS, MOST_UNITS
from tests.browser.harness import Server

SECONDS = 20
BATCHES = os.environ.get("BATCH", "32,64,128,all").split(",")
LARGEST = network(",".join([str(MOST_UNITS)] * MOST_LAYERS))


def small_networks(count: int) -> list[str]:
    shapes = cycle(product(range(3, 9), range(4, 9)))
    return [
        network(f"{first},{second}", f"{ENDLESS}&model.batch={batch}&data.seed={seed}")
        for seed, (first, second), batch in zip(range(count), shapes, cycle(BATCHES))
    ]


async def click_picture(client: Client) -> None:
    """The slowest control of the live view, because its answer comes from a worker."""
    at = None if client.probed else [random.random(), random.random()]
    await client.command("probe", at=at)
    await client.until(lambda: client.probed == bool(at))


async def pause(client: Client) -> None:
    await client.command("pause")
    await client.until(lambda: not client.view["status"]["pause"])
    await client.command("train")


def cpu_seconds(server: Server, used: dict[int, float]) -> np.ndarray:
    """Of the server, and of its workers. `used` remembers those that have ended."""
    for process in server.family:
        with suppress(psutil.NoSuchProcess):
            used[process.pid] = sum(process.cpu_times()[:2])
    return np.array([used[server.process.pid], sum(used.values()) - used[server.process.pid]])


async def measure(server: Server, clients: list[Client], page: Page) -> None:
    waits: dict[str, list[float]] = {"a click on the picture": [], "Pause": [], "a rerun of the page": []}
    memory, used = [], {}

    async def use_controls() -> None:
        turns = cycle(clients)
        while not watching.done():
            for name, control in zip(waits, (click_picture, pause, Client.run_page), strict=True):
                waits[name].append(await timed(control(next(turns))))
                await asyncio.sleep(0.2)

    async def weigh() -> None:
        while not watching.done():
            memory.append(await asyncio.to_thread(gigabytes, server))
            cpu_seconds(server, used)
            await asyncio.sleep(5)  # reading the memory maps is costly

    def counts() -> np.ndarray:
        return np.array([(client.pictures, client.step, client.received) for client in clients])

    before, cpu, started = counts(), cpu_seconds(server, used), time.perf_counter()
    watching = asyncio.create_task(page.evaluate(WATCH, SECONDS))
    weighing = asyncio.create_task(weigh())
    await asyncio.gather(watching, use_controls())
    weighing.cancel()
    seconds = time.perf_counter() - started
    (pictures, epochs, received), cores = (counts() - before).T / seconds, (cpu_seconds(server, used) - cpu) / seconds
    for what, rates, seen, target in zip(
        ("pictures", "epochs"), (pictures, epochs), watching.result(), (10, 30), strict=False
    ):
        text = f"{what} a second: fewest {rates.min():.1f}, median {np.median(rates):.1f}, Chromium {seen:.1f}"
        verdict(f"{text} (target {target})", min(rates.min(), seen) >= target)
    for name, each in waits.items():
        slow = 1000 * np.percentile(each, 95)
        verdict(f"{name}: {slow:.0f} ms at the 95th percentile of {len(each)} (target 500)", slow <= 500)
    verdict(f"at most {max(memory):.2f} GB (target 2)", max(memory) < 2)
    megabits = 8e-6 * received.mean() * (len(clients) + 1)
    verdict(f"{megabits:.1f} Mbit/s (target 30)", megabits < 30)
    verdict("no errors", not any(client.errors for client in clients) and "Traceback" not in server.log)
    frames = pictures.mean() * (len(clients) + 1)
    for name, used in zip(("server", "workers"), cores, strict=True):
        print(f"  {name}: {used:.2f} cores, {1000 * used / frames:.2f} ms for each picture and its epochs")


async def hold_class(server: Server, learners: int) -> None:
    small = small_networks(learners)
    async with async_playwright() as playwright:
        page = await in_chromium(playwright, server)
        await page.goto(f"{server.url}/train?{small[0]}")
        clients = [Client(server) for _ in range(learners - 1)]
        for client, query in zip(clients, small[1:], strict=True):
            await client.run_page(query)
            await client.watch()
        await page.get_by_role("button", name="Train", exact=True).click(timeout=90_000)
        await asyncio.gather(*(client.command("train") for client in clients))
        await asyncio.gather(*(client.until(lambda client=client: client.pictures > 10) for client in clients))
        print(f"{learners} small networks, with batches of {', '.join(BATCHES)}")
        await measure(server, clients, page)
        greedy = clients.pop()
        await greedy.leave()
        await greedy.train(LARGEST)
        print("The others, while one trains the largest network")
        await measure(server, clients, page)
        print(f"  the largest network reached epoch {greedy.step}")


def main(learners: int = 30) -> None:
    with a_class() as server:
        run(hold_class(server, learners))
