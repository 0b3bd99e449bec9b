import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import Expect

from lab.paths import APP_ROOT
from tests.browser.harness import Learner, find_browser

# Notes every stream, so that a test can see whether the camera is still on.
WATCH_CAMERA = """
const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
window.tracks = [];
navigator.mediaDevices.getUserMedia = async (wanted) => {
  const stream = await ask(wanted);
  tracks.push(...stream.getTracks());
  return stream;
};
"""
DROPPED = """(files) => {
  const transfer = new DataTransfer();
  for (const [name, bytes, type] of files) transfer.items.add(new File([new Uint8Array(bytes)], name, { type }));
  return transfer;
}"""
CAMERA_IS_OFF = "tracks.length && tracks.every((track) => track.readyState === 'ended')"
expect = Expect()  # with a timeout of its own
expect.set_options(timeout=60_000)


def jpeg(pixels, **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", **options)
    return file.getvalue()


def file_of(name, content, kind="image/jpeg"):
    return {"name": name, "mimeType": kind, "buffer": content}


def card(page, name):
    return page.get_by_role("group", name=name, exact=True)


def tiles(page, name):
    return card(page, name).locator("[data-id]")


@pytest.fixture
def filming(browser, tmp_path):
    random, film = np.random.default_rng(0), tmp_path / "camera.mjpeg"
    frames = (random.integers(0, 255, (6, 8, 3), np.uint8).repeat(40, 0).repeat(40, 1) for _ in range(1500))
    film.write_bytes(b"".join(map(jpeg, frames)))
    flags = [
        "--disable-gpu",
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        f"--use-file-for-fake-video-capture={film}",
    ]
    with_camera = browser.browser_type.launch(executable_path=find_browser(), args=flags)
    page, faults = with_camera.new_page(viewport={"width": 1366, "height": 768}), []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.add_init_script(WATCH_CAMERA)
    yield Learner(page)
    with_camera.close()
    assert faults == []


def test_recording_training_and_leaving_with_the_camera(filming, server):
    page = filming.page
    page.goto(f"{server.url}/studio")
    touch = page.context.new_cdp_session(page)

    def finger_down():
        box = filming.button("Hold to record").bounding_box()
        point = {"x": box["x"] + 20, "y": box["y"] + 20}
        touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [point]})

    mouse, space = (page.mouse.down, page.mouse.up), (lambda: page.keyboard.down(" "), lambda: page.keyboard.up(" "))
    finger = finger_down, lambda: touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    for name, ways in (("Class 1", (mouse, space)), ("Class 2", (finger, mouse))):
        card(page, name).get_by_role("button", name="Camera", exact=True).click()
        expect(filming.button("Hold to record")).to_be_enabled()
        for take, (press, release) in enumerate(ways, 1):
            filming.button("Hold to record").hover()
            press()
            card(page, name).get_by_role("button", name=f"from recording {take}").nth(2).wait_for()  # while it is held
            release()
            expect(card(page, name)).to_contain_text("second recording" if take == 1 else "third recording")
    filming.press("Close camera")
    page.wait_for_function(CAMERA_IS_OFF)
    filming.press("Undo")
    expect(card(page, "Class 2").get_by_role("button", name="from recording 2")).to_have_count(0)
    filming.press("Redo")
    expect(card(page, "Class 2")).to_contain_text("third recording")
    filming.press("Train")
    filming.sees("hidden examples right")
    card(page, "Class 1").get_by_role("button", name="Camera", exact=True).first.click()
    expect(filming.button("Hold to record")).to_be_enabled()
    filming.go("Evaluate")
    page.wait_for_function(CAMERA_IS_OFF)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (
            "delete Navigator.prototype.mediaDevices; Object.defineProperty(self, 'isSecureContext', {value: false})",
            "only over HTTPS",
        ),
        (
            "navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', 'NotAllowedError'));",
            "no permission",
        ),
    ],
)
def test_a_withheld_camera_says_why_and_the_phones_own_app_works(learner, server, script, reason):
    page = learner.page
    page.add_init_script(script)
    page.goto(f"{server.url}/studio")
    learner.button("Camera").first.click()
    learner.sees(reason)
    page.locator("input[capture]").set_input_files(file_of("shot.jpg", jpeg(np.zeros((30, 40, 3), np.uint8))))
    expect(tiles(page, "Class 1")).to_have_count(1)


