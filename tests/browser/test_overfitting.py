import re

from tests.browser.harness import Learner
from tests.kit import until

NOISY_TREE = "?data=singapore&data.label_noise=0.2&model=tree&model.depth=20&v=1"


def test_the_demo_from_a_link_to_an_adopted_depth_and_a_locked_link(learner, server, browser):
    page = learner.page
    page.goto(f"{server.url}/{NOISY_TREE}")
    learner.sees(re.compile("Verdict: .* overfitting"))
    learner.go("Overfitting")
    learner.press("Reveal the truth")
    learner.sees("where the noise allows 80.0%")
    until(lambda: page.locator(".js-plotly-plot image").count() == 2)  # invented land, and drowned
    page.get_by_role("radio", name="Complexity").click()
    learner.sees("Too flexible")
    learner.settle()
    box = page.locator(".js-plotly-plot .scatterlayer .trace").last.locator(".point").nth(3).bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    learner.sees("Tree of depth 4")
    page.wait_for_url(re.compile("model.depth=4"))

    learner.go("Share")
    learner.pick("Controls to lock", "Model: Depth")
    page.keyboard.press("Escape")
    learner.sees("lock=model.depth")
    pupil = Learner(browser.new_context().new_page())
    pupil.page.goto(page.locator("code").inner_text())
    pupil.sees_picture(1, 4)
    assert pupil.slider("Depth").count() == 0
    pupil.page.context.close()
