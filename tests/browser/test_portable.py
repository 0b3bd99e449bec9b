"""A built zip, as a teacher uses it. PORTABLE_ZIP names it, and PORTABLE_RUNNER may wrap its launcher."""

import csv
import json
import os
import re
import shlex
import subprocess
from contextlib import contextmanager
from zipfile import ZipFile

import psutil
import pytest

from tests.browser.harness import Server, free_port
from tests.browser.test_quit import quit_button
from tests.kit import until
from tests.pretrained.kit import photo_examples, sentence_examples

pytestmark = [pytest.mark.slow, pytest.mark.skipif("PORTABLE_ZIP" not in os.environ, reason="needs a built zip")]


@pytest.fixture
def folder(tmp_path):
    with ZipFile(os.environ["PORTABLE_ZIP"]) as zipped:
        for entry in zipped.infolist():
            os.chmod(zipped.extract(entry, tmp_path / "Clase de María"), entry.external_attr >> 16)  # noqa: PTH101
    return tmp_path / "Clase de María" / "Holdout Lab"


def start(folder, *words, **streams):
    [launcher] = folder.glob("Start Holdout Lab.*")
    variables = {name: value for name, value in os.environ.items() if not name.startswith("HOLDOUT_LAB_")}
    command = [*shlex.split(os.environ.get("PORTABLE_RUNNER", "")), str(launcher), *words]
    return psutil.Popen(command, env=variables, cwd=folder.parent, stdin=subprocess.DEVNULL, **streams)


def output_of(folder, *words):
    return start(folder, *words, stdout=subprocess.PIPE).communicate(timeout=600)[0].decode()


@contextmanager
def running(folder):
    port, log = free_port(), folder.parent / "log"
    with log.open("wb") as file:
        process = start(folder, "--no-browser", "--port", str(port), stdout=file, stderr=subprocess.STDOUT)
    server = Server(process, port, log)
    try:
        until(server.answers)
        yield server
    finally:
        if process.poll() is None:
            server.kill()


def quit_lab(learner, server):
    family = server.family
    quit_button(learner).click()
    learner.sees("All work is saved.")
    assert server.process.wait(60) == 0 and not psutil.wait_procs(family, 30)[1]
    assert len([line for line in server.log.splitlines() if line.strip()]) == 5, server.log


def pretrained_scores(folder):
    with (folder.parent / "frases.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label"), *((each.text, each.label) for each in sentence_examples(96))])
    with ZipFile(folder.parent / "fotos.zip", "w") as photos:
        for number, each in enumerate(photo_examples(60)):
            photos.writestr(f"{each.label}/{number}.jpg", each.photo)
    for data in (["frases.csv", "--target", "label"], ["fotos.zip"]):
        options = ["--model", "linear", "--set", "features=pretrained", "--no-verdict"]
        report = json.loads(output_of(folder, "run", *data, *options))
        assert report["pretrained"]
        yield report["scores"]["validation"]["accuracy"], report["scores"]["baseline"]["accuracy"]


def test_it_trains_quits_and_keeps_the_work_when_moved(folder, learner, tmp_path):
    with running(folder) as server:
        learner.page.goto(server.owner_link)
        learner.page.goto(f"{server.url}/train?data=xor&model=network&model.epochs=50&v=2")
        learner.press("Train")
        learner.sees_picture(1, 50)
        assert server.owner_link in output_of(folder, "--no-browser")
        quit_lab(learner, server)
    learner.page.goto("about:blank")
    folder = folder.parent.rename(tmp_path / "课 (2) & más") / folder.name
    with running(folder) as server:
        assert re.search(r"más.Holdout Lab.My work", server.log)
        learner.page.goto(server.owner_link)
        learner.go("Train")
        learner.sees_picture(1, 50)
        quit_lab(learner, server)
    assert all(score > baseline for score, baseline in pretrained_scores(folder))
