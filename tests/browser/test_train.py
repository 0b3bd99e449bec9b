import re

from tests.kit import until


def test_controls_that_load_late_show_the_settings_in_hand(learner, server):
    page, held = learner.page, []
    page.route(re.compile("/static/js/(Selectbox|ButtonGroup)"), lambda route: held.append(route))
    page.goto(f"{server.url}/overfitting?data=moons&model=tree&instrument=complexity&v=1")
    learner.sees("Validation is best")
    learner.press("Glossary")  # the page runs again before they have arrived
    learner.settle()
    for route in held:
        route.continue_()
    page.keyboard.press("Escape")
    assert page.get_by_role("combobox", name="Model").input_value() == "Decision tree"
    assert page.get_by_role("radio", name="Complexity").is_checked()


def test_the_live_view_connects_though_the_page_changed_while_it_loaded(learner, server):
    held = []
    learner.page.route("**/live/scripts/view.js", lambda route: held.append(route))
    learner.page.goto(server.url)
    learner.sees("Connecting…")
    learner.pick("Model", "Decision tree")
    learner.sees("Tree of depth 6")
    held[0].continue_()
    learner.sees_picture(1, 6)


def test_train_waits_for_a_setting_that_was_typed_just_before(learner, server):
    learner.page.goto(f"{server.url}/?model.epochs=20&v=1")
    learner.sees("watch it learn")
    learner.page.get_by_label("Hidden layers", exact=True).fill("3")
    learner.press("Train")
    learner.sees("2-3-1 network")
    learner.sees_picture(1, 20)


def test_a_drawn_stroke_retrains_the_model(learner, server):
    page = learner.page
    page.goto(f"{server.url}/data")
    page.get_by_role("button", name="Draw your own").click()
    learner.sees("Draw your own · 6 training")
    learner.go("Train")
    learner.pick("Model", "Nearest neighbours")
    learner.sees_picture(1, 1)
    page.get_by_role("radio", name="■ C").check()
    box = page.locator(".live-map").bounding_box()
    page.mouse.move(box["x"] + 190, box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + 290, box["y"] + 60, steps=20)
    page.mouse.up()
    until(lambda: "· 6 training" not in page.inner_text("body"))
    page.get_by_role("radio", name="Ask the model").check()
    page.mouse.click(box["x"] + 220, box["y"] + 45)
    learner.sees("the model says 'C'")
