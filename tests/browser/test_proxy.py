"""A school's server as browsers meet it: through Caddy, over TLS, on a host name or under a path."""

import os
import re
import shutil
from contextlib import ExitStack, contextmanager

import pytest

from lab.backup.restoring import restore
from lab.cli.main import main
from tests.browser.harness import Learner, find_browser, free_port
from tests.browser.proxy import BROWSER_FLAGS, HOST, caddy, class_at

CAMERA = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]


@pytest.fixture
def visitor(browser):
    """Makes people with a camera, each with cookies of their own."""
    if not shutil.which("caddy"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Caddy is not installed.")
    flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update", *BROWSER_FLAGS, *CAMERA]
    faults = []

    def new():
        page = own.new_page(viewport={"width": 1366, "height": 768}, ignore_https_errors=True)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on(
            "console", lambda line: re.search("Security Policy|Mixed Content", line.text) and faults.append(line.text)
        )
        return Learner(page)

    with browser.browser_type.launch(executable_path=find_browser(), args=flags) as own:
        yield new
    assert faults == []


@contextmanager
def school(folder, path):
    with caddy(folder, path, port := free_port()) as home, class_at(home, port, folder / "data") as lab:
        yield lab


def join(learner, lab, page):
    learner.page.goto(f"{lab.home}/{page}")
    learner.page.get_by_label("Join code").fill(lab.code)
    learner.page.get_by_label("Nickname").fill("Ada")
    learner.press("Join")
    learner.page.wait_for_url(f"{lab.home}/{page}*")


def record(learner, name):
    card = learner.page.get_by_role("group", name=name, exact=True)
    card.get_by_role("button", name="Camera", exact=True).click()
    learner.button("Hold to record").click(trial=True)  # waits until it is enabled
    learner.page.mouse.down()
    card.get_by_role("button", name="from recording 1").first.wait_for()
    learner.page.mouse.up()
    learner.page.wait_for_function("document.querySelector('[data-id] img')?.naturalWidth")


def upload(learner, text):
    file = {"name": "own.csv", "mimeType": "text/csv", "buffer": text.encode()}
    learner.page.locator("input[type=file]").set_input_files(file)


def train_on_a_file_and_download_predictions(learner):
    learner.go("Data")
    learner.page.get_by_role("radio", name="Your own").click()
    upload(learner, "size,answer\n" + "".join(f"{n % 7}.{n},{'big' if n % 7 > 3 else 'small'}\n" for n in range(70)))
    learner.sees("What do you want to predict?")
    learner.press("answer")
    learner.sees("What the model sees")
    learner.go("Train")
    learner.press("Train")
    learner.sees("Epoch 200")
    learner.go("Predict")
    learner.sees("The model says")
    upload(learner, "size\n6.5\n0.1\n")
    with learner.page.expect_download() as download:
        learner.press("Download 2 predictions")
    assert [line.split(",")[1] for line in download.value.path().read_text(encoding="utf-8").splitlines()[1:]] == [
        "big",
        "small",
    ]


def test_a_learner_joins_and_uses_the_camera_under_a_path(visitor, tmp_path):
    with school(tmp_path, "/lab") as lab:
        page = (learner := visitor()).page
        assert page.goto(f"{lab.home}/health").text() == "ok"
        join(learner, lab, "studio")
        record(learner, "Class 1")
        assert {(each["path"], each["secure"]) for each in page.context.cookies() if each["httpOnly"]} == {
            ("/lab/", True)
        }


@pytest.mark.slow
@pytest.mark.parametrize("path", ["", "/lab"])
def test_a_school_day_and_a_restore(visitor, tmp_path, monkeypatch, path):
    learner, teacher, port = visitor(), visitor(), free_port()
    monkeypatch.setenv("HOLDOUT_LAB_DATA", str(tmp_path / "data"))
    with caddy(tmp_path, path, port) as home:
        with class_at(home, port, tmp_path / "data") as lab:
            teacher.page.goto(f"http://{HOST}:{port}/health")
            assert not teacher.page.evaluate("isSecureContext")  # so it is TLS that allows the camera
            teacher.page.goto(lab.teacher_link)
            teacher.sees(lab.code)
            join(learner, lab, "studio")
            record(learner, "Class 1")
            train_on_a_file_and_download_predictions(learner)
            main(["backup", str(tmp_path / "backup.zip")])

            teacher.page.get_by_text("Challenge", exact=True).click()
            teacher.press("Start a challenge")
            learner.sees("Your teacher started a challenge")
            learner.press("Open it")
            learner.press("Submit this model")
            teacher.page.get_by_role("row").filter(has_text="Ada").first.wait_for()
            teacher.page.get_by_text("Codes and records").click()
            teacher.page.get_by_text("Submissions", exact=True).click()
            with teacher.page.expect_download() as download:
                teacher.press("Download the submissions")
            assert "Ada" in download.value.path().read_text(encoding="utf-8-sig")
            for each in (learner, teacher):
                each.page.goto("about:blank")
            lab.process.terminate()  # as a container is stopped
            lab.process.wait(60)
            assert "All work is saved." in lab.log

        with class_at(home, port, restored(tmp_path / "backup.zip", tmp_path / "new server")):
            learner.page.goto(f"{home}/predict")
            learner.sees("The model says")
            assert "own.csv" in learner.page.inner_text("[data-stage=data]")
            assert "started a challenge" not in learner.page.inner_text("body")


def restored(backup, folder):
    folder.mkdir()
    restore(backup, folder)
    return folder


@pytest.mark.slow
def test_labs_on_one_host_keep_their_own_learners(visitor, tmp_path):
    """Cookies know no ports, so to a browser these are the root and two paths of one host."""
    learner, labs = visitor(), []
    with ExitStack() as stack:
        for path in ("/one", "", "/two"):
            (folder := tmp_path / (path[1:] or "root")).mkdir()
            labs.append(lab := stack.enter_context(school(folder, path)))
            join(learner, lab, "class")
        for lab in labs:
            learner.page.goto(f"{lab.home}?data=moons&v=2")  # also without the closing slash
            learner.page.locator("[data-stage=data]", has_text="oons").wait_for()
            learner.go("Data")
            learner.page.get_by_role("radio", name="Your own").click()
            upload(learner, "a,b\n")
            learner.sees("no rows of data")
