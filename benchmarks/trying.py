"""Answers a second from Chromium's fake camera, and the time to explain a paused frame."""

import os
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.timing import against
from lab.pretrained.install import FOLDER_VARIABLE
from tests.browser.harness import Learner, serving
from tests.pretrained.kit import collection, models_folder
from tests.trying.kit import answers, launch_with_camera, open_trained

SECONDS, TARGET = 8, 10


def main() -> None:
    os.environ[FOLDER_VARIABLE] = str(models_folder())
    with serving() as server, sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = launch_with_camera(playwright.chromium)
        for features in ("plain", "pretrained"):
            learner = Learner(page := browser.new_page(viewport={"width": 1366, "height": 768}))
            open_trained(learner, server, collection("photos", features), Path(folder))
            learner.press("Use the camera")
            page.wait_for_function("document.querySelector('.trying').dataset.answers > 10")
            before, started = answers(page), time.perf_counter()
            page.wait_for_timeout(1000 * SECONDS)
            rate = (answers(page) - before) / (time.perf_counter() - started)
            started = time.perf_counter()
            learner.press("Pause and see why")
            page.wait_for_selector(".tried-nearest")
            print(f"{features}: {rate:.1f} answers a second; explained in {time.perf_counter() - started:.2f} s")
            against(f"{TARGET} answers a second", rate / TARGET, 1)
            page.close()
