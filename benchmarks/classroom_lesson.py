"""A hundred learners, one of them in Chromium, take the same lesson step at once, then all train the first screen."""

import asyncio

import numpy as np
from playwright.async_api import async_playwright

from benchmarks.classroom_clients import Client, a_class, gigabytes, in_chromium, timed, verdict
from tests.browser.harness import Server

LEARNERS, STEP, GUESS = 100, "lesson=overfitting&step=2", "In between"
_RECIPE = "v=1&data=singapore&model=network&model.layers=128,256,128,64,32&model.epochs=5000&model.batch=all"
_SECONDS = 8


async def take_step(client: Client) -> None:
    await client.run_page(STEP, "lessons")
    await client.press(GUESS)
    await client.until(lambda: "Your guess came true" in client.text or client.errors)


async def hold_lesson(server: Server) -> None:
    async with async_playwright() as playwright:
        page = await in_chromium(playwright, server)
        await page.goto(f"{server.url}/lessons?{STEP}")
        await (guess := page.get_by_role("button", name=GUESS)).wait_for()

        async def guess_there() -> None:
            await guess.click()
            await page.get_by_text("Your guess came true").wait_for()

        clients = [Client(server) for _ in range(LEARNERS - 1)]
        waits = await asyncio.gather(timed(guess_there()), *(timed(take_step(client)) for client in clients))
        print(f"  from opening the step to its answer: median {np.median(waits):.1f} s, slowest {max(waits):.1f} s")
    await asyncio.gather(*(client.run_page(_RECIPE) for client in clients))
    for client in clients:
        await client.watch()
    await asyncio.gather(*(client.command("train") for client in clients))
    await asyncio.sleep(_SECONDS)
    pictures, epochs = np.min([(client.pictures, client.step) for client in clients], axis=0) / _SECONDS
    print(f"  the Singapore recipe: at least {pictures:.1f} pictures and {epochs:.0f} epochs a second for each")
    print(f"  {gigabytes(server):.2f} GB")
    errors = sum(len(client.errors) for client in clients) + server.log.count("Traceback")
    verdict(f"{errors} errors", not errors)


def main() -> None:
    with a_class() as server:
        asyncio.run(hold_lesson(server))
