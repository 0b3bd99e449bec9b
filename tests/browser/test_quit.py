import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from lab.paths import APP_ROOT
from tests.browser.harness import Learner, serving
from tests.classroom.client import COMMAND, Visitor, classroom


def quit_button(person):
    return person.page.get_by_role("button", name=re.compile("Quit$"))


def is_offered_quit(visitor):
    buttons = [element.button.label for element in visitor.connect().open("").elements]
    assert "Glossary" in buttons
    return "Quit" in buttons


def link_opened_by_a_second_start(data):
    browser = f"{Path(sys.executable).as_posix()!r} -c 'import sys; print(sys.argv[1])' %s"
    variables = {**os.environ, "HOLDOUT_LAB_DATA": str(data), "BROWSER": browser}
    return subprocess.check_output(
        [sys.executable, "-m", "lab"], cwd=APP_ROOT, env=variables, encoding="utf-8"
    ).split()[-1]


def test_the_owner_quits_and_finds_the_work_again(browser, learner, tmp_path):
    with serving(data=tmp_path) as server, browser.new_context() as context:
        (guest := Learner(context.new_page())).page.goto(server.url)
        guest.sees("Glossary")
        guest.settle()
        assert not quit_button(guest).count()
        learner.page.goto(link_opened_by_a_second_start(tmp_path))
        learner.go("Train")
        learner.pick("Model", "Decision tree")
        quit_button(learner).click()
        learner.sees("All work is saved.")
        assert server.process.wait(60) == 0
        assert not learner.page.get_by_text("The lab is not answering").is_visible()
        lines = [line.strip() for line in server.log.splitlines() if line.strip()]
        assert len(lines) == 5 and lines[0].startswith("Holdout Lab is at") and lines[-1] == "All work is saved."
    with serving(data=tmp_path, port=server.port):
        learner.sees("Decision tree")


def test_the_teacher_is_asked_first_while_a_learner_is_connected(learner, tmp_path):
    with classroom(tmp_path) as server:
        (ada := Visitor(server)).join("Ada")
        assert not is_offered_quit(ada)
        elsewhere = Visitor(server, x_forwarded_for="192.0.2.1", x_forwarded_proto="https")
        elsewhere.request(server.teacher_path)
        assert not is_offered_quit(elsewhere)
        learner.page.goto(server.url + server.teacher_path)
        quit_button(learner).click()
        learner.sees("1 learner is still connected")
        learner.press("Keep the lab running")
        learner.button("Quit now").wait_for(state="detached")
        assert server.answers()
        quit_button(learner).click()
        learner.press("Quit now")
        learner.sees("Holdout Lab has stopped")
        assert server.process.wait(60) == 0 and "Traceback" not in server.log


@pytest.mark.slow
def test_a_schools_server_has_no_quit_button(tmp_path):
    with serving((*COMMAND[:-1], "--public-url", "https://lab.example.org", "--port"), data=tmp_path) as server:
        (teacher := Visitor(server)).request(re.search(r"/teacher\?key=\w+", server.log)[0])
        assert not is_offered_quit(teacher)
