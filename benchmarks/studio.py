"""200 phone photos in the studio, from the drop to the score, in a real browser."""

import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

import numpy as np
import psutil
from PIL import Image, ImageChops, ImageDraw
from playwright.sync_api import sync_playwright

from lab.pretrained.install import FOLDER_VARIABLE
from tests.browser.harness import Learner, Server, launch, serving
from tests.pretrained.kit import models_folder

PHOTOS, SIZE = 200, (4032, 3024)
MOST_SECONDS, MOST_MEGABYTES = 15, 1500


def write_photos(folder: Path) -> list[list[Path]]:
    """Discs and squares on a coloured ground. Grain makes the files about as large as a phone's."""
    random = np.random.default_rng(0)
    noise = Image.fromarray(random.integers(0, 40, (SIZE[1] // 2, SIZE[0] // 2, 3), np.uint8))
    grain, classes = noise.resize(SIZE, Image.Resampling.BICUBIC), [list[Path](), list[Path]()]
    for number in range(PHOTOS):
        photo = Image.new("RGB", SIZE, tuple(random.integers(110, 215, 3).tolist()))
        left, top, side = random.integers((700, 200, 900), (1700, 1200, 1600)).tolist()
        pen = ImageDraw.Draw(photo)
        draw = pen.rectangle if number % 2 else pen.ellipse
        draw((left, top, left + side, top + side), tuple(random.integers(0, 100, 3).tolist()))
        ImageChops.add(photo, grain).save(path := folder / f"{number}.jpg", quality=88)
        classes[number % 2].append(path)
    return classes


def megabytes(server: Server) -> float:
    """Memory that the workers share counts once, where the system can tell."""
    total = 0
    for process in server.family:
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.rss)
    return total / 2**20


def measure(classes: list[list[Path]]) -> None:
    env = os.environ | {FOLDER_VARIABLE: str(models_folder())}
    with serving(env=env) as server, sync_playwright() as playwright:
        learner = Learner(page := launch(playwright).new_page(viewport={"width": 1366, "height": 768}))
        page.goto(f"{server.url}/studio")
        page.locator(".studio-class").first.wait_for()
        page.wait_for_timeout(5000)  # the learner names the classes, while the workers start
        peaks, done = [megabytes(server)], Event()

        def watch() -> None:
            while not done.wait(0.5):
                peaks.append(megabytes(server))

        Thread(target=watch, daemon=True).start()
        started = time.perf_counter()
        for card, paths in zip(page.locator(".studio-class").all(), classes, strict=True):
            card.locator("input[multiple]").set_input_files(paths)
        page.wait_for_function("!document.querySelector('.studio-progress')", polling=100)
        stored = time.perf_counter() - started
        learner.press("Train")
        finding = page.locator(".studio-score strong").inner_text()
        seconds = time.perf_counter() - started
        page.locator(".studio-score b").nth(1).wait_for()
        page.get_by_role("heading", name="fool it").wait_for()
        done.set()
        cards = page.locator(".st-key-studio-collect")
        counts, told = (cards.locator(each).all_inner_texts() for each in (".studio-count", ".studio-messages"))
        assert counts == [str(PHOTOS // 2)] * 2, (counts, told)
    print(f"{finding}\nStored after {stored:.1f} s. Score after {seconds:.1f} s (target: under {MOST_SECONDS}).")
    print(f"Peak memory of the server and its workers: {max(peaks):,.0f} MB (target: under {MOST_MEGABYTES:,}).")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        classes = write_photos(Path(folder))
        size = np.mean([path.stat().st_size for paths in classes for path in paths]) / 2**20
        print(f"{PHOTOS} JPEGs of {SIZE[0]} by {SIZE[1]} pixels, {size:.1f} MB each")
        measure(classes)
