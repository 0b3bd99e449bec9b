import re


def test_controls_that_load_late_show_the_settings_in_hand(learner, server):
    page, held = learner.page, []
    page.route(re.compile("/static/js/(Selectbox|ButtonGroup)"), lambda route: held.append(route))
    page.goto(f"{server.url}/train?data=moons&model.activation=tanh&model.inputs=sines&v=1")
    page.get_by_text("More settings").click()
    learner.sees("Batch size")
    learner.press("Glossary")  # the page runs again before they have arrived
    learner.settle()
    for route in held:
        route.continue_()
    page.keyboard.press("Escape")
    assert page.get_by_role("combobox", name="Activation").input_value() == "Tanh"
    assert page.locator("button", has_text="Sines").get_attribute("aria-pressed") == "true"


def test_the_live_view_connects_though_the_page_changed_while_it_loaded(learner, server):
    held = []
    learner.page.route("**/live/scripts/view.js", lambda route: held.append(route))
    learner.page.goto(f"{server.url}/train")
    learner.sees("Connecting…")
    learner.pick("Model", "Decision tree")
    learner.sees("Decision tree.")
    held[0].continue_()
    learner.sees_picture(1, 6)


def test_train_waits_for_a_typed_setting_and_does_not_start_if_it_is_refused(learner, server):
    page = learner.page
    page.goto(f"{server.url}/train?model.epochs=20&v=1")
    learner.sees("watch it learn")
    page.get_by_text("More settings").click()
    for label, bad, good in (("Epochs", "0", "20"), ("Hidden layers", "8, abc", "3")):
        page.get_by_label(label, exact=True).fill(bad)
        learner.press("Train")
        learner.sees("That setting cannot be used")
        learner.settle()
        assert learner.button("Reset").is_disabled()
        page.get_by_label(label, exact=True).fill(good)
    learner.press("Train")
    learner.sees_picture(1, 20)
    assert "2, 3, 1" in page.locator(".live-network .live-stack").get_attribute("aria-label")


def spot(page, across, up):
    """The pixel at those shares of a square map."""
    box = page.locator(".live-map").bounding_box()
    side = min(box["width"] - 60, box["height"] - 40)
    left, top = box["x"] + 55 + (box["width"] - 60 - side) / 2, box["y"] + 4 + (box["height"] - 40 - side) / 2
    return left + across * side, top + (1 - up) * side


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=12)
    page.mouse.up()


def test_points_are_drawn_and_moved_and_the_model_follows(learner, server):
    page = learner.page
    page.goto(f"{server.url}/train?data=drawing&model=neighbours&model.k=1&split=100/0/0&v=1")
    learner.sees_picture(1, 1)
    page.get_by_role("radio", name="■ C").check()
    page.mouse.click(*spot(page, 0.9, 0.1), button="right")
    drag(page, spot(page, 0.1, 0.9), spot(page, 0.3, 0.9))
    drag(page, spot(page, 0.214, 0.357), spot(page, 0.95, 0.95))  # an A, into the corner of the Bs
    page.get_by_role("radio", name="Ask the model").check()
    for place, answer in (((0.2, 0.9), "C"), ((0.96, 0.96), "A"), ((0.9, 0.1), "B")):
        page.mouse.click(*spot(page, *place))
        learner.sees(f"the model says '{answer}'")


def test_the_answer_follows_the_probe_while_it_is_dragged_or_moved_by_keys(learner, server):
    page = learner.page
    page.goto(f"{server.url}/train?data=drawing&model=neighbours&model.k=1&v=1")
    learner.sees_picture(1, 1)
    page.get_by_role("radio", name="Ask the model").check()
    learner.sees("Drag me")
    page.locator(".live-probe").hover()
    page.mouse.down()
    learner.sees("the model says 'A'")
    page.mouse.move(*spot(page, 0.8, 0.8), steps=5)
    learner.sees("the model says 'B'")
    page.mouse.up()
    for key in ("Shift+ArrowLeft", "Shift+ArrowDown") * 6:
        page.locator(".live-probe").press(key)
    learner.sees("x -0.63, y -0.63")


def test_a_pinned_run_stands_beside_a_changed_network_also_after_a_reload(learner, server):
    page = learner.page
    page.goto(f"{server.url}/train?data=moons&model.layers=2&model.epochs=30&v=1")
    learner.press("Train")
    learner.sees_picture(1, 30)
    for _ in range(5):  # faster than the server answers
        page.locator(".live-chart").dispatch_event("keydown", {"key": "ArrowLeft"})
    learner.sees_picture(1, 25)
    for name in ("Pin this run", "More neurons in layer 1", "Add a layer"):
        learner.press(name)
    learner.sees("2 → 3, 3")
    learner.press("Train")
    learner.sees_picture(2, 30)
    learner.settle()
    page.reload()
    page.wait_for_selector('.live-pin[data-step="25"]')
    learner.sees("2 → 3, 3")
    assert "pinned run" in page.inner_text(".live-legend")


def test_a_slider_stays_in_place_when_it_reaches_one_step(learner, server):
    learner.page.goto(f"{server.url}/train?data=moons&model=tree&model.depth=3&v=1")
    learner.sees_picture(1, 3)
    before = learner.slider("Depth").bounding_box()
    learner.slide("Depth", "Home", 1)
    learner.page.wait_for_selector('.live[data-picture$=":1"]')
    assert learner.slider("Depth").bounding_box() == before
