import re

from tests.browser.harness import Learner
from tests.kit import until


def test_a_lesson_survives_a_reload_and_its_answers_reach_the_saved_file_and_the_report(learner, server, browser):
    page = learner.page
    page.goto(f"{server.url}/lessons?lesson=splitting")
    learner.press("About 80%")
    learner.sees("It scores 100.0% on its training rows")
    page.reload()
    learner.sees("What the experiment shows")
    learner.sees_picture(1, 1)
    page.goto(f"{server.url}/share")  # the bar leads there through Predict, which would train a model
    page.get_by_role("radio", name="Save or open").click()
    with page.expect_download() as saved:
        learner.press("Save to a file")

    elsewhere = Learner(browser.new_context().new_page())
    elsewhere.page.goto(f"{server.url}/share")
    elsewhere.page.get_by_role("radio", name="Save or open").click()
    elsewhere.page.locator("input[type=file]").set_input_files(saved.value.path())
    elsewhere.sees("Opened, with 0 runs")
    elsewhere.page.get_by_role("radio", name="Report, code").click()
    elsewhere.button("Download the report").wait_for()
    elsewhere.type("Your name, for the report", "A. Learner")
    elsewhere.page.get_by_label("Your notes").fill("Typed just before the click.")
    with elsewhere.page.expect_download() as report:
        elsewhere.press("Download the report")
    text = report.value.path().read_text(encoding="utf-8")
    assert "About 80%" in text and "Typed just before the click." in text
    assert "A. Learner" in text and report.value.suggested_filename == "report-A-Learner.html"
    elsewhere.page.goto(f"{server.url}/share?show=report&model=tree&model.depth=30&data.label_noise=0.3&v=2")
    with elsewhere.page.expect_download() as report:
        elsewhere.press("Download the report")
    text = report.value.path().read_text(encoding="utf-8")
    assert text.index("About 80%") < text.index("<h2>Data") < text.index("overfitting.") and "A. Learner" in text
    elsewhere.page.context.close()


def test_on_a_phone_a_lessons_picture_comes_before_its_question_and_after_the_answer(learner, server):
    page = learner.page
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(f"{server.url}/lessons?lesson=examples")

    def top(selector):
        return page.locator(selector).evaluate("part => part.getBoundingClientRect().top")

    until(lambda: top(".st-key-lesson-opening") < top(".plot") < top(".st-key-options"))
    learner.press("About half")
    learner.sees("Your rule gets right")
    learner.settle()
    until(lambda: top(".st-key-lesson-question") < top(".plot") < top(".st-key-lesson-closing"))
    learner.press("Next step")
    learner.sees("step 2 of 5")
    until(lambda: top("h1") > 0)


def test_a_clicker_steps_through_a_lesson_and_the_prose_follows_the_slider(learner, server):
    page = learner.page
    page.goto(f"{server.url}/lessons?lesson=splitting")
    learner.sees("What will it score")
    learner.settle()
    assert not learner.button("Show the answer").is_visible()
    page.keyboard.press("p")
    page.keyboard.press("PageDown")
    learner.sees("It scores 100.0% on its training rows")
    assert not learner.button("All lessons").is_visible()
    page.locator(".live input[type=range]:visible").first.press("End")
    learner.sees("The two scores are now closer")
    quoted = re.search(r"It scores ([\d.]+%)", page.inner_text(".st-key-lesson-finding"))[1]
    assert quoted != "100.0%" and quoted in page.inner_text(".live")
    learner.settle()
    page.keyboard.press("PageDown")
    learner.sees("step 2 of 6")
    learner.settle()
    page.keyboard.press("PageUp")
    learner.sees("step 1 of 6")
