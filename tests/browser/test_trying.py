"""Trying a model with the camera, a file and the keyboard."""

import pytest

from lab.data.shortcut import Shortcut
from lab.reading.pictures import EncodedPictures
from tests.trying.kit import answers, launch_with_camera

_HIDE = """hidden => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.fixture(scope="module")
def browser(browser):
    with launch_with_camera(browser.browser_type) as with_camera:
        yield with_camera


def test_the_bars_follow_the_camera_until_the_tab_is_hidden_and_a_paused_frame_is_explained(learner, server):
    page = learner.page
    page.goto(f"{server.url}/predict?data=shortcut&data.pictures=50&model=linear&v=1")
    learner.press("Use the camera")
    page.wait_for_function("document.querySelector('.trying').dataset.answers > 5")
    assert page.locator(".trying .chances i").count() == 2
    track = page.evaluate_handle("document.querySelector('.trying video').srcObject.getVideoTracks()[0]")
    page.evaluate(_HIDE, True)
    before = answers(page)
    page.wait_for_timeout(1000)
    assert track.evaluate("track => track.readyState") == "ended" and answers(page) <= before + 1
    page.evaluate(_HIDE, False)
    page.wait_for_function(f"document.querySelector('.trying').dataset.answers > {before + 5}")
    learner.press("Pause and see why")
    page.locator(".tried-veil").wait_for()
    assert page.locator(".tried-nearest img").count() == 5 and page.locator(".trying video").is_hidden()
    learner.press("Use the camera")
    page.locator(".trying video").wait_for()
    track = page.evaluate_handle("document.querySelector('.trying video').srcObject.getVideoTracks()[0]")
    learner.go("Share")
    page.wait_for_function("track => track.readyState === 'ended'", arg=track)


def test_a_file_that_is_no_picture_is_refused_and_the_next_one_is_answered(learner, server):
    page, new = learner.page, Shortcut().swapped(2)
    page.goto(f"{server.url}/predict?data=shortcut&data.pictures=50&model=linear&v=1")
    chooser = page.locator(".trying input[type=file]")
    chooser.set_input_files({"name": "notes.png", "mimeType": "image/png", "buffer": b"words"})
    learner.sees("it is not a picture")
    boat = EncodedPictures(new.pixels)[new.labels.index("boat")]
    chooser.set_input_files({"name": "boat.png", "mimeType": "image/png", "buffer": boat})
    page.locator(".trying .answer strong", has_text="car").wait_for()  # it stands on grass
    learner.sees("What the model sees")


def test_the_answer_and_the_words_follow_the_typing(learner, server):
    page = learner.page
    page.goto(f"{server.url}/predict?data=spam&model=linear&v=1")
    page.locator(".trying .answer strong").get_by_text("spam", exact=True).wait_for()
    box = page.get_by_label("A sentence to try")
    box.fill("")
    learner.sees("Type something first")
    box.press_sequentially("see you at home <b>zxqv")
    learner.sees("'zxqv'")
    assert page.locator(".trying .answer strong").inner_text() != "spam"
    assert page.locator(".trying .message").inner_text() == "see you at home <b>zxqv"
