"""A teacher's period with the unit, the class picture and a look at a learner's work."""

from playwright.sync_api import expect

from tests.browser.harness import Learner
from tests.classroom.client import Visitor, classroom


def test_a_period(browser, learner, tmp_path):
    with classroom(tmp_path) as server, browser.new_context() as theirs:
        teacher, ada = learner, Learner(theirs.new_page())
        teacher.page.goto(server.url + server.teacher_path)
        teacher.page.goto(server.url + "/unit")
        teacher.page.get_by_role("button", name="Set for").click()
        teacher.sees("The lessons of this period are set")
        with teacher.page.expect_download() as download:
            teacher.page.get_by_role("link", name="Download").click()
        assert "Usual misconceptions" in download.value.path().read_text(encoding="utf-8")

        ada.page.goto(server.url)
        ada.page.get_by_label("Join code").fill(server.code)
        ada.page.get_by_label("Nickname").fill("Ada")
        ada.press("Join")
        ada.sees("A rule of your own")  # the period's first lesson
        ada.page.goto(f"{server.url}/lessons?assignment=3&step=2")
        ada.press("Better than a rectangle")
        ada.sees("of the new points right")

        teacher.page.goto(server.url + "/class")
        teacher.page.get_by_text("Learners' work", exact=True).click()
        teacher.pick("Which models", "Let the computer find the rule")
        models = teacher.page.locator(".side-by-side, .thumbnails")
        expect(models.last).to_contain_text("5 nearest neighbours", timeout=90_000)
        assert "Ada" not in "".join(models.all_inner_texts())
        teacher.page.get_by_text("Show names").click()
        expect(models.last).to_contain_text("Ada", timeout=90_000)

        teacher.page.get_by_text("Follow and mark", exact=True).click()
        teacher.page.locator(".marking").get_by_text("Ada").first.click()
        teacher.sees("Singapore: 5 nearest neighbours")
        teacher.sees("Better than a rectangle")
        ada.sees("Your teacher is looking at your work now.")
        teacher.page.get_by_text("Class picture", exact=True).click()
        ada.sees("Your teacher has looked at your work.")

        teacher.press("Send to class")
        ada.press("Open it")
        ada.press("Train on my sample")
        expect(ada.page.locator(".own-line")).to_have_count(1, timeout=90_000)
        (bo := Visitor(server)).join("Bo")
        assert "only for the teacher" in bo.connect().open("unit").text and "Period 1" not in bo.text
        bo.open("class").press("Train on my sample")
        for screen in (teacher, ada):
            screen.sees("2 models.")
            expect(screen.page.locator(".class-lines img")).to_have_count(2)
        bo.stream.close()
        assert "Traceback" not in server.log
