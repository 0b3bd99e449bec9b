import csv

from playwright.sync_api import expect


def test_a_mistake_leads_to_its_explanation_and_back(learner, server):
    page = learner.page
    page.goto(f"{server.url}/evaluate?data=clinic&model=linear&v=1")
    page.get_by_role("radio", name="Mistakes").click()
    first = page.locator(".grid tbody tr").first
    first.wait_for()
    learner.calm()
    with page.expect_download() as download:
        page.get_by_role("button", name="rows as CSV").click()
    header, *lines = csv.reader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
    assert header[:5] == ["Row", "Actual", "Predicted", "Confidence", "blood_test"]
    learner.sees(f"The model gets {len(lines)} rows of 1,600 wrong")
    number = lines[0][0]
    expect(first).to_contain_text(number)
    first.get_by_role("button").click()
    page.get_by_role("heading", name="Explain", exact=True).wait_for()
    learner.sees(f"Row {number}")
    learner.go("Evaluate")
    expect(first).to_contain_text(number)
    page.get_by_role("radio", name="Who does it fail?").click()
    expect(page.locator(".subgroups .largest")).to_contain_text("island")


def test_a_phone_shows_the_answers_without_scrolling_sideways(learner, server):
    page = learner.page
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{server.url}/evaluate?data=clinic&model=linear&v=1&show=mistakes")
    box, sheet = (page.locator(each).bounding_box() for each in (".grid th:has-text('Confidence')", ".grid-sheet"))
    assert box["x"] + box["width"] <= sheet["x"] + sheet["width"]
