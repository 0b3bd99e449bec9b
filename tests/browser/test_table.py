"""Sorting, filtering and saving the rows, and a new column that reaches Predict."""

import pandas as pd
from playwright.sync_api import expect


def test_rows_are_sorted_filtered_and_saved_by_keyboard(server, learner):
    page = learner.page
    page.goto(f"{server.url}/table?data=penguins&model=tree&v=2")
    page.get_by_role("radio", name="Rows", exact=True).click()
    learner.sees("Rows 1 to 12 of 344")
    page.get_by_label("Filter island").select_option("=Dream")
    learner.sees("of 124 found in 344")
    box = page.get_by_label("Filter body_mass_g")
    box.press_sequentially("heavy")
    learner.sees("The filter for body_mass_g is not used.")
    box.fill("> 4500")
    expect(box).to_have_attribute("aria-invalid", "false")
    expect(box).to_be_focused()
    for _ in range(2):
        learner.button("body_mass_g").press("Enter")
    expect(page.locator(".grid tbody tr").first).to_contain_text("4800")
    learner.settle()
    with page.expect_download() as download:
        page.get_by_role("button", name="rows as CSV").click()
    saved = pd.read_csv(download.value.path())
    assert saved.body_mass_g.is_monotonic_decreasing and saved.body_mass_g.min() > 4500
    assert saved.species.isna().tolist() == (saved.Part == "Test").tolist()
    learner.press("Show all rows")
    learner.button("Last rows").press("Enter")
    learner.sees("Rows 337 to 344 of 344")


def test_a_name_typed_just_before_the_click_counts_and_predict_asks_only_for_the_originals(server, learner):
    page = learner.page
    page.goto(f"{server.url}/table?data=penguins&model=tree&v=2")
    page.get_by_role("radio", name="New columns").click()
    page.get_by_label("Name", exact=True).fill("<b>shape</b>")
    page.get_by_role("button", name="Add the column").click()
    expect(page.locator(".st-key-aside-made")).to_contain_text("<b>shape</b>")
    learner.go("Predict")
    learner.sees("The model says")
    expect(page.get_by_role("textbox", name="year")).to_be_visible()
    expect(page.get_by_role("textbox", name="shape")).to_have_count(0)
