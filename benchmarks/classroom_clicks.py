"""A whole class makes the same click within two seconds. `classroom_clicks 1` compares one client with Chromium."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import numpy as np
import psutil
from playwright.async_api import Page, async_playwright
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.classroom_clients import Client, a_class, in_chromium, run, timed, verdict
from benchmarks.tab import counted, fetch
from tests.browser.harness import Server

_SPREAD_SECONDS, _LARGE_CLASS, _TARGET_FOR_A_LARGE_CLASS = 2, 60, 5
_WARMING_SECONDS = 5  # a lab that has just started still loads libraries
_COUNTED = ("requests", "page runs", "fragment runs", "messages")
_GO = "(address) => { history.pushState({}, '', address); dispatchEvent(new PopStateEvent('popstate')); }"
_CALM = """() => document.querySelector('[data-test-script-state=notRunning]')
  && !document.querySelector('[role=progressbar], .ticker')"""


@dataclass(frozen=True)
class Click:
    """It presses the button, or else opens the page. It is answered once the page is calm, and must say `shows`."""

    name: str
    page: str
    shows: str
    target: float
    query: str = ""
    button: str = ""
    goes_on: bool = False  # then it is answered as soon as the page says `shows`


_OWN_ROWS, _PASTE = 500, "Copy cells in a spreadsheet, with the column names. Paste them here."
_OWN_TABLE = Click("Reruns Data, each with a table of their own", "data", "How your file is read", 5, "shelf=own")
_STEP = "lesson=overfitting&step=2"
CLICKS = (
    Click("Opens lesson 6, step 2", "lessons", "Where is the validation score best?", 2, _STEP),
    Click("Guesses", "lessons", "The validation score is best at depth", 2, button="In between"),
    Click("Opens Data for the first time", "data", "Data", 2),
    Click(
        "Opens Evaluate without a model, and sees its first scores", "evaluate", "It is still training", 5, goes_on=True
    ),
    Click("Opens Data again", "data", "Data", 2),
    Click("Opens Evaluate", "evaluate", "Verdict: ", 2),
    Click("Runs five folds", "cross-validate", "All folds", 5),
)


async def make(client: Client, click: Click) -> None:
    await (client.press(click.button) if click.button else client.run_page(click.query, click.page))
    await client.until(lambda: client.calm or (click.goes_on and not client.running and click.shows in client.text))
    if click.shows not in client.text:
        client.errors.append(f"{click.name}: the page does not say '{click.shows}'")


async def paste_table(client: Client, seed: int) -> None:
    values = np.random.default_rng(seed).normal(size=(_OWN_ROWS, 6)).round(2)
    lines = [f"{','.join(map(str, row))},{'yes' if row[0] + row[1] * row[2] > 0 else 'no'}" for row in values]
    await client.run_page(page="data")
    await client.pick("Kind of data", "Your own")
    await client.enter("How to bring it", "Paste a table")
    await client.enter(_PASTE, "\n".join(["a,b,c,d,e,f,target", *lines]))
    await client.press("Use this table")
    await client.until(lambda: client.calm)


async def together(server: Server, clients: list[Client], act: Callable[[Client], Awaitable[None]]) -> np.ndarray:
    """Returns each learner's wait, and prints what the clicks cost."""
    health: list[float] = []

    async def one(number: int, client: Client) -> float:
        await asyncio.sleep(random.Random(number).uniform(0, _SPREAD_SECONDS))
        client.counts.clear()
        return await timed(act(client))

    async def check_health() -> None:
        while True:
            health.append(await timed(fetch(server.port, "/health")))
            await asyncio.sleep(0.2)

    before, checking = sum(server.process.cpu_times()[:2]), asyncio.create_task(check_health())
    waits = await asyncio.gather(*(one(*each) for each in enumerate(clients)))
    used = sum(server.process.cpu_times()[:2]) - before
    checks = len(health)
    while len(health) == checks:  # the one under way may be the slowest
        await asyncio.sleep(0.05)
    checking.cancel()
    counts = sum((client.counts for client in clients), Counter[str]())
    print(f"  each click: {used / len(clients):.3f} processor seconds in the server, {listed(counts, len(clients))}")
    print(f"  the slowest health check: {max(health):.2f} s")
    return np.array(waits)


def listed(counts: Counter[str], clicks: int = 1) -> str:
    return ", ".join(f"{counts[name] / clicks:.1f} {name}" for name in _COUNTED)


async def hold_class(server: Server, learners: int) -> None:
    clients = [Client(server) for _ in range(learners)]
    for client in clients:
        await client.run_page(page="")
    await asyncio.sleep(_WARMING_SECONDS)
    for click in (*CLICKS, _OWN_TABLE):
        for seed, client in enumerate(clients) if click is _OWN_TABLE else ():
            await paste_table(client, seed)
        print(f"{click.name} (load {psutil.getloadavg()[0]:.1f})")
        waits = await together(server, clients, lambda client, click=click: make(client, click))
        await asyncio.gather(*(client.until(lambda client=client: client.calm) for client in clients))
        target = click.target if learners <= _LARGE_CLASS else _TARGET_FOR_A_LARGE_CLASS
        slow = np.percentile(waits, 95)
        verdict(f"median {np.median(waits):.2f} s, 95th percentile {slow:.2f} s (target {target})", slow <= target)
    errors = {error for client in clients for error in client.errors}
    verdict(f"errors: {errors or 'none'}", not errors and "Traceback" not in server.log)
    await asyncio.gather(*(client.leave() for client in clients))


async def count_in_chromium(server: Server) -> None:
    counts = Counter[str]()

    def listen(socket: Page) -> None:
        if "_stcore" in socket.url:
            socket.on("framesent", lambda _data: counts.update(["requests"]))
            socket.on("framereceived", lambda data: counts.update(counted(ForwardMsg.FromString(data))))

    async def settle(page: Page) -> None:
        quiet_since, seen = time.monotonic(), 0
        while time.monotonic() - quiet_since < 2 or not await page.evaluate(_CALM):
            await asyncio.sleep(0.1)
            if counts.total() != seen:
                quiet_since, seen = time.monotonic(), counts.total()

    async with async_playwright() as playwright:
        page = await in_chromium(playwright, server)
        page.on("websocket", listen)
        await page.goto(server.url)
        await page.locator(".bar").wait_for()
        await settle(page)
        for click in CLICKS:
            counts.clear()
            if click.button:
                await page.get_by_role("button", name=click.button).click()
            else:
                await page.evaluate(_GO, f"./{click.page}?{click.query}")
            await page.get_by_text(click.shows).first.wait_for(state="attached")
            await settle(page)
            print(f"{click.name}, in Chromium: {listed(counts)}")


def main(learners: int = _LARGE_CLASS) -> None:
    with a_class() as server:
        run(hold_class(server, learners))
    if learners == 1:
        with a_class() as server:
            asyncio.run(count_in_chromium(server))
