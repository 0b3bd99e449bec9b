import re
from urllib.parse import urlencode

import numpy as np
from PIL import Image, ImageColor
from playwright.sync_api import expect
from sklearn.neighbors import KNeighborsClassifier

from lab.figures.colours import CLASSES
from lab.sharing.link import read_link


def test_a_slider_redraws_and_a_matrix_cell_and_a_zoom_show_on_the_map(learner, server):
    page = learner.page
    page.goto(f"{server.url}/train")
    learner.pick("Model", "Decision tree")
    learner.sees_picture(1, 6)
    learner.slide("Depth", "ArrowLeft", 1)
    learner.sees_picture(2, 5)
    page.wait_for_url(re.compile("model.depth=5"))
    page.locator(".stGraphVizChart").get_by_text("latitude ≤").first.wait_for()
    page.locator(".live-map").click()
    learner.sees("the model says")
    with page.expect_download() as download:
        learner.press("Save the picture as PNG")
    pixels = np.asarray(Image.open(download.value.path()).convert("RGBA")).reshape(-1, 4)
    assert pixels[:, 3].min() == 255
    assert all((pixels[:, :3] == ImageColor.getrgb(colour)).all(axis=1).sum() > 500 for colour in CLASSES[:2])

    learner.go("Evaluate")
    page.get_by_role("tab", name="Confusion matrix").click()
    page.locator(".heatmap-label").first.wait_for()
    drawing, matrix = (page.locator(".js-plotly-plot").nth(place) for place in (0, 1))
    cell = matrix.locator(".heatmap-label text").nth(1)
    count, box = cell.text_content(), cell.bounding_box()
    page.mouse.click(box["x"] + 3, box["y"] + 3)
    drawing.get_by_text(f"'outside' predicted as 'inside' ({count})").wait_for()
    learner.settle()
    box = drawing.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 50, box["y"] + 100)
    page.mouse.down()
    page.mouse.move(box["x"] + 170, box["y"] + 200, steps=6)
    page.mouse.up()
    learner.button("Zoom out").wait_for()
    learner.settle()
    left, right = drawing.evaluate("plot => plot.layout.xaxis.range")
    assert 0.05 < right - left < 0.25


def test_the_mistakes_follow_a_dragged_threshold_and_it_is_set_on_release(learner, server):
    page, query = learner.page, {"data": "moons", "data.noise": "0.4", "model": "neighbours", "v": "1"}
    query |= {"model.k": "15", "model.scaling": "false"}
    training, held = map(read_link(query, []).spec.rows, ("training", "validation"))
    chances = KNeighborsClassifier(15).fit(training.features, training.targets).predict_proba(held.features)[:, 1]
    page.goto(f"{server.url}/evaluate?{urlencode(query)}")
    learner.sees("Verdict")
    learner.calm()

    def shows(threshold):
        said, actual = chances > threshold, held.targets == 1
        expect(page.locator("[data-part=value]")).to_have_text(f"{threshold:.0%}")
        expect(page.locator("[data-part=misses]")).to_have_text(str(np.sum(actual & ~said)))
        expect(page.locator("[data-part=alarms]")).to_have_text(str(np.sum(said & ~actual)))

    box = page.locator(".threshold-plot").bounding_box()
    left, width, middle = box["x"], box["width"], box["y"] + box["height"] / 2
    page.mouse.move(left + width / 2, middle)
    page.mouse.down()
    for threshold in (0.8, 0.2):
        page.mouse.move(left + threshold * width, middle, steps=4)
        shows(threshold)
    assert "threshold 20%" not in page.inner_text("body")
    page.mouse.up()
    learner.sees("threshold 20%")
    for _ in range(3):
        page.get_by_role("slider", name="Threshold").press("ArrowRight")
    learner.sees("threshold 23%")
    learner.calm()

    touch = page.context.new_cdp_session(page)
    for kind, places in (("touchStart", [0.23]), ("touchMove", [0.4]), ("touchMove", [0.65]), ("touchEnd", [])):
        points = [{"x": left + place * width, "y": middle} for place in places]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    learner.sees("threshold 65%")
    learner.calm()
    page.get_by_role("button", name="Undo").click()
    learner.sees("threshold 23%")
    shows(0.23)


def test_predict_follows_the_training_and_leaves_typing_and_a_file_alone(learner, server):
    page = learner.page
    page.goto(f"{server.url}/predict?data=moons&model=network&model.epochs=100000&v=1")
    status = page.get_by_text(re.compile("You see the model at epoch"))
    page.locator("input[type=file]").set_input_files(
        {"name": "new.csv", "mimeType": "text/csv", "buffer": b"x,y\n0,1\n"}
    )
    learner.button("Download 1 prediction").wait_for()
    learner.settle()
    held = page.get_by_text("These predictions come from").inner_text()
    box = page.get_by_label("x", exact=True)
    box.fill("0.12")
    for _ in range(2):
        expect(status).not_to_have_text(status.inner_text(), timeout=90_000)
    learner.settle()
    expect(box).to_be_focused()
    assert box.input_value() == "0.12" and page.get_by_text("These predictions come from").inner_text() == held
    learner.press("Stop here")
    status.wait_for(state="detached")
    learner.button("Download 1 prediction").wait_for()
