import re

from tests.browser.harness import Learner
from tests.kit import until

NOISY_TREE = "?data=singapore&data.label_noise=0.2&model=tree&model.depth=20&v=1"


def test_the_demo_from_a_link_to_an_adopted_depth_and_a_locked_link(learner, server, browser):
    page = learner.page
    page.goto(f"{server.url}/{NOISY_TREE}")
    learner.sees(re.compile("Verdict: .* overfitting"))
    learner.go("Overfitting")
    learner.press("Where is the model really wrong?")
    learner.sees("The best possible score is 80.0%")
    until(lambda: page.locator(".js-plotly-plot image").count() == 2)  # invented land, and drowned
    page.get_by_role("button", name="All questions").click()
    learner.press("How flexible should my model be?")
    learner.sees("does best on new rows")
    learner.settle()
    box = page.locator(".js-plotly-plot .scatterlayer .trace").last.locator(".point").nth(3).bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.wait_for_url(re.compile("model.depth=4"))

    learner.go("Share")
    learner.pick("Controls to lock", "Model: Depth")
    page.keyboard.press("Escape")
    learner.sees("lock=model.depth")
    pupil = Learner(browser.new_context().new_page())
    pupil.page.goto(page.locator("code").inner_text())
    pupil.sees_picture(1, 4)
    assert pupil.slider("Depth").is_disabled()
    pupil.page.context.close()


def test_the_slider_moves_everything_and_a_stop_becomes_your_model(learner, server):
    page = learner.page
    page.goto(f"{server.url}/overfitting{NOISY_TREE}")
    page.wait_for_selector(".flexibility[data-kind=flexible]")

    def shown():
        line = page.locator(".flexibility .stop.shown .model").get_attribute("d")
        return line, *page.locator(".flexibility-scores strong, .flexibility-words p").all_inner_texts()

    before = shown()
    learner.slider("Flexibility").press("Home")
    page.wait_for_selector(".flexibility[data-kind=simple]")
    assert len(before) == 5 and all(old != new for old, new in zip(before, shown(), strict=True))

    page.get_by_role("radio", name="Your experiment").click()
    learner.sees("Depth: 20")
    learner.calm()
    learner.slide("Flexibility", "ArrowLeft", 2)
    learner.press("Use this model")
    page.wait_for_url(re.compile("model.depth=12"))
    learner.sees("You are using this model")
