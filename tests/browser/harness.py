"""A real server and a real browser, for the tests and the benchmarks."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from lab.paths import APP_ROOT
from tests.kit import until

LAB = (sys.executable, "-m", "lab", "--no-browser", "--port")
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge", "msedge")
_PLACES = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    *(
        f"{os.environ.get(folder)}/{program}"
        for folder in ("ProgramFiles", "ProgramFiles(x86)", "LocalAppData")
        for program in ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
    ),
)


def find_browser():
    return next(filter(None, map(shutil.which, (*_PROGRAMS, *_PLACES))), None)


def launch(playwright):
    quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    return playwright.chromium.launch(executable_path=find_browser(), args=quiet)


class Server:
    def __init__(self, process, port, log):
        self.process, self.port, self.url, self._log = process, port, f"http://127.0.0.1:{port}", log

    @property
    def family(self):
        return [self.process, *self.process.children(recursive=True)]

    @property
    def log(self):
        return self._log.read_text(errors="replace", encoding="utf-8")

    @property
    def owner_link(self):
        return re.search(r"http\S+/open\?key=\w+", self.log)[0]

    def kill(self):
        for member in self.family:
            with suppress(psutil.NoSuchProcess):  # on Windows, workers end with the server
                member.kill()
        self.process.wait()

    def answers(self):
        assert self.process.poll() is None, self.log
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


@contextmanager
def serving(command=LAB, cwd=APP_ROOT, env=None, data=None, port=None):
    """The command is given the port as its last word. Without a `data` folder, it gets an empty one."""
    port = port or free_port()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, (Path(folder) / "log").open("wb") as log:
        env = {**(env or os.environ), "HOLDOUT_LAB_DATA": str(data or Path(folder) / "data")}
        process = psutil.Popen([*command, str(port)], cwd=cwd, env=env, stdout=log, stderr=subprocess.STDOUT)
        server = Server(process, port, Path(log.name))
        try:
            until(server.answers)
            yield server
        finally:
            family = server.family if process.poll() is None else []
            for member in family[:1]:
                member.terminate()
            for straggler in psutil.wait_procs(family, timeout=8)[1]:
                straggler.kill()


class Learner:
    """What someone at the browser can do and read."""

    def __init__(self, page):
        self.page = page
        page.set_default_timeout(90_000)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def sees(self, text):
        self.page.get_by_text(text).first.wait_for()

    def settle(self):
        self.page.wait_for_timeout(350)
        self.page.wait_for_selector('[data-test-script-state="notRunning"]')

    def calm(self):
        """Also waits for work in the background."""
        self.settle()
        self.page.wait_for_function("!document.querySelector('[role=progressbar]')")
        self.settle()

    def go(self, title):
        """By the bar, and then by the titles of that stage's pages."""
        address = title.lower().replace(" ", "-")
        link = self.page.locator(f':is(.bar, .title) a[href="./{address}"]:visible').first
        stage = self.page.locator(f'.bar li:has(.bar-menu a[href="./{address}"]):not(.here) > a')
        heading = self.page.get_by_role("heading", name=title, exact=True)
        self.page.locator(".bar").wait_for(state="attached")
        if stage.count():
            stage.click()
            self.page.locator(f'.bar .here a[href="./{address}"]').first.wait_for(state="attached")
            link.or_(heading).first.wait_for()
        if link.count():
            link.click()
        heading.wait_for()
        self.settle()

    def pick(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option).click()
        self.settle()

    def type(self, label, text):
        box = self.page.get_by_label(label, exact=True)
        box.fill(text)
        box.press("Enter")
        self.settle()

    def slider(self, label):
        return self.page.locator(f'input[type="range"][aria-label="{label}"]')

    def slide(self, label, key, presses):
        for _ in range(presses):
            self.slider(label).press(key)
        self.page.wait_for_timeout(300)
        self.settle()

    @property
    def epoch(self):
        return int(re.search(r"Epoch (\d+)", self.page.inner_text("body"))[1])

    def sees_picture(self, run, step):
        self.page.wait_for_selector(f'.live[data-picture="{run}:{step}"]')
