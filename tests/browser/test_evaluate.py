import numpy as np
from PIL import Image, ImageColor

from lab.figures.colours import CLASSES


def test_a_slider_redraws_and_a_matrix_cell_and_a_zoom_show_on_the_map(learner, server):
    page = learner.page
    page.goto(server.url)
    learner.pick("Model", "Decision tree")
    learner.sees_picture(1, 6)
    learner.slide("Depth", "ArrowLeft", 1)
    learner.sees_picture(2, 5)
    learner.sees("Tree of depth 5")
    page.locator(".stGraphVizChart").get_by_text("latitude ≤").first.wait_for()
    page.locator(".live-map").click()
    learner.sees("the model says")
    with page.expect_download() as download:
        learner.press("Save the picture as PNG")
    pixels = np.asarray(Image.open(download.value.path()).convert("RGBA")).reshape(-1, 4)
    assert pixels[:, 3].min() == 255
    assert all((pixels[:, :3] == ImageColor.getrgb(colour)).all(axis=1).sum() > 500 for colour in CLASSES[:2])

    learner.go("Evaluate")
    drawing, matrix = (page.locator(".js-plotly-plot").nth(place) for place in (0, 1))
    cell = matrix.locator(".heatmap-label text").nth(1)
    count, box = cell.text_content(), cell.bounding_box()
    page.mouse.click(box["x"] + 3, box["y"] + 3)
    drawing.get_by_text(f"'outside' taken for 'inside' ({count})").wait_for()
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
