"""The first minute, the bar, and projector mode."""

from tests.kit import until


def fits(page, selector):
    box = page.locator(selector).first.bounding_box()
    return box["y"] + box["height"] <= page.viewport_size["height"]


def test_a_newcomer_trains_on_home_follows_the_next_steps_and_comes_back(learner, server):
    page, loads = learner.page, []
    page.goto(server.url)
    page.on("load", loads.append)
    page.locator("[data-do=train]:enabled").wait_for()
    assert page.locator(".way").count() == 4
    assert all(fits(page, part) for part in ("[data-do=train]", ".live-map", ".way.teach"))
    learner.press("Train")
    page.wait_for_function("Number(document.querySelector('.live').dataset.picture?.split(':')[1]) > 20")
    learner.press("Pause")

    page.get_by_role("link", name="Explore").click()
    page.locator(".bar .done[data-stage=train]").wait_for()
    for title in ("Evaluate", "Cross-validate", "Compare", "Overfitting", "Predict", "Explain"):
        page.locator("a.next").click()
        page.get_by_role("heading", name=title, exact=True).wait_for()
        learner.settle()
    assert page.locator(".bar .done").count() == 5
    page.go_back()
    page.get_by_role("heading", name="Predict", exact=True).wait_for()
    learner.settle()
    assert loads == []  # no link has loaded the page again

    page.goto(server.url)
    assert fits(page, ".way.teach")
    page.get_by_role("link", name="Go on where you were").click()
    page.get_by_role("heading", name="Predict", exact=True).wait_for()


def test_a_projector_shows_only_the_picture_and_is_driven_by_keys(learner, server):
    page = learner.page
    page.goto(f"{server.url}/train?data=moons&model.layers=8&model.epochs=100000&v=2")
    page.locator("[data-do=train]:enabled").wait_for()
    model = page.get_by_role("combobox", name="Model")
    model.wait_for()
    page.keyboard.press("p")
    model.wait_for(state="hidden")
    assert not page.locator(".bar ol").is_visible() and fits(page, ".live-map")
    page.keyboard.press("Space")
    until(lambda: learner.epoch > 5)
    page.keyboard.press("Space")
    page.locator("[data-do=train]:enabled").wait_for()
    page.keyboard.press("PageDown")
    page.get_by_role("heading", name="Evaluate", exact=True).wait_for()

    page.goto(f"{server.url}/train?data=moons&model=tree&model.depth=3&v=2")
    depth = page.locator(".live input[type=range]").first
    before = int(depth.input_value())
    page.keyboard.press("ArrowRight")
    until(lambda: int(depth.input_value()) == before + 1)
    page.keyboard.press("Escape")
    model.wait_for()


def test_the_way_to_own_data_stays_open_while_a_table_is_pasted(learner, server):
    page = learner.page
    page.goto(server.url)
    page.get_by_role("link", name="Use your own data").click()
    page.get_by_text("Paste a table").click()
    cells = page.get_by_label("Copy cells in a spreadsheet")
    cells.fill("\n".join(["size\tweight\tkind", *(f"{row % 7}\t{row % 11}\t{'ab'[row % 2]}" for row in range(60))]))
    cells.blur()
    learner.settle()
    learner.button("Use this table").click(timeout=10_000)
    learner.sees("How your file is read")
