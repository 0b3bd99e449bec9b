"""A unit over two days, with the lab killed between them: write, set, answer, hand in, add homework, mark, return."""

import csv
import os
import re
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from lab.server.network import ADDRESS_VARIABLE
from tests.browser.harness import Learner, serving

NETWORK = "127.0.0.2"  # on loopback, in place of the school's network
LESSON = """# Held-out rows
A short check.

## Choose
### Which rows does a model learn from?
- [x] Training rows
  Only they change the model.
- [ ] Test rows

## Explain
### Why do we hold rows out?
```answer
kind: written
```
"""
COMMENT = "Très bien: 1/2 is a fair share."


@contextmanager
def lab(folder, port=None):
    with serving(env={**os.environ, ADDRESS_VARIABLE: NETWORK}, data=folder, port=port) as server:
        yield server
        assert "Traceback" not in server.log, server.log


@contextmanager
def device(browser, server=None):
    with browser.new_context() as context:
        person = Learner(context.new_page())
        if server:
            person.page.goto(f"http://{NETWORK}:{server.port}/class")
        yield person


def section(teacher, name):
    teacher.page.get_by_role("radio", name=name, exact=True).click()


def cell(teacher, title):
    return teacher.page.get_by_title(title, exact=True)


def open_network(teacher):
    """Returns the join code."""
    teacher.press("Open the lab to this network")
    return teacher.page.locator(".invitation strong").inner_text()


def write_and_set(teacher, server):
    teacher.page.goto(server.url + "/write")
    teacher.press("New lesson")
    teacher.page.get_by_text("The whole lesson as Markdown").click()
    teacher.page.get_by_label("Markdown", exact=True).fill(LESSON)
    teacher.press("Use this text")
    teacher.button("2 · Explain").wait_for()
    teacher.page.get_by_role("button", name="Use it").click()
    teacher.press("Set for Year 10")
    teacher.page.get_by_role("button", name="Take home").click()
    with teacher.page.expect_download() as download:
        teacher.page.get_by_role("button", name=".html").click()
    teacher.page.get_by_role("dialog").get_by_role("button", name="Close").click()
    return download.value


def join_and_choose(learner, code, nickname, option):
    """Returns the personal code."""
    learner.page.get_by_label("Join code").fill(code)
    learner.page.get_by_label("Nickname").fill(nickname)
    learner.press("Join")
    personal = re.search(r"\w{4}-\w{4}", learner.page.get_by_text("Your personal code is").inner_text())[0]
    learner.press("Open the lesson")
    learner.press(option)
    learner.sees("Your answer is saved")
    assert "Only they change" not in learner.page.content()
    return personal