def test_files_are_upright_and_one_can_be_moved_and_removed(learner, server):
    page, fetched = learner.page, []
    page.on("request", lambda request: "/live/examples/photos/" in request.url and fetched.append(request.url))
    page.goto(f"{server.url}/studio")
    on_its_side = np.zeros((1500, 2000, 3), np.uint8)
    on_its_side[:, :1000, 0] = 255  # turned clockwise, the left half is the top
    on_its_side[:, :200, 2] = on_its_side[:, -200:, 2] = 255  # outside the middle square
    (turned := Image.Exif())[0x0112] = 6
    card(page, "Class 1").locator("input[multiple]").set_input_files(file_of("a.jpg", jpeg(on_its_side, exif=turned)))
    address = tiles(page, "Class 1").locator("img").get_attribute("src")
    photo = np.asarray(Image.open(io.BytesIO(page.request.get(address).body())))
    assert np.allclose(photo[[2, 2, -3, -3], [2, -3, 2, -3]], [(255, 0, 0)] * 2 + [(0, 0, 0)] * 2, atol=25)

    heic = (APP_ROOT / "tests/reading/upright.heic").read_bytes()
    files = [["notes.jpg", list(b"no picture"), "image/jpeg"], ["b.heic", list(heic), "image/heic"]]
    card(page, "Class 1").dispatch_event("drop", {"dataTransfer": page.evaluate_handle(DROPPED, files)})
    expect(tiles(page, "Class 1")).to_have_count(2)
    learner.sees("notes.jpg cannot be read")
    learner.settle()
    assert len(fetched) == len(set(fetched))
    tiles(page, "Class 1").first.drag_to(card(page, "Class 2"))
    expect(tiles(page, "Class 2")).to_have_count(1)
    tiles(page, "Class 1").press("Enter")
    learner.button("Move to Class 2").press("Enter")
    expect(tiles(page, "Class 2")).to_have_count(2)
    tiles(page, "Class 2").first.press("Delete")
    expect(tiles(page, "Class 2")).to_have_count(1)
    page.reload()
    expect(tiles(page, "Class 2")).to_have_count(1)


def test_sentences_are_typed_pasted_and_trained_on(learner, server):
    page = learner.page
    page.goto(f"{server.url}/studio")
    page.get_by_role("radio", name="Sentences").click()
    for number, name in enumerate(("<b>good</b>", "bad"), 1):
        page.locator(".studio-class textarea").first.wait_for()
        card(page, f"Class {number}").get_by_label("Class name").fill(name)
        box = page.get_by_label("New sentences").nth(number - 1)
        box.fill("\n".join(f"a {name} {thing}" for thing in ("day", "film", "meal", "book", "song", "game")))
        box.press("Enter")
        expect(tiles(page, name)).to_have_count(6)
    expect(tiles(page, "<b>good</b>").first).to_have_text("a <b>good</b> game")
    learner.press("Add a class")
    card(page, "Class 3").get_by_label("Class name").fill("BAD")
    box = page.get_by_label("New sentences").last
    assert box.evaluate("(box) => box.scrollHeight <= box.clientHeight")  # the placeholder fits
    page.keyboard.press("Enter")
    learner.sees("Choose another name")
    learner.press("Train")
    learner.sees("2 of 2 hidden examples")
    page.locator(".trying textarea").fill("a good or bad day")
    legend = page.locator(".word-key")
    assert legend.locator("span").first.bounding_box()["x"] == legend.bounding_box()["x"]  # on a line of its own
    learner.press("Remove the class bad")
    learner.sees("at least two classes")
    learner.press("Undo")
    expect(tiles(page, "bad")).to_have_count(6)


def test_photos_outlast_a_failed_request_and_a_browser_that_draws_nothing(learner, server):
    page, failures = learner.page, ["abort", 503]

    def flaky(route):
        if route.request.method != "PUT" or not failures:
            route.continue_()
        elif (failure := failures.pop()) == "abort":
            route.abort()
        else:
            route.fulfill(status=failure)

    page.route("**/live/examples/photos?*", flaky)
    page.add_init_script("CanvasRenderingContext2D.prototype.drawImage = () => {};")
    page.goto(f"{server.url}/studio")
    files = [file_of(f"{n}.jpg", jpeg(np.full((300, 400, 3), 40 * n, np.uint8))) for n in range(5)]
    card(page, "Class 1").locator("input[multiple]").set_input_files(files)
    expect(tiles(page, "Class 1")).to_have_count(5)
    assert not failures and not card(page, "Class 1").locator(".studio-messages").inner_text()
