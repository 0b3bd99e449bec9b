"""A browser with a fake camera, and a way to give it a trained model."""

from lab.project.project import Project
from lab.sharing import saved
from tests.browser.harness import find_browser
from tests.kit import experiment


def launch_with_camera(chromium):
    camera = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    return chromium.launch(executable_path=find_browser(), args=[*quiet, *camera])


def open_trained(learner, server, data, folder):
    """Ends on Predict, with a linear model of that data."""
    (file := folder / "work.holdout").write_bytes(saved.save(Project().with_spec(experiment(data, "linear"))))
    learner.page.goto(f"{server.url}/my-work")
    learner.page.get_by_text("Open a saved file").click()
    learner.page.locator("input[type=file]").first.set_input_files(file)
    learner.sees(data.name)
    learner.settle()
    learner.page.goto(f"{server.url}/predict")
    learner.page.locator(".trying .answer").wait_for()
    learner.calm()


def answers(page):
    return int(page.locator(".trying").get_attribute("data-answers") or 0)