def do_homework(learner, address, folder):
    learner.page.goto(address)
    learner.page.get_by_label("Your name").fill("Zoë")
    learner.page.get_by_text("Start the lesson").click()
    learner.page.get_by_label("Training rows").check()
    learner.page.get_by_text("Next step").click()
    learner.page.get_by_placeholder("Write your answer").fill("=1+1")
    learner.page.get_by_text("Next step").click()
    with learner.page.expect_download() as download:
        learner.press("Save my answers as a file")
    download.value.save_as(file := folder / download.value.suggested_filename)
    return file


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has only one loopback address.")
def test_a_unit_over_two_days(browser, learner, tmp_path):
    teacher, data = learner, tmp_path / "data"
    with lab(data) as server, device(browser) as at_home:
        teacher.page.goto(server.owner_link)
        teacher.page.goto(server.url + "/class")
        teacher.page.get_by_label("Name of the class").fill("Year 10")
        teacher.press("Start a class")
        code = open_network(teacher)
        write_and_set(teacher, server).save_as(take_home := tmp_path / "lesson.html")
        section(teacher, "Follow and mark")
        with device(browser, server) as ada, device(browser, server) as bo:
            personal = join_and_choose(ada, code, "Ada", "Training rows")
            join_and_choose(bo, code, "Bo", "Test rows")
            expect(cell(teacher, "Bo, step 1: Wrong")).to_have_attribute("aria-current", "step")
            ada.press("Next")
            ada.page.get_by_label("Your answer", exact=True).fill("1/2")
            ada.press("Hand in my answers")
            receipt = re.search(r"code is (\S+)\.", ada.page.get_by_text("You handed in at").first.inner_text())[1]
        teacher.sees("Handed in: 1 of 2")
        cell(teacher, "Ada, step 2: Waiting for your mark").click()
        expect(teacher.page.get_by_role("dialog").get_by_text("1/2")).to_be_visible()
        server.kill()
        teacher.page.get_by_label("Comment for Ada").press_sequentially(COMMENT)  # with no lab to take it
        teacher.page.goto("about:blank")
        answers = do_homework(at_home, take_home.as_uri(), tmp_path)

    with lab(data, server.port) as server:
        teacher.page.goto(server.url + "/class")
        assert open_network(teacher) == code
        section(teacher, "Follow and mark")
        teacher.page.get_by_text("Add homework").click()
        teacher.page.locator("input[type=file]").set_input_files(answers)
        teacher.sees("Added 2 answers from Zoë")
        cell(teacher, "Zoë, step 1: Right").wait_for()
        with device(browser, server) as ada:
            ada.page.get_by_label("Your personal code").fill(personal)
            ada.press("Go back to my work")
            ada.press("Open the lesson")
            ada.press("Next")
            ada.sees(receipt)
            assert COMMENT not in ada.page.content()

            teacher.press("Mark (2 waiting)")
            teacher.page.get_by_label("Mark for Ada").press_sequentially("1,5\n0")
            teacher.press("Totals and return")
            teacher.page.once("dialog", lambda question: question.accept())
            teacher.press("Return the marks (2)")
            ada.page.get_by_text(COMMENT).locator("visible=true").first.wait_for()
            ada.sees("Your total is 2.5 out of 3")
            ada.press("Back")
            ada.sees("Only they change the model")
        with teacher.page.expect_download() as download:
            teacher.page.get_by_role("button", name="Answers (CSV)").click()
        rows = csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
        assert [[row[name] for name in ("Name", "Question", "Answer", "Mark", "Comment")] for row in rows] == [
            ["Ada", "Which rows does a model learn from?", "Training rows", "1", ""],
            ["Ada", "Why do we hold rows out?", "'1/2", "1.5", COMMENT],
            ["Bo", "Which rows does a model learn from?", "Test rows", "0", ""],
            ["Bo", "Why do we hold rows out?", "", "", ""],
            ["Zoë", "Which rows does a model learn from?", "Training rows", "1", ""],
            ["Zoë", "Why do we hold rows out?", "'=1+1", "0", ""],
        ]
        teacher.press("Progress")
        teacher.press("Bo")
        teacher.page.get_by_role("radio", name="Learners' work", checked=True).wait_for()


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has only one loopback address.")
def test_a_learner_who_is_moved_on_in_mid_sentence_loses_nothing(browser, learner, tmp_path):
    teacher = learner
    with lab(tmp_path / "data") as server:
        teacher.page.goto(server.owner_link)
        teacher.page.goto(server.url + "/class")
        teacher.page.get_by_label("Name of the class").fill("Year 10")
        teacher.press("Start a class")
        code = open_network(teacher)
        write_and_set(teacher, server)
        section(teacher, "Set work")
        with device(browser, server) as ada:
            join_and_choose(ada, code, "Ada", "Training rows")
            ada.press("Next")
            box = ada.page.get_by_label("Your answer", exact=True)
            box.evaluate("box => box.addEventListener('input', () => { window.typed = box.value; })")
            box.press_sequentially("To check it")
            section(teacher, "On my step")
            while box.count():
                ada.page.keyboard.type("p")
            ada.page.keyboard.type("p")
            ada.settle()
            assert not ada.page.locator("html.projector").count()
            section(teacher, "Their own pace")
            ada.press("Next")
            expect(box).to_have_value(ada.page.evaluate("window.typed"))
