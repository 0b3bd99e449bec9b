import pytest
from PIL import Image, ImageColor

from lab.evaluate.formatting import format_score
from lab.experiment.presets import RECIPE
from lab.notices import percent
from lab.paths import PAGES
from tests.kit import pipeline_for, slow, until


def test_the_recipe_from_the_first_click_to_the_test_set(learner, server):
    page = learner.page
    page.goto(f"{server.url}/train")
    learner.sees("76,673")
    for part in ("[data-do=train]", ".live-map", ".live-chart", ".live-scores"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] <= 768

    page.select_option(".live-speed select", "medium")  # or it could finish while other pages are visited
    learner.press("Train")
    until(lambda: learner.epoch > 30)
    learner.go("Data")
    learner.go("Train")
    page.reload()
    learner.press("Pause")
    learner.sees("Paused")
    paused_at = learner.epoch
    learner.press("Step")
    learner.sees_picture(1, paused_at + 1)

    chart = page.locator(".live-chart").bounding_box()
    page.mouse.move(chart["x"] + 120, chart["y"] + 80)
    page.mouse.down()
    page.mouse.move(chart["x"] + 66, chart["y"] + 80, steps=4)
    page.mouse.up()
    learner.sees("Looking back")
    page.wait_for_timeout(300)
    kept = learner.epoch
    assert 0 < kept < paused_at
    learner.sees_picture(1, kept)
    _, loss, _, accuracy = pipeline_for(RECIPE).advance(kept, True).curves[0, -1]
    scores = page.inner_text(".live-scores")
    assert f"Validation accuracy\n{percent(accuracy)}" in scores and format_score("loss", loss) in scores
    learner.press(f"Keep the model at epoch {kept}")

    learner.go("Evaluate")
    learner.sees(f"Run 1: Neural network with 5 layers, epoch {kept} · Test set sealed")
    learner.sees(f"mistakes ({round(240 * (1 - accuracy))})")
    page.get_by_role("radio", name="Test").click()
    page.get_by_role("button", name="Open the test set").click()
    learner.sees("First opening")
    page.reload()
    learner.sees("Test openings: 1")


def test_a_chart_follows_the_theme_and_is_saved_as_a_picture(learner, server):
    page = learner.page
    page.goto(f"{server.url}/data?data=moons&v=1")

    def brightness_of_ink():
        ink = page.locator(".js-plotly-plot .xtitle").evaluate("title => title.style.fill")
        return sum(ImageColor.getrgb(ink)) / 3

    assert brightness_of_ink() < 100
    grown = "plot => [...'lrtb'].filter(side => plot._fullLayout._size[side] > plot.layout.margin[side])"
    assert page.locator(".js-plotly-plot").evaluate(grown) == []  # or Plotly has drawn it twice
    page.emulate_media(color_scheme="dark")
    until(lambda: brightness_of_ink() > 200)
    page.locator(".plot").hover()
    with page.expect_download() as download:
        learner.press("Save the chart as PNG")
    assert max(Image.open(download.value.path()).convert("RGB").getpixel((0, 0))) < 50


@pytest.mark.parametrize(
    "address", [each if each in ("", "train", "overfitting", "share") else slow(each) for each in PAGES]
)
def test_a_deep_link_works_as_the_first_visit_and_fits_a_phone(learner, server, address):
    learner.page.set_viewport_size({"width": 390, "height": 800})
    learner.page.goto(f"{server.url}/{address}")
    learner.page.get_by_role("heading", level=1).wait_for()
    assert learner.page.locator(".bar [aria-current]").first.get_attribute("href") == f"./{address}"
    learner.settle()
    assert "not found" not in learner.page.inner_text("body")
    assert learner.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_an_own_table_from_upload_to_downloaded_predictions(learner, server):
    page, name = learner.page, "![x](http://127.0.0.1:1/x) <b>size</b>"
    rows = "".join(f"{n % 7}.{n % 10},{'ab'[n % 2]},{'big' if n % 7 + n % 3 > 4 else 'small'}\n" for n in range(70))

    def upload(text):
        page.locator("input[type=file]").set_input_files(
            {"name": "own.csv", "mimeType": "text/csv", "buffer": text.encode()}
        )

    page.goto(f"{server.url}/data")
    page.get_by_role("radio", name="Your own").click()
    upload("a,b\n")
    learner.sees("no rows of data")
    assert "Singapore" in page.inner_text("[data-stage=data]")
    upload(f"{name},kind,answer\n{rows}")
    page.locator("[data-stage=data]", has_text="own.csv").wait_for()
    learner.sees("What do you want to predict?")
    learner.press("answer")
    learner.sees("What the model sees")
    assert name in page.inner_text("body")
    learner.go("Predict")
    learner.sees("The model says")
    upload(f"kind,{name}\na,6.5\nb,0.1\n")
    with page.expect_download() as download:
        learner.press("Download 2 predictions")
    assert [line.split(",")[2] for line in download.value.path().read_text(encoding="utf-8").splitlines()[1:]] == [
        "big",
        "small",
    ]
