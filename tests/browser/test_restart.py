"""Work and tabs outlast the server, the network and Streamlit's session."""

import os
import re
import subprocess
import zipfile

from playwright.sync_api import expect

from lab.paths import APP_ROOT
from tests.browser.harness import LAB, Learner, serving
from tests.classroom.client import classroom

AWAY = "The lab is not answering"
NOTES = "Still being typed,  with spaces \nand a second line, in the box"


def mended(learner):
    expect(learner.page.locator(".lab-banner")).to_be_hidden(timeout=90_000)


def wait_until_saved(learner):
    """The list of projects is read from the store."""
    other = Learner(learner.page.context.new_page())
    other.page.goto(re.match("http://[^/]+", learner.page.url)[0] + "/my-work")
    other.sees("Your projects stay until")
    other.page.close()


def test_a_paused_run_outlasts_kill_9_in_an_untouched_tab_and_in_another_browser(browser, learner, tmp_path):
    with serving(data=tmp_path) as server:
        learner.page.goto(server.owner_link)
        learner.page.goto(f"{server.url}/?data=xor&model=network&model.epochs=50&v=2")
        for step in (1, 2, 3):
            learner.press("Step")
            learner.sees_picture(1, step)
        wait_until_saved(learner)
        second = subprocess.run(
            [*LAB, "1"], cwd=APP_ROOT, env={**os.environ, "HOLDOUT_LAB_DATA": str(tmp_path)}, capture_output=True
        )
        assert f"running already. Open it at {server.owner_link}" in second.stdout.decode()
        server.kill()
    learner.sees(AWAY)
    box = learner.button("Step").bounding_box()
    learner.page.mouse.click(box["x"] + 5, box["y"] + 5)
    learner.sees("will count then")
    assert "internet" not in learner.page.inner_text("body") and not learner.page.get_by_role("dialog").count()
    with serving(data=tmp_path, port=server.port) as server:
        learner.sees_picture(1, 4)
        mended(learner)
        learner.page.locator(".live-chart").press("ArrowLeft")
        learner.press("Keep the model at epoch 3")
        learner.go("Share")
        learner.page.get_by_text("Report, code and animation").click()
        learner.page.get_by_label("Your notes").press_sequentially(NOTES, delay=60)
        learner.page.wait_for_timeout(500)
        learner.calm()
    with serving(data=tmp_path) as server, browser.new_context() as own, browser.new_context() as strange:
        owner, stranger = Learner(own.new_page()), Learner(strange.new_page())
        owner.page.goto(server.owner_link)
        owner.sees("Go on where you were")
        owner.go("Train")
        owner.sees_picture(1, 3)
        owner.page.goto(f"{server.url}/share?show=report")
        expect(owner.page.get_by_label("Your notes")).to_have_value(NOTES, timeout=90_000)
        stranger.page.goto(f"{server.url}/open?key={'0' * 32}")
        stranger.page.goto(f"{server.url}/my-work")
        stranger.sees("0 runs")
        assert "Traceback" not in server.log, server.log


def test_the_first_click_after_an_expired_session_counts(learner):
    with serving(env={**os.environ, "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}) as server:
        learner.page.goto(f"{server.url}/?data=xor&model=tree&v=2")
        learner.sees("Inside the model")
        learner.go("Share")
        learner.page.get_by_text("Save or open").click()
        learner.button("Save to a file").wait_for()
        learner.page.context.set_offline(True)
        learner.sees(AWAY)
        learner.page.wait_for_timeout(3000)
        learner.page.context.set_offline(False)
        mended(learner)
        with learner.page.expect_download() as download:
            learner.press("Save to a file")
        assert b'"xor"' in zipfile.ZipFile(download.value.path()).read("work.json")


def test_a_class_carries_on_untouched_and_a_learner_changes_device(browser, learner, tmp_path):
    with browser.new_context() as desk, browser.new_context() as tablet:
        teacher = Learner(desk.new_page())
        with classroom(tmp_path) as server:
            learner.page.goto(server.url + "/class")
            learner.page.get_by_label("Join code").fill(server.code)
            learner.page.get_by_label("Nickname").fill("Ada")
            learner.press("Join")
            learner.sees("Your personal code is")
            code = re.search(r"personal code is (\S+)\.", learner.page.inner_text("body"))[1]
            teacher.page.goto(server.url + server.teacher_path)
            teacher.page.get_by_text("Challenge", exact=True).click()
            teacher.press("Start a challenge")
            learner.press("Open it")
            learner.button("Submit this model").wait_for()
            learner.go("Train")
            learner.pick("Model", "Decision tree")
            learner.sees("Inside the model")
            wait_until_saved(learner)
            server.kill()
        learner.sees(AWAY)
        with classroom(tmp_path, server.port) as server:
            mended(teacher)
            teacher.page.get_by_text("Set work", exact=True).click()
            teacher.press("Send your experiment")
            learner.sees("Your teacher sent an experiment")
            learner.sees("Back to your own work")
            expect(learner.page.get_by_role("combobox", name="Model")).to_have_value("Decision tree")
            learner.press("Later")  # or the other device would open it at once
            learner.settle()
            again = Learner(tablet.new_page())
            again.page.goto(server.url)
            again.page.get_by_label("Your personal code").fill(code)
            again.press("Go back to my work")
            again.page.get_by_role("link", name="Go on where you were").click()
            again.sees("Inside the model")
            again.sees("Back to your own work")
            again.go("Class")
            again.page.get_by_role("button", name="Sign out").click()
            again.press("Sign me out")
            again.sees("Have you been here before?")
            learner.go("My work")
            assert "Traceback" not in server.log, server.log


def test_back_leaves_the_page_at_once_and_undo_takes_the_setting_back(server, learner):
    learner.page.goto(f"{server.url}/split?data=moons&model=tree&v=2")
    learner.settle()
    learner.go("Train")
    for model in ("Naive Bayes", "Random forest"):
        learner.pick("Model", model)
    learner.page.go_back()
    learner.page.get_by_role("heading", name="Split", exact=True).wait_for()
    learner.sees("Forest")
    learner.page.get_by_role("button", name="Undo").click()
    learner.sees("Naive Bayes")


def test_a_guests_work_and_open_tab_join_the_owner(learner):
    with serving() as server:
        learner.page.goto(f"{server.url}/?data=xor&model=tree&v=2")
        learner.sees("Inside the model")
        with learner.page.expect_event("load"):
            learner.page.context.new_page().goto(server.owner_link)
        learner.go("My work")
        learner.sees("1 run · open now")
        assert "belongs to this browser" not in learner.page.inner_text("body")
