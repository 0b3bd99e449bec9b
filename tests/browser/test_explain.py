from playwright.sync_api import expect


def test_a_slider_moves_the_answer_and_the_real_row_comes_back(learner, server):
    page = learner.page
    page.goto(f"{server.url}/explain?data=cars&model=linear&v=2")
    page.get_by_role("radio", name="One row: what if?").click()
    answer, pushes = page.locator(".waterfall-end b").last, page.locator(".waterfall-lines b")
    real, real_pushes = answer.inner_text(), pushes.all_inner_texts()

    learner.slide("Weight_in_lbs", "End", 1)
    page.wait_for_selector('.waterfall[aria-busy="false"]')
    expect(learner.slider("Weight_in_lbs")).to_be_focused()
    assert float(answer.inner_text()) < float(real)
    numbers = [page.locator(".waterfall-end b").first.inner_text(), *pushes.all_inner_texts()]
    assert abs(sum(float(text.replace("−", "-")) for text in numbers) - float(answer.inner_text())) < 1e-6

    learner.press("Back to the real row")
    expect(answer).to_have_text(real)
    expect(pushes).to_have_text(real_pushes)
