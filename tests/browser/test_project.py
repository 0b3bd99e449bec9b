"""The learner's work across reloads, tabs and lessons."""

import re

from tests.browser.harness import Learner


def draw(learner, points):
    picture = learner.page.locator(".live-map")
    box = picture.bounding_box()
    for n in range(points):
        picture.click(position={"x": box["width"] * (0.4 + n / 50), "y": box["height"] * 0.3})
    learner.calm()


def test_reloading_an_older_tab_keeps_the_newer_drawing_but_a_link_is_followed(server, learner):
    learner.page.goto(f"{server.url}/data?data=drawing&model=tree&v=2")
    learner.sees("10 rows")
    learner.settle()
    older_address, other = learner.page.url, Learner(learner.page.context.new_page())
    other.page.goto(f"{server.url}/train")
    other.sees_picture(1, 1)
    draw(other, 5)
    learner.page.reload()
    learner.sees("15 rows")
    other.page.goto(older_address.replace("model=tree", "model=tree&ref=chat"))
    other.sees("10 rows")
    other.press("Back to your drawing of 15 points")
    other.sees("15 rows")


def test_a_threshold_outlasts_a_reload_and_a_lesson_in_another_tab(server, learner):
    learner.page.goto(f"{server.url}/evaluate?data=breast_cancer&model=linear&v=1")
    learner.page.get_by_role("slider", name="Threshold").press("End")
    learner.page.wait_for_url(re.compile("threshold=0.99"))
    in_lesson = Learner(learner.page.context.new_page())
    in_lesson.page.goto(f"{server.url}/lessons?lesson=examples&step=2")
    in_lesson.page.locator(".st-key-options button").first.click()
    in_lesson.sees_picture(1, 1)
    learner.page.reload()
    learner.calm()
    accuracy = learner.page.locator(".card strong").first.inner_text()
    learner.go("Train")
    learner.sees_picture(1, 1)
    card = learner.page.locator(".live-scores > div").nth(1).inner_text()
    assert "threshold 99%" in card and accuracy in card
    assert "outside" in in_lesson.page.locator(".live-legend").inner_text()
